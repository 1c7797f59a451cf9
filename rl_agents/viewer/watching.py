"""`watch` and `play`: a classroom in a window, in a file or in a notebook."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from rl_agents.catalogue import methods_for
from rl_agents.files import check_target, write_beside
from rl_agents.viewer.background import Background
from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.lineup import Entry, line_up
from rl_agents.viewer.result import Watched
from rl_agents.viewer.run import Setup
from rl_agents.viewer.stage import Problem, Stage
from rl_envs.checks import number, pair, whole_number

SIZE, ANIMATION_SIZE = (1280, 720), (960, 540)
_SIDES = (320, 4096)
_LONGEST_ANIMATION = 120
_FIRST_CHOICES = ("simple-bandit", "pbvi", "q-learning", "linear-sarsa-lambda")


def watch(
    problem: Problem,
    *methods: Any,
    seed: int | None = 0,
    episodes: int | None = None,
    steps: int | None = None,
    speed: float | str | None = None,
    paused: bool = False,
    overlays: Iterable[str] | str | None = None,
    size: tuple[int, int] | None = None,
    save: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    seconds: float = 12,
    window: bool | None = None,
) -> Watched:
    """Show `methods` side by side on an id, an env or a model, until the window is closed.

    A method is a name ("sarsa", "sarsa:alpha=0.5"), a class, a function of the env, an agent or a planner; a
    dict gives them titles. Unless it is steered, each ends as `train` leaves it with the same `seed`.
    An agent that you pass goes on learning, and the sliders change it. To watch without learning, pass a
    policy: `agent.policy`, any (S,) actions or (S, A) probabilities, or what `solve` returns.
    `episodes` and `steps` limit the runs; for a planner they count sweeps and backups.
    `speed` is steps a second or "full". By default it starts slowly, hurries, and slows down again.

    `save` writes a .png of the outcome or a .gif of `seconds` seconds, and opens no window. Without it, a
    notebook gets the animation inline unless `window` is True, and a machine with no screen gets a PNG.
    """
    from rl_agents.viewer import screen

    target = None if save is None else check_target(save, ".png", ".gif", overwrite=overwrite)
    if target and window:
        raise ValueError("save records with no window: give one or the other, or press S in the window")
    seconds = number("seconds", seconds, 0, _LONGEST_ANIMATION, above=True)
    inline = not target and not window and _in_notebook()
    animated = inline or (target is not None and target.suffix.lower() == ".gif")
    size = _checked_size(size or (ANIMATION_SIZE if animated else SIZE))
    live = not target and not inline and window is not False and screen.has_screen()
    counts = _optional("seed", seed), _optional("steps", steps), _optional("episodes", episodes)
    stage = Stage(problem)
    entries = line_up(methods or [_first_choice(stage)])
    if not entries:
        raise ValueError("give at least one method to watch")
    with closing(Background(threaded=live)) as background:
        setup = Setup(stage, background, *counts)
        room = Classroom(setup, entries, speed=speed, paused=paused and live, overlays=overlays)
        if live:
            return _outcome(room, screen.show(room, size))
        picture = screen.animation(room, size, seconds) if animated else screen.still(room, size)
    files = (
        []
        if inline
        else [write_beside(target or stage.picture_path, picture, overwrite=overwrite and target is not None)]
    )
    for run in room.runs:
        if run.fault:
            print(f"{run.title} stopped: {run.fault}", file=sys.stderr)
    if files and not target:
        reason = "There is no screen, so the" if window is not False else "The"
        print(f"{reason} picture is in {files[0]}", file=sys.stderr)
    return _outcome(room, files, picture if animated else None)


def play(
    problem: Problem,
    method: Any = None,
    *,
    seed: int | None = None,
    overlays: Iterable[str] | str | None = None,
    size: tuple[int, int] | None = None,
) -> Watched:
    """Drive an id, an env or a model from the keyboard. A `method`, as in `watch`, learns from your moves."""
    from rl_agents.viewer import screen

    size, stage = _checked_size(size or SIZE), Stage(problem)
    entries = [Entry("You", None)] if method is None else line_up([method])
    if len(entries) != 1:
        raise ValueError(f"one method can learn from your moves, got {len(entries)}")
    with closing(Background(threaded=True)) as background:
        room = Classroom(
            Setup(stage, background, _optional("seed", seed)), entries, overlays=overlays, playing=True
        )
        if not screen.has_screen():
            raise OSError("playing needs a screen and a keyboard, and there is no screen; try watch")
        return _outcome(room, screen.show(room, size))


def _outcome(room: Classroom, files: list[Path], gif: bytes | None = None) -> Watched:
    return Watched(
        {run.title: run.method for run in room.runs if run.method is not None},
        {run.title: run.log.history() for run in room.runs if run.unit == "episode"},
        {run.title: run.fault for run in room.runs if run.fault},
        files,
        gif,
    )


def _first_choice(stage: Stage) -> str:
    if stage.model and stage.model.n_actions == 1:
        return "td0"
    fitting = [method.name for method in methods_for(stage.env)]
    return next((name for name in _FIRST_CHOICES if name in fitting), "q-learning")


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def _optional(name: str, count: int | None) -> int | None:
    return None if count is None else whole_number(name, count)


def _checked_size(size: Any) -> tuple[int, int]:
    width, height = (whole_number("each side of size", side, *_SIDES) for side in pair("size", size))
    return width, height
