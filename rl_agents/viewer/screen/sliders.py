"""The speed and the live settings, as sliders."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pygame import FRect

from rl_agents.learning import OneOverN, Schedule
from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.knobs import KNOBS
from rl_agents.viewer.pace import SPEEDS
from rl_agents.viewer.screen.hits import Hit
from rl_agents.viewer.screen.text import RUN_COLOURS
from rl_envs.rendering import Canvas, figure, theme
from rl_envs.rendering.theme import Colour

ROW = 32


class Slider(NamedTuple):
    label: str
    stops: Sequence[float]
    values: list[tuple[Any, Colour]]
    words: str
    set: Callable[[float], None]


def sliders_of(room: Classroom) -> list[Slider]:
    found = []
    if not room.playing:
        words = (
            "auto" if room.speed is None else "full" if room.speed == math.inf else f"{figure(room.speed)}/s"
        )
        found.append(
            Slider("speed", SPEEDS, [(room.present_speed, theme.INK)], words, partial(setattr, room, "speed"))
        )
    for knob in KNOBS:
        values = [(run.setting(knob.name), RUN_COLOURS[room.runs.index(run)]) for run in room.steered(knob)]
        names = list(dict.fromkeys(_in_words(value) for value, _ in values))
        if len(names) == 1 and room.selected is None:
            values = [(values[0][0], theme.INK)]
        if values:
            words = " | ".join(names) if len(names) <= 2 else "various"
            found.append(Slider(knob.symbol, knob.stops, values, words, partial(room.turn, knob)))
    return found


def draw_sliders(canvas: Canvas, area: FRect, sliders: list[Slider]) -> list[Hit]:
    hits = []
    for row, slider in enumerate(sliders):
        y = area.centery + (row - (len(sliders) - 1) / 2) * ROW
        track = FRect(area.left + 78, y - 2, area.width - 174, 4)
        canvas.text(
            slider.label, (track.left - 16, y), 16 if slider.label == "speed" else 20, anchor="midright"
        )
        canvas.text(slider.words, (track.right + 16, y), 17, anchor="midleft", bold=True, width=74)
        canvas.box(track, theme.RULE, 2)
        stops = np.minimum(slider.stops, 1e7)
        for place, (value, colour) in enumerate(slider.values):
            if not isinstance(value, Schedule):
                x = float(np.interp(value, stops, np.linspace(track.left, track.right, len(stops))))
                canvas.disc((x, y), max(9 - 2 * place, 4) if len(slider.values) > 1 else 8, colour)
        hits.append(Hit(track.inflate(24, ROW - 4), partial(_slide, slider, track), drags=True))
    return hits


def _slide(slider: Slider, track: FRect, x: float) -> None:
    share = min(max((x - track.left) / track.width, 0), 1)
    slider.set(slider.stops[round(share * (len(slider.stops) - 1))])


def _in_words(value: Any) -> str:
    if isinstance(value, OneOverN) and value.power == value.scale == 1:
        return "1/n"
    return "decays" if isinstance(value, Schedule) else f"{value:.3g}"
