"""Chapter 3: finite Markov decision processes."""

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from rl_agents.figures import pictures
from rl_agents.figures.numbers import KeyNumber, exact
from rl_agents.figures.style import BLUE, Drawn, panels
from rl_agents.planning import evaluate, solve, uniform_policy
from rl_agents.spaces import Env
from rl_envs.arrays import Floats

RANDOM_VALUES = [
    [3.3, 8.8, 4.4, 5.3, 1.5],
    [1.5, 3.0, 2.3, 1.9, 0.5],
    [0.1, 0.7, 0.7, 0.4, -0.4],
    [-1.0, -0.4, -0.4, -0.6, -1.2],
    [-1.9, -1.3, -1.2, -1.4, -2.0],
]
OPTIMAL_VALUES = [
    [22.0, 24.4, 22.0, 19.4, 17.5],
    [19.8, 22.0, 19.8, 17.8, 16.0],
    [17.8, 19.8, 17.8, 16.0, 14.4],
    [16.0, 17.8, 16.0, 14.4, 13.0],
    [14.4, 16.0, 14.4, 13.0, 11.7],
]


def random_policy() -> Drawn:
    """Figure 3.2."""
    env = gym.make("Gridworld-v0", layout="5x5")
    v = evaluate(env, uniform_policy(env)).v

    figure, (left, right) = panels(1, 2)
    _draw_jumps(left, env)
    pictures.values(right, env, v, "Values of the random policy, γ = 0.9", size=15)
    return figure, [exact("v(A)", v[1], 8.7893, decimals=4), _largest_gap(v, RANDOM_VALUES)]


def optimal_policy() -> Drawn:
    """Figure 3.5."""
    env = gym.make("Gridworld-v0", layout="5x5")
    best = solve(env)

    figure, (left, middle, right) = panels(1, 3, (10, 4))
    _draw_jumps(left, env)
    pictures.values(middle, env, best.v, "Optimal values, γ = 0.9")
    pictures.arrows(right, env, best.policy, "Optimal policies")
    return figure, [exact("v*(A)", best.v[1], 10 / (1 - 0.9**5)), _largest_gap(best.v, OPTIMAL_VALUES)]


def _largest_gap(v: Floats, published: list[list[float]]) -> KeyNumber:
    return exact("Largest gap from the 25 published values", np.abs(v - np.ravel(published)).max(), 0, 1)


def _draw_jumps(ax: Axes, env: Env) -> None:
    pictures.grid(ax, env, "The gridworld")
    arrow = {"arrowstyle": "-|>", "color": BLUE, "lw": 2, "shrinkA": 12, "shrinkB": 14}
    for letter, (source, target, reward) in zip("AB", pictures.layout_of(env).jumps, strict=True):
        for (row, column), text in (source, letter), (target, f"{letter}’"):
            pictures.write(ax, row, column, text, size=16, weight="bold")
        ax.annotate("", target[::-1], source[::-1], arrowprops=arrow)
        pictures.write(ax, 1, source[1] + 0.08, f"{reward:+g}", size=13, color=BLUE, ha="left")
