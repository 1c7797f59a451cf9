"""The look of a map's cells, and the marks on them."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pygame

from rl_envs.layouts import Cell, Cells
from rl_envs.rendering import sprites, theme
from rl_envs.rendering.board import Board
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.heat import Ground
from rl_envs.rendering.sprites import Point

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


def draw_trail(board: Board, legs: Iterable[tuple[Point, Point]], thickness: float) -> None:
    """Draw the legs of a journey, oldest first and faintest."""
    latest = list(dict.fromkeys(reversed(list(legs))))
    thickness = max(thickness, 2 / board.scale)
    for age, leg in reversed(list(enumerate(latest))):
        board.line(leg, theme.tint(theme.TRAIL, max(1 - age // 4 * 0.1, 0.5)), thickness)


def draw_token(canvas: Canvas, centre: Point, radius: float, hollow: bool = False) -> None:
    """Draw the agent, visibly however small the cells are. A hollow one leaves room for a number."""
    radius = max(radius, 4.5 / canvas.scale)
    rim = max(radius * 0.14, 1.5 / canvas.scale)
    if hollow:
        canvas.disc(centre, radius, theme.PAPER)
        canvas.disc(centre, radius, theme.AGENT, max(radius * 0.17, 3 / canvas.scale))
    else:
        canvas.disc(centre, radius + rim, theme.PAPER)
        canvas.disc(centre, radius, theme.AGENT)


def draw_cross(canvas: Canvas, centre: Point, reach: float, colour: theme.Colour) -> None:
    x, y = centre
    for lean in (reach, -reach):
        canvas.line([(x - reach, y - lean), (x + reach, y + lean)], colour, reach * 0.55)
