"""What can be drawn over a problem: plain arrays, from a learner, a planner or anywhere else."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.checks import whole_number
from rl_envs.model import TabularModel
from rl_envs.rendering import theme
from rl_envs.rendering.scales import Scale, bulk_range, finite_range

TABLES = ("v", "q", "policy", "traces", "visits", "error", "true_v", "true_q")
_TIE = 1e-9
_FEW_STATES = 8


@dataclass(frozen=True, eq=False)
class Overlay:
    """Tables with a row for each state, or for each observation. NaN is left blank."""

    v: Any = None
    """(S,) state values."""
    q: Any = None
    """(S, A) action values."""
    policy: Any = None
    """(S,) actions, or (S, A) probabilities or flags: each row's largest are drawn, ties included."""
    traces: Any = None
    """(S,) or (S, A) eligibility."""
    visits: Any = None
    """(S,) or (S, A) counts."""
    error: Any = None
    """(S,) or (S, A): the estimate minus the exact answer. Of a row, the largest in size is drawn."""
    true_v: Any = None
    """(S,) exact values. Charts draw them beside `v`; everywhere they hold the colour scale still."""
    true_q: Any = None
    """(S, A) exact action values, likewise."""
    highlight: Sequence[int] = ()
    """The rows last updated or backed up."""
    route: Sequence[int] = ()
    """States to join up on a grid, such as the way that a policy takes."""
    value_range: tuple[float, float] | None = None
    """The ends of the colour scale of values. Give scenes that stand side by side the same."""
    per_observation: bool = False
    """Whether the rows are a POMDP's observations, as in a memoryless learner's tables."""
    weights: Any = None
    """(S,) or (S, A): each state's weight where a cell shows a mean of several. By default, `visits`."""


class Layers:
    """An overlay, checked against a model and put in the one form that scenes draw."""

    def __init__(self, overlay: Overlay, model: TabularModel) -> None:
        self.per_observation = overlay.per_observation and model.sensor is not None
        rows = model.n_observations if self.per_observation else model.n_states
        self.legal = np.ones((rows, model.n_actions), bool) if self.per_observation else model.legal
        self.terminal = np.zeros(rows, bool) if self.per_observation else model.terminal
        self.v, self.true_v = (self._table(overlay, name, (1,)) for name in ("v", "true_v"))
        self.q, self.true_q = (self._masked(self._table(overlay, name, (2,))) for name in ("q", "true_q"))
        self.best = self._best_actions(self._table(overlay, "policy"))
        """(S, A) flags: the policy's likeliest actions."""
        self.pair_traces, self.pair_visits = self._table(overlay, "traces"), self._table(overlay, "visits")
        self.traces = _by_state(self.pair_traces, np.maximum)
        self.visits = _by_state(self.pair_visits, np.add)
        self._overlay = overlay
        self.error = self._worst(self._table(overlay, "error"))
        self.highlight: Ints = np.asarray(overlay.highlight, dtype=np.intp).ravel()
        if ((self.highlight < 0) | (self.highlight >= rows)).any():
            raise ValueError(f"the overlay's highlight must hold numbers from 0 to {rows - 1}")
        self.route = [whole_number("a state of the route", s, 0, model.n_states - 1) for s in overlay.route]
        self.value_range = overlay.value_range
        self.is_empty = all(getattr(overlay, name) is None for name in TABLES)

    @cached_property
    def values(self) -> Floats | None:
        """`v`, or failing that each state's best `q`."""
        return self.v if self.v is not None else _by_state(self.q, np.fmax)

    @cached_property
    def weights(self) -> Floats | None:
        """Each state's weight in a mean, or None if all count alike."""
        weights = _by_state(self._table(self._overlay, "weights"), np.add)
        weights = self.visits if weights is None else weights
        if weights is None:
            return None
        weights = np.nan_to_num(weights, posinf=0).clip(0)
        return weights if weights.any() else None

    def scale(self, name: str, shown: Any = slice(None)) -> Scale:
        """Return the colour scale of "v", "q", "error", "visits" or "traces" over the rows `shown`."""
        if name in ("v", "q"):
            shown_values = None if self.values is None else self.values[shown]
            return self._value_scale(shown).noting(shown_values, self.q)
        table = getattr(self, name)[shown]
        if name == "error":
            return Scale.of_errors(table)
        if name == "visits":
            return Scale.of_visits(table)
        return Scale("trace", 0, 1, (theme.PAPER, theme.tint(theme.TRACE, 0.7)))

    def _value_scale(self, shown: Any) -> Scale:
        if self.value_range is not None:
            return Scale("value", *self.value_range, theme.VALUE_RAMP)
        # One dreadful action, such as a step off the cliff, must not wash out the colours of a map.
        tables = [self.true_v, _by_state(self.true_q, np.fmax), self.values]
        are_few = np.count_nonzero(~self.terminal) <= _FEW_STATES
        if self.q is not None and are_few:
            tables.append(_by_state(self.q, np.fmin))
        known = [table[shown] for table in tables if table is not None]
        return Scale(
            "value", *(finite_range if are_few else bulk_range)(np.concatenate(known)), theme.VALUE_RAMP
        )

    def _table(self, overlay: Overlay, name: str, dimensions: tuple[int, ...] = (1, 2)) -> Floats | None:
        if getattr(overlay, name) is None:
            return None
        table = np.asarray(getattr(overlay, name), dtype=np.float64)
        shapes = [self.legal.shape[:count] for count in dimensions]
        if table.shape not in shapes:
            wanted = " or ".join(map(str, shapes))
            raise ValueError(f"the overlay's {name} must have shape {wanted}, got {table.shape}")
        return table

    def _masked(self, q: Floats | None) -> Floats | None:
        return None if q is None else np.where(self.legal & ~self.terminal[:, None], q, np.nan)

    def _worst(self, errors: Floats | None) -> Floats | None:
        if errors is None or errors.ndim == 1:
            return errors
        low, high = (_by_state(self._masked(errors), extreme) for extreme in (np.fmin, np.fmax))
        return np.where(-low > high, low, high)

    def _best_actions(self, policy: Floats | None) -> Bools | None:
        if policy is None:
            return None
        if policy.ndim == 1:
            policy = (policy[:, None] == np.arange(self.legal.shape[1])).astype(np.float64)
        policy = np.where(self.legal & ~self.terminal[:, None], policy, 0.0)
        return (policy > 0) & (policy >= _by_state(policy, np.fmax)[:, None] - _TIE)


def _by_state(table: Floats | None, combine: np.ufunc) -> Any:
    if table is None or table.ndim == 1:
        return table
    # Column by column: NumPy is slow along a short last axis.
    return combine.reduce(np.ascontiguousarray(table.T), axis=0)
