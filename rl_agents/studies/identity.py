"""What makes one study the same as another, in a form that is equal across processes."""

import hashlib
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents.studies.jobs import new_env
from rl_agents.studies.plan import Plan
from rl_envs import TabularModel
from rl_envs.wrappers import layers

_LIBRARIES = ("rl_agents", "rl_envs", "gymnasium", "numpy", "builtins", "typing", "abc")
_MAX_DEPTH = 12


def describe(plan: Plan) -> dict[str, Any]:
    """Return the description of a plan. Agents and envs are told by what they hold once they are made."""
    with closing(new_env(plan, 0)) as env, closing(new_env(plan, plan.runs - 1)) as last_env:
        return {
            "names": [variant.name for variant in plan.variants],
            "agents": {variant.name: _digests(variant.make(env, seed=0)) for variant in plan.variants},
            "env": _digest([env, last_env]),
            "runs": plan.runs,
            "seed": plan.seed,
            "episodes": plan.episodes,
            "steps": plan.steps,
            "checkpoints": plan.checkpoints,
            "measures": _digest(plan.measures),
        }


def differences(saved: Any, now: dict[str, Any]) -> list[str]:
    """Return what two descriptions differ in. What only one of them tells came or went with a release."""
    found = []
    for key, value in now.items():
        old = saved.get(key, value)
        if isinstance(value, dict) and isinstance(old, dict):
            found += [f"{key}: {', '.join(inner)}"] if (inner := differences(old, value)) else []
        elif old != value:
            found.append(key)
    return found


def _digests(agent: Any) -> dict[str, str]:
    attributes = getattr(agent, "__dict__", {})
    return {"class": _digest(type(agent))} | {name: _digest(value) for name, value in attributes.items()}


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(_contents(value, ())).encode()).hexdigest()[:16]


def _contents(value: Any, above: tuple[int, ...]) -> Any:
    """Return nested lists of the numbers, arrays and users' code that `value` is made of."""
    if value is None or isinstance(value, bool | int | float | str | bytes | np.generic):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, np.ndarray):
        return [value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if id(value) in above or len(above) > _MAX_DEPTH:
        return None
    return [_contents(item, (*above, id(value))) for item in _items(value)]


def _items(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return sorted(value.items(), key=lambda item: str(item[0]))
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, FunctionType | type) and str(value.__module__).partition(".")[0] in _LIBRARIES:
        return [value.__qualname__]
    if isinstance(value, FunctionType):
        used = [value.__globals__.get(name) for name in value.__code__.co_names]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        constants = [item for item in used if isinstance(item, int | float | str | np.ndarray | FunctionType)]
        return [value.__code__, value.__defaults__, constants, cells]
    if isinstance(value, type):
        members = {name: member for name, member in vars(value).items() if not name.startswith("__")}
        return [value.__name__, members, value.__bases__]
    if isinstance(value, TabularModel):
        sensor = value.sensor and value.sensor.cumulative
        return [value.digest, value.start, value.legal, value.gamma, value.drift, value.reward_std, sensor]
    if isinstance(value, gym.Env):
        return _env_items(value)
    if isinstance(value, gym.Space):
        return [repr(value)]
    return [type(value), getattr(value, "__dict__", None)]


def _env_items(env: gym.Env[Any, Any]) -> list[Any]:
    inner = env.unwrapped
    wrappers = [(type(layer), getattr(layer, "_saved_kwargs", None)) for layer in layers(env)]
    problem = getattr(inner, "model", None) or getattr(inner, "P", None) or (inner.spec and inner.spec.kwargs)
    return [wrappers, type(inner), env.observation_space, problem]
