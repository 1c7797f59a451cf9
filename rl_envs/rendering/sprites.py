"""Small anti-aliased shapes: drawn large, shrunk, and cached."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, hypot
from typing import TypeAlias

import pygame

from rl_envs.rendering.theme import Colour

Point: TypeAlias = tuple[float, float]
Dots: TypeAlias = tuple[tuple[int, int], ...]

FINE = 4
"""Shapes are measured in dots, this many to a pixel."""


def _sheet(width: float, height: float, colour: Colour) -> pygame.Surface:
    sheet = pygame.Surface((FINE * ceil(width / FINE + 1), FINE * ceil(height / FINE + 1)), pygame.SRCALPHA)
    # Clear pixels carry the colour too, or shrinking would darken the edge.
    sheet.fill((*colour, 0))
    return sheet


def _shrunk(sheet: pygame.Surface) -> pygame.Surface:
    return pygame.transform.smoothscale(sheet, (sheet.width // FINE, sheet.height // FINE))


@lru_cache(maxsize=1024)
def disc(x: int, y: int, radius: int, thickness: int, colour: Colour) -> pygame.Surface:
    """Return a disc, or a ring if it has a thickness."""
    sheet = _sheet(x + radius, y + radius, colour)
    pygame.draw.circle(sheet, colour, (x, y), radius, thickness)
    return _shrunk(sheet)


@lru_cache(maxsize=1024)
def polygons(shapes: tuple[Dots, ...], colour: Colour) -> pygame.Surface:
    corners = [corner for shape in shapes for corner in shape]
    sheet = _sheet(max(x for x, _ in corners), max(y for _, y in corners), colour)
    for shape in shapes:
        pygame.draw.polygon(sheet, colour, shape)
    return _shrunk(sheet)


@lru_cache(maxsize=4096)
def segment(x0: int, y0: int, x1: int, y1: int, radius: int, colour: Colour) -> pygame.Surface:
    """Return a line with round ends."""
    sheet = _sheet(max(x0, x1) + radius, max(y0, y1) + radius, colour)
    pygame.draw.polygon(sheet, colour, band((x0, y0), (x1, y1), radius - 0.5))
    for end in ((x0, y0), (x1, y1)):
        pygame.draw.circle(sheet, colour, end, radius)
    return _shrunk(sheet)


def towards(start: Point, end: Point, distance: float, aside: float = 0.0) -> Point:
    """Return the point at `distance` from `start` on the way to `end`, and `aside` to the left of it."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    length = hypot(dx, dy) or 1.0
    return start[0] + (dx * distance + dy * aside) / length, start[1] + (dy * distance - dx * aside) / length


def band(start: Point, end: Point, half_width: float) -> list[Point]:
    """Return the corners of a thick line."""
    return [towards(a, b, 0, side * half_width) for a, b in ((start, end), (end, start)) for side in (1, -1)]


def arrowhead(start: Point, tip: Point, size: float) -> list[Point]:
    return [tip, towards(tip, start, size, size * 0.55), towards(tip, start, size, -size * 0.55)]


def in_dots(points: Sequence[Point], left: float = 0, top: float = 0) -> Dots:
    return tuple((round((x - left) * FINE), round((y - top) * FINE)) for x, y in points)
