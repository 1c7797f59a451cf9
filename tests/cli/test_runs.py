"""`train`, `compare`, `watch` and `figure` do what the library does."""

import csv
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import rl_agents as rl


def test_train_is_the_librarys_run_and_scores_it(ask):
    told = ask("train cliff q-learning:alpha=0.5 --episodes 500 --seed 3")
    env = gym.make("Cliff-v0")
    history = rl.train(rl.QLearning(env, alpha=0.5, seed=3), env, episodes=500, seed=3)
    assert told["returns"] == history.returns.tolist()
    assert (told["policy_value"], told["optimal_value"]) == pytest.approx((-13, -13))


def test_a_resumed_run_is_the_uninterrupted_one(run, ask):
    run("train cliff sarsa --steps 1234 --save agent.npz")
    run("train cliff --resume agent.npz --steps 1000 --save agent.npz")
    resumed = ask("train cliff --resume agent.npz --steps 766")
    assert resumed["v"] == ask("train cliff sarsa --steps 3000")["v"]


def test_a_policy_that_loops_is_said_never_to_finish(run):
    Path("line.txt").write_text("S.G")
    # Bumping pays more than the goal does, but only discounting gives that a value.
    assert "never finishes" in run("train line.txt q-learning -e bump_reward=1 --steps 2000").out


@pytest.mark.parametrize(
    "line",
    [
        "Bandit-v0 simple-bandit",
        "Tiger-v0 qmdp",
        "POMDPGrid-v0 sarsa",
        "BeliefGrid-v0 qmdp -e slip=0.1",
        "Blackjack-v1 sarsa",
        "MountainCar-v0 linear-sarsa-lambda",
    ],
)
def test_other_kinds_of_problem_train(run, ask, line):
    assert len(ask(f"train {line} --episodes 3")["returns"]) == 3
    assert "Mean return" in run(f"train {line} --episodes 3").out


def test_compare_is_the_librarys_study(ask):
    told = ask(
        "compare cliff sarsa --sweep alpha=0.25,0.5 --runs 4 --episodes 30 --csv runs.csv --plot sweep.png"
    )
    study = rl.compare({"Sarsa": partial(rl.Sarsa, alpha=0.5)}, "Cliff-v0", runs=4, episodes=30)
    assert told["results"][1]["settings"] == {"alpha": 0.5}
    assert told["results"][1]["return"]["mean"] == pytest.approx(study.returns["Sarsa"].mean())
    with open("runs.csv", encoding="utf-8-sig", newline="") as file:
        returns = [float(row["return"]) for row in csv.DictReader(file) if row["alpha"] == "0.5"]
    np.testing.assert_array_equal(returns, study.returns["Sarsa"].ravel())
    assert Path("sweep.png").read_bytes().startswith(b"\x89PNG")


def test_compare_scores_the_last_policies_on_request(run, ask):
    line = "compare StudentMDP-v0 q-learning:gamma=0,epsilon=1 --runs 2 --regret"
    # With no foresight it quits Facebook and goes back for ever.
    assert "a policy never finishes" in run(line).out
    assert ask(line.replace("gamma=0,", ""))["results"][0]["regret"]["mean"] == pytest.approx(0)


def test_a_sweep_can_list_schedules(ask):
    told = ask("compare cliff sarsa --sweep 'epsilon=0.1,1/k,LinearDecay(1, 0, 5)' --runs 1 --steps 1")
    assert [str(result["settings"]["epsilon"])[:6] for result in told["results"]] == [
        "0.1",
        "OneOve",
        "Linear",
    ]


def test_with_no_screen_watch_writes_a_picture_and_says_where(run):
    result = run("watch Cliff-v0 sarsa q-learning --episodes 20")
    (picture,) = Path().glob("*.png")
    assert result.code == 0
    assert str(picture.resolve()) in result.out + result.err


def test_a_figure_is_written_and_its_numbers_are_printed(run):
    result = run("figure student-mdp --out slides")
    assert result.code == 0
    assert "9.4" in result.out
    assert len(list(Path("slides").glob("*.png"))) == 1
