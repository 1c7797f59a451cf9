"""The dynamics that all grid problems share: a `GridLayout` in, a model out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rl_envs.arrays import Bools, Floats, Ints, frozen
from rl_envs.building import Outcomes
from rl_envs.caching import cached_model
from rl_envs.checks import ModelError, check_size, number, place
from rl_envs.labels import GridLabels
from rl_envs.layouts import COMPASS, DIAGONALS, Cell, Cells, GridLayout, Pair
from rl_envs.model import TabularModel
from rl_envs.sensor import Sensor

MAX_CELLS = 4_000_000
MAX_SENSED_CELLS = 250_000
PIT_REWARD = -100.0
_MOVE_NAMES = {move: name for name, move in (COMPASS | DIAGONALS).items()}
_ENDS = (Cell.GOAL, Cell.PIT)
_NEVER_OCCUPIED = (Cell.WALL, Cell.CLIFF)


def check_grid_size(shape: tuple[int, ...], limit: int = MAX_CELLS) -> None:
    """Refuse an oversized map before anything is allocated for it."""
    height, width = shape
    if height * width > limit:
        raise ModelError(f"a map of {height:,} x {width:,} cells is past the limit of {limit:,} cells")


def grid_model(layout: GridLayout, gamma: float = 1.0) -> TabularModel:
    """Return the exact model of a grid."""
    hidden = layout.sensor_noise is not None
    check_grid_size(layout.cells.shape, MAX_SENSED_CELLS if hidden else MAX_CELLS)
    _check(layout)
    layout = replace(layout, cells=frozen(layout.cells.copy()), rewards=frozen(layout.rewards.copy()))
    cells = layout.cells.ravel()
    labels = GridLabels(layout.height, layout.width, outside=bool((cells == Cell.EXIT).any()))
    terminal = np.ones(len(labels), dtype=bool)
    terminal[: cells.size] = np.isin(cells, _ENDS + _NEVER_OCCUPIED)
    starts = np.flatnonzero(cells == Cell.START if Cell.START in cells else ~terminal)
    if not starts.size:
        raise ModelError("the map has no cell to start in")
    start = np.zeros(len(labels))
    start[starts] = 1 / len(starts)
    details: dict[str, Any] = {"sensor": _wall_sensor(layout, len(labels))} if hidden else {}
    return TabularModel.from_outcomes(
        len(labels),
        len(layout.moves),
        _outcomes(layout, np.flatnonzero(~terminal).astype(np.int32), starts),
        start=start,
        terminal=terminal,
        gamma=gamma,
        labels=labels,
        action_names=[_MOVE_NAMES[move] for move in layout.moves],
        layout=layout,
        **details,
    )


@cached_model
def plain_grid(cells: Cells, gamma: float = 1.0, **settings: Any) -> TabularModel:
    """Return the model of a grid where only pits have a reward. `settings` go to `GridLayout`."""
    return grid_model(GridLayout(cells, np.where(cells == Cell.PIT, PIT_REWARD, 0.0), **settings), gamma)


def edit_cell(model: TabularModel, row: int, column: int, kind: Cell | str) -> TabularModel:
    """Return a grid's model with one cell made "open", "wall", "cliff", "start", "goal" or "pit".

    States keep their numbers, so tables learned on the old model still fit. A goal or pit pays what the
    map's others do; any other cell loses its own reward.
    """
    layout = model.layout
    if not isinstance(layout, GridLayout):
        raise ModelError("only a grid's cells can be edited")
    cell = place("the cell", (row, column), layout.cells.shape)
    kinds = {each.name.lower(): each for each in Cell if each != Cell.EXIT}
    new = kinds.get(kind.name.lower() if isinstance(kind, Cell) else kind)
    if new is None:
        raise ValueError(f"kind must be one of {', '.join(kinds)}, got {kind!r}")
    old = Cell(layout.cells[cell])
    if new == old:
        return model
    if old == Cell.EXIT or (old in (Cell.START, Cell.GOAL) and np.count_nonzero(layout.cells == old) == 1):
        role = "an exit" if old == Cell.EXIT else f"the only {old.name.lower()}"
        raise ModelError(f"cell {cell} is {role}, so it cannot be changed")
    cells, rewards = layout.cells.copy(), layout.rewards.copy()
    cells[cell], rewards[cell] = new, PIT_REWARD if new == Cell.PIT else 0.0
    if new in _ENDS and new in layout.cells:
        rewards[cell] = layout.rewards[layout.cells == new][0]
    return grid_model(replace(layout, cells=cells, rewards=rewards), model.gamma)


def _check(layout: GridLayout) -> None:
    number("slip", layout.slip, 0, 1)
    number("step_reward", layout.step_reward)
    number("cliff_reward", layout.cliff_reward)
    if layout.bump_reward is not None:
        number("bump_reward", layout.bump_reward)
    if layout.rewards.shape != layout.cells.shape:
        raise ModelError(
            f"rewards must have the map's shape {layout.cells.shape}, got {layout.rewards.shape}"
        )
    if len(layout.wind) not in (0, layout.width):
        raise ModelError(
            f"wind must have an entry for each of {layout.width} columns, got {len(layout.wind)}"
        )
    if unknown := set(layout.moves) - _MOVE_NAMES.keys():
        raise ModelError(f"a move must lead to one of the eight neighbours, got {min(unknown)}")
    for jump in layout.jumps:
        source, target = (layout.cells[place("a jump", end, layout.cells.shape)] for end in jump[:2])
        if source in _ENDS + _NEVER_OCCUPIED or target in _NEVER_OCCUPIED:
            raise ModelError(f"the jump from {jump.source} to {jump.target} needs both cells to stay open")


def _outcomes(layout: GridLayout, states: Ints, starts: Ints) -> Outcomes:
    """Return the outcomes of the occupied `states`, as (state, action, branch) arrays."""
    branches = [list(_branches(layout, move)) for move in layout.moves]
    shape = (len(states), len(branches), len(branches[0]))
    next_states, rewards = np.empty(shape, dtype=np.int32), np.empty(shape)
    chances = np.empty(shape)
    landings: dict[tuple[Pair, int], tuple[Ints, Floats]] = {}
    for action, branch in np.ndindex(shape[1:]):
        chance, move, gust = branches[action][branch]
        if (move, gust) not in landings:
            landings[move, gust] = _land(layout, states, move, gust)
        next_states[:, action, branch], rewards[:, action, branch] = landings[move, gust]
        chances[:, action, branch] = chance
        for earlier in range(branch):
            same = next_states[:, action, earlier] == next_states[:, action, branch]
            chances[same, action, earlier] += chances[same, action, branch]
            chances[same, action, branch] = 0.0
    outcomes = Outcomes(states[:, None, None], np.arange(shape[1])[:, None], next_states, chances, rewards)
    return _return_falls(outcomes, next_states == -1, starts)


def _branches(layout: GridLayout, move: Pair) -> Iterator[tuple[float, Pair, int]]:
    """Yield the chance, the real move and the gust of each way that an intended move can go."""
    down, right = move
    slips = [(1 - layout.slip, move), (layout.slip / 2, (right, -down)), (layout.slip / 2, (-right, down))]
    gusts = (0, -1, 1) if layout.stochastic_wind else (0,)
    for chance, real in slips:
        if chance:
            yield from ((chance / len(gusts), real, gust) for gust in gusts)


def _land(layout: GridLayout, states: Ints, move: Pair, gust: int) -> tuple[Ints, Floats]:
    """Return where one move takes each of `states`, with -1 for a fall, and what it pays."""
    cells = layout.cells.ravel()
    rows, columns = np.divmod(states, layout.width)
    if layout.wind:
        wind = np.array(layout.wind)[columns]
        targets = _blown(layout, rows, columns, move, np.where(wind != 0, wind + gust, 0))
    else:
        blocked = _blocked(layout, move)[states]
        targets = np.where(blocked, states, states + move[0] * layout.width + move[1])
    bump = layout.step_reward if layout.bump_reward is None else layout.bump_reward
    rewards = np.where(targets == states, bump, layout.step_reward + layout.rewards.ravel()[targets])
    fallen = cells[targets] == Cell.CLIFF
    targets[fallen], rewards[fallen] = -1, layout.cliff_reward
    # Each special case is a cell, where it leads and what it pays.
    special = [(cell, cells.size, layout.step_reward) for cell, way in layout.exits if way == move]
    special += [(source, row * layout.width + column, paid) for source, (row, column), paid in layout.jumps]
    for (row, column), target, reward in special:
        here = states.searchsorted(row * layout.width + column)
        targets[here], rewards[here] = target, reward
    return targets, rewards


def _blocked(layout: GridLayout, move: Pair) -> Bools:
    """Return for each cell whether a wall or the edge is one `move` away."""
    walls = np.ones((layout.height + 2, layout.width + 2), dtype=bool)
    walls[1:-1, 1:-1] = layout.cells == Cell.WALL
    return walls[1 + move[0] :, 1 + move[1] :][: layout.height, : layout.width].ravel()


def _blown(layout: GridLayout, rows: Ints, columns: Ints, move: Pair, wind: Ints) -> Ints:
    """Return the states after a move and the wind, which add up and are clipped to the grid.

    The agent goes sideways and then up or down, a cell at a time, and stops at a wall.
    """
    states, climb = rows * layout.width + columns, wind - move[0]
    states = np.where(_blocked(layout, (0, move[1]))[states], states, states + move[1])
    for distance in range(int(np.abs(climb).max())):
        for up in (1, -1):
            going = (up * climb > distance) & ~_blocked(layout, (-up, 0))[states]
            states = states - going * up * layout.width
    return states


def _return_falls(outcomes: Outcomes, fallen: Bools, starts: Ints) -> Outcomes:
    """Replace each fall by a return to every start."""
    if len(starts) == 1 or not fallen.any():
        np.asarray(outcomes.next_states)[fallen] = starts[0]
        return outcomes
    check_size(len(fallen), fallen.shape[1], fallen.size + int(fallen.sum()) * len(starts))
    repeats = np.where(fallen, len(starts), 1).ravel()
    states, actions, next_states, chances, rewards = (
        np.repeat(np.broadcast_to(column, fallen.shape), repeats) for column in outcomes[:5]
    )
    returns = next_states == -1
    next_states[returns] = np.tile(starts, np.count_nonzero(fallen))
    chances[returns] /= len(starts)
    return Outcomes(states, actions, next_states, chances, rewards)


def _wall_sensor(layout: GridLayout, n_states: int) -> Sensor:
    """Return a sensor with one reading for each side, each wrong with the chance `sensor_noise`."""
    noise = number("sensor_noise", layout.sensor_noise, 0, 1)
    walls = np.zeros((n_states, len(COMPASS)), dtype=bool)
    for side, move in enumerate(COMPASS.values()):
        walls[: layout.cells.size, side] = _blocked(layout, move)
    for (row, column), way in layout.exits:
        walls[row * layout.width + column, list(COMPASS.values()).index(way)] = False
    readings = (np.arange(2 ** len(COMPASS))[:, None] >> np.arange(len(COMPASS))) & 1
    wrong = (walls[:, None] != readings).sum(axis=-1)
    names = [
        "+".join(side for side, felt in zip(COMPASS, reading, strict=True) if felt) or "no walls"
        for reading in readings
    ]
    return Sensor(noise**wrong * (1 - noise) ** (len(COMPASS) - wrong), names=names)
