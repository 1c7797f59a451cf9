"""A policy that is only followed."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from rl_agents.learning import PredictionAgent
from rl_agents.spaces import Env


class Follower(PredictionAgent):
    """Takes the actions of `policy`, and learns nothing."""


def is_policy(given: Any) -> bool:
    """Return whether this is an array or a list of numbers, of whatever shape."""
    if isinstance(given, list | tuple) and given:
        return isinstance(given[0], Real) or (not isinstance(given[0], np.ndarray) and is_policy(given[0]))
    return isinstance(given, np.ndarray) and given.dtype.kind in "biuf"


def follower_of(policy: Any) -> Callable[..., Follower]:
    def make(env: Env, seed: int | None = None) -> Follower:
        nonlocal policy
        follower = Follower(env, policy=policy, seed=seed)
        # This has a row for each wall too, in case one is opened before a restart.
        policy = follower.pi
        return follower

    return make
