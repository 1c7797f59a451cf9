"""Behaviour policies: how an agent turns its action values into actions."""

from copy import deepcopy
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.choices import (
    best_action,
    best_value,
    count_legal,
    expectation,
    greedy_share,
    legal_share,
    random_action,
    sample_action,
    softmax,
)
from rl_agents.part import Part
from rl_agents.schedules import Schedule, current, scheduled
from rl_agents.tables import policy_table
from rl_envs.arrays import Floats

if TYPE_CHECKING:
    from rl_agents.bases.control import ControlAgent


class Exploration(Part):
    """A policy derived from an agent's action values. A subclass writes `fill`; the rest are short cuts."""

    def fill(self, agent: "ControlAgent", state: int, probabilities: Floats) -> None:
        """Write the probability of each action in `state` into `probabilities`."""
        raise NotImplementedError

    def choose(self, agent: "ControlAgent", state: int) -> int:
        """Return an action for `state`."""
        self.fill(agent, state, agent.probabilities)
        return sample_action(agent.probabilities, agent.rng)

    def expected_value(self, agent: "ControlAgent", state: int) -> float:
        """Return Σ_a π(a | state) Q(state, a)."""
        self.fill(agent, state, agent.probabilities)
        return expectation(agent.action_values(state), agent.probabilities, agent.legal[state])

    def copy_for(self, agent: "ControlAgent") -> Self:
        """Return the copy that `agent` keeps, so that agents given the same part stay apart."""
        return deepcopy(self)


class EpsilonGreedy(Exploration):
    """With probability ε any legal action, the greedy ones included; otherwise a greedy one (Section 2.2)."""

    epsilon = scheduled(0, 1)

    def __init__(self, epsilon: float | Schedule = 0.1) -> None:
        self.epsilon = epsilon

    def choose(self, agent: "ControlAgent", state: int) -> int:
        if agent.rng.random() < self.epsilon_in(agent, state):
            return random_action(agent.legal[state], agent.rng)
        return best_action(agent.action_values(state), agent.legal[state], agent.rng)

    def fill(self, agent: "ControlAgent", state: int, probabilities: Floats) -> None:
        epsilon, values, legal = self.epsilon_in(agent, state), agent.action_values(state), agent.legal[state]
        exploring = epsilon / max(1, count_legal(legal))
        for action in range(len(values)):
            greedy = (1 - epsilon) * greedy_share(values, legal, action)
            probabilities[action] = exploring + greedy if legal[action] else 0.0

    def expected_value(self, agent: "ControlAgent", state: int) -> float:
        epsilon, values, legal = self.epsilon_in(agent, state), agent.action_values(state), agent.legal[state]
        total = 0.0
        for action in range(len(values)):
            total += values[action] if legal[action] else 0.0
        return epsilon / count_legal(legal) * total + (1 - epsilon) * best_value(values, legal)

    def epsilon_in(self, agent: "ControlAgent", state: int) -> float:
        return current(self.epsilon, agent.visits_to(state) + 1, agent.episodes + 1)


class Greedy(EpsilonGreedy):
    """Always an action of the largest value: ε-greedy with ε = 0."""

    def __init__(self) -> None:
        super().__init__(0.0)


class Softmax(Exploration):
    """Boltzmann exploration: each legal action in proportion to exp(Q(S, a) / temperature)."""

    temperature = scheduled(0, above=True)

    def __init__(self, temperature: float | Schedule = 1.0) -> None:
        self.temperature = temperature

    def fill(self, agent: "ControlAgent", state: int, probabilities: Floats) -> None:
        temperature = current(self.temperature, agent.visits_to(state) + 1, agent.episodes + 1)
        softmax(agent.action_values(state), agent.legal[state], temperature, probabilities)


class FixedPolicy(Exploration):
    """Follows (S, A) probabilities or (S,) actions whatever the values are. The default is uniform."""

    def __init__(self, policy: ArrayLike | None = None) -> None:
        self.table = None if policy is None else np.array(policy)

    def fill(self, agent: "ControlAgent", state: int, probabilities: Floats) -> None:
        for action in range(len(probabilities)):
            probabilities[action] = legal_share(self.table[state], agent.legal[state], action)  # type: ignore[index]

    def copy_for(self, agent: "ControlAgent") -> Self:
        return type(self)(policy_table(agent, "the behaviour policy", self.table))
