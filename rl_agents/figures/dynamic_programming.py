"""Chapter 4: dynamic programming."""

import gymnasium as gym
import numpy as np

from rl_agents.figures import pictures
from rl_agents.figures.numbers import exact
from rl_agents.figures.style import AMBER, BLACK, BLUE, GREEN, RED, SIGNED, SKY, Drawn, blank, finish, panels
from rl_agents.planning import (
    IterativePolicyEvaluation,
    PolicyIteration,
    ValueIteration,
    evaluate,
    greedy_improvement,
    solve,
)


def policy_evaluation() -> Drawn:
    """Figure 4.1."""
    env = gym.make("SmallGridworld-v0")
    planner, tables = IterativePolicyEvaluation(env, tolerance=1e-9), {}
    for k in ("0", "1", "2", "3", "10"):
        while planner.sweeps < int(k):
            planner.sweep()
        tables[k] = planner.v
    tables["∞"] = planner.run().v
    greedy = {k: greedy_improvement(env, v, tolerance=1e-6) for k, v in tables.items()}

    figure, (top, bottom) = panels(2, 6, (13, 4.9))
    for above, below, (k, v) in zip(top, bottom, tables.items(), strict=True):
        pictures.values(above, env, v, f"k = {k}", decimals=0 if k == "∞" else 1, size=10, vmin=-22, vmax=0)
        pictures.arrows(below, env, greedy[k])
    top[0].set_ylabel("Values after k sweeps", size=11)
    bottom[0].set_ylabel("Greedy policy", size=11)
    loss = np.abs(evaluate(env, greedy["3"]).v - solve(env).v).max()
    return figure, [
        exact("v at (0, 1), k = 2", tables["2"][1], -1.75),
        exact("v at (0, 1), k = 3", tables["3"][1], -2.4375),
        exact("v at (0, 1), k = 10", tables["10"][1], -6.137970),
        exact("v at (0, 3), k = 10", tables["10"][3], -8.967316),
        exact("v at (0, 1), k = ∞", tables["∞"][1], -14),
        exact("v at (0, 3), k = ∞", tables["∞"][3], -22),
        exact("Loss of the greedy policy at k = 3", loss, 0),
    ]


def car_rental() -> Drawn:
    """Figure 4.2."""
    env, stay, cars = gym.make("CarRental-v0"), 5, np.arange(21)
    planner, moves = PolicyIteration(env, np.full(21 * 21, stay)), []
    while not planner.converged:
        moves.append(planner.policy.argmax(axis=1).reshape(21, 21) - stay)
        planner.sweep()
    v = planner.v.reshape(21, 21)

    figure = blank((11, 6.8))
    sites = {"xlabel": "Cars at the second site", "ylabel": "Cars at the first site"}
    ticks = {"xticks": [0, 10, 20], "yticks": [0, 10, 20]}
    for k, table in enumerate(moves):
        ax = figure.add_subplot(2, 3, k + 1, title=rf"$\pi_{k}$", aspect="equal", **sites, **ticks)
        mesh = ax.pcolormesh(cars, cars, table, cmap=SIGNED.resampled(11), vmin=-5.5, vmax=5.5)
    pictures.write(figure.axes[0], 10, 10, "No cars moved", size=11)
    figure.colorbar(mesh, ax=figure.axes, ticks=range(-5, 6), shrink=0.7, label="Cars moved, first to second")
    labels = {"title": "$v_*$", "xlabel": "Second site", "ylabel": "First site"}
    pictures.surface(figure, (2, 3, 6), cars, cars, v, zlim=(400, 650), zticks=[500, 600], **labels, **ticks)
    expected = {(0, 0): 421.4141, (10, 10): 574.9483, (20, 0): 554.9477, (20, 20): 636.9896}
    return figure, [
        exact("Improvements", planner.improvements, 4),
        *(exact(f"v* at {state}", v[state], value, decimals=4) for state, value in expected.items()),
        exact("Cars moved at (20, 0)", moves[-1][20, 0], 5),
        exact("Cars moved at (0, 20)", moves[-1][0, 20], -4),
    ]


def gambler() -> Drawn:
    """Figure 4.3."""
    env, capital = gym.make("Gambler-v0"), np.arange(1, 100)
    planner = ValueIteration(env, in_place=True, tolerance=1e-12)
    figure, (top, bottom) = panels(2, 1, (9, 6), sharex=True, height_ratios=[3, 2])
    for colour in (RED, AMBER, GREEN):
        planner.sweep()
        top.plot(capital, planner.v[capital], color=colour, label=f"Sweep {planner.sweeps}")
    v = planner.run().v
    optimal = greedy_improvement(env, v, tolerance=1e-9)[capital] > 0
    smallest = optimal.argmax(axis=1) + 1

    top.plot(capital, v[capital], color=BLACK, label="Final values")
    finish(top, ylabel="Chance of winning", ylim=(0, 1), legend="upper left")
    bottom.bar(capital, smallest, color=BLUE, label="Smallest optimal stake")
    bottom.plot(*(np.argwhere(optimal) + 1).T, ".", color=SKY, markersize=4, label="Every optimal stake")
    finish(
        bottom,
        xlabel="Capital",
        ylabel="Stake",
        xlim=(0, 100),
        xticks=[1, 25, 50, 75, 99],
        legend="upper left",
    )
    expected = {1: 0.00206562, 25: 0.16, 50: 0.4, 51: 0.40309844, 99: 0.96433297}
    return figure, [
        *(exact(f"v* at {s}", v[s], value, decimals=8) for s, value in expected.items()),
        *(
            exact(f"Stake at {s}", smallest[s - 1], stake)
            for s, stake in {25: 25, 50: 50, 51: 1, 75: 25}.items()
        ),
    ]
