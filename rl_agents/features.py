"""Features for linear agents (Section 9.5). Each gives a few active features and their amounts."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.errors import MismatchError
from rl_agents.part import Part, at_least
from rl_agents.tables import filled
from rl_envs.arrays import Floats, Ints
from rl_envs.checks import MAX_PAIRS, whole_number


class Features(Part):
    """Turns points into sparse feature vectors. A subclass writes `fit` and `encode`."""

    def fit(self, low: Floats, high: Floats) -> int:
        """Prepare for points within these bounds, and return the number of features."""
        raise MismatchError(f"{type(self).__name__} needs discrete observations; use TileCoding for a Box")

    def encode(self, points: Floats) -> tuple[Ints, Floats]:
        """Return the active features of (N, D) points and their amounts, both (N, K)."""
        raise NotImplementedError

    def tabulate(self, points: Floats) -> tuple[int, Ints, Floats]:
        """Return the number of features, and `encode` of all the states of a discrete space."""
        # A state is the middle of a cell of width 1.
        return self.fit(points.min(axis=0) - 0.5, points.max(axis=0) + 0.5), *self.encode(points)


class OneHot(Features):
    """One feature for each state, which makes a linear agent a tabular one."""

    def tabulate(self, points: Floats) -> tuple[int, Ints, Floats]:
        return len(points), np.arange(len(points))[:, None], np.ones((len(points), 1))


class FeatureTable(Features):
    """Any features of discrete states, as an (S, d) matrix whose row s is x(s)."""

    def __init__(self, matrix: ArrayLike) -> None:
        self.matrix = filled("matrix", matrix, np.shape(matrix))

    def tabulate(self, points: Floats) -> tuple[int, Ints, Floats]:
        if self.matrix.ndim != 2 or len(self.matrix) != len(points) or not self.matrix.any():
            raise MismatchError(
                f"matrix must have a row for each of {len(points)} states, and not be all 0; "
                f"got shape {self.matrix.shape}"
            )
        width = np.count_nonzero(self.matrix, axis=1).max()
        active = np.argsort(self.matrix == 0, axis=1, kind="stable")[:, :width]
        return self.matrix.shape[1], active, np.take_along_axis(self.matrix, active, axis=1)


class TileCoding(Features):
    """`tilings` offset grids, each with `tiles` tiles across each dimension (Section 9.5.4).

    `tiles` is one number, or one for each dimension. `low` and `high` default to the bounds of the space,
    and points outside them fall in the outermost tiles.
    """

    tilings = at_least(1)

    def __init__(
        self,
        tilings: int = 8,
        tiles: ArrayLike = 8,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        self.tilings = tilings
        self.tiles = np.array([whole_number("tiles", count, 1) for count in np.ravel(tiles).tolist()])
        self.low = None if low is None else filled("low", low, np.shape(low))
        self.high = None if high is None else filled("high", high, np.shape(high))

    def fit(self, low: Floats, high: Floats) -> int:
        if len(self.tiles) not in (1, len(low)):
            raise MismatchError(f"tiles must be one number or {len(low)}, got {self.tiles.tolist()}")
        self.origin = low if self.low is None else filled("low", self.low, low.shape)
        span = (high if self.high is None else filled("high", self.high, low.shape)) - self.origin
        # Some envs write float32's largest number for "no bound".
        if not ((span > 0) & (span < 1e30)).all():
            raise MismatchError("tiles need finite bounds with low below high: give low= and high=")
        self.density = self.tiles / span
        # An offset grid needs one more tile to cover the far edge.
        sides = np.broadcast_to(self.tiles + (self.tilings > 1), low.shape).tolist()
        size = math.prod(sides)
        whole_number("the number of tiles in all tilings", self.tilings * size, 1, MAX_PAIRS)
        self.last = np.array(sides) - 1
        self.strides = size // np.cumprod(sides)
        self.firsts = np.arange(self.tilings) * size
        # Offsets in the ratios 1, 3, 5, ... leave no diagonal artefacts.
        self.offsets = np.outer(np.arange(self.tilings), 2 * np.arange(len(low)) + 1) / self.tilings % 1
        return self.tilings * size

    def encode(self, points: Floats) -> tuple[Ints, Floats]:
        position = np.minimum(np.maximum((points - self.origin) * self.density, 0), self.tiles)
        cells = np.minimum((position[:, None] + self.offsets).astype(np.int64), self.last)
        active = cells @ self.strides + self.firsts
        return active, np.ones(active.shape)


class StateAggregation(TileCoding):
    """States share one value within each group (Example 9.1).

    `groups` is the number of equal groups across each dimension, or each discrete state's group, as (S,).
    """

    def __init__(
        self, groups: ArrayLike = 10, low: ArrayLike | None = None, high: ArrayLike | None = None
    ) -> None:
        self.groups = np.array(groups)
        if self.groups.dtype.kind not in "iu" or self.groups.ndim > 1:
            raise TypeError(f"groups must be a whole number, or one for each state, got {groups!r}")
        super().__init__(1, 1 if self.groups.ndim else whole_number("groups", groups, 1), low, high)

    def fit(self, low: Floats, high: Floats) -> int:
        if self.groups.ndim:
            raise MismatchError("for continuous observations, groups must be one number")
        return super().fit(low, high)

    def tabulate(self, points: Floats) -> tuple[int, Ints, Floats]:
        if not self.groups.ndim:
            return super().tabulate(points)
        if len(self.groups) != len(points):
            raise MismatchError(f"groups must have one entry for each of {len(points)} states")
        names, active = np.unique(self.groups, return_inverse=True)
        return len(names), active[:, None], np.ones((len(points), 1))
