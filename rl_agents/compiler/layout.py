"""A part as a row of 8-byte words, and back.

A number is one word. An array is its address, then its shape. A generator is the address of its `bitgen_t`.
The words of a nested part stand in its place.
"""

import struct
from collections.abc import Hashable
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


class ArrayKind(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int


class GeneratorKind(NamedTuple):
    inline: bool


class Layout(NamedTuple):
    """All that the compiled form of a part depends on."""

    cls: type
    fields: tuple[tuple[str, Any], ...]
    """The name and kind of each visible attribute: a scalar type, or one of the tuples here."""
    hidden: tuple[str, ...]
    """The attributes that compiled code cannot see."""
    user_code: tuple[Hashable, ...]

    def has_user_code(self) -> bool:
        return bool(self.user_code) or any(
            isinstance(k, Layout) and k.has_user_code() for _, k in self.fields
        )


def word_codes(kind: Any) -> str:
    """Return the `struct` code of each word of a field."""
    if isinstance(kind, Layout):
        return "".join(word_codes(field) for _, field in kind.fields)
    return "d" if kind is float else "q" * (1 + kind.ndim if isinstance(kind, ArrayKind) else 1)


class Words:
    """The words of a part. They point into its arrays, which must stay as they are until `put_back`."""

    def __init__(self, part: Part) -> None:
        self._values: list[Any] = []
        self._numbers: list[tuple[dict[str, Any], str, type, int]] = []
        self._seen: set[int] = set()
        self.layout = self._take_apart(part)
        self._format = "".join(["d" if type(value) is float else "q" for value in self._values])
        try:
            self.buffer = bytearray(struct.pack(self._format, *self._values))
        except struct.error:
            raise CompileError("an integer attribute does not fit in 64 bits") from None

    def put_back(self) -> None:
        """Store the numbers in the part. Compiled code wrote to the arrays and generators in place."""
        values = struct.unpack(self._format, self.buffer)
        for attributes, name, kind, word in self._numbers:
            attributes[name] = kind(values[word])

    def _take_apart(self, part: Part) -> Layout:
        self._seen.add(id(part))
        attributes, values = vars(part), self._values
        fields, hidden = [], []
        for name, value in attributes.items():
            cls = type(value)
            kind: Any = _SCALARS.get(cls)
            if kind is not None:
                self._numbers.append((attributes, name, kind, len(values)))
                values.append(kind(value))
            elif cls is np.ndarray and value.flags.c_contiguous and value.dtype.kind in "biuf":
                kind = ArrayKind(value.dtype, value.ndim)
                values += (value.ctypes.data, *value.shape)
            elif cls is np.random.Generator:
                kind = GeneratorKind(generator.can_inline(value))
                values.append(generator.address(value))
            elif isinstance(value, Part) and id(value) not in self._seen:
                kind = self._take_apart(value)
            else:
                hidden.append(name)
                continue
            fields.append((name, kind))
        return Layout(type(part), tuple(fields), tuple(hidden), user_code(type(part)))
