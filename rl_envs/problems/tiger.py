"""The tiger problem."""

import numpy as np

from rl_envs.caching import cached_model
from rl_envs.checks import number
from rl_envs.env import TabularEnv
from rl_envs.layouts import TigerLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point
from rl_envs.sensor import Sensor

# Rows are states and columns are actions.
REWARDS = [[-1, -100, 10], [-1, 10, -100]]


@entry_point
def make(*, accuracy: float = 0.85, gamma: float = 0.95, render_mode: str | None = None) -> TabularEnv:
    """The tiger problem.

    ## Description
    A tiger is behind one of two doors. Opening a door places it afresh, and the task never ends. It is best
    to listen until one side has been heard twice more than the other, which is worth 19.3714.

    ## States
    Hidden: 0 tiger left, 1 tiger right. The observations are 0 heard left, 1 heard right, and 2 nothing,
    which comes at the start and after a door is opened.

    ## Actions
    0 listen, 1 open left, 2 open right.

    ## Rewards
    -1 for listening, -100 for the tiger's door and +10 for the other.

    ## Arguments
    - `accuracy`: the chance of hearing the tiger on its true side.
    - `gamma`: the discount.

    ## Source
    Kaelbling, Littman and Cassandra, *Planning and acting in partially observable stochastic domains* (1998).
    """
    return TabularEnv(_model(number("accuracy", accuracy, 0, 1), gamma), render_mode)


@cached_model
def _model(accuracy: float, gamma: float) -> TabularModel:
    stays, placed_afresh = np.eye(2), np.full((2, 2), 0.5)
    heard = [[accuracy, 1 - accuracy, 0], [1 - accuracy, accuracy, 0]]
    nothing = [[0.0, 0.0, 1.0]] * 2
    return TabularModel.from_arrays(
        np.stack([stays, placed_afresh, placed_afresh], axis=1),
        REWARDS,
        sensor=Sensor([heard, nothing, nothing], nothing, ["heard left", "heard right", "nothing"]),
        gamma=gamma,
        labels=["tiger left", "tiger right"],
        action_names=["listen", "open left", "open right"],
        layout=TigerLayout(accuracy),
    )
