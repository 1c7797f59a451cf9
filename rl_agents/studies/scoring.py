"""How far an agent is from the exact answer."""

import math
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents.errors import MismatchError
from rl_agents.learning import PredictionAgent
from rl_agents.planning import (
    NeverEndsError,
    NoFiniteValueError,
    Solution,
    backward_induction,
    evaluate,
    fully_observed,
    solve,
)
from rl_agents.planning.bellman import dynamics_of
from rl_agents.planning.chain import Chain
from rl_agents.planning.finite_horizon import MAX_ENTRIES
from rl_agents.planning.inputs import discount
from rl_agents.sb3 import is_sb3_model, sb3_policy
from rl_envs import ModelError, TabularModel
from rl_envs.arrays import Floats
from rl_envs.wrappers import time_limit

# By Markov's inequality, repeated, under one episode in 10⁸ lasts this many times the longest mean length.
_NEVER_SO_LONG = 55


class Scorer:
    """Scores agents, Stable-Baselines3 models and policies on one problem, and remembers the exact answers.

    Policies are valued at `gamma`, by default the problem's own, whatever discount an agent learns with.
    Where the problem has no finite optimum at its own, the default is each agent's.
    """

    def __init__(self, problem: gym.Env[Any, Any] | TabularModel, gamma: float | None = None) -> None:
        self.model = problem if isinstance(problem, TabularModel) else TabularModel.from_env(problem)
        self._gamma = None if gamma is None else discount(self.model, gamma)
        self._best: dict[float, Solution] = {}
        self._evaluated: tuple[tuple[float, bytes], Solution] | None = None

    def gamma_for(self, agent: Any) -> float:
        """Return the discount at which `value` and `regret` score this agent."""
        if self._gamma is not None:
            return self._gamma
        own, its = self.model.gamma, getattr(agent, "gamma", self.model.gamma)
        return own if own < 1 or own == its or self._has_undiscounted_optimum else its

    def best(self, gamma: float) -> Solution:
        """Return the optimum. In a POMDP it is the bound that seeing the state would reach."""
        if gamma not in self._best:
            self._best[gamma] = solve(self._observed, gamma=gamma)
        return self._best[gamma]

    def value(self, agent: Any) -> float:
        """Return the exact start value of the agent's policy, or −inf if it may never finish at γ = 1."""
        try:
            return self._evaluate(agent, self.gamma_for(agent)).start_value
        except NeverEndsError:
            return -math.inf

    def regret(self, agent: Any) -> float:
        """Return how much start value the agent's policy leaves on the table."""
        return self.best(self.gamma_for(agent)).start_value - self.value(agent)

    def true_values(self, agent: Any) -> Floats:
        """Return what `agent.v` estimates, at its own γ: its policy's values if it only predicts, else v*."""
        if self.model.sensor:
            raise MismatchError("the observations of a POMDP have no true values to measure an error against")
        is_predictor = isinstance(agent, PredictionAgent)
        return (self._evaluate(agent, agent.gamma) if is_predictor else self.best(agent.gamma)).v

    def error(self, agent: Any) -> float:
        """Return the RMS error of `agent.v` over the states that are not terminal.

        It is NaN in a POMDP, and for an agent with no `v`.
        """
        if self.model.sensor or (v := getattr(agent, "v", None)) is None:
            return math.nan
        truth = self.true_values(agent)
        errors = (v - truth)[~self.model.terminal & np.isfinite(truth)]
        return math.sqrt(errors @ errors / len(errors))

    @cached_property
    def _observed(self) -> TabularModel:
        return fully_observed(self.model) if self.model.sensor else self.model

    @cached_property
    def _has_undiscounted_optimum(self) -> bool:
        try:
            self.best(1.0)
        except NoFiniteValueError:
            return False
        return True

    def _evaluate(self, agent: Any, gamma: float) -> Solution:
        policy = sb3_policy(agent, self.model) if is_sb3_model(agent) else getattr(agent, "policy", agent)
        key = gamma, np.asarray(policy).tobytes()
        if self._evaluated is None or self._evaluated[0] != key:
            self._evaluated = key, evaluate(self.model, policy, gamma=gamma)
        return self._evaluated[1]


def optimal_return(env: gym.Env[Any, Any]) -> float | None:
    """Return the best expected return within the time limit, for an undiscounted MDP with a known one."""
    try:
        model, limit = TabularModel.from_env(env), time_limit(env)
        if model.sensor or model.drift or model.gamma < 1:
            return None
        best = solve(model)
    except (ModelError, NoFiniteValueError):
        return None
    if limit >= _NEVER_SO_LONG * Chain.under(dynamics_of(model), best.policy).values(1.0)[1]:
        return best.start_value
    return (
        backward_induction(model, limit).start_value
        if limit * model.legal.size <= MAX_ENTRIES // 10
        else None
    )
