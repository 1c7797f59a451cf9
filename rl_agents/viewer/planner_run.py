"""A planner, followed by backups and sweeps."""

import time
from typing import Any

import numpy as np

from rl_agents.errors import MismatchError
from rl_agents.planning import (
    IterativePolicyEvaluation,
    PolicyIteration,
    PrioritizedSweeping,
    RealTimeDP,
)
from rl_agents.spaces import Env
from rl_agents.viewer import pace
from rl_agents.viewer.equations import DOT, Equation, of_backup
from rl_agents.viewer.lineup import Entry
from rl_agents.viewer.run import Run, Setup
from rl_envs.snapshot import Snapshot

_WORTH_COMPILING = 0.5
"""The seconds that backups may take in plain Python."""


class PlannerRun(Run):
    """Its steps are backups, and its episodes are sweeps."""

    unit, tick = "sweep", "backup"

    def __init__(self, setup: Setup, entry: Entry, env: Env, method: Any) -> None:
        super().__init__(setup, entry, env, method)
        if self.stage.model is None or method.model.digest != self.stage.model.digest:
            raise MismatchError(f"{entry.title} was made for another problem than {self.stage.title}")
        self._story_began, self._gamma = 0, method.gamma
        self._seconds, self.earlier = 0.0, (method.sweeps, method.backups)
        self._note_estimate()

    @property
    def is_over(self) -> bool:
        return super().is_over or self.method.converged

    def progress(self, brief: bool = False) -> str:
        if self.fault or not self.method.converged:
            return super().progress(brief)
        return f"{super().progress().partition(DOT)[0] if brief else super().progress()}{DOT}converged"

    def story_speed(self) -> float:
        return pace.planning_speed(self.steps - self._story_began, len(self.method.states))

    def advance(self, count: float, deadline: float) -> None:
        began, end = time.perf_counter(), min(self.steps + count, self.step_limit)
        # Until it is compiled, a whole sweep could freeze the window.
        can_sweep = self._compilation is not None and not self.is_compiling
        while self.steps < end and not self.is_over:
            self._work(whole_sweep=can_sweep and self.steps + self._rest_of_sweep <= end)
            if time.perf_counter() > deadline:
                break
        self._seconds += time.perf_counter() - began
        if self._compilation is None and self._seconds > _WORTH_COMPILING and not self.is_over:
            self._compilation = self.setup.background.submit("compiler", self.method.compile)

    def step(self) -> None:
        self._work(whole_sweep=False)

    def finish_episode(self, number: int, deadline: float) -> bool:
        if self.episodes < number:
            self.advance(self._rest_of_sweep, deadline)
        return self.episodes >= number or self.is_over

    def equation(self) -> Equation:
        planner = self.method
        if planner.last is None:
            return Equation()
        improved = planner.policy if isinstance(planner, PolicyIteration) else None
        return of_backup(self.stage, planner.last, planner.gamma, improved)

    def snapshot(self) -> Snapshot:
        return Snapshot(self.method.state if isinstance(self.method, RealTimeDP) else None)

    def setting(self, name: str) -> Any:
        return self._gamma if name == "gamma" else None

    def steer(self, name: str, value: float) -> None:
        self._replan(value)

    def follow_edit(self) -> None:
        self._replan(self._gamma)

    @property
    def _rest_of_sweep(self) -> int:
        return len(self.method.states) - self.method.position

    def _work(self, whole_sweep: bool) -> None:
        planner = self.method
        backups, sweeps = planner.backups, planner.sweeps
        with self.guarded():
            planner.sweep() if whole_sweep else planner.backup()
        self.steps += planner.backups - backups
        self.episodes += planner.sweeps - sweeps
        if planner.sweeps > sweeps:
            self._note_estimate()
        self.changed()

    def _note_estimate(self) -> None:
        model = self.method.model
        starts = model.start_table[0]
        self.curves["estimate"].add(self.episodes, model.start[starts] @ self.method.values[starts])

    def _replan(self, gamma: float) -> None:
        """Go on with a planner for the changed problem, from the values reached so far."""
        old, self._gamma, self.fault = self.method, gamma, None
        settings = {name: getattr(old, name) for name in ("tolerance", "k") if hasattr(old, name)}
        if isinstance(old, RealTimeDP):
            # It must start from an upper bound, which the old values may no longer be.
            settings["seed"] = self.setup.seed
        else:
            # A cell that has just been opened starts as the worst, so that it lures no path.
            settings["initial"] = np.where(old.model.terminal | old.stuck, old.values.min(), old.values)
        if hasattr(old, "in_place") and not isinstance(old, RealTimeDP | PrioritizedSweeping):
            settings["in_place"] = old.in_place
        if isinstance(old, IterativePolicyEvaluation | PolicyIteration):
            settings["policy"] = old.policy
        with self.guarded():
            self.method = type(old)(self.stage.model, gamma=gamma, **settings)
        self._story_began = self.steps
        self.rescore()
