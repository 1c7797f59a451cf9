"""The algorithms of Silver's course and of Sutton and Barto. Each name loads on first use."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

_HOMES = ("errors", "training", "learning", "planning", "saving", "studies", "catalogue", "sb3", "viewer")


def __getattr__(name: str) -> Any:
    if not name.startswith("_") and find_spec(f"rl_agents.{name}") is None:
        for home in _HOMES:
            if find_spec(f"rl_agents.{home}") and name in getattr(
                module := import_module(f"rl_agents.{home}"), "__all__", ()
            ):
                return getattr(module, name)
    raise AttributeError(f"module 'rl_agents' has no attribute {name!r}")
