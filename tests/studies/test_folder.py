import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import rl_envs  # noqa: F401
from rl_agents import FolderError, QLearning, Sarsa, compare

STUDY = {
    "agents": {"S": partial(Sarsa, alpha=0.5)},
    "env": "Cliff-v0",
    "runs": 8,
    "episodes": 10,
    "checkpoints": 2,
}


class Counted:
    """Makes Sarsa agents, and counts those made for real runs."""

    made = 0

    def __call__(self, env, seed):
        self.made += seed != 0
        return Sarsa(env, alpha=0.5, seed=seed)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_study_resumes_with_only_the_missing_runs(tmp_path, stop):
    program = """
import signal, sys, time, rl_envs
from rl_agents import Sarsa, compare
signal.signal(signal.SIGINT, signal.default_int_handler)
def slowly(env, seed):
    time.sleep(0.1)
    return Sarsa(env, alpha=0.5, seed=seed)
compare({"S": slowly}, "Cliff-v0", runs=200, episodes=10, checkpoints=2, workers=2, folder=sys.argv[1])
"""
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], stderr=subprocess.DEVNULL) as process:
        while len(list(tmp_path.glob("runs-*.npz"))) < 3 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
    kept, make = len(list(tmp_path.glob("runs-*.npz"))), Counted()
    resumed = compare(**STUDY | {"agents": {"S": make}, "runs": 200}, folder=tmp_path, workers=1)
    whole = compare(**STUDY | {"runs": 200})
    assert 3 <= kept < 200
    assert make.made == 200 - kept
    for measure in whole.measures:
        np.testing.assert_equal(resumed[measure], whole[measure])


def test_ctrl_c_does_not_wait_for_a_long_run():
    def press_ctrl_c(env, seed):
        if seed:
            os.kill(os.getpid(), signal.SIGINT)
        return Sarsa(env, seed=seed)

    with pytest.raises(KeyboardInterrupt):
        compare({"S": press_ctrl_c}, "Cliff-v0", runs=1, steps=10**13)


@pytest.mark.parametrize(
    ("changes", "difference"),
    [
        ({"agents": {"S": partial(Sarsa, alpha=0.4)}}, "agents: S: alpha"),
        ({"agents": {"S": lambda env, seed: Sarsa(env, alpha=0.5, epsilon=0.2, seed=seed)}}, "agents"),
        ({"agents": {"S": partial(QLearning, alpha=0.5)}}, "agents"),
        ({"env": partial(gym.make, "Cliff-v0", slip=0.1)}, "env"),
        ({"env": partial(gym.make, "Cliff-v0", max_episode_steps=50)}, "env"),
        ({"agents": {"T": partial(Sarsa, alpha=0.5)}}, "names"),
        ({"seed": 1}, "seed"),
        ({"runs": 9}, "runs"),
        ({"episodes": 12}, "episodes"),
        ({"measures": {"top": lambda agent, env: agent.q.max()}}, "measures"),
    ],
)
def test_another_study_is_refused_and_nothing_is_lost(tmp_path, changes, difference):
    compare(**STUDY, folder=tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(FolderError, match=f"different study.*{difference}"):
        compare(**STUDY | changes, folder=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_edited_rule_is_another_study(tmp_path):
    def agent_with(bonus):
        class Mine(QLearning):
            def update(self, state, action, reward, next_state, terminated):
                self.move_q(state, action, reward + bonus)

        return {"agents": [Mine], "env": "StudentMDP-v0", "runs": 1, "steps": 5, "folder": tmp_path}

    compare(**agent_with(1.0))
    with pytest.raises(FolderError, match="agents"):
        compare(**agent_with(2.0))


def test_a_folder_of_format_1_opens_whole(tmp_path):
    """Users hold folders like this one, so it is never made afresh."""
    folder, make = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "study"), Counted()
    opened = compare(**STUDY | {"agents": {"S": make}, "runs": 3}, folder=folder)
    assert make.made == 0
    with np.load(folder / "runs-2-0.npz") as saved:
        np.testing.assert_array_equal(opened.returns["S"][2], saved["values_0"])
    assert opened.errors["S"].shape == (3, 2)


def test_a_damaged_file_is_done_again(tmp_path):
    first = compare(**STUDY, folder=tmp_path)
    victim = next(tmp_path.glob("runs-*.npz"))
    victim.write_bytes(victim.read_bytes()[:200])
    with pytest.warns(UserWarning, match="damaged"):
        np.testing.assert_equal(compare(**STUDY, folder=tmp_path).returns, first.returns)


def test_other_files_and_newer_formats_are_refused(tmp_path):
    (tmp_path / "thesis.tex").write_text("precious")
    with pytest.raises(FolderError, match="other files"):
        compare(**STUDY, folder=tmp_path)
    with pytest.raises(FolderError, match="is a file"):
        compare(**STUDY, folder=tmp_path / "thesis.tex")
    (tmp_path / "study.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(FolderError, match="upgrade"):
        compare(**STUDY, folder=tmp_path)
