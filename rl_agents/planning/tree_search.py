"""Monte Carlo tree search."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.agent import Agent
from rl_agents.choices import best_action, greedy_policy, random_action
from rl_agents.part import Setting, within
from rl_agents.planning.inputs import mdp_of
from rl_agents.training.world import World
from rl_envs.arrays import Floats
from rl_envs.checks import whole_number

if TYPE_CHECKING:
    import gymnasium as gym

MAX_SIMULATIONS = 1_000_000
MAX_DEPTH = 100_000


class MCTS(Agent):
    """Monte Carlo tree search with upper confidence bounds, UCT (Section 8.11).

    Before each real step it runs `simulations` episodes of up to `depth` steps in the env's model. Within the
    tree, A = argmax_a Q(s, a) + c R √(ln N(s) / N(s, a)), where R is the range of the returns seen so far.
    Beyond it, actions are random. Q(s, a) is the mean of the simulated returns.

    The tree has one node for each state, however that is reached, and is kept from step to step.
    """

    simulations = Setting(lambda name, value: whole_number(name, value, 1, MAX_SIMULATIONS))
    c = within(0)

    def __init__(
        self,
        env: "gym.Env[Any, Any]",
        *,
        simulations: int = 200,
        depth: int = 100,
        c: float = 1.0,
        **common: Any,
    ) -> None:
        model = mdp_of(env)
        super().__init__(env, **common)
        self.simulations, self.c = simulations, c
        depth = whole_number("depth", depth, 1, MAX_DEPTH)
        self.simulator = World(model, model.rewards, depth, always_draws=False)
        self.simulator.rng = np.random.default_rng(self.rng.integers(2**63))
        self.q = np.zeros(model.legal.shape)
        self.counts = np.zeros(model.legal.shape, dtype=np.int64)
        self.in_tree = np.zeros(self.n_states, dtype=bool)
        self.lowest = self.highest = 0.0
        self.path = np.zeros((depth, 2), dtype=np.int64)
        self.path_rewards = np.zeros(depth)
        self.scores = np.zeros(self.n_actions)

    @property
    def policy(self) -> Floats:
        """The policy that is greedy among the actions that the search has tried."""
        tried = self.counts > 0
        return greedy_policy(self.q, np.where(tried.any(axis=1, keepdims=True), tried, self.legal))

    @property
    def v(self) -> Floats:
        return (self.policy * self.q).sum(axis=1)

    def choose(self, state: int) -> int:
        self.in_tree[state] = True
        for _ in range(self.simulations):
            self.simulate(state)
        return self.greedy(state)

    def simulate(self, state: int) -> None:
        """Selection, expansion, a rollout, and the backup."""
        self.simulator.reset(state)
        steps = selected = 0
        in_tree, terminated, truncated = True, False, False
        while not (terminated or truncated):
            if in_tree:
                action = self.select(state)
                self.path[steps, 0], self.path[steps, 1] = state, action
                # Counted at once, so that a simulation that comes round again tries something else.
                self.counts[state, action] += 1
                selected += 1
                in_tree, self.in_tree[state] = self.in_tree[state], True
            else:
                action = random_action(self.legal[state], self.rng)
            state, self.path_rewards[steps], terminated, truncated = self.simulator.step(action)
            steps += 1
        self.back_up(steps, selected, 0.0 if terminated else self.q[state, self.greedy(state)])

    def select(self, state: int) -> int:
        """Return an untried action, or else the one with the highest upper confidence bound."""
        total = 0
        for action in range(self.n_actions):
            total += self.counts[state, action]
        width = self.c * (self.highest - self.lowest) * math.sqrt(math.log(max(total, 1)))
        for action in range(self.n_actions):
            count = self.counts[state, action]
            self.scores[action] = self.q[state, action] + width / math.sqrt(count) if count else math.inf
        return best_action(self.scores, self.legal[state], self.rng)

    def back_up(self, steps: int, selected: int, g: float) -> None:
        for t in range(selected):
            self.counts[self.path[t, 0], self.path[t, 1]] -= 1
        for t in range(steps - 1, -1, -1):
            g = self.path_rewards[t] + self.gamma * g
            if t < selected:
                state, action = self.path[t, 0], self.path[t, 1]
                self.counts[state, action] += 1
                self.q[state, action] += (g - self.q[state, action]) / self.counts[state, action]
                self.lowest, self.highest = min(self.lowest, g), max(self.highest, g)

    def greedy(self, state: int) -> int:
        """Return the tried action of the highest mean return, or any legal one if none has been tried."""
        for action in range(self.n_actions):
            self.scores[action] = self.q[state, action] if self.counts[state, action] else -math.inf
        return best_action(self.scores, self.legal[state], self.rng)
