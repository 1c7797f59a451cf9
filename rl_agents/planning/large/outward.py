"""In-place sweeps outward from the goal, for models such as mazes, in which steps are local.

A state's value hangs mostly on those nearer the goal. So only a window of the order is swept: its far edge
moves out a few layers a round, and its near edge follows as values settle. Each state then takes a few dozen
backups, however far from the goal it lies, and the window stays in the processor's cache.
"""

from typing import Any

import numpy as np

from rl_agents.compiler import inlined, kernel
from rl_agents.planning.bellman import EPSILON
from rl_agents.planning.large.ordering import Ordered
from rl_envs.arrays import Floats, Ints

_LAYERS = 4
_THINNEST_LAYER = 16
_EVALUATIONS = 7
# A kernel cannot be interrupted, so it returns after about this many outcomes.
_STRETCH = 100_000_000
_ONE = np.uint32(1)


def sweep_outward(model: Ordered, v: Floats, threshold: float, max_rounds: int) -> None:
    """Improve `v` until no backup changes it by `threshold`, or states have had `max_rounds` rounds each."""
    held = np.zeros(len(v), dtype=np.uint32)
    reach = np.maximum.accumulate(model.last_readers)
    window = np.zeros(2, dtype=np.int64)
    stretch = max(1, _STRETCH * len(v) // (3 * len(model.targets)))
    left = max_rounds * len(v)
    while left > 0 and window[0] < len(v):
        left -= _rounds(model, v, held, reach, window, threshold, min(left, stretch))


@inlined
def _value(offsets: Any, targets: Ints, weights: Floats, rewards: Floats, pair: Any, v: Floats) -> float:
    value = rewards[pair]
    for k in range(offsets[pair], offsets[pair + _ONE]):
        value += weights[k] * v[targets[k]]
    return value


@kernel
def _rounds(
    model: Any, v: Floats, held: Ints, reach: Ints, window: Any, threshold: float, budget: int
) -> int:
    """A round is one sweep of value iteration over the window, then several of its greedy policy alone."""
    pairs, offsets, targets, weights, rewards, first_readers, _ = model
    low, high = window[0], window[1]
    n, work = len(v), 0
    while low < n and work < budget:
        for _ in range(_LAYERS):
            high = min(n, max(high + _THINNEST_LAYER, reach[max(high - 1, 0)] + 1))
        work += high - low
        first_moved = high
        for state in range(np.uint32(low), np.uint32(high)):
            best, choice = -np.inf, pairs[state]
            for pair in range(pairs[state], pairs[state + _ONE]):
                value = _value(offsets, targets, weights, rewards, pair, v)
                choice = pair if value > best else choice
                best = max(best, value)
            if abs(best - v[state]) > threshold + 4 * EPSILON * abs(best):
                first_moved = min(first_moved, first_readers[state])
            v[state], held[state] = best, choice
        # Only the states just swept hold an action that is up to date.
        swept, low = max(low, first_moved), first_moved
        for _ in range(_EVALUATIONS):
            for state in range(np.uint32(swept), np.uint32(high)):
                v[state] = _value(offsets, targets, weights, rewards, held[state], v)
    window[0], window[1] = low, high
    return work
