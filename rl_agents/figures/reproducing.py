"""Making one figure, or many into a folder."""

import inspect
import os
import signal
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rl_agents.figures.index import FIGURES, find, heading
from rl_agents.figures.numbers import KeyNumber, runs_text
from rl_agents.files import replacing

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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the figure, in the format that the suffix names."""
        with replacing(path) as temporary:
            self.figure.savefig(temporary, format=temporary.suffix[1:] or "png", dpi=200)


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
    name = find(name)
    entry, (runs, seed) = FIGURES[name], _checked(runs, seed)
    runs = entry.runs and (runs or entry.runs)
    wanted = inspect.signature(entry.function).parameters
    figure, numbers = entry.function(**{k: v for k, v in {"runs": runs, "seed": seed}.items() if k in wanted})
    note = _note(runs, entry.book_runs) if runs else ""
    figure.suptitle(heading(name), x=0.01, ha="left", size=13, weight="bold")
    if note:
        figure.supxlabel(note, x=0.99, ha="right", size=9, color="0.35")
    return Reproduction(name, heading(name), figure, numbers, note)


def save_figures(
    names: str | Iterable[str],
    folder: str | os.PathLike[str],
    *,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Iterator[SavedFigure]:
    """Write each figure to `folder` as NAME.png, and yield it as it finishes. The name "all" means them all.

    The arguments are checked at once, and the work starts with the iteration.
    """
    from rl_envs.checks import whole_number

    names = [names] if isinstance(names, str) else names
    chosen = dict.fromkeys(key for name in names for key in (FIGURES if name == "all" else [find(name)]))
    runs, seed = _checked(runs, seed)
    workers = None if workers is None else whole_number("workers", workers, 1)
    target = Path(folder).expanduser()
    target.mkdir(parents=True, exist_ok=True)
    if workers == 1 or len(chosen) <= 1:
        return (_save(name, target, runs, seed) for name in chosen)
    return _on_processes(list(chosen), target, runs, seed, workers)


def _on_processes(
    names: list[str], folder: Path, runs: int | None, seed: int, workers: int | None
) -> Iterator[SavedFigure]:
    """Short runs and drawing are bound by the GIL, so threads would not do."""
    import loky

    cores = loky.cpu_count()
    workers = min(workers or cores, len(names))
    pool = loky.ProcessPoolExecutor(
        workers,
        # Ctrl-C is left to the parent, and each figure's studies keep to their share of the cores.
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env={"LOKY_MAX_CPU_COUNT": str(-(-cores // workers)), "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        longest_first = sorted(names, key=lambda name: -FIGURES[name].effort)
        futures = [pool.submit(_save, name, folder, runs, seed) for name in longest_first]
        for future in loky.as_completed(futures):
            yield future.result()
    finally:
        pool.shutdown(kill_workers=True)


def _save(name: str, folder: Path, runs: int | None, seed: int) -> SavedFigure:
    result, path = reproduce(name, runs=runs, seed=seed), folder / f"{name}.png"
    result.save(path)
    return SavedFigure(name, result.title, path, result.numbers, result.note)


def _checked(runs: int | None, seed: int) -> tuple[int | None, int]:
    from rl_envs.checks import whole_number

    # A standard error takes two runs.
    return None if runs is None else whole_number("runs", runs, 2, MAX_RUNS), whole_number("seed", seed)


def _note(runs: int, book_runs: int | None) -> str:
    if runs == book_runs:
        return f"{runs_text(runs)}, as in the book"
    return f"{runs_text(runs)}; the book " + (f"has {book_runs:,}" if book_runs else "gives no count")
