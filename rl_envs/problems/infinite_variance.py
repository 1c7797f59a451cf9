"""The one-state problem on which ordinary importance sampling has infinite variance."""

from rl_envs.caching import cached_model
from rl_envs.env import TabularEnv
from rl_envs.layouts import GraphLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

# (probability, next state, reward)
OUTCOMES = {"left": [(0.9, "s", 0), (0.1, "end", 1)], "right": [(1.0, "end", 0)]}


@entry_point
def make(*, render_mode: str | None = None) -> TabularEnv:
    """Infinite variance.

    ## Description
    Always going left is worth 1. Estimated from a policy that tosses a coin, the returns of ordinary
    importance sampling have infinite variance. γ = 1.

    ## States
    0, and the terminal state 1.

    ## Actions
    0 left, which loops with probability 0.9 and otherwise ends; 1 right, which ends.

    ## Rewards
    +1 when going left ends the episode, otherwise 0.

    ## Arguments
    None.

    ## Source
    Sutton and Barto, Example 5.5.
    """
    return TabularEnv(_model(), render_mode)


@cached_model
def _model() -> TabularModel:
    return TabularModel.from_dynamics(
        ["s", "end"],
        list(OUTCOMES),
        lambda _, action: OUTCOMES[action],
        start="s",
        terminal=["end"],
        layout=GraphLayout(((0, 0), (1, 0))),
    )
