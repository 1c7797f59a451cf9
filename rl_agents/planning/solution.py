"""What a planner returns."""

from dataclasses import dataclass

import numpy as np

from rl_envs import TabularModel
from rl_envs.arrays import Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A policy and its values."""

    v: Floats
    """(S,) values: 0 in terminal states, NaN in `stuck` ones."""
    q: Floats
    """(S, A) values: −inf where the action may lead to a `stuck` state."""
    policy: Floats
    """(S, A) probabilities."""
    start_value: float
    """The expected return of an episode."""
    backups: int | None = None
    """How many times a textbook method backed up a state."""
    converged: bool = True
    """False if a textbook method stopped at its limit."""

    @classmethod
    def of(
        cls,
        model: TabularModel,
        v: Floats,
        q: Floats,
        policy: Floats,
        backups: int | None = None,
        converged: bool = True,
    ) -> "Solution":
        starts = model.start_table[0]
        return cls(v, q, policy, float(model.start[starts] @ v[starts]), backups, converged)

    @property
    def stuck(self) -> Ints:
        """The states from which, at γ = 1, the episode may never end. The policy meets none from a start."""
        return np.flatnonzero(np.isnan(self.v))

    def __repr__(self) -> str:
        stuck = f", {len(self.stuck)} stuck" if len(self.stuck) else ""
        unfinished = "" if self.converged else ", not converged"
        return f"Solution(start_value={self.start_value:.6g}, {len(self.v)} states{stuck}{unfinished})"
