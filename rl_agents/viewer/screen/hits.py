"""The places that answer to the mouse."""

from collections.abc import Callable
from typing import NamedTuple

from pygame import FRect


class Hit(NamedTuple):
    area: FRect
    act: Callable[..., object]
    """If it `drags`, it is given the mouse's x, in units."""
    drags: bool = False
