"""The Bellman backup (Sections 3.5 and 3.6), on which every planner here is built."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from rl_envs import TabularModel
from rl_envs.arrays import Bools, Floats, Ints

Form = TypeVar("Form")
EPSILON = float(np.finfo(np.float64).eps)


class Dynamics:
    """A model in the form that backups want. A step that ends the episode leads to no state at all."""

    def __init__(self, model: TabularModel) -> None:
        self.n_states, self.n_actions = model.legal.shape
        self.legal, self.offsets, self.next_states = model.legal, model.offsets, model.next_states
        self.rewards = model.expected_rewards
        self.onward = np.where(model.ends, 0.0, model.probabilities)
        """Each outcome's probability, or 0 if it ends the episode."""
        self.ending = self.total(model.probabilities - self.onward)
        """The (S, A) probability that the episode ends on this step."""

    def total(self, by_outcome: Floats) -> Floats:
        """Return the (S, A) sums over each pair's outcomes."""
        return np.add.reduceat(by_outcome, self.offsets[:-1]).reshape(self.legal.shape)

    def backup(self, v: Floats, gamma: float) -> Floats:
        """q(s, a) = r(s, a) + γ Σ p(s' | s, a) v(s'), for all pairs."""
        return self.rewards + gamma * self.total(self.onward * v[self.next_states])

    def action_values(self, v: Floats, gamma: float) -> Floats:
        """The backup of every state, with −inf for an action that may lead where `v` is NaN."""
        stuck = np.isnan(v)
        if not stuck.any():
            return self.backup(v, gamma)
        return np.where(self.may_enter(stuck), -np.inf, self.backup(np.where(stuck, 0.0, v), gamma))

    def may_enter(self, states: Bools) -> Bools:
        """Return the (S, A) pairs that may lead to one of `states`."""
        return self.total(self.onward * states[self.next_states]) > 0

    @cached_property
    def moves(self) -> tuple[Ints, Ints, Ints, Floats]:
        """The pair, state, next state and probability of each outcome that goes on."""
        going = np.flatnonzero(self.onward)
        pairs = np.repeat(np.arange(self.legal.size, dtype=np.int32), np.diff(self.offsets))[going]
        return pairs, pairs // self.n_actions, self.next_states[going], self.onward[going]

    @cached_property
    def arrivals(self) -> tuple[Ints, Ints, Floats]:
        """The `moves` by next state: where each state's begin, and their pairs and probabilities."""
        pairs, _, next_states, probabilities = self.moves
        order = np.argsort(next_states, kind="stable")
        firsts = np.searchsorted(next_states[order], np.arange(self.n_states + 1))
        return firsts, pairs[order], probabilities[order]


def per_model(derive: Callable[[TabularModel], Form]) -> Callable[[TabularModel], Form]:
    """Keep what `derive` returns for as long as its model lives."""
    known: WeakKeyDictionary[TabularModel, Form] = WeakKeyDictionary()

    def recall(model: TabularModel) -> Form:
        if model not in known:
            known[model] = derive(model)
        return known[model]

    return recall


dynamics_of = per_model(Dynamics)


def best_actions(q: Floats, allowed: Bools, slack: float) -> Bools:
    """Return the allowed actions whose values are within `slack` of their state's best."""
    values = np.where(allowed, q, -np.inf)
    return allowed & (values >= values.max(axis=-1, keepdims=True) - slack)


def shared(actions: Bools) -> Floats:
    """Return the policy that is uniform over each state's `actions`."""
    return actions / actions.sum(axis=-1, keepdims=True)


def rounding(v: Floats) -> float:
    """Return the size of difference that rounding alone can make in a backup of `v`."""
    return 32 * EPSILON * float(np.fmax.reduce(np.abs(v), axis=None, initial=0.0))


def tie_slack(v: Floats, tolerance: float, horizon: float) -> float:
    """Return a gap between values that is wide for rounding, yet costs an episode next to nothing."""
    return max(rounding(v), min(1000 * rounding(v), tolerance / (4 * horizon)))
