"""Copies that are whole envs, for rendering: a scene draws the history that its env records."""

from copy import deepcopy
from typing import Any

import gymnasium as gym
import numpy as np

from rl_envs.arrays import Bools, Floats, Ints


class Singles:
    """Does what `Copies` does, one env at a time."""

    def __init__(self, env: gym.Env[Any, Any], count: int) -> None:
        inner: Any = env.unwrapped
        self.envs = [deepcopy(env, {id(inner.model): inner.model}) for _ in range(count)]
        for copy in self.envs:
            # Unseeded copies of an env that has been used must not all draw the same numbers.
            copy.unwrapped._np_random = copy.unwrapped._np_random_seed = None
        self.latest: list[Any] = [None] * count
        self.seeds: dict[int, int | None] = {}
        self.dtype = env.observation_space.dtype

    @property
    def states(self) -> Ints:
        return np.array([env.get_wrapper_attr("state") for env in self.envs])

    def seed(self, copies: Ints, seeds: list[int | None]) -> None:
        self.seeds = {copy: seeds[copy] for copy in copies.tolist()}

    def observations(self) -> Any:
        return np.array(self.latest, dtype=self.dtype)

    def restart(self, copies: Ints, states: Ints | None = None) -> None:
        for place, copy in enumerate(copies.tolist()):
            options = None if states is None else {"state": states[place]}
            self.latest[copy], _ = self.envs[copy].reset(seed=self.seeds.pop(copy, None), options=options)

    def step(self, actions: Ints, idle: Ints) -> tuple[Floats, Bools]:
        rewards, terminated = np.zeros(len(actions)), np.zeros(len(actions), dtype=bool)
        for copy in np.delete(np.arange(len(actions)), idle).tolist():
            self.latest[copy], rewards[copy], terminated[copy], _, _ = self.envs[copy].step(actions[copy])
        return rewards, terminated
