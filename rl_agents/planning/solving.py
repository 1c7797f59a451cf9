"""The optimal values of a problem, by the quickest sound method."""

from rl_agents.planning.dense import is_dense, solve_dense
from rl_agents.planning.evaluation import TOLERANCE
from rl_agents.planning.exact import solve_exactly
from rl_agents.planning.inputs import Problem, discount, mdp_of
from rl_agents.planning.solution import Solution
from rl_envs import TabularModel
from rl_envs.checks import number


def solve(problem: Problem, *, gamma: float | None = None, tolerance: float = TOLERANCE) -> Solution:
    """Return v*, q* and an optimal policy that shares ties. `tolerance` bounds the error of `v`.

    At γ = 1 the optimum is over the policies that are sure to end, even where going round for ever at no
    cost would pay more, and every choice among the policy's actions ends. States from which no policy is
    sure to end have the value NaN and are listed in `stuck`. If an episode can start in one, that is a
    `NeverEndsError`. A cycle that gains reward is a `GainingCycleError`.
    """
    model = mdp_of(problem)
    gamma, tolerance = discount(model, gamma), number("tolerance", tolerance, 0, above=True)
    if gamma < 1 and model.n_states > 50 and is_dense(model):
        return solve_dense(model, gamma, tolerance)
    if _is_small(model, gamma):
        return solve_exactly(model, gamma, tolerance)
    from rl_agents.planning.large import solve_large

    return solve_large(model, gamma, tolerance)


def _is_small(model: TabularModel, gamma: float) -> bool:
    """Return whether exact policy iteration is done too soon for compiled code to be worth loading."""
    outcomes = len(model.rewards)
    if gamma == 1:
        return model.n_states <= 6000
    return outcomes <= 5000 or (model.n_states <= 250 and outcomes <= 300_000)
