"""What the textbook planners share: how to follow them, and when they are done."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.part import Part
from rl_agents.planning.backup import Backup, span_of
from rl_agents.planning.bellman import best_actions, dynamics_of, rounding, shared
from rl_agents.planning.chain import Chain
from rl_agents.planning.ending import can_linger, towards_end, without_loops
from rl_agents.planning.errors import SweepLimitWarning
from rl_agents.planning.evaluation import TOLERANCE
from rl_agents.planning.inputs import Problem, checked_values, discount, mdp_of
from rl_agents.planning.solution import Solution
from rl_agents.planning.solving import solve
from rl_agents.planning.stretch import back_up_many, compile_backups
from rl_envs.arrays import Bools, Floats
from rl_envs.checks import number, whole_number


class Planner(Part):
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
        self.dynamics = dynamics = dynamics_of(self.model)
        self.n_actions, self.offsets = dynamics.n_actions, dynamics.offsets
        self.next_states, self.onward, self.rewards = dynamics.next_states, dynamics.onward, dynamics.rewards
        self.gamma = discount(self.model, gamma)
        self.tolerance = number("tolerance", tolerance, 0, above=True)
        self.values = np.nan_to_num(checked_values(self.model, "initial", initial))
        self.source = self.values
        """The values that backups read."""
        self.allowed = self.considered()
        self.stuck: Bools = np.zeros(self.model.n_states, dtype=bool)
        self.has_free_loops = False
        self._exact = np.zeros(0)
        if self.gamma == 1:
            self._prepare_undiscounted()
        self.states = np.flatnonzero(~self.model.terminal & ~self.stuck)
        self.backups = self.sweeps = 0
        self.position = 0
        """How many backups of the sweep under way are done."""
        self.converged = False
        self.last: Backup | None = None
        """The numbers of the last call of `backup` or `sweep`."""
        self.delta = math.inf
        """The book's Δ: the largest change of a value in the last whole sweep."""
        self.change = 0.0
        """The same, so far in the sweep under way."""
        self.row = np.zeros(self.n_actions)
        self._least_error, self._least_at = math.inf, 0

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
        state = int(self.next_state())
        old, q = float(self.values[state]), self.look_ahead(state).copy()
        seen = self.source[self.next_states[span_of(self.model, state)]]
        self.back_up_next()
        self.last = Backup(state, old, float(self.values[state]), q, self.weights(state), self.model, seen)
        self._close_sweep()
        return self.last

    def sweep(self) -> None:
        """Finish the sweep under way. A sweep is as many backups as there are `states`."""
        if backups := len(self.states) - self.position - 1:
            self._advance(backups)
        self.backup()

    def run(self, max_sweeps: int = 1_000_000) -> Solution:
        """Sweep until `converged`. If `max_sweeps` more do not get there, give a `SweepLimitWarning`."""
        limit = self.sweeps + whole_number("max_sweeps", max_sweeps)
        while not self.converged and self.sweeps < limit:
            self.last = None
            self._advance(len(self.states) - self.position)
        if not self.converged:
            message = f"{type(self).__name__} reached its limit of {max_sweeps:,} sweeps before converging"
            warnings.warn(f"{message}; the last changed a value by {self.delta:.3g}", SweepLimitWarning, 2)
        return Solution.of(self.model, self.v, self.q, self.policy, self.backups, self.converged)

    def compile(self) -> None:
        """Compile the backups now, from any thread. Otherwise a long job does so when it pays."""
        compile_backups(self)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.sweeps} sweeps, {self.backups} backups, converged={self.converged})"
        )

    # What a method fills in. The first two, and all that they call, may run compiled.

    def update(self, state: int) -> None:
        """Back up `state`."""
        raise NotImplementedError

    def next_state(self) -> int:
        """Return the state to back up now."""
        return self.states[self.position]

    def weights(self, state: int) -> Floats | None:
        """Return the policy over which the last backup averaged, or None if it maximised."""
        return None

    def begin_sweep(self) -> None:
        """Prepare for a sweep."""

    def end_sweep(self) -> None:
        """Decide whether it has `converged`. A sweep of all states leaves no Bellman error above γΔ."""
        self.converged = self.is_near(self.gamma * self.delta)

    def considered(self) -> Bools:
        """Return the actions that backups look at."""
        return self.model.legal

    def exact_answer(self) -> Solution:
        return solve(self.model, gamma=self.gamma, tolerance=self.tolerance / 100)

    # What a method may call.

    def action_value(self, state: int, action: int) -> float:
        """Return Σ p(s', r | s, a) [r + γ V(s')]."""
        pair, ahead = state * self.n_actions + action, 0.0
        for outcome in range(self.offsets[pair], self.offsets[pair + 1]):
            ahead += self.onward[outcome] * self.source[self.next_states[outcome]]
        return self.rewards[state, action] + self.gamma * ahead

    def look_ahead(self, state: int) -> Floats:
        """Return the values of the actions of `state`, with −inf for those that are not allowed."""
        for action in range(self.n_actions):
            self.row[action] = self.action_value(state, action) if self.allowed[state, action] else -math.inf
        return self.row

    def look_ahead_everywhere(self) -> Floats:
        return np.where(self.allowed, self.dynamics.backup(self.values, self.gamma), -np.inf)

    def is_near(self, bellman_error: float) -> bool:
        """Return whether `v` is within the tolerance, or as near as rounding lets it come."""
        if bellman_error < self._least_error:
            self._least_error, self._least_at = float(bellman_error), self.sweeps
        # Rounding can keep values in a small cycle, which shows as an error that has stopped falling.
        patience = 1 / (1 - self.gamma) if self.gamma < 1 else self._least_at / 2
        has_stalled = self.sweeps - self._least_at > patience
        if bellman_error <= rounding(self.values) * (max(patience, 1) if has_stalled else 1 / 8):
            return True
        if self.gamma < 1:
            return bool(bellman_error <= self.tolerance * (1 - self.gamma))
        return bool(np.abs(self.values - self._exact).max() <= 0.99 * self.tolerance)

    def back_up_next(self) -> None:
        state = self.next_state()
        old = self.values[state]
        self.update(state)
        self.change = max(self.change, abs(self.values[state] - old))
        self.backups += 1
        self.position += 1

    def _advance(self, backups: int) -> None:
        self._open_sweep()
        back_up_many(self, backups)
        self._close_sweep()

    def _open_sweep(self) -> None:
        if self.position == 0:
            self.change = 0.0
            self.begin_sweep()

    def _close_sweep(self) -> None:
        if self.position == len(self.states):
            self.position, self.sweeps, self.delta = 0, self.sweeps + 1, float(self.change)
            self.end_sweep()

    def _prepare_undiscounted(self) -> None:
        exact = self.exact_answer()
        self._exact, self.stuck = np.nan_to_num(exact.v), np.isnan(exact.v)
        self.values[self.stuck] = 0.0
        self.allowed = self.allowed & np.isfinite(exact.q) & ~self.stuck[:, None]
        self.guard_against_loops(exact)

    def guard_against_loops(self, exact: Solution) -> None:
        # A loop that neither gains nor loses is made of actions that tie with the best.
        slack = 1000 * rounding(exact.v)
        tied = best_actions(exact.q, self.allowed, slack)
        if not (self.rewards[tied & (self.dynamics.ending == 0)] >= -slack).any():
            return
        self.has_free_loops = bool(can_linger(self.dynamics, tied).any())
        falls = self.look_ahead_everywhere().max(axis=1) < self.values - rounding(self.values)
        if self.has_free_loops and (falls & ~self.stuck | (self.values > exact.v + rounding(exact.v))).any():
            self.values[:], _ = Chain.under(self.dynamics, towards_end(self.dynamics, self.allowed)).values(
                1.0
            )
