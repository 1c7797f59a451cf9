"""Records of a run that stay the same size however long it goes on."""

from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.training import History
from rl_envs.arrays import Floats

_BINS = 512
_LOOSE_PARTS = 256
KEPT_EPISODES = 1_000_000
NO_EPISODES = History(np.zeros(0), np.zeros(0, np.int64), np.zeros(0, np.int64), None, 0, False)


class Curve:
    """Means of y over equal bins of x. When x outgrows the bins, they double in width."""

    def __init__(self) -> None:
        self.sums, self.counts = np.zeros(_BINS), np.zeros(_BINS)
        self.width, self.end = 1, 0

    def add(self, first: int, ys: ArrayLike) -> None:
        """Add the values at x = first, first + 1, and so on."""
        values = np.atleast_1d(np.asarray(ys, dtype=np.float64))
        if not len(values):
            return
        last = first + len(values) - 1
        self.end = max(self.end, last)
        while last >= self.width * _BINS:
            self.sums, self.counts = (
                np.pad(table[::2] + table[1::2], (0, _BINS // 2)) for table in (self.sums, self.counts)
            )
            self.width *= 2
        bins = np.arange(first // self.width, last // self.width + 1)
        edges = np.maximum(bins * self.width - first, 0)
        self.sums[bins] += np.add.reduceat(values, edges)
        self.counts[bins] += np.diff(edges, append=len(values))

    def recent(self) -> float:
        """Return the mean over the last quarter of x, or NaN if there is nothing."""
        first = self.end * 3 // 4 // self.width
        return float(self.sums[first:].sum() / (self.counts[first:].sum() or np.nan))

    def points(self, span: int) -> tuple[Floats, Floats]:
        """Return x and the mean y for groups of bins about `span` wide."""
        starts = np.arange(0, _BINS, max(span // self.width, 1))
        if len(used := starts[starts * self.width <= self.end]) > 2:
            # The last group is still filling, and alone it would jump about.
            starts = used[:-1] if span > 1 else starts
        middles = np.minimum(np.arange(_BINS) * self.width + (self.width - 1) / 2, self.end)
        xs, ys, counts = (np.add.reduceat(t, starts) for t in (middles * self.counts, self.sums, self.counts))
        return xs[counts > 0] / counts[counts > 0], ys[counts > 0] / counts[counts > 0]


class Log:
    """The episodes of a run: all of them, or about the latest `most`."""

    def __init__(self, most: float = KEPT_EPISODES) -> None:
        self.most = most
        self.blocks: deque[History] = deque()
        self.loose: list[History] = []
        self.held = self.loose_episodes = 0

    def add(self, part: History) -> None:
        self.loose.append(part)
        self.held += len(part.returns)
        self.loose_episodes += len(part.returns)
        if self.loose_episodes > KEPT_EPISODES // 16:
            self.blocks.append(History.join(self.loose))
            self.loose, self.loose_episodes = [], 0
        elif len(self.loose) > _LOOSE_PARTS:
            self.loose = [History.join(self.loose)]
        while self.blocks and self.held - len(self.blocks[0].returns) >= self.most:
            self.held -= len(self.blocks.popleft().returns)

    def history(self) -> History:
        return History.join([*self.blocks, *self.loose] or [NO_EPISODES])
