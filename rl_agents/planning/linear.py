"""The linear system behind every exact value: x = b + P x, where P's rows sum to 1 or less."""

from contextlib import suppress
from typing import Any

import numpy as np

from rl_agents.planning.bellman import rounding
from rl_envs.arrays import Floats, Ints

_DENSE_STATES = 250
# Rounding errors grow with the horizon. Past this many steps, ordinary elimination keeps under 8 digits.
_LONG_HORIZON = 1e7
_HOPELESS_HORIZON = 1e13
_CAREFUL_STATES = 1500


def solve_linear(sources: Ints, targets: Ints, chances: Floats, leaks: Floats, b: Floats) -> Floats:
    """Return two columns: x, and the horizon, which is x for b = 1. `leaks` is what P's rows lack of 1."""
    n = len(b)
    moving = sources != targets
    sources, targets, chances = sources[moving], targets[moving], chances[moving]
    # As a sum, 1 − P(s, s) keeps its digits even where a state is almost never left.
    diagonal = leaks + np.bincount(sources, chances, n)
    sides = np.column_stack([b, np.ones(n)])

    def dense() -> Floats:
        return np.bincount(sources.astype(np.int64) * n + targets, chances, n * n).reshape(n, n).astype(float)

    x = np.full((n, 2), np.nan)
    with suppress(np.linalg.LinAlgError, RuntimeError):  # Singular to rounding: see below.
        if n <= _DENSE_STATES or len(chances) > n * n / 10:
            x = np.linalg.solve(np.diag(diagonal) - dense(), sides)
        else:
            x = _solve_sparse(sources, targets, chances, diagonal, sides)
    limit = _LONG_HORIZON if n <= _CAREFUL_STATES else _HOPELESS_HORIZON
    if ((x[:, 1] > 0.5) & (x[:, 1] < limit)).all():
        return x
    if n <= _CAREFUL_STATES:
        with np.errstate(all="ignore"):
            x = _eliminate(dense(), leaks.copy(), sides)
        if np.isfinite(x).all():
            return x
    raise FloatingPointError(
        f"episodes last over {_HOPELESS_HORIZON:g} steps, too long for their values to be computed; "
        "use a smaller gamma"
    )


def _solve_sparse(sources: Ints, targets: Ints, chances: Floats, diagonal: Floats, sides: Floats) -> Floats:
    from scipy import sparse
    from scipy.sparse.linalg import splu

    n = len(diagonal)
    matrix = sparse.diags_array(diagonal) - sparse.csr_array((chances, (sources, targets)), shape=(n, n))
    # Factors stay sparse where steps are local, as on a grid. Where they are not, iteration is quick.
    if n > 1000 and len(sources) > n and np.median(np.abs(sources - targets)) > n / 20:
        columns = [_iterate(matrix, side) for side in sides.T]
        if np.isfinite(columns).all():
            return np.column_stack(columns)
    # The diagonal dominates, so it needs no pivoting.
    return splu(matrix.tocsc(), diag_pivot_thresh=0.0, relax=1, panel_size=4).solve(sides)


def _iterate(matrix: Any, b: Floats) -> Floats:
    """Return a solution whose residual is mere rounding, or NaN if a few hundred products find none."""
    from scipy.sparse.linalg import bicgstab

    x, residual = np.zeros(len(b)), b
    with np.errstate(all="ignore"):
        for _ in range(5):
            if size := np.abs(residual).max():
                x += size * bicgstab(matrix, residual / size, rtol=1e-9, maxiter=100)[0]
            residual = b - matrix @ x
            if np.abs(residual).max() <= rounding(x):
                return x
    return x * np.nan


def _eliminate(moves: Floats, leaks: Floats, sides: Floats) -> Floats:
    """Remove the states one by one. No probability is ever subtracted, so none loses digits."""
    for last in reversed(range(len(leaks))):
        leaving = leaks[last] + moves[last, :last].sum()
        moves[last, :last] /= leaving
        sides[last] /= leaving
        rows = np.flatnonzero(moves[:last, last])
        entering = moves[rows, last]
        moves[rows, :last] += np.outer(entering, moves[last, :last])
        sides[rows] += np.outer(entering, sides[last])
        leaks[rows] += entering * (leaks[last] / leaving)
    for state in range(len(leaks)):
        sides[state] += moves[state, :state] @ sides[:state]
    return sides
