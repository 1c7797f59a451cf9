"""Chapter 6: temporal-difference prediction, on the five-state random walk."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import gymnasium as gym

from rl_agents.figures.numbers import PLOT_ACCURACY, KeyNumber, exact, positive, sampled
from rl_agents.figures.style import BLACK, BLUE, COLOURS, GREEN, GREY, RED, Drawn, finish, panels
from rl_agents.learning import TD0, BatchMonteCarlo, BatchTD, MonteCarloPrediction
from rl_agents.planning import MarkovRewardProcess
from rl_agents.spaces import Env
from rl_agents.studies import compare
from rl_agents.training import train
from rl_envs.arrays import Floats

_ERROR_AXES: dict[str, Any] = {
    "xlabel": "Episodes",
    "ylabel": "RMS error over the states",
    "xlim": (0, 100),
    "ylim": (0, 0.25),
}


def random_walk(runs: int, seed: int) -> Drawn:
    """Example 6.2."""
    env, states = gym.make("RandomWalk-v0"), list("ABCDE")
    true_values = MarkovRewardProcess(env).values()[1:-1]
    figure, (left, right) = panels(1, 2, (10, 4.8))
    for episodes, colour in {0: GREY, 1: RED, 10: GREEN, 100: BLUE}.items():
        agent = TD0(env, alpha=0.1, initial=0.5, seed=seed)
        train(agent, env, episodes=episodes, seed=seed, progress=False)
        left.plot(
            states,
            agent.v[1:-1],
            "o-",
            color=colour,
            label=f"After episode {episodes}" if episodes else "At first",
        )
    left.plot(states, true_values, "--", color=BLACK, label="True values")
    finish(
        left,
        title="One run of TD(0), α = 0.1",
        xlabel="State",
        ylabel="Value",
        ylim=(0, 1),
        legend="upper left",
    )

    td = {f"TD, α = {alpha}": partial(TD0, alpha=alpha) for alpha in (0.05, 0.1, 0.15)}
    every_visit = partial(MonteCarloPrediction, first_visit=False)
    monte_carlo = {
        f"MC, α = {alpha}": partial(every_visit, alpha=alpha) for alpha in (0.01, 0.02, 0.03, 0.04)
    }
    errors = _errors(td | monte_carlo, runs, seed)
    for names, colour in ((monte_carlo, RED), (td, BLUE)):
        for name, dashes in zip(names, ("-", "--", ":", "-."), strict=False):
            right.plot(errors[name].mean(axis=0), dashes, color=colour, label=name)
    finish(right, title="Error, averaged over runs", legend="upper right", **_ERROR_AXES)
    return figure, [
        exact("True value of A", true_values[0], 1 / 6),
        exact("Error at the start", errors["TD, α = 0.1"][0, 0], (1 / 18) ** 0.5),
        *(_final_error(name, errors, read) for name, read in zip(td, (0.035, 0.055, 0.07), strict=True)),
        # The book's four curves end between 0.08 and 0.11.
        *(_final_error(name, errors, 0.095, width=0.03) for name in monte_carlo),
    ]


def batch_updating(runs: int, seed: int) -> Drawn:
    """Figure 6.2."""
    errors = _errors({"Batch TD": BatchTD, "Batch MC": BatchMonteCarlo}, runs, seed)

    figure, ax = panels()
    for (name, table), colour in zip(errors.items(), COLOURS, strict=False):
        ax.plot(range(1, 101), table[:, 1:].mean(axis=0), color=colour, linewidth=2, label=name)
    finish(ax, legend="upper right", **_ERROR_AXES)
    return figure, [
        _final_error("Batch TD", errors, 0.035),
        _final_error("Batch MC", errors, 0.05),
        positive("Mean error saved by TD", (errors["Batch MC"] - errors["Batch TD"]).mean(axis=1)),
    ]


def walk_errors(
    agents: Mapping[str, Any], env: Env, runs: int, episodes: int, seed: int
) -> dict[str, Floats]:
    """Return each agent's RMS error in each run, at the start and after every episode."""
    true_values = MarkovRewardProcess(env).values()[1:-1].tolist()

    def error(agent: Any) -> float:
        return math.dist(agent.v[1:-1].tolist(), true_values) / math.sqrt(len(true_values))

    # A measure of our own is far cheaper than the study's, which also evaluates the agent's policy.
    marks: dict[str, Any] = {"checkpoints": range(episodes + 1), "measures": {"errors": error}}
    return compare(agents, env, runs=runs, episodes=episodes, seed=seed, progress=False, **marks)["errors"]


def _errors(agents: Mapping[str, Any], runs: int, seed: int) -> dict[str, Floats]:
    from_half = {name: partial(make, initial=0.5) for name, make in agents.items()}
    return walk_errors(from_half, gym.make("RandomWalk-v0"), runs, 100, seed)


def _final_error(name: str, errors: Mapping[str, Floats], read: float, width: float = 0.0) -> KeyNumber:
    slack = 0.25 * PLOT_ACCURACY + width / 2
    return sampled(f"Final error, {name}", errors[name][:, -1], read, reference_runs=100, slack=slack)
