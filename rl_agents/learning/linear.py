"""Linear semi-gradient methods (Chapters 9, 10 and 12). The gradient of a linear value is its features."""

from typing import Any

import numpy as np

from rl_agents.bases.approximation import LinearAgent
from rl_agents.bases.control import ControlAgent
from rl_agents.bases.eligibility import TraceAgent
from rl_agents.bases.prediction import PredictionAgent
from rl_agents.learning.traces import ROUNDING
from rl_agents.spaces import Env, box_of
from rl_envs.arrays import Floats


class LinearTDLambda(TraceAgent, LinearAgent, PredictionAgent):
    """Semi-gradient TD(λ) with v̂(s) = wᵀx(s) (Section 12.2; with λ = 0, Section 9.3).

    w ← w + α δ z, where δ = R + γ v̂(S') − v̂(S) and z ← γλz + x(S)
    """

    def __init__(self, env: Env, *, cutoff: float = ROUNDING, **settings: Any) -> None:
        if settings.get("policy") is not None and box_of(env) is not None:
            raise ValueError("policy is a table, and continuous observations have none: override choose")
        super().__init__(env, cutoff=cutoff, **settings)

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.v_hat(next_state)
        delta = reward + self.gamma * next_value - self.v_hat(state)
        self.fade_traces()
        for k in range(self.active.shape[1]):
            if self.amounts[state, k] != 0:
                self.mark(self.active[state, k], self.amounts[state, k])
        self.move_traced(delta)

    def v_hat(self, state: int) -> float:
        value = 0.0
        for k in range(self.active.shape[1]):
            value += self.weights[self.active[state, k]] * self.amounts[state, k]
        return value

    @property
    def traced(self) -> Floats:
        return self.weights

    @property
    def v(self) -> Floats:
        """v̂ of every discrete state."""
        return self.all_estimates()

    @property
    def policy(self) -> Floats:
        self.require_table()
        return super().policy


class LinearSarsaLambda(TraceAgent, LinearAgent, ControlAgent):
    """Semi-gradient Sarsa(λ) with q̂(s, a) = w_aᵀx(s) (Section 12.7; with λ = 0, Section 10.1).

    w ← w + α δ z, where δ = R + γ q̂(S', A') − q̂(S, A) and z ← γλz + x(S, A)
    """

    per_action = True

    def __init__(self, env: Env, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.row = np.zeros(self.n_actions)

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.q_hat(next_state, self.choose_next(next_state))
        delta = reward + self.gamma * next_value - self.q_hat(state, action)
        self.fade_traces()
        for k in range(self.active.shape[1]):
            if self.amounts[state, k] != 0:
                self.mark(self.active[state, k] * self.n_actions + action, self.amounts[state, k])
        self.move_traced(delta)

    def q_hat(self, state: int, action: int) -> float:
        value = 0.0
        for k in range(self.active.shape[1]):
            value += self.weights[self.active[state, k], action] * self.amounts[state, k]
        return value

    def action_values(self, state: int) -> Floats:
        for action in range(self.n_actions):
            self.row[action] = self.q_hat(state, action)
        return self.row

    @property
    def traced(self) -> Floats:
        return self.weights

    @property
    def q(self) -> Floats:
        """q̂ of every discrete state and action."""
        return self.all_estimates()
