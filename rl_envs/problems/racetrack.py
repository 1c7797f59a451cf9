"""The racetrack."""

from fractions import Fraction
from itertools import product

import numpy as np

from rl_envs.arrays import Bools, Ints, frozen
from rl_envs.building import Outcomes
from rl_envs.caching import cached_model
from rl_envs.checks import check_size, number
from rl_envs.env import TabularEnv
from rl_envs.grids import check_grid_size
from rl_envs.labels import RowLabels
from rl_envs.layouts import Cell, Cells, Pair, RacetrackLayout
from rl_envs.maps import MapSource, read_map
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point
from rl_envs.problems.tracks import TRACKS

SYMBOLS = {".": Cell.OPEN, "#": Cell.WALL, "S": Cell.START, "F": Cell.GOAL}
MAX_CELLS = 40_000
SPEEDS = 5
ACCELERATIONS: tuple[Pair, ...] = tuple((up, right) for up in (-1, 0, 1) for right in (-1, 0, 1))
COAST = ACCELERATIONS.index((0, 0))
_CRASH, _FINISH = -1, -2


@entry_point
def make(*, track: MapSource = "left", noise: float = 0.1, render_mode: str | None = None) -> TabularEnv:
    """The racetrack.

    ## Description
    Drive round a right turn from a random start cell. The velocity changes first; then the car follows the
    straight line between cell centres, and the first finish or off-track cell that it enters decides
    (touching a corner is safe). A crash puts it at rest on a random start cell, and the episode goes on. The
    best mean return on the left track is -11.833. γ = 1.

    ## States
    `encode(row, column, up, right)` with speeds from 0 to 4, for the states that a car can reach. The last
    state is past the finish.

    ## Actions
    `3 * (change of up + 1) + (change of right + 1)`. An action is masked if it takes a speed out of range, or
    stops the car off the start line; it then acts as 4, which changes nothing.

    ## Rewards
    -1 a step, the last included.

    ## Arguments
    - `track`: `"left"`, `"right"` or a [map](#maps) of up to 40,000 cells: `.` track, `#` off it, `S` start,
      `F` finish. The car only moves up and right.
    - `noise`: the chance that an action changes nothing.

    ## Source
    Sutton and Barto, Exercise 5.12 and Figure 5.5.
    """
    source = TRACKS.get(track.lower(), track) if isinstance(track, str) else track
    cells = read_map(source, SYMBOLS, presets=TRACKS, needs=(Cell.START, Cell.GOAL)).cells
    check_grid_size(cells.shape, MAX_CELLS)
    return TabularEnv(_model(cells, number("noise", noise, 0, 1)), render_mode)


def path(up: int, right: int) -> list[Pair]:
    """Return the cells that one move enters, in order, as (rows up, columns right) from where it began."""
    borders = [[Fraction(2 * cell + 1, 2 * speed) for cell in range(speed)] for speed in (up, right)]
    return [
        (sum(time <= now for time in borders[0]), sum(time <= now for time in borders[1]))
        for now in sorted({*borders[0], *borders[1]})
    ]


@cached_model
def _model(cells: Cells, noise: float) -> TabularModel:
    # A car is an index into an array of this shape. Only those that can be reached become states.
    shape = (*cells.shape, SPEEDS, SPEEDS)
    legal, results = _drive(cells)
    start_cars = np.flatnonzero(cells == Cell.START) * SPEEDS**2
    cars = _reachable(results, start_cars)
    legal, results = legal[cars], results[cars]
    finish, starts = len(cars), cars.searchsorted(start_cars)

    results = np.stack(np.broadcast_arrays(results, results[:, [COAST]]), axis=-1)
    chances = np.where(results[..., :1] == results[..., 1:], [1.0, 0.0], [1 - noise, noise])
    states, actions, branches = np.nonzero(chances)
    results, chances = results[states, actions, branches], chances[states, actions, branches]
    crashed = results == _CRASH
    # A crash has one outcome for each start cell.
    repeats = np.where(crashed, len(starts), 1)
    check_size(finish + 1, len(ACCELERATIONS), outcomes=int(repeats.sum()))
    next_states = np.repeat(np.where(results == _FINISH, finish, cars.searchsorted(results)), repeats)
    next_states[np.repeat(crashed, repeats)] = np.tile(starts, np.count_nonzero(crashed))
    states, actions = states.repeat(repeats), actions.repeat(repeats)
    chances = np.repeat(chances / repeats, repeats)

    table = frozen(np.column_stack(np.unravel_index(cars, shape)))
    return TabularModel.from_outcomes(
        finish + 1,
        len(ACCELERATIONS),
        Outcomes(states, actions, next_states, chances, -1.0),
        start=np.bincount(starts, minlength=finish + 1) / len(starts),
        terminal=[finish],
        legal=np.pad(legal, ((0, 1), (0, 0))),
        fallback=COAST,
        labels=RowLabels(table, "finished"),
        action_names=[f"up {up:+d}, right {right:+d}".replace("+0", "0") for up, right in ACCELERATIONS],
        layout=RacetrackLayout(frozen(cells), table, ACCELERATIONS, noise),
    )


def _drive(cells: Cells) -> tuple[Bools, Ints]:
    """Return, for every car and action, whether it is legal and the car, crash or finish that it leads to."""
    landings = _landings(cells)
    legal = np.zeros((*landings.shape, len(ACCELERATIONS)), dtype=bool)
    results = np.empty(legal.shape, dtype=landings.dtype)
    for up, right, action in np.ndindex(legal.shape[2:]):
        new = up + ACCELERATIONS[action][0], right + ACCELERATIONS[action][1]
        if min(new) >= 0 and max(new) < SPEEDS:
            legal[:, :, up, right, action] = (cells == Cell.START) | any(new)
            results[:, :, up, right, action] = landings[:, :, *new]
    results = np.where(legal, results, landings[..., None])
    return legal.reshape(-1, len(ACCELERATIONS)), results.reshape(-1, len(ACCELERATIONS))


def _landings(cells: Cells) -> Ints:
    """Return where each car ends up if it keeps its velocity."""
    height, width = cells.shape
    fenced = np.pad(cells, ((SPEEDS, 0), (0, SPEEDS)), constant_values=Cell.WALL)
    landings = np.arange(cells.size * SPEEDS**2).reshape(height, width, SPEEDS, SPEEDS)
    for up, right in product(range(SPEEDS), repeat=2):
        landing = landings[:, :, up, right]
        landing += (right - up * width) * SPEEDS**2
        # Backwards, so that the first cell met has the last word.
        for rows, columns in reversed(path(up, right)):
            met = fenced[SPEEDS - rows :, columns:][:height, :width]
            landing[met == Cell.WALL], landing[met == Cell.GOAL] = _CRASH, _FINISH
    return landings


def _reachable(results: Ints, frontier: Ints) -> Ints:
    seen = np.zeros(len(results), dtype=bool)
    while frontier.size:
        seen[frontier] = True
        onward = np.unique(results[frontier])
        onward = onward[onward >= 0]
        frontier = onward[~seen[onward]]
    return np.flatnonzero(seen)
