"""Behaviour policies: how an agent turns its action values into actions."""

from typing import TYPE_CHECKING

from rl_agents.choices import best_action, best_value, count_legal, random_action
from rl_agents.part import Part
from rl_agents.schedules import Schedule, current, scheduled
from rl_envs.arrays import Floats

if TYPE_CHECKING:
    from rl_agents.values import ActionValueAgent


class Exploration(Part):
    """A policy derived from an agent's action values."""

    def choose(self, agent: "ActionValueAgent", state: int) -> int:
        """Return an action for `state`."""
        raise NotImplementedError

    def fill(self, agent: "ActionValueAgent", state: int, probabilities: Floats) -> None:
        """Write the probability of each action in `state` into `probabilities`."""
        raise NotImplementedError


class EpsilonGreedy(Exploration):
    """With probability ε any legal action, the greedy ones included; otherwise a greedy one (Section 2.2)."""

    epsilon = scheduled(0, 1)

    def __init__(self, epsilon: float | Schedule = 0.1) -> None:
        self.epsilon = epsilon

    def choose(self, agent: "ActionValueAgent", state: int) -> int:
        if agent.rng.random() < current(self.epsilon, agent.visits_to(state) + 1, agent.episodes + 1):
            return random_action(agent.legal[state], agent.rng)
        return best_action(agent.action_values(state), agent.legal[state], agent.rng)

    def fill(self, agent: "ActionValueAgent", state: int, probabilities: Floats) -> None:
        epsilon = current(self.epsilon, agent.visits_to(state) + 1, agent.episodes + 1)
        values, legal = agent.action_values(state), agent.legal[state]
        best, ties = best_value(values, legal), 0
        for action in range(len(values)):
            ties += 1 if legal[action] and values[action] == best else 0
        exploring = epsilon / count_legal(legal)
        greedy = exploring + (1 - epsilon) / max(ties, 1)
        for action in range(len(values)):
            probabilities[action] = (
                (greedy if values[action] == best else exploring) if legal[action] else 0.0
            )
