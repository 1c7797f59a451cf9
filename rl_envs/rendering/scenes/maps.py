"""The look of a map's cells."""

from functools import lru_cache

import numpy as np
import pygame

from rl_envs.layouts import Cell, Cells
from rl_envs.rendering import sprites, theme
from rl_envs.rendering.heat import Ground

_COLOURS = {
    Cell.OPEN: theme.PANEL,
    Cell.WALL: theme.WALL,
    Cell.START: theme.tint(theme.SKY, 0.3),
    Cell.GOAL: theme.GOAL,
    Cell.PIT: theme.DANGER,
    Cell.CLIFF: theme.tint(theme.DANGER, 0.85),
    Cell.EXIT: theme.tint(theme.GOAL, 0.25),
}
_FREE = (Cell.OPEN, Cell.START, Cell.EXIT)


def ground_of(cells: Cells) -> Ground:
    colours = np.array([_COLOURS[cell] for cell in Cell], np.uint8)
    lines = colours.copy()
    lines[list(_FREE)] = theme.RULE
    return Ground(colours[cells], lines[cells], np.isin(cells, _FREE))


@lru_cache(maxsize=16)
def rocks(side: int) -> pygame.Surface:
    """Return the jagged foot of a cliff cell, so that more than its colour tells it apart."""
    outline = [
        (0, 1),
        (0, 0.82),
        (0.16, 0.6),
        (0.33, 0.8),
        (0.55, 0.52),
        (0.72, 0.78),
        (0.86, 0.66),
        (1, 0.82),
        (1, 1),
    ]
    return sprites.polygons((sprites.in_dots([(x * side, y * side) for x, y in outline]),), (140, 52, 0))
