"""The exact Bayes filter of a POMDP, for one belief or a batch."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.checks import ModelError, checked_action
from rl_envs.model import TabularModel


class ImpossibleObservationError(ValueError):
    """What was seen has probability 0 under the belief, so there is no posterior."""


class _Flow(NamedTuple):
    """One action's outcomes, ordered by next state so that each of `targets` sums one run of them."""

    sources: Ints
    probabilities: Floats
    rewards: Floats
    reward_std: Floats | None
    ends: Bools
    targets: Ints
    runs: Ints


class BayesFilter:
    """b'(s') ∝ O(o | s', a) Σ_s p(s', r | s, a) b(s), at a cost in proportion to the model's outcomes.

    A belief is an (S,) float64 array. For a batch, give (N, S) beliefs and (N,) arrays of the rest.
    """

    def __init__(self, model: TabularModel) -> None:
        if model.sensor is None:
            raise ModelError("a belief needs a POMDP, but this problem has no sensor: its state is observed")
        if model.drift:
            raise ModelError("the rewards of this problem drift, so no exact belief follows from its model")
        self.model, self.sensor = model, model.sensor
        states, actions = np.divmod(
            np.repeat(np.arange(model.legal.size), np.diff(model.offsets)), model.n_actions
        )
        self._flows = [_flow(model, states, actions == action) for action in range(model.n_actions)]

    def start(self, observation: ArrayLike, prior: ArrayLike | None = None) -> Floats:
        """Return the belief after an episode's first observation. `prior` defaults to the model's start."""
        return self._observe(self.model.start if prior is None else self._checked(prior), None, observation)

    def update(
        self,
        belief: ArrayLike,
        action: Any,
        observation: ArrayLike,
        reward: ArrayLike | None = None,
        terminated: ArrayLike | None = False,
    ) -> Floats:
        """Return the belief after one step. A `reward` or `terminated` of None is not used as evidence."""
        belief = self._checked(belief)
        if np.ndim(action) == 0:
            action = checked_action(action, self.model.n_actions)
            return self._observe(self._advance(belief, action, reward, terminated), action, observation)
        actions = np.asarray(action)
        if actions.shape != belief.shape[:-1]:
            raise ValueError(f"beliefs of shape {belief.shape} do not match actions of shape {actions.shape}")
        result = np.empty(belief.shape)
        for each in np.unique(actions):
            rows = actions == each
            evidence: list[Any] = [
                None if given is None else np.broadcast_to(given, rows.shape)[rows]
                for given in (observation, reward, terminated)
            ]
            result[rows] = self.update(belief[rows], each, *evidence)
        return result

    def _checked(self, belief: ArrayLike) -> Floats:
        belief = np.asarray(belief, dtype=np.float64)
        if belief.shape[-1:] != self.model.start.shape:
            raise ValueError(f"a belief must have {self.model.n_states} entries, got shape {belief.shape}")
        return belief

    def _advance(self, belief: Floats, action: int, reward: Any, terminated: Any) -> Floats:
        """Return the unnormalised law of the next state, given the reward and whether the episode ended."""
        flow = self._flows[action]
        weights = belief.take(flow.sources, axis=-1) * flow.probabilities
        if terminated is not None:
            weights *= flow.ends == np.asarray(terminated)[..., None]
        if reward is not None:
            weights = _weigh_reward(weights, flow, np.asarray(reward)[..., None])
        result = np.zeros(belief.shape)
        result[..., flow.targets] = np.add.reduceat(weights, flow.runs, axis=-1)
        return result

    def _observe(self, belief: Floats, action: int | None, observation: ArrayLike) -> Floats:
        seen, count = np.asarray(observation), self.sensor.n_observations
        if seen.dtype.kind not in "iu" or not all(0 <= each < count for each in seen.ravel().tolist()):
            raise ValueError(f"an observation must be an integer from 0 to {count - 1}, got {observation!r}")
        joint = belief * self.sensor.likelihood(action).T[seen]
        totals = joint.sum(axis=-1, keepdims=True)
        if not (possible := totals > 0).all():
            name = self.sensor.names[np.broadcast_to(seen, joint.shape[:-1]).flat[possible.argmin()]]
            when = "at the start"
            if action is not None:
                when = f"after action {self.model.action_names[action]!r}, with that reward and ending,"
            raise ImpossibleObservationError(f"the observation {name!r} {when} has probability 0")
        return joint / totals


def _flow(model: TabularModel, states: Ints, taken: Bools) -> _Flow:
    outcomes = np.flatnonzero(taken)
    outcomes = outcomes[np.argsort(model.next_states[outcomes], kind="stable")]
    return _Flow(
        states[outcomes],
        model.probabilities[outcomes],
        model.rewards[outcomes],
        None if model.reward_std is None else model.reward_std[outcomes],
        model.ends[outcomes],
        *np.unique(model.next_states[outcomes], return_index=True),
    )


def _weigh_reward(weights: Floats, flow: _Flow, reward: Floats) -> Floats:
    """Return `weights` times the likelihood of `reward` under each outcome, up to a common factor."""
    if flow.reward_std is None:
        return weights * (flow.rewards == reward)
    noisy = flow.reward_std > 0
    exact = weights * (~noisy & (flow.rewards == reward))
    spread = np.where(noisy, flow.reward_std, 1.0)
    # In logarithms, because far from every mean all the densities would round to 0.
    logs = -0.5 * ((reward - flow.rewards) / spread) ** 2 - np.log(spread)
    logs = np.where(noisy & (weights > 0), logs, -np.inf)
    densities = np.exp(logs - np.nan_to_num(logs.max(axis=-1, keepdims=True)))
    # Noise hits an exact value with probability 0, so an outcome that pays just this rules noise out.
    return np.where(exact.any(axis=-1, keepdims=True), exact, weights * densities)


def discretise(belief: ArrayLike, levels: int) -> Ints:
    """Return `likeliest state * levels + confidence` for a belief or a batch.

    The confidence is that state's probability, cut into `levels` equal bands.
    """
    # Rounding keeps equal beliefs that were reached by different histories in the same band.
    rounded = np.asarray(belief, dtype=np.float64).round(6)
    confidence = np.minimum((rounded.max(axis=-1) * levels).astype(np.int64), levels - 1)
    return rounded.argmax(axis=-1) * levels + confidence
