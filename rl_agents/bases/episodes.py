"""The steps of the episode under way, for methods that look back over them."""

from typing import Any

import numpy as np

from rl_agents.agent import NO_ACTION, Agent
from rl_agents.part import Part, at_least
from rl_agents.signatures import require_rule
from rl_agents.spaces import Env


class Episode(Part):
    """Holds S_t, A_t and R_{t+1} for t from `first` up to `length`, in a ring that grows when it is full.

    Each step also has room for one number of the rule's own, its note.
    """

    def __init__(self) -> None:
        self.states, self.actions = np.zeros(64, dtype=np.int64), np.zeros(64, dtype=np.int64)
        self.rewards, self.notes = np.zeros(64), np.zeros(64)
        self.first = self.length = 0

    def clear(self) -> None:
        self.first = self.length = 0

    def add(self, state: int, action: int, reward: float) -> None:
        place = self.place(self.length)
        self.states[place] = state
        self.actions[place] = action
        self.rewards[place] = reward
        self.length += 1

    def step(self, t: int) -> tuple[int, int, float]:
        """Return S_t, A_t and R_{t+1}."""
        place = self.place(t)
        return self.states[place], self.actions[place], self.rewards[place]

    def pop_first(self) -> tuple[int, int, float]:
        """Return the oldest step, and forget it."""
        self.first += 1
        return self.step(self.first - 1)

    def held(self) -> int:
        """Return the number of steps that are held."""
        return self.length - self.first

    def first_return(self, gamma: float, next_value: float) -> float:
        """Return the discounted rewards of all steps held, followed by `next_value`."""
        total = next_value
        for t in range(self.length - 1, self.first - 1, -1):
            total = self.rewards[self.place(t)] + gamma * total
        return total

    def note_returns(self, gamma: float, next_value: float) -> None:
        """Note each step's return, G_t = R_{t+1} + γ G_{t+1}, where `next_value` follows the last step."""
        total = next_value
        for t in range(self.length - 1, self.first - 1, -1):
            total = self.rewards[self.place(t)] + gamma * total
            self.set_note(t, total)

    def note(self, t: int) -> float:
        return self.notes[self.place(t)]

    def set_note(self, t: int, note: float) -> None:
        self.notes[self.place(t)] = note

    def place(self, t: int) -> int:
        return t & (len(self.states) - 1)

    def grow(self) -> None:
        # With two copies end to end, every step is at its new place.
        self.states, self.actions = np.tile(self.states, 2), np.tile(self.actions, 2)
        self.rewards, self.notes = np.tile(self.rewards, 2), np.tile(self.notes, 2)


class WindowAgent(Agent):
    """Has an `episode` that is cleared at each start and grows as needed. The rule adds and drops steps."""

    def __init__(self, env: Env, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.episode = Episode()

    def start_episode(self, state: int) -> None:
        self.episode.clear()

    def needs_room(self) -> bool:
        return self.action != NO_ACTION and self.episode.held() == len(self.episode.states)

    def make_room(self) -> None:
        self.episode.grow()


class EpisodeAgent(WindowAgent):
    """Records every step in `episode`. A subclass writes `end_episode`.

    After `horizon` steps it learns as if a time limit had cut the episode, and records afresh. So a policy
    that loops for ever is found out, and memory stays bounded.
    """

    horizon = at_least(1)

    def __init__(self, env: Env, *, horizon: int = 100_000, **settings: Any) -> None:
        require_rule(type(self), EpisodeAgent)
        super().__init__(env, **settings)
        self.horizon = horizon
        self.state_times = np.zeros(self.n_states, dtype=np.int64)
        self.pair_times = np.zeros((self.n_states, self.n_actions), dtype=np.int64)

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        self.record(state, action, reward, next_state, terminated)

    def record(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        # The times of first visits are never cleared: one that the episode does not confirm is an old one.
        episode = self.episode
        t = self.state_times[state]
        if t >= episode.length or episode.states[t] != state:
            self.state_times[state] = episode.length
        t = self.pair_times[state, action]
        if t >= episode.length or episode.states[t] != state or episode.actions[t] != action:
            self.pair_times[state, action] = episode.length
        episode.add(state, action, reward)
        if episode.length >= self.horizon and not terminated:
            self.end_episode(next_state, terminated)
            episode.clear()

    def is_first_visit(self, t: int, state: int) -> bool:
        """Return whether `state` first appears in the episode at time `t`."""
        return self.state_times[state] == t

    def is_first_choice(self, t: int, state: int, action: int) -> bool:
        """Return whether the pair first appears in the episode at time `t`."""
        return self.pair_times[state, action] == t
