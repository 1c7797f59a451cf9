"""The random walks on which the book compares ways to predict."""

from string import ascii_uppercase

import numpy as np

from rl_envs.building import Outcomes
from rl_envs.caching import cached_model
from rl_envs.checks import check_size, number, whole_number
from rl_envs.env import TabularEnv
from rl_envs.layouts import GraphLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

MAX_STATES = 100_000


@entry_point
def make(
    *, states: int = 5, left_reward: float | None = None, reach: int = 1, render_mode: str | None = None
) -> TabularEnv:
    """The random walk.

    ## Description
    Start in the middle of a row and step left or right, with equal chances, until falling off an end. γ = 1.

    ## States
    1 to `states`, lettered from A if there are at most 26. States 0 and `states + 1` are the two ends.

    ## Actions
    Only 0: there is nothing to choose.

    ## Rewards
    +1 at the right end, `left_reward` at the left end, otherwise 0.

    ## Arguments
    - `states`: how many lie between the ends, up to 100,000.
    - `left_reward`: left out, it is the book's: 0 with five states and -1 with any other number.
    - `reach`: a step covers from 1 to this many states. Example 9.1 has `states=1000, reach=100`.

    ## Source
    Sutton and Barto, Examples 6.2 (5 states), 7.1 (19 states) and 9.1.
    """
    states = whole_number("states", states, 1, MAX_STATES)
    if left_reward is None:
        left_reward = 0.0 if states == 5 else -1.0
    model = _model(states, number("left_reward", left_reward), whole_number("reach", reach, 1, states))
    return TabularEnv(model, render_mode)


@cached_model
def _model(states: int, left_reward: float, reach: int) -> TabularModel:
    check_size(states + 2, 1, outcomes=states * 2 * reach)
    inner = np.arange(1, states + 1)[:, None]
    next_states = np.clip(inner + np.r_[-reach:0, 1 : reach + 1], 0, states + 1)
    rewards = np.select([next_states == 0, next_states == states + 1], [left_reward, 1.0])
    names = ascii_uppercase[:states] if states <= len(ascii_uppercase) else range(1, states + 1)
    return TabularModel.from_outcomes(
        states + 2,
        1,
        Outcomes(inner, 0, next_states, 1 / (2 * reach), rewards),
        start=(states + 1) // 2,
        terminal=[0, states + 1],
        labels=("left end", *names, "right end"),
        action_names=["step"],
        layout=GraphLayout(tuple((state, 0) for state in range(states + 2))),
    )
