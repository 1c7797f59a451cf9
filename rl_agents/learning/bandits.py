"""Multi-armed bandits (Chapter 2). One pull is an episode; with more states, each has its own arms."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.agent import Agent
from rl_agents.bases.control import ControlAgent
from rl_agents.bases.values import ActionValueAgent
from rl_agents.choices import best_action, greedy_share, sample_action, softmax
from rl_agents.errors import finite
from rl_agents.exploration import Exploration
from rl_agents.part import flag, within
from rl_agents.schedules import AVERAGE, Schedule, current, scheduled
from rl_agents.spaces import Env
from rl_agents.tables import same_shape
from rl_envs.arrays import Bools, Floats


class SimpleBandit(ActionValueAgent):
    """Action-value estimates, by sample averages or a constant step size (Sections 2.4 and 2.5).

    Q(A) ← Q(A) + α [R − Q(A)]
    """

    def __init__(self, env: Env, *, alpha: float | Schedule = AVERAGE, **settings: Any) -> None:
        super().__init__(env, alpha=alpha, **settings)

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        self.move_q(state, action, reward)


class UpperConfidence(Exploration):
    """Takes the action with the largest Q(a) + c √(ln t / N(a)), untried ones first (Section 2.7)."""

    c = within(0)

    def __init__(self, c: float = 2.0) -> None:
        self.c = c
        self.bounds = np.zeros(0)

    def choose(self, agent: ControlAgent, state: int) -> int:
        self.find_bounds(agent, state)
        return best_action(self.bounds, agent.legal[state], agent.rng)

    def find_bounds(self, agent: ControlAgent, state: int) -> None:
        values, log_t = agent.action_values(state), math.log(agent.visits_to(state) + 1)
        for action in range(len(values)):
            n = agent.visits[state, action]
            self.bounds[action] = values[action] + self.c * math.sqrt(log_t / n) if n > 0 else math.inf

    def fill(self, agent: ControlAgent, state: int, probabilities: Floats) -> None:
        self.find_bounds(agent, state)
        for action in range(len(probabilities)):
            probabilities[action] = greedy_share(self.bounds, agent.legal[state], action)

    def copy_for(self, agent: ControlAgent) -> "UpperConfidence":
        copy = super().copy_for(agent)
        copy.bounds = np.zeros(agent.n_actions)
        return copy


class UCB(SimpleBandit):
    """Upper-confidence-bound action selection (Section 2.7).

    Q(A) ← Q(A) + α [R − Q(A)], where A = argmax_a [Q(a) + c √(ln t / N(a))]
    """

    def __init__(
        self,
        env: Env,
        *,
        c: float = 2.0,
        alpha: float | Schedule = AVERAGE,
        gamma: float | None = None,
        starts: ArrayLike | str | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(
            env, exploration=UpperConfidence(c), alpha=alpha, gamma=gamma, starts=starts, seed=seed
        )


class GradientBandit(Agent):
    """Stochastic gradient ascent on softmax preferences (Section 2.8).

    H(a) ← H(a) + α (R − R̄) (1[a = A] − π(a))

    `v` holds R̄, the average of the earlier rewards; at the first pull it is that pull's own.
    Without a `baseline` the update takes R̄ as 0.
    """

    alpha = scheduled(0)
    baseline = flag()
    preferences = same_shape()
    v = same_shape()

    def __init__(
        self, env: Env, *, alpha: float | Schedule = 0.1, baseline: bool = True, **settings: Any
    ) -> None:
        super().__init__(env, **settings)
        self.alpha, self.baseline = alpha, baseline
        self.preferences = np.zeros((self.n_states, self.n_actions))
        self.v = np.zeros(self.n_states)
        self.pi = np.zeros(self.n_actions)

    def choose(self, state: int) -> int:
        softmax(self.preferences[state], self.legal[state], 1.0, self.pi)
        return sample_action(self.pi, self.rng)

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        n = self.visits_to(state)
        average = self.v[state] if n > 1 else reward
        delta = reward - average if self.baseline else reward
        self.move_preferences(state, action, delta)
        self.v[state] = finite(average + (reward - average) / n)

    def move_preferences(self, state: int, action: int, delta: float) -> None:
        alpha = current(self.alpha, self.visits_to(state), self.episodes + 1)
        for other in range(self.n_actions):
            gradient = (1.0 if other == action else 0.0) - self.pi[other]
            self.preferences[state, other] = finite(self.preferences[state, other] + alpha * delta * gradient)

    @property
    def policy(self) -> Floats:
        """The softmax of the preferences."""
        return np.array([self.policy_in(state, legal) for state, legal in enumerate(self.legal)])

    def policy_in(self, state: int, legal: Bools) -> Floats:
        probabilities = np.zeros(self.n_actions)
        softmax(self.preferences[state], legal, 1.0, probabilities)
        return probabilities


class PosteriorSampling(Exploration):
    """Draws each action's mean from its posterior, and takes the action with the largest draw.

    The prior is N(`prior_mean`, `prior_std`²), and rewards have Gaussian noise of spread `reward_std`.
    """

    prior_mean = within()
    prior_std = within(0, above=True)
    reward_std = within(0, above=True)

    def __init__(self, prior_mean: float = 0.0, prior_std: float = 1.0, reward_std: float = 1.0) -> None:
        self.prior_mean, self.prior_std, self.reward_std = prior_mean, prior_std, reward_std

    def choose(self, agent: ControlAgent, state: int) -> int:
        values, draws = agent.action_values(state), agent.probabilities
        for action in range(len(values)):
            mean, spread = self.posterior(values[action], agent.visits[state, action])
            draws[action] = mean + spread * agent.rng.standard_normal()
        return best_action(draws, agent.legal[state], agent.rng)

    def posterior(self, average: float, n: int) -> tuple[float, float]:
        """Return the mean and spread of the posterior after `n` rewards with this average."""
        prior, data = 1 / (self.prior_std * self.prior_std), n / (self.reward_std * self.reward_std)
        return (prior * self.prior_mean + data * average) / (prior + data), 1 / math.sqrt(prior + data)

    def fill(self, agent: ControlAgent, state: int, probabilities: Floats) -> None:
        # The chance that each draw is the largest, by the midpoint rule over five spreads each way.
        values, legal, total = agent.action_values(state), agent.legal[state], 0.0
        for action in range(len(values)):
            mean, spread = self.posterior(values[action], agent.visits[state, action])
            probabilities[action] = 0.0
            for point in range(100 if legal[action] else 0):
                z = (point - 49.5) / 10
                mass = math.exp(-z * z / 2)
                for other in range(len(values)):
                    if legal[other] and other != action:
                        its_mean, its_spread = self.posterior(values[other], agent.visits[state, other])
                        mass *= math.erfc((its_mean - mean - spread * z) / (its_spread * math.sqrt(2))) / 2
                probabilities[action] += mass
            total += probabilities[action]
        for action in range(len(values)):
            probabilities[action] /= total


class ThompsonSampling(SimpleBandit):
    """Posterior sampling for Gaussian arms (Section 2.10; the course's lecture 9).

    Q(A) ← Q(A) + α [R − Q(A)], where A = argmax_a of a draw from the posterior of each q*(a)

    `q` holds the sample averages, from which `PosteriorSampling` forms the posteriors.
    """

    def __init__(
        self,
        env: Env,
        *,
        prior_mean: float = 0.0,
        prior_std: float = 1.0,
        reward_std: float = 1.0,
        gamma: float | None = None,
        starts: ArrayLike | str | None = None,
        seed: int | None = None,
    ) -> None:
        exploration = PosteriorSampling(prior_mean, prior_std, reward_std)
        super().__init__(
            env, exploration=exploration, initial=prior_mean, gamma=gamma, starts=starts, seed=seed
        )
