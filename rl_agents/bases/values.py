"""Bases for agents that move a table of values towards targets."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.agent import Agent
from rl_agents.bases.control import ControlAgent
from rl_agents.bases.prediction import PredictionAgent
from rl_agents.errors import finite
from rl_agents.schedules import Schedule, current, scheduled
from rl_agents.signatures import require_rule
from rl_agents.spaces import Env
from rl_agents.tables import pair_table, same_shape, state_table


class QTable(Agent):
    """A table `q` and a step size. `initial` is one value or an (S, A) table; terminal states start at 0."""

    alpha = scheduled(0, 1)
    q = same_shape()

    def __init__(
        self, env: Env, *, alpha: float | Schedule = 0.1, initial: ArrayLike = 0.0, **settings: Any
    ) -> None:
        require_rule(type(self), Agent)
        super().__init__(env, **settings)
        self.alpha = alpha
        self.q = pair_table(self, "initial", initial)
        self.updates = np.zeros(self.q.shape, dtype=np.int64)

    def move_q(self, state: int, action: int, target: float) -> None:
        """Q(S, A) ← Q(S, A) + α [target − Q(S, A)]."""
        self.updates[state, action] += 1
        alpha = current(self.alpha, self.updates[state, action], self.episodes + 1)
        delta = target - self.q[state, action]
        self.q[state, action] = finite(self.q[state, action] + alpha * delta)


class ActionValueAgent(QTable, ControlAgent):
    """A control agent with a table `q`, a step size and a behaviour policy. A subclass writes `update`."""


class StateValueAgent(PredictionAgent):
    """A prediction agent with a table `v` and a step size. A subclass writes `update`.

    `initial` is one value or an (S,) table; terminal states start at 0.
    """

    alpha = scheduled(0, 1)
    v = same_shape()

    def __init__(
        self, env: Env, *, alpha: float | Schedule = 0.1, initial: ArrayLike = 0.0, **settings: Any
    ) -> None:
        require_rule(type(self), Agent)
        super().__init__(env, **settings)
        self.alpha = alpha
        self.v = state_table(self, "initial", initial)
        self.updates = np.zeros(self.n_states, dtype=np.int64)

    def move_v(self, state: int, target: float) -> None:
        """V(S) ← V(S) + α [target − V(S)]."""
        self.updates[state] += 1
        alpha = current(self.alpha, self.updates[state], self.episodes + 1)
        delta = target - self.v[state]
        self.v[state] = finite(self.v[state] + alpha * delta)
