"""The classroom's own loop: frames a second with all overlays, and how much of `train`'s speed it keeps.

It runs in a real window if there is a screen, and otherwise in one that SDL keeps in memory.
"""

import time
from collections.abc import Iterator
from contextlib import closing

import gymnasium as gym

import rl_envs  # noqa: F401
from rl_agents import QLearning, train
from rl_agents.viewer.background import Background
from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.lineup import line_up
from rl_agents.viewer.run import Setup
from rl_agents.viewer.screen.live import Live
from rl_agents.viewer.stage import Stage
from rl_agents.viewer.watching import SIZE
from rl_envs.rendering import Window

from .timing import Row, best_times

SECONDS, WARM_UP_SECONDS, TRAIN_STEPS = 3, 1, 20_000_000


def rates(env: gym.Env, method: str, speed: float | str) -> tuple[float, float]:
    """Return the frames and the steps a second of a window that never waits for its next frame."""
    with closing(Background(threaded=True)) as background, closing(Window("benchmark", SIZE)) as window:
        room = Classroom(Setup(Stage(env), background, 0), line_up([method]), speed=speed, overlays="all")
        live, (run,) = Live(room, window), room.runs
        began = time.perf_counter()
        while time.perf_counter() < began + WARM_UP_SECONDS:
            live.frame()
            if run.is_compiling:
                began = time.perf_counter()
        began, steps, frames = time.perf_counter(), run.steps, live.frames
        while (seconds := time.perf_counter() - began) < SECONDS:
            live.frame()
        return (live.frames - frames) / seconds, (run.steps - steps) / seconds


def measure() -> Iterator[Row]:
    maze, cliff = gym.make("Maze-v0", size=50), gym.make("Cliff-v0")
    for method in ("sarsa-lambda", "value-iteration"):
        frames, _ = rates(maze, method, 3_000)
        yield Row(f"window with all overlays, 50 x 50 maze, {method}", frames, "frames/s", target=60)
    for name, env in (("Cliff-v0", cliff), ("50 x 50 maze", maze)):
        frames, steps = rates(env, "q-learning", "full")
        agent = QLearning(env, seed=0)
        (seconds,) = best_times(lambda: train(agent, env, steps=TRAIN_STEPS, progress=False), repeats=3)  # noqa: B023
        yield Row(
            f"Q-learning watched at full speed, {name}", steps, "steps/s", "train", TRAIN_STEPS / seconds
        )
        yield Row(f"window at full speed, {name}", frames, "frames/s")
