"""The optimal values of a problem, by the quickest sound method."""

from rl_agents.planning.evaluation import TOLERANCE
from rl_agents.planning.exact import solve_exactly
from rl_agents.planning.inputs import Problem, discount, mdp_of
from rl_agents.planning.solution import Solution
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
    return solve_exactly(model, gamma, tolerance)
