"""Slow and simple ways to the right answer, which share no code with the product."""

import gymnasium as gym
import numpy as np
from scipy import stats

from tests.support import newest


def model_of(env_id, **arguments):
    return gym.make(f"rl_envs:{env_id}", **arguments).unwrapped.model


def toy_text(name):
    """Make the newest version of one of Gymnasium's envs that this Gymnasium has."""
    return gym.make(newest(name))


def law(model, label, action):
    """Return {(next label, reward): probability} for a state's label and an action's name or number."""
    action = model.action_names.index(action) if isinstance(action, str) else action
    span, result = model.outcomes(model.encode(label), action), {}
    for chance, state, reward in zip(
        model.probabilities[span], model.next_states[span], model.rewards[span], strict=True
    ):
        key = (model.decode(state), round(float(reward), 9))
        result[key] = result.get(key, 0.0) + float(chance)
    return result


def optimal_values(model):
    """Plain value iteration, over masked actions too: they must never beat the legal ones."""
    v = np.zeros(model.n_states)
    for _ in range(10_000):
        backups = model.probabilities * (model.rewards + model.gamma * ~model.ends * v[model.next_states])
        previous, v = v, np.add.reduceat(backups, model.offsets[:-1]).reshape(model.legal.shape).max(axis=1)
        if np.abs(v - previous).max() < 1e-10:
            return v
    raise AssertionError("value iteration did not converge")


def dense(model):
    """Return the (S, A, S) chances of going on, and the (S, A) mean rewards, from `P`."""
    onward, rewards = np.zeros((*model.legal.shape, model.n_states)), np.zeros(model.legal.shape)
    for state, action in np.ndindex(model.legal.shape):
        for chance, next_state, reward, ended in model.P[state][action]:
            onward[state, action, next_state] += chance * (not ended)
            rewards[state, action] += chance * reward
    return onward, rewards


def policy_values(model, policy):
    onward, rewards = dense(model)
    chain = np.einsum("sa,san->sn", policy, onward)
    return np.linalg.solve(np.eye(model.n_states) - model.gamma * chain, (policy * rewards).sum(axis=1))


def assert_frequencies(samples, chances):
    """Assert that each count is one that its binomial law gives more often than once in 10 million."""
    counts = dict.fromkeys(chances, 0)
    for sample in samples:
        counts[sample] += 1
    binomial = stats.binom(len(samples), np.minimum(list(chances.values()), 1))
    low, high = binomial.interval(1 - 1e-7)
    seen = np.array(list(counts.values()))
    assert ((low <= seen) & (seen <= high)).all(), (counts, chances)
