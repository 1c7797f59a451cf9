"""Frames: `rgb_array` beside Gymnasium's cliff, and every id's frame rate."""

from collections.abc import Callable, Iterator

import gymnasium as gym
import numpy as np

import rl_envs

from .timing import Row, best_times

FRAMES = 100


def playing(env_id: str) -> tuple[Callable[[], None], int]:
    """Return a job that renders after each of `FRAMES` random steps, and the pixels in a frame."""
    env = gym.make(env_id, render_mode="rgb_array")
    env.action_space.seed(0)
    env.reset(seed=0)

    def job() -> None:
        for _ in range(FRAMES):
            if any(env.step(env.action_space.sample())[2:4]):
                env.reset()
            env.render()

    height, width, _ = np.shape(env.render())
    return job, height * width


def measure() -> Iterator[Row]:
    (ours, our_pixels), (theirs, their_pixels) = playing("Cliff-v0"), playing("CliffWalking-v1")
    our_time, their_time = best_times(ours, theirs)
    our_rate, their_rate = FRAMES * our_pixels / our_time, FRAMES * their_pixels / their_time
    yield Row("rgb_array, Cliff-v0", our_rate, "pixels/s", "CliffWalking-v1", their_rate, 3)
    for env_id in rl_envs.IDS:
        yield Row(f"rgb_array, {env_id}", FRAMES / best_times(playing(env_id)[0], repeats=2)[0], "frames/s")
