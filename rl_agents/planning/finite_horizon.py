"""Exhaustive search to a finite horizon."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.planning.bellman import best_actions, dynamics_of, rounding, shared
from rl_agents.planning.inputs import Problem, checked_values, discount, mdp_of
from rl_envs.arrays import Floats
from rl_envs.checks import whole_number

MAX_ENTRIES = 50_000_000


@dataclass(frozen=True, eq=False)
class FiniteHorizonSolution:
    """Optimal values and policies, indexed first by the time step, from 0."""

    v: Floats
    """(horizon + 1, S)."""
    q: Floats
    """(horizon, S, A)."""
    policy: Floats
    """(horizon, S, A) probabilities, with ties shared."""
    start_value: float
    backups: int


def backward_induction(
    problem: Problem, horizon: int, *, gamma: float | None = None, final: ArrayLike = 0.0
) -> FiniteHorizonSolution:
    """Return the best play when `horizon` steps are left, after which the states are worth `final`.

    V_t(s) = max_a Σ p(s', r | s, a) [r + γ V_{t+1}(s')]

    This is the search of the whole tree of futures (Section 8.13), with each state searched once a level.
    """
    model = mdp_of(problem)
    dynamics, gamma, horizon = dynamics_of(model), discount(model, gamma), whole_number("horizon", horizon)
    if horizon * model.legal.size > MAX_ENTRIES:
        raise ValueError(f"horizon × states × actions is past the limit of {MAX_ENTRIES:,}")
    v = np.zeros((horizon + 1, model.n_states))
    q, policy = np.zeros((2, horizon, *model.legal.shape))
    v[horizon] = checked_values(model, "final", final)
    if np.isnan(v[horizon]).any():
        raise ValueError("final must not hold NaN")
    for t in reversed(range(horizon)):
        q[t] = dynamics.backup(v[t + 1], gamma)
        v[t] = np.where(model.legal, q[t], -np.inf).max(axis=1)
        policy[t] = shared(best_actions(q[t], model.legal, rounding(v[t])))
    backups = horizon * int(np.count_nonzero(~model.terminal))
    return FiniteHorizonSolution(v, q, policy, float(model.start @ v[0]), backups)
