"""`gym.make_vec` on every id, with arguments, rendering and Gymnasium's vector wrappers."""

import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

from rl_envs import IDS, BeliefWrapper, TabularEnv, TabularVectorEnv
from tests.frameworks.vector_support import assert_same_result, assert_same_run, pomdp

VARIANTS = [
    ("Cliff-v0", {"slip": 0.3}),
    ("Bandit-v0", {"arms": 4, "drift": 0.05}),
    ("WindyGridworld-v0", {"king_moves": True, "stochastic_wind": True}),
    ("BeliefGrid-v0", {"sensor_noise": 0.0, "slip": 0.0}),
]


def both(env_id, count=4, mode=AutoresetMode.NEXT_STEP, **arguments):
    ours = gym.make_vec(env_id, count, autoreset_mode=mode, **arguments)
    assert type(ours) is TabularVectorEnv
    return ours, gym.make_vec(env_id, count, "sync", {"autoreset_mode": mode}, **arguments)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("env_id", "arguments"), [*((env_id, {}) for env_id in IDS), *VARIANTS], ids=str)
def test_equals_sync_vector_env(env_id, arguments, mode):
    assert assert_same_run(*both(env_id, 4, mode, max_episode_steps=12, **arguments), 50).any()


@pytest.mark.parametrize(("arguments", "cuts"), [({}, [200]), ({"max_episode_steps": -1}, [])])
def test_the_registered_time_limit_holds_unless_lifted(arguments, cuts):
    envs = gym.make_vec("Tiger-v0", 1, **arguments)
    envs.reset(seed=0)
    assert [step for step in range(1, 250) if envs.step([0])[3][0]] == cuts


@pytest.mark.parametrize("render_mode", [None, "ansi"])
def test_a_chosen_start_makes_the_belief_certain(render_mode):
    ours, theirs = both("BeliefGrid-v0", render_mode=render_mode)
    assert_same_result(*(envs.reset(seed=0, options={"state": 2}) for envs in (ours, theirs)))
    beliefs, _ = ours.reset(options={"state": [0, None, 5, None]})
    assert beliefs[[0, 2], [0, 5]].tolist() == [1, 1]
    assert ours.states[[0, 2]].tolist() == [0, 5]
    assert (beliefs[[1, 3]] < 1).all()


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_beliefs_of_a_users_pomdp(mode):
    def make():
        return gym.wrappers.TimeLimit(BeliefWrapper(TabularEnv(pomdp(0, 3, 9))), 5)

    ours = TabularVectorEnv(make(), 3, autoreset_mode=mode)
    assert assert_same_run(ours, gym.vector.SyncVectorEnv([make] * 3, autoreset_mode=mode), 60).all()


def test_what_a_batch_would_leave_out_is_refused():
    class Generous(TabularEnv):
        def step(self, action):
            return super().step(0)

    env = gym.make("Cliff-v0")
    with pytest.raises(ValueError, match="ClipReward"):
        TabularVectorEnv(gym.wrappers.ClipReward(env, -1, 1))
    with pytest.raises(ValueError, match="Generous"):
        TabularVectorEnv(Generous(env.unwrapped.model))
    with pytest.raises(ValueError, match="render_mode"):
        TabularVectorEnv(env, render_mode="ansi")
    with pytest.raises(TypeError, match="make_vec"):
        TabularVectorEnv("Cliff-v0")


@pytest.mark.parametrize("render_mode", ["rgb_array", "ansi"])
@pytest.mark.parametrize("env_id", IDS)
def test_each_copy_looks_like_the_single_env(env_id, render_mode):
    ours, theirs = both(env_id, 2, max_episode_steps=3, render_mode=render_mode)
    assert_same_run(ours, theirs, 6)
    frames = ours.render()
    assert len(frames) == 2
    for mine, other in zip(frames, theirs.render(), strict=True):
        assert np.array_equal(mine, other)
    ours.close()


def test_pickles_after_rendering():
    envs = gym.make_vec("BeliefGrid-v0", 2, render_mode="rgb_array")
    envs.reset(seed=0)
    envs.render()
    twin = pickle.loads(pickle.dumps(envs))
    assert_same_result(twin.step([1, 2]), envs.step([1, 2]))
    assert np.array_equal(twin.render(), envs.render())


def test_unseeded_copies_of_a_used_env_differ():
    env = gym.make("Bandit-v0", render_mode="ansi")
    env.reset(seed=0)
    envs = TabularVectorEnv(env, 3)
    envs.reset()
    assert len(set(envs.step([0, 0, 0])[1])) == 3


def test_the_spec_makes_it_again():
    envs = gym.make_vec("Cliff-v0", 3, slip=0.5, autoreset_mode="SameStep", max_episode_steps=5)
    assert assert_same_run(envs, gym.make_vec(EnvSpec.from_json(envs.spec.to_json())), 20).any()


@pytest.mark.parametrize(
    ("env_id", "wrap"),
    [
        ("StudentMDP-v0", wrappers.NormalizeReward),
        ("StudentMDP-v0", wrappers.FlattenObservation),
        ("StudentMDP-v0", lambda envs: wrappers.ClipReward(envs, -1, 1)),
        ("BeliefGrid-v0", lambda envs: wrappers.DtypeObservation(envs, np.float32)),
    ],
)
def test_vector_wrappers_see_no_difference(env_id, wrap):
    ours, theirs = map(wrap, both(env_id, max_episode_steps=5))
    assert_same_result(ours.reset(seed=0), theirs.reset(seed=0))
    for actions in np.random.default_rng(0).integers(4, size=(20, 4)):
        assert_same_result(ours.step(actions), theirs.step(actions))


def test_infos_as_a_list():
    _, infos = wrappers.DictInfoToList(gym.make_vec("StudentMDP-v0", 2)).reset(seed=0)
    mask = gym.make("StudentMDP-v0").reset(seed=0)[1]["action_mask"].tolist()
    assert [info["action_mask"].tolist() for info in infos] == [mask, mask]


def test_episode_statistics():
    envs = wrappers.RecordEpisodeStatistics(gym.make_vec("Cliff-v0", 2))
    envs.reset(seed=0)
    for action in [0, *[1] * 11, 2]:
        *_, infos = envs.step([action, 0])
    assert (infos["episode"]["r"][0], infos["episode"]["l"][0]) == (-13, 13)
    assert infos["_episode"].tolist() == [True, False]


def test_loads_nothing_heavy():
    code = """if True:
        import sys, gymnasium as gym
        for env_id in ("Cliff-v0", "BeliefGrid-v0"):
            envs = gym.make_vec(f"rl_envs:{env_id}", 2)
            envs.reset(), envs.step([0, 1])
        print(*{"numba", "scipy", "pygame", "matplotlib", "torch"} & set(sys.modules))
    """
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
