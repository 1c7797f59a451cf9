"""Markov chains and reward processes."""

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import MarkovRewardProcess, NeverEndsError, uniform_policy
from tests.planning.oracles import linear_values, random_model


def test_samples_follow_the_probabilities_and_average_to_the_value():
    process, rng = MarkovRewardProcess(gym.make("rl_envs:StudentChain-v0")), np.random.default_rng(0)
    assert process.probability(["C1", "C2", "C3", "Pass", "Sleep"]) == pytest.approx(0.5 * 0.8 * 0.6)
    assert process.probability(["C1", "Pub"]) == 0
    episodes = [process.sample(seed=rng) for _ in range(3000)]
    share = np.mean([episode.states == [0, 1, 2, 3, 6] for episode in episodes])
    assert share == pytest.approx(0.24, abs=4 * np.sqrt(0.24 * 0.76 / 3000))
    returns = [sum(episode.rewards) for episode in episodes]
    assert np.mean(returns) == pytest.approx(-1016 / 81, abs=4 * np.std(returns) / np.sqrt(3000))
    assert process.discounted_return(episodes[0].states) == pytest.approx(returns[0])
    assert process.sample("Pass", seed=0) == ([3, 6], [10], True)
    with pytest.raises(ValueError, match=r"\(C1\) never leads to state 4 \(Pub\)"):
        process.discounted_return(["C1", "Pub"])


def test_an_mdp_under_a_policy_is_a_reward_process():
    for seed in range(10):
        model = random_model(seed, 0.9)
        policy = uniform_policy(model)
        values = MarkovRewardProcess(model, policy).values()
        np.testing.assert_allclose(values, linear_values(model, policy), rtol=0, atol=1e-12)
    env = gym.make("rl_envs:StudentMDP-v0")
    process = MarkovRewardProcess(env, uniform_policy(env))
    assert process.P[2] == pytest.approx([0.1, 0.2, 0.2, 0, 0.5])
    assert process.R.tolist() == [-1.5, -1, 5.5, -0.5, 0]
    with pytest.raises(ValueError, match="give a policy"):
        MarkovRewardProcess(env)


def test_a_chain_that_never_ends_is_cut_and_has_only_discounted_values():
    swap = [[0, 1], [1, 0]]
    assert MarkovRewardProcess.from_arrays(swap).sample(0, max_steps=3) == ([0, 1, 0, 1], [0, 0, 0], False)
    assert MarkovRewardProcess.from_arrays(swap, [3, 0], gamma=0.5).values() == pytest.approx([4, 2])
    with pytest.raises(NeverEndsError):
        MarkovRewardProcess.from_arrays(swap, [3, 0]).values()
