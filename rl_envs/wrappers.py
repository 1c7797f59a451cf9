"""Which Gymnasium wrappers leave a problem as it is."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
from gymnasium import wrappers

# Those that `gym.make` adds. The compiled loop does their work itself.
STANDARD = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)
# These only watch. They go by name so that none of them has to be imported.
_WATCHING = {
    ("gymnasium", "RecordEpisodeStatistics"),
    ("gymnasium", "RecordVideo"),
    ("gymnasium", "RenderCollection"),
    ("gymnasium", "HumanRendering"),
    ("stable_baselines3", "Monitor"),
    ("sb3_contrib", "ActionMasker"),
}


def layers(env: gym.Env[Any, Any]) -> Iterator[gym.Wrapper[Any, Any, Any, Any]]:
    """Yield the wrappers of `env`, outermost first."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def opaque_wrapper(env: gym.Env[Any, Any]) -> gym.Wrapper[Any, Any, Any, Any] | None:
    """Return the outermost wrapper that may change rewards, observations or actions."""
    for layer in layers(env):
        kind = type(layer)
        if kind not in STANDARD and (kind.__module__.partition(".")[0], kind.__name__) not in _WATCHING:
            return layer
    return None
