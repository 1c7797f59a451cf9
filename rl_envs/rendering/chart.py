"""Axes, curves and keys."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, floor, log10

import numpy as np
from numpy.typing import ArrayLike
from pygame import FRect

from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.scales import finite_range
from rl_envs.rendering.sprites import Point
from rl_envs.rendering.theme import Colour
from rl_envs.wording import figure

Range = tuple[float, float]
_MOST_POINTS = 500


class Chart:
    """Plots inside `area`. Labels need about 50 units to its left, 26 above and 26 below."""

    def __init__(self, canvas: Canvas, area: FRect, x_range: Range, y_range: Range) -> None:
        self.canvas, self.area, self.x_range, self.y_range = canvas, area, x_range, y_range

    def at(self, x: float, y: float) -> Point:
        """Return where a data point lies. One beyond the y range sits on its edge."""
        (left, right), (low, high) = self.x_range, self.y_range
        across = (x - left) / (right - left or 1)
        up = (min(max(y, low), high) - low) / (high - low or 1)
        return self.area.left + across * self.area.width, self.area.bottom - up * self.area.height

    def axes(self, title: str = "", x_ticks: Sequence[float] = ()) -> None:
        canvas, area = self.canvas, self.area
        most = min(max(int(area.height / 26), 2), 8)
        # One number alone tells no scale.
        found = (ticks(*self.y_range, most + extra) for extra in range(4))
        for tick in next((each for each in found if len(each) > 1), [self.y_range[0]]):
            y = self.at(0, tick)[1]
            colour = theme.FAINT if tick == 0 else theme.tint(theme.RULE, 0.6)
            canvas.box(FRect(area.left, y, area.width, 1 / canvas.scale), colour)
            canvas.text(figure(tick, 4), (area.left - 8, y), 14, theme.MUTED, anchor="midright", width=44)
        for tick in x_ticks:
            canvas.text(figure(tick), (self.at(tick, 0)[0], area.bottom + 15), 14, theme.MUTED)
        canvas.text(title, (area.left, area.top - 16), 15, anchor="midleft", bold=True, width=area.width / 2)

    def curve(
        self, xs: ArrayLike, ys: ArrayLike, colour: Colour, thickness: float = 2.5, dots: float = 0
    ) -> None:
        """Join the points whose y is finite, or an even sample of very many. Beyond the y range it is cut."""
        known = np.flatnonzero(np.isfinite(ys))
        if len(known) > _MOST_POINTS:
            known = known[np.linspace(0, len(known) - 1, _MOST_POINTS).round().astype(np.intp)]
        points = list(zip(np.asarray(xs)[known].tolist(), np.asarray(ys)[known].tolist(), strict=True))
        low, high = self.y_range
        for (x0, y0), (x1, y1) in pairwise(points):
            if max(y0, y1) >= low and min(y0, y1) <= high:
                run = (x1 - x0) / (y1 - y0) if y1 != y0 else 0.0
                ends = [self.at(x + (min(max(y, low), high) - y) * run, y) for x, y in ((x0, y0), (x1, y1))]
                self.canvas.line(ends, colour, thickness)
        for x, y in points if dots else ():
            if low <= y <= high:
                self.canvas.disc(self.at(x, y), dots, colour)

    def bar(self, x: float, low: float, high: float, width: float, colour: Colour) -> None:
        (left, top), (right, bottom) = self.at(x - width / 2, high), self.at(x + width / 2, low)
        pixel = 1 / self.canvas.scale
        self.canvas.box(FRect(left, top, max(right - left, pixel), max(bottom - top, pixel)), colour)

    def key(self, entries: Sequence[tuple[str, Colour]]) -> None:
        """Name the colours, above the right end."""
        x, y = self.area.right, self.area.top - 16
        for name, colour in reversed(entries):
            x -= self.canvas.text(name, (x, y), 14, theme.MUTED, anchor="midright") + 12
            self.canvas.disc((x, y), 5.5, colour)
            x -= 22


def ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Return round numbers from `low` to `high`."""
    if not 1e-9 * max(abs(low), 1) < high - low < np.inf:
        return [low]
    unit = 10.0 ** floor(log10((high - low) / most))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= most * 1.001)
    return [count * step for count in range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)]


def padded_range(*tables: ArrayLike | None) -> Range:
    """Return a range with a little room around all the finite values."""
    low, high = finite_range(np.concatenate([np.ravel(table) for table in tables if table is not None]))
    room = (high - low) * 0.05 or 1.0
    return low - room, high + room
