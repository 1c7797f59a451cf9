"""Bases for agents that keep a table of values."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.agent import Agent
from rl_agents.choices import best_value, greedy_policy
from rl_agents.errors import DivergenceError
from rl_agents.exploration import EpsilonGreedy, Exploration
from rl_agents.schedules import Schedule, current, scheduled
from rl_envs.arrays import Floats

if TYPE_CHECKING:
    import gymnasium as gym


class ActionValueAgent(Agent):
    """An agent with a table `q`, a step size and a behaviour policy. A subclass writes `update`.

    `epsilon=e` is short for `exploration=EpsilonGreedy(e)`; the default is 0.1. `initial` is the first value
    of every pair, or an (S, A) table; terminal states start at 0.
    """

    alpha = scheduled(0, 1)

    def __init__(
        self,
        env: "gym.Env[Any, Any]",
        *,
        alpha: float | Schedule = 0.1,
        epsilon: float | Schedule | None = None,
        exploration: Exploration | None = None,
        initial: ArrayLike = 0.0,
        **common: Any,
    ) -> None:
        super().__init__(env, **common)
        if epsilon is not None and exploration is not None:
            raise ValueError("give epsilon or exploration, not both")
        self.alpha = alpha
        self.exploration: Any = exploration or EpsilonGreedy(0.1 if epsilon is None else epsilon)
        self.q = np.full((self.n_states, self.n_actions), initial, dtype=np.float64)
        self.q[self.terminal] = 0.0
        self.updates = np.zeros(self.q.shape, dtype=np.int64)

    @property
    def epsilon(self) -> float | Schedule:
        return self.exploration.epsilon

    @epsilon.setter
    def epsilon(self, epsilon: float | Schedule) -> None:
        self.exploration = EpsilonGreedy(epsilon)

    @property
    def policy(self) -> Floats:
        """The greedy policy, with ties shared equally."""
        return greedy_policy(self.q, self.legal)

    @property
    def v(self) -> Floats:
        """The value of each state under `policy`."""
        return (self.policy * self.q).sum(axis=1)

    def choose(self, state: int) -> int:
        return self.exploration.choose(self, state)

    def action_values(self, state: int) -> Floats:
        return self.q[state]

    def max_q(self, state: int) -> float:
        """Return max_a Q(state, a) over the legal actions."""
        return best_value(self.action_values(state), self.legal[state])

    def move_q(self, state: int, action: int, target: float) -> None:
        """Q(S, A) ← Q(S, A) + α [target − Q(S, A)]."""
        self.updates[state, action] += 1
        alpha = current(self.alpha, self.updates[state, action], self.episodes + 1)
        self.q[state, action] += alpha * (target - self.q[state, action])
        if not math.isfinite(self.q[state, action]):
            raise DivergenceError
