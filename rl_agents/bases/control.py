"""The base of agents that seek the best policy by learning action values."""

from typing import Any

import numpy as np

from rl_agents.agent import Agent
from rl_agents.choices import best_value, greedy_policy
from rl_agents.exploration import EpsilonGreedy, Exploration
from rl_agents.part import Fitted, compiled_as
from rl_agents.schedules import Schedule
from rl_agents.spaces import Env
from rl_envs.arrays import Bools, Floats


def _set_epsilon(agent: "ControlAgent", epsilon: Any) -> None:
    agent.exploration.epsilon = epsilon


class ControlAgent(Agent):
    """Explores with a behaviour policy over its action values `q`, and learns the greedy policy.

    `epsilon=e` is short for `exploration=EpsilonGreedy(e)`; the default is 0.1.
    """

    exploration = Fitted(lambda agent, name, exploration: agent.adopt(exploration))
    q: Any

    def __init__(
        self,
        env: Env,
        *,
        epsilon: float | Schedule | None = None,
        exploration: Exploration | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(env, **settings)
        if epsilon is not None and exploration is not None:
            raise ValueError("give epsilon or exploration, not both")
        if exploration is None:
            exploration = EpsilonGreedy(0.1 if epsilon is None else epsilon)
        self.exploration = exploration
        self.probabilities = np.zeros(self.n_actions)
        """Room for the behaviour policy to work in."""

    def adopt(self, exploration: Exploration) -> Exploration:
        """Return the agent's own copy of a behaviour policy."""
        if not isinstance(exploration, Exploration):
            raise TypeError(
                f"exploration must be a behaviour policy such as Softmax(1.0), got {exploration!r}"
            )
        return exploration.copy_for(self)

    @property
    def epsilon(self) -> float | Schedule:
        return self.exploration.epsilon

    @epsilon.setter
    @compiled_as(_set_epsilon)
    def epsilon(self, epsilon: float | Schedule) -> None:
        if not hasattr(self.exploration, "epsilon"):
            raise AttributeError(f"this agent has no epsilon: it explores by {self.exploration!r}")
        self.exploration.epsilon = epsilon

    @property
    def policy(self) -> Floats:
        """The greedy policy, with ties shared equally."""
        return greedy_policy(self.q, self.legal)

    @property
    def behaviour(self) -> Floats:
        table = np.zeros(self.q.shape)
        for state, row in enumerate(table):
            self.exploration.fill(self, state, row)
        return table

    @property
    def v(self) -> Floats:
        """The value of each state under `policy`."""
        return (self.policy * self.q).sum(axis=1)

    def policy_in(self, state: int, legal: Bools) -> Floats:
        return greedy_policy(self.action_values(state), legal)

    def choose(self, state: int) -> int:
        return self.exploration.choose(self, state)

    def action_values(self, state: int) -> Floats:
        return self.q[state]

    def max_q(self, state: int) -> float:
        """Return max_a Q(state, a) over the legal actions."""
        return best_value(self.action_values(state), self.legal[state])

    def behaviour_in(self, state: int) -> Floats:
        """Return the behaviour policy's probabilities in `state`. The next call or choice overwrites them."""
        self.exploration.fill(self, state, self.probabilities)
        return self.probabilities

    def expected_q(self, state: int) -> float:
        """Return Σ_a π(a | state) Q(state, a), where π is the behaviour policy."""
        return self.exploration.expected_value(self, state)
