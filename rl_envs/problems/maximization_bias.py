"""The small MDP on which Q-learning overestimates."""

from rl_envs.caching import cached_model
from rl_envs.checks import whole_number
from rl_envs.env import TabularEnv
from rl_envs.layouts import GraphLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

MAX_ACTIONS = 10_000
POSITIONS = {"A": (2, 0), "B": (1, 0), "left end": (0, 0), "right end": (3, 0)}
FROM_A = {"left": [(1.0, "B", 0)], "right": [(1.0, "right end", 0)]}
# (probability, next state, mean reward, spread of the reward)
FROM_B = [(1.0, "left end", -0.1, 1.0)]


@entry_point
def make(*, actions: int = 10, render_mode: str | None = None) -> TabularEnv:
    """Maximisation bias.

    ## Description
    Going left from A loses 0.1 on average, but the largest of B's noisy estimates makes it look good. γ = 1.

    ## States
    0 is A, the start, and 1 is B. States 2 and 3 are the left and right ends.

    ## Actions
    In A, 0 goes left to B and 1 goes right to the end; the others are masked and act as 0. In B every action
    ends the episode.

    ## Rewards
    N(-0.1, 1) on leaving B, otherwise 0.

    ## Arguments
    - `actions`: how many B has, from 2 to 10,000. The book gives no number; 10 reproduces its figure.

    ## Source
    Sutton and Barto, Example 6.7.
    """
    return TabularEnv(_model(whole_number("actions", actions, 2, MAX_ACTIONS)), render_mode)


@cached_model
def _model(actions: int) -> TabularModel:
    return TabularModel.from_dynamics(
        POSITIONS,
        [*FROM_A, *map(str, range(2, actions))],
        lambda state, action: FROM_B if state == "B" else FROM_A.get(action),
        start="A",
        terminal=["left end", "right end"],
        layout=GraphLayout(tuple(POSITIONS.values())),
    )
