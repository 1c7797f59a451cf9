"""The student Markov chain, with its rewards."""

from rl_envs.caching import cached_model
from rl_envs.env import TabularEnv
from rl_envs.layouts import GraphLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

SUCCESSORS: dict[str, dict[str, float]] = {
    "C1": {"C2": 0.5, "FB": 0.5},
    "C2": {"C3": 0.8, "Sleep": 0.2},
    "C3": {"Pass": 0.6, "Pub": 0.4},
    "Pass": {"Sleep": 1.0},
    "Pub": {"C1": 0.2, "C2": 0.4, "C3": 0.4},
    "FB": {"FB": 0.9, "C1": 0.1},
}
REWARDS = {"C1": -2, "C2": -2, "C3": -2, "Pass": 10, "Pub": 1, "FB": -1}
POSITIONS = {
    "C1": (0, 1),
    "C2": (1, 1),
    "C3": (2, 1),
    "Pass": (3, 1),
    "Pub": (1, 2),
    "FB": (0, 0),
    "Sleep": (2, 0),
}


@entry_point
def make(*, gamma: float = 1.0, render_mode: str | None = None) -> TabularEnv:
    """The student Markov reward process.

    ## Description
    A student drifts between three classes, Facebook and the pub until falling asleep.

    ## States
    0 to 6: C1 (the start), C2, C3, Pass, Pub, FB and Sleep (terminal).

    ## Actions
    Only 0: there is nothing to choose.

    ## Rewards
    Paid on leaving a state: -2 for a class, +10 for Pass, +1 for Pub and -1 for FB.

    ## Arguments
    - `gamma`: the discount.

    ## Source
    Silver, lecture 2.
    """
    return TabularEnv(_model(gamma), render_mode)


@cached_model
def _model(gamma: float) -> TabularModel:
    return TabularModel.from_dynamics(
        POSITIONS,
        ["next"],
        lambda state, _: [(chance, to, REWARDS[state]) for to, chance in SUCCESSORS[state].items()],
        start="C1",
        terminal=["Sleep"],
        gamma=gamma,
        layout=GraphLayout(tuple(POSITIONS.values()), rewards_on_states=True),
    )
