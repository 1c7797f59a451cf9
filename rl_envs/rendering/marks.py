"""The agent, and the marks that it leaves."""

from collections.abc import Iterable

from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.sprites import Point


def draw_trail(canvas: Canvas, legs: Iterable[tuple[Point, Point]], thickness: float) -> None:
    """Draw the legs of a journey, oldest first and faintest."""
    latest = list(dict.fromkeys(reversed(list(legs))))
    thickness = max(thickness, 2 / canvas.scale)
    for age, leg in reversed(list(enumerate(latest))):
        canvas.line(leg, theme.tint(theme.TRAIL, max(1 - age // 4 * 0.1, 0.5)), thickness)


def draw_token(canvas: Canvas, centre: Point, radius: float, hollow: bool = False) -> None:
    """Draw the agent, visibly however small the cells are. A hollow one leaves room for a number."""
    radius = max(radius, 4.5 / canvas.scale)
    rim = max(radius * 0.14, 1.5 / canvas.scale)
    if hollow:
        canvas.disc(centre, radius, theme.PAPER)
        canvas.disc(centre, radius, theme.AGENT, max(radius * 0.13, 2.5 / canvas.scale))
    else:
        canvas.disc(centre, radius + rim, theme.PAPER)
        canvas.disc(centre, radius, theme.AGENT)


def draw_cross(canvas: Canvas, centre: Point, reach: float, colour: theme.Colour) -> None:
    x, y = centre
    for lean in (reach, -reach):
        canvas.line([(x - reach, y - lean), (x + reach, y + lean)], colour, reach * 0.55)
