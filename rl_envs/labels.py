"""State labels that are worked out when asked for, since a large problem has too many to list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_envs.arrays import Ints


@dataclass(frozen=True)
class GridLabels(Sequence[Any]):
    """(row, column) for each cell, then "outside" if the map has an exit."""

    height: int
    width: int
    outside: bool = False

    def __len__(self) -> int:
        return self.height * self.width + self.outside

    def __getitem__(self, which: Any) -> Any:
        state = range(len(self))[which]
        if isinstance(state, range):
            return [self[each] for each in state]
        return "outside" if state == self.height * self.width else divmod(state, self.width)

    def index(self, value: Any, *_: Any) -> int:
        match value:
            case "outside" if self.outside:
                return len(self) - 1
            case (row, column):
                return range(self.height).index(row) * self.width + range(self.width).index(column)
        raise ValueError(f"{value!r} is not a cell")


@dataclass(frozen=True, eq=False)
class RowLabels(Sequence[Any]):
    """Each row of `table` as a tuple, then the name of one last state."""

    table: Ints
    last: str

    def __len__(self) -> int:
        return len(self.table) + 1

    def __getitem__(self, which: Any) -> Any:
        state = range(len(self))[which]
        if isinstance(state, range):
            return [self[each] for each in state]
        return self.last if state == len(self.table) else tuple(self.table[state].tolist())

    def index(self, value: Any, *_: Any) -> int:
        if np.shape(value) == self.table.shape[1:]:
            if (found := np.flatnonzero((self.table == value).all(axis=1))).size:
                return int(found[0])
        elif value == self.last:
            return len(self.table)
        raise ValueError(f"{value!r} is not a state")
