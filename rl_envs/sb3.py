"""The native vector env as a Stable-Baselines3 `VecEnv`. Needs the extra: `rl-course[sb3]`."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

from rl_envs.model import TabularModel
from rl_envs.vector import TabularVectorEnv

try:
    from stable_baselines3.common.vec_env import VecEnv, VecMonitor
except ModuleNotFoundError as error:
    error.add_note("rl_envs.sb3 needs Stable-Baselines3: install rl-course with its extra, rl-course[sb3]")
    raise


def make_vec_env(
    problem: str | TabularModel | gym.Env[Any, Any],
    n_envs: int = 1,
    seed: int | None = None,
    **arguments: Any,
) -> Any:
    """Return `n_envs` copies of an id, a model or an env as a seeded `VecEnv` that logs its episodes."""
    make: Any = gym.make_vec if isinstance(problem, str) else TabularVectorEnv
    envs = VecEnvAdapter(make(problem, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **arguments))
    if seed is not None:
        envs.seed(seed)
    return VecMonitor(envs)


class VecEnvAdapter(VecEnv):
    """Speaks SB3's protocol for a `TabularVectorEnv` in same-step autoreset mode.

    The copies share their attributes: `get_attr` and `set_attr` reach those of the vector env.
    """

    def __init__(self, envs: TabularVectorEnv) -> None:
        if not isinstance(envs, TabularVectorEnv):
            raise TypeError(f"envs must be a TabularVectorEnv with no wrapper, got {type(envs).__name__}")
        if envs.autoreset_mode is not AutoresetMode.SAME_STEP:
            raise ValueError(
                'SB3 resets in the same step: make the vector env with autoreset_mode="SameStep"'
            )
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = envs.metadata["render_fps"]

    def reset(self) -> Any:
        states = [options.get("state") for options in self._options]
        observations, infos = self.envs.reset(seed=self._seeds, options={"state": states})
        self.reset_infos = [{"action_mask": mask} for mask in infos["action_mask"]]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, batch = self.envs.step(self.actions)
        infos = [{"action_mask": mask, "TimeLimit.truncated": False} for mask in batch["action_mask"]]
        dones = terminated | truncated
        for copy in np.flatnonzero(dones).tolist():
            self.reset_infos[copy] = {"action_mask": batch["action_mask"][copy]}
            infos[copy] = {
                "action_mask": batch["final_info"]["action_mask"][copy],
                "TimeLimit.truncated": not terminated[copy],
                "terminal_observation": batch["final_obs"][copy],
            }
        return observations, rewards.astype(np.float32), dones, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Any]:
        return self.envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"the copies share their attributes, so {attr_name} cannot be set for only some")
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(
                f"the copies have action_masks and render, but no {method_name}; "
                "SB3's own make_vec_env gives separate envs"
            )
        results = getattr(self.envs, method_name)(*args, **kwargs)
        return [results[copy] for copy in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
