"""Which figures there are. A chapter's module loads only when one of its figures is wanted."""

import inspect
from collections.abc import Callable
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any, NamedTuple


class UnknownFigureError(ValueError):
    """No figure has this name."""


class Entry(NamedTuple):
    title: str
    location: str
    """The module and the function, as "bandits:epsilon_greedy"."""
    effort: float = 1
    """The work, relative to other figures. The longest start first."""
    runs: int | None = None
    """How many runs it makes by default. None if it is exact, or a single run."""
    book_runs: int | None = None
    """How many the book made, where it says."""

    @property
    def chapter(self) -> str:
        return self.location.partition(":")[0]

    @property
    def function(self) -> Callable[..., Any]:
        """Returns the figure and its key numbers."""
        return resolve_name(f"rl_agents.figures.{self.location}")

    def arguments(self, runs: int | None, seed: int) -> dict[str, int | None]:
        """Return those of the two that the function takes."""
        taken = inspect.signature(self.function).parameters
        return {name: value for name, value in {"runs": runs, "seed": seed}.items() if name in taken}


FIGURES = {
    "maze": Entry("Silver's maze", "lectures:maze"),
    "student-mrp": Entry("The student Markov reward process", "lectures:student_mrp"),
    "student-mdp": Entry("The student Markov decision process", "lectures:student_mdp"),
    "2.2": Entry("ε-greedy on the ten-armed testbed", "bandits:epsilon_greedy", 3, 2000, 2000),
    "exercise-2.5": Entry("Tracking arms that drift", "bandits:drifting_arms", 6, 2000),
    "2.4": Entry("Upper-confidence-bound action selection", "bandits:upper_confidence", 2, 2000, 2000),
    "2.5": Entry("The gradient bandit and its baseline", "bandits:gradient_bandit", 4, 2000, 2000),
    "3.2": Entry("The values of the random policy", "gridworld:random_policy"),
    "3.5": Entry("Optimal solutions to the gridworld", "gridworld:optimal_policy"),
    "4.1": Entry("Iterative policy evaluation", "dynamic_programming:policy_evaluation"),
    "4.2": Entry("Policy iteration on Jack's car rental", "dynamic_programming:car_rental", 2),
    "4.3": Entry("Value iteration on the gambler's problem", "dynamic_programming:gambler"),
    "5.1": Entry("The values of sticking on 20 in blackjack", "monte_carlo:blackjack_prediction"),
    "5.2": Entry("Blackjack by Monte Carlo with exploring starts", "monte_carlo:blackjack_control", 3),
    "5.3": Entry("Ordinary and weighted importance sampling", "monte_carlo:importance_sampling", 2, 100, 100),
    "5.4": Entry("Importance sampling with infinite variance", "monte_carlo:infinite_variance", 60, 10, 10),
    "exercise-5.12": Entry("Monte Carlo control on the racetrack", "monte_carlo:racetrack", 10),
    "example-6.2": Entry(
        "TD(0) and Monte Carlo on the random walk", "td_prediction:random_walk", 6, 100, 100
    ),
    "6.2": Entry("Batch TD(0) and batch Monte Carlo", "td_prediction:batch_updating", 4, 100, 100),
    "example-6.5": Entry("Sarsa in the windy gridworld", "td_control:windy_gridworld", 1, 30, 1),
    "example-6.6": Entry("Sarsa and Q-learning on the cliff", "td_control:cliff_walking", 1, 500),
    "6.3": Entry("TD control on the cliff, by step size", "td_control:step_sizes", 100, 2000, 50_000),
    "6.5": Entry("Maximisation bias", "td_control:maximisation_bias", 5, 10_000, 10_000),
    "7.2": Entry("n-step TD on the 19-state random walk", "multi_step:n_step_td", 12, 100, 100),
    "8.2": Entry("Dyna-Q in a maze", "dyna:dyna_maze", 1, 30, 30),
    "12.3": Entry("The offline λ-return beside n-step TD", "multi_step:lambda_return", 24, 100, 100),
    "12.6": Entry("TD(λ) beside the offline λ-return", "multi_step:td_lambda", 22, 100, 100),
}
"""Every figure by name, in the order of the syllabus."""


def find(name: str) -> str:
    """Return the key of `FIGURES` that `name` stands for, such as "example-6.6" for "Example 6.6"."""
    key = "-".join(str(name).lower().split()).removeprefix("figure-")
    if key in FIGURES:
        return key
    close = [known for known in FIGURES if key in known.split("-")] or get_close_matches(key, FIGURES)
    hint = f"did you mean {' or '.join(close)}?" if close else f"choose from {', '.join(FIGURES)}"
    raise UnknownFigureError(f"there is no figure {name!r}; {hint}")


def heading(name: str) -> str:
    """Return "Figure 2.2: ..." or "Example 6.6: ...". The lectures' figures have only their titles."""
    kind, _, number = name.rpartition("-")
    title = FIGURES[name].title
    return f"{kind.capitalize() or 'Figure'} {number}: {title}" if number[0].isdigit() else title
