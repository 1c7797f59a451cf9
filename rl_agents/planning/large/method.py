"""The choice of a method for a large model, and the check of its answer."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rl_agents.planning.bellman import dynamics_of, per_model, rounding, shared, tie_slack
from rl_agents.planning.ending import safe_actions
from rl_agents.planning.exact import solve_exactly
from rl_agents.planning.large.mixing import iterate_policies, mixes_quickly
from rl_agents.planning.large.ordering import ordered, outward_order
from rl_agents.planning.large.outward import sweep_outward
from rl_agents.planning.large.tables import Tables, greedy_pass, read_only
from rl_agents.planning.solution import Solution
from rl_envs import TabularModel
from rl_envs.arrays import Bools, Floats, Ints

_ATTEMPTS = 4
_ROUNDS_AN_ATTEMPT = 100
_tables_of = per_model(Tables.of)


def solve_large(model: TabularModel, gamma: float, tolerance: float) -> Solution:
    """Return the first estimate whose Bellman error proves it within `tolerance`, or else solve exactly.

    With Bellman error δ and episodes of at most H expected discounted steps, |v − v*| ≤ δ H.
    """
    job = _Job(model, gamma, tolerance)
    if gamma == 1:
        if job.step_cost <= 0 or mixes_quickly(model):
            return solve_exactly(model, gamma, tolerance)
        job.allowed = read_only(safe_actions(model, partial(_can_end, job.tables)))
    q, policy = np.empty(model.legal.shape), np.empty(model.legal.shape)
    for v in job.estimates():
        horizon = job.horizon(v)
        error = greedy_pass(job.tables, job.allowed, gamma, tie_slack(v, tolerance, horizon), v, q, policy)
        if np.isfinite(v).all() and error <= max(job.goal(horizon), rounding(v) / 2):
            if job.allowed.all() or not (stuck := job.allowed.sum(axis=1) == 0).any():
                return Solution.of(model, v, q, policy)
            q[dynamics_of(model).may_enter(stuck)] = -np.inf
            v[stuck], policy[stuck] = np.nan, shared(model.legal[stuck])
            return Solution.of(model, v, q, policy)
    return solve_exactly(model, gamma, tolerance, guess=policy if np.isfinite(q).all() else None)


def _can_end(tables: Tables, allowed: Bools) -> Bools:
    found = np.zeros(len(allowed), dtype=bool)
    exits = np.flatnonzero(allowed.ravel() & (tables.ending > 0))
    found[outward_order(tables, allowed, exits // allowed.shape[1])] = True
    return found


class _Job:
    def __init__(self, model: TabularModel, gamma: float, tolerance: float) -> None:
        self.model, self.gamma, self.tolerance = model, gamma, tolerance
        self.tables, self.allowed = _tables_of(model), read_only(model.legal)
        if gamma == 1:
            # Every step costs at least `step_cost`, if ending is reckoned to pay `prize`.
            rewards, ending = self.tables.rewards, self.tables.ending
            self.step_cost = -float(rewards[ending == 0].max(initial=-1.0))
            self.prize = float(((rewards[ending > 0] + self.step_cost) / ending[ending > 0]).max(initial=0))

    def horizon(self, v: Floats) -> float:
        """Return a bound on the expected discounted steps of any policy that nearly earns `v`."""
        if self.gamma < 1:
            return 1 / (1 - self.gamma)
        return max(1.0, 2 * (self.prize - float(v.min())) / self.step_cost)

    def goal(self, horizon: float) -> float:
        """Return the Bellman error at which the values and their greedy policy are within the tolerance."""
        goal = self.tolerance / (4 * horizon)
        # At γ = 1 the bound on the horizon holds only while errors are small beside a step's cost.
        return goal if self.gamma < 1 else min(goal, self.step_cost / 4)

    def estimates(self) -> Iterator[Floats]:
        """Yield ever better values."""
        model, gamma = self.model, self.gamma
        if gamma < 1 and mixes_quickly(model):
            yield iterate_policies(model, self.tables, gamma, self.goal(1 / (1 - gamma)))
            return
        order, background = self._first_order()
        v = np.zeros(model.n_states)
        v[order] = background
        # At γ = 1 the horizon is not known yet. A walk straight across a square is a fair guess.
        horizon = self.horizon(v) if gamma < 1 else 10 * len(order) ** 0.5
        for attempt in range(1, _ATTEMPTS + 1):
            values = v[order]
            threshold = self.goal(horizon) / 4**attempt
            sweep_outward(
                ordered(self.tables, self.allowed, gamma, order), values, threshold, _ROUNDS_AN_ATTEMPT
            )
            v[order] = values
            yield v
            # Distance was a poor guide. Values are a better one, as good policies climb them.
            order, horizon = order[np.argsort(-values, kind="stable")], self.horizon(v)

    def _first_order(self) -> tuple[Ints, float]:
        """Return the states outward from the best way to end, and a value for those that are far from it."""
        model, (*_, rewards, ending) = self.model, self.tables
        live = self.allowed & ~model.terminal[:, None]
        pairs = np.flatnonzero(live)
        exits = pairs[ending[pairs] > 0]
        paid = rewards[exits] if len(exits) else rewards[pairs]
        best = (exits if len(exits) else pairs)[paid >= paid.max() - rounding(paid)]
        seeds = (best, exits, pairs[:0] if self.gamma == 1 else pairs)
        order = outward_order(self.tables, live, *(each // model.n_actions for each in seeds))
        if self.gamma == 1:
            return order, 10 * len(order) * float(min(rewards[pairs].min(), -self.step_cost))
        sample = order[:: 1 + len(order) // 500]
        steps = np.where(live[sample], rewards.reshape(live.shape)[sample], -np.inf).max(axis=1)
        return order, float(np.median(steps)) / (1 - self.gamma)
