"""The textbook planners: their answers, and following them backup by backup."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import (
    GainingCycleError,
    IterativePolicyEvaluation,
    MismatchError,
    ModifiedPolicyIteration,
    NeverEndsError,
    PolicyIteration,
    PrioritizedSweeping,
    RealTimeDP,
    SweepLimitWarning,
    ValueIteration,
    backward_induction,
    evaluate,
    solve,
)
from rl_agents.planning import stretch
from tests.planning.oracles import dense, from_table, linear_program, linear_values, random_model

CONTROL = {
    "value": ValueIteration,
    "in place": partial(ValueIteration, in_place=True),
    "policy": PolicyIteration,
    "modified": partial(ModifiedPolicyIteration, k=3),
    "prioritized": PrioritizedSweeping,
}
ALL = CONTROL | {
    "real-time": partial(RealTimeDP, seed=0),
    "evaluation": IterativePolicyEvaluation,
    "evaluation in place": partial(IterativePolicyEvaluation, in_place=True),
}


@pytest.mark.parametrize("method", CONTROL)
@pytest.mark.parametrize(("gamma", "free_loops"), [(0.8, True), (1.0, False), (1.0, True)])
def test_control_equals_the_linear_program_from_any_initial_values(method, gamma, free_loops):
    for seed in range(25):
        model = random_model(seed, gamma, free_loops=free_loops)
        initial = np.random.default_rng(seed).normal(0, 5, model.n_states) * (seed % 2)
        result = CONTROL[method](model, tolerance=1e-6, initial=initial).run(5000)
        np.testing.assert_allclose(result.v, linear_program(model).x, rtol=0, atol=1e-6)
        np.testing.assert_allclose(linear_values(model, result.policy), result.v, rtol=0, atol=1e-6)
        assert not result.policy[~model.legal].any()


@pytest.mark.parametrize("gamma", [0.8, 1.0])
def test_real_time_dp_is_optimal_from_the_start(gamma):
    for seed in range(20):
        model = random_model(seed, gamma)
        model = model.with_start(model.n_states - 1)
        result, best = RealTimeDP(model, seed=seed).run(5000), linear_program(model).x
        assert (result.v >= best - 1e-9).all()
        assert result.start_value == pytest.approx(best[-1], abs=1e-3)
        assert evaluate(model, result.policy).start_value == pytest.approx(best[-1], abs=1e-3)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("gamma", [0.8, 1.0])
def test_iterative_evaluation_equals_a_linear_solve(gamma, in_place):
    for seed in range(12):
        model = random_model(seed, gamma)
        policy = np.random.default_rng(seed).dirichlet(np.full(model.n_actions, 5), model.n_states)
        result = IterativePolicyEvaluation(model, policy, in_place=in_place, tolerance=1e-4).run()
        np.testing.assert_allclose(result.v, linear_values(model, policy), rtol=0, atol=1e-4)


@pytest.mark.parametrize("method", ALL)
def test_backups_add_up_to_sweeps_and_show_their_real_numbers(method):
    model = random_model(4, 0.9, n_states=9)
    stepped, swept = ALL[method](model), ALL[method](model)
    for _ in range(3 * 8):
        last = stepped.backup()
        q = [sum(p * (r + 0.9 * v) for p, _, r, v in last.terms(a)) for a in range(model.n_actions)]
        np.testing.assert_allclose(last.q, np.where(model.legal[last.state], q, -np.inf))
        expected = last.q.max() if last.weights is None else last.weights @ q
        assert last.new == stepped.v[last.state] == pytest.approx(expected)
    swept.backup()
    for _ in range(3):
        swept.sweep()
    assert (swept.sweeps, swept.backups, swept.last.state) == (3, 24, stepped.last.state)
    np.testing.assert_array_equal(swept.v, stepped.v)
    np.testing.assert_array_equal(swept.policy, stepped.policy)


@pytest.mark.parametrize("method", ALL)
def test_compiled_sweeps_equal_single_backups_bit_for_bit(method):
    for gamma in (0.9, 1.0):
        model = random_model(4, gamma, n_states=30)
        stepped, compiled = ALL[method](model), ALL[method](model)
        compiled.compile()
        assert stretch._compiles[type(compiled)]
        for _ in range(7):
            compiled.sweep()
        while stepped.sweeps < 7:
            stepped.backup()
        assert (compiled.backups, compiled.delta) == (stepped.backups, stepped.delta)
        np.testing.assert_array_equal(compiled.v, stepped.v)
        np.testing.assert_array_equal(compiled.policy, stepped.policy)


def test_one_evaluation_sweep_is_value_iteration_and_so_is_backward_induction():
    model = random_model(4, 0.9, n_states=9)
    modified, value, search = (
        ModifiedPolicyIteration(model, k=1),
        ValueIteration(model),
        backward_induction(model, 6),
    )
    for left in range(1, 7):
        modified.sweep()
        value.sweep()
        np.testing.assert_allclose(modified.v, value.v)
        np.testing.assert_allclose(search.v[6 - left], value.v)


def test_backward_induction_changes_its_mind_as_time_runs_out():
    model = from_table({"a": {"farm": [(1, "a", 1)], "sell": [(1, "end", 5)]}}, "a")
    result = backward_induction(model, 3)
    assert (result.start_value, result.backups) == (7, 3)
    assert result.policy[:, 0].argmax(axis=1).tolist() == [0, 0, 1]
    assert backward_induction(model, 3, final=10).start_value == 13
    with pytest.raises(ValueError, match="limit"):
        backward_induction(model, 10**9)


def test_prioritized_sweeping_always_takes_the_largest_bellman_error():
    model = random_model(4, 0.9, n_states=30)
    planner, (P, R) = PrioritizedSweeping(model), dense(model)
    for _ in range(100):
        errors = np.abs(np.where(model.legal, R + 0.9 * P @ planner.v, -np.inf).max(axis=1) - planner.v)
        np.testing.assert_allclose(planner.priorities, errors, atol=1e-12)
        assert errors[planner.backup().state] == pytest.approx(errors.max())


def test_policy_iteration_solves_the_cliff_from_any_policy():
    env, rng = gym.make("rl_envs:Cliff-v0"), np.random.default_rng(0)
    for policy in (None, *(np.full(48, action) for action in range(4)), *rng.integers(4, size=(10, 48))):
        result = PolicyIteration(env, policy).run(100)
        np.testing.assert_allclose(result.v, solve(env).v, rtol=0, atol=1e-8)
        assert evaluate(env, result.policy).start_value == pytest.approx(-13)


@pytest.mark.parametrize("method", CONTROL)
def test_the_greedy_policy_leaves_the_frozen_lake(method):
    env = gym.make("FrozenLake-v1")
    result = CONTROL[method](env, tolerance=1e-6).run()
    assert evaluate(env, result.policy.argmax(axis=1)).start_value == pytest.approx(14 / 17)


def test_real_time_dp_refuses_free_loops():
    with pytest.raises(MismatchError, match="gamma below 1"):
        RealTimeDP(gym.make("FrozenLake-v1"))


@pytest.mark.parametrize("method", ALL)
def test_a_planner_says_when_it_hits_its_limit_and_can_go_on(method):
    planner = ALL[method](gym.make("rl_envs:Maze-v0"), gamma=0.9)
    with pytest.warns(SweepLimitWarning, match="limit of 1 sweeps"):
        assert not planner.run(1).converged
    result = planner.run()
    assert result.converged
    assert result.backups == planner.sweeps * len(planner.states)


@pytest.mark.parametrize("method", ALL)
def test_a_pocket_is_marked_and_a_trapped_start_refused(method):
    table = {"a": {"go": [(1, "end", -1)]}, "pocket": {"go": [(1, "pocket", -1)]}}
    result = ALL[method](from_table(table, "a"), initial=[0, np.nan, 0]).run()
    assert (result.start_value, result.stuck.tolist()) == (-1, [1])
    with pytest.raises(NeverEndsError, match="pocket"):
        ALL[method](from_table(table, "pocket"))


@pytest.mark.parametrize("method", CONTROL)
def test_a_gaining_cycle_is_refused_before_any_sweep(method):
    with pytest.raises(GainingCycleError):
        CONTROL[method](from_table({"a": {"farm": [(1, "a", 1)], "sell": [(1, "end", 5)]}}, "a"))


def test_a_planner_goes_on_from_given_values():
    env = gym.make("rl_envs:Maze-v0")
    planner = ValueIteration(env, initial=solve(env).v)
    planner.run()
    assert planner.sweeps == 1
    with pytest.raises(ValueError, match="initial must be a number or have shape"):
        ValueIteration(env, initial=[1, 2])


@pytest.mark.parametrize("method", ALL)
def test_a_planner_stops_where_rounding_keeps_it_in_a_cycle(method):
    table = {"a": {"go": [(1, "b", 1e6)]}, "b": {"go": [(1, "a", -1e6)]}}
    result = ALL[method](from_table(table, "a"), gamma=0.99).run(20_000)
    assert result.start_value == pytest.approx(1e6 / 1.99, abs=1e-3 if method == "real-time" else 1e-6)
