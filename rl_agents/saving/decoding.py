"""The way back from `encoding`'s tree. No constructor runs, and nothing is imported."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_agents.saving import classes, generators
from rl_agents.saving.archive import Arrays
from rl_agents.saving.encoding import COLLECTIONS, FACTORIES, MAPPINGS, PLAIN
from rl_agents.saving.errors import UnsoundError
from rl_agents.training.bookmark import Loaded


class Decoder:
    def __init__(self, arrays: Arrays, given_classes: Sequence[type]) -> None:
        self.arrays, self.given_classes = arrays, given_classes
        self.seen: dict[int, Any] = {}
        self.classes: dict[str, type] = {}

    def decode(self, node: Any) -> Any:
        if type(node) in PLAIN:
            return node
        match node["type"]:
            case "same":
                return self.seen[node["id"]]
            case "scalar":
                return np.dtype(node["dtype"]).type(node["value"])
            case "bookmark":
                return Loaded(**self.fields(node))
            case "array":
                return self.remember(node, self.array(node))
            case "generator":
                return self.remember(node, generators.restore(**self.fields(node)))
            case "object":
                return self.instance(node)
            case "tuple" | "frozenset" as kind:
                return COLLECTIONS[kind](map(self.decode, node["items"]))
            case kind if kind in COLLECTIONS:
                return self.collection(node)
            case kind if kind in MAPPINGS:
                return self.mapping(node)
        raise UnsoundError(f"it holds a value of the unknown type {node['type']!r}")

    def remember(self, node: dict[str, Any], value: Any) -> Any:
        self.seen[node["id"]] = value
        return value

    def fields(self, node: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(field) for name, field in node["fields"].items()}

    def array(self, node: dict[str, Any]) -> Any:
        array = self.arrays[node["name"]]
        if view := node.get("view"):
            shape, offset, strides = view["shape"], view["offset"], view["strides"]
            reaches = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
            # In Python's integers, because NumPy's own test of this can overflow.
            low = offset + sum(reach for reach in reaches if reach < 0)
            high = offset + sum(reach for reach in reaches if reach > 0) + array.itemsize
            if 0 not in shape and (low < 0 or high > array.nbytes):
                raise UnsoundError(f"a view reaches outside the array {node['name']}")
            array = np.ndarray(shape, array.dtype, array, offset, strides)
        return array

    def collection(self, node: dict[str, Any]) -> Any:
        kind = node["type"]
        items = self.remember(node, deque(maxlen=node["maxlen"]) if kind == "deque" else COLLECTIONS[kind]())
        add = items.update if kind == "set" else items.extend
        add([self.decode(item) for item in node["items"]])
        return items

    def mapping(self, node: dict[str, Any]) -> Any:
        mapping = self.remember(node, MAPPINGS[node["type"]]())
        if "factory" in node:
            mapping.default_factory = FACTORIES[node["factory"]]
        for item in node["items"]:
            key, value = map(self.decode, item)
            mapping[key] = value
        return mapping

    def instance(self, node: dict[str, Any]) -> Any:
        if node["class"] not in self.classes:
            self.classes[node["class"]] = classes.find(node["class"], self.given_classes)
        cls = self.classes[node["class"]]
        result = self.remember(node, object.__new__(cls))
        # Assigning to a setting would copy or reset what it is given. `soundness` vets the settings instead.
        vars(result).update(self.fields(node))
        return result
