"""A priority queue that compiled code can keep."""

import numpy as np

from rl_agents.part import Part
from rl_envs.arrays import Floats


class Ranking(Part):
    """A knockout tournament among the states. Node n holds the winner of nodes 2n and 2n + 1."""

    def __init__(self, size: int) -> None:
        self.width = 1 << max(1, (size - 1).bit_length())
        self.priorities = np.zeros(self.width)
        self.winners = np.tile(np.arange(self.width), 2)

    def first(self) -> int:
        """Return the state of the highest priority, or the lowest such state."""
        return self.winners[1]

    def set(self, state: int, priority: float) -> None:
        self.priorities[state] = priority
        node = (self.width + state) >> 1
        while node > 0:
            left, right = self.winners[2 * node], self.winners[2 * node + 1]
            winner = left if self.priorities[left] >= self.priorities[right] else right
            if winner == self.winners[node] and winner != state:
                break
            self.winners[node] = winner
            node >>= 1

    def set_all(self, priorities: Floats) -> None:
        """Rank the states afresh. A negative priority keeps a state from ever coming first."""
        self.priorities[:] = -1.0
        self.priorities[: len(priorities)] = priorities
        level = self.width
        while level > 1:
            left, right = self.winners[level : 2 * level].reshape(-1, 2).T
            self.winners[level // 2 : level] = np.where(
                self.priorities[left] >= self.priorities[right], left, right
            )
            level //= 2
