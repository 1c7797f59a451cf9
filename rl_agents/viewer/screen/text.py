"""Measured, wrapped and mathematical text."""

import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import pygame
from pygame import FRect

from rl_envs.rendering import Canvas, theme
from rl_envs.rendering.theme import Colour

RUN_COLOURS = (theme.BLUE, theme.RED, theme.GREEN, theme.PURPLE, theme.PINK, theme.AMBER)
_SCRIPT = re.compile(r"([_^](?:\{[^}]+\}|\w'?(?!\w)))")
_SCRIPT_SIZE, _SCRIPT_SHIFT = 0.72, {"_": 0.3, "^": -0.3, "": 0.0}
_MOST_SHRINKING = 0.75


@lru_cache(maxsize=2048)
def width_of(text: str, size: float, scale: float, bold: bool = False) -> float:
    return Canvas(pygame.Surface((0, 0)), scale).text(text, (0, 0), size, bold=bold)


def first_to_fit(texts: Sequence[str], size: float, scale: float, width: float) -> str:
    """Return the first wording that fits, or else the last."""
    return next((text for text in texts if width_of(text, size, scale) <= width), texts[-1])


def paragraph(canvas: Canvas, text: str, area: FRect, size: float, colour: Colour) -> None:
    """Write as many centred lines as fit, in smaller letters if that shows more."""
    for shrunk in (size, size * 0.87, size * _MOST_SHRINKING):
        pitch = shrunk * 1.3
        letters, most = max(int(area.width / shrunk / 0.55), 8), max(int(area.height / pitch), 1)
        lines = textwrap.wrap(text, letters, max_lines=most, placeholder=" …")
        if not lines or not lines[-1].endswith(" …"):
            break
    for row, line in enumerate(lines):
        y = area.centery + (row - (len(lines) - 1) / 2) * pitch
        canvas.text(line, (area.centerx, y), shrunk, colour, width=area.width)


def halves(text: str) -> tuple[str, str]:
    """Break a sum or a list in two near its middle, between terms and outside their brackets."""
    depths = list(accumulate((letter in "([") - (letter in ")]") for letter in text))
    gaps = [gap.start() for gap in re.finditer(r"(?<=[,←]) | (?=[+=] )", text) if not depths[gap.start()]]
    cut = min(gaps, key=lambda gap: abs(gap - len(text) / 2), default=len(text) // 2)
    return text[:cut], text[cut:].lstrip()


def formula(canvas: Canvas, text: str, centre: tuple[float, float], size: float, width: float) -> None:
    """Write an equation with its subscripts and superscripts. If it is too long, its "where" is left out."""
    for words in (text, text.partition(", where")[0].rpartition("for each state ")[2]):
        pieces = _pieces(words)
        fit = width / max(_width(pieces, size, canvas.scale), 1)
        if fit >= _MOST_SHRINKING:
            break
    if fit < _MOST_SHRINKING * 0.75:
        canvas.text(words, centre, size, theme.MUTED, width=width)
        return
    size = int(size * min(fit, 1) * canvas.scale) / canvas.scale
    # Letters are whole pixels wide, so text does not shrink in proportion.
    while _width(pieces, size, canvas.scale) > width and size * canvas.scale > 1:
        size -= 1 / canvas.scale
    x = centre[0] - _width(pieces, size, canvas.scale) / 2
    for mark, piece in pieces:
        place = x, centre[1] + size * _SCRIPT_SHIFT[mark]
        x += canvas.text(piece, place, size * (_SCRIPT_SIZE if mark else 1), theme.MUTED, anchor="midleft")


def _pieces(text: str) -> list[tuple[str, str]]:
    """Return the runs of text, each with its mark: "_", "^" or none."""
    runs = filter(None, _SCRIPT.split(text))
    return [(run[0], run[1:].strip("{}")) if _SCRIPT.fullmatch(run) else ("", run) for run in runs]


def _width(pieces: list[tuple[str, str]], size: float, scale: float) -> float:
    return sum(width_of(piece, size * (_SCRIPT_SIZE if mark else 1), scale) for mark, piece in pieces)
