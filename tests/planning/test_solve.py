"""`solve` and `evaluate` against linear algebra, and at the corners of γ = 1."""

import pickle
from itertools import product

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import GainingCycleError, NeverEndsError, evaluate, solve, uniform_policy
from rl_agents.planning.bellman import dynamics_of
from rl_agents.planning.ending import can_linger
from rl_envs import ModelError, Outcomes, TabularModel
from tests.planning.oracles import dense, from_table, linear_program, linear_values, random_model
from tests.support import newest


@pytest.mark.parametrize("gamma", [0.0, 0.9, 0.999, 1.0])
@pytest.mark.parametrize("free_loops", [False, True])
def test_solve_equals_the_linear_program_and_its_policy_earns_it(gamma, free_loops):
    for seed in range(40):
        model = random_model(seed, gamma, free_loops=free_loops)
        best, (P, R) = solve(model), dense(model)
        np.testing.assert_allclose(best.v, linear_program(model).x, rtol=0, atol=1e-8)
        np.testing.assert_allclose(best.q, R + gamma * P @ best.v, rtol=0, atol=1e-8)
        assert not best.policy[~model.legal].any()
        for policy in (best.policy, np.eye(model.n_actions)[best.policy.argmax(axis=1)]):
            np.testing.assert_allclose(linear_values(model, policy), best.v, rtol=0, atol=1e-8)


@pytest.mark.parametrize("gamma", [0.9, 1.0])
@pytest.mark.parametrize("n_states", [None, 400, 1200])
def test_evaluate_equals_a_linear_solve_with_probability_on_masked_actions_too(gamma, n_states):
    for seed in range(1 if n_states else 30):
        model = random_model(seed, gamma, n_states=n_states)
        policy = np.random.default_rng(seed).dirichlet(np.ones(model.n_actions), model.n_states)
        result, v = evaluate(model, policy), linear_values(model, policy)
        np.testing.assert_allclose(result.v, v, rtol=0, atol=1e-8)
        assert result.start_value == pytest.approx(model.start @ v)


def test_a_gaining_cycle_is_found_exactly_when_the_linear_program_has_no_solution():
    found = 0
    for seed in range(80):
        base = random_model(seed, 1.0)
        states, actions = np.divmod(
            np.repeat(np.arange(base.legal.size), np.diff(base.offsets)), base.n_actions
        )
        outcomes = Outcomes(
            states, actions, base.next_states, base.probabilities, base.rewards + 1.5, base.ends
        )
        model = TabularModel.from_outcomes(*base.legal.shape, outcomes, terminal=[0], legal=base.legal)
        if (program := linear_program(model)).success:
            np.testing.assert_allclose(solve(model).v, program.x, rtol=0, atol=1e-8)
        else:
            found += 1
            with pytest.raises(GainingCycleError):
                solve(model)
    assert 10 < found < 70


@pytest.mark.parametrize(("name", "value"), [("4x4", 14 / 17), ("8x8", 1.0)])
def test_every_choice_among_the_ties_on_the_frozen_lake_ends(name, value):
    env = gym.make("FrozenLake-v1", map_name=name)
    best, rng = solve(env), np.random.default_rng(0)
    assert best.start_value == pytest.approx(value, abs=1e-10)
    for _ in range(20):
        actions = (best.policy * rng.random(best.policy.shape)).argmax(axis=1)
        np.testing.assert_allclose(evaluate(env, actions).v, best.v, rtol=0, atol=1e-8)


def test_others_envs_end_where_their_flags_say():
    assert solve(gym.make(newest("CliffWalking"))).start_value == pytest.approx(-13)
    assert solve(gym.make(newest("Taxi"))).start_value == pytest.approx(7.93)


def test_the_optimum_ends_even_where_waiting_for_ever_is_free():
    best = solve(from_table({"a": {"wait": [(1, "a", 0)], "go": [(1, "end", -3)]}}, "a"))
    assert best.start_value == -3
    assert best.policy[0].tolist() == [0, 1]


def test_a_cycle_whose_rewards_cancel_does_not_gain():
    table = {"a": {"on": [(1, "b", 0.1)]}, "b": {"on": [(1, "c", 0.2)]}, "c": {"on": [(1, "a", -0.3)]}}
    table["c"]["off"] = [(1, "end", 0)]
    assert solve(from_table(table, "a")).start_value == pytest.approx(0.3)


TRAP = {
    "a": {"go": [(1, "end", -5)], "risk": [(0.9, "end", 0), (0.1, "pit", 0)]},
    "ledge": {"risk": [(0.5, "end", 0), (0.5, "pit", 0)]},
    "pit": {"go": [(1, "pit", -1)]},
}


def test_solve_steers_round_a_trap_and_marks_it():
    best = solve(from_table(TRAP, "a"))
    assert best.start_value == -5
    assert best.stuck.tolist() == [1, 2]
    assert best.q[0].tolist() == [-5, -np.inf]
    assert best.policy[0].tolist() == [1, 0]


def test_a_start_that_cannot_be_sure_to_end_names_the_trap():
    with pytest.raises(NeverEndsError, match=r"cannot be reached from state 2 \(pit\)$") as caught:
        solve(from_table(TRAP, "ledge"))
    assert pickle.loads(pickle.dumps(caught.value)).states.tolist() == [2]


@pytest.mark.parametrize("way_out", [{}, {"leave": [(1, "end", 0)]}])
def test_a_gaining_cycle_is_named_with_or_without_a_way_out(way_out):
    table = {
        "a": {"go": [(1, "b", -100)], "leave": [(1, "end", 0)]},
        "b": {"go": [(1, "c", -1)], **way_out},
        "c": {"go": [(1, "b", 1.000001)]},
    }
    with pytest.raises(GainingCycleError, match=r"state 1 \(b\), state 2 \(c\)$"):
        solve(from_table(table, "a"))


def test_a_policy_may_loop_where_it_never_goes():
    env = gym.make(newest("CliffWalking"))
    actions = solve(env).policy.argmax(axis=1)
    actions[[0, 12]] = 0
    result = evaluate(env, actions)
    assert result.start_value == pytest.approx(-13)
    assert result.stuck.tolist() == [0, 12]
    actions[24] = 0
    with pytest.raises(NeverEndsError, match=r"stuck in state 0$"):
        evaluate(env, actions)
    assert evaluate(env, actions, gamma=0.9).start_value == pytest.approx(-10)


def test_a_very_long_episode_keeps_its_digits():
    # The wait for 60 heads in a row is 2^61 − 2 tosses.
    table = {n: {"toss": [(0.5, n + 1 if n < 59 else "end", -1), (0.5, 0, -1)]} for n in range(60)}
    model = from_table(table, 0)
    assert evaluate(model, uniform_policy(model)).start_value == pytest.approx(2 - 2**61, rel=1e-12)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ([0, 2, 0, 0], r"state 1 \(ledge\) must be a whole number from 0 to 1, got 2"),
        ([0, 0.5, 0, 0], r"state 1 \(ledge\)"),
        ([[1, 0], [1, 0], [0.5, 0.4], [0, 0]], r"state 2 \(pit\) sum to 0.9"),
        ([[np.nan, 1]] * 4, r"state 0 \(a\) are negative or NaN"),
        ([0, 0], r"\(4,\) actions or \(4, 2\) probabilities"),
    ],
)
def test_a_bad_policy_is_refused_with_the_state_named(policy, message):
    with pytest.raises(ValueError, match=message):
        evaluate(from_table(TRAP, "a"), policy)


def test_bad_arguments_are_refused_by_name():
    env = gym.make(newest("CliffWalking"))
    with pytest.raises(ModelError, match="TransformReward"):
        solve(gym.wrappers.TransformReward(env, abs))
    with pytest.raises(TypeError, match=r"gym\.make"):
        solve("Cliff-v0")
    with pytest.raises(TypeError, match=r"pass its \.policy"):
        evaluate(env, solve(env))
    for name, value in (("gamma", 1.5), ("tolerance", 0)):
        with pytest.raises(ValueError, match=name):
            solve(env, **{name: value})


def test_the_search_for_loops_equals_trying_every_policy():
    for seed in range(30):
        model = random_model(seed, 1.0, free_loops=True, n_states=5)
        dynamics, (P, _) = dynamics_of(model), dense(model)
        can_stay = np.zeros(model.n_states, dtype=bool)
        for actions in product(*map(np.flatnonzero, model.legal)):
            moves = P[np.arange(model.n_states), actions] * ~model.terminal
            can_stay |= np.linalg.matrix_power(moves, model.n_states).sum(axis=1) > 1 - 1e-12
        np.testing.assert_array_equal(can_linger(dynamics, model.legal), can_stay)
