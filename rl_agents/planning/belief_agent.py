"""Agents that act on beliefs, and the look one step ahead of a belief."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from rl_agents.choices import best_action
from rl_agents.errors import MismatchError
from rl_agents.planning.inputs import Problem, discount, model_under_beliefs
from rl_envs.arrays import Floats, Ints
from rl_envs.belief import DiscreteBeliefWrapper
from rl_envs.checks import distributions, whole_number
from rl_envs.filtering import BayesFilter
from rl_envs.wrappers import layers


class BeliefAgent:
    """Takes the best action for its belief. A method fills in `action_values`.

    It takes beliefs as observations, from a `BeliefWrapper`, or a POMDP's own observations, which it filters.
    """

    def __init__(self, problem: Problem, *, gamma: float | None = None, seed: int | None = None) -> None:
        self.model = model_under_beliefs(problem)
        if self.model.sensor is None:
            raise MismatchError(f"{type(self).__name__} plans on beliefs, but this is no POMDP: use solve")
        if isinstance(problem, gym.Env) and any(
            isinstance(w, DiscreteBeliefWrapper) for w in layers(problem)
        ):
            raise MismatchError(f"{type(self).__name__} needs whole beliefs: leave out DiscreteBeliefWrapper")
        self.sensor, self.filter = self.model.sensor, BayesFilter(self.model)
        self.gamma = discount(self.model, gamma)
        # The spawn key sets this stream apart from that of an env with the same seed.
        entropy = None if seed is None else whole_number("seed", seed)
        self.rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(0xBE11EF,)))
        self.belief: Floats = self.model.start
        self.action: int | None = None

    def action_values(self, beliefs: Floats) -> Floats:
        """Return the (N, A) values of the actions for (N, S) beliefs."""
        raise NotImplementedError

    def q(self, belief: ArrayLike) -> Floats:
        """Return the value of each action for a belief, or for each of a batch."""
        beliefs = self._checked(belief)
        return self.action_values(np.atleast_2d(beliefs)).reshape(*beliefs.shape[:-1], -1)

    @property
    def start_value(self) -> float:
        """The return that the method expects of an episode."""
        chances, beliefs = self.first_beliefs()
        return float(chances @ self.action_values(beliefs).max(axis=1))

    def reset(self, observation: Any, info: dict[str, Any] | None = None) -> int:
        """Begin an episode with what `env.reset` returned, and return the first action."""
        return self._act(
            self._checked(observation) if np.ndim(observation) else self.filter.start(observation)
        )

    def step(
        self,
        observation: Any,
        reward: float,
        terminated: bool,
        truncated: bool,
        info: dict[str, Any] | None = None,
    ) -> int | None:
        """Take in what `env.step` returned. Return the next action, or None once the episode is over."""
        if self.action is None:
            raise RuntimeError("no episode is under way: call agent.reset(*env.reset()) first")
        if terminated or truncated:
            self.action = None
            return None
        if np.ndim(observation):
            return self._act(self._checked(observation))
        return self._act(self.filter.update(self.belief, self.action, observation, reward))

    def predict(
        self,
        observation: ArrayLike,
        state: tuple[Floats, Ints] | None = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = False,
        action_masks: ArrayLike | None = None,
    ) -> tuple[Ints, tuple[Floats, Ints] | None]:
        """Return (actions, state) for one observation or a batch, as Stable-Baselines3 asks.

        For beliefs the state is None. For a POMDP's own observations it carries the beliefs to the next call,
        like a recurrent policy's, and rewards are not evidence, as none are given. A POMDP masks no action.
        """
        seen = np.asarray(observation)
        is_belief = seen.dtype.kind == "f"
        beliefs = (
            np.atleast_2d(self._checked(seen))
            if is_belief
            else self._follow(seen.ravel(), state, episode_start)
        )
        values = self.action_values(beliefs)
        actions = values.argmax(axis=1) if deterministic else np.array([self._best(row) for row in values])
        if is_belief:
            return actions.reshape(seen.shape[:-1]), None
        return actions.reshape(seen.shape), (beliefs, actions.copy())

    def first_beliefs(self) -> tuple[Floats, Floats]:
        """Return the probability of each belief with which an episode can start, and those beliefs."""
        chances = self.model.start @ self.sensor.at_reset
        return chances[chances > 0], self.filter.start(np.flatnonzero(chances))

    def branches(self, action: int) -> Iterator[tuple[Any, Floats]]:
        """Yield p(s', r | s, a) and O(o | s', a), as sparse (S, S') and (O, S'), for each reward r.

        Steps that end the episode and observations that cannot follow are left out.
        """
        likelihoods = self.sensor.likelihood(action).T
        return ((moves, likelihoods[likelihoods.any(axis=1)]) for moves in self._moves[action])

    @cached_property
    def _moves(self) -> list[list[Any]]:
        from scipy.sparse import csr_array

        model = self.model
        states, actions = np.divmod(
            np.repeat(np.arange(model.legal.size), np.diff(model.offsets)), model.n_actions
        )
        # Noisy rewards have no finite list of values, so plans do not branch on them.
        paid = (
            model.rewards
            if model.reward_std is None
            else np.where(model.reward_std > 0, np.inf, model.rewards)
        )
        moves: list[list[Any]] = [[] for _ in range(model.n_actions)]
        for action, by_reward in enumerate(moves):
            going = (actions == action) & ~model.ends
            for reward in np.unique(paid[going]):
                kept = going & (paid == reward)
                entries = model.probabilities[kept], (states[kept], model.next_states[kept])
                by_reward.append(csr_array(entries, shape=(model.n_states, model.n_states)))
        return moves

    def _act(self, belief: Floats) -> int:
        self.belief = belief
        self.action = self._best(self.action_values(belief[None])[0])
        return self.action

    def _best(self, values: Floats) -> int:
        # Rounding lets actions that are equally good tie.
        return best_action(values.round(9), self.model.legal[0], self.rng)

    def _checked(self, belief: ArrayLike) -> Floats:
        if np.ndim(belief) not in (1, 2) or np.shape(belief)[-1] != self.model.n_states:
            raise MismatchError(
                f"a belief must have {self.model.n_states} entries, got shape {np.shape(belief)}"
            )
        return distributions(belief, lambda *row: "the belief")

    def _follow(
        self, seen: Ints, state: tuple[Floats, Ints] | None, episode_start: ArrayLike | None
    ) -> Floats:
        if state is None:
            return self.filter.start(seen)
        fresh = np.broadcast_to(np.asarray(episode_start, dtype=bool), seen.shape)
        beliefs, actions = state[0].copy(), state[1]
        beliefs[fresh] = self.filter.start(seen[fresh])
        beliefs[~fresh] = self.filter.update(beliefs[~fresh], actions[~fresh], seen[~fresh])
        return beliefs
