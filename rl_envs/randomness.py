"""An env's uniform numbers, drawn many at a time."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding

_BLOCK = 256


class DrawsAhead(gym.Env[Any, Any]):
    """Gives the numbers of `np_random.random()`, which take a third of a step if drawn singly.

    No one can tell: once `np_random` is read or set, the unused numbers go back into it, and all are drawn
    singly until the next seed.
    """

    def __init__(self) -> None:
        self._ahead: list[float] = []
        """The next numbers, last first. Pop one, or if there is none call `_uniform`."""
        self._is_shared = False

    @property
    def np_random(self) -> np.random.Generator:
        if not self._is_shared:
            bits: Any = super().np_random.bit_generator
            bits.advance(-len(self._ahead))
            self._ahead, self._is_shared = [], True
        return self._np_random  # type: ignore[return-value]

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        gym.Env.np_random.fset(self, generator)  # type: ignore[attr-defined]
        self._ahead, self._is_shared = [], True

    def _seed(self, seed: int | None) -> None:
        self._np_random, self._np_random_seed = seeding.np_random(seed)
        self._ahead, self._is_shared = [], False

    def _uniform(self) -> float:
        if self._is_shared:
            return self.np_random.random()
        self._ahead = super().np_random.random(_BLOCK)[::-1].tolist()
        return self._ahead.pop()
