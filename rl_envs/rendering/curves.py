"""Paths for arrows."""

from math import cos, dist, sin

from rl_envs.rendering.sprites import Point, towards

_POINTS = 60


def bow(start: Point, end: Point, bulge: float) -> list[Point]:
    """Return an arc whose middle lies `bulge` to the left of the straight way."""
    length = dist(start, end)
    shares = (point / _POINTS for point in range(_POINTS + 1))
    return [towards(start, end, share * length, 4 * bulge * share * (1 - share)) for share in shares]


def loop(start: Point, angle: float, radius: float) -> list[Point]:
    """Return a circle through `start` that reaches out in the direction `angle`."""
    x, y = start[0] + radius * cos(angle), start[1] + radius * sin(angle)
    turns = (angle + 6.2832 * point / _POINTS for point in range(_POINTS + 1))
    return [(x - radius * cos(turn), y - radius * sin(turn)) for turn in turns]
