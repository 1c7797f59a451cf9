"""Making one figure, or many into a folder."""

import io
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rl_agents.figures.index import FIGURES, find, heading
from rl_agents.figures.numbers import KeyNumber, runs_text
from rl_agents.files import check_target, holds_other_than, write_atomically, write_beside

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_RUNS = 100_000


class Reproduction(NamedTuple):
    name: str
    title: str
    figure: "Figure"
    numbers: list[KeyNumber]
    note: str
    """How many runs were made, beside the book's count. Empty if the figure has no count to choose."""

    @property
    def agrees(self) -> bool:
        return all(number.agrees for number in self.numbers)

    def image(self, kind: str = "png") -> bytes:
        """Return the figure as a file of this `kind`, such as "png", "pdf" or "svg"."""
        file = io.BytesIO()
        self.figure.savefig(file, format=kind, dpi=200)
        return file.getvalue()

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the figure, in the format that the suffix names."""
        target = Path(path).expanduser()
        content = self.image(target.suffix[1:] or "png")
        check_target(target, overwrite=overwrite or not holds_other_than(content, target))
        write_atomically(target, content)


class SavedFigure(NamedTuple):
    """A `Reproduction` with a path in place of its figure."""

    name: str
    title: str
    path: Path
    numbers: list[KeyNumber]
    note: str

    @property
    def agrees(self) -> bool:
        return all(number.agrees for number in self.numbers)


def reproduce(name: str, *, runs: int | None = None, seed: int = 0) -> Reproduction:
    """Recompute a figure. One that is exact, or shows a single run, ignores `runs`."""
    from rl_agents.figures.style import FOOTNOTE

    name = find(name)
    entry, (runs, seed) = FIGURES[name], _checked(runs, seed)
    runs = entry.runs and (runs or entry.runs)
    figure, numbers = entry.function(**entry.arguments(runs, seed))
    note = _note(runs, entry.book_runs) if runs else ""
    figure.suptitle(heading(name), x=0.01, ha="left", size=13, weight="bold")
    if note:
        figure.supxlabel(note, **FOOTNOTE)
    return Reproduction(name, heading(name), figure, numbers, note)


def save_figures(
    names: str | Iterable[str],
    folder: str | os.PathLike[str],
    *,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    overwrite: bool = False,
) -> Iterator[SavedFigure]:
    """Write each figure to `folder` as NAME.png, and yield it as it finishes. The name "all" means them all.

    A different file of that name is kept unless `overwrite` is set, and the figure goes to NAME-2.png.
    The arguments are checked at once, and the work starts with the iteration.
    """
    from rl_envs.checks import whole_number

    names = [names] if isinstance(names, str) else names
    chosen = dict.fromkeys(key for name in names for key in (FIGURES if name == "all" else [find(name)]))
    runs, seed = _checked(runs, seed)
    workers = None if workers is None else whole_number("workers", workers, 1)
    target = Path(folder).expanduser()
    if target.is_file():
        raise NotADirectoryError(f"cannot write the figures: {folder} is a file, not a folder")
    target.mkdir(parents=True, exist_ok=True)
    save = partial(_save, folder=target, runs=runs, seed=seed, overwrite=overwrite)
    # A chapter's figures stay in one process, where they share compiled agents and parameter sweeps.
    chapters: dict[str, list[str]] = {}
    for name in chosen:
        chapters.setdefault(FIGURES[name].chapter, []).append(name)
    if workers == 1 or len(chapters) <= 1:
        return map(save, chosen)
    return _on_processes(save, list(chapters.values()), workers)


def _on_processes(
    save: Callable[[str], SavedFigure], chapters: list[list[str]], workers: int | None
) -> Iterator[SavedFigure]:
    """Short runs and drawing are bound by the GIL, so threads would not do."""
    import loky

    cores = loky.cpu_count()
    workers = min(workers or cores, len(chapters))
    pool = loky.ProcessPoolExecutor(
        workers,
        # Ctrl-C is left to the parent, and each figure's studies keep to their share of the cores.
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env={"LOKY_MAX_CPU_COUNT": str(-(-cores // workers)), "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        longest_first = sorted(chapters, key=lambda names: -sum(FIGURES[name].effort for name in names))
        futures = [pool.submit(list, map(save, names)) for names in longest_first]
        for future in loky.as_completed(futures):
            yield from future.result()
    finally:
        pool.shutdown(kill_workers=True)


def _save(name: str, folder: Path, runs: int | None, seed: int, overwrite: bool) -> SavedFigure:
    result = reproduce(name, runs=runs, seed=seed)
    path = write_beside(folder / f"{name}.png", result.image(), overwrite=overwrite)
    return SavedFigure(name, result.title, path, result.numbers, result.note)


def _checked(runs: int | None, seed: int) -> tuple[int | None, int]:
    from rl_envs.checks import whole_number

    # A standard error takes two runs.
    return None if runs is None else whole_number("runs", runs, 2, MAX_RUNS), whole_number("seed", seed)


def _note(runs: int, book_runs: int | None) -> str:
    if runs == book_runs:
        return f"{runs_text(runs)}, as in the book"
    return f"{runs_text(runs)}; the book " + (f"has {book_runs:,}" if book_runs else "gives no count")
