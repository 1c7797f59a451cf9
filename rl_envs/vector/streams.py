"""One stream of random numbers for each copy, read a whole batch at a time."""

from typing import Literal

import numpy as np

from rl_envs.arrays import Bools, Floats, Ints

_BUFFERED_NUMBERS = 1 << 20


class Streams:
    """Draws ahead from each copy's own generator, so that a copy meets the numbers that a single env would.

    A copy takes at most `burst` numbers at a time. `jumped` sets these streams apart from others with the
    same seeds.
    """

    def __init__(
        self, copies: int, law: Literal["random", "standard_normal"], burst: int = 1, jumped: bool = False
    ) -> None:
        self.law, self.jumped = law, jumped
        # Rows a power of two apart would compete for the same lines of the processor's cache.
        self.width = max(burst, min(1024, max(32, _BUFFERED_NUMBERS // copies))) + 8
        self.numbers = np.zeros(copies * self.width)
        self.firsts = np.arange(copies) * self.width
        self.cursors = self.firsts.copy()
        self.generators: dict[int, np.random.Generator] = {}
        self.spare = self.width
        """No copy has fewer numbers left than this."""

    def seed(self, copy: int, seed: int | None) -> None:
        """Start the stream of one copy afresh."""
        bits = np.random.PCG64(seed)
        self.generators[copy] = np.random.Generator(bits.jumped() if self.jumped else bits)
        self._replace(copy, self.width)
        self.cursors[copy] = self.firsts[copy]

    def draw(self, needed: Bools) -> Floats:
        """Return a number for every copy, but use it up only where it is `needed`."""
        self._reserve(1)
        numbers = self.numbers.take(self.cursors)
        self.cursors += needed
        return numbers

    def draw_for(self, copies: Ints) -> Floats:
        """Return the next number of each of `copies`."""
        self._reserve(1)
        cursors = self.cursors[copies]
        self.cursors[copies] = cursors + 1
        return self.numbers.take(cursors)

    def draw_rows(self, copies: Ints, count: int) -> Floats:
        """Return the next `count` numbers of each of `copies`, a row for each."""
        self._reserve(count)
        cursors = self.cursors[copies]
        self.cursors[copies] = cursors + count
        return self.numbers.take(cursors[:, None] + np.arange(count))

    def _reserve(self, count: int) -> None:
        if self.spare < count:
            used = self.cursors - self.firsts
            low = np.flatnonzero(used > min(self.width - count, self.width * 3 // 4))
            for copy, gone in zip(low.tolist(), used[low].tolist(), strict=True):
                self._replace(copy, gone)
            self.cursors[low], used[low] = self.firsts[low], 0
            self.spare = self.width - int(used.max())
        self.spare -= count

    def _replace(self, copy: int, gone: int) -> None:
        """Drop the first `gone` numbers of a copy's row, and fill it up."""
        first = copy * self.width
        end = first + self.width
        self.numbers[first : end - gone] = self.numbers[first + gone : end]
        getattr(self.generators[copy], self.law)(out=self.numbers[end - gone : end])
