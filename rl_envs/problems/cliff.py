"""Cliff walking."""

from rl_envs.env import TabularEnv
from rl_envs.grids import plain_grid
from rl_envs.maps import read_map
from rl_envs.problems import entry_point

CELLS = read_map("""
    ............
    ............
    ............
    SCCCCCCCCCCG
""").cells


@entry_point
def make(*, slip: float = 0.0, render_mode: str | None = None) -> TabularEnv:
    """Cliff walking.

    ## Description
    The shortest way from start to goal runs along the edge of a cliff. Q-learning learns that route, worth
    -13, and falls off while it explores; Sarsa learns a safer one. γ = 1.

    ## States
    `row * 12 + column` on a 4 x 12 grid, from (3, 0) to (3, 11), as in Gymnasium's CliffWalking.

    ## Actions
    0 up, 1 right, 2 down, 3 left. A move off the grid stays put.

    ## Rewards
    -1 a step. A fall pays -100 instead and returns the agent to the start; the episode goes on.

    ## Arguments
    - `slip`: the chance that a move goes sideways, half to each side.

    ## Source
    Sutton and Barto, Example 6.6.
    """
    return TabularEnv(plain_grid(CELLS, slip=slip), render_mode)
