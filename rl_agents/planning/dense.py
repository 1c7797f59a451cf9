"""Policy iteration by matrix products, for discounted models in which a step may lead anywhere.

Pairs that have the same afterstate, as in the car rental, have the same row of P, which is held once.
"""

import math

import numpy as np

from rl_agents.planning.bellman import best_actions, dynamics_of, per_model, rounding, shared, tie_slack
from rl_agents.planning.exact import solve_exactly
from rl_agents.planning.solution import Solution
from rl_envs import TabularModel
from rl_envs.arrays import Floats, Ints

_MAX_IMPROVEMENTS = 30
_MAX_DIRECTIONS = 40


def is_dense(model: TabularModel) -> bool:
    return 2 * len(model.rewards) > model.legal.size * model.n_states


def solve_dense(model: TabularModel, gamma: float, tolerance: float) -> Solution:
    """Return values whose Bellman error δ proves them within δ / (1 − γ) of v*, or else solve exactly."""
    dynamics, (table, rows), states = dynamics_of(model), _distinct_rows(model), np.arange(model.n_states)
    v, q, goal = np.zeros(model.n_states), dynamics.rewards.copy(), tolerance * (1 - gamma) / 4
    for _ in range(_MAX_IMPROVEMENTS):
        chosen = states, np.where(model.legal, q, -np.inf).argmax(axis=1)
        errors = q[chosen] - v
        worst, floor = float(np.abs(errors).max()), max(goal, rounding(v) / 2)
        if worst <= floor:
            tied = best_actions(q, model.legal, tie_slack(v, tolerance, 1 / (1 - gamma)))
            return Solution.of(model, v, q, shared(tied))
        moves, followed = (table, rows[chosen]) if len(table) <= len(v) else (table[rows[chosen]], states)
        # A policy that is about to change is not worth evaluating closely.
        aim = max(floor / 2, worst * min(0.03, worst))
        v = v + _correction(moves, followed, gamma, errors, np.where(model.terminal, 0.0, 1.0), aim)
        q = dynamics.rewards + gamma * (table @ v)[rows]
    return solve_exactly(model, gamma, tolerance)


def _correction(
    table: Floats, rows: Ints, gamma: float, errors: Floats, direction: Floats, aim: float
) -> Floats:
    """Solve (I − γP) x = `errors` to within `aim`, by generalised conjugate residuals.

    The slowest part of the error is the same in all states, so that is the first `direction`.
    """
    directions, images = np.empty((2, _MAX_DIRECTIONS, len(errors)))
    x = np.zeros(len(errors))
    for count in range(_MAX_DIRECTIONS):
        image = direction - gamma * (table @ direction)[rows]
        overlaps = images[:count] @ image
        image -= overlaps @ images[:count]
        size = math.sqrt(image @ image)
        if not 0 < size < math.inf:
            break
        directions[count], images[count] = (direction - overlaps @ directions[:count]) / size, image / size
        step = images[count] @ errors
        x += step * directions[count]
        direction = errors = errors - step * images[count]
        if np.abs(errors).max() <= aim:
            break
    return x


@per_model
def _distinct_rows(model: TabularModel) -> tuple[Floats, Ints]:
    """Return the distinct rows of P without the steps that end, and each pair's row as (S, A)."""
    n, dynamics = model.n_states, dynamics_of(model)
    cells = np.repeat(np.arange(0, model.legal.size * n, n), np.diff(model.offsets)) + model.next_states
    table = np.bincount(cells, dynamics.onward, model.legal.size * n).reshape(-1, n)
    numbers: dict[bytes, int] = {}
    rows = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in table])
    return np.frombuffer(b"".join(numbers)).reshape(-1, n), rows.reshape(model.legal.shape)
