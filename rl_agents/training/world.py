"""A model's sampler in the form that compiles. It draws what the env's own `reset` and `step` would."""

import numpy as np

from rl_agents.agent import ANY_START
from rl_agents.part import Part
from rl_envs import TabularModel
from rl_envs.arrays import Floats

# Gives the attribute its type until the env lends its own generator.
_STAND_IN = np.random.default_rng(0)


def first_above(cumulative: Floats, low: int, high: int, uniform: float) -> int:
    """Return the first index from `low` to `high` whose running sum exceeds `uniform`."""
    count = high - low + 1
    while count > 1:
        half = count >> 1
        low += half if cumulative[low + half - 1] <= uniform else 0
        count -= half
    return low


class World(Part):
    """The transitions of a model, under a time limit."""

    def __init__(self, model: TabularModel, rewards: Floats, time_limit: int, always_draws: bool) -> None:
        self.n_actions = model.n_actions
        self.offsets, self.cumulative = model.offsets, model.cumulative
        self.next_states, self.rewards, self.ends = model.next_states, rewards, model.ends
        self.starts, self.start_cumulative = model.start_table
        self.time_limit = time_limit
        self.always_draws = always_draws
        self.rng = _STAND_IN
        self.state = self.elapsed = 0

    def reset(self, start: int) -> int:
        index = self.draw(self.start_cumulative, 0, len(self.starts) - 1 if start == ANY_START else 0)
        self.state = self.starts[index] if start == ANY_START else start
        self.elapsed = 0
        return self.observe(-1)

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        if not 0 <= action < self.n_actions:
            raise ValueError("the agent chose an action that the env does not have")
        pair = self.state * self.n_actions + action
        outcome = self.draw(self.cumulative, self.offsets[pair], self.offsets[pair + 1] - 1)
        self.state = self.next_states[outcome]
        self.elapsed += 1
        reward = self.pay(outcome)
        return self.observe(action), reward, self.ends[outcome], self.elapsed >= self.time_limit

    def draw(self, cumulative: Floats, low: int, high: int) -> int:
        if low == high and not self.always_draws:
            return low
        return first_above(cumulative, low, high, self.rng.random())

    def pay(self, outcome: int) -> float:
        return self.rewards[outcome]

    def observe(self, action: int) -> int:
        return self.state


class NoisyWorld(World):
    """Adds Gaussian rewards, drifting arms and a sensor. Apart from `World`, which so compiles sooner."""

    def __init__(self, model: TabularModel, rewards: Floats, time_limit: int, always_draws: bool) -> None:
        super().__init__(model, rewards, time_limit, always_draws)
        self.reward_std = np.zeros(len(rewards)) if model.reward_std is None else model.reward_std
        self.drift = model.drift
        self.sensor = np.zeros((0, 0, 0)) if model.sensor is None else model.sensor.cumulative

    def pay(self, outcome: int) -> float:
        reward = self.rewards[outcome]
        if self.reward_std[outcome] > 0:
            reward += self.reward_std[outcome] * self.rng.standard_normal()
        if self.drift > 0:
            for arm in range(self.n_actions):
                self.rewards[arm] += self.drift * self.rng.standard_normal()
        return reward

    def observe(self, action: int) -> int:
        if len(self.sensor) == 0:
            return self.state
        last = len(self.sensor) - 1
        row = self.sensor[last if action < 0 else action % last, self.state]
        return first_above(row, 0, len(row) - 1, self.rng.random())
