"""A gridworld from the user's own map, with three from the textbooks as presets."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rl_envs.arrays import Floats
from rl_envs.caching import cached_model
from rl_envs.checks import number, place
from rl_envs.env import TabularEnv
from rl_envs.grids import PIT_REWARD, grid_model
from rl_envs.layouts import Cell, GridLayout, Jump
from rl_envs.maps import GRID_SYMBOLS, Map, MapSource, fold_case, read_map
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point


class Rules(NamedTuple):
    """What holds on a map unless an argument says otherwise."""

    step_reward: float = -1.0
    goal_reward: float = 0.0
    pit_reward: float = PIT_REWARD
    cliff_reward: float = -100.0
    bump_reward: float | None = None
    slip: float = 0.0
    gamma: float = 1.0
    jumps: tuple[Jump, ...] = ()


PRESETS = {
    "4x3": (
        ["...G", ".#.P", "S..."],
        Rules(step_reward=-0.04, goal_reward=1.0, pit_reward=-1.0, slip=0.2),
    ),
    "5x5": (
        ["....."] * 5,
        Rules(0.0, bump_reward=-1.0, gamma=0.9, jumps=(Jump((0, 1), (4, 1), 10), Jump((0, 3), (2, 3), 5))),
    ),
    "dyna": (
        [".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."],
        Rules(step_reward=0.0, goal_reward=1.0, gamma=0.95),
    ),
}


@entry_point
def make(
    *,
    layout: MapSource = "4x3",
    rewards: Mapping[Any, float] | ArrayLike | None = None,
    step_reward: float | None = None,
    goal_reward: float | None = None,
    pit_reward: float | None = None,
    cliff_reward: float | None = None,
    bump_reward: float | None = None,
    slip: float | None = None,
    gamma: float | None = None,
    render_mode: str | None = None,
) -> TabularEnv:
    """Your own gridworld.

    ## Description
    A grid from a [text map](#maps), or a preset: `"4x3"` (Russell and Norvig's slippery world), `"5x5"` (with
    its two jumps; it never ends) or `"dyna"` (the Dyna maze). An argument left out has the preset's value,
    or on your own map the value in brackets.

    ## States
    `row * width + column`, and one last state if the map has an exit.

    ## Actions
    0 up, 1 right, 2 down, 3 left. A blocked move stays put.

    ## Rewards
    `step_reward`, plus the reward of the cell entered. A fall or a blocked move pays its own reward instead.

    ## Arguments
    - `layout`: a preset's name, a map's text, a list of rows or a file.
    - `rewards`: what entering cells pays, as an (H, W) array or a dict. A key is a (row, column) or a symbol
      of the map; a new symbol marks open cells. It overrides `goal_reward` and `pit_reward`.
    - `step_reward`: paid on every step (-1).
    - `goal_reward`: the reward of each `G` (0).
    - `pit_reward`: the reward of each `P` (-100).
    - `cliff_reward`: paid for a fall (-100).
    - `bump_reward`: paid for a blocked move (`step_reward`).
    - `slip`: the chance that a move goes sideways, half to each side (0).
    - `gamma`: the discount (1).

    ## Source
    Russell and Norvig, chapter 17; Sutton and Barto, Examples 3.5 and 8.1.
    """
    preset = PRESETS.get(layout.lower()) if isinstance(layout, str) else None
    source, rules = preset or (layout, Rules())
    given = (step_reward, goal_reward, pit_reward, cliff_reward, bump_reward, slip, gamma)
    changes: dict[str, Any] = {
        name: number(name, value)
        for name, value in zip(Rules._fields, given, strict=False)
        if value is not None
    }
    rules = rules._replace(**changes)
    symbols = dict.fromkeys(_own_symbols(rewards), Cell.OPEN) | GRID_SYMBOLS
    grid = read_map(source, symbols, presets=PRESETS, needs=() if preset else (Cell.START,))
    return TabularEnv(_model(grid, _cell_rewards(grid, rules, rewards), rules), render_mode)


def _own_symbols(rewards: Any) -> list[str]:
    if isinstance(rewards, str):
        raise TypeError(f"rewards must be a dict such as {{'m': -5}}, or an array, got the text {rewards!r}")
    keys = [key for key in rewards if isinstance(key, str)] if isinstance(rewards, Mapping) else []
    for key in keys:
        if len(key) != 1 or key.isspace():
            raise ValueError(f"a key of rewards must be one symbol or a (row, column), got {key!r}")
    symbols = [fold_case(key) for key in keys]
    if len(set(symbols)) < len(symbols):
        raise ValueError(f"a map ignores case, so two of these keys of rewards are the same symbol: {keys}")
    return symbols


def _cell_rewards(grid: Map, rules: Rules, rewards: Any) -> Floats:
    never_entered = np.isin(grid.cells, (Cell.WALL, Cell.CLIFF))
    table = np.select(
        [grid.cells == Cell.GOAL, grid.cells == Cell.PIT], [rules.goal_reward, rules.pit_reward]
    )
    if isinstance(rewards, Mapping):
        # Symbols first, so that one cell can be an exception to its symbol.
        for key in sorted(rewards, key=lambda key: not isinstance(key, str)):
            if isinstance(key, str):
                cells: Any = grid.symbols == fold_case(key)
                if not cells.any():
                    raise ValueError(f"rewards names the symbol {key!r}, which is not on the map")
            else:
                cells = place("a key of rewards", key, table.shape)
            if never_entered[cells].any():
                raise ValueError(f"rewards[{key!r}] is on a wall or a cliff; a fall pays cliff_reward")
            table[cells] = number(f"rewards[{key!r}]", rewards[key])
    elif rewards is not None:
        given = np.asarray(rewards)
        if given.shape != table.shape or given.dtype.kind not in "iuf" or not np.isfinite(given).all():
            raise ValueError(f"rewards must be a dict or a {table.shape} array of finite numbers")
        if given[grid.cells == Cell.CLIFF].any():
            raise ValueError("rewards must be 0 on cliffs; a fall pays cliff_reward")
        table = np.where(never_entered, 0.0, given)
    return table


@cached_model
def _model(grid: Map, rewards: Floats, rules: Rules) -> TabularModel:
    layout = GridLayout(
        grid.cells,
        rewards,
        step_reward=rules.step_reward,
        bump_reward=rules.bump_reward,
        cliff_reward=rules.cliff_reward,
        slip=rules.slip,
        jumps=rules.jumps,
    )
    return grid_model(layout, rules.gamma)
