"""The maze of Silver's first lecture."""

from rl_envs.env import TabularEnv
from rl_envs.grids import plain_grid
from rl_envs.maps import MapSource, read_map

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


def make(*, layout: MapSource | None = None, slip: float = 0.0, render_mode: str | None = None) -> TabularEnv:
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
    - `layout`: another [map](#maps), such as `random_maze(51, 51, seed=0)`.
    - `slip`: the chance that a move goes sideways, half to each side.

    ## Source
    Silver, lecture 1.
    """
    cells = CELLS if layout is None else read_map(layout).cells
    return TabularEnv(plain_grid(cells, slip=slip), render_mode)
