"""Dynamic programming that chooses which state to back up (Sections 4.5, 8.4 and 8.7)."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.choices import best_action, sample_action
from rl_agents.errors import MismatchError
from rl_agents.planning.chain import Chain
from rl_agents.planning.dynamic_programming import ValueIteration
from rl_agents.planning.inputs import Problem
from rl_agents.planning.solution import Solution
from rl_envs.arrays import Floats
from rl_envs.checks import whole_number


class PrioritizedSweeping(ValueIteration):
    """Prioritized sweeping with a known model (Section 8.4): back up the state of largest Bellman error.

    priority(s) = | max_a Σ p(s', r | s, a) [r + γ V(s')] − V(s) |
    """

    def __init__(self, problem: Problem, **common: Any) -> None:
        super().__init__(problem, in_place=True, **common)
        self.priorities = np.zeros(self.model.n_states)
        # A change of V(s') moves the values of the pairs that lead to s', and no others.
        pairs, _, next_states, probabilities = self.dynamics.moves
        order = np.argsort(next_states, kind="stable")
        self._pairs, self._chances = pairs[order], probabilities[order]
        self._firsts = np.searchsorted(next_states[order], np.arange(self.model.n_states + 1))
        self.begin_sweep()

    def begin_sweep(self) -> None:
        """Start the queue afresh, which clears out stale entries and rounding."""
        self._q = self.lookahead_all(self.values)
        self.priorities[self.states] = self.bellman_errors()
        self._queue = list(zip((-self.priorities[self.states]).tolist(), self.states.tolist(), strict=True))
        heapq.heapify(self._queue)

    def next_state(self) -> int:
        while -self._queue[0][0] != self.priorities[self._queue[0][1]]:
            heapq.heappop(self._queue)
        return self._queue[0][1]

    def update(self, state: int) -> Floats:
        old = self.values[state]
        q = super().update(state)
        self._q[state] = q
        into = slice(self._firsts[state], self._firsts[state + 1])
        change = self.gamma * (self.values[state] - old)
        np.add.at(self._q.ravel(), self._pairs[into], self._chances[into] * change)
        affected = np.array(list({state, *(self._pairs[into] // self.model.n_actions).tolist()}))
        affected = affected[~self.stuck[affected]]
        self.priorities[affected] = np.abs(self._q[affected].max(axis=1) - self.values[affected])
        for entry in zip((-self.priorities[affected]).tolist(), affected.tolist(), strict=True):
            heapq.heappush(self._queue, entry)
        return q


class RealTimeDP(ValueIteration):
    """Real-time dynamic programming (Section 8.7): back up the states that a greedy agent meets.

    It has `converged` once the greedy policy earns the value of the start to within `tolerance`. That policy
    is then as good as optimal from the start, provided that `initial` is nowhere below v*, as the default is
    not. States that it has no need of keep values that are too high.
    """

    def __init__(
        self,
        problem: Problem,
        *,
        initial: ArrayLike | None = None,
        tolerance: float = 1e-3,
        seed: int | None = None,
        **common: Any,
    ) -> None:
        self._ceiling = np.inf
        first = 0.0 if initial is None else initial
        super().__init__(problem, in_place=True, initial=first, tolerance=tolerance, **common)
        if initial is None:
            self.values[self.states] = self._upper_bound()
        self.rng = np.random.default_rng(None if seed is None else whole_number("seed", seed))
        self.trials = 0
        self._begin_trial()

    def trial(self) -> None:
        """Finish the trial under way."""
        trials = self.trials
        while self.trials == trials:
            self.backup()

    def next_state(self) -> int:
        return self.state

    def update(self, state: int) -> Floats:
        q = super().update(state)
        span = self.model.outcomes(state, best_action(q, self.allowed[state], self.rng))
        outcome = span.start + sample_action(self.model.probabilities[span], self.rng)
        self.state = int(self.model.next_states[outcome])
        self._steps_left -= 1
        if self.model.ends[outcome] or not self._steps_left:
            self.trials += 1
            self._begin_trial()
        return q

    def end_sweep(self) -> None:
        earned, _ = Chain.under(self.dynamics, self.greedy).values(self.gamma)
        starts = self.model.start_table[0]
        self.converged = bool(
            self.model.start[starts] @ np.abs(self.values - earned)[starts] <= self.tolerance
        )

    def guard_against_loops(self, exact: Solution) -> None:
        super().guard_against_loops(exact)
        self._ceiling = float(np.nanmax(exact.v))
        if self.has_free_loops:
            raise MismatchError(
                "real-time DP would go round for ever in this problem's loops, which cost nothing at "
                "gamma = 1; give a gamma below 1, or use ValueIteration"
            )

    def _begin_trial(self) -> None:
        starts, cumulative = self.model.start_table
        self.state = int(starts[cumulative.searchsorted(self.rng.random(), "right")])
        # A task that never ends must come back to its start too.
        self._steps_left = max(100, 10 * len(self.states))

    def _upper_bound(self) -> float:
        """Return a constant that no backup raises. If a reward can recur undiscounted, return max v*."""
        paying = self.allowed & (self.dynamics.rewards > 0)
        leaks = 1 - self.gamma + self.gamma * self.dynamics.ending[paying]
        return (
            float((self.dynamics.rewards[paying] / leaks).max(initial=0.0)) if leaks.all() else self._ceiling
        )
