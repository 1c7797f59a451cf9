"""Frames: `rgb_array` beside Gymnasium's cliff, every id's frame rate, and all overlays on a large maze."""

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


def all_overlays() -> Callable[[], None]:
    """Return a job that draws a 50 x 50 maze in a 1280 x 800 surface, with new tables for every frame."""
    from rl_envs.rendering import Overlay, scene_for  # isort: skip
    import pygame

    env = gym.make("Maze-v0", size=50, render_mode="rgb_array").unwrapped
    env.action_space.seed(0)
    env.reset(seed=0)
    scene, surface, rng = scene_for(env.model), pygame.Surface((1280, 800)), np.random.default_rng(0)
    overlays = []
    for _ in range(FRAMES):
        q = rng.normal(size=env.model.legal.shape)
        v, visits = q.max(axis=1), rng.integers(1000, size=q.shape)
        traces = rng.random(q.shape) * (rng.random(q.shape) < 0.02)
        overlays.append(Overlay(v, q, q.argmax(axis=1), traces, visits, error=v - 1, highlight=[0]))

    def job() -> None:
        for overlay in overlays:
            env.step(env.action_space.sample())
            scene.draw(surface, env.snapshot(), overlay)

    return job


def measure() -> Iterator[Row]:
    (ours, our_pixels), (theirs, their_pixels) = playing("Cliff-v0"), playing("CliffWalking-v1")
    our_time, their_time = best_times(ours, theirs)
    our_rate, their_rate = FRAMES * our_pixels / our_time, FRAMES * their_pixels / their_time
    yield Row("rgb_array, Cliff-v0", our_rate, "pixels/s", "CliffWalking-v1", their_rate, 3)
    yield Row(
        "scene with all overlays, 50 x 50 maze", FRAMES / best_times(all_overlays())[0], "frames/s", target=60
    )
    for env_id in rl_envs.IDS:
        yield Row(f"rgb_array, {env_id}", FRAMES / best_times(playing(env_id)[0], repeats=2)[0], "frames/s")
