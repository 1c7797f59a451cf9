"""The kinds of thing that an attribute of a built-in agent can be required to be."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

Sizes: TypeAlias = dict[str, int]
"""The named sizes of one agent. The first attribute that has a size fixes it for the rest."""
# Far enough from the largest integer that counting on cannot overflow.
_COUNTLESS = 1 << 62


class Rule:
    def fault(self, value: Any, sizes: Sizes) -> str | None:
        """Return what `value` should be, if it is not."""
        raise NotImplementedError


@dataclass(frozen=True)
class Is(Rule):
    kind: Any

    def fault(self, value: Any, sizes: Sizes) -> str | None:
        return (
            None if isinstance(value, self.kind) else f"of type {getattr(self.kind, '__name__', self.kind)}"
        )


@dataclass(frozen=True)
class Size(Rule):
    """A whole number that is the size called `name`."""

    name: str

    def fault(self, value: Any, sizes: Sizes) -> str | None:
        return Whole(low=1).fault(value, sizes) or (
            None if sizes.setdefault(self.name, value) == value else str(sizes[self.name])
        )


@dataclass(frozen=True)
class Whole(Rule):
    """A whole number from `low`. It stays `below` one size, or goes `up_to` one."""

    below: str = ""
    up_to: str = ""
    low: int = 0

    def fault(self, value: Any, sizes: Sizes) -> str | None:
        high = sizes[self.below] - 1 if self.below else sizes[self.up_to] if self.up_to else _COUNTLESS
        if isinstance(value, Integral) and not isinstance(value, bool) and self.low <= int(value) <= high:
            return None
        return f"a whole number from {self.low}" + ("" if high == _COUNTLESS else f" to {high}")


@dataclass(frozen=True)
class Table(Rule):
    """An array with the sizes named in `shape`, such as "S A". A `Whole` bounds its entries."""

    entries: type | Whole
    shape: str

    def fault(self, value: Any, sizes: Sizes) -> str | None:
        names = self.shape.split()
        kind = {float: "f", bool: "b"}.get(self.entries, "i")  # type: ignore[arg-type]
        if type(value) is not np.ndarray or value.ndim != len(names) or value.dtype.kind != kind:
            return f"a {len(names)}-dimensional array of {getattr(self.entries, '__name__', 'int')}s"
        shape = tuple(sizes.setdefault(name, size) for name, size in zip(names, value.shape, strict=True))
        if value.shape != shape or not value.flags.c_contiguous:
            return f"a contiguous array of shape {shape}"
        if isinstance(self.entries, Whole) and value.size:
            fault = self.entries.fault(value.min(), sizes) or self.entries.fault(value.max(), sizes)
            return fault and f"in each entry {fault}"
        return None


COUNT, NUMBER, FLAG = Whole(), Is(Real), Is(bool | np.bool_)
