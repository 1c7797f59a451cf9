"""Chapters 7 and 12: n-step methods and eligibility traces, on the 19-state random walk."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from rl_agents.figures.numbers import KeyNumber, exact, positive, sampled
from rl_agents.figures.style import Drawn, finish, panels
from rl_agents.figures.td_prediction import walk_errors
from rl_agents.learning import LambdaReturn, NStepTD, TDLambda
from rl_envs.arrays import Floats, frozen


class Family(NamedTuple):
    """A method, and the setting that has a curve for each of its `values`."""

    title: str
    method: Any
    setting: str
    symbol: str
    values: tuple[float, ...]


LAMBDAS = (0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1)
N_STEP = Family("n-step TD", NStepTD, "n", "n", tuple(2**power for power in range(10)))
FORWARD = Family("Offline λ-return", LambdaReturn, "lam", "λ", LAMBDAS)
BACKWARD = Family("TD(λ)", TDLambda, "lam", "λ", LAMBDAS)
ALPHAS = [0, 0.01, 0.025, 0.05, 0.075, *(twentieths / 20 for twentieths in range(2, 21))]
TOP = 0.55


def n_step_td(runs: int, seed: int) -> Drawn:
    """Figure 7.2."""
    figure, ax = panels(size=(9, 5.6))
    _draw(ax, N_STEP, runs, seed)
    ax.set_title("")
    best = {1: (0.8, 0.347), 2: (0.6, 0.280), 4: (0.35, 0.267), 8: (0.25, 0.282)}
    untrained = exact("Error at α = 0", errors(N_STEP, 1, 0, runs, seed)[0], 0.3**0.5)
    return figure, [untrained, *_at_best_alphas(N_STEP, best, runs, seed)]


def lambda_return(runs: int, seed: int) -> Drawn:
    """Figure 12.3."""
    figure, (left, right) = panels(1, 2, (12, 5.6), sharey=True)
    _draw(left, FORWARD, runs, seed)
    _draw(right, N_STEP, runs, seed)
    best = {0: (0.8, 0.347), 0.4: (0.75, 0.275), 0.8: (0.35, 0.262), 0.9: (0.25, 0.289)}
    gaps = [errors(FORWARD, 0, alpha, runs, seed) - errors(N_STEP, 1, alpha, runs, seed) for alpha in ALPHAS]
    return figure, [
        *_at_best_alphas(FORWARD, best, runs, seed),
        exact("Largest gap between λ = 0 and n = 1", np.abs(gaps).max(), 0, decimals=12, runs=runs),
    ]


def td_lambda(runs: int, seed: int) -> Drawn:
    """Figure 12.6."""

    def gap(lam: float, alpha: float) -> Floats:
        return errors(BACKWARD, lam, alpha, runs, seed) - errors(FORWARD, lam, alpha, runs, seed)

    figure, (left, right) = panels(1, 2, (12, 5.6), sharey=True)
    _draw(left, BACKWARD, runs, seed)
    _draw(right, FORWARD, runs, seed)
    best = {0: (0.8, 0.347), 0.4: (0.7, 0.276), 0.8: (0.3, 0.267), 0.9: (0.2, 0.298)}
    largest = np.abs([gap(0, alpha) for alpha in ALPHAS]).max()
    return figure, [
        *_at_best_alphas(BACKWARD, best, runs, seed),
        exact("Largest gap between the two methods at λ = 0", largest, 0, decimals=12, runs=runs),
        positive("Extra error of TD(λ), λ = 0.8, α = 0.6", gap(0.8, 0.6)),
    ]


@lru_cache(maxsize=1024)
def errors(family: Family, value: float, alpha: float, runs: int, seed: int) -> Floats:
    """Return each run's mean error over ten episodes. It is kept, since the three figures share curves."""
    agent = partial(family.method, alpha=alpha, **{family.setting: value})
    (table,) = walk_errors({"": agent}, gym.make("RandomWalk-v0", states=19), runs, 10, seed).values()
    return frozen(table[:, 1:].mean(axis=1))


def _curve(family: Family, value: float, runs: int, seed: int) -> list[float]:
    """Return the mean error at each α, until it leaves the chart. Beyond that it may diverge."""
    means = []
    for alpha in ALPHAS:
        means.append(errors(family, value, alpha, runs, seed).mean())
        if means[-1] > TOP:
            break
    return means


def _at_best_alphas(
    family: Family, best: Mapping[Any, tuple[float, float]], runs: int, seed: int
) -> list[KeyNumber]:
    return [
        sampled(
            f"Error, {family.symbol} = {value}, α = {alpha}",
            errors(family, value, alpha, runs, seed),
            error,
            reference_runs=50,
            slack=0.0005,
        )
        for value, (alpha, error) in best.items()
    ]


def _draw(ax: Axes, family: Family, runs: int, seed: int) -> None:
    colours = colormaps["turbo"](np.linspace(0.03, 0.97, len(family.values))) * [0.85, 0.85, 0.85, 1]
    for value, colour in zip(family.values, colours, strict=True):
        means = _curve(family, value, runs, seed)
        best: dict[str, Any] = {"marker": "o", "markevery": [np.argmin(means)], "markersize": 5}
        ax.plot(ALPHAS[: len(means)], means, color=colour, linewidth=1.8, label=f"{value}", **best)
    label = "RMS error over the first 10 episodes"
    finish(ax, title=family.title, xlabel="α", ylabel=label, xlim=(0, 1), ylim=(0.24, TOP))
    ax.legend(
        title=family.symbol, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, handlelength=1.5
    )
    ax.label_outer()
