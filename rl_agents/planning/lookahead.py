"""From state values to action values, and back (Sections 3.5 and 4.2)."""

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.planning.bellman import best_actions, dynamics_of, rounding, shared
from rl_agents.planning.inputs import Problem, checked_policy, checked_values, discount, mdp_of
from rl_envs.arrays import Floats
from rl_envs.checks import number


def q_from_v(problem: Problem, v: ArrayLike, *, gamma: float | None = None) -> Floats:
    """q(s, a) = Σ p(s', r | s, a) [r + γ v(s')]."""
    model = mdp_of(problem)
    return dynamics_of(model).action_values(checked_values(model, "v", v), discount(model, gamma))


def v_from_q(problem: Problem, q: ArrayLike, policy: ArrayLike | None = None) -> Floats:
    """v(s) = Σ_a π(a | s) q(s, a), or with no `policy` the maximum over the legal actions."""
    model, table = mdp_of(problem), np.asarray(q, dtype=np.float64)
    if table.shape != model.legal.shape:
        raise ValueError(f"q must have shape {model.legal.shape}, got {table.shape}")
    if policy is None:
        return np.where(model.legal, table, -np.inf).max(axis=1)
    pi = checked_policy(model, policy)
    return np.vecdot(pi, np.where(pi > 0, table, 0.0))


def greedy_improvement(
    problem: Problem, v: ArrayLike, *, gamma: float | None = None, tolerance: float = 0.0
) -> Floats:
    """Return the policy that shares each state among all the actions within `tolerance` of its best."""
    model = mdp_of(problem)
    q = q_from_v(model, v, gamma=gamma)
    slack = number("tolerance", tolerance, 0) + rounding(checked_values(model, "v", v))
    return shared(best_actions(q, model.legal, slack))
