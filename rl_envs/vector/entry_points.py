"""A vector entry point for every id. Gymnasium does not pass the id, so each is named after its own."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator
from gymnasium.vector import AutoresetMode

from rl_envs.registration import IDS
from rl_envs.vector.env import TabularVectorEnv


def __getattr__(env_id: str) -> Callable[..., TabularVectorEnv]:
    if env_id not in IDS:
        raise AttributeError(f"there is no problem {env_id!r}")
    return partial(_make, env_id)


def _make(
    env_id: str,
    num_envs: int = 1,
    max_episode_steps: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **arguments: Any,
) -> TabularVectorEnv:
    spec = gym.spec(env_id)
    env: Any = load_env_creator(str(spec.entry_point))(**arguments)
    limit = spec.max_episode_steps if max_episode_steps is None else max_episode_steps
    return TabularVectorEnv(env, num_envs, max_episode_steps=limit, autoreset_mode=autoreset_mode)
