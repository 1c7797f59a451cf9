"""Text as cached images, in the DejaVu Sans that comes with matplotlib."""

from functools import lru_cache
from importlib.util import find_spec
from math import ceil
from pathlib import Path

import pygame

from rl_envs.rendering.theme import INK, Colour
from rl_envs.wording import one_line

# Found without importing matplotlib, which is slow.
_FOLDER = Path(find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf"  # type: ignore[union-attr,arg-type]
_LONGEST = 300
_MOST_SHRINKING = 0.7


@lru_cache(maxsize=128)
def _font(size: int, bold: bool) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(_FOLDER / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), size)


def _render(text: str, size: int, colour: Colour, bold: bool) -> pygame.Surface:
    try:
        return _font(size, bold).render(text, True, colour)
    except pygame.error:
        # Someone's pygame.quit() has killed the fonts.
        _font.cache_clear()
        return _font(size, bold).render(text, True, colour)


@lru_cache(maxsize=8192)
def lettering(
    text: str, size: int, colour: Colour, bold: bool = False, width: int | None = None
) -> pygame.Surface:
    """Return one line of text. To fit `width` pixels it shrinks a little, and then ends in an ellipsis."""
    text = one_line(text[:_LONGEST])
    # A string of nothing but zero-width marks cannot be rendered alone.
    text, size = text if any(map(str.isalnum, text)) or text.isascii() else f" {text} ", max(size, 1)
    image = _render(text, size, colour, bold)
    if width is None:
        return image
    smallest = _smallest(size)
    while image.width > width and size > smallest:
        size -= 1
        image = _render(text, size, colour, bold)
    while image.width > width and text:
        text = text[: min(len(text) - 1, len(text) * max(width, 0) // image.width)].rstrip()
        image = _render(text + "…", size, colour, bold)
    return image


def fits(text: str, size: int, width: int) -> bool:
    """Return whether `lettering` can fit all of `text` into `width` pixels."""
    return lettering(text, _smallest(size), INK).width <= width


def _smallest(size: int) -> int:
    return max(ceil(size * _MOST_SHRINKING), 1)
