"""Checks of users' input, with messages that name the cause."""

import math
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from operator import index
from typing import Any

import numpy as np

from rl_envs.arrays import Floats

MAX_PAIRS = 20_000_000
MAX_OUTCOMES = 60_000_000
# Wide enough for float32 tables; rows inside it are rescaled to sum to 1.
SUM_TOLERANCE = 1e-6


class ModelError(ValueError):
    """The description of a problem is not a valid model."""


def check_size(n_states: int, n_actions: int, outcomes: int = 0) -> None:
    """Refuse an empty or oversized problem. Builders call this before they allocate."""
    if n_states < 1 or n_actions < 1:
        raise ModelError(f"a model needs a state and an action, got {n_states} and {n_actions}")
    if n_states * n_actions > MAX_PAIRS:
        raise ModelError(
            f"{n_states:,} states with {n_actions:,} actions is past the limit of "
            f"{MAX_PAIRS:,} state-action pairs"
        )
    if outcomes > MAX_OUTCOMES:
        raise ModelError(f"{outcomes:,} outcomes is past the limit of {MAX_OUTCOMES:,}")


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, above: bool = False
) -> float:
    """Return `value` as a finite float in [low, high], or in (low, high] if `above`."""
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    result = float(value)
    if not (math.isfinite(result) and low <= result <= high) or (above and result == low):
        opening = "(" if above or low == -math.inf else "["
        closing = ")" if high == math.inf else "]"
        raise ValueError(f"{name} must be in {opening}{low:g}, {high:g}{closing}, got {value!r}")
    return result


def whole_number(name: str, value: Any, low: int = 0, high: float = math.inf) -> int:
    """Return `value` as an int in [low, high]. A whole float such as 1e6 counts."""
    try:
        result = int(value) if isinstance(value, float) and value.is_integer() else index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, got {value!r}") from None
    if not low <= result <= high:
        bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be {bounds}, got {value!r}")
    return result


def flag(name: str, value: Any) -> bool:
    """Return `value` as a bool. Text is refused, since "false" would count as true."""
    if value not in (True, False):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def pair(name: str, value: Any) -> tuple[Any, Any]:
    """Return the two items of `value`."""
    try:
        first, second = value
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a pair of numbers, got {value!r}") from None
    return first, second


def place(name: str, value: Any, shape: tuple[int, ...]) -> tuple[int, int]:
    """Return `value` as a (row, column) on a grid of this shape."""
    row, column = pair(name, value)
    return (
        whole_number(f"the row of {name}", row, 0, shape[0] - 1),
        whole_number(f"the column of {name}", column, 0, shape[1] - 1),
    )


def checked_action(action: Any, n_actions: int) -> int:
    """Return an int, a NumPy integer, a 0-d array or a tensor as an action number."""
    with suppress(TypeError):
        if 0 <= index(action) < n_actions:
            return index(action)
    raise ValueError(f"action must be an integer from 0 to {n_actions - 1}, got {action!r}")


def distributions(table: Any, describe: Callable[..., str]) -> Floats:
    """Return `table` with each last-axis row checked to be a distribution; `describe(*index)` names a row."""
    table = np.array(table, dtype=np.float64)
    totals = table.sum(axis=-1)
    good = (table >= 0).all(axis=-1) & (np.abs(totals - 1) <= SUM_TOLERANCE)
    if not good.all():
        where = tuple(int(i) for i in np.unravel_index(np.argmin(good), good.shape))
        fault = f"sum to {totals[where]:.9g}, not 1" if (table[where] >= 0).all() else "are negative or NaN"
        raise ModelError(f"the probabilities of {describe(*where)} {fault}")
    return table / np.where(np.abs(totals - 1) > 1e-12, totals, 1.0)[..., None]
