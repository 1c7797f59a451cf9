"""A robot that feels only the walls beside it."""

import inspect
from typing import Any

from rl_envs.belief import BeliefWrapper
from rl_envs.checks import number
from rl_envs.env import TabularEnv
from rl_envs.grids import plain_grid
from rl_envs.maps import MapSource, read_map
from rl_envs.problems import entry_point

MAP = """
    .......
    .##.##.
    .##.##.
    .##G##.
"""


@entry_point
def make(
    *,
    layout: MapSource | None = None,
    sensor_noise: float = 0.05,
    slip: float = 0.0,
    gamma: float = 0.95,
    render_mode: str | None = None,
) -> TabularEnv:
    """The partially observed grid.

    ## Description
    A robot does not know where it starts, and senses only which of its four sides have a wall. The three
    corridors feel alike, but the way is down in one and up in the other two, so memory pays.

    ## States
    Hidden: `row * width + column`. There are 16 observations: bit `a` is set when the robot senses a wall in
    the direction of action `a`.

    ## Actions
    0 up, 1 right, 2 down, 3 left. A blocked move stays put.

    ## Rewards
    -1 a step.

    ## Arguments
    - `layout`: another [map](#maps), of up to 250,000 cells. With no `S`, the robot starts in any open cell.
    - `sensor_noise`: the chance that each of the four readings is wrong.
    - `slip`: the chance that a move goes sideways, half to each side.
    - `gamma`: the discount.

    ## Source
    Silver, lectures 1 and 2, on partial observability. The map is our own.
    """
    cells = read_map(MAP if layout is None else layout, needs=()).cells
    model = plain_grid(cells, gamma, slip=slip, sensor_noise=number("sensor_noise", sensor_noise, 0, 1))
    return TabularEnv(model, render_mode)


@entry_point
def make_with_belief(**arguments: Any) -> BeliefWrapper:
    """The partially observed grid, seen through its belief.

    ## Description
    `POMDPGrid-v0` inside a [`BeliefWrapper`](#beliefs). The belief is a Markov state, so an agent needs no
    memory of its own.

    ## States
    The observation is a float32 vector: the probability of each cell, given all that has happened.

    ## Actions
    As in `POMDPGrid-v0`.

    ## Rewards
    As in `POMDPGrid-v0`.

    ## Arguments
    As in `POMDPGrid-v0`.

    ## Source
    Silver, lecture 2, on belief states.
    """
    return BeliefWrapper(make(**arguments))


make_with_belief.__signature__ = inspect.signature(make)  # type: ignore[attr-defined]
