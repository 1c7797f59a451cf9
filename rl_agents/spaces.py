"""What an agent needs to know of an environment, and how it numbers observations."""

import math
from dataclasses import dataclass
from operator import index
from typing import Any, NamedTuple, TypeAlias

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from rl_agents.errors import MismatchError
from rl_envs import TabularEnv, TabularModel
from rl_envs.arrays import Bools, Floats
from rl_envs.building import named
from rl_envs.checks import check_size
from rl_envs.wrappers import opaque_wrapper, overridden

Env: TypeAlias = gym.Env[Any, Any]


@dataclass(frozen=True)
class Numbering:
    """Numbers the points of a finite space from 0, the last component changing fastest."""

    sizes: tuple[int, ...]
    firsts: tuple[int, ...]
    rank: int = 0
    """The axes of the first array in a point, which tells one point from a batch of one."""

    @classmethod
    def of(cls, space: gym.Space[Any]) -> "Numbering":
        if isinstance(space, spaces.Discrete):
            return cls((int(space.n),), (int(space.start),))
        sizes, firsts = zip(*_components(space), strict=True)
        while isinstance(space, spaces.Tuple | spaces.Dict):
            space = space[0] if isinstance(space, spaces.Tuple) else space[min(space.spaces)]
        return cls(sizes, firsts, len(space.shape or ()))

    @property
    def count(self) -> int:
        return math.prod(self.sizes)

    def number(self, point: Any) -> int:
        """Return the number of a point of the space."""
        values = [point] if type(point) is int else _flatten(point)
        number = 0
        for value, size, first in zip(values, self.sizes, self.firsts, strict=False):
            if not first <= value < first + size:
                break
            number = number * size + value - first
        else:
            if len(values) == len(self.sizes):
                return number
        raise MismatchError(f"the observation {point!r} is outside the space that this agent was made for")

    def split(self, observation: Any) -> list[Any] | None:
        """Return the points of a batch, as vector envs give it, or None if `observation` is one point."""
        first = observation
        while isinstance(first, tuple | dict):
            first = first[0] if isinstance(first, tuple) else first[min(first)]
        if np.ndim(first) <= self.rank or (len(first) > 1 and len(_flatten(observation)) == len(self.sizes)):
            return None
        return [_pick(observation, row) for row in range(len(first))]


@dataclass(frozen=True)
class Slots:
    """Stands in for a numbering where observations are continuous: a step's two states are slots 0 and 1."""

    shape: tuple[int, ...]

    @property
    def count(self) -> int:
        return 2

    def point(self, observation: Any) -> Floats:
        """Return an observation as a flat array."""
        point = np.asarray(observation, dtype=np.float64)
        if point.shape != self.shape or not np.isfinite(point).all():
            raise MismatchError(
                f"an observation must be finite, with shape {self.shape}, got {observation!r}"
            )
        return point.ravel()

    def split(self, observation: Any) -> list[Any] | None:
        """Return the points of a batch, or None if `observation` is one point."""
        return list(observation) if np.ndim(observation) > len(self.shape) else None


class Facts(NamedTuple):
    """What an env tells in advance. Others' envs tell their masks only as they are met."""

    legal: Bools
    terminal: Bools
    gamma: float


def action_numbering(env: Env) -> Numbering:
    """Return the numbering of the actions of `env`, which must be `Discrete`."""
    if not isinstance(env, gym.Env):
        hint = f"; make it first, with gym.make({env!r})" if isinstance(env, str) else ""
        raise TypeError(f"env must be a Gymnasium environment, got {type(env).__name__}{hint}")
    if not isinstance(env.action_space, spaces.Discrete):
        raise MismatchError(f"an agent needs Discrete actions, but this env has {env.action_space}")
    return Numbering.of(env.action_space)


def is_toy_text(env: Env) -> bool:
    """Return whether the env inside `env` is one of Gymnasium's own that does just what its `P` says."""
    inner = env.unwrapped
    return (
        type(inner).__module__.startswith("gymnasium.envs.toy_text.")
        and type(inner).__name__ in ("CliffWalkingEnv", "FrozenLakeEnv", "TaxiEnv")
        and not getattr(inner, "fickle_passenger", False)
    )


def known_model(env: Env) -> TabularModel | None:
    """Return the model of our env or a toy_text one, unless a wrapper or a subclass may change it."""
    known = isinstance(env.unwrapped, TabularEnv) or is_toy_text(env)
    return TabularModel.from_env(env) if known and not (opaque_wrapper(env) or overridden(env)) else None


def facts_of(env: Env, model: TabularModel | None, n_states: int, n_actions: int) -> Facts:
    """Return the masks, terminal states and discount of `env`, as far as its `known_model` tells them."""
    check_size(n_states, n_actions)
    inner: Any = env.unwrapped
    gamma = inner.model.gamma if isinstance(inner, TabularEnv) else 1.0
    if model is None or model.sensor or model.legal.shape != (n_states, n_actions):
        return Facts(np.ones((n_states, n_actions), dtype=bool), np.zeros(n_states, dtype=bool), gamma)
    # Taxi's infos mask the moves that change nothing, which its P allows.
    masks = [inner.action_mask(state) for state in inner.P] if hasattr(inner, "action_mask") else model.legal
    return Facts(np.array(masks, dtype=bool), model.terminal.copy(), gamma)


def box_of(env: Env) -> spaces.Box | None:
    """Return the observation space if it is a `Box`."""
    return env.observation_space if isinstance(env.observation_space, spaces.Box) else None


def coordinates_of(env: Env) -> Floats:
    """Return each discrete observation as a point: its label, like (row, column), or its components."""
    numbering, model = Numbering.of(env.observation_space), _labelled_model(env)
    labels = list(model.labels) if model else [None]
    width = len(labels[0]) if isinstance(labels[0], tuple) else 0
    if width and all(
        isinstance(label, tuple) and len(label) == width and all(isinstance(x, int | float) for x in label)
        for label in labels
    ):
        return np.array(labels, dtype=np.float64)
    return np.column_stack(np.unravel_index(np.arange(numbering.count), numbering.sizes)).astype(np.float64)


def describe(env: Env | None, state: int, action: int | None = None) -> str:
    """Return "state 1 (C2)" or "action 0 (Study) in state 1 (C2)", with such names as `env` has."""
    model = None if env is None else _labelled_model(env)
    place = named("state", state, model.labels) if model else f"state {state}"
    if action is None:
        return place
    return f"{named('action', action, model.action_names) if model else f'action {action}'} in {place}"


def _labelled_model(env: Env) -> TabularModel | None:
    model = known_model(env) if isinstance(env.unwrapped, TabularEnv) else None
    return None if model is None or model.sensor else model


def _pick(batch: Any, row: int) -> Any:
    if isinstance(batch, dict):
        return {key: _pick(part, row) for key, part in batch.items()}
    return tuple(_pick(part, row) for part in batch) if isinstance(batch, tuple) else batch[row]


def _components(space: gym.Space[Any]) -> list[tuple[int, int]]:
    if isinstance(space, spaces.Discrete):
        return [(int(space.n), int(space.start))]
    if isinstance(space, spaces.MultiDiscrete):
        return list(zip(space.nvec.ravel().tolist(), space.start.ravel().tolist(), strict=True))
    if isinstance(space, spaces.MultiBinary):
        return [(2, 0)] * math.prod(space.shape)
    if isinstance(space, spaces.Tuple):
        return [component for part in space.spaces for component in _components(part)]
    if isinstance(space, spaces.Dict):
        return [component for key in sorted(space.spaces) for component in _components(space[key])]
    raise MismatchError(
        f"a tabular agent needs discrete observations, but this env has a {type(space).__name__}; "
        "discretise them with a wrapper, or use a linear agent with features"
    )


def _flatten(point: Any) -> list[int]:
    if isinstance(point, dict):
        point = [point[key] for key in sorted(point)]
    if isinstance(point, tuple | list):
        return [value for part in point for value in ([part] if type(part) is int else _flatten(part))]
    return [index(value) for value in np.ravel(point).tolist()]
