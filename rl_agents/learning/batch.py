"""Batch updating (Section 6.3): where each method ends up if all experience is presented again and again.

The limits are known exactly, so these agents go straight to them and need no step size.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.bases.prediction import PredictionAgent
from rl_agents.errors import finite
from rl_agents.learning.monte_carlo import MonteCarloPrediction
from rl_agents.spaces import Env
from rl_agents.tables import state_table
from rl_envs.arrays import Bools, Floats, Ints

_MOST_STATES_DENSE = 200


class BatchMonteCarlo(MonteCarloPrediction):
    """Batch constant-α Monte Carlo, whose limit is the average of every visit's return (Section 6.3).

    V(S_t) ← V(S_t) + 1/N(S_t) [G_t − V(S_t)]
    """

    def __init__(
        self,
        env: Env,
        *,
        policy: ArrayLike | None = None,
        initial: ArrayLike = 0.0,
        gamma: float | None = None,
        starts: ArrayLike | str | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(
            env, first_visit=False, policy=policy, initial=initial, gamma=gamma, starts=starts, seed=seed
        )


class BatchTD(PredictionAgent):
    """Batch TD(0), whose limit is the certainty-equivalence estimate (Section 6.3).

    Σ [R + γ V(S') − V(S)] = 0, over all steps ever taken from S

    The agent counts its steps, and reading `v` solves these equations. A state keeps its `initial` value
    until it is visited, and at γ = 1 for as long as the steps seen from it only go round in circles.
    """

    def __init__(self, env: Env, *, initial: ArrayLike = 0.0, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.initial = state_table(self, "initial", initial)
        self.reward_sums = np.zeros(self.n_states)
        self.has_ended = np.zeros(self.n_states, dtype=bool)
        # The moves S → S' as S * n_states + S', and how often each was made. Repeats are merged when full.
        self.moves, self.counts = np.zeros(256, dtype=np.int64), np.zeros(256)
        self.held = 0

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        self.reward_sums[state] = finite(self.reward_sums[state] + reward)
        if terminated:
            self.has_ended[state] = True
        else:
            self.moves[self.held] = state * self.n_states + next_state
            self.counts[self.held] = 1.0
            self.held += 1

    @property
    def v(self) -> Floats:
        """The values at which batch TD(0) comes to rest."""
        moves, counts = self._merged()
        states, next_states = np.divmod(moves, self.n_states)
        visits = self.visits.sum(axis=1)
        solvable = visits > 0
        if self.gamma == 1:
            solvable &= _leading_to(self.has_ended | (visits == 0), states, next_states)
        # V(S) = mean reward + γ Σ p̂(S' | S) V(S') where solvable, and V(S) = initial elsewhere.
        constants = np.where(solvable, self.reward_sums / np.maximum(visits, 1), self.initial)
        shares = self.gamma * solvable[states] * counts / visits[states]
        return _fixed_point(constants, states, next_states, shares)

    def needs_room(self) -> bool:
        return self.held == len(self.moves)

    def make_room(self) -> None:
        moves, counts = self._merged()
        self.held = len(moves)
        room = max(min(2 * len(self.moves), 65_536), 4 * self.held) - self.held
        self.moves, self.counts = np.pad(moves, (0, room)), np.pad(counts, (0, room))

    def _merged(self) -> tuple[Ints, Floats]:
        moves, which = np.unique(self.moves[: self.held], return_inverse=True)
        return moves, np.bincount(which, self.counts[: self.held]).astype(np.float64)


def _leading_to(goals: Bools, states: Ints, next_states: Ints) -> Bools:
    reached = goals.copy()
    while (new := reached[next_states] & ~reached[states]).any():
        reached[states[new]] = True
    return reached


def _fixed_point(constants: Floats, rows: Ints, columns: Ints, shares: Floats) -> Floats:
    size = len(constants)
    if size <= _MOST_STATES_DENSE:
        matrix = np.eye(size)
        matrix[rows, columns] -= shares
        return np.linalg.solve(matrix, constants).astype(np.float64)
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    return spsolve(
        sparse.eye_array(size) - sparse.csr_array((shares, (rows, columns)), (size, size)), constants
    )
