"""Results from the book, at the precision that tells a right rule from a wrong one."""

import gymnasium as gym
import numpy as np
import pytest

import rl_agents as rl
from tests.learning.tools import assert_unbiased
from tests.support import newest


def stick_on_20(env):
    return [int(isinstance(label[0], int) and label[0] < 20) for label in env.unwrapped.model.labels]


@pytest.mark.xdist_group("OffPolicyMonteCarloPrediction")
@pytest.mark.parametrize("weighted", [True, False])
def test_example_5_4(weighted):
    env, estimates = gym.make("CourseBlackjack-v0"), []
    state = env.unwrapped.encode(13, 2, True)
    for seed in range(20):
        agent = rl.OffPolicyMonteCarloPrediction(
            env, policy=stick_on_20(env), weighted=weighted, starts=[state], seed=seed
        )
        rl.train(agent, env, episodes=500_000, seed=seed)
        estimates.append(agent.v[state])
    # Five such errors are less than half of the way to the behaviour policy's own value, -0.2528.
    assert_unbiased(estimates, -0.2772041918, precision=0.002)


@pytest.mark.xdist_group("OffPolicyMonteCarloPrediction")
def test_example_5_5_weighted_sampling_is_exact_where_ordinary_has_infinite_variance():
    env = gym.make("InfiniteVariance-v0")
    left = [name.lower() for name in env.unwrapped.model.action_names].index("left")
    agent = rl.OffPolicyMonteCarloPrediction(
        env, policy=[left] * env.observation_space.n, first_visit=True, seed=0
    )
    rl.train(agent, env, episodes=1000, seed=0)
    assert agent.v[0] == 1


@pytest.mark.xdist_group("MonteCarloES")
def test_exploring_starts_solve_blackjack():
    env = gym.make("CourseBlackjack-v0")
    agent = rl.MonteCarloES(env, seed=0)
    rl.train(agent, env, episodes=5_000_000, seed=0)
    assert rl.evaluate(env, agent.policy).start_value == pytest.approx(-0.043113105, abs=0.002)


def test_exploring_starts_play_gymnasiums_blackjack_better_than_the_dealer_would():
    theirs, ours = gym.make("Blackjack-v1"), gym.make("CourseBlackjack-v0")
    agent = rl.MonteCarloES(theirs, seed=0)
    rl.train(agent, theirs, episodes=30_000, seed=0)
    hands = [(*label[:2], int(label[2])) for label in ours.unwrapped.model.labels[:200]]
    policy = np.zeros(ours.observation_space.n, dtype=int)
    policy[:200] = agent.predict(hands, deterministic=True)[0]
    assert rl.evaluate(ours, policy).start_value > rl.evaluate(ours, stick_on_20(ours)).start_value + 0.2


@pytest.mark.xdist_group("MonteCarloControl")
@pytest.mark.parametrize("track", ["left", "right"])
def test_exercise_5_12(track):
    env = gym.make("Racetrack-v0", track=track)
    # Discounting tames the variance that crashes add to the returns. The score is undiscounted.
    agent = rl.MonteCarloControl(env, alpha=0.01, gamma=0.9, seed=0)
    rl.train(agent, env, steps=60_000_000, seed=0)
    assert rl.evaluate(env, agent.policy).start_value == pytest.approx(rl.solve(env).start_value, rel=0.1)


@pytest.mark.parametrize(
    ("kind", "settings", "error"),
    [
        (rl.NStepTD, {"n": 4, "alpha": 0.35}, 0.267),
        (rl.LambdaReturn, {"lam": 0.4, "alpha": 0.75}, 0.275),
        (rl.TDLambda, {"lam": 0.9, "alpha": 0.2}, 0.298),
    ],
)
def test_the_best_errors_on_the_nineteen_state_walk(kind, settings, error):
    """Figures 7.2, 12.3 and 12.6."""
    env, runs = gym.make("RandomWalk-v0", states=19), []
    for seed in range(50):
        agent, errors = kind(env, seed=seed, **settings), []
        trainer = rl.Trainer(agent, env, seed=seed)
        for _ in range(10):
            trainer.advance(10**6, episodes=1)
            errors.append(np.sqrt(np.mean((agent.v[1:-1] - np.linspace(-0.9, 0.9, 19)) ** 2)))
        runs.append(np.mean(errors))
    assert_unbiased(runs, error, precision=0.01)


def test_a_constant_step_follows_drifting_arms_better_than_averages():
    """Exercise 2.5."""
    env, gains = gym.make("Bandit-v0", means=np.zeros(10), drift=0.01), []
    for seed in range(100):
        constant, average = (
            rl.train(rl.SimpleBandit(env, alpha=alpha, seed=seed), env, episodes=10_000, seed=seed)
            .regrets[5000:]
            .mean()
            for alpha in (0.1, rl.OneOverN())
        )
        gains.append(average - constant)
    assert np.mean(gains) > 5 * np.std(gains) / 10


@pytest.mark.xdist_group("QLearning")
def test_q_learning_solves_gymnasiums_lake_and_taxi():
    for name, settings in (
        ("FrozenLake", {"epsilon": 0.5, "alpha": 0.01}),
        ("Taxi", {"alpha": 1.0, "initial": 20}),
    ):
        env = gym.make(newest(name))
        agent = rl.QLearning(env, gamma=0.95, seed=0, **settings)
        rl.train(agent, env, steps=3_000_000, seed=0)
        best = rl.solve(env, gamma=0.95).start_value
        assert rl.evaluate(env, agent.policy, gamma=0.95).start_value == pytest.approx(best, rel=0.05)


def test_tile_coded_sarsa_lambda_solves_the_mountain_car():
    env = gym.make("MountainCar-v0")
    agent = rl.LinearSarsaLambda(
        env, features=rl.TileCoding(8, 8), alpha=0.5 / 8, epsilon=0, replacing=True, seed=0
    )
    history = rl.train(agent, env, episodes=400, seed=0)
    # Gymnasium counts it solved when 100 episodes in a row average -110.
    assert np.convolve(history.returns, np.ones(100) / 100, "valid").max() >= env.spec.reward_threshold


@pytest.mark.skipif(not hasattr(gym.wrappers, "DiscretizeObservation"), reason="an older Gymnasium")
def test_a_table_over_a_discretised_box_gets_the_car_up_the_hill():
    env = gym.make("MountainCar-v0", max_episode_steps=5000)
    env = gym.wrappers.DiscretizeObservation(env, bins=12)
    history = rl.train(rl.SarsaLambda(env, epsilon=0, replacing=True, seed=0), env, episodes=150, seed=0)
    # A random walk takes tens of thousands of steps.
    assert history.lengths[-20:].mean() < 400
