"""From numbers to colours, and the legends that explain them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray
from pygame import FRect

from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.theme import Colour
from rl_envs.wording import figure

_SHADES = 255
_FEWEST_FOR_OUTLIERS, _MOST_OUTLIERS = 8, 64


@dataclass(frozen=True)
class Scale:
    """Spreads a ramp from `low` to `high`. Numbers beyond take the end colours, and NaN is left blank."""

    name: str
    low: float
    high: float
    ramp: tuple[Colour, ...]
    logarithmic: bool = False
    has_lower: bool = False
    """Whether some of the numbers lie below `low`."""
    has_higher: bool = False
    as_dots: bool = False
    """Whether the numbers are shown as sizes of dots, in the ramp's last colour."""

    @classmethod
    def spanning(cls, name: str, values: NDArray[Any], ramp: tuple[Colour, ...]) -> "Scale":
        return cls(name, *finite_range(values), ramp)

    def noting(self, *tables: NDArray[Any] | None) -> "Scale":
        """Return the scale, with its ends marked where these numbers go beyond them."""
        known = [table for table in tables if table is not None]
        return replace(
            self,
            has_lower=any((table < self.low).any() for table in known),
            has_higher=any((table > self.high).any() for table in known),
        )

    @classmethod
    def of_visits(cls, visits: NDArray[Any]) -> "Scale":
        return cls("visits", 0, max(finite_range(visits)[1], 1), theme.COUNT_RAMP, logarithmic=True)

    @classmethod
    def of_errors(cls, errors: NDArray[Any]) -> "Scale":
        # Rounding error must not look like disagreement.
        reach = max(finite_range(np.abs(errors))[1], 0.01)
        return cls("error", -reach, reach, theme.SIGNED_RAMP)

    def colours(self, values: ArrayLike) -> NDArray[np.uint8]:
        """Return the colour of each value, along a new last axis."""
        shifted = np.clip(values, self.low, self.high) - self.low
        span = self.high - self.low
        if self.logarithmic:
            shifted, span = np.log1p(shifted), np.log1p(span)
        shades = shifted / span * (_SHADES - 1) + 0.5 if span > 0 else shifted + _SHADES // 2
        return _palette(self.ramp).take(np.fmin(shades, _SHADES).astype(np.uint8), axis=0)

    def colour(self, value: float) -> Colour:
        red, green, blue = self.colours(value).tolist()
        return red, green, blue


def finite_range(values: NDArray[Any]) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def bulk_range(values: NDArray[Any]) -> tuple[float, float]:
    """Return the finite range, less a few values so far off that the rest would share one colour."""
    finite = values[np.isfinite(values)]
    if finite.size < _FEWEST_FOR_OUTLIERS:
        return finite_range(finite)
    few = min(finite.size // _FEWEST_FOR_OUTLIERS, _MOST_OUTLIERS)
    lowest, highest = (np.sort(np.partition(side, few)[: few + 1]) for side in (finite, -finite))
    low = _past_outliers(lowest, -highest[0])
    return low, -_past_outliers(highest, -low)


def _past_outliers(lowest: NDArray[Any], top: float) -> float:
    """Return the value after the last gap that is twice as wide as all that lies above it."""
    gaps, rest = np.diff(lowest / 2), top / 2 - lowest[1:] / 2
    wide = np.flatnonzero((gaps / 2 > rest) & (rest > 1e-6 * gaps))
    return float(lowest[wide[-1] + 1 if len(wide) else 0])


@lru_cache(maxsize=32)
def _palette(ramp: tuple[Colour, ...]) -> NDArray[np.uint8]:
    stops = np.linspace(0, _SHADES - 1, len(ramp))
    channels = [np.interp(np.arange(_SHADES), stops, channel) for channel in zip(*ramp, strict=True)]
    return np.vstack([np.column_stack(channels).round(), theme.PANEL]).astype(np.uint8)


def picture(colours: NDArray[np.uint8]) -> pygame.Surface:
    """Return (rows, columns, 3) colours as an image with a pixel for each."""
    return pygame.image.frombuffer(np.ascontiguousarray(colours).data, colours.shape[1::-1], "RGB")


def draw_legends(canvas: Canvas, area: FRect, scales: Sequence[Scale]) -> None:
    """Draw colour bars in a row, each under its name and the numbers at its ends."""
    width = min(area.width / max(len(scales), 1), 250)
    for place, scale in enumerate(scales):
        left = area.centerx + (place - len(scales) / 2) * width
        bar = FRect(left + width * 0.07, area.top + 24, width * 0.86, 11)
        if scale.as_dots:
            for dot in range(1, 8):
                centre = bar.left + bar.width * (dot - 0.5) / 7, bar.centery + 1
                canvas.disc(centre, 7 * (dot / 7) ** 0.5, scale.ramp[-1])
        else:
            pixels, ramp = canvas.pixels(bar), picture(_palette(scale.ramp)[None, :-1])
            canvas.surface.blit(pygame.transform.scale(ramp, pixels.size), pixels)
            canvas.frame(bar, theme.RULE, 1)
        y, part, size = bar.top - 2, bar.width / 10, min(14, width / 13)
        low, high = "≤" * scale.has_lower + figure(scale.low), "≥" * scale.has_higher + figure(scale.high)
        canvas.text(scale.name, (bar.centerx, y), size, anchor="midbottom", width=4 * part)
        canvas.text(low, (bar.left, y), size, theme.MUTED, anchor="bottomleft", width=2.9 * part)
        canvas.text(high, (bar.right, y), size, theme.MUTED, anchor="bottomright", width=2.9 * part)
