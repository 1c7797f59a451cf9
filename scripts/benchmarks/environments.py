"""Single envs through `gym.make`: steps a second beside Gymnasium's own, and the time to make each."""

import subprocess
import sys
from collections.abc import Callable, Iterator

import gymnasium as gym
import numpy as np

import rl_envs
from benchmarks.timing import Row, best_times

STEPS = 20_000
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


def measure() -> Iterator[Row]:
    for env_id, peer_id, target in PEERS:
        ours, peer = best_times(stepping(env_id), stepping(peer_id), repeats=15)
        yield Row(f"`{env_id}`, step", STEPS / ours, "steps/s", peer_id, STEPS / peer, target)
    for env_id in rl_envs.IDS:
        if env_id not in [row[0] for row in PEERS]:
            yield Row(f"`{env_id}`, step", STEPS / best_times(stepping(env_id), repeats=2)[0], "steps/s")
    firsts = {
        env_id: float(subprocess.check_output([sys.executable, "-c", FIRST_MAKE, env_id]))
        for env_id in rl_envs.IDS
    }
    slowest = max(firsts, key=firsts.__getitem__)
    yield Row(f"The slowest first `gym.make` of a process, `{slowest}`", 1e3 * firsts[slowest], "ms")
