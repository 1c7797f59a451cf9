"""The tie between an env and the `World` that stands in for it, so that either can take the next step."""

from typing import Any

import gymnasium as gym

from rl_agents.training.world import NoisyWorld, World
from rl_envs import TabularEnv, TabularModel
from rl_envs.importing import read_toy_text
from rl_envs.wrappers import STANDARD, layers, time_limit


class Coupling:
    """Reads and writes the position of an env with a known model: its state and the time limit's clock."""

    def __init__(self, env: gym.Env[Any, Any], model: TabularModel) -> None:
        self.env, self.model = env, model
        self.inner: Any = env.unwrapped
        self.is_ours = isinstance(self.inner, TabularEnv)
        self.clocks: list[Any] = [layer for layer in layers(env) if isinstance(layer, gym.wrappers.TimeLimit)]
        self.time_limit = time_limit(env)

    @property
    def position(self) -> tuple[int, int]:
        state = self.inner.state if self.is_ours else self.inner.s
        return int(state), self.clocks[0]._elapsed_steps if self.clocks else 0

    @position.setter
    def position(self, position: tuple[int, int]) -> None:
        if self.is_ours:
            self.inner.skip_to(position[0])
        else:
            self.inner.s = position[0]
        for clock in self.clocks:
            clock._elapsed_steps = position[1]

    def obstacle(self) -> str | None:
        """Return why a `World` would miss something that the env does, or None."""
        for layer in layers(self.env):
            if type(layer) not in STANDARD:
                return f"the wrapper {type(layer).__name__} must see every step"
        if self.inner.render_mode == "human":
            return "the env shows every step in a window"
        return None

    def make_world(self, chosen_starts: bool) -> World:
        model = self.model
        if chosen_starts and not self.is_ours:
            # From states that it cannot reach by itself, Taxi enters terminal ones without ending.
            n_states, n_actions, outcomes, found = read_toy_text(self.inner)
            model = TabularModel.from_outcomes(n_states, n_actions, outcomes, start=found["start"])
        kind = NoisyWorld if model.sensor or model.drift or model.reward_std is not None else World
        rewards = self.inner.mean_rewards if self.is_ours else model.rewards
        # toy_text draws a number even where there is only one outcome.
        return kind(model, rewards, self.time_limit, always_draws=not self.is_ours)
