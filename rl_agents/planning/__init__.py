"""Model-based methods: functions from a model to a solution."""

from rl_agents.planning.errors import GainingCycleError, NeverEndsError, NoFiniteValueError, SweepLimitWarning
from rl_agents.planning.evaluation import evaluate
from rl_agents.planning.inputs import fully_observed, uniform_policy
from rl_agents.planning.solution import Solution
from rl_agents.planning.solving import solve

__all__ = [
    "GainingCycleError",
    "NeverEndsError",
    "NoFiniteValueError",
    "Solution",
    "SweepLimitWarning",
    "evaluate",
    "fully_observed",
    "solve",
    "uniform_policy",
]
