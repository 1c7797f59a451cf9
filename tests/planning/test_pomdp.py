"""Planning on beliefs, and the value of a policy with no memory."""

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import (
    QMDP,
    ExhaustiveSearch,
    MismatchError,
    MonteCarloControl,
    NeverEndsError,
    PointBasedValueIteration,
    QLearning,
    Sarsa,
    SweepLimitWarning,
    evaluate,
    fully_observed,
    solve,
    train,
)
from rl_envs import BeliefWrapper, Sensor, TabularModel


def tiger():
    return gym.make("rl_envs:Tiger-v0")


@pytest.fixture(scope="module")
def tiger_planner():
    return PointBasedValueIteration(tiger(), points=20, seed=0)


def test_point_based_value_iteration_solves_the_tiger(tiger_planner):
    assert tiger_planner.start_value == pytest.approx(19.37136837, abs=1e-6)
    assert tiger_planner.reset(2) == 0
    assert [tiger_planner.step(heard, -1, False, False) for heard in (0, 1, 0, 0)] == [0, 0, 0, 2]
    assert tiger_planner.step(2, 10, False, True) is None


def test_exhaustive_search_gives_the_tigers_finite_horizons():
    values = [ExhaustiveSearch(tiger(), horizon, gamma=1).start_value for horizon in range(1, 6)]
    assert values == pytest.approx([-1, -2, 2.72, 2.42125, 3.60915], abs=5e-6)


def test_qmdp_expects_to_see_the_tiger_from_the_next_step():
    assert solve(fully_observed(tiger())).start_value == pytest.approx(200)
    assert QMDP(tiger()).q([0.5, 0.5]) == pytest.approx([189, 145, 145])


@pytest.mark.parametrize("gamma", [0.5, 1.0])
def test_plans_use_what_rewards_reveal(gamma):
    # The agent is blind, but a probe costs 1 or 2 according to the state. A right guess ends with +10.
    P = np.zeros((3, 3, 3))
    P[:, 0], P[:, 1:, 2] = np.eye(3), 1
    R = [[-1, 10, -10], [-2, -10, 10], [0, 0, 0]]
    model = TabularModel.from_arrays(P, R, sensor=Sensor(np.ones((3, 1))), gamma=gamma)
    for agent in (PointBasedValueIteration(model, points=10, seed=0), ExhaustiveSearch(model, 4)):
        assert agent.start_value == pytest.approx(-1.5 + gamma * 10)
        assert (agent.reset(0), agent.step(0, -2, False, False)) == (0, 2)


def test_point_based_values_meet_a_deep_search_on_random_pomdps():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        P, sensor = rng.dirichlet(np.full(3, 0.3), (3, 2)), Sensor(rng.dirichlet(np.full(2, 0.3), (2, 3)))
        model = TabularModel.from_arrays(P, rng.integers(2, size=(3, 2)), sensor=sensor, gamma=0.3)
        searched, tail = ExhaustiveSearch(model, 6).start_value, 0.3**6 / 0.7
        planned = PointBasedValueIteration(model, points=60, seed=seed).start_value
        assert searched - 1e-4 <= planned <= min(searched + tail, QMDP(model).start_value) + 1e-9


def test_beliefs_and_observations_give_the_same_run_and_the_same_predictions(tiger_planner):
    raw = train(tiger_planner, tiger(), episodes=2, seed=0).returns
    assert train(tiger_planner, BeliefWrapper(tiger()), episodes=2, seed=0).returns.tolist() == raw.tolist()
    actions, state = tiger_planner.predict(np.float32([[0.5, 0.5], [0.99, 0.01], [0.01, 0.99]]))
    assert (actions.tolist(), state) == ([0, 2, 1], None)
    assert tiger_planner.predict([0.99, 0.01], deterministic=True)[0].shape == ()
    for seen, starts, expected in (
        ([2, 2], [True, True], [0, 0]),
        ([0, 1], [False, False], [0, 0]),
        ([0, 2], [False, True], [2, 0]),
    ):
        actions, state = tiger_planner.predict(np.array(seen), state, np.array(starts))
        assert actions.tolist() == expected


def test_a_memoryless_policy_is_evaluated_exactly():
    # Listen, then open the other door, for ever.
    round_trip = -1 + 0.95 * (0.85 * 10 - 0.15 * 100)
    assert evaluate(tiger(), [2, 1, 0]).start_value == pytest.approx(round_trip / (1 - 0.95**2))
    with pytest.raises(NeverEndsError, match="tiger left"):
        evaluate(tiger(), [2, 1, 0], gamma=1)
    grid = gym.make("rl_envs:POMDPGrid-v0").unwrapped.model
    policy = np.random.default_rng(0).dirichlet(np.ones(4), 16)
    by_state = evaluate(fully_observed(grid), grid.sensor.at_reset @ policy)
    np.testing.assert_allclose(evaluate(grid, policy).v, by_state.v, atol=1e-10)


def test_memory_pays_on_the_grid():
    env = gym.make("rl_envs:POMDPGrid-v0")
    planner = PointBasedValueIteration(env, seed=0)
    # Each step costs 1, so an episode's length gives its discounted return.
    returns = -(1 - 0.95 ** train(planner, env, episodes=1000, seed=0).lengths) / 0.05
    error = 4 * returns.std() / np.sqrt(1000)
    assert returns.mean() == pytest.approx(planner.start_value, abs=error)
    memoryless = []
    for learner in (MonteCarloControl, Sarsa, QLearning):
        agent = learner(env, seed=0)
        train(agent, env, steps=200_000, seed=0)
        memoryless += [evaluate(env, (1 - e) * agent.policy + e / 4).start_value for e in (0, 0.1, 0.3)]
    bound = solve(fully_observed(env)).start_value
    assert max(memoryless) + 2 < planner.start_value < QMDP(env).start_value < bound


def test_planners_refuse_the_wrong_kind_of_problem():
    for name in ("Tiger", "BeliefGrid"):
        with pytest.raises(MismatchError, match="fully_observed"):
            solve(gym.make(f"rl_envs:{name}-v0"))
    with pytest.raises(MismatchError, match="no POMDP"):
        QMDP(gym.make("rl_envs:Cliff-v0"))
    with pytest.raises(ValueError, match="too many beliefs"):
        ExhaustiveSearch(gym.make("rl_envs:POMDPGrid-v0"), 10).start_value  # noqa: B018
    with pytest.warns(SweepLimitWarning):
        assert not PointBasedValueIteration(tiger(), points=4, max_sweeps=3).converged
