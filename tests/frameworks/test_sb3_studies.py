"""Stable-Baselines3 models as the agents of a study."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import A2C, DQN

from rl_agents import FolderError, MismatchError, QLearning, compare, evaluate, sb3_policy

SMALL = {"policy_kwargs": {"net_arch": []}, "device": "cpu"}
MAKERS = {
    "DQN": partial(DQN, "MlpPolicy", learning_starts=10, buffer_size=100, learning_rate=0.1, **SMALL),
    "A2C": partial(A2C, "MlpPolicy", **SMALL),
}


@pytest.mark.parametrize("name", MAKERS)
def test_a_run_is_the_models_own_learn(name):
    lake = partial(gym.make, "FrozenLake-v1")
    study = compare({name: MAKERS[name]}, lake, runs=2, steps=200, checkpoints=[0, 50, 200], workers=1)
    model = MAKERS[name](lake(), seed=study.seeds[1]).learn(200)
    (lengths,) = model.get_env().env_method("get_episode_lengths")
    assert study.lengths[name][1, : len(lengths)].tolist() == lengths
    value = evaluate(lake(), sb3_policy(model, lake())).start_value
    assert study.regrets[name][1, -1] == pytest.approx(14 / 17 - value)


def test_it_joins_our_agents_in_a_folder_whatever_the_workers(tmp_path):
    run = partial(compare, env="StudentMDP-v0", runs=2, steps=100, checkpoints=2)
    agents = {"DQN": MAKERS["DQN"], "Q": QLearning}
    first, resumed = (run(agents, folder=tmp_path, workers=2) for _ in range(2))
    alone = run(agents, workers=1)
    for measure in first.measures:
        np.testing.assert_equal(first[measure], alone[measure])
        np.testing.assert_equal(resumed[measure], alone[measure])
    with pytest.raises(FolderError, match="DQN: gamma"):
        run(agents | {"DQN": partial(MAKERS["DQN"], gamma=0.5)}, folder=tmp_path)


def test_it_needs_steps():
    with pytest.raises(MismatchError, match="give steps="):
        compare(MAKERS, "Cliff-v0", episodes=5)
