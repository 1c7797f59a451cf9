"""Monte Carlo tree search."""

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import MCTS, MismatchError, solve, train
from rl_envs import TabularEnv
from tests.planning.oracles import from_table
from tests.support import assert_same_agent, hand_loop


def test_it_looks_past_a_bait_and_keeps_to_the_mask():
    table = {"a": {"bait": [(1, "end", 1)], "on": [(1, "b", 0)]}, "b": {"cash": [(1, "end", 4)]}}
    env = TabularEnv(from_table(table, "a", gamma=0.5))
    agent = MCTS(env, simulations=50, seed=0)
    assert agent.reset(*env.reset(seed=0)) == 1
    assert agent.q[0].tolist() == [1, 2, 0]
    assert agent.counts[0].sum() == 50
    assert agent.counts[0, 1] > agent.counts[0, 0] > 1
    assert not agent.counts[~agent.legal].any()


def test_the_compiled_search_is_the_plain_one():
    env = gym.make("rl_envs:Gridworld-v0")
    plain, compiled = (MCTS(env, simulations=5, depth=8, seed=1) for _ in range(2))
    returns = hand_loop(plain, env, episodes=3, seed=2)
    history = train(compiled, env, episodes=3, seed=2)
    assert history.compiled
    assert history.returns.tolist() == returns
    assert_same_agent(plain, compiled)


@pytest.mark.parametrize("name", ["StudentMDP", "Maze"])
def test_it_finds_the_best_return(name):
    env = gym.make(f"rl_envs:{name}-v0")
    returns = [train(MCTS(env, seed=seed), env, episodes=5, seed=seed).returns[-1] for seed in range(5)]
    assert np.median(returns) == pytest.approx(solve(env).start_value)


def test_it_needs_a_model_with_visible_states():
    with pytest.raises(MismatchError, match="POMDP"):
        MCTS(gym.make("rl_envs:Tiger-v0"))
    with pytest.raises(ValueError, match="simulations"):
        MCTS(gym.make("rl_envs:Maze-v0"), simulations=0)
