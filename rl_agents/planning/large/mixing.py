"""Modified policy iteration for models in which every state soon leads to most others.

There a policy's error is soon the same in all states, and one shift of all values removes it.
"""

from typing import Any, NamedTuple

import numpy as np

from rl_agents.compiler import kernel
from rl_agents.planning.bellman import per_model, rounding
from rl_agents.planning.large.tables import Tables, expect
from rl_envs import TabularModel
from rl_envs.arrays import Bools, Floats, Ints

_MAX_IMPROVEMENTS = 100
_MAX_SWEEPS = 100


@per_model
def mixes_quickly(model: TabularModel) -> bool:
    """Return whether a few steps from a typical state can reach far more states than they could on a grid."""
    states = np.flatnonzero(~model.terminal)
    enough = min(len(states) // 2, 1000)
    bounds = model.offsets[:: model.n_actions]
    seen: set[int] = set()
    frontier = {int(states[len(states) // 3])}
    for _ in range(7):
        fresh: set[int] = set()
        for state in frontier:
            fresh.update(model.next_states[bounds[state] : bounds[state + 1]][:2000].tolist())
            if len(fresh) > enough:
                return True
        frontier = fresh - seen
        seen |= fresh
    return len(seen) > enough


class Followed(NamedTuple):
    """A compact copy of each state's chosen pair. Sweeping it seldom misses the cache."""

    pairs: Ints
    firsts: Ints
    ends: Ints
    next_states: Ints
    onward: Floats
    rewards: Floats
    going_on: Floats
    """γ times the chance that the episode goes on, or 0 in a terminal state."""


def iterate_policies(model: TabularModel, tables: Tables, gamma: float, goal: float) -> Floats:
    """Return values whose Bellman error is about `goal`, or the last ones if that takes too long."""
    n, live, may_end = model.n_states, ~model.terminal, model.ends.any()
    room = np.maximum.reduceat(np.diff(model.offsets), np.arange(0, model.legal.size, model.n_actions))
    firsts = (room.cumsum() - room).astype(np.uint64)
    copies = np.empty(room.sum(), dtype=np.uint32), np.empty(room.sum())
    followed = Followed(np.full(n, -1), firsts, firsts.copy(), *copies, np.zeros(n), np.zeros(n))
    ceilings = np.where(model.legal, tables.rewards.reshape(model.legal.shape), -np.inf)
    pairs = np.arange(n) * model.n_actions + ceilings.argmax(axis=1)
    v, error, changes = np.zeros(n), float(np.ptp(tables.rewards[pairs])), n
    for _ in range(_MAX_IMPROVEMENTS):
        before = v.copy()
        _follow(tables, pairs, gamma, followed)
        # A policy that is about to change is not worth evaluating closely.
        aim = max(goal / 2, rounding(v) / 8, error * min(0.03, (changes / n) ** 2))
        _evaluate(followed, live, aim, v)
        rise = max(float((v - before).max()), 0.0 if may_end else -np.inf)
        error, changes = _improve(tables, followed, pairs, gamma, rise, v, ceilings.ravel())
        if not error > max(goal, rounding(v) / 4):
            break
    return v


@kernel
def _follow(tables: Any, pairs: Ints, gamma: float, followed: Any) -> None:
    offsets, next_states, onward, rewards, ending = tables
    held, firsts, ends, own_next_states, own_onward, own_rewards, going_on = followed
    for state in range(len(pairs)):
        pair = pairs[state]
        if pair != held[state]:
            end = firsts[state]
            for k in range(offsets[pair], offsets[pair + 1]):
                own_next_states[end], own_onward[end] = next_states[k], gamma * onward[k]
                end += np.uint64(1)
            held[state], ends[state] = pair, end
            own_rewards[state], going_on[state] = rewards[pair], gamma * (1 - ending[pair])


@kernel
def _evaluate(followed: Any, live: Bools, aim: float, v: Floats) -> None:
    _, firsts, ends, next_states, onward, rewards, going_on = followed
    new = np.empty(len(v))
    leak = 0.0
    for state in range(len(v)):
        leak += live[state] * (1 - going_on[state])
    last_worst, shifting = np.inf, True
    for _ in range(_MAX_SWEEPS):
        total = 0.0
        for state in range(len(v)):
            new[state] = rewards[state] + expect(next_states, onward, firsts[state], ends[state], v)
            total += new[state] - v[state]
        # Had every value been higher by `shift`, the Bellman errors would have summed to 0.
        shift, worst = total / leak if shifting else 0.0, 0.0
        for state in range(len(v)):
            value = new[state] + going_on[state] * shift
            worst = max(worst, live[state] * abs(value - shift - v[state]))
            v[state] = value
        if worst <= aim:
            return
        last_worst, shifting = worst, shifting and worst < 2 * last_worst


@kernel
def _improve(
    tables: Any, followed: Any, pairs: Ints, gamma: float, rise: float, v: Floats, ceilings: Floats
) -> tuple[float, int]:
    """Make `pairs` greedy. Return the largest Bellman error and the number of changes.

    `ceilings` bound the action values from above. No value has gone up by more than `rise` since the last
    call, so most actions can be ruled out unseen.
    """
    offsets, next_states, onward, rewards, _ = tables
    held, firsts, ends, own_next_states, own_onward, own_rewards, _ = followed
    n_actions, rise = len(ceilings) // len(v), gamma * rise
    worst, changes = 0.0, 0
    # Listing the rivals first keeps branches out of the loop that waits for memory.
    rivals, count = np.empty(len(ceilings) + 1, dtype=np.uint32), 0
    for state in range(len(v)):
        kept = own_rewards[state] + expect(own_next_states, own_onward, firsts[state], ends[state], v)
        for pair in range(state * n_actions, (state + 1) * n_actions):
            ceilings[pair] += rise
            rivals[count] = pair
            count += (ceilings[pair] > kept) & (pair != held[state])
        ceilings[held[state]] = kept
    for pair in rivals[:count]:
        ceilings[pair] = rewards[pair] + gamma * expect(
            next_states, onward, offsets[pair], offsets[pair + 1], v
        )
    for state in range(len(v)):
        best = ceilings[held[state]]
        for pair in range(state * n_actions, (state + 1) * n_actions):
            if ceilings[pair] > best:
                best, pairs[state] = ceilings[pair], pair
        changes += pairs[state] != held[state]
        worst = max(worst, abs(best - v[state]))
    return worst, changes
