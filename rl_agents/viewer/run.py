"""One method at work on the stage: what learners, planners and human players have in common."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from rl_agents.errors import CoverageError, MismatchError
from rl_agents.planning import NoFiniteValueError
from rl_agents.spaces import Env
from rl_agents.viewer.background import Background
from rl_agents.viewer.curves import Curve, Log
from rl_agents.viewer.equations import DOT, Equation
from rl_agents.viewer.lineup import Entry
from rl_agents.viewer.scores import Score, Scorecard
from rl_agents.viewer.stage import Stage
from rl_agents.viewer.tables import Tables, read_tables
from rl_envs.snapshot import Snapshot
from rl_envs.wording import figure

# What a lesson can run into. Any other exception is a bug, and deserves its traceback.
FAULTS = (ArithmeticError, NoFiniteValueError, MismatchError, CoverageError)
_REST_PER_READ, _QUICK_READ = 4, 0.003


class Setup(NamedTuple):
    """What the runs of one classroom share."""

    stage: Stage
    background: Background
    seed: int | None
    steps: int | None = None
    episodes: int | None = None


class Run:
    """A subclass takes the steps, and calls `changed` after them."""

    unit = "episode"
    tick = "step"
    has_more_updates = False
    """Whether the last step made several updates, for `browse` to turn through."""

    earlier = (0, 0)
    """The episodes and the steps that the method had behind it when the lesson began."""

    def __init__(self, setup: Setup, entry: Entry, env: Env, method: Any) -> None:
        self.setup, self.stage, self.entry, self.method = setup, setup.stage, entry, method
        self.env, self.title = env, entry.title
        self.steps = self.episodes = 0
        self.step_limit = math.inf if setup.steps is None else setup.steps
        self.episode_limit = math.inf if setup.episodes is None else setup.episodes
        self.is_limited = setup.steps is not None or setup.episodes is not None
        self.log = Log(math.inf) if self.is_limited else Log()
        self.curves = {name: Curve() for name in ("return", "value", "error", "estimate")}
        self.fault: Exception | None = None
        self.owed = 0.0
        """Steps that the clock has granted and the run has not taken."""
        self._tables, self._next_read_at = Tables(), 0.0
        self._is_unread = self._is_unscored = True
        self._compilation: Future[str | None] | None = None
        self.rescore()

    # What a subclass fills in.

    def advance(self, count: float, deadline: float) -> None:
        """Take `count` steps, or as many as there is time for."""

    def step(self) -> None:
        """Take one step, and keep its numbers."""

    def story_speed(self) -> float:
        return 0.0

    def has_told_story(self) -> bool:
        return self.is_over

    def equation(self) -> Equation:
        return Equation()

    def browse(self) -> None:
        """Turn to the next of the updates that the last step made."""

    def snapshot(self) -> Snapshot:
        return self.stage.snapshot(self.env)

    def setting(self, name: str) -> Any:
        """Return a setting that can be changed live, or None."""

    def steer(self, name: str, value: float) -> None:
        raise NotImplementedError

    def follow_edit(self) -> None:
        """Go on in the stage's new model."""
        raise NotImplementedError

    # What the classroom calls.

    @property
    def is_over(self) -> bool:
        return bool(self.fault) or self.steps >= self.step_limit or self.episodes >= self.episode_limit

    @property
    def is_compiling(self) -> bool:
        return self._compilation is not None and not self._compilation.done()

    @property
    def why_plain(self) -> str | None:
        """Why the run could not be compiled, if that was tried."""
        return self._compilation.result() if self._compilation and self._compilation.done() else None

    @property
    def score(self) -> Score:
        return self.scorecard.score if self.scorecard else Score()

    @property
    def position(self) -> tuple[int, str]:
        """Where the run stands along a chart, and in what unit."""
        return self.episodes, self.unit

    def progress(self, brief: bool = False) -> str:
        """Say how far the method has come, before this lesson and in it."""
        episodes, steps = self.earlier[0] + self.episodes, self.earlier[1] + self.steps
        if (unit := self.position[1]) != self.unit:
            return counted(steps, unit, brief)
        return f"{counted(episodes, self.unit, brief)}{DOT}{counted(steps, self.tick, brief)}"

    def finish_episode(self, number: int, deadline: float) -> bool:
        """Step towards the end of episode or sweep `number`, and return whether it is reached."""
        while self.episodes < number and not self.is_over:
            self.step()
            if time.perf_counter() > deadline:
                break
        return self.episodes >= number or self.is_over

    def tables(self, fresh: bool = False) -> Tables:
        """Return the method's tables. Those of a huge problem are read less often than they are drawn."""
        began, model = time.perf_counter(), self.stage.model
        if self._is_unread and model and self.stage.shows_tables and (fresh or began >= self._next_read_at):
            with self.guarded():
                self._tables = self.read(model) if not self.fault else self._tables
            seconds = time.perf_counter() - began
            self._is_unread = False
            self._next_read_at = began + (1 + _REST_PER_READ) * seconds * (seconds > _QUICK_READ)
        return self._tables

    def read(self, model: Any) -> Tables:
        return read_tables(self.method, model)

    def keep_score(self, now: bool = False) -> None:
        """Ask for an exact score if one is due, and take in one that has arrived."""
        if self.scorecard is None:
            return
        if self._is_unscored and (now or self.scorecard.is_free()) and not self.fault:
            tables = self.tables(fresh=True)
            self._is_unscored = False
            gamma = getattr(self.method, "gamma", self.scorecard.model.gamma)
            self.scorecard.ask(tables, gamma, self.position[0])
        if self.scorecard.collect():
            score = self.score
            for name, value in (("value", score.value), ("error", score.error)):
                if math.isfinite(value):
                    self.curves[name].add(score.x, value)

    def changed(self) -> None:
        self._is_unread = self._is_unscored = True

    def rescore(self) -> None:
        """Forget the exact answers, which belong to another problem."""
        model = self.stage.model
        self.scorecard = Scorecard(model, self.setup.background) if model and self.stage.is_exact else None
        self.changed()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn a divergence or a problem with no answer into this run's `fault`."""
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                yield
        except FAULTS as error:
            self.fault = error


def counted(count: int, noun: str, brief: bool = False) -> str:
    digits = figure(count) if brief and count >= 10_000 else f"{count:,}"
    return f"{digits} {noun}{'' if count == 1 else 's'}"
