"""The answer key, against values worked by hand and published ones."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from PIL import Image

import rl_envs

HOMEWORK = "S.#\n..G\n"


def section(text, title):
    """Return the cells of a printed map, without its row and column numbers."""
    lines = text.partition(f"\n{title}\n")[2].partition("\n\n")[0].splitlines()[2:]
    return [line.split()[1:] for line in lines]


def test_a_map_file_gets_values_and_every_optimal_action(run):
    Path("homework.txt").write_text(HOMEWORK)
    out = run("solve homework.txt --decimals 1").out
    assert "Value at the start: -3.00" in out
    assert section(out, "Map") == [["S", ".", "#"], [".", ".", "G"]]
    assert section(out, "Values") == [["-3.0", "-2.0", "#"], ["-2.0", "-1.0", "G"]]
    assert section(out, "Optimal actions") == [["→↓", "↓", "#"], ["→", "→", "G"]]


@pytest.mark.parametrize(
    "saved",
    [b"\xef\xbb\xbfS.#\r\n..G\r\n", b"\n\n   s.#  \n   ..g\t\n\n", b"S . #\n. . G", b"S.#\r..G"],
    ids=["Notepad", "indented", "spaced", "old Mac"],
)
def test_a_map_as_people_save_it_gets_the_same_key(run, saved):
    Path("my map.txt").write_text(HOMEWORK)
    clean = run("solve 'my map.txt' --q").out
    Path("my map.txt").write_bytes(saved)
    assert run("solve 'my map.txt' --q").out == clean


def test_arguments_change_the_question_and_the_key_states_them(run, ask):
    Path("line.txt").write_text("SG")
    line = "solve line.txt -e slip=0.2 -e goal-reward=10 -e step_reward=-2 --gamma 0.5"
    # v = -2 + 0.8 * 10 + 0.2 * 0.5 v
    assert ask(line)["start_value"] == pytest.approx(6 / 0.9)
    assert (
        "pays -2; entering a cell adds its number on the map; a move slips sideways with probability 0.2"
        in run(line).out
    )


def test_rewards_can_be_given_by_symbol(run, ask):
    Path("mud.txt").write_text("SmGP")
    assert section(run("solve mud.txt -e \"rewards={'m': -5}\"").out, "Map") == [["S", "-5", "G", "P-100"]]
    assert ask("solve mud.txt -e \"rewards={'m': -5}\"")["start_value"] == pytest.approx(-7)


def test_a_users_own_id_with_numbers_for_actions(run, monkeypatch):
    model = rl_envs.TabularModel.from_dynamics([0], range(3), lambda s, a: [(1, 0, a)], start=0, gamma=0.5)
    monkeypatch.setitem(gym.registry, "Own-v0", EnvSpec("Own-v0", lambda: rl_envs.TabularEnv(model)))
    assert ["0", "4.000", "2"] in [line.split() for line in run("solve Own-v0").out.splitlines()]


def test_an_id_whose_wrapper_changes_the_rewards_gets_no_key(run, monkeypatch):
    spec = EnvSpec("Kind-v0", lambda: gym.wrappers.TransformReward(gym.make("Cliff-v0"), abs))
    monkeypatch.setitem(gym.registry, "Kind-v0", spec)
    result = run("solve Kind-v0")
    assert (result.code, result.out) == (2, "")
    assert "TransformReward" in result.err


def test_json_leaves_masked_actions_empty(ask):
    key = ask("solve studentmdp")
    assert dict(zip(key["states"], key["v"], strict=True))["C3"] == pytest.approx(10)
    in_class_3 = dict(zip(key["actions"], key["q"][key["states"].index("C3")], strict=True))
    assert in_class_3 == {
        "Study": pytest.approx(10),
        "Pub": pytest.approx(9.4),
        "Facebook": None,
        "Quit": None,
        "Sleep": None,
    }


def test_a_planner_can_stop_after_some_sweeps(ask):
    key = ask("solve SmallGridworld-v0 policy-evaluation --sweeps 3")
    assert key["v"][:4] == [0, -2.4375, -2.9375, -3]
    assert (key["backups"], key["converged"]) == (42, False)


def test_a_pomdp_gets_the_value_on_beliefs_and_the_bound(ask):
    key = ask("solve Tiger-v0")
    assert (key["belief_start_value"], key["start_value"]) == pytest.approx((19.3714, 10 / 0.05), abs=1e-4)


def test_cells_cut_off_from_the_goal_have_no_value(run):
    Path("island.txt").write_text("SG#.")
    assert section(run("solve island.txt").out, "Values") == [["-1.000", "G", "#", "n/a"]]


@pytest.mark.parametrize("env_id", [*(name for name in rl_envs.IDS if "POMDP" not in name), "FrozenLake-v1"])
def test_every_problem_has_a_key_and_a_picture(run, env_id):
    smaller = "-e layout=..G" if env_id == "BeliefGrid-v0" else ""
    result = run(f"solve {env_id} {smaller} --q --png key.png")
    assert (result.code, result.err) == (0, "")
    assert "Value at the start" in result.out
    with Image.open("key.png") as picture:
        assert np.asarray(picture).std() > 5
