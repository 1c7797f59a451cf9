"""Markov chains and reward processes."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.planning.evaluation import evaluate
from rl_agents.planning.inputs import Problem, checked_policy, discount, mdp_of
from rl_envs import Outcomes, TabularEnv, TabularModel
from rl_envs.arrays import Floats
from rl_envs.building import named
from rl_envs.checks import whole_number

MAX_DENSE_STATES = 10_000


class Trajectory(NamedTuple):
    """A sampled episode. `rewards[t]` is paid on the way from `states[t]` to `states[t + 1]`."""

    states: list[int]
    rewards: list[float]
    terminated: bool
    """False if it was cut at `max_steps`."""


class MarkovRewardProcess:
    """A problem with one action, or an MDP under `policy`.

    P(s' | s) = Σ_a π(a | s) p(s' | s, a) and R(s) = Σ_a π(a | s) r(s, a)

    States go by number or by label. `model` is the process as a model with one action.
    """

    def __init__(
        self, problem: Problem, policy: ArrayLike | None = None, *, gamma: float | None = None
    ) -> None:
        mdp = mdp_of(problem)
        if policy is None and mdp.n_actions > 1:
            raise ValueError(
                f"this problem has {mdp.n_actions} actions: give a policy to make it a reward process"
            )
        pi = np.ones(mdp.legal.shape) if policy is None else checked_policy(mdp, policy)
        pairs = np.repeat(np.arange(pi.size), np.diff(mdp.offsets))
        chances, spreads = (
            pi.ravel()[pairs] * mdp.probabilities,
            0.0 if mdp.reward_std is None else mdp.reward_std,
        )
        outcomes = Outcomes(
            pairs // mdp.n_actions, 0, mdp.next_states, chances, mdp.rewards, mdp.ends, spreads
        )
        self.gamma = discount(mdp, gamma)
        self.model = TabularModel.from_outcomes(
            mdp.n_states,
            1,
            outcomes,
            start=mdp.start,
            terminal=mdp.terminal,
            gamma=self.gamma,
            labels=mdp.labels,
        )

    @classmethod
    def from_arrays(cls, P: ArrayLike, R: ArrayLike = 0.0, **details: Any) -> "MarkovRewardProcess":
        """Build a process from P (S, S) and R (S,), or with no R a plain chain. `details` are a model's."""
        table = np.asarray(P, dtype=np.float64)
        if table.ndim != 2 or len(table) != table.shape[1] or np.shape(R) not in ((), (len(table),)):
            raise ValueError(f"P must be (S, S) and R (S,), got {table.shape} and {np.shape(R)}")
        return cls(
            TabularModel.from_arrays(table[:, None], np.broadcast_to(R, len(table))[:, None], **details)
        )

    @cached_property
    def P(self) -> Floats:
        """The (S, S) transition matrix, in which terminal states absorb."""
        model = self.model
        if model.n_states > MAX_DENSE_STATES:
            raise ValueError(
                f"a dense P is limited to {MAX_DENSE_STATES:,} states; `model` holds the sparse one"
            )
        table = np.zeros((model.n_states, model.n_states))
        states = np.repeat(np.arange(model.n_states), np.diff(model.offsets))
        np.add.at(table, (states, model.next_states), model.probabilities)
        return table

    @property
    def R(self) -> Floats:
        """The (S,) expected reward on leaving each state."""
        return self.model.expected_rewards[:, 0].copy()

    def values(self) -> Floats:
        """Return v = (I − γP)⁻¹ R, over the states that are not terminal."""
        return evaluate(self.model, np.zeros(self.model.n_states, dtype=int)).v

    def sample(
        self, start: Any = None, *, max_steps: int = 100_000, seed: int | np.random.Generator | None = None
    ) -> Trajectory:
        """Sample an episode, from `start` or from the problem's own start."""
        env = self._env
        env.np_random = np.random.default_rng(seed)
        states = [env.reset(options=None if start is None else {"state": self._number(start)})[0]]
        rewards, terminated = [], False
        for _ in range(whole_number("max_steps", max_steps)):
            state, reward, terminated, _, _ = env.step(0)
            states.append(state)
            rewards.append(reward)
            if terminated:
                break
        return Trajectory(states, rewards, terminated)

    def probability(self, states: Sequence[Any]) -> float:
        """Return the probability of this sequence of states, given its first."""
        return float(np.prod([self._step(*step)[0] for step in pairwise(states)]))

    def discounted_return(self, states: Sequence[Any]) -> float:
        """Return G = Σ γ^t R_{t+1} along `states`. A reward that they leave open counts at its mean."""
        total = 0.0
        for t, step in enumerate(pairwise(states)):
            probability, weighted_reward = self._step(*step)
            if probability == 0:
                before, after = (named("state", self._number(state), self.model.labels) for state in step)
                raise ValueError(f"{before} never leads to {after}")
            total += self.gamma**t * (weighted_reward / probability)
        return total

    @cached_property
    def _env(self) -> TabularEnv:
        return TabularEnv(self.model)

    def _step(self, state: Any, next_state: Any) -> tuple[float, float]:
        model, span = self.model, self.model.outcomes(self._number(state), 0)
        chances = model.probabilities[span] * (model.next_states[span] == self._number(next_state))
        return float(chances.sum()), float(chances @ model.rewards[span])

    def _number(self, state: Any) -> int:
        if isinstance(state, int | np.integer):
            return whole_number("state", state, 0, self.model.n_states - 1)
        return self.model.encode(state)
