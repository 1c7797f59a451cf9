"""Maxima and random choices over one state's legal actions. Ties break uniformly."""

import math

import numpy as np

from rl_agents.errors import DivergenceError, MismatchError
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
    best, choice, ties = -math.inf, 0, 0
    for action in range(len(values)):
        if legal[action] and values[action] >= best:
            ties = ties + 1 if values[action] == best else 1
            best, choice = values[action], action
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


def greedy_share(values: Floats, legal: Bools, action: int) -> float:
    """Return the probability of `action` under the greedy policy, which shares ties equally."""
    best = best_value(values, legal)
    if not (legal[action] and values[action] == best):
        return 0.0
    ties = 0
    for other in range(len(values)):
        ties += 1 if legal[other] and values[other] == best else 0
    return 1 / ties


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


def legal_total(weights: Floats, legal: Bools) -> float:
    """Return the weight that one row of a policy gives to the legal actions."""
    total = 0.0
    for action in range(len(weights)):
        total += weights[action] if legal[action] else 0.0
    if total == 0:
        raise MismatchError("the env's action mask forbids every action that the policy takes in this state")
    return total


def legal_share(weights: Floats, legal: Bools, action: int) -> float:
    """Return the probability that `sample_legal` gives to `action`."""
    return weights[action] / legal_total(weights, legal) if legal[action] else 0.0


def sample_legal(weights: Floats, legal: Bools, rng: np.random.Generator) -> int:
    """Return a legal action in proportion to `weights`, which may have been set before the mask was met."""
    remaining, choice = rng.random() * legal_total(weights, legal), 0
    for action in range(len(weights)):
        weight = weights[action] if legal[action] else 0.0
        choice = action if (weight > 0) & (remaining >= 0) else choice
        remaining -= weight
    return choice


def softmax(values: Floats, legal: Bools, temperature: float, probabilities: Floats) -> None:
    """Write probabilities in proportion to exp(value / temperature), without overflow."""
    best, total = best_value(values, legal), 0.0
    for action in range(len(values)):
        probabilities[action] = math.exp(float(values[action] - best) / temperature) if legal[action] else 0.0
        total += probabilities[action]
    if not total >= 1:
        raise DivergenceError
    for action in range(len(values)):
        probabilities[action] /= total


def expectation(values: Floats, weights: Floats, legal: Bools) -> float:
    """Return the mean value of an action that `sample_legal` draws."""
    total = 0.0
    for action in range(len(values)):
        total += weights[action] * values[action] if legal[action] else 0.0
    return total / legal_total(weights, legal)


def greedy_policy(q: Floats, legal: Bools) -> Floats:
    """Return the (S, A) policy that shares each state equally among its best legal actions."""
    if not np.isfinite(q).all():
        raise DivergenceError
    values = np.where(legal, q, -np.inf)
    best = values == values.max(axis=-1, keepdims=True)
    return best / best.sum(axis=-1, keepdims=True)


def kept_to(policy: Floats, legal: Bools) -> Floats:
    """Return a policy, or one row of it, on the legal actions alone; uniform where it has none of them."""
    kept = policy * legal
    kept = np.where(kept.any(axis=-1, keepdims=True), kept, legal)
    return kept / np.maximum(kept.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
