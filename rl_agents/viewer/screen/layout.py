"""Where everything goes: whichever arrangement leaves the scenes largest."""

from math import ceil
from typing import NamedTuple

from pygame import FRect

_UNITS, _CROWD, _NARROWEST = (1280, 720), 4, 380
GAP, TITLE, EQUATION = 10, 50, 74
_SIDE, _BELOW = 350, 170


class PanelAreas(NamedTuple):
    whole: FRect
    title: FRect
    scene: FRect
    equation: FRect


class Layout(NamedTuple):
    panels: list[PanelAreas]
    chart: FRect | None
    controls: FRect | None


def scale_for(size: tuple[int, int], panels: int) -> float:
    """Return the pixels to a unit. A window has enough units whatever its size, and more for many panels."""
    scale = min(size[0] / _UNITS[0], size[1] / _UNITS[1])
    return max(scale * (0.8 if panels >= _CROWD else 1), 0.1)


def arrange(
    area: FRect, panels: int, scene: tuple[int, int], controls: float | None, equation: float
) -> Layout:
    """Divide `area` among the panels, a chart, and controls `controls` high. None leaves out both."""
    options = [
        Layout(_grid(main, panels, columns, equation), chart, knobs)
        for main, chart, knobs in ([(area, None, None)] if controls is None else _divisions(area, controls))
        for columns in range(1, min(panels, max(int(main.width / _NARROWEST), 1)) + 1)
    ]
    return max(options, key=lambda o: min(o.panels[0].scene.w / scene[0], o.panels[0].scene.h / scene[1]))


def _divisions(area: FRect, controls: float) -> list[tuple[FRect, FRect | None, FRect | None]]:
    """Return the areas of the panels, the chart and the controls: with those two beside, and below."""
    x, width = area.right - _SIDE, area.width - _SIDE - GAP
    height = max(_BELOW, controls, area.height * 0.28)
    y = area.bottom - height
    return [
        (
            FRect(area.left, area.top, width, area.height),
            FRect(x, area.top, _SIDE, area.height - controls - GAP),
            FRect(x, area.bottom - controls, _SIDE, controls),
        ),
        (
            FRect(area.left, area.top, area.width, area.height - height - GAP),
            FRect(area.left, y, width, height),
            FRect(x, y, _SIDE, height),
        ),
    ]


def _grid(area: FRect, panels: int, columns: int, equation: float) -> list[PanelAreas]:
    width, height = (area.width + GAP) / columns - GAP, (area.height + GAP) / ceil(panels / columns) - GAP
    found = []
    for place in range(panels):
        row, column = divmod(place, columns)
        x, y = area.left + column * (width + GAP), area.top + row * (height + GAP)
        found.append(
            PanelAreas(
                FRect(x, y, width, height),
                FRect(x + 12, y + 4, width - 24, TITLE - 4),
                FRect(x + 4, y + TITLE, width - 8, height - TITLE - equation - 4),
                FRect(x + 12, y + height - equation - 3, width - 24, equation),
            )
        )
    return found
