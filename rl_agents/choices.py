"""Maxima and random choices over one state's legal actions. Ties break uniformly."""

import math

import numpy as np

from rl_agents.errors import DivergenceError
from rl_envs.arrays import Bools, Floats


def best_value(values: Floats, legal: Bools) -> float:
    """Return the largest value of a legal action."""
    best = -math.inf
    for action in range(len(values)):
        value = values[action] if legal[action] else -math.inf
        best = value if value > best else best
    return best


def best_action(values: Floats, legal: Bools, rng: np.random.Generator) -> int:
    """Return a legal action of the largest value."""
    best = best_value(values, legal)
    choice = ties = 0
    for action in range(len(values)):
        if legal[action] and values[action] == best:
            choice = action
            ties += 1
    if ties > 1:
        for _ in range(int(rng.random() * ties)):
            choice -= 1
            while not (legal[choice] and values[choice] == best):
                choice -= 1
    elif ties == 0:
        raise DivergenceError
    return choice


def count_legal(legal: Bools) -> int:
    """Return the number of legal actions."""
    count = 0
    for action in range(len(legal)):
        count += 1 if legal[action] else 0
    return count


def random_action(legal: Bools, rng: np.random.Generator) -> int:
    """Return a legal action, uniformly."""
    count = count_legal(legal)
    rank = int(rng.random() * count)
    if count == len(legal):
        return rank
    action = -1
    for _ in range(rank + 1):
        action += 1
        while not legal[action]:
            action += 1
    return action


def sample_action(probabilities: Floats, rng: np.random.Generator) -> int:
    """Return an action with the given probabilities, and never one of probability 0."""
    remaining, choice = rng.random(), 0
    for action in range(len(probabilities)):
        if probabilities[action] > 0 and remaining >= 0:
            choice = action
            remaining -= probabilities[action]
    return choice


def greedy_policy(q: Floats, legal: Bools) -> Floats:
    """Return the (S, A) policy that shares each state equally among its best legal actions."""
    if not np.isfinite(q).all():
        raise DivergenceError
    values = np.where(legal, q, -np.inf)
    best = values == values.max(axis=-1, keepdims=True)
    return best / best.sum(axis=-1, keepdims=True)
