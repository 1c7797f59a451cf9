"""The exact value of a policy."""

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.planning.bellman import dynamics_of
from rl_agents.planning.chain import Chain
from rl_agents.planning.errors import NeverEndsError
from rl_agents.planning.inputs import Problem, checked_policy, discount, model_of
from rl_agents.planning.solution import Solution
from rl_envs import Sensor, TabularModel
from rl_envs.arrays import Bools, Floats
from rl_envs.checks import number

TOLERANCE = 1e-8
_MASKED = ". It takes masked actions, as q.argmax(axis=1) may; agent.policy never does"


def evaluate(
    problem: Problem, policy: ArrayLike, *, gamma: float | None = None, tolerance: float = TOLERANCE
) -> Solution:
    """Return the values of `policy`, (S, A) probabilities or (S,) actions, by solving v = r + γ P v.

    At γ = 1 a state from which the episode may never end has the value NaN and is listed in `stuck`. If an
    episode can start in one, a `NeverEndsError` names the states where it would go round.

    In a POMDP the policy has a row for each observation, and `v` and `q` are those of the hidden states.
    The solve is exact to rounding, so it meets any `tolerance` that floating point can.
    """
    model = model_of(problem)
    gamma, table = discount(model, gamma), checked_policy(model, policy)
    number("tolerance", tolerance, 0, above=True)
    if model.sensor:
        return _evaluate_memoryless(model, model.sensor, table, gamma)
    dynamics = dynamics_of(model)
    chain = Chain.under(dynamics, table)
    if gamma == 1:
        require_ending(model, chain, model.start > 0, _MASKED if table[~model.legal].any() else "")
    v, _ = chain.values(gamma)
    return Solution.of(model, v, dynamics.action_values(v, gamma), table)


def require_ending(model: TabularModel, chain: Chain, starts: Bools, hint: str = "") -> None:
    """Raise unless `chain`, over states or over pairs, is sure to end from `starts`."""
    if chain.stuck[starts].any():
        looping = (chain.loops() >= 0) & chain.reached_from(starts)
        raise NeverEndsError.naming(
            model,
            np.flatnonzero(looping.reshape(model.n_states, -1).any(axis=1)),
            "the policy may never finish, so it has no value at gamma = 1: it gets stuck in {states}" + hint,
        )


def _evaluate_memoryless(model: TabularModel, sensor: Sensor, policy: Floats, gamma: float) -> Solution:
    """What is seen may depend on the last action, so it is the pairs, not the states, that form a chain."""
    dynamics, n_actions = dynamics_of(model), model.n_actions
    pairs, _, next_states, probabilities = dynamics.moves
    first, later = sensor.at_reset @ policy, sensor.after_step @ policy
    chances = probabilities[:, None] * later[pairs % n_actions % len(later), next_states]
    moves, next_actions = np.nonzero(chances)
    chain = Chain(
        pairs[moves],
        next_states[moves] * n_actions + next_actions,
        chances[moves, next_actions],
        dynamics.rewards.ravel(),
        dynamics.ending.ravel(),
    )
    if gamma == 1:
        require_ending(model, chain, (model.start[:, None] * first > 0).ravel())
    q = chain.values(gamma)[0].reshape(first.shape)
    v = np.vecdot(first, np.where(first > 0, q, 0.0))
    return Solution.of(model, v, np.where(np.isnan(q), -np.inf, q), policy)
