"""The native vector env beside EnvPool and Gymnasium's `SyncVectorEnv`."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np

import rl_envs
from benchmarks.timing import Row, best_times

Job = tuple[Callable[[], None], int]
"""A function to time, and the number of env steps that it takes."""


def random_actions(n_actions: int, count: int, calls: int) -> list[np.ndarray]:
    batches = list(np.random.default_rng(0).integers(n_actions, size=(64, count)))
    return [batches[call % len(batches)] for call in range(calls)]


def stepping(envs: Any, calls: int) -> Job:
    envs.reset(seed=0)
    batches = random_actions(envs.single_action_space.n, envs.num_envs, calls)

    def job() -> None:
        for actions in batches:
            envs.step(actions)

    return job, calls * envs.num_envs


def envpool_jobs(env_id: str, count: int, steps: int = 50_000) -> Iterator[Job]:
    """Yield EnvPool at each number of threads, stepping all its envs together or in smaller batches."""
    import envpool

    for threads in sorted({1, os.cpu_count() or 1}):
        for batch in (count, count // 2, count // 4):
            pool = envpool.make_gymnasium(env_id, num_envs=count, batch_size=batch, num_threads=threads)
            pool.async_reset()
            batches = [a.astype(np.int32) for a in random_actions(pool.action_space.n, batch, steps // batch)]

            def job(pool: Any = pool, batches: list[np.ndarray] = batches) -> None:
                for actions in batches:
                    pool.send(actions, pool.recv()[-1]["env_id"])

            yield job, len(batches) * batch


def race(ours: Job, *peers: Job) -> tuple[float, float]:
    """Return our steps a second, and those of the best peer."""
    jobs, steps = zip(ours, *peers, strict=True)
    rates = np.array(steps) / best_times(*jobs)
    return rates[0], rates[1:].max()


def measure() -> Iterator[Row]:
    ours, peer = race(
        stepping(gym.make_vec("Cliff-v0", 1024), 10_000), *envpool_jobs("CliffWalking-v1", 1024)
    )
    yield Row("1024 cliffs", ours, "steps/s", "EnvPool CliffWalking-v1, best settings", peer, 100)

    theirs = gym.make_vec("CliffWalking-v1", 8, vectorization_mode="sync")
    ours, peer = race(stepping(gym.make_vec("Cliff-v0", 8), 10_000), stepping(theirs, 1_000))
    yield Row("8 cliffs", ours, "steps/s", "SyncVectorEnv over CliffWalking-v1", peer, 5)

    blackjack = stepping(gym.make_vec("CourseBlackjack-v0", 1024), 1_000)
    ours, peer = race(blackjack, *envpool_jobs("Blackjack-v1", 1024))
    yield Row("1024 blackjack tables", ours, "steps/s", "EnvPool Blackjack-v1, best settings", peer)

    for env_id in rl_envs.IDS:
        theirs = gym.make_vec(env_id, 1024, vectorization_mode="sync")
        ours, peer = race(stepping(gym.make_vec(env_id, 1024), 1_000), stepping(theirs, 5))
        yield Row(f"1024 of {env_id}", ours, "steps/s", "SyncVectorEnv over the single env", peer)
