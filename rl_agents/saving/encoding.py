"""An agent as a tree that JSON can hold, and the arrays that the tree names.

None, numbers and strings stand for themselves. Anything else is a node with a "type". A node with an "id"
can be met again, as {"type": "same", "id": ...}, so that what was shared stays shared.
"""

import re
from collections import Counter, OrderedDict, defaultdict, deque
from types import MemberDescriptorType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_agents.part import Part
from rl_agents.saving import classes, generators
from rl_agents.saving.archive import ARRAY_KINDS, Arrays
from rl_agents.saving.errors import UnsoundError
from rl_agents.training.bookmark import Bookmark

PLAIN = (type(None), bool, int, float, str)
COLLECTIONS = {cls.__name__: cls for cls in (list, tuple, set, frozenset, deque)}
MAPPINGS = {cls.__name__: cls for cls in (dict, defaultdict, OrderedDict, Counter)}
FACTORIES = {cls.__name__: cls for cls in (bool, int, float, list, dict, set)}
_ADVICE = "a file holds numbers, strings, NumPy arrays and generators, parts, and collections of these"


class _Found(NamedTuple):
    array: NDArray[Any]
    node: dict[str, Any]
    path: str


def encode(agent: Part) -> tuple[Any, Arrays]:
    encoder = _Encoder()
    tree = encoder.encode(agent, "agent")
    arrays: Arrays = {}
    for sharing in encoder.arrays.values():
        _store(sharing, arrays)
    return tree, arrays


class _Encoder:
    def __init__(self) -> None:
        # Holding on to each value keeps its address from being used again.
        self.seen: dict[int, tuple[int, Any]] = {}
        self.arrays: dict[int, list[_Found]] = defaultdict(list)
        """By the array that owns their memory."""

    def encode(self, value: Any, path: str) -> Any:
        cls = type(value)
        if cls in PLAIN:
            return value
        if isinstance(value, np.generic) and value.dtype.kind in "biufU" and type(value.item()) in PLAIN:
            return {"type": "scalar", "dtype": value.dtype.str[1:], "value": value.item()}
        if isinstance(value, Bookmark):
            return {"type": "bookmark", "fields": self.fields(value._asdict(), path)}
        node: dict[str, Any] = {}
        if cls not in (tuple, frozenset):
            if id(value) in self.seen:
                return {"type": "same", "id": self.seen[id(value)][0]}
            node["id"] = len(self.seen)
            self.seen[id(value)] = node["id"], value
        if cls is np.ndarray and value.dtype.kind in ARRAY_KINDS:
            node["type"] = "array"
            self.arrays[id(_owner(value))].append(_Found(value, node, path))
        elif cls is np.random.Generator and type(value.bit_generator) in generators.BIT_GENERATORS.values():
            node |= {"type": "generator", "fields": self.fields(generators.describe(value), path)}
        elif cls in COLLECTIONS.values():
            items = [self.encode(item, f"{path}[{index}]") for index, item in enumerate(value)]
            node |= {"type": cls.__name__, "items": items}
            if cls is deque:
                node["maxlen"] = value.maxlen
        elif cls in MAPPINGS.values():
            node |= self.mapping(value, path)
        elif isinstance(value, Part) or cls in classes.RECORDS:
            _refuse_slots(cls, path)
            node |= {"type": "object", "class": classes.name_of(cls)}
            node["fields"] = self.fields(vars(value), path)
        else:
            kind = f"an array of {value.dtype}" if cls is np.ndarray else f"of type {cls.__name__}"
            raise UnsoundError(f"{path} is {kind}; {_ADVICE}")
        return node

    def fields(self, fields: dict[str, Any], path: str) -> dict[str, Any]:
        return {name: self.encode(value, f"{path}.{name}") for name, value in fields.items()}

    def mapping(self, value: Any, path: str) -> dict[str, Any]:
        items = [[self.encode(part, f"{path}[{item[0]!r}]") for part in item] for item in value.items()]
        node = {"type": type(value).__name__, "items": items}
        if type(value) is defaultdict and value.default_factory is not None:
            if value.default_factory not in FACTORIES.values():
                raise UnsoundError(f"{path} is a defaultdict whose default is none of {', '.join(FACTORIES)}")
            node["factory"] = value.default_factory.__name__
        return node


def _refuse_slots(cls: type, path: str) -> None:
    for base in cls.__mro__:
        if any(isinstance(member, MemberDescriptorType) for member in vars(base).values()):
            raise UnsoundError(f"{path} keeps attributes in __slots__, which are not saved")


def _owner(array: NDArray[Any]) -> NDArray[Any]:
    return array.base if isinstance(array.base, np.ndarray) else array


def _store(sharing: list[_Found], arrays: Arrays) -> None:
    """Name the arrays that lie in one block of memory. Several are stored once, and come back as views."""
    owner = _owner(sharing[0].array)
    path = next((found.path for found in sharing if found.array is owner), sharing[0].path)
    name = re.sub(r"\W+", ".", path.removeprefix("agent."), flags=re.ASCII).strip(".")[:100]
    name = f"{name}-{len(arrays)}" if name in arrays else name
    arrays[name] = owner if len(sharing) > 1 else sharing[0].array
    for array, node, path in sharing:
        node["name"] = name
        if array is not arrays[name]:
            if array.dtype != owner.dtype or not owner.flags.c_contiguous:
                raise UnsoundError(
                    f"{path} shares memory with another array in a way that a file cannot hold"
                )
            offset = array.ctypes.data - owner.ctypes.data
            node["view"] = {"shape": array.shape, "offset": offset, "strides": array.strides}
