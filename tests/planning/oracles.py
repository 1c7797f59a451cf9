"""Random models, and answers for them that share no code with the planners."""

import numpy as np
from scipy.optimize import linprog

from rl_envs import Outcomes, TabularModel


def random_model(seed, gamma, *, n_states=None, free_loops=False):
    """A model with masks, ties, terminal states and `ends` flags. At γ = 1 it can end and no cycle gains."""
    rng = np.random.default_rng(seed)
    n, n_actions = n_states or int(rng.integers(3, 12)), int(rng.integers(1, 5))
    legal = rng.random((n, n_actions)) < 0.75
    way_out = rng.integers(n_actions, size=n)
    legal[np.arange(n), way_out] = True
    # Differences of a potential give rewards of both signs and leave every cycle's gain as it was.
    potential = rng.integers(-2, 3, n) * rng.integers(2)
    rows = []
    for state, action in np.ndindex(n, n_actions):
        targets = rng.integers(n, size=rng.choice([1, 1, 2, 4]))
        if action == way_out[state]:
            targets[0] = rng.integers(max(state, 1))
        cost = rng.integers(0 if free_loops else 1, 3)
        for target in targets:
            ends = target == 0 or rng.random() < 0.05
            reward = rng.integers(-4, 5) if ends else potential[target] - potential[state] - cost
            rows.append((state, action, target, 1 / len(targets), reward, ends))
    outcomes = Outcomes(*map(np.array, zip(*rows, strict=True)))
    return TabularModel.from_outcomes(n, n_actions, outcomes, terminal=[0], legal=legal, gamma=gamma)


def dense(model):
    """Return P (S, A, S) without the steps that end, and R (S, A), read from toy_text's table."""
    P, R = np.zeros((model.n_states, model.n_actions, model.n_states)), np.zeros(model.legal.shape)
    for state, action in np.ndindex(R.shape):
        for probability, next_state, reward, ends in model.P[state][action]:
            P[state, action, next_state] += 0 if ends else probability
            R[state, action] += probability * reward
    return P, R


def linear_values(model, policy):
    P, R = dense(model)
    moves = np.einsum("sa,sat->st", policy, P)
    return np.linalg.solve(np.eye(model.n_states) - model.gamma * moves, (policy * R).sum(axis=1))


def linear_program(model):
    """Minimise Σ v subject to v ≥ r + γ P v. The result's `x` is v*."""
    P, R = dense(model)
    constraints = model.gamma * P - np.eye(model.n_states)[:, None, :]
    return linprog(np.ones(model.n_states), constraints[model.legal], -R[model.legal], bounds=(None, None))


def from_table(table, start, gamma=1.0):
    """Build a model from {state: {action: [(probability, next_state, reward)]}}, where "end" is terminal."""
    actions = list(dict.fromkeys(action for row in table.values() for action in row))
    return TabularModel.from_dynamics(
        [*table, "end"], actions, lambda s, a: table[s].get(a), start=start, terminal=["end"], gamma=gamma
    )
