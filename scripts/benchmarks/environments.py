"""Single envs through `gym.make`: steps a second beside Gymnasium's own, and the time to make each."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import gymnasium as gym
import numpy as np

import rl_envs
from benchmarks.timing import Row, best_times

STEPS = 20_000
MAKES = 100
PEERS = [("Cliff-v0", "CliffWalking-v1", 10), ("CourseBlackjack-v0", "Blackjack-v1", 20)]
FIRST_MAKE = """
import sys, time, gymnasium, rl_envs
began = time.perf_counter()
gymnasium.make(sys.argv[1])
print(time.perf_counter() - began)
"""


def stepping(env_id: str) -> Callable[[], None]:
    """Return a job that takes random actions, with a reset after each episode."""
    env = gym.make(env_id)
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=STEPS).tolist()

    def job() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return job


def make_many(env_id: str) -> None:
    for run in range(MAKES):
        gym.make(env_id, **({"problem_seed": run} if env_id == "Bandit-v0" else {}))


def measure() -> Iterator[Row]:
    for env_id, peer_id, target in PEERS:
        ours, peer = best_times(stepping(env_id), stepping(peer_id))
        yield Row(f"`{env_id}`, step", STEPS / ours, "steps/s", peer_id, STEPS / peer, target)
    for env_id in rl_envs.IDS:
        if env_id not in [row[0] for row in PEERS]:
            yield Row(f"`{env_id}`, step", STEPS / best_times(stepping(env_id), repeats=2)[0], "steps/s")
    for env_id in rl_envs.IDS:
        first = float(subprocess.check_output([sys.executable, "-c", FIRST_MAKE, env_id]))
        yield Row(f"`{env_id}`, first make in a process", 1e3 * first, "ms")
        yield Row(f"`{env_id}`, later makes", 1e3 * best_times(partial(make_many, env_id))[0] / MAKES, "ms")
