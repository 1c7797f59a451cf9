"""An overlay on states that lie along a line: curves above, strips of colour below."""

import numpy as np
import pygame
from pygame import FRect

from rl_envs.arrays import Ints
from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.chart import Chart, Range, padded_range
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale, picture

_STRIP, _STRIPPED = 19, ("error", "visits", "traces")
_MOST_DOTTED, _MOST_COLUMNS = 30, 4000


def draw_values(canvas: Canvas, area: FRect, x_range: Range, states: Ints, layers: Layers) -> None:
    """Plot the values of `states` against their exact values."""
    curves = [
        (name, table[states], colour, thickness)
        for name, table, colour, thickness in (
            ("exact", layers.true_v, theme.AMBER, 5),
            ("estimate", layers.values, theme.BLUE, 2.5),
        )
        if table is not None
    ]
    y_range = layers.value_range or padded_range([0], *(values for _, values, _, _ in curves))
    chart = Chart(canvas, area, x_range, y_range)
    chart.axes("value")
    chart.key([(name, colour) for name, _, colour, _ in curves])
    for _, values, colour, thickness in curves:
        chart.curve(states, values, colour, thickness, dots=5 if len(states) <= _MOST_DOTTED else 0)
    if layers.values is not None:
        for state in np.intersect1d(layers.highlight, states[np.isfinite(layers.values[states])]).tolist():
            canvas.disc(chart.at(state, layers.values[state]), 10, theme.INK, 2)


def strips_height(layers: Layers) -> float:
    return _STRIP * sum(getattr(layers, name) is not None for name in _STRIPPED)


def draw_strips(canvas: Canvas, area: FRect, x_range: Range, states: Ints, layers: Layers) -> list[Scale]:
    """Draw error, visits and traces as rows of colour from the top of `area`, and return their scales."""
    chart, scales = Chart(canvas, area, x_range, (0, 1)), list[Scale]()
    left, right = chart.at(states[0] - 0.5, 0)[0], chart.at(states[-1] + 0.5, 0)[0]
    for name in _STRIPPED:
        if (table := getattr(layers, name)) is not None:
            scale, strip = (
                layers.scale(name, states),
                FRect(left, area.top + len(scales) * _STRIP, right - left, _STRIP - 3),
            )
            pixels = canvas.pixels(strip)
            sample = states[:: len(states) // _MOST_COLUMNS + 1]
            canvas.surface.blit(
                pygame.transform.scale(picture(scale.colours(table[None, sample])), pixels.size), pixels
            )
            canvas.frame(strip, theme.RULE, 1)
            canvas.text(scale.name, (left - 8, strip.centery), 13, theme.MUTED, anchor="midright")
            scales.append(scale)
    return scales
