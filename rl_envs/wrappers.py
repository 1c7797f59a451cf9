"""Which Gymnasium wrappers and subclasses leave a problem as it is."""

import sys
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


def time_limit(env: gym.Env[Any, Any]) -> int:
    """Return the most steps that an episode can take, which is `sys.maxsize` with no limit."""
    limits = [layer._max_episode_steps for layer in layers(env) if isinstance(layer, wrappers.TimeLimit)]
    return min(limits, default=sys.maxsize)


def opaque_wrapper(env: gym.Env[Any, Any]) -> gym.Wrapper[Any, Any, Any, Any] | None:
    """Return the outermost wrapper that may change rewards, observations or actions."""
    for layer in layers(env):
        kind = type(layer)
        if kind not in STANDARD and (kind.__module__.partition(".")[0], kind.__name__) not in _WATCHING:
            return layer
    return None


def overridden(env: gym.Env[Any, Any]) -> str | None:
    """Return "step" or "reset" if a subclass or a patch has replaced that of our env or a toy_text one."""
    inner = env.unwrapped
    homes = ("rl_envs.env", "gymnasium.envs.toy_text.")
    base = next((cls for cls in type(inner).__mro__ if cls.__module__.startswith(homes)), type(inner))
    for name in ("step", "reset"):
        if name in vars(inner) or getattr(type(inner), name) is not getattr(base, name):
            return name
    return None
