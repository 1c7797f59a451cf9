"""What Numba freezes into code from outside this library, so that a change to it compiles afresh."""

from collections.abc import Hashable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rl_agents.compiler.cache import OWN_FOLDERS

# The members of the library's classes as they were when last found free of users' code.
_untouched: dict[type, list[Any]] = {}


def is_own(function: FunctionType) -> bool:
    """Return whether `function` is part of this library."""
    return function.__code__.co_filename.startswith(OWN_FOLDERS)


def user_code(cls: type) -> tuple[Hashable, ...]:
    """Return the methods and constants that users gave `cls`, and all that those refer to."""
    found: list[Hashable] = []
    for base in cls.__mro__[:-1]:
        members = list(vars(base).values())
        if _untouched.get(base) == members:
            continue
        own_class, before = base.__module__.startswith("rl_agents."), len(found)
        for name, member in vars(base).items():
            member = member.fget if type(member) is property else getattr(member, "__func__", member)
            if type(member) is FunctionType:
                if not is_own(member) and name != "__init__":
                    found.append((name, frozen(member)))
            elif not own_class and not name.startswith("__"):
                found.append((name, frozen(member)))
        if not own_class:
            found.append(id(base))
        elif len(found) == before:
            _untouched[base] = members
    return tuple(found)


def frozen(value: Any, names: tuple[str, ...] = (), seen: tuple[int, ...] = ()) -> Hashable:
    """Return a stand-in for `value` that changes whenever its compiled form would."""
    if isinstance(value, int | float | str | np.generic):
        return type(value).__name__, repr(value)
    if isinstance(value, tuple):
        return tuple(frozen(item, names, seen) for item in value)
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, hash(value.tobytes())
    if id(value) not in seen:
        seen = (*seen, id(value))
        if isinstance(value, ModuleType) and value.__name__ not in ("numpy", "math"):
            return tuple(frozen(vars(value).get(name), names, seen) for name in names)
        if isinstance(value, FunctionType) and not is_own(value):
            names = global_names(value.__code__)
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = (*(value.__globals__.get(name) for name in names), *cells, value.__defaults__)
            return value.__code__, frozen(used, names, seen)
    return id(value)


def global_names(code: CodeType) -> tuple[str, ...]:
    """Return the names that `code` may look up, in its comprehensions too."""
    return tuple(name for block in _blocks(code) for name in block.co_names)


def _blocks(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _blocks(constant)
