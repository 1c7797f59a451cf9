"""Model-based methods: `solve` and `evaluate` for exact answers, and the textbook methods by family."""

from rl_agents.planning.asynchronous import PrioritizedSweeping, RealTimeDP
from rl_agents.planning.backup import Backup
from rl_agents.planning.belief_agent import BeliefAgent
from rl_agents.planning.dynamic_programming import (
    IterativePolicyEvaluation,
    ModifiedPolicyIteration,
    PolicyIteration,
    ValueIteration,
)
from rl_agents.planning.errors import GainingCycleError, NeverEndsError, NoFiniteValueError, SweepLimitWarning
from rl_agents.planning.evaluation import evaluate
from rl_agents.planning.finite_horizon import FiniteHorizonSolution, backward_induction
from rl_agents.planning.inputs import fully_observed, uniform_policy
from rl_agents.planning.lookahead import greedy_improvement, q_from_v, v_from_q
from rl_agents.planning.markov import MarkovRewardProcess, Trajectory
from rl_agents.planning.planner import Planner
from rl_agents.planning.point_based import PointBasedValueIteration
from rl_agents.planning.pomdp import QMDP, ExhaustiveSearch
from rl_agents.planning.solution import Solution
from rl_agents.planning.solving import solve
from rl_agents.planning.tree_search import MCTS

__all__ = [
    "MCTS",
    "QMDP",
    "Backup",
    "BeliefAgent",
    "ExhaustiveSearch",
    "FiniteHorizonSolution",
    "GainingCycleError",
    "IterativePolicyEvaluation",
    "MarkovRewardProcess",
    "ModifiedPolicyIteration",
    "NeverEndsError",
    "NoFiniteValueError",
    "Planner",
    "PointBasedValueIteration",
    "PolicyIteration",
    "PrioritizedSweeping",
    "RealTimeDP",
    "Solution",
    "SweepLimitWarning",
    "Trajectory",
    "ValueIteration",
    "backward_induction",
    "evaluate",
    "fully_observed",
    "greedy_improvement",
    "q_from_v",
    "solve",
    "uniform_policy",
    "v_from_q",
]
