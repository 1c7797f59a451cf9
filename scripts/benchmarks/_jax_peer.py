"""The fastest outside route to tabular Q-learning that we know: JAX, scanned over steps, mapped over runs."""

from collections.abc import Callable

import gymnasium as gym
import jax
import jax.numpy as jnp
import numpy as np

ALPHA, EPSILON = 0.5, 0.1


def q_learning_job(runs: int, steps: int) -> Callable[[], object]:
    """Return a compiled job: `runs` runs of `steps` steps on the cliff, at γ = 1 with random tie-breaking.

    It returns each run's total reward.
    """
    cliff = gym.make("CliffWalking-v1").unwrapped
    n_states, n_actions, start = cliff.nS, cliff.nA, int(cliff.start_state_index)
    outcomes = np.array([[row[action][0] for action in range(n_actions)] for row in cliff.P.values()])
    successors, payments = jnp.asarray(outcomes[..., 1], int), jnp.asarray(outcomes[..., 2], int)
    endings = jnp.asarray(outcomes[..., 3], bool)

    def act(values, coin, pick):
        is_best = values == values.max()
        among_best = jnp.argmax(is_best.cumsum() > (pick * is_best.sum()).astype(int))
        return jnp.where(coin < EPSILON, (pick * n_actions).astype(int), among_best)

    def learn(learner, draws):
        q, state = learner
        pair = state, act(q[state], draws[0], draws[1])
        next_state, reward, terminated = successors[pair], payments[pair], endings[pair]
        error = reward + jnp.where(terminated, 0.0, q[next_state].max()) - q[pair]
        return (q.at[pair].add(ALPHA * error), jnp.where(terminated, start, next_state)), reward

    def total_reward(key):
        newcomer = jnp.zeros((n_states, n_actions)), start
        _, rewards = jax.lax.scan(learn, newcomer, jax.random.uniform(key, (steps, 2)))
        return rewards.sum()

    keys = jax.random.split(jax.random.key(0), runs)
    program = jax.jit(jax.vmap(total_reward)).lower(keys).compile()
    return lambda: program(keys).block_until_ready()
