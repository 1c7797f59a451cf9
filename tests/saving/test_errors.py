"""Failed writes, bad files and the wrong env."""

import os
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import rl_agents as rl
from rl_agents.saving import archive
from rl_agents.saving.storage import FORMAT
from tests.saving.specimens import trained, walk


def half_written(file, content):
    with file.open("wb") as opened:
        opened.write(content[: len(content) // 2])
    raise OSError("the disk is full")


def interrupted(descriptor):
    raise KeyboardInterrupt


@pytest.mark.parametrize("fault", [(Path, "write_bytes", half_written), (os, "fsync", interrupted)])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(fault, path, monkeypatch):
    trained("Sarsa")[0].save(path)
    before = path.read_bytes()
    monkeypatch.setattr(*fault)
    with pytest.raises((OSError, KeyboardInterrupt)):
        trained("QLearning")[0].save(path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_bad_paths(path):
    agent = rl.Sarsa(walk())
    with pytest.raises(FileNotFoundError, match="no folder"):
        agent.save(path / "agent.npz")
    with pytest.raises(IsADirectoryError):
        agent.save(path.parent)
    with pytest.raises(FileNotFoundError):
        rl.load(path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"", "it is empty"),
        (lambda content: content[:-1], "damaged or cut short"),
        (lambda content: content + b"\n", "damaged or cut short"),
        (lambda content: pickle.dumps(content), "not an agent saved by rl-course"),
    ],
)
def test_a_damaged_file(damage, message, path):
    trained("Sarsa")[0].save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(rl.LoadError, match=f"cannot load .*agent.npz: .*{message}"):
        rl.load(path)


def test_another_npz(path):
    np.savez(path, q=np.zeros(3))
    with pytest.raises(rl.LoadError, match="not an agent saved by rl-course"):
        rl.load(path)


def test_a_newer_format(path):
    archive.write(path, {"format": FORMAT + 1, "laid out": "in some new way"}, {})
    with pytest.raises(rl.LoadError, match=f"format {FORMAT + 1}.*upgrade rl-course"):
        rl.load(path)


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (lambda: gym.make("Cliff-v0"), "made for 16 states"),
        (lambda: gym.make("SmallGridworld-v0"), "another problem with the same spaces"),
        (lambda: gym.make("FrozenLake-v1"), "another problem with the same spaces"),
        (lambda: gym.wrappers.TransformReward(walk(), abs), "other wrappers"),
    ],
)
def test_the_wrong_env(env, message, path):
    trained("Sarsa")[0].save(path)
    with pytest.raises(rl.MismatchError, match=message):
        rl.load(path, env())


def test_an_agent_loaded_without_env_is_still_checked_by_train(path):
    trained("Sarsa")[0].save(path)
    with pytest.raises(rl.MismatchError, match="made for 16 states"):
        rl.train(rl.load(path), gym.make("Cliff-v0"), steps=1)


def test_an_agent_that_could_not_be_loaded_is_not_saved(path):
    agent = rl.Sarsa(walk())
    agent.visits = np.zeros((2, 2), dtype=np.int64)
    with pytest.raises(rl.SaveError, match=r"agent.visits must be a contiguous array of shape \(16, 4\)"):
        agent.save(path)


def test_a_loaded_agent_goes_on_exactly_in_an_env_that_has_moved_on(tmp_path):
    env = gym.make("Cliff-v0", slip=0.2)
    agent = rl.QLearning(env, seed=0)
    rl.train(agent, env, steps=1010, seed=0)
    agent.save(tmp_path / "early.npz")
    later = rl.train(agent, env, steps=5000)
    loaded = rl.load(tmp_path / "early.npz", env)
    assert rl.train(loaded, env, steps=5000).returns.tolist() == later.returns.tolist()
    assert (loaded.q == agent.q).all()
