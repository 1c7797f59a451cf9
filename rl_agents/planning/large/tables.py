"""A model's arrays as the kernels take them, and the passes over all of it."""

from typing import Any, NamedTuple

import numpy as np

from rl_agents.compiler import inlined, kernel
from rl_envs import TabularModel
from rl_envs.arrays import Bools, Floats, Ints

_ONE, _TWO = np.uint64(1), np.uint64(2)


class Tables(NamedTuple):
    """The outcomes of each pair. Unsigned indices spare compiled code its test for negative ones."""

    offsets: Ints
    next_states: Ints
    onward: Floats
    """Probabilities. A step that ends has 0 here, or else leads to a terminal state, whose value is 0."""
    rewards: Floats
    ending: Floats

    @classmethod
    def of(cls, model: TabularModel) -> "Tables":
        offsets = model.offsets.astype(np.int64, copy=False).view(np.uint64)
        next_states = model.next_states.astype(np.int32, copy=False).view(np.uint32)
        rewards, ending = np.empty(model.legal.size), np.zeros(model.legal.size)
        _expect_rewards(offsets, model.probabilities, model.rewards, rewards)
        onward = model.probabilities
        if model.ends.any() and not _add_endings(
            offsets, next_states, onward, model.ends, model.terminal, ending
        ):
            onward = np.where(model.ends, 0.0, onward)
        return cls(*map(read_only, (offsets, next_states, onward, rewards, ending)))


def read_only(array: Any) -> Any:
    """Return a read-only view. Kernels would otherwise compile again for arrays that can be written."""
    view = array.view()
    view.flags.writeable = False
    return view


@inlined
def expect(next_states: Ints, onward: Floats, first: Any, end: Any, v: Floats) -> float:
    """Return Σ p(s' | s, a) v(s') from `first` to `end`, in two sums that can be worked on at once."""
    k, even, odd = first, 0.0, 0.0
    while k + _ONE < end:
        even += onward[k] * v[next_states[k]]
        odd += onward[k + _ONE] * v[next_states[k + _ONE]]
        k += _TWO
    return even + odd + (onward[k] * v[next_states[k]] if k < end else 0.0)


@kernel
def _expect_rewards(offsets: Ints, probabilities: Floats, paid: Floats, rewards: Floats) -> None:
    for pair in range(len(rewards)):
        total = 0.0
        for k in range(offsets[pair], offsets[pair + 1]):
            total += probabilities[k] * paid[k]
        rewards[pair] = total


@kernel
def _add_endings(
    offsets: Ints, next_states: Ints, probabilities: Floats, ends: Bools, terminal: Bools, ending: Floats
) -> bool:
    """Fill in each pair's chance of ending. Return whether every step that ends enters a terminal state."""
    all_terminal = True
    for pair in range(len(ending)):
        for k in range(offsets[pair], offsets[pair + 1]):
            if ends[k]:
                ending[pair] += probabilities[k]
                all_terminal &= terminal[next_states[k]]
    return all_terminal


@kernel
def greedy_pass(
    tables: Tables, allowed: Bools, gamma: float, slack: float, v: Floats, q: Floats, policy: Floats
) -> float:
    """Fill in `q` and the greedy `policy` for `v`, and return the largest Bellman error."""
    offsets, next_states, onward, rewards, _ = tables
    n_states, n_actions = allowed.shape
    worst = 0.0
    for state in range(n_states):
        best, ties = -np.inf, 0
        for action in range(n_actions):
            pair = state * n_actions + action
            q[state, action] = rewards[pair] + gamma * expect(
                next_states, onward, offsets[pair], offsets[pair + 1], v
            )
            best = max(best, q[state, action] if allowed[state, action] else -np.inf)
        for action in range(n_actions):
            ties += allowed[state, action] & (q[state, action] >= best - slack)
        share = 1 / max(ties, 1)
        for action in range(n_actions):
            policy[state, action] = share * (allowed[state, action] & (q[state, action] >= best - slack))
        if ties:
            worst = max(worst, abs(best - v[state]))
    return worst
