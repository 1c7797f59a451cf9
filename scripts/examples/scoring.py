"""What the examples share: the exact score of a policy, beside the best and the worst that make sense."""

from typing import NamedTuple

import gymnasium as gym
import numpy as np

from rl_agents import NeverEndsError, evaluate, solve, uniform_policy


class Score(NamedTuple):
    learned: float
    optimal: float
    random: float

    def __str__(self) -> str:
        learned = "never finishes" if self.learned == -np.inf else f"{self.learned:.3f}"
        return f"{learned} (optimal {self.optimal:.3f}, random {self.random:.3f})"


def score(env: gym.Env, policy: np.ndarray) -> Score:
    """Return expected returns from the start, solved for and not sampled."""
    try:
        learned = evaluate(env, policy).start_value
    except NeverEndsError:
        learned = -np.inf
    return Score(learned, solve(env).start_value, evaluate(env, uniform_policy(env)).start_value)
