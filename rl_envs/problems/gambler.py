"""The gambler's problem."""

import numpy as np

from rl_envs.building import Outcomes
from rl_envs.caching import cached_model
from rl_envs.checks import number, whole_number
from rl_envs.env import TabularEnv
from rl_envs.layouts import GamblerLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

MAX_GOAL = 4_096


@entry_point
def make(*, heads: float = 0.4, goal: int = 100, render_mode: str | None = None) -> TabularEnv:
    """The gambler's problem.

    ## Description
    Stake part of the capital on each toss of a coin, until reaching the goal or ruin. A state's value is the
    chance of winning from it. γ = 1.

    ## States
    The capital, from 0 to `goal`. Both ends are terminal; episodes start anywhere between.

    ## Actions
    Action `a` stakes `a + 1`, up to the capital or what is missing from the goal, whichever is less. A masked
    action acts as the largest legal stake. There is no stake of 0, which would never end the game.

    ## Rewards
    +1 on reaching the goal, otherwise 0.

    ## Arguments
    - `heads`: the chance of winning a toss.
    - `goal`: the capital that wins, up to 4,096.

    ## Source
    Sutton and Barto, Example 4.3.
    """
    model = _model(number("heads", heads, 0, 1), whole_number("goal", goal, 2, MAX_GOAL))
    return TabularEnv(model, render_mode)


@cached_model
def _model(heads: float, goal: int) -> TabularModel:
    capital, stakes = np.arange(goal + 1), np.arange(1, goal // 2 + 1)
    largest = np.minimum(capital, goal - capital)
    legal = stakes <= largest[:, None]
    states, actions = np.nonzero(legal)
    next_states = states[:, None] + stakes[actions, None] * [1, -1]
    return TabularModel.from_outcomes(
        goal + 1,
        len(stakes),
        Outcomes(states[:, None], actions[:, None], next_states, [heads, 1 - heads], next_states == goal),
        terminal=[0, goal],
        legal=legal,
        fallback=np.maximum(largest - 1, 0),
        action_names=[f"stake {stake}" for stake in stakes],
        layout=GamblerLayout(goal, heads),
    )
