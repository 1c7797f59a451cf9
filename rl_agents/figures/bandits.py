"""Chapter 2: multi-armed bandits."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from rl_agents.figures.numbers import exact, positive, sampled, share
from rl_agents.figures.style import COLOURS, GREY, Drawn, finish, level, panels
from rl_agents.learning import UCB, GradientBandit, SimpleBandit
from rl_agents.spaces import Env
from rl_agents.studies import compare
from rl_envs.arrays import Floats

BEST_OF_TEN = 1.538753
"""The mean of the largest of ten draws from N(0, 1)."""
_PULLS_A_BATCH = 250_000


def epsilon_greedy(runs: int, seed: int) -> Drawn:
    """Figure 2.2."""
    agents = {f"ε = {epsilon}": partial(SimpleBandit, epsilon=epsilon) for epsilon in (0.1, 0.01, 0)}
    rewards, optimal, _ = _testbed(agents, _ten_arms, runs, seed)

    figure, (left, right) = panels(1, 2, (10, 4.6))
    level(left, BEST_OF_TEN, "Best arm")
    _draw(left, rewards, ylabel="Average reward", ylim=(0, 1.6))
    _draw(right, optimal, ylabel="Optimal action", ylim=(0, 1), percent=True)
    numbers = []
    for name, reward, reward_error, best, best_error in [
        ("ε = 0.1", 1.359, 0.009, 0.802, 0.005),
        ("ε = 0.01", 1.308, 0.010, 0.591, 0.008),
        ("ε = 0", 1.039, 0.010, 0.359, 0.008),
    ]:
        numbers += [
            sampled(f"Final reward, {name}", rewards[name].final, reward, error=reward_error),
            share(f"Final share of optimal pulls, {name}", optimal[name].final, best, error=best_error),
        ]
    return figure, numbers


def drifting_arms(runs: int, seed: int) -> Drawn:
    """Exercise 2.5."""
    constant, average = "Constant step size, α = 0.1", "Sample averages"
    agents = {constant: partial(SimpleBandit, alpha=0.1), average: partial(SimpleBandit)}
    rewards, optimal, regrets = _testbed(agents, _equal_arms, runs, seed, pulls=10_000)

    figure, (left, right) = panels(1, 2, (10, 4.6))
    # After t steps the means are draws from N(0, 0.01² t).
    best = BEST_OF_TEN * 0.01 * np.sqrt(np.arange(10_000))
    left.plot(best, "--", color=GREY, linewidth=1, label="Best arm")
    _draw(left, rewards, ylabel="Average reward", ylim=(0, 1.6), legend="upper left", block=50)
    _draw(right, optimal, ylabel="Optimal action", ylim=(0, 1), percent=True, block=50)
    return figure, [
        sampled(
            "Final mean of the best arm", rewards[average].final + regrets[average].final, best[-10:].mean()
        ),
        positive("Final regret saved by α = 0.1", regrets[average].final - regrets[constant].final),
        positive(
            "Share of optimal pulls gained by α = 0.1", optimal[constant].final - optimal[average].final
        ),
    ]


def upper_confidence(runs: int, seed: int) -> Drawn:
    """Figure 2.4."""
    ucb, greedy = "UCB, c = 2", "ε-greedy, ε = 0.1"
    agents = {ucb: partial(UCB, c=2), greedy: partial(SimpleBandit, epsilon=0.1)}
    rewards, optimal, regrets = _testbed(agents, _ten_arms, runs, seed)

    figure, ax = panels()
    level(ax, BEST_OF_TEN, "Best arm")
    _draw(ax, rewards, ylabel="Average reward", ylim=(-0.1, 1.6))
    # UCB tries each arm once, then takes the best of ten rewards. Half of a reward's variance is its arm's.
    spike = BEST_OF_TEN / np.sqrt(2)
    return figure, [
        exact(
            "UCB's optimal pulls among its first ten", optimal[ucb].early[:, :10].sum() / runs, 1, runs=runs
        ),
        sampled("UCB's spike at step 11", rewards[ucb].early[:, 10], spike),
        sampled("Final reward, ε = 0.1", rewards[greedy].final, 1.359, error=0.009),
        positive("Final regret saved by UCB", regrets[greedy].final - regrets[ucb].final),
    ]


def gradient_bandit(runs: int, seed: int) -> Drawn:
    """Figure 2.5."""
    agents = {
        f"α = {alpha}, {word} baseline": partial(GradientBandit, alpha=alpha, baseline=word == "with")
        for word in ("with", "without")
        for alpha in (0.1, 0.4)
    }
    _, optimal, _ = _testbed(agents, partial(_ten_arms, centre=4.0), runs, seed)

    figure, ax = panels()
    _draw(ax, optimal, ylabel="Optimal action", ylim=(0, 1), percent=True, columns=2)
    slow, fast, slow_without, fast_without = optimal.values()
    return figure, [
        share("Share of optimal first pulls", slow.early[:, 0], 0.1),
        positive("Final share gained by the baseline, α = 0.1", slow.final - slow_without.final),
        positive("Final share gained by the baseline, α = 0.4", fast.final - fast_without.final),
        positive(
            "Final share gained by α = 0.1 over 0.4, no baseline", slow_without.final - fast_without.final
        ),
    ]


class Pulls(NamedTuple):
    """What is kept of one agent's (runs, pulls) table."""

    curve: Floats
    """The mean over runs at each pull."""
    early: Floats
    """Each run's first 20 pulls."""
    final: Floats
    """Each run's mean over its last ten."""


def _testbed(
    agents: Mapping[str, Any], bandit: Callable[[int], Env], runs: int, seed: int, pulls: int = 1000
) -> list[dict[str, Pulls]]:
    """Return rewards, optimal pulls and regrets, with a new bandit each run. Batches keep memory small."""
    parts: dict[str, dict[str, list[Any]]] = {
        measure: {name: [] for name in agents} for measure in ("returns", "optimal_pulls", "pull_regrets")
    }
    problems = np.random.default_rng(seed).integers(2**53, size=runs)
    for batch in np.array_split(problems, -(-runs * pulls // _PULLS_A_BATCH)):
        study = compare(
            agents,
            lambda run, *, batch=batch: bandit(batch[run]),
            runs=len(batch),
            steps=pulls,
            seed=batch[0],
            progress=False,
        )
        for measure, by_name in parts.items():
            for name, table in study[measure].items():
                by_name[name].append((table.sum(axis=0), table[:, :20].copy(), table[:, -10:].mean(axis=1)))

    def joined(batches: list[Any]) -> Pulls:
        sums, early, final = zip(*batches, strict=True)
        return Pulls(np.sum(sums, axis=0) / runs, np.concatenate(early), np.concatenate(final))

    return [{name: joined(batches) for name, batches in by_name.items()} for by_name in parts.values()]


def _ten_arms(problem: int, centre: float = 0.0) -> Env:
    return gym.make("Bandit-v0", means=np.random.default_rng(problem).normal(centre, 1, 10))


def _equal_arms(problem: int) -> Env:
    return gym.make("Bandit-v0", means=[0] * 10, drift=0.01)


def _draw(
    ax: Axes, measure: Mapping[str, Pulls], legend: str = "lower right", block: int = 1, **settings: Any
) -> None:
    """Draw each agent's curve, with one point for each `block` of steps."""
    for (name, pulls), colour in zip(measure.items(), COLOURS, strict=False):
        means = pulls.curve.reshape(-1, block).mean(axis=1)
        ax.plot(block * np.arange(1, len(means) + 1), means, color=colour, linewidth=1.2, label=name)
    ax.margins(x=0.015)
    finish(ax, xlabel="Steps" if block == 1 else f"Steps, in blocks of {block}", legend=legend, **settings)
