"""`render()` on every id, and the record of the episode behind it."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import rl_envs
from rl_agents import QLearning, train
from rl_envs.rendering import Snapshot, Step, scene_for
from tests.rendering.support import played


def run(env, steps, after_each=lambda: None):
    env.action_space.seed(1)
    results = [env.reset(seed=1)[0]]
    for _ in range(steps):
        results.append(env.step(env.action_space.sample())[:4])
        after_each()
        if results[-1][2]:
            results.append(env.reset()[0])
    return results


@pytest.mark.parametrize("env_id", rl_envs.IDS)
@pytest.mark.parametrize("mode", ["rgb_array", "ansi"])
def test_frames_follow_the_run_and_never_change_it(env_id, mode):
    env, frames = gym.make(env_id, render_mode=mode), []
    frames.append(env.render())
    np.testing.assert_equal(run(env, 10, lambda: frames.append(env.render())), run(gym.make(env_id), 10))
    if mode == "ansi":
        assert len(set(frames)) > 2
        return
    height, width, channels = frames[0].shape
    assert (height % 2, width % 2, channels) == (0, 0, 3)
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {(frames[0].shape, "uint8")}
    assert len({frame.tobytes() for frame in frames}) > 2


@pytest.mark.parametrize("env_id", rl_envs.IDS)
def test_frames_are_fresh_and_copies_draw_the_same(env_id):
    env = played(env_id)
    scribbled = env.render()
    frame = scribbled.copy()
    scribbled[:] = 0
    for each in (env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        np.testing.assert_array_equal(each.render(), frame)
    env.close()
    env.close()
    np.testing.assert_array_equal(env.render(), frame)


def test_the_cliff_as_text():
    env = played("Cliff-v0", 0, "ansi")
    env.step(1)
    env.step(0)
    assert env.render().splitlines()[2:] == [
        "@ . . . . . . . . . . .",
        "S C C C C C C C C C C G",
        "step 2  ·  up  ·  reward −1  ·  return −101",
    ]


def test_a_users_names_cannot_steer_the_terminal():
    model = rl_envs.TabularModel.from_arrays(np.full((2, 1, 2), 0.5), [[1], [1]], labels=["\x1b[2Ja", "b\nc"])
    env = rl_envs.TabularEnv(model, "ansi")
    env.reset(options={"state": 1})
    assert env.render().splitlines()[0] == " [2Ja  [b c]"


def test_render_without_a_mode_says_so():
    with pytest.warns(UserWarning, match="needs a render_mode"):
        assert played("Cliff-v0", mode=None).render() is None


def test_a_snapshot_holds_the_episode():
    env = played("Cliff-v0", 0).unwrapped
    env.step(np.array(0))
    env.step(1)
    snapshot = env.snapshot()
    assert snapshot.steps == (Step(36, 0, -1.0, 24, False), Step(24, 1, -1.0, 25, False))
    for _ in range(1000):
        env.step(0)
    assert (len(snapshot.steps), len(env.snapshot().steps), env.snapshot().total_reward) == (2, 200, -1002)
    env.reset()
    assert (env.snapshot().steps, env.snapshot().n_steps) == ((), 0)


def test_a_bandit_counts_pulls_over_episodes_until_it_is_seeded_again():
    env = played("Bandit-v0", 0, arms=3, drift=0.1).unwrapped
    for arm in (2, 0, 2):
        env.step(arm)
        env.reset()
    assert env.snapshot().pulls.tolist() == [1, 0, 2]
    assert env.snapshot().means.tolist() == env.mean_rewards[:3].tolist() != list(env.model.layout.means)
    env.reset(seed=0)
    assert env.snapshot().pulls.tolist() == [0, 0, 0]


def test_after_compiled_training_the_state_is_drawn_without_the_old_trail():
    env = played("Cliff-v0", 0)
    env.step(0)
    train(QLearning(env, seed=0), env, steps=5000, seed=0)
    inner = env.unwrapped
    assert inner.state not in (24, 36)
    np.testing.assert_array_equal(env.render(), scene_for(inner.model).frame(Snapshot(inner.state)))
    env.step(0)
    assert inner.snapshot().n_steps == 1
    inner.skip_to(inner.state)
    assert inner.snapshot().steps == ()
