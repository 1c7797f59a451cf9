"""The base of everything that runs both in Python and compiled."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from rl_envs.checks import number, whole_number

Function = TypeVar("Function", bound=Callable[..., Any])


class Part:
    """An ordinary object whose methods Numba can also compile.

    Compiled methods see the attributes that are floats, ints, bools, NumPy arrays, NumPy generators or
    other parts. They may assign to the numbers and write into the arrays. Inside this library they never use
    a negative index, because their compiled form does not test for one.
    """

    def __repr__(self) -> str:
        settings = [
            f"{name}={value!r}"
            for name, value in vars(self).items()
            if isinstance(getattr(type(self), name, None), Setting) and not isinstance(value, np.ndarray)
        ]
        return f"{type(self).__name__}({', '.join(settings)})"


class Setting:
    """An attribute that `check(name, value)` vets on every assignment. Reading it costs nothing extra."""

    def __init__(self, check: Callable[..., Any]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, part: Part, value: Any) -> None:
        vars(part)[self.name] = self.check(self.name, value)

    if TYPE_CHECKING:

        def __get__(self, part: Part | None, owner: type) -> Any: ...


class Fitted(Setting):
    """A setting that must suit its owner, so `check(part, name, value)` vets it."""

    def __set__(self, part: Part, value: Any) -> None:
        # `table += x` assigns the table to itself.
        if self.name not in vars(part) or value is not vars(part)[self.name]:
            vars(part)[self.name] = self.check(part, self.name, value)


def within(low: float = -math.inf, high: float = math.inf, *, above: bool = False) -> Setting:
    """Return a setting that holds a finite float in [low, high], or in (low, high] if `above`."""
    return Setting(lambda name, value: number(name, value, low, high, above=above))


def at_least(low: int) -> Setting:
    """Return a setting that holds a whole number from `low` up."""
    return Setting(lambda name, value: whole_number(name, value, low, 2**62))


def flag() -> Setting:
    """Return a setting that holds True or False."""

    def check(name: str, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"{name} must be True or False, got {value!r}")
        return bool(value)

    return Setting(check)


def compiled_as(loop: Callable[..., Any]) -> Callable[[Function], Function]:
    """Give a function a `loop` for Numba to compile in its place. The two must agree bit for bit."""

    def mark(function: Function) -> Function:
        vars(function)["compiled_as"] = loop
        return function

    return mark
