"""Every id in Gymnasium's worker processes and under its recorders."""

import subprocess
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe

from rl_envs import IDS
from tests.frameworks.vector_support import assert_same_run

pytestmark = pytest.mark.parametrize("env_id", IDS)


def test_in_spawned_workers(env_id):
    settings = {"num_envs": 2, "max_episode_steps": 5}
    workers = gym.make_vec(
        f"rl_envs:{env_id}", vectorization_mode="async", vector_kwargs={"context": "spawn"}, **settings
    )
    with closing(workers):
        assert assert_same_run(gym.make_vec(env_id, **settings), workers, 30).any()


def test_an_episode_is_counted_and_filmed(env_id, tmp_path):
    env = gym.make(env_id, render_mode="rgb_array", max_episode_steps=3)
    env = gym.wrappers.RecordEpisodeStatistics(gym.wrappers.RecordVideo(env, tmp_path / "videos"))
    with closing(env):
        env.reset(seed=0)
        env.action_space.seed(0)
        frames, rewards, info = [env.render()], [], {}
        while "episode" not in info:
            _, reward, _, _, info = env.step(env.action_space.sample())
            frames.append(env.render())
            rewards.append(reward)
    assert (info["episode"]["r"], info["episode"]["l"]) == (sum(rewards), len(rewards))
    (video,) = (tmp_path / "videos").iterdir()
    # moviepy's own reader leaves its pipes open whenever ffmpeg finishes first.
    decode = [get_ffmpeg_exe(), "-v", "error", "-i", video, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    pixels = subprocess.check_output(decode, stdin=subprocess.DEVNULL)
    filmed = np.frombuffer(pixels, np.uint8).reshape(-1, *frames[0].shape)
    assert len(filmed) == len(frames)
    # The codec is lossy.
    assert np.abs(np.array(filmed, dtype=np.int16) - frames).mean() < 4
