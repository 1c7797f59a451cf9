"""The algorithms of Silver's course and of Sutton and Barto.

The learning rules are in `learning/`, one family a file: Sarsa is in `learning/td_control.py`. The
model-based methods are in `planning/`. Each name loads on first use, so that the command starts at once.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import rl_envs  # noqa: F401  (It registers the ids.)

_HOMES = ("errors", "training", "learning", "planning", "studies", "catalogue", "saving", "sb3", "viewer")

if TYPE_CHECKING:
    from rl_agents.catalogue import *
    from rl_agents.errors import *
    from rl_agents.learning import *
    from rl_agents.planning import *
    from rl_agents.saving import *
    from rl_agents.sb3 import *
    from rl_agents.studies import *
    from rl_agents.training import *
    from rl_agents.viewer import *
else:

    def __getattr__(name: str) -> Any:
        if name == "__all__":
            return __dir__()
        # `from rl_agents import viewer` asks here first, and needs no other home.
        if name.isidentifier() and not name.startswith("_") and not find_spec(f"rl_agents.{name}"):
            for home in _HOMES:
                module = import_module(f"rl_agents.{home}")
                if name in module.__all__:
                    return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'rl_agents' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(name for home in _HOMES for name in import_module(f"rl_agents.{home}").__all__)
