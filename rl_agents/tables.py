"""Checks of the tables that users give to agents: first values and policies."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.choices import kept_to
from rl_agents.errors import CoverageError
from rl_agents.part import Fitted
from rl_agents.spaces import Env, describe
from rl_envs.arrays import Floats
from rl_envs.checks import distributions

if TYPE_CHECKING:
    from rl_agents.agent import Agent


def filled(name: str, values: Any, shape: tuple[int, ...]) -> Floats:
    """Return a fresh table of this shape from one finite number, or from such a table."""
    given = _numbers(name, values)
    if given.shape not in ((), shape):
        raise ValueError(f"{name} must be a number or have shape {shape}, got shape {given.shape}")
    if not np.isfinite(given).all():
        raise ValueError(f"{name} must be finite, got {given[~np.isfinite(given)][0]}")
    return np.full(shape, given, dtype=np.float64)


def state_table(agent: "Agent", name: str, values: Any) -> Floats:
    """Return an (S,) table in which terminal states are worth 0."""
    return np.where(agent.terminal, 0.0, filled(name, values, agent.terminal.shape))


def pair_table(agent: "Agent", name: str, values: Any) -> Floats:
    """Return an (S, A) table in which terminal states are worth 0."""
    return np.where(agent.terminal[:, None], 0.0, filled(name, values, agent.legal.shape))


def same_shape() -> Fitted:
    """Return a setting for a table. A new one must have its shape, for compiled code checks no bounds."""
    return Fitted(lambda part, name, table: filled(name, table, np.shape(vars(part).get(name, table))))


def policy_table(agent: "Agent", name: str, policy: Any, env: Env | None = None) -> Floats:
    """Return (S, A) probabilities from the same, from (S,) actions, or from None for the uniform policy."""
    shape = agent.legal.shape
    uniform = kept_to(np.ones(shape), agent.legal)
    if policy is None:
        return uniform
    given = _numbers(name, policy)
    if given.shape == shape[:1]:
        table = given[:, None] == np.arange(shape[1])
        for state in np.flatnonzero(~table.any(axis=1) & ~agent.terminal)[:1].tolist():
            raise ValueError(
                f"{name} takes action {given[state]} in {describe(env, state)}, "
                f"but actions go from 0 to {shape[1] - 1}"
            )
        given = table
    elif given.shape != shape:
        raise ValueError(
            f"{name} must be {shape} probabilities or {shape[:1]} actions, got shape {given.shape}"
        )
    given = np.where(agent.terminal[:, None], uniform, given)
    checked = np.ascontiguousarray(distributions(given, lambda state: f"{name} in {describe(env, state)}"))
    for state, action in np.argwhere((checked > 0) & ~agent.legal)[:1].tolist():
        raise ValueError(f"{name} takes {describe(env, state, action)}, where it is masked")
    return checked


def check_coverage(agent: "Agent", target: Floats, behaviour: Floats, env: Env | None = None) -> None:
    """Raise unless `behaviour` may take every action that `target` may."""
    lacking = (target > 0) & (behaviour == 0) & ~agent.terminal[:, None]
    for state, action in np.argwhere(lacking)[:1].tolist():
        raise CoverageError(
            f"the behaviour policy never takes {describe(env, state, action)}, but the target policy may"
        )


def _numbers(name: str, values: Any) -> Any:
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be made of numbers, got {values!r}")
    return given
