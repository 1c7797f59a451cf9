"""How far an agent is from the exact answer."""

import math
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents.bases.prediction import PredictionAgent
from rl_agents.errors import MismatchError
from rl_agents.planning import NeverEndsError, NoFiniteValueError, Solution, evaluate, fully_observed, solve
from rl_envs import ModelError, TabularModel
from rl_envs.arrays import Floats


class Scorer:
    """Scores agents on one problem, each at its own γ, and remembers the exact answers that takes."""

    def __init__(self, problem: gym.Env[Any, Any] | TabularModel) -> None:
        self.model = problem if isinstance(problem, TabularModel) else TabularModel.from_env(problem)
        self._best: dict[float, Solution] = {}
        self._evaluated: tuple[tuple[float, bytes], Solution] | None = None

    def best(self, gamma: float) -> Solution:
        """Return the optimum. In a POMDP it is the bound that seeing the state would reach."""
        if gamma not in self._best:
            self._best[gamma] = solve(self._observed, gamma=gamma)
        return self._best[gamma]

    def value(self, agent: Any) -> float:
        """Return the exact start value of `agent.policy`, or −inf if it may never finish at γ = 1."""
        try:
            return self._evaluate(agent).start_value
        except NeverEndsError:
            return -math.inf

    def regret(self, agent: Any) -> float:
        """Return how much start value `agent.policy` leaves on the table."""
        return self.best(agent.gamma).start_value - self.value(agent)

    def true_values(self, agent: Any) -> Floats:
        """Return what `agent.v` estimates: its policy's values if it only predicts, else the optimal ones."""
        if self.model.sensor:
            raise MismatchError("the observations of a POMDP have no true values to measure an error against")
        return (self._evaluate(agent) if isinstance(agent, PredictionAgent) else self.best(agent.gamma)).v

    def error(self, agent: Any) -> float:
        """Return the RMS error of `agent.v` over the states that are not terminal, or NaN in a POMDP."""
        if self.model.sensor:
            return math.nan
        truth = self.true_values(agent)
        errors = (agent.v - truth)[~self.model.terminal & np.isfinite(truth)]
        return math.sqrt(errors @ errors / len(errors))

    @cached_property
    def _observed(self) -> TabularModel:
        return fully_observed(self.model) if self.model.sensor else self.model

    def _evaluate(self, agent: Any) -> Solution:
        policy = agent.policy
        key = agent.gamma, policy.tobytes()
        if self._evaluated is None or self._evaluated[0] != key:
            self._evaluated = key, evaluate(self.model, policy, gamma=agent.gamma)
        return self._evaluated[1]


def optimal_return(env: gym.Env[Any, Any]) -> float | None:
    """Return the best expected return of an episode, if `env` is an undiscounted MDP with a known one."""
    try:
        model = TabularModel.from_env(env)
        return None if model.sensor or model.drift or model.gamma < 1 else solve(model).start_value
    except (ModelError, NoFiniteValueError):
        return None
