"""Chapter 6: temporal-difference control."""

import math
from functools import partial
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np

from rl_agents.figures import pictures
from rl_agents.figures.numbers import PLOT_ACCURACY, KeyNumber, exact, runs_text, sampled, share
from rl_agents.figures.style import BLUE, COLOURS, GREY, RED, Drawn, finish, level, panels
from rl_agents.learning import DoubleQLearning, ExpectedSarsa, QLearning, Sarsa
from rl_agents.planning import solve
from rl_agents.studies import Scorer, compare
from rl_agents.training import train
from rl_envs.arrays import Floats

ALPHAS = [twentieths / 20 for twentieths in range(2, 21)]
_BLOCKS = 100
_Sweep: TypeAlias = dict[str, dict[float, Floats]]
"""Mean returns by method and α, as (runs, blocks)."""


def windy_gridworld(runs: int, seed: int) -> Drawn:
    """Example 6.5."""
    env = gym.make("WindyGridworld-v0")
    study = compare(
        {"Sarsa": partial(Sarsa, alpha=0.5)}, env, runs=runs, steps=8000, seed=seed, progress=False
    )
    lengths, best = study.lengths["Sarsa"], solve(env)

    figure, (left, right) = panels(1, 2, (10, 4.6))
    pictures.grid(left, env, "A shortest path")
    pictures.route(left, env, best.policy, BLUE, shift=0.25)
    left.set(xticks=range(10), xticklabels=pictures.layout_of(env).wind, xlabel="Upward wind")
    ends = np.pad(lengths.cumsum(axis=1), ((0, 0), (1, 0)))
    right.plot(ends[0], range(ends.shape[1]), color=RED, linewidth=2, zorder=3, label="One run")
    right.plot(ends[1:100].T, range(ends.shape[1]), color=GREY, alpha=0.3, lw=0.6)[0].set_label("Other runs")
    finish(
        right, title="Sarsa, α = 0.5, ε = 0.1", xlabel="Time steps", ylabel="Episodes", legend="upper left"
    )
    finished = np.isfinite(lengths).sum(axis=1)
    return figure, [
        exact("Shortest episode", -best.start_value, 15),
        sampled("Episodes in 8,000 steps", finished, 170, reference_runs=1, slack=170 * PLOT_ACCURACY),
    ]


def cliff_walking(runs: int, seed: int) -> Drawn:
    """Example 6.6. The book gives no α, and 0.5 reproduces its plot."""
    env = gym.make("Cliff-v0")
    agents: dict[str, Any] = {"Sarsa": partial(Sarsa, alpha=0.5), "Q-learning": partial(QLearning, alpha=0.5)}
    returns = compare(agents, env, runs=runs, episodes=500, seed=seed, progress=False).returns

    figure, (top, bottom) = panels(2, 1, (8, 6.8), height_ratios=[3, 4])
    pictures.grid(top, env, "Greedy routes after one run")
    pictures.write(top, 3, 5.5, "The cliff", size=12)
    for (name, make), colour, shift in zip(agents.items(), (BLUE, RED), (-0.25, 0.25), strict=True):
        agent = make(env, seed=seed)
        train(agent, env, episodes=500, seed=seed, progress=False)
        pictures.route(top, env, agent.policy, colour, shift=shift)
        bottom.plot(range(1, 501), returns[name].mean(axis=0), color=colour, linewidth=1.2, label=name)
    level(bottom, -13, "Optimum, without exploring")
    finish(
        bottom,
        xlabel="Episodes",
        ylabel="Return per episode",
        xlim=(0, 500),
        ylim=(-100, 0),
        legend="lower right",
    )
    late = {name: table[:, 100:].mean(axis=1) for name, table in returns.items()}
    return figure, [
        sampled("Return in episodes 101 to 500, Sarsa", late["Sarsa"], -27.9, error=0.5),
        sampled("Return in episodes 101 to 500, Q-learning", late["Q-learning"], -49.5, error=0.4),
        exact("Exact return of Q-learning's greedy route", Scorer(env).value(agent), -13, runs=1),
    ]


def step_sizes(runs: int, seed: int) -> Drawn:
    """Figure 6.3. `runs` counts the interim runs. Each 100 bring one long run, up to the book's 10."""
    methods = {"Sarsa": Sarsa, "Q-learning": QLearning, "Expected Sarsa": ExpectedSarsa}
    long_runs = min(10, math.ceil(runs / 100))
    interim, asymptotic = (
        {
            name: {alpha: _blocks(method, alpha, *size, seed) for alpha in ALPHAS}
            for name, method in methods.items()
        }
        for size in ((runs, 100, 1), (long_runs, 100_000, _BLOCKS))
    )

    figure, ax = panels(size=(9, 5.6))
    for results, dashes, span in ((asymptotic, "-", "100,000"), (interim, ":", "first 100")):
        for (name, tables), colour, marker in zip(results.items(), COLOURS, "vso", strict=False):
            means = [table.mean() for table in tables.values()]
            ax.plot(
                ALPHAS, means, dashes + marker, color=colour, markersize=4, label=f"{name}, {span} episodes"
            )
    ax.set(ylim=(-160, 0), xticks=ALPHAS[::2])
    finish(ax, xlabel="α", ylabel="Return per episode", legend="lower center", columns=2)
    dotted, solid = f"{runs_text(runs)} (book: 50,000)", f"{runs_text(long_runs)} (book: 10)"
    ax.set_title(f"At each α, dotted: {dotted}; solid: {solid}", size=10)
    return figure, _cliff_numbers(interim, asymptotic)


def _cliff_numbers(interim: _Sweep, asymptotic: _Sweep) -> list[KeyNumber]:
    read = {"slack": 160 * PLOT_ACCURACY}
    early: list[tuple[str, float, float, Any]] = [
        ("Sarsa", 0.5, -70.9, {"error": 0.7}),
        ("Q-learning", 0.5, -80.4, {"error": 0.9}),
        ("Expected Sarsa", 0.5, -55.8, {"error": 0.5}),
        ("Sarsa", 0.9, -69, read),
        ("Q-learning", 0.9, -73, read),
        ("Expected Sarsa", 1, -44, read),
    ]
    late: list[tuple[str, float, float, Any]] = [
        ("Sarsa", 0.1, -22, read),
        ("Sarsa", 0.5, -27, read),
        ("Q-learning", 1, -50.8, {}),
        ("Expected Sarsa", 1, -20.7077, {}),
    ]
    numbers = [
        sampled(f"Interim, {name}, α = {alpha}", interim[name][alpha][:, 0], value, **accuracy)
        for name, alpha, value, accuracy in early
    ]
    for name, alpha, value, accuracy in late:
        # Blocks of 1,000 episodes are as good as independent, once the learning is over.
        settled = asymptotic[name][alpha][:, _BLOCKS // 10 :]
        label = f"Asymptotic, {name}, α = {alpha}"
        numbers.append(sampled(label, settled.ravel(), value, runs=len(settled), **accuracy))
    return numbers


def _blocks(method: Any, alpha: float, runs: int, episodes: int, blocks: int, seed: int) -> Floats:
    """Return the mean return on the cliff in each block of each run. A study for each α saves memory."""
    study = compare(
        [partial(method, alpha=alpha)], "Cliff-v0", runs=runs, episodes=episodes, seed=seed, progress=False
    )
    (returns,) = study.returns.values()
    return returns.reshape(runs, blocks, -1).mean(axis=2)


def maximisation_bias(runs: int, seed: int) -> Drawn:
    """Figure 6.5."""
    agents = {"Q-learning": QLearning, "Double Q-learning": DoubleQLearning}
    study = compare(agents, "MaximizationBias-v0", runs=runs, episodes=300, seed=seed, progress=False)
    left = {name: actions == 0 for name, actions in study["first_actions"].items()}

    figure, ax = panels()
    for (name, table), colour in zip(left.items(), (RED, BLUE), strict=True):
        ax.plot(range(1, 301), table.mean(axis=0), color=colour, linewidth=2, label=name)
    level(ax, 0.05, "Optimal, with ε = 0.1")
    finish(
        ax, xlabel="Episodes", ylabel="Left actions from A", ylim=(0, 1), percent=True, legend="upper right"
    )
    single, double = left.values()
    return figure, [
        share("Share of left at episode 24, Q-learning", single[:, 23], 0.943, reference_runs=10_000),
        share("Share of left at episode 300, Q-learning", single[:, -1], 0.118, reference_runs=10_000),
        share("Share of left at episode 1, Double Q-learning", double[:, 0], 0.5),
        share("Share of left at episode 300, Double Q-learning", double[:, -1], 0.068, reference_runs=10_000),
    ]
