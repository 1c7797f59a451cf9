"""The states in order of their distance from the best way to end, and a copy of the model in that order."""

from typing import Any, NamedTuple

import numpy as np

from rl_agents.compiler import kernel
from rl_agents.planning.large.tables import Tables, read_only
from rl_envs.arrays import Bools, Floats, Ints


class Ordered(NamedTuple):
    """The allowed pairs of the ordered states, which go by their place in the order.

    A pair's value is `rewards[pair] + Σ weights[k] v[targets[k]]`: the discount is in the weights, and a step
    that stays put is solved for, as if the action were repeated until it moves.
    """

    pairs: Ints
    """Where each state's pairs begin."""
    offsets: Ints
    """Where each pair's steps begin."""
    targets: Ints
    weights: Floats
    rewards: Floats
    first_readers: Ints
    last_readers: Ints
    """The span of the states that lead to each state."""


def outward_order(tables: Tables, allowed: Bools, *seeds: Ints) -> Ints:
    """Return the states that can reach the first `seeds`, nearest first, then likewise for the next ones."""
    return _search(
        tables, read_only(allowed), np.concatenate(seeds), np.cumsum([len(each) for each in seeds])
    )


def ordered(tables: Tables, allowed: Bools, gamma: float, order: Ints) -> Ordered:
    """Return the model over the states of `order`. All others must be worth 0, or out of reach."""
    n, n_pairs, n_steps = len(order), len(order) * allowed.shape[1], len(tables.onward)
    places = np.full(len(allowed), -1, dtype=np.int32)
    places[order] = np.arange(n, dtype=np.int32)
    own = np.arange(n, dtype=np.uint32)
    result = Ordered(
        np.zeros(n + 1, dtype=np.uint32),
        np.zeros(n_pairs + 1, dtype=np.uint32),
        np.empty(n_steps, dtype=np.uint32),
        np.empty(n_steps),
        np.empty(n_pairs),
        own,
        own.copy(),
    )
    _copy(tables, allowed, gamma, order, places, result)
    return result


@kernel
def _search(tables: Any, allowed: Bools, roots: Ints, groups: Ints) -> Ints:
    offsets, next_states, onward, _, _ = tables
    n_states, n_actions = allowed.shape
    # A linked list for each state, of the states that lead to it, each listed once.
    heads = np.empty(n_states, dtype=np.int32)
    heads[:] = -1
    sources, links = np.empty(len(onward), dtype=np.int32), np.empty(len(onward), dtype=np.int32)
    newest = heads.copy()
    count = 0
    for state in range(n_states):
        for action in range(n_actions):
            if allowed[state, action]:
                pair = state * n_actions + action
                for k in range(offsets[pair], offsets[pair + 1]):
                    target = next_states[k]
                    if newest[target] != state and onward[k] > 0:
                        sources[count], links[count] = state, heads[target]
                        heads[target], newest[target] = count, state
                        count += 1
    order, seen = np.empty(n_states, dtype=np.int64), np.zeros(n_states, dtype=np.bool_)
    done = found = taken = 0
    for group_end in groups:
        while taken < group_end:
            if not seen[roots[taken]]:
                order[found], seen[roots[taken]] = roots[taken], True
                found += 1
            taken += 1
        while done < found:
            link = heads[order[done]]
            while link >= 0:
                if not seen[sources[link]]:
                    order[found], seen[sources[link]] = sources[link], True
                    found += 1
                link = links[link]
            done += 1
    return order[:found]


@kernel
def _copy(tables: Any, allowed: Bools, gamma: float, order: Ints, places: Ints, into: Any) -> None:
    offsets, next_states, onward, rewards, ending = tables
    pairs, firsts, targets, weights, new_rewards, first_readers, last_readers = into
    n_actions = allowed.shape[1]
    n_pairs = n_steps = np.uint32(0)
    for place in range(len(order)):
        state = order[place]
        for action in range(n_actions):
            if not allowed[state, action]:
                continue
            pair, first = state * n_actions + action, n_steps
            leaving = 1 - gamma + gamma * ending[pair]
            for k in range(offsets[pair], offsets[pair + 1]):
                target, weight = places[next_states[k]], gamma * onward[k]
                if target >= 0 and target != place and weight > 0:
                    targets[n_steps], weights[n_steps] = target, weight
                    n_steps = np.uint32(n_steps + 1)
                    leaving += weight
                    first_readers[target] = min(first_readers[target], place)
                    last_readers[target] = max(last_readers[target], place)
            if leaving > 0:
                scale = 1 / leaving
                for k in range(first, n_steps):
                    weights[k] *= scale
                new_rewards[n_pairs] = rewards[pair] * scale
                n_pairs = np.uint32(n_pairs + 1)
                firsts[n_pairs] = n_steps
        pairs[place + 1] = n_pairs
