"""Validation and normalisation of a list of outcomes into a model's arrays."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from rl_envs.arrays import Bools, Floats, Ints, frozen
from rl_envs.checks import SUM_TOLERANCE, ModelError, check_size, distributions, number
from rl_envs.sensor import Sensor


class Outcomes(NamedTuple):
    """Parallel arrays, in any order, with one entry for each outcome. A scalar stands for all entries."""

    states: ArrayLike
    actions: ArrayLike
    next_states: ArrayLike
    probabilities: ArrayLike
    rewards: ArrayLike
    ends: ArrayLike = False
    reward_std: ArrayLike = 0.0


class Details(TypedDict, total=False):
    """What a model holds besides its outcomes."""

    start: ArrayLike
    """A state or an (S,) distribution. Default: uniform over the states that are not terminal."""
    terminal: ArrayLike
    """State numbers or an (S,) mask."""
    legal: ArrayLike
    """An (S, A) mask. A masked action acts as the state's first legal one. Default: all are legal."""
    fallback: ArrayLike
    """The legal action that masked ones act as instead: one for all, (S,) or (S, A)."""
    gamma: float
    drift: float
    sensor: Sensor
    labels: Sequence[Any]
    action_names: Sequence[str]
    layout: Any


def build_fields(n_states: int, n_actions: int, outcomes: Outcomes, details: Details) -> dict[str, Any]:
    """Return the fields of a `TabularModel`, or raise a `ModelError` that names the state and action."""
    if unknown := details.keys() - Details.__annotations__.keys():
        raise TypeError(
            f"unknown argument {min(unknown)!r}; a model takes {', '.join(Details.__annotations__)}"
        )
    check_size(n_states, n_actions)
    labels = _names("labels", details.get("labels", range(n_states)), n_states)
    action_names = details.get("action_names", [str(action) for action in range(n_actions)])
    action_names = tuple(map(str, _names("action_names", action_names, n_actions)))

    def describe(pair: int) -> str:
        state, action = divmod(int(pair), n_actions)
        return f"{named('state', state, labels)}, {named('action', action, action_names)}"

    terminal = state_mask("terminal", details.get("terminal", ()), n_states)
    start = start_distribution(details.get("start"), terminal)
    legal = _legal(details.get("legal"), terminal, n_actions, labels)
    pairs, columns = _sorted_columns(outcomes, legal & ~terminal[:, None], describe)
    counts = np.bincount(pairs, minlength=legal.size)
    _normalise(pairs, columns["probabilities"], legal & ~terminal[:, None], describe)
    del pairs
    offsets = _fill_in(columns, counts, terminal, legal, details.get("fallback"))
    columns["ends"] |= terminal[columns["next_states"]]
    fields: dict[str, Any] = {
        "reward_std": None,
        **columns,
        "offsets": offsets,
        "start": start,
        "terminal": terminal,
        "legal": legal,
    }
    for table in fields.values():
        if table is not None:
            frozen(table)
    return fields | {
        "gamma": number("gamma", details.get("gamma", 1.0), 0, 1),
        "drift": number("drift", details.get("drift", 0.0), 0),
        "sensor": _sensor(details.get("sensor"), legal),
        "labels": labels,
        "action_names": action_names,
        "layout": details.get("layout"),
    }


def named(kind: str, index: int, names: Sequence[Any]) -> str:
    """Return "state 3", or "state 3 (C2)" where it has a name of its own."""
    name = names[index]
    if str(name) == str(index):
        return f"{kind} {index}"
    return f"{kind} {index} {name}" if isinstance(name, tuple) else f"{kind} {index} ({name})"


def state_mask(name: str, states: ArrayLike, n_states: int) -> Bools:
    """Return an (S,) mask from state numbers or from a mask."""
    given = np.asarray(sorted(states) if isinstance(states, set | frozenset) else states)
    if given.dtype == bool:
        if given.shape != (n_states,):
            raise ModelError(f"{name} must have shape ({n_states},), got {given.shape}")
        return given.copy()
    mask = np.zeros(n_states, dtype=bool)
    mask[_indices(name, given, n_states)] = True
    return mask


def start_distribution(start: ArrayLike | None, terminal: Bools) -> Floats:
    """Return the (S,) distribution for a state, a distribution or None (uniform)."""
    if terminal.all():
        raise ModelError("every state is terminal, so no episode can start")
    if start is None:
        return ~terminal / np.count_nonzero(~terminal)
    if np.ndim(start) == 0:
        start = state_mask("start", start, len(terminal))
    if np.shape(start) != terminal.shape:
        raise ModelError(f"start must be a state or have shape {terminal.shape}, got {np.shape(start)}")
    result = distributions(start, lambda: "the start states")
    if result[terminal].any():
        raise ModelError(f"state {np.argmax(terminal & (result > 0))} is both a start state and terminal")
    return result


def _names(name: str, names: Sequence[Any], count: int) -> Sequence[Any]:
    if len(names) != count:
        raise ModelError(f"{name} must have {count} entries, got {len(names)}")
    return names.tolist() if isinstance(names, np.ndarray) else names


def _indices(name: str, values: Any, count: int) -> Ints:
    values = np.asarray(values)
    if not values.size:
        return values.astype(np.int32)
    if values.dtype.kind not in "iu":
        raise ModelError(f"{name} must be whole numbers, got {values.flat[0].item()!r}")
    if values.min() < 0 or values.max() >= count:
        bad = values[(values < 0) | (values >= count)].flat[0]
        raise ModelError(f"{name} must be from 0 to {count - 1}, got {bad}")
    return values.astype(np.int32, copy=False)


def _legal(given: ArrayLike | None, terminal: Bools, n_actions: int, labels: Sequence[Any]) -> Bools:
    shape = (len(terminal), n_actions)
    if given is None:
        return np.ones(shape, dtype=bool)
    legal = np.array(given, dtype=bool, order="C")
    if legal.shape != shape:
        raise ModelError(f"legal must have shape {shape}, got {legal.shape}")
    legal[terminal] = True
    if not (has_action := legal.any(axis=1)).all():
        state = named("state", int(np.argmin(has_action)), labels)
        raise ModelError(f"{state} has no legal action and is not terminal")
    return legal


def _sensor(sensor: Sensor | None, legal: Bools) -> Sensor | None:
    if sensor is None:
        return None
    if not isinstance(sensor, Sensor):
        raise TypeError(f"sensor must be a Sensor, as in Sensor(O), got {type(sensor).__name__}")
    actions, states, _ = sensor.after_step.shape
    if states != legal.shape[0] or actions not in (1, legal.shape[1]):
        raise ModelError(
            f"the sensor covers {states} states and {actions} actions, "
            f"but the model has {legal.shape[0]} and {legal.shape[1]}"
        )
    if not legal.all():
        raise ModelError("a POMDP cannot mask actions: the mask would give the hidden state away")
    return sensor


def _sorted_columns(
    outcomes: Outcomes, used: Bools, describe: Callable[[int], str]
) -> tuple[Ints, dict[str, Any]]:
    """Return each possible outcome's pair and its checked columns, ordered by pair."""
    n_states, n_actions = used.shape
    try:
        given = Outcomes(*np.broadcast_arrays(*outcomes))
    except ValueError:
        shapes = ", ".join(str(np.shape(column)) for column in outcomes)
        raise ModelError(f"the outcome arrays differ in shape: {shapes}") from None
    check_size(n_states, n_actions, np.size(given.states))
    # Scalars and broadcast axes are spelled out only for the outcomes that are kept, to save memory.
    pairs = _indices("states", outcomes.states, n_states) * n_actions
    pairs = pairs + _indices("actions", outcomes.actions, n_actions)
    keep = used.ravel()[pairs] & (given.probabilities != 0)
    pairs = np.broadcast_to(pairs, keep.shape)[keep]
    order = np.argsort(pairs, kind="stable") if (pairs[1:] < pairs[:-1]).any() else slice(None)
    pairs = pairs[order]

    def column(name: str, dtype: type | None, rule: str, holds: Callable[[Any], Bools]) -> Any:
        values: Any = getattr(given, name)[keep][order]
        values = values if dtype is None else values.astype(dtype, copy=False)
        if not (good := holds(values)).all():
            first = np.argmin(good)
            raise ModelError(f"{describe(pairs[first])}: {rule}, got {values[first]}")
        return values

    def is_state(values: Any) -> Bools:
        return (values >= 0) & (values < n_states) & (values.dtype.kind in "iu" or values % 1 == 0)

    def is_size(values: Floats) -> Bools:
        return np.isfinite(values) & (values >= 0)

    rule = f"a next state must be a whole number from 0 to {n_states - 1}"
    columns = {
        "next_states": column("next_states", None, rule, is_state).astype(np.int32, copy=False),
        "probabilities": column("probabilities", float, "a probability must be from 0 to 1", is_size),
        "rewards": column("rewards", float, "a reward must be finite", np.isfinite),
        "ends": np.asarray(given.ends)[keep][order].astype(bool, copy=False),
    }
    if np.any(outcomes.reward_std):
        columns["reward_std"] = column("reward_std", float, "a reward's spread must be 0 or more", is_size)
    return pairs, columns


def _normalise(pairs: Ints, probabilities: Floats, used: Bools, describe: Callable[[int], str]) -> None:
    totals = np.bincount(pairs, probabilities, minlength=used.size)
    errors = np.abs(totals - used.ravel())
    if errors.max() > SUM_TOLERANCE:
        pair = int(np.argmax(errors > SUM_TOLERANCE))
        hint = "; to leave an action out, mask it with legal=" if totals[pair] == 0 else ""
        raise ModelError(f"{describe(pair)}: the probabilities sum to {totals[pair]:.9g}, not 1{hint}")
    if errors.max() > 1e-12:
        probabilities /= totals[pairs]


def _fill_in(
    columns: dict[str, Any], counts: Ints, terminal: Bools, legal: Bools, fallback: ArrayLike | None
) -> Ints:
    """Give terminal states and masked actions their outcomes in `columns`, and return the offsets."""
    if counts.all():
        return np.append(0, counts.cumsum())
    sizes = counts.reshape(legal.shape)
    firsts = counts.cumsum().reshape(legal.shape) - sizes
    if not legal.all():
        states, actions = np.nonzero(~legal)
        stand_ins = (
            legal.argmax(axis=1) if fallback is None else _indices("fallback", fallback, legal.shape[1])
        )
        if stand_ins.shape not in ((), terminal.shape, legal.shape):
            raise ModelError(f"fallback must be one action, (S,) or (S, A), got shape {stand_ins.shape}")
        stand_ins = stand_ins[(states, actions)[: stand_ins.ndim]] + np.zeros_like(states)
        if not (allowed := legal[states, stand_ins]).all():
            raise ModelError(f"the fallback action of state {states[np.argmin(allowed)]} is not legal there")
        sizes[states, actions], firsts[states, actions] = sizes[states, stand_ins], firsts[states, stand_ins]
    # A terminal state borrows the first outcome for a moment, to be overwritten below.
    sizes[terminal], firsts[terminal] = 1, 0
    offsets = np.append(0, sizes.cumsum())
    check_size(len(terminal), legal.shape[1], int(offsets[-1]))
    sources = np.repeat((firsts.ravel() - offsets[:-1]).astype(np.int32), sizes.ravel())
    sources += np.arange(offsets[-1], dtype=np.int32)
    absorbing = offsets[:-1].reshape(legal.shape)[terminal]
    values = {"next_states": np.flatnonzero(terminal)[:, None], "probabilities": 1, "ends": True}
    for name in columns:
        columns[name] = columns[name][sources]
        columns[name][absorbing] = values.get(name, 0)
    return offsets
