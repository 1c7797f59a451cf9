"""What the textbook planners share: how to follow them, and when they are done."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.planning.backup import Backup, span_of
from rl_agents.planning.bellman import best_actions, dynamics_of, rounding, shared
from rl_agents.planning.chain import Chain
from rl_agents.planning.ending import can_linger, towards_end, without_loops
from rl_agents.planning.errors import SweepLimitWarning
from rl_agents.planning.evaluation import TOLERANCE
from rl_agents.planning.inputs import Problem, checked_values, discount, mdp_of
from rl_agents.planning.solution import Solution
from rl_agents.planning.solving import solve
from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.checks import number, whole_number


class Planner:
    """A method that improves `v` one backup at a time. Call `backup`, `sweep` and `run` in any order.

    `initial` is the first value of every state, or an (S,) array. The planner has `converged` once `v` is
    within `tolerance` of the truth.

    At γ = 1 a small change in a sweep bounds nothing, so the planner consults the exact answer, to know when
    to stop and to refuse a problem that has none. Where a loop is free, values that start too high stay too
    high for ever, so they are replaced by those of a policy that ends.
    """

    def __init__(
        self,
        problem: Problem,
        *,
        gamma: float | None = None,
        tolerance: float = TOLERANCE,
        initial: ArrayLike = 0.0,
    ) -> None:
        self.model = mdp_of(problem)
        self.dynamics = dynamics_of(self.model)
        self.gamma = discount(self.model, gamma)
        self.tolerance = number("tolerance", tolerance, 0, above=True)
        self.values = np.nan_to_num(checked_values(self.model, "initial", initial))
        self.allowed = self.considered()
        self.stuck: Bools = np.zeros(self.model.n_states, dtype=bool)
        self.has_free_loops = False
        if self.gamma == 1:
            self._prepare_undiscounted()
        self.states = np.flatnonzero(~self.model.terminal & ~self.stuck)
        self.backups = self.sweeps = 0
        self.converged = False
        self.last: Backup | None = None
        self.delta = np.inf
        """The book's Δ: the largest change of a value in the last whole sweep."""
        self._before_sweep = self.values

    # Following it.

    @property
    def v(self) -> Floats:
        """A copy of the current values, NaN where the episode may never end."""
        return np.where(self.stuck, np.nan, self.values)

    @property
    def q(self) -> Floats:
        """The one-step lookahead from the current values."""
        return self.dynamics.action_values(self.v, self.gamma)

    @property
    def greedy(self) -> Floats:
        """The policy that is greedy for the current values, with ties shared."""
        slack = rounding(self.values) + (2 * self.tolerance if self.has_free_loops and self.converged else 0)
        tied = best_actions(self.q, self.model.legal, slack)
        return shared(without_loops(self.dynamics, tied) if self.has_free_loops else tied)

    @property
    def policy(self) -> Floats:
        """The policy that the planner holds, which is `greedy` unless it is evaluating another."""
        return self.greedy

    def backup(self) -> Backup:
        """Back up one state, and return the numbers."""
        self._open_sweep()
        state = self.next_state()
        old, seen = (
            float(self.values[state]),
            self.source()[self.model.next_states[span_of(self.model, state)]],
        )
        q, weights = self.update(state), self.weights(state)
        self.last = Backup(state, old, float(self.values[state]), q, weights, self.model, seen)
        self.backups += 1
        if self.position == 0:
            self.sweeps += 1
            self.delta = float(np.abs(self.values - self._before_sweep).max())
            self.end_sweep()
        return self.last

    def sweep(self) -> None:
        """Finish the sweep under way. A sweep is as many backups as there are `states`."""
        self._open_sweep()
        self.advance(len(self.states) - self.position - 1)
        self.backup()

    def run(self, max_sweeps: int = 1_000_000) -> Solution:
        """Sweep until `converged`. If `max_sweeps` more do not get there, give a `SweepLimitWarning`."""
        limit = self.sweeps + whole_number("max_sweeps", max_sweeps)
        while not self.converged and self.sweeps < limit:
            self.sweep()
        if not self.converged:
            message = f"{type(self).__name__} reached its limit of {max_sweeps:,} sweeps before converging"
            warnings.warn(f"{message}; the last changed a value by {self.delta:.3g}", SweepLimitWarning, 2)
        return Solution.of(self.model, self.v, self.q, self.policy, self.backups, self.converged)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.sweeps} sweeps, {self.backups} backups, converged={self.converged})"
        )

    # What a method fills in.

    def next_state(self) -> int:
        """Return the state to back up now."""
        return int(self.states[self.position])

    def target(self, q: Floats, states: int | Ints) -> Floats:
        """Return the new values of `states`, given their action values."""
        raise NotImplementedError

    def weights(self, state: int) -> Floats | None:
        """Return the policy over which `target` averages, or None if it maximises."""
        return None

    def update(self, state: int) -> Floats:
        """Back up `state`, and return its action values."""
        q = self.lookahead(state)
        self.values[state] = self.target(q, state)
        return q

    def source(self) -> Floats:
        """Return the values that backups read."""
        return self.values

    def begin_sweep(self) -> None:
        """Prepare for a sweep."""

    def end_sweep(self) -> None:
        self.converged = self.is_near(self.bellman_errors())

    def advance(self, count: int) -> None:
        """Make `count` backups within a sweep, without keeping their numbers."""
        for _ in range(count):
            self.update(self.next_state())
            self.backups += 1

    def considered(self) -> Bools:
        """Return the actions that backups look at."""
        return self.model.legal

    def exact_answer(self) -> Solution:
        return solve(self.model, gamma=self.gamma, tolerance=self.tolerance / 100)

    # What a method may call.

    @property
    def position(self) -> int:
        """How many backups of the sweep under way are done."""
        return self.backups % len(self.states)

    def lookahead(self, state: int) -> Floats:
        """Return the values of the actions of `state`, with −inf for those that are not allowed."""
        return np.where(self.allowed[state], self.dynamics.backup(self.source(), self.gamma, state), -np.inf)

    def lookahead_all(self, values: Floats) -> Floats:
        return np.where(self.allowed, self.dynamics.backup(values, self.gamma), -np.inf)

    def bellman_errors(self) -> Floats:
        """Return |max_a q(s, a) − v(s)| for each of `states`."""
        return np.abs(self.lookahead_all(self.values).max(axis=1) - self.values)[self.states]

    def is_near(self, bellman_errors: Floats) -> bool:
        """Return whether `v` is within the tolerance, or as near as rounding lets it come."""
        worst = bellman_errors.max()
        if worst <= rounding(self.values) / 8:
            return True
        if self.gamma < 1:
            return bool(worst <= self.tolerance * (1 - self.gamma))
        return bool(np.abs(self.values - self._exact)[self.states].max() <= 0.99 * self.tolerance)

    def _open_sweep(self) -> None:
        if self.position == 0:
            self._before_sweep = self.values.copy()
            self.begin_sweep()

    def _prepare_undiscounted(self) -> None:
        exact = self.exact_answer()
        self._exact, self.stuck = exact.v, np.isnan(exact.v)
        self.values[self.stuck] = 0.0
        self.allowed = self.allowed & np.isfinite(exact.q) & ~self.stuck[:, None]
        self.guard_against_loops(exact)

    def guard_against_loops(self, exact: Solution) -> None:
        # A loop that neither gains nor loses is made of actions that tie with the best.
        tied = best_actions(exact.q, self.allowed, 1000 * rounding(exact.v))
        self.has_free_loops = bool(can_linger(self.dynamics, tied).any())
        falls = (
            self.lookahead_all(self.values).max(axis=1) < self.values - rounding(self.values)
        ) & ~self.stuck
        if self.has_free_loops and (falls | (self.values > exact.v + rounding(exact.v))).any():
            self.values, _ = Chain.under(self.dynamics, towards_end(self.dynamics, self.allowed)).values(1.0)
