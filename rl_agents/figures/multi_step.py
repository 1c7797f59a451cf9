"""Chapters 7 and 12: n-step methods and eligibility traces, on the 19-state random walk."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from rl_agents.figures.numbers import KeyNumber, exact, positive, sampled
from rl_agents.figures.style import Drawn, finish, panels
from rl_agents.learning import LambdaReturn, NStepTD, TDLambda
from rl_agents.studies import compare
from rl_envs.arrays import Floats

Sweep: TypeAlias = dict[float, dict[float, Floats]]
"""Each run's error, by n or λ and then by α."""

ALPHAS = [0, 0.01, 0.025, 0.05, 0.075, *(twentieths / 20 for twentieths in range(2, 21))]
STEPS = [2**power for power in range(10)]
LAMBDAS = [0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1]
TOP = 0.55


def n_step_td(runs: int, seed: int) -> Drawn:
    """Figure 7.2."""
    errors = _sweep(NStepTD, "n", STEPS, runs, seed)

    figure, ax = panels()
    _draw(ax, "", "n", errors)
    best = {1: (0.8, 0.347), 2: (0.6, 0.280), 4: (0.35, 0.267), 8: (0.25, 0.282)}
    return figure, [exact("Error at α = 0", errors[1][0][0], 0.3**0.5), *_at_best_alphas("n", errors, best)]


def lambda_return(runs: int, seed: int) -> Drawn:
    """Figure 12.3."""
    errors, n_step = _sweep(LambdaReturn, "lam", LAMBDAS, runs, seed), _sweep(NStepTD, "n", STEPS, runs, seed)

    figure, (left, right) = panels(1, 2, (11, 5), sharey=True)
    _draw(left, "Offline λ-return", "λ", errors)
    _draw(right, "n-step TD", "n", n_step)
    best = {0: (0.8, 0.347), 0.4: (0.75, 0.275), 0.8: (0.35, 0.262), 0.9: (0.25, 0.289)}
    return figure, [*_at_best_alphas("λ", errors, best), _same("λ = 0 and n = 1", errors[0], n_step[1])]


def td_lambda(runs: int, seed: int) -> Drawn:
    """Figure 12.6."""
    errors, forward = (_sweep(method, "lam", LAMBDAS, runs, seed) for method in (TDLambda, LambdaReturn))

    figure, (left, right) = panels(1, 2, (11, 5), sharey=True)
    _draw(left, "TD(λ)", "λ", errors)
    _draw(right, "Offline λ-return", "λ", forward)
    best = {0: (0.8, 0.347), 0.4: (0.7, 0.276), 0.8: (0.3, 0.267), 0.9: (0.2, 0.298)}
    return figure, [
        *_at_best_alphas("λ", errors, best),
        _same("the two methods at λ = 0", errors[0], forward[0]),
        positive("Extra error of TD(λ), λ = 0.8, α = 0.6", errors[0.8][0.6] - forward[0.8][0.6]),
    ]


def _sweep(method: Any, setting: str, values: Iterable[float], runs: int, seed: int) -> Sweep:
    """Average the error over the first ten episodes. Each curve stops on leaving the chart, or it may diverge."""
    env = gym.make("RandomWalk-v0", states=19)
    errors: Sweep = {value: {} for value in values}
    for value, curve in errors.items():
        for alpha in ALPHAS:
            agent = partial(method, alpha=alpha, **{setting: value})
            study = compare(
                {"": agent}, env, runs=runs, episodes=10, checkpoints=10, seed=seed, progress=False
            )
            curve[alpha] = study.errors[""].mean(axis=1)
            if curve[alpha].mean() > TOP:
                break
    return errors


def _at_best_alphas(symbol: str, errors: Sweep, best: Mapping[Any, tuple[float, float]]) -> list[KeyNumber]:
    return [
        sampled(
            f"Error, {symbol} = {value}, α = {alpha}",
            errors[value][alpha],
            error,
            reference_runs=50,
            slack=0.0005,
        )
        for value, (alpha, error) in best.items()
    ]


def _same(what: str, first: Mapping[float, Floats], second: Mapping[float, Floats]) -> KeyNumber:
    gap = max(np.abs(first[alpha] - second[alpha]).max() for alpha in first.keys() & second.keys())
    return exact(f"Largest gap between {what}", gap, 0, decimals=12, runs=len(first[0]))


def _draw(ax: Axes, title: str, symbol: str, errors: Sweep) -> None:
    colours = colormaps["viridis"](np.linspace(0, 0.88, len(errors)))
    for (value, curve), colour in zip(errors.items(), colours, strict=True):
        alphas, means = np.array(list(curve)), np.mean(list(curve.values()), axis=1)
        ax.plot(alphas, means, color=colour, linewidth=1.8)
        best = means.argmin()
        ax.plot(alphas[best], means[best], "o", color=colour, markersize=4)
        ax.annotate(
            f"{symbol} = {value}",
            (alphas[best], means[best]),
            (0, -5),
            textcoords="offset points",
            ha="center",
            va="top",
            size=9,
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.5},
        )
    label = "RMS error over the first 10 episodes"
    finish(ax, title=title, xlabel="α", ylabel=label, xlim=(-0.05, 1), ylim=(0.24, TOP))
    ax.label_outer()
