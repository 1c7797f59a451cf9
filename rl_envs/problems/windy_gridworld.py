"""The windy gridworld."""

from rl_envs.checks import flag
from rl_envs.env import TabularEnv
from rl_envs.grids import plain_grid
from rl_envs.layouts import COMPASS, DIAGONALS
from rl_envs.maps import read_map
from rl_envs.problems import entry_point

CELLS = read_map("""
    ..........
    ..........
    ..........
    S......G..
    ..........
    ..........
    ..........
""").cells
WIND = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)


@entry_point
def make(
    *, king_moves: bool = False, stochastic_wind: bool = False, render_mode: str | None = None
) -> TabularEnv:
    """The windy gridworld.

    ## Description
    A wind blows upward through the middle columns, with the strength of the column being left:
    0 0 0 1 1 1 2 2 1 0. The shortest episode has 15 steps, or 7 with king's moves. γ = 1.

    ## States
    `row * 10 + column` on a 7 x 10 grid, from (3, 0) to (3, 7).

    ## Actions
    0 up, 1 right, 2 down, 3 left; with king's moves also 4 up-right, 5 down-right, 6 down-left, 7 up-left.
    The move and the wind add up, and the result is clipped to the grid.

    ## Rewards
    -1 a step.

    ## Arguments
    - `king_moves`: allow diagonal moves.
    - `stochastic_wind`: where there is wind, it is one weaker, as stated or one stronger, with equal chances.

    ## Source
    Sutton and Barto, Example 6.5 and Exercises 6.9 and 6.10.
    """
    moves = COMPASS | DIAGONALS if flag("king_moves", king_moves) else COMPASS
    gusty = flag("stochastic_wind", stochastic_wind)
    model = plain_grid(CELLS, moves=tuple(moves.values()), wind=WIND, stochastic_wind=gusty)
    return TabularEnv(model, render_mode)
