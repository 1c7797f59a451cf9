"""Modified policy iteration for models in which every state soon leads to most others.

There a policy's error is soon the same in all states, and one shift of all values removes it.
"""

import numpy as np

from rl_agents.compiler import kernel
from rl_agents.planning.bellman import rounding
from rl_agents.planning.large.tables import Tables, expect
from rl_envs import TabularModel
from rl_envs.arrays import Floats, Ints

_MAX_IMPROVEMENTS = 100
_MAX_SWEEPS = 100


def mixes_quickly(model: TabularModel) -> bool:
    """Return whether a few steps from a typical state can reach far more states than they could on a grid."""
    states = np.flatnonzero(~model.terminal)
    enough = min(len(states) // 2, 1000)
    bounds = model.offsets[:: model.n_actions]
    seen, frontier = set(), {int(states[len(states) // 3])}
    for _ in range(7):
        fresh: set[int] = set()
        for state in frontier:
            fresh.update(model.next_states[bounds[state] : bounds[state + 1]][:2000].tolist())
            if len(fresh) > enough:
                return True
        frontier = fresh - seen
        seen |= fresh
    return len(seen) > enough


def iterate_policies(model: TabularModel, tables: Tables, gamma: float, goal: float) -> Floats:
    """Return values whose Bellman error is about `goal`, or the last ones if that takes too long."""
    states = np.flatnonzero(~model.terminal)
    ceilings = np.where(model.legal, tables.rewards.reshape(model.legal.shape), -np.inf)
    pairs = states * model.n_actions + ceilings.argmax(axis=1)[states]
    v, error = np.zeros(model.n_states), float(np.ptp(tables.rewards[pairs]))
    changes = len(states)
    for _ in range(_MAX_IMPROVEMENTS):
        before = v.copy()
        # A policy that is about to change is not worth evaluating closely.
        floor = max(goal / 2, rounding(v) / 8)
        aim = max(floor, error * min(0.03, (changes / len(states)) ** 2))
        _evaluate(tables, states, pairs, gamma, aim, v)
        error, changes = _improve(tables, states, pairs, gamma, (v - before).max(), v, ceilings)
        if not error > max(goal, rounding(v) / 4):
            break
    return v


@kernel
def _evaluate(tables: Tables, states: Ints, pairs: Ints, gamma: float, aim: float, v: Floats) -> None:
    offsets, next_states, onward, rewards, ending = tables
    new = np.empty(len(states))
    leak = 0.0
    for pair in pairs:
        leak += 1 - gamma + gamma * ending[pair]
    last_worst, shifting = np.inf, True
    for _ in range(_MAX_SWEEPS):
        total = 0.0
        for i in range(len(states)):
            new[i] = rewards[pairs[i]] + gamma * expect(offsets, next_states, onward, pairs[i], v)
            total += new[i] - v[states[i]]
        # Had every value been higher by `shift`, the Bellman errors would have summed to 0.
        shift, worst = total / leak if shifting else 0.0, 0.0
        for i in range(len(states)):
            value = new[i] + gamma * (1 - ending[pairs[i]]) * shift
            worst = max(worst, abs(value - shift - v[states[i]]))
            v[states[i]] = value
        if worst <= aim:
            return
        last_worst, shifting = worst, shifting and worst < 2 * last_worst


@kernel
def _improve(
    tables: Tables, states: Ints, pairs: Ints, gamma: float, rise: float, v: Floats, ceilings: Floats
) -> tuple[float, int]:
    """Make `pairs` greedy. Return the largest Bellman error and the number of changes.

    `ceilings` bound the action values from above. No value has gone up by more than `rise` since the last
    call, so most actions can be ruled out unseen.
    """
    offsets, next_states, onward, rewards, _ = tables
    n_actions, bounds = ceilings.shape[1], ceilings.reshape(-1)
    worst, changes = 0.0, 0
    for i in range(len(states)):
        held = pairs[i]
        best = rewards[held] + gamma * expect(offsets, next_states, onward, held, v)
        bounds[held] = best
        for pair in range(states[i] * n_actions, (states[i] + 1) * n_actions):
            if pair != held:
                bounds[pair] += gamma * rise
                if bounds[pair] > best:
                    bounds[pair] = rewards[pair] + gamma * expect(offsets, next_states, onward, pair, v)
                    if bounds[pair] > best:
                        best, pairs[i] = bounds[pair], pair
        changes += pairs[i] != held
        worst = max(worst, abs(best - v[states[i]]))
    return worst, changes
