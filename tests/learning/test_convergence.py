"""Every agent reaches the exact answer, within five standard errors of independent runs."""

import gymnasium as gym
import numpy as np
import pytest

import rl_agents as rl
from tests.learning.tools import assert_unbiased, each, leaning_policy, small_world, table_of

RUNS = 24
LIVE = small_world().unwrapped.model.legal & ~small_world().unwrapped.model.terminal[:, None]
PREDICTORS = [kind for kind in rl.LEARNERS if issubclass(kind, rl.PredictionAgent)]
ON_POLICY = [
    rl.MonteCarloControl,
    rl.Sarsa,
    rl.ExpectedSarsa,
    rl.NStepSarsa,
    rl.SarsaLambda,
    rl.LinearSarsaLambda,
]
OPTIMAL = [
    rl.MonteCarloES,
    rl.QLearning,
    rl.DoubleQLearning,
    rl.WatkinsQLambda,
]


def assert_converges(kind, exact, final_steps=150_000, **settings):
    env, estimates = small_world(), []
    for seed in range(RUNS):
        agent = kind(env, seed=seed, **settings)
        trainer = rl.Trainer(agent, env, seed=seed)
        # A constant α falls in stages, so that the agent compiled for the other tests serves here too.
        for alpha, steps in ((0.05, 20_000), (0.01, 50_000), (0.002, final_steps)):
            if isinstance(getattr(agent, "alpha", None), float):
                agent.alpha = alpha
            trainer.advance(steps)
        estimates.append(table_of(agent)[LIVE] if hasattr(agent, "q") else agent.v)
    assert_unbiased(estimates, exact.q[LIVE] if hasattr(agent, "q") else exact.v, precision=0.05)


@each(PREDICTORS)
def test_prediction(kind):
    policy = leaning_policy(small_world())
    assert_converges(kind, rl.evaluate(small_world(), policy), policy=policy)


@each([rl.OffPolicyMonteCarloPrediction, rl.OffPolicyMonteCarloQPrediction])
@pytest.mark.parametrize(
    "estimator",
    [
        {"weighted": False},
        {"weighted": False, "first_visit": True},
        {"first_visit": True},
        {"discounting_aware": True},
        {"discounting_aware": True, "weighted": False},
        {"per_decision": True},
    ],
    ids=" ".join,
)
def test_every_estimator_of_importance_sampling(kind, estimator):
    policy = leaning_policy(small_world())
    assert_converges(kind, rl.evaluate(small_world(), policy), policy=policy, **estimator)


@each(ON_POLICY)
def test_on_policy_control_reaches_the_best_soft_policy(kind):
    env = small_world()
    uniform, values = rl.uniform_policy(env), rl.solve(env)
    for _ in range(5):
        greedy = np.eye(3)[np.where(uniform > 0, values.q, -np.inf).argmax(axis=1)]
        values = rl.evaluate(env, 0.7 * greedy + 0.3 * uniform)
    assert_converges(kind, values, epsilon=0.3)


@each(OPTIMAL)
def test_off_policy_control_and_exploring_starts_reach_the_optimum(kind):
    assert_converges(kind, rl.solve(small_world()), **({} if kind is rl.MonteCarloES else {"epsilon": 0.3}))


@each([rl.OffPolicyMonteCarloControl])
def test_off_policy_monte_carlo_control_reaches_the_optimum(kind):
    # Its ratios have heavy tails, so it needs more steps for the same precision.
    assert_converges(kind, rl.solve(small_world()), final_steps=2_000_000, epsilon=0.3, initial=10)


@each([rl.DynaQ])
def test_dyna_reaches_the_optimum_of_a_deterministic_world(kind):
    env = gym.make("SmallGridworld-v0")
    agent = kind(env, planning_steps=20, epsilon=0.5, seed=0)
    rl.train(agent, env, steps=20_000, seed=0)
    np.testing.assert_allclose(agent.q, rl.solve(env).q, atol=1e-6)


@each([rl.SimpleBandit, rl.UCB, rl.ThompsonSampling, rl.GradientBandit])
def test_bandits_settle_on_the_best_arm(kind):
    env, values, shares = gym.make("Bandit-v0", means=[0.0, 1.0, 0.5]), [], []
    for seed in range(RUNS):
        agent = kind(env, seed=seed)
        history = rl.train(agent, env, episodes=20_000, seed=seed)
        values.append(agent.v[0] + (history.regrets.mean() if kind is rl.GradientBandit else 0))
        shares.append(history.optimal_pulls[-5000:].mean())
    assert_unbiased(values, 1.0, precision=0.005)
    if kind is rl.SimpleBandit:
        assert_unbiased(shares, 0.9 + 0.1 / 3, precision=0.005)
    else:
        assert min(shares) > 0.98


@each([rl.LinearTDLambda])
def test_aggregated_td_reaches_the_td_fixed_point(kind):
    env, groups = gym.make("RandomWalk-v0", states=9), np.array([0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2])
    x, P = np.eye(3)[groups[1:-1]], (np.eye(9, k=1) + np.eye(9, k=-1)) / 2
    rewards, visits = np.array([-0.5, *[0] * 7, 0.5]), np.linalg.solve(np.eye(9) - P.T, np.eye(9)[4])
    exact = np.linalg.solve(x.T * visits @ (np.eye(9) - P) @ x, x.T * visits @ rewards)
    agents = [
        kind(env, features=rl.StateAggregation(groups), lam=0, alpha=0.001, seed=seed) for seed in range(RUNS)
    ]
    for seed, agent in enumerate(agents):
        rl.train(agent, env, episodes=20_000, seed=seed)
    assert_unbiased([agent.weights for agent in agents], exact, precision=0.01)
