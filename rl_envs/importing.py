"""Readers that turn other descriptions of a problem into a list of outcomes."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from rl_envs.building import Details, Outcomes, start_distribution
from rl_envs.checks import SUM_TOLERANCE, ModelError, check_size
from rl_envs.wrappers import opaque_wrapper, overridden

Reading: TypeAlias = tuple[int, int, Outcomes, dict[str, Any]]


def read_dynamics(
    states: Iterable[Hashable],
    actions: Sequence[str],
    dynamics: Callable[[Any, str], Iterable[tuple[Any, ...]] | None],
    start: Any,
    terminal: Iterable[Hashable],
) -> Reading:
    """Call `dynamics` on every pair, merging outcomes that are the same."""
    labels = tuple(states)
    check_size(len(labels), len(actions))
    numbers = {label: state for state, label in enumerate(labels)}
    if len(numbers) != len(labels):
        twice = next(label for state, label in enumerate(labels) if numbers[label] != state)
        raise ModelError(f"the state {twice!r} is listed twice")

    def number_of(label: Hashable, role: str) -> int:
        if not isinstance(label, Hashable) or label not in numbers:
            raise ModelError(f"{role} {label!r}, which is not among the states")
        return numbers[label]

    ends = {
        number_of(label, "terminal names")
        for label in ([terminal] if isinstance(terminal, str) else terminal)
    }
    legal = np.zeros((len(labels), len(actions)), dtype=bool)
    chances: dict[tuple[int, int, int, float, float], float] = {}
    for state, label in enumerate(labels):
        for action, name in enumerate(() if state in ends else actions):
            where = f"state {label!r}, action {name!r}"
            for outcome in dynamics(label, name) or ():
                if not _is_outcome(outcome):
                    raise ModelError(f"{where}: expected (probability, next_state, reward), got {outcome!r}")
                probability, next_label, reward, spread = (*outcome, 0.0)[:4]
                key = (state, action, number_of(next_label, f"{where} leads to"), reward, spread)
                chances[key] = chances.get(key, 0.0) + probability
                legal[state, action] = True
    distribution = np.zeros(len(labels))
    for label, probability in start.items() if isinstance(start, Mapping) else [(start, 1.0)]:
        distribution[number_of(label, "start names")] = probability
    sources, taken, targets, rewards, spreads = zip(*chances, strict=True) if chances else [()] * 5
    outcomes = Outcomes(sources, taken, targets, list(chances.values()), rewards, False, spreads)
    found = {
        "start": distribution,
        "terminal": ends,
        "legal": legal,
        "labels": labels,
        "action_names": actions,
    }
    return len(labels), len(actions), outcomes, found


def _is_outcome(outcome: Any) -> bool:
    if not isinstance(outcome, tuple | list) or len(outcome) not in (3, 4):
        return False
    # A fourth item of True or False is toy_text's flag, which must not pass for the spread of the reward.
    if len(outcome) == 4 and isinstance(outcome[3], bool | np.bool_):
        return False
    numbers = (outcome[0], *outcome[2:])
    return all(isinstance(each, float | int | Real | np.bool_) for each in numbers) and outcome[0] >= 0


def read_arrays(P: Any, R: ArrayLike, details: Details) -> Reading:
    """Read dense or sparse transition probabilities and their rewards."""
    rewards = np.asarray(R, dtype=np.float64)
    if rewards.ndim not in (2, 3) or rewards.shape[2:] not in ((), rewards.shape[:1]):
        raise ModelError(f"R must have shape (S, A) or (S, A, S), got {rewards.shape}")
    n_states, n_actions = rewards.shape[:2]
    check_size(n_states, n_actions)
    sparse = hasattr(P, "tocoo")
    table: Any = P.tocoo() if sparse else np.asarray(P, dtype=np.float64)
    expected = (n_states * n_actions, n_states) if sparse else (n_states, n_actions, n_states)
    if table.shape != expected:
        form = "(S * A, S)" if sparse else "(S, A, S)"
        raise ModelError(
            f"P must have shape {form} = {expected} to match R {rewards.shape}, got {table.shape}"
        )
    if sparse:
        (states, actions), targets, probabilities = np.divmod(table.row, n_actions), table.col, table.data
    else:
        states, actions, targets = np.nonzero(table)
        probabilities = table[states, actions, targets]
    paid = rewards[(states, actions, targets)[: rewards.ndim]]
    found = {}
    if "terminal" not in details:
        legal = np.ones((n_states, n_actions), dtype=bool)
        if np.shape(details.get("legal", ())) == legal.shape:
            legal = np.asarray(details["legal"], dtype=bool)
        idle = (targets == states) & (paid == 0)
        staying = np.zeros(legal.shape)
        np.add.at(staying, (states[idle], actions[idle]), probabilities[idle])
        # A row that does not sum to 1 is a mistake to report, even if it never leaves its state.
        absorbs = np.abs(staying - 1) <= SUM_TOLERANCE
        moving = ~idle & (probabilities != 0)
        absorbs[states[moving], actions[moving]] = False
        absorbing = (absorbs | ~legal).all(axis=1) & legal.any(axis=1)
        if np.shape(start := details.get("start", 0)) == absorbing.shape:
            absorbing &= np.asarray(start) == 0
        found["terminal"] = absorbing & ~absorbing.all()
    return n_states, n_actions, Outcomes(states, actions, targets, probabilities, paid), found


def refuse_changed(env: gym.Env[Any, Any]) -> None:
    """Raise if a wrapper or a subclass may make `env` a different problem from the one inside it."""
    if not isinstance(env, gym.Env):
        raise TypeError(f"expected a Gymnasium env, as from gym.make, got {env!r:.60}")
    if (wrapper := opaque_wrapper(env)) is not None:
        raise ModelError(
            f"the wrapper {type(wrapper).__name__} may change rewards, observations or actions, so the model "
            "inside does not describe this env; pass env.unwrapped for the problem without it"
        )
    if method := overridden(env):
        raise ModelError(
            f"{type(env.unwrapped).__name__} has its own {method}, so its table may not describe it; "
            "if it does, pass TabularModel.from_table(env.unwrapped.P, start=...)"
        )


def read_toy_text(env: Any) -> Reading:
    """Read an env's `P` and `initial_state_distrib`."""
    name = type(env).__name__
    if not hasattr(env, "P"):
        raise ModelError(f"{name} has no exact model: it lacks toy_text's P")
    if not hasattr(env, "initial_state_distrib"):
        raise ModelError(
            f"{name} has a P but no initial_state_distrib; pass TabularModel.from_table(P, start=...)"
        )
    if getattr(env, "fickle_passenger", False):
        raise ModelError(f"the P of {name} leaves out the fickle passenger, so it is not this env's model")
    return read_table(
        env.P, env.initial_state_distrib, (int(env.observation_space.n), int(env.action_space.n))
    )


def read_table(P: Any, start: ArrayLike, shape: tuple[int, int] | None = None) -> Reading:
    """Read toy_text's table. Only the terminated flags say where an episode ends."""
    try:
        n_states, n_actions = shape or (len(P), len(P[0]))
    except (LookupError, TypeError):
        raise ModelError("P must have an entry P[state][action] for all, numbered from 0") from None
    check_size(n_states, n_actions)
    start = start_distribution(start, np.zeros(n_states, dtype=bool))
    rows = []
    for state, action in np.ndindex(n_states, n_actions):
        try:
            rows += [(state, action, to, p, reward, end) for p, to, reward, end in P[state][action]]
        except (LookupError, TypeError, ValueError) as error:
            raise ModelError(
                f"state {state}, action {action}: P must list (probability, next_state, reward, terminated)"
            ) from error
    onward: dict[int, list[int]] = {}
    for state, _, next_state, probability, _, ended in rows:
        if probability and not ended:
            onward.setdefault(state, []).append(next_state)
    # A state is terminal if episodes end on entering it and none, wherever it starts, goes on from it.
    final = {row[2] for row in rows if row[5] and 0 <= row[2] < n_states}
    occupied = set(range(n_states)) - final | set(np.flatnonzero(start).tolist())
    frontier = list(occupied)
    while frontier:
        fresh = set(onward.get(frontier.pop(), ())) - occupied
        occupied |= fresh
        frontier += fresh
    outcomes = Outcomes(*(np.array(column) for column in zip(*rows, strict=True)))
    return n_states, n_actions, outcomes, {"start": start, "terminal": final - occupied}
