"""The places that answer to the mouse."""

from collections.abc import Callable
from typing import NamedTuple

from pygame import FRect


class Hit(NamedTuple):
    area: FRect
    act: Callable[[float], object]
    """Takes the mouse's x, in units."""
    drags: bool = False
