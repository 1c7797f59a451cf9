"""Help, lists, and what a user's mistakes get."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import rl_agents
import rl_envs

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("command", ["", "list", "play", "watch", "train", "solve", "compare", "figure"])
def test_help_has_examples(run, command):
    result = run(f"{command} --help")
    assert result.code == 0
    assert f"rl-course {command}" in result.out.partition("Examples:")[2]


def test_help_loads_no_heavy_library():
    code = "import sys, rl_agents.cli; print(*{'numba', 'scipy', 'pygame', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_output_is_utf8_in_any_locale():
    done = subprocess.run(
        [sys.executable, "-m", "rl_agents.cli", "solve", "Cliff-v0"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)},
        capture_output=True,
    )
    assert "↑" in done.stdout.decode("utf-8")


def test_list_names_everything(ask):
    found = ask("list")
    assert [row["name"] for row in found["problems"]] == list(rl_envs.IDS)
    assert [row["name"] for row in found["methods"]] == list(rl_agents.METHODS)
    assert "example-6.6" in [row["name"] for row in found["figures"]]
    fitting = [row["name"] for row in ask("list --for Tiger-v0")["methods"]]
    assert "pbvi" in fitting
    assert "value-iteration" not in fitting


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("slove cliff", "solve"),
        ("solve clif", "did you mean Cliff-v0?"),
        ("solve missing.txt", "neither a problem nor a map file"),
        ("solve .", "neither a problem nor a map file"),
        ("solve ragged.txt", "ragged.txt, line 2, column 3"),
        ("solve walled.txt", "the end cannot be reached from state 0 (0, 0)"),
        ("solve Gridworld-v0 -e layout=S..", "add a goal"),
        ("solve titled.txt", "line 1, column 1: this looks like a comment"),
        ("solve mud.txt", "unknown symbol 'm'"),
        ("solve mud.txt -e rewards={m:-5}", "rewards must be a dict such as"),
        ("compare cliff sarsa:alpha=0.5 --sweep alpha=0.1,0.2", "both swept and set"),
        ("solve wide.txt", "UTF-8"),
        ("solve cliff -e slip", "expected NAME=VALUE"),
        ("solve cliff -e slp=0.1", "did you mean slip?"),
        ("solve cliff -e slip=2", "slip must be in [0, 1]"),
        ("solve cliff -e slip=0,1", "slip must be a number"),
        ("solve cliff -e slip=0.1 -e slip=0.2", "slip is given twice"),
        ("solve cliff -e max_episode_steps=soon", "max_episode_steps"),
        ("solve cliff --gamma 2", "--gamma"),
        ("solve cliff --sweeps 3", "needs a planner"),
        ("solve cliff sarsa", "rl-course train"),
        ("solve cliff --png key.jpg", "must end in .png"),
        ("solve CartPole-v1", "no exact model"),
        ("solve FrozenLake-v1 -e map_name=3x3", "cannot make FrozenLake-v1"),
        ("solve nowhere:Cliff-v0", "nowhere"),
        ("train cliff", "name a method"),
        ("train cliff sarsaa", "did you mean sarsa"),
        ("train cliff sarsa:alfa=0.5", "did you mean alpha?"),
        ("train cliff sarsa:alpha=5", "alpha must be in [0, 1]"),
        ("train cliff value-iteration", "rl-course solve"),
        ("train cliff pbvi", "Methods that fit: "),
        ("train cliff sarsa --save nowhere/agent.npz", "there is no folder"),
        ("train cliff --resume ragged.txt", "cannot load ragged.txt"),
        ("train cliff --resume missing.npz", "missing.npz"),
        ("train Pendulum-v1 sarsa", "Discrete actions"),
        ("compare cliff sarsa sarsa", "named twice"),
        ("compare cliff sarsa --sweep alfa=0.1,0.2", "did you mean alpha?"),
        ("compare cliff sarsa --episodes 5 --steps 5", "one of"),
        ("watch cliff sarsa --speed quick", "speed"),
        ("play cliff", "no screen"),
        ("figure exampel-6.6", "did you mean"),
    ],
)
def test_a_mistake_gets_one_clear_message(run, line, message):
    Path("ragged.txt").write_text("S..\n..\n..G")
    Path("titled.txt").write_text("# Homework 3\nS.G")
    Path("mud.txt").write_text("SmG")
    Path("walled.txt").write_text("S#G")
    Path("wide.txt").write_text("S.G", encoding="utf-16")
    result = run(line)
    assert result.code == 2
    assert message in result.err


@pytest.mark.parametrize(
    "line",
    [
        "solve cliff --png",
        "train cliff sarsa --episodes 1 --save",
        "compare cliff sarsa --runs 2 --episodes 1 --csv",
        "compare cliff sarsa --runs 2 --episodes 1 --plot",
        "watch cliff sarsa --episodes 1 --save",
    ],
)
def test_a_file_is_replaced_only_on_request(run, line):
    mine = Path("mine.png")
    mine.write_text("precious")
    assert "exists already" in run(f"{line} mine.png").err
    assert mine.read_bytes() == b"precious"
    assert run(f"{line} mine.png --overwrite").code == 0
    assert mine.read_bytes() != b"precious"
