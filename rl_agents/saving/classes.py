"""The names that classes go by in a file. A name is looked up among defined classes, and never imported."""

import sys
from collections.abc import Iterable
from functools import reduce

from rl_agents.part import Part
from rl_agents.saving.errors import UnsoundError
from rl_agents.spaces import Numbering, Slots

# Objects that agents hold, and that are saved by their attributes although they are not parts.
RECORDS: tuple[type, ...] = (Numbering, Slots)


def is_built_in(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in ("rl_agents", "rl_envs")


def name_of(cls: type) -> str:
    """Return "module:name". Our own classes go without their module, so that they are free to move."""
    return cls.__name__ if is_built_in(cls) else f"{cls.__module__}:{cls.__qualname__}"


def defined() -> list[type]:
    """Return every class that a file may name, the oldest definition of a name first."""
    import rl_agents.learning
    import rl_agents.planning.tree_search  # noqa: F401

    found: list[type] = [Part]
    for cls in found:
        found += type.__subclasses__(cls)
    return list(dict.fromkeys([*found, *RECORDS]))


def find(name: str, given: Iterable[type]) -> type:
    """Return the class called `name`. Users' classes are sought first among those `given`."""
    module, _, qualified = name.rpartition(":")
    short = qualified.rpartition(".")[2]
    known = defined()
    exact = [cls for cls in known if name_of(cls) == name]
    if not module:
        if not exact:
            raise UnsoundError(f"this release of rl-course has no class {name}")
        return exact[0]
    if chosen := [cls for cls in given if cls.__name__ == short]:
        return next((cls for cls in chosen if cls in exact), chosen[0])
    # A script's classes are in __main__ when it runs, and in its own module when it is imported.
    moved = [
        cls
        for cls in known
        if cls.__qualname__ == qualified and "__main__" in (module, cls.__module__) and not is_built_in(cls)
    ]
    candidates = exact or moved
    # A notebook leaves earlier definitions behind.
    candidates = [cls for cls in candidates if _is_current(cls)] or candidates
    if len(candidates) != 1:
        fault = "is defined more than once" if candidates else "is not defined"
        raise UnsoundError(
            f"its class {qualified}, from {module}, {fault}; import it first, or pass classes=[{short}]"
        )
    return candidates[0]


def _is_current(cls: type) -> bool:
    home: object = sys.modules.get(cls.__module__)
    return reduce(lambda owner, name: getattr(owner, name, None), cls.__qualname__.split("."), home) is cls
