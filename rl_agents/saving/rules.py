"""The kinds of thing that an attribute of a built-in agent can be required to be."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

Sizes: TypeAlias = dict[str, int]
"""The named sizes of one agent. The first attribute that has a size fixes it for the rest."""
# Far enough from the largest integer that adding counts up cannot overflow.
COUNTLESS = 1 << 53


class Rule:
    def fault(self, value: Any, sizes: Sizes) -> str | None:
        """Return what `value` should be, if it is not."""
        raise NotImplementedError


@dataclass(frozen=True)
class Is(Rule):
    kind: Any

    def fault(self, value: Any, sizes: Sizes) -> str | None:
        name = getattr(self.kind, "__name__", self.kind)
        return None if isinstance(value, self.kind) else f"of type {name}"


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
        high = sizes[self.below] - 1 if self.below else sizes[self.up_to] if self.up_to else COUNTLESS
        if type(value) in (int, np.int64, np.int32) and self.low <= int(value) <= high:
            return None
        return f"a whole number from {self.low} to {high}"


@dataclass(frozen=True)
class Table(Rule):
    """An array with the sizes named in `shape`, such as "S A". It holds floats, bools or `Whole` numbers."""

    entries: type | Whole
    shape: str

    def fault(self, value: Any, sizes: Sizes) -> str | None:
        names = self.shape.split()
        dtypes = (np.int64, np.int32) if isinstance(self.entries, Whole) else (self.entries,)
        if type(value) is not np.ndarray or value.ndim != len(names) or value.dtype not in dtypes:
            return f"a {len(names)}-dimensional array of {np.dtype(dtypes[0])}"
        shape = tuple(sizes.setdefault(name, size) for name, size in zip(names, value.shape, strict=True))
        if value.shape != shape or not (value.flags.c_contiguous and value.flags.aligned):
            return f"a contiguous array of shape {shape}"
        if isinstance(self.entries, Whole) and value.size:
            for extreme in (value.min().item(), value.max().item()):
                if fault := self.entries.fault(extreme, sizes):
                    return f"in each entry {fault}"
        return None


COUNT, NUMBER, FLAG = Whole(), Is(float), Is(bool)
