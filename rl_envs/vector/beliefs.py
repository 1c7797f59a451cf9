"""Copies of a POMDP that show their beliefs."""

from typing import Any

import numpy as np

from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.filtering import BayesFilter
from rl_envs.vector.copies import Copies


class BeliefCopies(Copies):
    """Does for a batch what `BeliefWrapper` does for one env."""

    def __init__(self, bayes: BayesFilter, count: int) -> None:
        super().__init__(bayes.model, count)
        self.filter = bayes
        self.beliefs = np.zeros((count, bayes.model.n_states))

    def observations(self) -> Any:
        return self.beliefs.astype(np.float32)

    def restart(self, copies: Ints, states: Ints | None = None) -> None:
        super().restart(copies, states)
        prior = None if states is None else states[:, None] == np.arange(self.model.n_states)
        self.beliefs[copies] = self.filter.start(self.sensed[copies], prior)

    def step(self, actions: Ints, idle: Ints) -> tuple[Floats, Bools]:
        rewards, terminated = super().step(actions, idle)
        moved = np.delete(np.arange(len(actions)), idle) if len(idle) else slice(None)
        self.beliefs[moved] = self.filter.update(
            self.beliefs[moved], actions[moved], self.sensed[moved], rewards[moved], terminated[moved]
        )
        return rewards, terminated
