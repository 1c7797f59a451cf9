"""Which choices are sure to end an episode. At γ = 1 only those have a value."""

from collections.abc import Callable

import numpy as np

from rl_agents.planning.bellman import Dynamics, dynamics_of
from rl_agents.planning.errors import NeverEndsError
from rl_agents.planning.graph import leads_to, steps_to
from rl_envs import TabularModel
from rl_envs.arrays import Bools, Floats, Ints

_NO_END = ". Nothing ends an episode: add a goal, or give a gamma below 1"


def edges(dynamics: Dynamics, allowed: Bools) -> tuple[Ints, Ints]:
    """Return the state and next state of each move that the `allowed` pairs can make."""
    pairs, states, next_states, _ = dynamics.moves
    kept = allowed.ravel()[pairs]
    return states[kept], next_states[kept]


def reachable(model: TabularModel) -> Bools:
    """Return the states in which an episode can find itself, short of the end."""
    states, next_states = edges(dynamics_of(model), model.legal)
    return leads_to(model.start > 0, next_states, states)


def steps_to_end(dynamics: Dynamics, allowed: Bools) -> Floats:
    """Return the fewest moves from each state to one where an `allowed` action may end the episode."""
    return steps_to((allowed * dynamics.ending).sum(axis=1) > 0, *edges(dynamics, allowed))


def safe_actions(model: TabularModel, can_end: Callable[[Bools], Bools] | None = None) -> Bools:
    """Return the pairs after which the end can still be made sure of. Raise if a start state has none.

    `can_end(allowed)` is a quicker way to find the states with a path to the end.
    """
    safe, lost = model.legal, np.zeros(model.n_states, dtype=bool)
    cut_off = None
    while True:
        ends = can_end(safe) if can_end else np.isfinite(steps_to_end(dynamics_of(model), safe))
        fresh = ~ends & ~lost
        if not fresh.any():
            return safe
        cut_off = fresh if cut_off is None else cut_off
        lost |= fresh
        if model.start[lost].any():
            hint = "" if dynamics_of(model).ending[~model.terminal].any() else _NO_END
            raise NeverEndsError.naming(
                model,
                np.flatnonzero(cut_off & reachable(model)),
                "no policy is sure to finish, so there is no optimal value at gamma = 1: "
                "the end cannot be reached from {states}" + hint,
            )
        safe = safe & ~lost[:, None] & ~dynamics_of(model).may_enter(lost)


def progress(dynamics: Dynamics, allowed: Bools) -> Floats:
    """Return each allowed pair's probability of a step towards the end."""
    steps = steps_to_end(dynamics, allowed)
    pairs, states, next_states, probabilities = dynamics.moves
    nearer = np.bincount(pairs, probabilities * (steps[next_states] < steps[states]), allowed.size)
    return allowed * (nearer.reshape(allowed.shape) + dynamics.ending)


def towards_end(dynamics: Dynamics, allowed: Bools) -> Floats:
    """Return a policy that is sure to end: in each state, the allowed action most likely to make progress."""
    actions = np.where(allowed, progress(dynamics, allowed), -1).argmax(axis=1)
    return np.eye(dynamics.n_actions)[actions] * allowed


def can_linger(dynamics: Dynamics, allowed: Bools) -> Bools:
    """Return the states from which some choice among the `allowed` actions never ends."""
    firsts, pairs, _ = dynamics.arrivals
    staying = allowed & (dynamics.ending == 0)
    inside = staying.any(axis=1)
    # Peel off the states whose every action may leave, looking only at those beside the last ones peeled.
    peeled = np.flatnonzero(~inside)
    while len(peeled):
        counts = firsts[peeled + 1] - firsts[peeled]
        entries = np.repeat(firsts[peeled + 1] - counts.cumsum(), counts) + np.arange(counts.sum())
        states, actions = np.divmod(pairs[entries], dynamics.n_actions)
        staying[states, actions] = False
        peeled = np.unique(states[inside[states] & ~staying[states].any(axis=1)])
        inside[peeled] = False
    return inside


def without_loops(dynamics: Dynamics, tied: Bools) -> Bools:
    """Drop tied actions that may go round for ever, so that every choice among those left ends."""
    if (tied.sum(axis=1) <= 1).all():
        return tied
    lingering = can_linger(dynamics, tied)
    if not lingering.any():
        return tied
    onward = progress(dynamics, tied) > 0
    return np.where((lingering & onward.any(axis=1))[:, None], onward, tied)
