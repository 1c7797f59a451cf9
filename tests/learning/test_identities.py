"""Methods that must coincide, on random problems with masks and a time limit."""

import gymnasium as gym
import numpy as np
import pytest

import rl_agents as rl
from tests.learning.tools import Blank, leaning_policy, small_world, table_of

pytestmark = pytest.mark.parametrize("seed", range(3))


def learned(kind, seed, time_limit=6, **settings):
    env = small_world(seed, time_limit)
    agent = kind(env, seed=seed, **settings)
    rl.train(agent, env, episodes=60, seed=seed, compiled=False)
    assert np.count_nonzero(table_of(agent)) >= 4
    return table_of(agent)


def assert_to_rounding(first, second):
    np.testing.assert_allclose(first, second, rtol=0, atol=1e-12)


@pytest.mark.parametrize("alpha", [0.3, rl.OneOverN(0.7)], ids=["constant", "scheduled"])
@pytest.mark.parametrize(
    ("kind", "settings", "one_step"),
    [
        (rl.NStepTD, {"n": 1}, rl.TD0),
        (rl.NStepSarsa, {"n": 1}, rl.Sarsa),
        (rl.TDLambda, {"lam": 0}, rl.TD0),
        (rl.SarsaLambda, {"lam": 0}, rl.Sarsa),
        (rl.WatkinsQLambda, {"lam": 0}, rl.QLearning),
        (rl.LambdaReturn, {"lam": 0}, rl.TD0),
        (rl.DynaQ, {"planning_steps": 0}, rl.QLearning),
    ],
)
def test_one_step_is_a_special_case(seed, alpha, kind, settings, one_step):
    np.testing.assert_array_equal(
        learned(kind, seed, alpha=alpha, **settings), learned(one_step, seed, alpha=alpha)
    )


def test_greedy_expected_sarsa_is_q_learning(seed):
    settings = {"epsilon": 0, "initial": 5.0}
    np.testing.assert_array_equal(
        learned(rl.ExpectedSarsa, seed, **settings), learned(rl.QLearning, seed, **settings)
    )


def test_n_past_the_end_is_monte_carlo(seed):
    monte_carlo = {"alpha": 0.1, "first_visit": False}
    np.testing.assert_array_equal(
        learned(rl.NStepTD, seed, n=10**9), learned(rl.MonteCarloPrediction, seed, **monte_carlo)
    )
    np.testing.assert_array_equal(
        learned(rl.NStepSarsa, seed, 10**6, n=10**9),
        learned(rl.MonteCarloControl, seed, 10**6, **monte_carlo),
    )
    assert_to_rounding(
        learned(rl.LambdaReturn, seed, 10**6, lam=1),
        learned(rl.MonteCarloPrediction, seed, 10**6, **monte_carlo),
    )


@pytest.mark.parametrize("lam", [0.05, 0.8, 1.0])
def test_offline_td_lambda_is_the_forward_view(seed, lam):
    assert_to_rounding(
        learned(rl.TDLambda, seed, 20, lam=lam, offline=True),
        learned(rl.LambdaReturn, seed, 20, lam=lam, refresh=False),
    )


@pytest.mark.parametrize("settings", [{}, {"replacing": True}, {"alpha": rl.OneOverN()}])
@pytest.mark.parametrize(
    ("linear", "tabular"), [(rl.LinearTDLambda, rl.TDLambda), (rl.LinearSarsaLambda, rl.SarsaLambda)]
)
def test_one_hot_features_are_the_table(seed, settings, linear, tabular):
    for features in (rl.OneHot(), rl.FeatureTable(np.eye(5)[::-1]), rl.StateAggregation(5)):
        np.testing.assert_array_equal(
            learned(linear, seed, features=features, **settings), learned(tabular, seed, **settings)
        )


@pytest.mark.parametrize("first_visit", [True, False])
@pytest.mark.parametrize(
    "estimator", [{}, {"weighted": False}, {"discounting_aware": True}, {"per_decision": True}]
)
def test_behaviour_equal_to_target_is_on_policy(seed, first_visit, estimator):
    policy = leaning_policy(small_world(seed))
    settings = {"policy": policy, "first_visit": first_visit}
    for off, on in (
        (rl.OffPolicyMonteCarloPrediction, rl.MonteCarloPrediction),
        (rl.OffPolicyMonteCarloQPrediction, rl.MonteCarloQPrediction),
    ):
        assert_to_rounding(
            learned(off, seed, behaviour=policy, **estimator, **settings), learned(on, seed, **settings)
        )


def random_episodes(seed, states, count, longest):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, longest, count)
    return [[(int(rng.integers(states)), 0, rng.normal()) for _ in range(length)] for length in lengths]


@pytest.mark.parametrize("states", [6, 250])
def test_batch_td_is_where_repeated_presentation_comes_to_rest(seed, states):
    episodes = random_episodes(seed, states, 150, 8)
    agent = rl.BatchTD(Blank(states, 1), gamma=0.9)
    agent.learn_from(episodes)
    here, _, rewards = map(np.array, zip(*(step for episode in episodes for step in episode), strict=True))
    there = np.array(
        [state for episode in episodes for state in [*(step[0] for step in episode[1:]), states]]
    )
    v, alpha = np.zeros(states + 1), 1 / np.bincount(here).max()
    for _ in range(3000):
        v += alpha * np.bincount(here, rewards + 0.9 * v[there] - v[here], states + 1)
    np.testing.assert_allclose(agent.v, v[:-1], atol=1e-9)


@pytest.mark.parametrize("replacing", [False, True])
def test_sparse_traces_are_the_dense_ones(seed, replacing):
    episodes = random_episodes(seed, 40, 3, 400)
    agent = rl.TDLambda(Blank(40, 1), lam=0.6, gamma=0.9, replacing=replacing)
    agent.learn_from(episodes)
    v = np.zeros(41)
    for episode in episodes:
        traces = np.zeros(41)
        for (state, _, reward), (next_state, *_) in zip(episode, [*episode[1:], (40,)], strict=True):
            traces *= 0.9 * 0.6
            traces[state] = 1 if replacing else traces[state] + 1
            v += 0.1 * (reward + 0.9 * v[next_state] - v[state]) * traces
    assert_to_rounding(agent.v, v[:-1])
    assert_to_rounding(agent.traces, traces[:-1])


@pytest.mark.parametrize("n", [3, 64, 100])
def test_the_window_wraps_and_grows_without_losing_a_step(seed, n):
    rewards = np.random.default_rng(seed).normal(size=300)
    agent = rl.NStepTD(Blank(300, 1), n=n, alpha=1.0, initial=5.0)
    agent.learn_from([[(t, 0, reward) for t, reward in enumerate(rewards)]])
    assert_to_rounding(agent.v, [rewards[t : t + n].sum() + 5 * (t + n < 300) for t in range(300)])


def test_recorded_episodes_teach_what_lived_ones_do(seed):
    env, episodes = small_world(seed, 4), []
    settings = {"policy": leaning_policy(env), "seed": seed}
    lived, told = (rl.OffPolicyMonteCarloQPrediction(env, **settings) for _ in range(2))
    for count in range(50):
        state, info = env.reset(seed=count)
        action, steps = lived.reset(state, info), []
        while action is not None:
            next_state, reward, terminated, *rest = env.step(action)
            steps.append((state, action, reward))
            state, action = next_state, lived.step(next_state, reward, terminated, *rest)
        episodes.append(steps if terminated else [*steps, (state,)])
    told.learn_from(episodes)
    np.testing.assert_array_equal(told.q, lived.q)


def test_the_horizon_is_a_time_limit_after_which_the_walk_goes_on(seed):
    env = gym.make("Gridworld-v0", layout="5x5", max_episode_steps=-1)
    agent = rl.MonteCarloPrediction(env, horizon=10, seed=seed)
    state, info = env.reset(seed=seed)
    action, steps = agent.reset(state, info), []
    for _ in range(51):
        result = env.step(action)
        steps.append((state, action, result[1]))
        state, action = result[0], agent.step(*result)
    told = rl.MonteCarloPrediction(env)
    told.learn_from([[*steps[t : t + 10], steps[t + 10][:1]] for t in range(0, 50, 10)])
    np.testing.assert_array_equal(told.v, agent.v)
