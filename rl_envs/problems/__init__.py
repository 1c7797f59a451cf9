"""One problem a file. Each has a `make` whose docstring is the problem's section of the manual."""

from collections.abc import Callable
from typing import Any, TypeVar

from rl_envs.env import TabularEnv

Make = TypeVar("Make", bound=Callable[..., Any])


def entry_point(make: Make) -> Make:
    """Show `gym.make` the render modes, which it needs to offer "rgb_array_list" and "ansi_list"."""
    make.metadata = TabularEnv.metadata  # type: ignore[attr-defined]
    return make
