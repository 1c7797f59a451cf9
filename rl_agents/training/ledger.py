"""The record of training: kept step by step in a `Ledger`, and handed out as a `History`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rl_agents.choices import best_value
from rl_agents.part import Part
from rl_envs.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class History:
    """One entry for each episode that ended, by termination or by the time limit."""

    returns: Floats
    """Undiscounted sums of rewards."""
    lengths: Ints
    first_actions: Ints
    regrets: Floats | None
    """On a bandit, how far the pulled arm's mean lay below the best arm's."""
    steps: int
    """All steps taken, those of an unfinished episode too."""
    compiled: bool
    """Whether the compiled loop took them."""

    @property
    def optimal_pulls(self) -> Floats | None:
        """On a bandit, 1 for each pull of a best arm and 0 for the others."""
        return None if self.regrets is None else (self.regrets == 0).astype(np.float64)

    @staticmethod
    def join(parts: Sequence["History"]) -> "History":
        """Return one or more consecutive histories as one."""
        if len(parts) == 1:
            return parts[0]
        regrets = [part.regrets for part in parts if part.regrets is not None]
        return History(
            np.concatenate([part.returns for part in parts]),
            np.concatenate([part.lengths for part in parts]),
            np.concatenate([part.first_actions for part in parts]),
            np.concatenate(regrets) if regrets else None,
            sum(part.steps for part in parts),
            all(part.compiled for part in parts),
        )


class Ledger(Part):
    """The episodes of one stretch of training, and the one under way. `means` are a bandit's, or empty."""

    def __init__(self, means: Floats, arms: Bools) -> None:
        self.means, self.arms = means, arms
        self.total = self.regret = 0.0
        self.length = self.first_action = 0
        self.open(0, 0)

    def open(self, steps: int, episodes: int) -> None:
        """Begin a stretch that ends after `steps` steps or `episodes` episodes."""
        self.steps = self.steps_left = steps
        self.finished = 0
        room = min(steps, episodes)
        self.returns, self.regrets = np.empty(room), np.empty(room if len(self.means) else 0)
        self.lengths, self.first_actions = np.empty(room, dtype=np.int64), np.empty(room, dtype=np.int64)

    def close(self, compiled: bool) -> History:
        """Return the stretch."""
        for column in (self.returns, self.lengths, self.first_actions, self.regrets):
            # Shrinking in place spares a copy. Nothing else has seen these arrays yet.
            column.resize(min(len(column), self.finished), refcheck=False)
        regrets, steps = self.regrets if len(self.means) else None, self.steps - self.steps_left
        return History(self.returns, self.lengths, self.first_actions, regrets, steps, compiled)

    def is_open(self) -> bool:
        return self.steps_left > 0 and self.finished < len(self.returns)

    def begin(self, action: int) -> None:
        self.total, self.length, self.first_action = 0.0, 0, action
        if 0 <= action < len(self.means):
            self.regret = best_value(self.means, self.arms) - self.means[action]

    def add(self, reward: float, over: bool) -> None:
        self.steps_left -= 1
        self.total += reward
        self.length += 1
        if over:
            self.returns[self.finished] = self.total
            self.lengths[self.finished] = self.length
            self.first_actions[self.finished] = self.first_action
            if len(self.means) > 0:
                self.regrets[self.finished] = self.regret
            self.finished += 1
