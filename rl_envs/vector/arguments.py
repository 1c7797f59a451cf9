"""Checks of what users pass to a vector env."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

from rl_envs import wrappers
from rl_envs.arrays import Bools, Ints
from rl_envs.belief import BeliefWrapper
from rl_envs.checks import whole_number
from rl_envs.env import TabularEnv
from rl_envs.model import TabularModel
from rl_envs.wrappers import STANDARD, layers, overridden

ANY_START = -1
_NEVER = 1 << 62
_INT64, _UINT64 = np.dtype(np.int64), np.dtype(np.uint64)


def single_env(problem: Any, render_mode: str | None) -> gym.Env[Any, Any]:
    """Return the env to make copies of. Refuse one that does anything that a batch would leave out."""
    if isinstance(problem, TabularModel):
        return TabularEnv(problem, render_mode)
    if not isinstance(problem, gym.Env) or not isinstance(problem.unwrapped, TabularEnv):
        hint = f"; for an id, use gym.make_vec({problem!r})" if isinstance(problem, str) else ""
        raise TypeError(f"problem must be a TabularModel or a TabularEnv, got {problem!r}{hint}")
    kind = type(problem.unwrapped)
    others = [type(layer) for layer in layers(problem) if type(layer) not in (*STANDARD, BeliefWrapper)]
    if others or overridden(problem):
        culprit = others[0] if others else kind
        raise ValueError(f"a batch cannot do what {culprit.__name__} does: use gym.vector.SyncVectorEnv")
    if render_mode not in (None, problem.render_mode):
        raise ValueError(f"make the env itself with render_mode={render_mode!r}")
    return problem


def time_limit(max_episode_steps: Any, single: gym.Env[Any, Any]) -> int:
    """Return the limit on an episode's steps. None takes that of the env, and -1 lifts it."""
    if max_episode_steps is None:
        return min(_NEVER, wrappers.time_limit(single))
    if max_episode_steps == -1:
        return _NEVER
    return min(_NEVER, whole_number("max_episode_steps", max_episode_steps, 1))


def autoreset_mode(mode: Any) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = ", ".join(repr(mode.value) for mode in AutoresetMode)
        raise ValueError(f"autoreset_mode must be an AutoresetMode or one of {names}, got {mode!r}") from None


def actions(given: Any, count: int, n_actions: int) -> Ints:
    """Return a list, an array or a tensor as one action number for each copy."""
    result = np.asarray(given)
    if result.shape != (count,):
        raise ValueError(f"actions must have shape ({count},), one for each copy, got {result.shape}")
    if result.dtype is not _INT64:
        if result.dtype.kind not in "iu":
            raise ValueError(f"actions must be integers from 0 to {n_actions - 1}, got {result.dtype}")
        result = result.astype(_INT64)
    # Read without a sign, a negative action is the largest of all.
    worst = result.view(_UINT64).argmax()
    if not 0 <= result.item(worst) < n_actions:
        raise ValueError(f"actions must be from 0 to {n_actions - 1}, got {result[worst]} for copy {worst}")
    return result


def seeds(seed: Any, count: int) -> list[int | None]:
    """Return a seed, or None, for each copy."""
    if seed is None:
        return [None] * count
    if np.ndim(seed) == 0:
        first = whole_number("seed", seed)
        return list(range(first, first + count))
    if len(seed) != count:
        raise ValueError(f"seed must be one number or {count} of them, got {len(seed)}")
    return [None if one is None else whole_number("seed", one) for one in seed]


def reset_mask(mask: Any, count: int) -> Bools:
    """Return which copies to reset: all, unless there is a mask."""
    result = np.ones(count, dtype=bool) if mask is None else np.asarray(mask)
    if result.dtype != bool or result.shape != (count,):
        raise ValueError(
            f"options['reset_mask'] must be {count} booleans, got {result.dtype} of shape {result.shape}"
        )
    return result


def start_states(state: Any, single: TabularEnv, count: int, copies: Ints) -> Ints:
    """Return the chosen start state of each of `copies`, or `ANY_START`."""
    if np.shape(state) not in ((), (count,)):
        raise ValueError(
            f"options['state'] must be one state or {count} of them, got shape {np.shape(state)}"
        )
    if state is None:
        return np.full(len(copies), ANY_START)
    states = np.broadcast_to(state, count)[copies].tolist()
    return np.array(
        [ANY_START if s is None else single._chosen_start({"state": s}) for s in states], np.int64
    )
