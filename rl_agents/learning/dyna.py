"""Planning with a learned model (Chapter 8)."""

from typing import Any

import numpy as np

from rl_agents.bases.values import ActionValueAgent
from rl_agents.part import Part, at_least
from rl_agents.spaces import Env


class LastOutcomes(Part):
    """The book's model: for each pair, what followed it the last time."""

    def __init__(self, n_states: int, n_actions: int) -> None:
        shape = (n_states, n_actions)
        self.rewards, self.next_states = np.zeros(shape), np.zeros(shape, dtype=np.int64)
        self.ends, self.known = np.zeros(shape, dtype=bool), np.zeros(shape, dtype=bool)
        # The states seen, and each state's actions tried, in the order in which they were met.
        self.states, self.n_seen = np.zeros(n_states, dtype=np.int64), 0
        self.actions, self.n_tried = np.zeros(shape, dtype=np.int64), np.zeros(n_states, dtype=np.int64)

    def record(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        if self.n_tried[state] == 0:
            self.states[self.n_seen] = state
            self.n_seen += 1
        if not self.known[state, action]:
            self.known[state, action] = True
            self.actions[state, self.n_tried[state]] = action
            self.n_tried[state] += 1
        self.rewards[state, action] = reward
        self.next_states[state, action] = next_state
        self.ends[state, action] = terminated

    def sample(self, rng: np.random.Generator) -> tuple[int, int, float, int, bool]:
        """Return a random state that was seen, a random action tried there, and what followed."""
        state = self.states[int(rng.random() * self.n_seen)]
        action = self.actions[state, int(rng.random() * self.n_tried[state])]
        return (
            state,
            action,
            self.rewards[state, action],
            self.next_states[state, action],
            self.ends[state, action],
        )


class DynaQ(ActionValueAgent):
    """Tabular Dyna-Q: Q-learning on each real step, then on `planning_steps` remembered ones (Section 8.2).

    Q(S, A) ← Q(S, A) + α [R + γ max_a Q(S', a) − Q(S, A)]

    As in the book, the model takes the world to be deterministic.
    """

    planning_steps = at_least(0)

    def __init__(self, env: Env, *, planning_steps: int = 5, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.planning_steps = planning_steps
        self.model = LastOutcomes(self.n_states, self.n_actions)

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        self.q_learning(state, action, reward, next_state, terminated)
        self.model.record(state, action, reward, next_state, terminated)
        for _ in range(self.planning_steps):
            state, action, reward, next_state, terminated = self.model.sample(self.rng)
            self.q_learning(state, action, reward, next_state, terminated)

    def q_learning(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.max_q(next_state)
        self.move_q(state, action, reward + self.gamma * next_value)
