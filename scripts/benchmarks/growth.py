"""How much more time and memory a job takes at ten times the size."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from math import isqrt

import gymnasium as gym

import rl_agents as rl
from benchmarks.timing import Row, best_times
from rl_envs import grid_model


def maze(cells: int) -> gym.Env:
    return gym.make("Maze-v0", size=isqrt(cells), slip=0.2)


def building(cells: int) -> Callable[[], object]:
    return partial(grid_model, maze(cells).unwrapped.model.layout)


def solving(cells: int) -> Callable[[], object]:
    model = maze(cells).unwrapped.model
    return lambda: rl.solve(model.with_gamma(1.0))


def learning(env: gym.Env, **length: int) -> Callable[[], object]:
    return lambda: rl.train(rl.QLearning(env, seed=0), env, seed=0, progress=False, **length)


def studying(runs: int, episodes: int) -> Callable[[], object]:
    return lambda: (
        rl.compare([rl.QLearning], "Cliff-v0", runs=runs, episodes=episodes, progress=False).returns
    )


JOBS = {
    "Building a maze, from {:,} cells": (building, 90_000),
    "`solve`, from {:,} cells": (solving, 90_000),
    "`train` for 10 million steps, from {:,} cells": (
        lambda cells: learning(maze(cells), steps=10**7),
        90_000,
    ),
    "`train`, from {:,} episodes": (
        lambda episodes: learning(gym.make("Cliff-v0"), episodes=episodes),
        200_000,
    ),
    "`compare`, from {:,} runs": (partial(studying, episodes=500), 200),
    "`compare`, from {:,} episodes": (partial(studying, 100), 5000),
}


def peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure() -> Iterator[Row]:
    for work, (make, size) in JOBS.items():
        small, large = make(size), make(10 * size)
        seconds = best_times(small, large, repeats=3)
        memory = peak_bytes(large) / peak_bytes(small)
        yield Row(work.format(size), seconds[1] / seconds[0], f"× the time, {memory:.3g} × the memory")
