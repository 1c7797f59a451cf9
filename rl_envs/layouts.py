"""The plain data in `model.layout`, from which a scene draws a problem. Rows count down from the top."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rl_envs.arrays import Floats, Ints

Cells: TypeAlias = NDArray[np.uint8]
Pair: TypeAlias = tuple[int, int]
Point: TypeAlias = tuple[float, float]

COMPASS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
DIAGONALS = {"up-right": (-1, 1), "down-right": (1, 1), "down-left": (1, -1), "up-left": (-1, -1)}


class Cell(IntEnum):
    """What a square of a map is."""

    OPEN = 0
    WALL = 1
    START = 2
    GOAL = 3
    """Entering it ends the episode. On a racetrack, the finish line."""
    PIT = 4
    """Like a goal, but a bad end."""
    CLIFF = 5
    """Stepping onto it sends the agent back to the start, and the episode goes on."""
    EXIT = 6
    """An open cell on the border. Stepping off the map from it ends the episode."""


class Jump(NamedTuple):
    """Every action in the cell `source` leads to the cell `target` and pays `reward`."""

    source: Pair
    target: Pair
    reward: float


@dataclass(frozen=True, eq=False)
class GridLayout:
    """All there is to a grid problem. Cell (row, column) is state `row * width + column`.

    Walls and cliffs are never occupied, and count as terminal. A map with an exit has one more state, the
    last, for having left.
    """

    cells: Cells
    """An (H, W) array of `Cell` values. With no start among them, episodes start in any open cell."""
    rewards: Floats
    """An (H, W) array: what entering each cell pays on top of `step_reward`."""
    step_reward: float = -1.0
    bump_reward: float | None = None
    """What a blocked move pays in place of `step_reward`, if that differs."""
    cliff_reward: float = -100.0
    """What a fall pays in place of `step_reward`."""
    slip: float = 0.0
    """The chance that a move goes at right angles to the one intended, half to each side."""
    moves: tuple[Pair, ...] = tuple(COMPASS.values())
    """Each action's change of (row, column)."""
    jumps: tuple[Jump, ...] = ()
    wind: tuple[int, ...] = ()
    """For each column, how many rows upward the agent is blown on leaving it."""
    stochastic_wind: bool = False
    sensor_noise: float | None = None
    """In a POMDP, the chance that each wall reading is wrong. Bit `a` of an observation is set when the
    robot senses a wall in the direction of action `a`."""

    @property
    def height(self) -> int:
        return self.cells.shape[0]

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    @property
    def exits(self) -> list[tuple[Pair, Pair]]:
        """Each way out, as the exit's cell and the move that leaves the map from it."""
        return [
            ((row, column), (down, right))
            for row, column in np.argwhere(self.cells == Cell.EXIT).tolist()
            for down, right in COMPASS.values()
            if not (0 <= row + down < self.height and 0 <= column + right < self.width)
        ]


@dataclass(frozen=True)
class GraphLayout:
    """A small problem drawn as nodes and arrows. Names, arrows and rewards come from the model."""

    positions: tuple[Point, ...]
    """Each state's (x, y), rightward and downward. Neighbours are about 1 apart; scale to fit."""
    rewards_on_states: bool = False
    """Whether a state pays the same on every way out, so that the reward is best written beside it."""


@dataclass(frozen=True)
class BanditLayout:
    """Action `a` pulls arm `a` in state 0; state 1 is the end. `env.mean_rewards[a]` follows any drift."""

    means: tuple[float, ...]
    reward_std: float


@dataclass(frozen=True)
class BlackjackLayout:
    """Action 0 sticks and action 1 hits. The rules are in `rl_envs.problems.blackjack`.

    The first 200 states reshape to `table_shape`: (total - 12, dealer's card - 1, usable ace). State
    `first_natural + card - 1` is a natural against that card, settled by either action. The last is the end.
    """

    table_shape: tuple[int, int, int] = (10, 10, 2)
    first_natural: int = 200


@dataclass(frozen=True, eq=False)
class RacetrackLayout:
    """A track, and where the car is in each state. The last state is past the finish."""

    cells: Cells
    """An (H, W) array of `Cell` values: open, wall, start and goal."""
    cars: Ints
    """An (S - 1, 4) array of row, column, speed upward and speed rightward."""
    accelerations: tuple[Pair, ...]
    """Each action's change of (speed upward, speed rightward)."""
    noise: float


@dataclass(frozen=True)
class GamblerLayout:
    """The state is the capital, from 0 to `goal`. Action `a` stakes `a + 1`."""

    goal: int
    heads: float


@dataclass(frozen=True)
class CarRentalLayout:
    """State `first * (max_cars + 1) + second`. Action `a` moves `a - max_move` cars from first to second."""

    max_cars: int
    max_move: int


@dataclass(frozen=True)
class TigerLayout:
    """States: tiger left, tiger right. Actions: listen, open left, open right.

    Observations: heard left, heard right, and nothing (at the start and after a door is opened).
    """

    accuracy: float
