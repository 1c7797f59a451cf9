"""Small problems and scripted episodes for the tests of the learning agents."""

import inspect

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import EpsilonGreedy
from rl_envs import Outcomes, TabularEnv, TabularModel


def each(kinds):
    """Parametrise over agents, keeping each agent's tests on one worker, which compiles it once."""
    cases = [pytest.param(kind, marks=pytest.mark.xdist_group(kind.__name__)) for kind in kinds]
    return pytest.mark.parametrize("kind", cases)


def takes(kind, setting):
    return setting in inspect.signature(kind).parameters


def table_of(agent):
    return agent.q if hasattr(agent, "q") else agent.v


class Blank(gym.Env):
    """Only spaces: the test plays the env's part."""

    def __init__(self, states=3, actions=2, observations=None):
        self.observation_space = gym.spaces.Discrete(states) if observations is None else observations
        self.action_space = gym.spaces.Discrete(actions)


class Scripted(EpsilonGreedy):
    """Has the probabilities of ε-greedy, and happens to draw these actions."""

    def __init__(self, actions, epsilon=0.5):
        super().__init__(epsilon)
        self.actions = list(actions)

    def choose(self, agent, state):
        return self.actions.pop(0)


def play(agent, start, steps, *, end="terminated"):
    """Give `agent` one episode of (reward, next_state) steps. `end` may be "truncated", or None."""
    agent.reset(start)
    for t, (reward, next_state) in enumerate(steps, start=1):
        last = t == len(steps)
        agent.step(next_state, reward, last and end == "terminated", last and end == "truncated")
    return agent


def small_world(seed=0, time_limit=12):
    """Four states and an end, with random moves, two masked actions, γ = 0.9 and a time limit that bites."""
    rng = np.random.default_rng(seed)
    P = rng.dirichlet([2, 2, 2, 2, 1.5], size=(5, 3))
    # One action in each state is clearly best, so that the greedy policy settles early.
    means = rng.permuted(np.tile([-1.0, 0.0, 2.0], (5, 1)), axis=1)
    legal = np.ones((5, 3), dtype=bool)
    legal[0, means[0].argmax()] = legal[2, means[2].argmin()] = False
    outcomes = Outcomes(*np.indices(P.shape), P, means[..., None] + rng.uniform(-1, 1, P.shape))
    model = TabularModel.from_outcomes(5, 3, outcomes, terminal=[4], legal=legal, gamma=0.9)
    return gym.wrappers.TimeLimit(TabularEnv(model), time_limit)


def leaning_policy(env):
    """Return a policy that is far from uniform and takes every legal action."""
    weights = env.unwrapped.model.legal * np.array([4.0, 1.0, 2.0])
    return weights / weights.sum(axis=1, keepdims=True)


def assert_unbiased(estimates, exact, *, precision):
    """Assert that independent runs average to `exact` within five standard errors, each below `precision`."""
    estimates = np.array(estimates)
    errors = estimates.std(axis=0, ddof=1) / np.sqrt(len(estimates))
    assert errors.max() < precision
    np.testing.assert_array_less(np.abs(estimates.mean(axis=0) - exact), 5 * errors + 1e-9)
