"""The 4 x 4 gridworld on which the course introduces dynamic programming."""

from rl_envs.env import TabularEnv
from rl_envs.grids import plain_grid
from rl_envs.maps import read_map
from rl_envs.problems import entry_point

CELLS = read_map(["G...", "....", "....", "...G"], needs=()).cells


@entry_point
def make(*, slip: float = 0.0, render_mode: str | None = None) -> TabularEnv:
    """The small gridworld.

    ## Description
    Reach either of two opposite corners from a random cell. γ = 1.

    ## States
    `row * 4 + column` on a 4 x 4 grid. States 0 and 15 are terminal; episodes start in any other.

    ## Actions
    0 up, 1 right, 2 down, 3 left. A move off the grid stays put.

    ## Rewards
    -1 a step.

    ## Arguments
    - `slip`: the chance that a move goes sideways, half to each side.

    ## Source
    Sutton and Barto, Example 4.1; Silver, lecture 3.
    """
    return TabularEnv(plain_grid(CELLS, slip=slip), render_mode)
