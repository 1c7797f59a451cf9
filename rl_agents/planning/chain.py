"""A model under a fixed policy, and its exact values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rl_agents.planning.bellman import Dynamics
from rl_agents.planning.graph import closed_classes, leads_to
from rl_agents.planning.linear import solve_linear
from rl_envs.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Chain:
    """A Markov reward process as a list of moves, with each state's reward and chance of ending."""

    sources: Ints
    targets: Ints
    chances: Floats
    rewards: Floats
    ending: Floats

    @classmethod
    def under(cls, dynamics: Dynamics, policy: Floats) -> "Chain":
        """Return the chain of an (S, A) policy. A row of zeros ends the episode with no reward."""
        pairs, states, next_states, probabilities = dynamics.moves
        taken = np.flatnonzero((policy > 0).ravel()[pairs])
        chances = policy.ravel()[pairs[taken]] * probabilities[taken]
        ending = np.vecdot(policy, dynamics.ending) + ~policy.any(axis=1)
        return cls(states[taken], next_states[taken], chances, np.vecdot(policy, dynamics.rewards), ending)

    @cached_property
    def trapped(self) -> Bools:
        """The states from which the episode cannot end."""
        return ~leads_to(self.ending > 0, self.sources, self.targets)

    @cached_property
    def stuck(self) -> Bools:
        """The states from which the episode may never end."""
        return leads_to(self.trapped, self.sources, self.targets)

    def loops(self) -> Ints:
        """Number the sets of states in which the chain goes round for ever. Other states get −1."""
        return closed_classes(self.trapped, self.sources, self.targets)

    def reached_from(self, states: Bools) -> Bools:
        return leads_to(states, self.targets, self.sources)

    def stopped_at(self, states: Bools) -> "Chain":
        """Return the chain in which `states` end the episode with no reward."""
        kept = ~states[self.sources]
        rewards, ending = np.where(states, 0.0, self.rewards), np.where(states, 1.0, self.ending)
        return Chain(self.sources[kept], self.targets[kept], self.chances[kept], rewards, ending)

    def values(self, gamma: float) -> tuple[Floats, float]:
        """Return v = (I − γP)⁻¹ r, NaN where stuck, and the most discounted steps that an episode expects."""
        if gamma == 1 and self.stuck.any():
            v, horizon = self.stopped_at(self.stuck).values(gamma)
            return np.where(self.stuck, np.nan, v), horizon
        leaks = 1 - gamma + gamma * self.ending
        x = solve_linear(self.sources, self.targets, gamma * self.chances, leaks, self.rewards)
        # Pivoting leaves dust in states whose value is plainly their reward, such as terminal ones.
        goes_on = np.bincount(self.sources, minlength=len(leaks)) > 0
        return np.where(goes_on, x[:, 0], self.rewards) + 0.0, float(x[:, 1].max())
