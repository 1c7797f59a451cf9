"""The maze of Silver's first lecture."""

import numpy as np

from rl_envs.checks import pair
from rl_envs.env import TabularEnv
from rl_envs.grids import plain_grid
from rl_envs.layouts import Pair
from rl_envs.maps import MapSource, read_map
from rl_envs.mazes import random_maze
from rl_envs.problems import entry_point

CELLS = read_map("""
    ########
    #......#
    S.##.#.#
    #..##..#
    ##..#.##
    #.#.#..#
    #....#.E
    ########
""").cells


@entry_point
def make(
    *,
    layout: MapSource | None = None,
    size: int | Pair | None = None,
    problem_seed: int = 0,
    slip: float = 0.0,
    render_mode: str | None = None,
) -> TabularEnv:
    """Silver's maze.

    ## Description
    Find the way out, 16 steps from the start. The exit cell (6, 7) is not terminal: the episode ends on
    stepping off the map from it. γ = 1.

    ## States
    `row * width + column`, and one last state for having left by an exit.

    ## Actions
    0 up, 1 right, 2 down, 3 left. A blocked move stays put.

    ## Rewards
    -1 a step.

    ## Arguments
    - `layout`: another [map](#maps), such as one from `random_maze`.
    - `size`: in place of a layout, a random maze with this side, or this (height, width).
    - `problem_seed`: the seed of that maze.
    - `slip`: the chance that a move goes sideways, half to each side.

    ## Source
    Silver, lecture 1.
    """
    if size is not None:
        if layout is not None:
            raise ValueError("give a layout or the size of a random maze, not both")
        layout = random_maze(*pair("size", size if np.ndim(size) else (size, size)), seed=problem_seed)
    cells = CELLS if layout is None else read_map(layout).cells
    return TabularEnv(plain_grid(cells, slip=slip), render_mode)
