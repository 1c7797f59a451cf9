"""Dynamic programming that chooses which state to back up (Sections 4.5, 8.4 and 8.7)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.agent import ANY_START
from rl_agents.choices import best_action, best_value
from rl_agents.errors import MismatchError
from rl_agents.planning.bellman import rounding
from rl_agents.planning.chain import Chain
from rl_agents.planning.dynamic_programming import ValueIteration
from rl_agents.planning.inputs import Problem
from rl_agents.planning.ranking import Ranking
from rl_agents.planning.solution import Solution
from rl_agents.training.world import World
from rl_envs.arrays import Floats
from rl_envs.checks import whole_number


class PrioritizedSweeping(ValueIteration):
    """Prioritized sweeping with a known model (Section 8.4): back up the state of largest Bellman error.

    priority(s) = | max_a Σ p(s', r | s, a) [r + γ V(s')] − V(s) |
    """

    def __init__(self, problem: Problem, **common: Any) -> None:
        super().__init__(problem, in_place=True, **common)
        self.firsts, self.pairs, self.chances = self.dynamics.arrivals
        self.ranking = Ranking(self.model.n_states)
        self.kept_q = np.zeros(self.allowed.shape)
        self._rank_afresh()

    @property
    def priorities(self) -> Floats:
        return np.maximum(self.ranking.priorities[: self.model.n_states], 0.0)

    def next_state(self) -> int:
        return self.ranking.first()

    def update(self, state: int) -> None:
        old = self.values[state]
        self.values[state] = best_value(self.look_ahead(state), self.allowed[state])
        for action in range(self.n_actions):
            self.kept_q[state, action] = self.row[action]
        # A change of V(s') moves the values of the pairs that lead to s', and no others.
        change, ranked = self.gamma * (self.values[state] - old), state
        for k in range(self.firsts[state], self.firsts[state + 1]):
            self.kept_q.flat[self.pairs[k]] += self.chances[k] * change
        self.rank(state)
        for k in range(self.firsts[state], self.firsts[state + 1]):
            predecessor = self.pairs[k] // self.n_actions
            if predecessor != ranked and not self.stuck[predecessor]:
                self.rank(predecessor)
                ranked = predecessor

    def rank(self, state: int) -> None:
        self.ranking.set(state, abs(best_value(self.kept_q[state], self.allowed[state]) - self.values[state]))

    def end_sweep(self) -> None:
        self._rank_afresh()
        self.converged = self.is_near(self.ranking.priorities[self.ranking.first()])

    def _rank_afresh(self) -> None:
        """Clear the rounding that builds up in `kept_q`."""
        self.kept_q = self.look_ahead_everywhere()
        errors = np.abs(self.kept_q.max(axis=1) - self.values)
        self.ranking.set_all(np.where(self.model.terminal | self.stuck, -1.0, errors))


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
        # A task that never ends must come back to its start too.
        self.world = World(
            self.model, self.model.rewards, max(100, 10 * len(self.states)), always_draws=False
        )
        self.world.rng = self.rng
        self.world.reset(ANY_START)
        self.trials, self._next_check = 0, 1

    @property
    def state(self) -> int:
        """Where the agent stands."""
        return int(self.world.state)

    def trial(self) -> None:
        """Finish the trial under way."""
        trials = self.trials
        while self.trials == trials:
            self.backup()

    def next_state(self) -> int:
        return self.world.state

    def update(self, state: int) -> None:
        q, allowed = self.look_ahead(state), self.allowed[state]
        self.values[state] = best_value(q, allowed)
        _, _, terminated, truncated = self.world.step(best_action(q, allowed, self.rng))
        if terminated or truncated:
            self.trials += 1
            self.world.reset(ANY_START)

    def end_sweep(self) -> None:
        # The check costs many sweeps' time, so it waits until they have grown by a tenth.
        if self.sweeps < self._next_check:
            return
        self._next_check = self.sweeps + self.sweeps // 10
        earned, horizon = Chain.under(self.dynamics, self.greedy).values(self.gamma)
        starts = self.model.start_table[0]
        gap = self.model.start[starts] @ np.abs(self.values - earned)[starts]
        self.converged = bool(gap <= max(self.tolerance, horizon * rounding(self.values)))

    def guard_against_loops(self, exact: Solution) -> None:
        super().guard_against_loops(exact)
        self._ceiling = float(np.nanmax(exact.v))
        if self.has_free_loops:
            raise MismatchError(
                "real-time DP would go round for ever in this problem's loops, which cost nothing at "
                "gamma = 1; give a gamma below 1, or use ValueIteration"
            )

    def _upper_bound(self) -> float:
        """Return a constant that no backup raises. If a reward can recur undiscounted, return max v*."""
        paying = self.allowed & (self.dynamics.rewards > 0)
        leaks = 1 - self.gamma + self.gamma * self.dynamics.ending[paying]
        return (
            float((self.dynamics.rewards[paying] / leaks).max(initial=0.0)) if leaks.all() else self._ceiling
        )
