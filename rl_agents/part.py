"""The base of everything that runs both in Python and compiled."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rl_envs.checks import number


class Part:
    """An ordinary object whose methods Numba can also compile.

    Compiled methods see the attributes that are floats, ints, bools, NumPy arrays, NumPy generators or
    other parts. They may assign to the numbers and write into the arrays. Inside this library they never use
    a negative index, because their compiled form does not test for one.
    """

    def __repr__(self) -> str:
        settings = [name for name in vars(self) if isinstance(getattr(type(self), name, None), Setting)]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in settings)})"


class Setting:
    """An attribute that `check(name, value)` vets on every assignment. Reading it costs nothing extra."""

    def __init__(self, check: Callable[[str, Any], Any]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, part: Part, value: Any) -> None:
        vars(part)[self.name] = self.check(self.name, value)

    if TYPE_CHECKING:

        def __get__(self, part: Part | None, owner: type) -> Any: ...


def within(low: float = -math.inf, high: float = math.inf, *, above: bool = False) -> Setting:
    """Return a setting that holds a finite float in [low, high], or in (low, high] if `above`."""
    return Setting(lambda name, value: number(name, value, low, high, above=above))
