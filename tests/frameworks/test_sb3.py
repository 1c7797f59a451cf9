"""The `VecEnv` adapter against SB3's own, and policy tables against the model's own actions."""

import multiprocessing
from contextlib import closing
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from rl_agents import MismatchError, evaluate, sb3, sb3_policy
from rl_envs import IDS
from rl_envs.sb3 import VecEnvAdapter, make_vec_env
from tests.frameworks.vector_support import assert_same_array, random_model

pytestmark = pytest.mark.usefixtures("one_torch_thread")


def assert_same_infos(ours, theirs):
    for mine, other in zip(ours, theirs, strict=True):
        assert mine.keys() == other.keys()
        for key in other:
            assert_same_array(np.asarray(mine[key]), np.asarray(other[key]))


@pytest.fixture(params=[DummyVecEnv, SubprocVecEnv])
def theirs(request, env_id):
    # Workers then start with torch loaded, but still know nothing of rl_envs.
    multiprocessing.set_forkserver_preload(["stable_baselines3", "pytest"])
    with closing(request.param([partial(gym.make, f"rl_envs:{env_id}", max_episode_steps=4)] * 2)) as envs:
        yield envs


@pytest.mark.parametrize("env_id", IDS)
def test_the_adapter_equals_sb3s_own_vec_envs(env_id, theirs):
    ours = VecEnvAdapter(gym.make_vec(env_id, 2, autoreset_mode="SameStep", max_episode_steps=4))
    start = int(ours.get_attr("model")[0].start.argmax())
    for envs in (ours, theirs):
        envs.seed(5)
        envs.set_options([{}, {"state": start}])
    assert_same_array(ours.reset(), theirs.reset())
    assert is_masking_supported(ours)
    for actions in np.random.default_rng(0).integers(ours.action_space.n, size=(30, 2)):
        assert_same_infos(ours.reset_infos, theirs.reset_infos)
        assert_same_array(get_action_masks(ours), get_action_masks(theirs))
        (*mine, my_infos), (*other, other_infos) = ours.step(actions), theirs.step(actions)
        other[1] = other[1].astype(np.float32)  # SB3's two differ in the type of their rewards.
        for pair in zip(mine, other, strict=True):
            assert_same_array(*pair)
        assert_same_infos(my_infos, other_infos)


def test_make_vec_env_takes_a_model_and_reports_episodes():
    model = gym.make("Cliff-v0").unwrapped.model
    envs = make_vec_env(model, 2, seed=0, max_episode_steps=3, render_mode="rgb_array")
    envs.reset()
    for _ in range(3):
        *_, infos = envs.step(np.array([0, 1]))
    assert [info["episode"]["r"] for info in infos] == [-3, -300]
    assert envs.render().size == 2 * envs.get_images()[0].size


def test_what_the_adapter_cannot_do_is_refused():
    with pytest.raises(ValueError, match="SameStep"):
        VecEnvAdapter(gym.make_vec("Cliff-v0", 2))
    with pytest.raises(TypeError, match="SyncVectorEnv"):
        VecEnvAdapter(gym.make_vec("Cliff-v0", 2, "sync"))
    envs = make_vec_env("Cliff-v0", 2)
    with pytest.raises(ValueError, match="only some"):
        envs.set_attr("note", 1, indices=[0])
    with pytest.raises(AttributeError, match="no encode"):
        envs.env_method("encode", 0, 0)


def untrained(algorithm, env):
    """Return a model whose random weights are large enough to give each state a policy of its own."""
    small = {"buffer_size": 1} if algorithm in (DQN, QRDQN) else {}
    model = algorithm("MlpPolicy", env, seed=0, device="cpu", **small)
    model.exploration_rate = 0.3
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    return model


@pytest.mark.parametrize("algorithm", [A2C, DQN, MaskablePPO, PPO, QRDQN])
def test_the_table_is_how_the_model_acts(algorithm, monkeypatch):
    monkeypatch.setattr(sb3, "_NUMBERS_IN_A_BATCH", 10)
    env = gym.make("StudentMDP-v0")
    model, legal = untrained(algorithm, env), env.unwrapped.model.legal
    states, draws = np.arange(len(legal)), 600
    masks = {"action_masks": legal.copy()} if algorithm is MaskablePPO else {}
    greedy = model.predict(states, deterministic=True, **masks)[0]
    np.testing.assert_array_equal(sb3_policy(model, env), np.eye(5)[greedy])
    table = sb3_policy(model, env, deterministic=False)
    shares = np.mean([np.eye(5)[model.predict(states, **masks)[0]] for _ in range(draws)], axis=0)
    assert (np.abs(shares - table) <= 4.5 * np.sqrt(table * (1 - table) / draws) + 1 / draws).all()
    assert table[~legal].any() == (algorithm is not MaskablePPO)


@pytest.mark.parametrize("problem", [random_model(0, masks=True), gym.make("POMDPGrid-v0").unwrapped.model])
def test_the_exact_score_is_the_mean_of_sampled_returns(problem):
    envs = make_vec_env(problem, 400, seed=0)
    model, observations = untrained(PPO, envs), envs.reset()
    returns, weights = np.zeros(400), np.ones(400)
    for _ in range(70):
        observations, rewards, dones, _ = envs.step(model.predict(observations)[0])
        returns += weights * rewards
        weights *= 0.8 * ~dones
    exact = evaluate(problem, sb3_policy(model, problem, deterministic=False), gamma=0.8).start_value
    assert returns.mean() == pytest.approx(exact, abs=4.5 * returns.std() / 20)


def test_a_model_with_no_table_is_refused():
    cliff = gym.make("Cliff-v0")
    with pytest.raises(MismatchError, match=r"Discrete\(48\)"):
        sb3_policy(untrained(PPO, cliff), gym.make("Maze-v0"))
    with pytest.raises(MismatchError, match="sample its returns"):
        sb3_policy(untrained(PPO, gym.make("BeliefGrid-v0")), gym.make("BeliefGrid-v0"))
    with pytest.raises(MismatchError, match="recurrent"):
        sb3_policy(RecurrentPPO("MlpLstmPolicy", cliff), cliff)
    with pytest.raises(TypeError, match="Stable-Baselines3"):
        sb3_policy(cliff, cliff)
