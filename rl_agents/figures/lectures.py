"""The examples of Silver's first two lectures."""

import gymnasium as gym

from rl_agents.figures import pictures
from rl_agents.figures.numbers import exact
from rl_agents.figures.style import Drawn, panels
from rl_agents.planning import MarkovRewardProcess, evaluate, solve, uniform_policy


def maze() -> Drawn:
    """Lecture 1."""
    env = gym.make("Maze-v0")
    model, best = pictures.model_of(env), solve(env)

    figure, (left, right) = panels(1, 2)
    pictures.arrows(left, env, best.policy, "Optimal policy")
    pictures.values(right, env, best.v, "Optimal values", decimals=0)
    for cell, word in {(2, 0): "Start", (6, 7): "Exit"}.items():
        pictures.write(left, cell[0] - 0.3, cell[1], word, size=9)
    published = {(2, 0): -16, (1, 6): -9, (5, 1): -24, (6, 7): -1}
    return figure, [
        *(exact(f"v* at {cell}", best.v[model.encode(cell)], value) for cell, value in published.items()),
        exact("Random policy, from the start", evaluate(env, uniform_policy(env)).start_value, -1188),
    ]


def student_mrp() -> Drawn:
    """Lecture 2."""
    env = gym.make("StudentChain-v0")
    model = pictures.model_of(env)
    expected = {
        0.9: {"C1": -5.012729, "C2": 0.942655, "C3": 4.087021, "Pub": 1.908392, "FB": -7.637608},
        1.0: {"C1": -1016 / 81, "C2": 118 / 81, "C3": 350 / 81, "Pub": 65 / 81, "FB": -1826 / 81},
    }
    figure, axes = panels(1, 2, (11, 4.7))
    numbers = []
    for ax, (gamma, known) in zip(axes, expected.items(), strict=True):
        v = MarkovRewardProcess(env, gamma=gamma).values()
        pictures.scene(ax, env, f"γ = {gamma:g}", v=v, value_range=(-23, 10))
        numbers += [exact(f"v({s}), γ = {gamma:g}", v[model.encode(s)], known[s]) for s in known]
    sample = MarkovRewardProcess(env, gamma=0.5).discounted_return(["C1", "C2", "C3", "Pass", "Sleep"])
    return figure, [*numbers, exact("Return of C1 C2 C3 Pass Sleep, γ = 0.5", sample, -2.25)]


def student_mdp() -> Drawn:
    """Lecture 2."""
    env = gym.make("StudentMDP-v0")
    model, random, best = pictures.model_of(env), evaluate(env, uniform_policy(env)), solve(env)

    figure, (left, right) = panels(1, 2, (11, 4.7))
    pictures.scene(left, env, "Random policy", v=random.v, q=random.q, value_range=(-4, 10))
    pictures.scene(right, env, "Optimal policy", v=best.v, q=best.q, policy=best.policy, value_range=(-4, 10))
    expected = {"C1": (-17 / 13, 6), "C2": (35 / 13, 8), "C3": (96 / 13, 10), "FB": (-30 / 13, 6)}
    pub = best.q[model.encode("C3"), model.action_names.index("Pub")]
    return figure, [
        *(exact(f"v({s}), random policy", random.v[model.encode(s)], expected[s][0]) for s in expected),
        *(exact(f"v*({s})", best.v[model.encode(s)], expected[s][1]) for s in expected),
        exact("q*(C3, Pub), which the slide gives as 8.4", pub, 9.4),
    ]
