"""One-step temporal-difference control (Chapter 6). The rules differ only in the next state's value."""

from typing import Any

import numpy as np

from rl_agents.bases.values import ActionValueAgent
from rl_agents.choices import best_action
from rl_agents.errors import finite
from rl_agents.schedules import current
from rl_agents.spaces import Env


class Sarsa(ActionValueAgent):
    """On-policy TD control (Section 6.4).

    Q(S, A) ← Q(S, A) + α [R + γ Q(S', A') − Q(S, A)]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.q[next_state, self.choose_next(next_state)]
        self.move_q(state, action, reward + self.gamma * next_value)


class QLearning(ActionValueAgent):
    """Off-policy TD control (Section 6.5).

    Q(S, A) ← Q(S, A) + α [R + γ max_a Q(S', a) − Q(S, A)]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.max_q(next_state)
        self.move_q(state, action, reward + self.gamma * next_value)


class ExpectedSarsa(ActionValueAgent):
    """TD control with the expectation over the next action (Section 6.6).

    Q(S, A) ← Q(S, A) + α [R + γ Σ_a π(a | S') Q(S', a) − Q(S, A)]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.expected_q(next_state)
        self.move_q(state, action, reward + self.gamma * next_value)


class DoubleQLearning(ActionValueAgent):
    """Q-learning without maximisation bias: one table picks the action, the other values it (Section 6.7).

    Q1(S, A) ← Q1(S, A) + α [R + γ Q2(S', argmax_a Q1(S', a)) − Q1(S, A)]

    A coin decides at each step which of `tables` is Q1. Their mean is `q`, which the agent acts on.
    """

    def __init__(self, env: Env, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.tables = np.stack([self.q, self.q])
        self.updates = np.zeros(self.tables.shape, dtype=np.int64)
        self.coin = 0

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        self.coin = int(self.rng.random() < 0.5)
        q1, q2 = self.tables[self.coin, next_state], self.tables[1 - self.coin, next_state]
        next_value = 0.0 if terminated else q2[best_action(q1, self.legal[next_state], self.rng)]
        self.move_q(state, action, reward + self.gamma * next_value)

    def move_q(self, state: int, action: int, target: float) -> None:
        q1, q2 = self.tables[self.coin, state], self.tables[1 - self.coin, state]
        self.updates[self.coin, state, action] += 1
        alpha = current(self.alpha, self.updates[self.coin, state, action], self.episodes + 1)
        delta = target - q1[action]
        q1[action] = finite(q1[action] + alpha * delta)
        self.q[state, action] = (q1[action] + q2[action]) / 2
