"""The compiled methods behind `solve`, against the Bellman equation and sparse linear solves."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from rl_agents import GainingCycleError, NeverEndsError, solve
from rl_agents.planning.dense import is_dense
from rl_agents.planning.large import method, solve_large
from rl_envs import Outcomes, TabularModel
from rl_envs.mazes import random_maze
from tests.planning.oracles import dense, linear_program, linear_values, random_model


def grid(layout, **rules):
    return gym.make("rl_envs:Gridworld-v0", layout=layout, **rules).unwrapped.model


def scattered(size, goal, **shares):
    cells, rng = np.full((size, size), "."), np.random.default_rng(1)
    for symbol, share in shares.items():
        cells[rng.random(cells.shape) < share] = {"walls": "#", "pits": "P", "cliffs": "C"}[symbol]
    cells[goal], cells[size // 2, size // 2] = "G", "S"
    return ["".join(row) for row in cells]


def assert_optimal(model, best, tolerance):
    """The policy earns `v`, and no action improves on what it earns."""
    onward = model.probabilities * ~model.ends
    P = sparse.csr_array((onward, model.next_states, model.offsets), (model.legal.size, model.n_states))
    known = ~np.isnan(best.v)
    mix = sparse.csr_array(
        (best.policy.ravel(), np.arange(P.shape[0]), np.arange(0, P.shape[0] + 1, model.n_actions))
    )
    system = (sparse.eye_array(model.n_states) - model.gamma * mix @ P).tocsr()[known][:, known]
    earned = np.zeros(model.n_states)
    earned[known] = spsolve(system, (mix @ model.expected_rewards.ravel())[known])
    q = model.expected_rewards + model.gamma * (P @ earned).reshape(model.legal.shape)
    np.testing.assert_allclose(best.v[known], earned[known], rtol=0, atol=tolerance)
    np.testing.assert_allclose(best.q[known], q[known], rtol=0, atol=tolerance)
    assert (q.max(axis=1) <= earned + tolerance)[known].all()


@pytest.fixture
def no_fallback(monkeypatch):
    """Fail if the sweeps give up, which a right answer from the exact method would hide."""
    monkeypatch.delattr(method, "solve_exactly")


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize("gamma", [0.9, 0.999, 1.0])
@pytest.mark.parametrize(
    "make",
    [
        lambda: grid(random_maze(81, start=(40, 40), goal=(0, 0)), slip=0.2),
        lambda: grid(random_maze(81, goal=(31, 50), loops=0.1), slip=2 / 3),
        lambda: grid(scattered(80, (79, 3)), slip=0.4),
        lambda: grid(scattered(80, (10, 20), walls=0.25), slip=0.2),
        lambda: grid(scattered(80, (10, 20), pits=0.03), slip=0.2, goal_reward=50),
    ],
    ids=["maze", "icy loops", "room", "pockets", "pits"],
)
def test_mazes_are_solved_to_the_tolerance(make, gamma):
    model = make().with_gamma(gamma)
    assert_optimal(model, solve(model, tolerance=1e-6), 1e-6)


@pytest.mark.parametrize("gamma", [0.0, 0.9, 0.999, 1.0])
@pytest.mark.parametrize("mixes", [False, True])
def test_both_compiled_methods_equal_the_linear_program(gamma, mixes, monkeypatch):
    monkeypatch.setattr(method, "mixes_quickly", lambda model: mixes)
    for seed in range(25):
        model = random_model(seed, gamma, free_loops=seed % 3 == 0)
        best = solve_large(model, gamma, 1e-7)
        np.testing.assert_allclose(best.v, linear_program(model).x, rtol=0, atol=1e-7)
        np.testing.assert_allclose(linear_values(model, best.policy), best.v, rtol=0, atol=1e-7)
        assert not best.policy[~model.legal].any()


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize("terminal", [(), range(5)])
@pytest.mark.parametrize("tolerance", [1e-2, 1e-8])
def test_a_random_sparse_model_is_solved_to_the_tolerance(terminal, tolerance):
    rng, shape = np.random.default_rng(0), (600, 4, 5)
    states, actions, _ = np.indices(shape)
    chances = rng.dirichlet(np.ones(5), shape[:2])
    outcomes = Outcomes(states, actions, rng.integers(600, size=shape), chances, rng.normal(size=shape))
    model = TabularModel.from_outcomes(600, 4, outcomes, terminal=list(terminal), gamma=0.99)
    assert_optimal(model, solve(model, tolerance=tolerance), tolerance)


@pytest.mark.parametrize("gamma", [0.99, 1.0])
def test_sweeps_that_give_up_hand_over_to_the_exact_method(gamma, monkeypatch):
    monkeypatch.setattr(method, "_ROUNDS_AN_ATTEMPT", 1)
    model = grid(scattered(30, (3, 3), walls=0.2, cliffs=0.02), slip=0.5, gamma=gamma)
    assert_optimal(model, solve_large(model, gamma, 1e-8), 1e-8)


def test_a_large_map_names_its_pockets_traps_and_gaining_cycles():
    rows = scattered(80, (79, 79))
    rows[:2] = [".#" + "." * 78, "#" + "." * 79]
    assert solve(grid(rows, slip=0.2)).stuck.tolist() == [0]
    with pytest.raises(NeverEndsError, match=r"state 0 \(0, 0\)$"):
        solve(grid(["S" + rows[0][1:], *rows[1:]], slip=0.2))
    with pytest.raises(GainingCycleError, match=r"\(5, 5\)"):
        solve(grid(rows, rewards={(5, 5): 3}))


def test_a_small_problem_loads_no_compiler():
    code = (
        "import sys, gymnasium as gym; from rl_agents import evaluate, solve;"
        "env = gym.make('rl_envs:Cliff-v0');"
        "assert not {'numba', 'scipy'} & set(sys.modules);"
        "evaluate(env, solve(env).policy); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("gamma", [0.0, 0.5, 0.99, 0.99999])
@pytest.mark.parametrize("afterstates", [7, 10_000])
def test_on_dense_models_the_policy_earns_the_values_and_cannot_be_improved(gamma, afterstates):
    for seed in range(4):
        rng, n = np.random.default_rng(seed), 60
        # Odd seeds have two halves that hardly mix, and every seed has masks, ties and terminal states.
        laws = rng.random((afterstates, n)) ** 4
        laws[::2, : n // 2] *= 1e-4 ** (seed % 2)
        laws[1::2, n // 2 :] *= 1e-4 ** (seed % 2)
        P = (laws / laws.sum(axis=1, keepdims=True))[rng.integers(afterstates, size=(n, 4))]
        legal = (rng.random((n, 4)) < 0.7) | (np.arange(4) == 0)
        R = rng.integers(-2, 3, (n, 4))
        model = TabularModel.from_arrays(P, R, legal=legal, terminal=range(seed // 2), gamma=gamma)
        assert is_dense(model)
        best, (P, R) = solve(model, tolerance=1e-5), dense(model)
        truth = linear_values(model, best.policy)
        np.testing.assert_allclose(best.v, truth, rtol=0, atol=1e-5)
        # A gain of δ in one step is worth at most δ / (1 − γ) in all.
        assert (R + gamma * P @ truth - truth[:, None])[model.legal].max() <= 1e-5 * (1 - gamma)
        assert not best.policy[~model.legal].any()
        assert not best.v[model.terminal].any()
