"""A part as a row of 8-byte words, and back.

A number is one word. An array is its address, then its shape. A generator is the address of its `bitgen_t`.
The words of a nested part stand in its place.
"""

import struct
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from rl_agents.compiler import generator
from rl_agents.compiler.failure import CompileError
from rl_agents.compiler.user_code import user_code
from rl_agents.part import Part

_SCALARS = {
    float: float,
    int: int,
    bool: bool,
    np.float64: float,
    np.int64: int,
    np.int32: int,
    np.bool_: bool,
}
GRID_WIDTH = 4
"""Tables with a grid's four actions compile apart from all others, so that a row's length is a constant."""


class ArrayKind(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int
    has_grid_width: bool


class GeneratorKind(NamedTuple):
    inline: bool


@dataclass(frozen=True)
class Layout:
    """All that the compiled form of a part depends on."""

    cls: type
    fields: tuple[tuple[str, Any], ...]
    """The name and kind of each visible attribute: a scalar type, or one of the classes here."""
    hidden: tuple[str, ...]
    """The attributes that compiled code cannot see."""
    user_code: tuple[Hashable, ...]

    def __hash__(self) -> int:
        return hash(self.cls)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, (self.cls, self.fields, self.hidden, self.user_code)

    @cached_property
    def packer(self) -> struct.Struct:
        return struct.Struct("=" + word_codes(self))

    def has_user_code(self) -> bool:
        return bool(self.user_code) or any(
            isinstance(k, Layout) and k.has_user_code() for _, k in self.fields
        )


def word_codes(kind: Any) -> str:
    """Return the `struct` format of a field's words, on a little-endian machine."""
    if isinstance(kind, Layout):
        return "".join(word_codes(field) for _, field in kind.fields)
    if isinstance(kind, ArrayKind):
        return "q" * (1 + kind.ndim)
    return {float: "d", bool: "?7x"}.get(kind, "q")


def word_count(kind: Any) -> int:
    return struct.calcsize("=" + word_codes(kind)) // 8


class Words:
    """The words of a part. They point into its arrays, which must stay as they are until `put_back`.

    A study does this for every run, so all that can be is worked out once for each kind of part.
    """

    def __init__(self, part: Part) -> None:
        self._values: list[Any] = []
        self._numbers: list[tuple[dict[str, Any], tuple[str, ...], int]] = []
        self._seen: set[int] = set()
        self.layout = self._take_apart(part)
        try:
            self.buffer = bytearray(self.layout.packer.pack(*self._values))
        except struct.error:
            raise CompileError("an integer attribute does not fit in 64 bits") from None

    def put_back(self) -> None:
        """Store the numbers in the part. Compiled code wrote to the arrays and generators in place."""
        values = self.layout.packer.unpack(self.buffer)
        for attributes, names, first in self._numbers:
            attributes.update(zip(names, values[first : first + len(names)], strict=True))

    def _take_apart(self, part: Part) -> Layout:
        self._seen.add(id(part))
        attributes, values = vars(part), self._values
        census = _census(tuple(attributes), tuple(map(type, attributes.values())))
        self._numbers.append((attributes, census.numbers, len(values)))
        values += map(attributes.__getitem__, census.numbers)
        kinds: list[Any] = []
        for name in census.others:
            value = attributes[name]
            if type(value) is np.ndarray and value.flags.c_contiguous and value.dtype.kind in "biuf":
                kinds.append(_array_kind(value.dtype, value.ndim, value.shape[1:] == (GRID_WIDTH,)))
                values += (value.ctypes.data, *value.shape)
            elif type(value) is np.random.Generator:
                kinds.append(GeneratorKind(generator.can_inline(value)))
                values.append(generator.address(value))
            else:
                kinds.append(
                    self._take_apart(value)
                    if isinstance(value, Part) and id(value) not in self._seen
                    else None
                )
        cls: Any = type(part)
        return _layout(cls, census.numbers, census.kinds, census.others, tuple(kinds), user_code(cls))


class _Census(NamedTuple):
    numbers: tuple[str, ...]
    kinds: tuple[type, ...]
    others: tuple[str, ...]


@cache
def _census(names: tuple[str, ...], classes: tuple[type, ...]) -> _Census:
    numbers = {name: _SCALARS[cls] for name, cls in zip(names, classes, strict=True) if cls in _SCALARS}
    return _Census(
        tuple(numbers), tuple(numbers.values()), tuple(name for name in names if name not in numbers)
    )


_array_kind = cache(ArrayKind)


@cache
def _layout(
    cls: type,
    numbers: tuple[str, ...],
    number_kinds: tuple[type, ...],
    others: tuple[str, ...],
    other_kinds: tuple[Any, ...],
    from_user: tuple[Hashable, ...],
) -> Layout:
    kinds = dict(zip(numbers + others, number_kinds + other_kinds, strict=True))
    fields = tuple((name, kind) for name, kind in kinds.items() if kind is not None)
    return Layout(cls, fields, tuple(name for name, kind in kinds.items() if kind is None), from_user)
