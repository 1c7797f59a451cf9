"""Which states lead to which, whatever the probabilities."""

from typing import Any

import numpy as np

from rl_envs.arrays import Bools, Floats, Ints

# Below this many edges, NumPy is done before SciPy has set up.
_FEW_EDGES = 3000


def steps_to(goals: Bools, sources: Ints, targets: Ints) -> Floats:
    """Return the fewest edges from each state to one of `goals`, or inf."""
    steps = np.where(goals, 0.0, np.inf)
    if len(sources) > _FEW_EDGES and goals.any():
        from scipy.sparse.csgraph import dijkstra

        return dijkstra(_matrix(targets, sources, len(goals)), indices=np.flatnonzero(goals), min_only=True)
    sources, targets = sources.astype(np.intp), targets.astype(np.intp)
    found, count = goals.copy(), 0
    while len(fresh := sources[found[targets] > found[sources]]):
        count += 1
        found[fresh], steps[fresh] = True, count
    return steps


def leads_to(goals: Bools, sources: Ints, targets: Ints) -> Bools:
    """Return the states with a path to one of `goals`. Swap the edges' ends for those reached from them."""
    return np.isfinite(steps_to(goals, sources, targets))


def closed_classes(among: Bools, sources: Ints, targets: Ints) -> Ints:
    """Number the sets within `among` that are strongly connected and never left. Other states get −1."""
    from scipy.sparse.csgraph import connected_components

    count, classes = connected_components(_matrix(sources, targets, len(among)), connection="strong")
    is_left = np.zeros(count, dtype=bool)
    is_left[classes[sources[classes[sources] != classes[targets]]]] = True
    return np.where(among & ~is_left[classes], classes, -1)


def _matrix(rows: Ints, columns: Ints, n: int) -> Any:
    from scipy.sparse import csr_array

    edges = (rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False))
    return csr_array((np.ones(len(rows), dtype=bool), edges), shape=(n, n))
