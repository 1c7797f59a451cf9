"""The student Markov decision process."""

from rl_envs.caching import cached_model
from rl_envs.env import TabularEnv
from rl_envs.layouts import GraphLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

ACTIONS = ("Study", "Facebook", "Quit", "Sleep", "Pub")
# (probability, next state, reward)
OUTCOMES = {
    ("C1", "Study"): [(1.0, "C2", -2)],
    ("C1", "Facebook"): [(1.0, "FB", -1)],
    ("C2", "Study"): [(1.0, "C3", -2)],
    ("C2", "Sleep"): [(1.0, "Sleep", 0)],
    ("C3", "Study"): [(1.0, "Sleep", 10)],
    ("C3", "Pub"): [(0.2, "C1", 1), (0.4, "C2", 1), (0.4, "C3", 1)],
    ("FB", "Facebook"): [(1.0, "FB", -1)],
    ("FB", "Quit"): [(1.0, "C1", 0)],
}
POSITIONS = {"C1": (0, 1), "C2": (1, 1), "C3": (2, 1), "FB": (0, 0), "Sleep": (2, 0)}


@entry_point
def make(*, gamma: float = 1.0, render_mode: str | None = None) -> TabularEnv:
    """The student MDP.

    ## Description
    The student now chooses. Studying throughout is optimal, and is worth 6 from the first class.

    ## States
    0 to 4: C1 (the start), C2, C3, FB and Sleep (terminal).

    ## Actions
    0 Study, 1 Facebook, 2 Quit, 3 Sleep, 4 Pub. Two are legal in each state; a masked action acts as the
    first of them.

    ## Rewards
    Study pays -2, but +10 from C3. Facebook pays -1, Pub +1, and Quit and Sleep 0.

    ## Arguments
    - `gamma`: the discount.

    ## Source
    Silver, lecture 2. The slide gives 8.4 for q*(C3, Pub); with the reward of +1 it is 9.4.
    """
    return TabularEnv(_model(gamma), render_mode)


@cached_model
def _model(gamma: float) -> TabularModel:
    return TabularModel.from_dynamics(
        POSITIONS,
        ACTIONS,
        lambda state, action: OUTCOMES.get((state, action)),
        start="C1",
        terminal=["Sleep"],
        gamma=gamma,
        layout=GraphLayout(tuple(POSITIONS.values())),
    )
