"""Policy iteration with exact evaluation: the method of `solve` that fits every model."""

import numpy as np

from rl_agents.planning.bellman import best_actions, dynamics_of, rounding, shared, tie_slack
from rl_agents.planning.chain import Chain
from rl_agents.planning.ending import reachable, safe_actions, towards_end, without_loops
from rl_agents.planning.errors import GainingCycleError
from rl_agents.planning.solution import Solution
from rl_envs import TabularModel
from rl_envs.arrays import Bools, Floats, Ints

_QUIT = -1


def solve_exactly(
    model: TabularModel, gamma: float, tolerance: float, guess: Floats | None = None
) -> Solution:
    """Return the optimal values to rounding. Actions tie if sharing them costs less than `tolerance`.

    `guess` is a policy to start from.
    """
    dynamics = dynamics_of(model)
    allowed = safe_actions(model) if gamma == 1 else model.legal
    stuck = allowed.sum(axis=1) == 0
    if stuck.any():
        # A trap may hide a gaining cycle. With leave to quit anywhere, the same search finds it.
        inside = model.legal & (stuck & reachable(model))[:, None]
        _improve(model, gamma, inside, np.full(model.n_states, _QUIT))
    # Heading for the end is sure to end, and is often a good guess too.
    actions = towards_end(dynamics, allowed).argmax(axis=1)
    if guess is not None:
        is_stuck = Chain.under(dynamics, _as_mask(guess.argmax(axis=1), model).astype(float)).stuck
        actions = np.where(is_stuck & (gamma == 1), actions, guess.argmax(axis=1))
    actions, v, horizon = _improve(model, gamma, allowed, np.where(stuck, _QUIT, actions))
    v[stuck] = np.nan
    q = dynamics.action_values(v, gamma)
    tied = best_actions(q, allowed, tie_slack(v, tolerance, horizon)) | _as_mask(actions, model)
    if gamma == 1:
        tied = without_loops(dynamics, tied)
    return Solution.of(model, v, q, shared(np.where(stuck[:, None], model.legal, tied)))


def _as_mask(actions: Ints, model: TabularModel) -> Bools:
    return actions[:, None] == np.arange(model.n_actions)


def _improve(model: TabularModel, gamma: float, allowed: Bools, actions: Ints) -> tuple[Ints, Floats, float]:
    """Improve `actions` until none can be. Return them, their values and their horizon."""
    dynamics, states = dynamics_of(model), np.arange(model.n_states)
    chain = Chain.under(dynamics, _as_mask(actions, model).astype(float))
    seen = set()
    while True:
        seen.add(hash(actions.tobytes()))
        v, horizon = chain.values(gamma)
        q = np.where(allowed, dynamics.backup(v, gamma), -np.inf)
        kept = np.where(actions == _QUIT, 0.0, q[states, actions])
        better = np.where(q.max(axis=1) > kept + rounding(v), q.argmax(axis=1), actions)
        while True:
            # Only rounding can bring an earlier policy back.
            if hash(better.tobytes()) in seen:
                return actions, v, horizon
            chain = Chain.under(dynamics, _as_mask(better, model).astype(float))
            if gamma < 1 or not chain.trapped.any():
                break
            # An improvement that never ends has found a cycle that gains, or else mistaken a tie.
            loops = chain.loops()
            _refuse_gain(model, chain, loops)
            better = np.where(loops >= 0, actions, better)
        actions = better


def _refuse_gain(model: TabularModel, chain: Chain, loops: Ints) -> None:
    """Raise if one lap of a loop, from its first state back to it, expects a reward above rounding."""
    numbers, firsts = np.unique(loops, return_index=True)
    firsts = firsts[numbers >= 0]
    stops = loops < 0
    stops[firsts] = True
    rest, horizon = chain.stopped_at(stops).values(1.0)
    laps = chain.rewards + np.bincount(chain.sources, chain.chances * rest[chain.targets], len(rest))
    noise = horizon * max(rounding(rest), rounding(chain.rewards[loops >= 0]))
    if len(gaining := firsts[laps[firsts] > noise]):
        raise GainingCycleError.naming(
            model,
            np.flatnonzero(np.isin(loops, loops[gaining])),
            "there is no optimal value at gamma = 1, because a cycle gains reward for ever: {states}",
        )
