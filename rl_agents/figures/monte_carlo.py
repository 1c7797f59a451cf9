"""Chapter 5: Monte Carlo methods."""

import copy
import math
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap

from rl_agents.figures import pictures
from rl_agents.figures.numbers import PLOT_ACCURACY, SIGMAS, KeyNumber, exact, sampled
from rl_agents.figures.style import (
    AMBER,
    BLUE,
    COLOURS,
    FOOTNOTE,
    GREEN,
    GREY,
    RED,
    SKY,
    Drawn,
    blank,
    finish,
    level,
    panels,
    signed,
)
from rl_agents.learning import (
    MonteCarloControl,
    MonteCarloES,
    MonteCarloPrediction,
    OffPolicyMonteCarloPrediction,
)
from rl_agents.planning import evaluate, solve
from rl_agents.studies import compare
from rl_agents.training import Trainer, train
from rl_envs.arrays import Floats

TOTALS, CARDS = np.arange(12, 22), np.arange(1, 11)
HANDS = {"Usable ace": 1, "No usable ace": 0}
STICK_ON_20 = np.pad(np.repeat(TOTALS < 20, 20), (0, 11)).astype(int)
"""Action 1 hits. Each total has 20 states, and the naturals and the end come last."""
LOWEST_STICKS = [[17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]]
"""The book's optimal policy, by usable ace and dealer's card."""
_EPISODES_A_STRETCH = 100_000
_TABLE_AXES = {
    "xlabel": "Dealer showing",
    "ylabel": "Player sum",
    "xticks": [1, 4, 7, 10],
    "xticklabels": ["A", "4", "7", "10"],
    "yticks": [12, 15, 18, 21],
}


def blackjack_prediction(seed: int) -> Drawn:
    """Figure 5.1."""
    env = gym.make("CourseBlackjack-v0")
    agent = MonteCarloPrediction(env, policy=STICK_ON_20, seed=seed)
    train(agent, env, episodes=10_000, seed=seed, progress=False)
    early = agent.v.copy()
    returns = train(agent, env, episodes=490_000, progress=False).returns

    figure = blank((8.4, 7.2))
    for row, (hand, ace) in enumerate(HANDS.items()):
        for column, (games, v) in enumerate({"10,000": early, "500,000": agent.v}.items(), start=1):
            _draw_values(figure, (2, 2, 2 * row + column), v, ace, f"{hand}, after {games} episodes")
    numbers = [sampled("Value of a game", returns, -0.350111146, runs=1)]
    for label, cards, value in [
        ("hard 21 against a 6", (21, 6, False), 0.9028),
        ("hard 20 against an ace", (20, 1, False), 0.1461),
        ("hard 16 against a 10", (16, 10, False), -0.6807),
        ("soft 13 against a 2", (13, 2, True), -0.2772),
    ]:
        state = pictures.model_of(env).encode(cards)
        # No return is larger than 1, which bounds their variance.
        error = np.sqrt((1 - value**2) / agent.updates[state])
        numbers.append(KeyNumber(f"Value of {label}", float(agent.v[state]), value, float(SIGMAS * error), 1))
    return figure, numbers


def blackjack_control(seed: int, episodes: int = 20_000_000) -> Drawn:
    """Figure 5.2. The book does not say how many episodes it took."""
    env = gym.make("CourseBlackjack-v0")
    agent = MonteCarloES(env, seed=seed)
    _play(Trainer(agent, env, seed=seed), episodes)
    best = solve(env)
    sticks, optimal = (_table(policy.argmax(axis=1) == 0) for policy in (agent.policy, best.policy))
    published = TOTALS[:, None, None] >= np.transpose(LOWEST_STICKS)

    figure = blank((8.4, 7.2))
    for row, (hand, ace) in enumerate(HANDS.items()):
        ax = figure.add_subplot(2, 2, 2 * row + 1, title=f"{hand}: policy", aspect="equal", **_TABLE_AXES)
        colours = ListedColormap([(AMBER, 0.55), (SKY, 0.55)])
        ax.pcolormesh(CARDS, TOTALS, sticks[..., ace], cmap=colours, edgecolor="white", linewidth=0.4)
        ax.set(xticks=CARDS, xticklabels=["A", *CARDS[1:]], yticks=TOTALS)
        pictures.write(ax, 20, 5.5, "STICK", size=13, weight="bold")
        pictures.write(ax, 14, 8.5, "HIT", size=13, weight="bold")
        if (wrong := np.argwhere((sticks != optimal)[..., ace])).size:
            ax.plot(CARDS[wrong[:, 1]], TOTALS[wrong[:, 0]], "x", color=RED, label="Not optimal")
            ax.legend(loc="upper right", fontsize=8)
        _draw_values(figure, (2, 2, 2 * row + 2), agent.v, ace, f"{hand}: values")
    figure.supxlabel(f"{episodes:,} episodes; the book gives no count", **FOOTNOTE)

    # Each of the 400 pairs starts about as many episodes, and no return is larger than 1. That bounds the
    # standard error of the gap between two action values, and a gap below it may get the wrong sign.
    resolution = SIGMAS * math.sqrt(2 / (episodes / 400))
    gaps, wrong = _table(np.ptp(best.q, axis=1)), sticks != published
    return figure, [
        exact("Optimal value of a game", best.start_value, -0.043113105, decimals=9),
        exact("States where the exact policy is not the book's", (optimal != published).sum(), 0),
        KeyNumber(
            "States where the learned policy is not", int(wrong.sum()), 0, int((gaps < resolution).sum()), 1
        ),
        KeyNumber("Largest loss from a learned action", float(np.max(gaps * wrong)), 0, resolution, 1),
    ]


def importance_sampling(runs: int, seed: int) -> Drawn:
    """Figure 5.3."""
    env, true_value, variance = gym.make("CourseBlackjack-v0"), -0.2772041918, 10.156213
    start = pictures.model_of(env).encode(13, 2, True)
    estimator = partial(OffPolicyMonteCarloPrediction, policy=STICK_ON_20, starts=[start])
    study = compare(
        {"Ordinary": partial(estimator, weighted=False), "Weighted": partial(estimator, weighted=True)},
        env,
        runs=runs,
        episodes=10_000,
        seed=seed,
        checkpoints=[*range(1, 10), *np.geomspace(10, 10_000, 46).round().astype(int)],
        measures={"estimate": lambda agent: agent.v[start]},
        progress=False,
    )
    estimates, episodes = study["estimate"], study.checkpoints
    errors = {name: (table - true_value) ** 2 for name, table in estimates.items()}

    figure, ax = panels()
    for (name, table), colour in zip(errors.items(), COLOURS, strict=False):
        ax.semilogx(episodes, table.mean(axis=0), color=colour, label=f"{name} importance sampling")
    ax.plot(episodes, variance / episodes, "--", color=GREY, linewidth=1, label="Ordinary, exact: 10.16 / n")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    finish(ax, xlabel="Episodes", ylabel="Mean square error", ylim=(-0.1, 5), legend="upper right")
    last_error, reading = variance / 10_000, 5 * PLOT_ACCURACY
    return figure, [
        exact("Exact value of the state", evaluate(env, STICK_ON_20).v[start], true_value, decimals=10),
        *(
            sampled(f"Final estimate, {name.lower()}", estimates[name][:, -1], true_value)
            for name in estimates
        ),
        # The square of a Gaussian error has √2 times its mean as its spread.
        sampled(
            "Final square error, ordinary", errors["Ordinary"][:, -1], last_error, spread=2**0.5 * last_error
        ),
        sampled(
            "Square error at episode 7, weighted",
            errors["Weighted"][:, 6],
            0.6,
            reference_runs=100,
            slack=reading,
        ),
    ]


def infinite_variance(runs: int, seed: int, episodes: int = 100_000_000) -> Drawn:
    """Figure 5.4."""
    env = gym.make("InfiniteVariance-v0")
    estimator = partial(OffPolicyMonteCarloPrediction, env, policy=[0, 0], first_visit=True)
    marks = np.unique(np.geomspace(1, episodes, 600).round().astype(int))
    seeds = np.random.default_rng(seed).integers(2**53, size=runs)
    agents = [estimator(weighted=False, seed=each) for each in seeds]
    trainers = [
        Trainer(agent, copy.deepcopy(env), seed=each) for agent, each in zip(agents, seeds, strict=True)
    ]
    estimates = []
    # A study would keep every episode's return. Compiled runs release the GIL, so threads use every core.
    with ThreadPoolExecutor() as pool:
        for more in np.diff(marks, prepend=0):
            list(pool.map(partial(_play, episodes=more), trainers))
            estimates.append([agent.v[0] for agent in agents])

    figure, ax = panels()
    ax.set_prop_cycle(color=colormaps["tab10"](range(10)))
    ax.semilogx(marks, estimates, linewidth=1.2)
    level(ax, 1, "True value, and the weighted estimate once a return counts")
    finish(
        ax,
        xlabel="Episodes",
        ylabel="Estimate by ordinary importance sampling",
        ylim=(0, 3),
        legend="upper right",
    )

    # No tolerance suits an infinite variance, so the ordinary estimate is held to its definition.
    ordinary, weighted = estimator(weighted=False, seed=seed), estimator(weighted=True, seed=seed)
    history = train(ordinary, env, episodes=10_000, seed=seed, progress=False)
    train(weighted, env, episodes=10_000, seed=seed, progress=False)
    by_definition = float(np.mean(2.0**history.lengths * history.returns))
    return figure, [
        exact("Exact value of always going left", evaluate(env, [0, 0]).start_value, 1),
        exact("Weighted estimate after 10,000 episodes", weighted.v[0], 1, decimals=12, runs=1),
        exact("Ordinary estimate then, beside the mean of 2^T G", ordinary.v[0], by_definition, 9, runs=1),
        sampled("Share of episodes that count", history.returns, 0.05 / (1 - 0.45), runs=1),
    ]


def racetrack(seed: int, steps: int = 60_000_000) -> Drawn:
    """Exercise 5.12. As it asks, the routes are driven without noise."""
    figure, axes = panels(1, 2, (9.4, 6.6), width_ratios=[17 / 32, 32 / 30])
    numbers = []
    for ax, track in zip(axes, ("left", "right"), strict=True):
        env, calm = gym.make("Racetrack-v0", track=track), gym.make("Racetrack-v0", track=track, noise=0)
        # Discounting tames the variance that crashes add to the returns. The score is undiscounted.
        agent = MonteCarloControl(env, alpha=0.01, gamma=0.9, seed=seed)
        train(agent, env, steps=steps, seed=seed, progress=False)
        learned, best = evaluate(env, agent.policy).start_value, solve(env).start_value

        pictures.grid(ax, env, f"Return {signed(learned, 2)}; optimum {signed(best, 2)}", letters=False)
        starts = np.flatnonzero(pictures.model_of(env).start)
        for place, colour in zip((0, 0.4, 0.8), (BLUE, RED, GREEN), strict=True):
            pictures.route(ax, calm, agent.policy, colour, start=starts[int(place * len(starts))])
        if track == "left":
            numbers.append(exact("Optimal return, left track", best, -11.832974))
        # The book has no figure to compare with. The goal is to come within a tenth of the optimum.
        numbers.append(
            KeyNumber(f"Exact return of the learned policy, {track} track", learned, best, -best / 10, 1)
        )
    figure.supxlabel(
        f"{steps:,} steps on each track. Returns are exact, with noise; routes are without.", **FOOTNOTE
    )
    return figure, numbers


def _play(trainer: Trainer, episodes: int) -> None:
    """Train without keeping the history, which would fill the memory."""
    for done in range(0, episodes, _EPISODES_A_STRETCH):
        trainer.advance(sys.maxsize, min(_EPISODES_A_STRETCH, episodes - done))


def _table(by_state: Any) -> Any:
    """Return the book's 200 states by total, dealer's card and usable ace."""
    return by_state[:200].reshape(10, 10, 2)


def _draw_values(figure: Any, place: tuple[int, int, int], v: Floats, ace: int, title: str) -> None:
    heights = {"zlim": (-1, 1), "zticks": [-1, 0, 1]}
    pictures.surface(figure, place, CARDS, TOTALS, _table(v)[..., ace], title=title, **heights, **_TABLE_AXES)
