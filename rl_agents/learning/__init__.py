"""Model-free methods, one family a file, and the parts from which to build more."""

from rl_agents.agent import Agent
from rl_agents.bases.approximation import LinearAgent
from rl_agents.bases.control import ControlAgent
from rl_agents.bases.eligibility import TraceAgent, Traces
from rl_agents.bases.episodes import Episode, EpisodeAgent, WindowAgent
from rl_agents.bases.prediction import PredictionAgent
from rl_agents.bases.values import ActionValueAgent, StateValueAgent
from rl_agents.exploration import EpsilonGreedy, Exploration, FixedPolicy, Greedy, Softmax
from rl_agents.features import Features, FeatureTable, OneHot, StateAggregation, TileCoding
from rl_agents.learning.bandits import (
    UCB,
    GradientBandit,
    PosteriorSampling,
    SimpleBandit,
    ThompsonSampling,
    UpperConfidence,
)
from rl_agents.learning.batch import BatchMonteCarlo, BatchTD
from rl_agents.learning.dyna import DynaQ
from rl_agents.learning.linear import LinearSarsaLambda, LinearTDLambda
from rl_agents.learning.monte_carlo import (
    MonteCarloControl,
    MonteCarloES,
    MonteCarloPrediction,
    MonteCarloQPrediction,
)
from rl_agents.learning.n_step import NStepSarsa, NStepTD
from rl_agents.learning.off_policy import (
    OffPolicyMonteCarloControl,
    OffPolicyMonteCarloPrediction,
    OffPolicyMonteCarloQPrediction,
)
from rl_agents.learning.td_control import DoubleQLearning, ExpectedSarsa, QLearning, Sarsa
from rl_agents.learning.td_prediction import TD0
from rl_agents.learning.traces import LambdaReturn, SarsaLambda, TDLambda, WatkinsQLambda
from rl_agents.part import Part
from rl_agents.schedules import ExponentialDecay, LinearDecay, OneOverEpisode, OneOverN, Schedule

LEARNERS: tuple[type[Agent], ...] = (
    SimpleBandit,
    UCB,
    GradientBandit,
    ThompsonSampling,
    MonteCarloPrediction,
    MonteCarloQPrediction,
    MonteCarloES,
    MonteCarloControl,
    OffPolicyMonteCarloPrediction,
    OffPolicyMonteCarloQPrediction,
    OffPolicyMonteCarloControl,
    TD0,
    BatchTD,
    BatchMonteCarlo,
    Sarsa,
    QLearning,
    ExpectedSarsa,
    DoubleQLearning,
    NStepTD,
    NStepSarsa,
    DynaQ,
    LambdaReturn,
    TDLambda,
    SarsaLambda,
    WatkinsQLambda,
    LinearTDLambda,
    LinearSarsaLambda,
)
"""Every learning agent, in the book's order."""

__all__ = [
    "LEARNERS",
    "TD0",
    "UCB",
    "ActionValueAgent",
    "Agent",
    "BatchMonteCarlo",
    "BatchTD",
    "ControlAgent",
    "DoubleQLearning",
    "DynaQ",
    "Episode",
    "EpisodeAgent",
    "EpsilonGreedy",
    "ExpectedSarsa",
    "Exploration",
    "ExponentialDecay",
    "FeatureTable",
    "Features",
    "FixedPolicy",
    "GradientBandit",
    "Greedy",
    "LambdaReturn",
    "LinearAgent",
    "LinearDecay",
    "LinearSarsaLambda",
    "LinearTDLambda",
    "MonteCarloControl",
    "MonteCarloES",
    "MonteCarloPrediction",
    "MonteCarloQPrediction",
    "NStepSarsa",
    "NStepTD",
    "OffPolicyMonteCarloControl",
    "OffPolicyMonteCarloPrediction",
    "OffPolicyMonteCarloQPrediction",
    "OneHot",
    "OneOverEpisode",
    "OneOverN",
    "Part",
    "PosteriorSampling",
    "PredictionAgent",
    "QLearning",
    "Sarsa",
    "SarsaLambda",
    "Schedule",
    "SimpleBandit",
    "Softmax",
    "StateAggregation",
    "StateValueAgent",
    "TDLambda",
    "ThompsonSampling",
    "TileCoding",
    "TraceAgent",
    "Traces",
    "UpperConfidence",
    "WatkinsQLambda",
    "WindowAgent",
]
