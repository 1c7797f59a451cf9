"""Seeded random mazes of any size."""

import numpy as np

from rl_envs.arrays import Ints
from rl_envs.checks import number, place, whole_number
from rl_envs.grids import check_grid_size
from rl_envs.layouts import Pair


def random_maze(
    height: int,
    width: int | None = None,
    *,
    seed: int = 0,
    start: Pair = (0, 0),
    goal: Pair | None = None,
    loops: float = 0.0,
) -> str:
    """Return the text map of a maze in which all open cells are connected.

    `start` and `goal` (by default the bottom right corner) may be any cells; a wall there is opened, and the
    rest of the maze does not depend on them. `loops` is the share of the walls between neighbouring
    corridors to knock through.
    """
    height = whole_number("height", height, 1)
    width = height if width is None else whole_number("width", width, 1)
    check_grid_size((height, width))
    start = place("start", start, (height, width))
    goal = (height - 1, width - 1) if goal is None else place("goal", goal, (height, width))
    if start == goal:
        raise ValueError(f"start and goal must be different cells, got {start} for both")
    loops = number("loops", loops, 0, 1)
    rng = np.random.default_rng(whole_number("seed", seed))

    # Rooms lie at even rows and columns, with a door or a wall between neighbours.
    cells = np.arange(height * width).reshape(height, width)
    rooms = np.arange(cells[::2, ::2].size).reshape(cells[::2, ::2].shape)
    doors = np.append(cells[::2, 1:-1:2], cells[1:-1:2, ::2])
    sides = np.array([np.append(rooms[:, :-1], rooms[:-1]), np.append(rooms[:, 1:], rooms[1:])])
    order = rng.permutation(len(doors))
    text = np.full((height, width), b"#")
    text[::2, ::2] = b"."
    text.flat[doors[order[_spanning_tree(sides[:, order], rooms.size)]]] = b"."
    text.flat[doors[rng.random(len(doors)) < loops]] = b"."
    for row, column in (start, goal):
        text[row, column] = b"."
        if row % 2 and column % 2:
            text[row - 1, column] = b"."
    text[start], text[goal] = b"S", b"G"
    return "".join(f"{row.tobytes().decode()}\n" for row in text)


def _spanning_tree(sides: Ints, n_rooms: int) -> Ints:
    """Return the edges of the spanning tree that prefers earlier ones. `sides` is (2, edges).

    This is Borůvka's method: every group of rooms takes its first edge out, all at once, until one is left.
    """
    edges = np.arange(sides.shape[1])
    chosen = np.zeros(len(edges), dtype=bool)
    groups = np.arange(n_rooms)
    while edges.size:
        first = np.full(n_rooms, len(edges))
        for side in sides:
            np.minimum.at(first, side, np.arange(len(edges)))
        joining = np.flatnonzero(first < len(edges))
        chosen[edges[first[joining]]] = True
        leader = groups.copy()
        leader[joining] = sides[:, first[joining]].sum(axis=0) - joining
        # Two groups that chose each other would chase one another for ever, so the lower one leads.
        leader = np.where(leader[leader] == groups, np.minimum(leader, groups), leader)
        while (leader != leader[leader]).any():
            leader = leader[leader]
        sides = leader[sides]
        apart = sides[0] != sides[1]
        edges, sides = edges[apart], sides[:, apart]
    return np.flatnonzero(chosen)
