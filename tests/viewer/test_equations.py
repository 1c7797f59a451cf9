"""The equation on screen is the update that really happened."""

import re

import gymnasium as gym
import pytest

from rl_agents import METHODS, ActionValueAgent, QLearning
from tests.viewer.support import classroom, press, take


def worked_out(text):
    """Return the value of a sum as it is written on screen."""
    python = text.replace("−", "-").replace("×", "*").replace(" [", " * (").replace("]", ")")
    return eval(python, {})


def test_an_update_worked_by_hand():
    env = gym.make("Cliff-v0")
    agent = QLearning(env, alpha=0.5, epsilon=0, gamma=0.9, initial=-9)
    agent.q[36, 0], agent.q[24, 1] = -2, -4
    equation = take(classroom(env, agent), 1).runs[0].equation()
    assert equation.numbers == "Q((3, 0), up) ← −2 + 0.5 [−1 + 0.9 × (−4) − (−2)] = −3.3"
    assert equation.context == "S = (3, 0)  ·  A = up  ·  R = −1  ·  S' = (2, 0)"
    assert equation.states == (36,)


@pytest.mark.parametrize(
    "name",
    [name for name, m in METHODS.items() if m.kind in ("prediction", "control") and name != "batch-td"],
)
def test_the_sums_on_screen_add_up(name):
    # Greedy Monte Carlo can stay on Facebook until the time limit, with no update to check.
    env_id = "CourseBlackjack-v0" if name == "mc-es" else "StudentMDP-v0"
    room = take(classroom(env_id, f"{name}:gamma=0.9"), 60)
    (run,) = room.runs
    checked = 0
    for _ in range(40):
        room.step()
        for move in run.moment.moves:
            equation = run.equation()
            sum_, result = re.fullmatch(r".* ← (.*) = (.*)", equation.numbers).groups()
            # Each number is rounded to three or four digits.
            assert worked_out(sum_) == pytest.approx(worked_out(result), rel=5e-3, abs=2e-2)
            assert worked_out(result) == pytest.approx(move.new, rel=5e-3)
            if move.call == "move_traced":
                sum_, result = re.match(r"δ = (.*) = (\S*)", equation.context).groups()
                assert worked_out(sum_) == pytest.approx(worked_out(result), abs=2e-2)
            room.browse()
            checked += 1
    assert checked >= 5


def test_a_rule_of_ones_own_shows_its_own_numbers():
    class Doubled(ActionValueAgent):
        def update(self, state, action, reward, next_state, terminated):
            next_value = 5.0
            self.move_q(state, action, 2 * reward + next_value)

    class Direct(ActionValueAgent):
        def update(self, state, action, reward, next_state, terminated):
            bonus = 7.0
            self.q[state, action] += bonus

    for rule in (Doubled, Direct):
        rule.choose = lambda self, state: 0
    doubled, direct = (run.equation() for run in take(classroom("Cliff-v0", Doubled, Direct), 1).runs)
    assert doubled.numbers == "Q((3, 0), up) ← 0 + 0.1 [3 − 0] = 0.3"
    assert direct.numbers == "Q((3, 0), up):  0 → 7"
    assert direct.context.endswith("bonus = 7")


def test_a_step_with_many_updates_or_none():
    room = take(classroom("Cliff-v0", "dyna-q:planning_steps=3", "mc-control"), 2)
    press(room, "u")
    assert room.runs[0].equation().context.startswith("update 2 of 4")
    assert "waits" in room.runs[1].equation().numbers


def test_backups_worked_by_hand():
    room = take(
        classroom("SmallGridworld-v0", "value-iteration", "policy-evaluation", "policy-iteration"), 15
    )
    best, mean, improved = (run.equation() for run in room.runs)
    assert best.numbers == "V(0, 1) ← max {up: −2, right: −2, down: −2, left: −1} = −1"
    assert best.context == "left: 1 [−1 + 1 × 0] = −1  ·  V was −1"
    assert mean.numbers == "V(0, 1) ← 0.25 × (−2) + 0.25 × (−2) + 0.25 × (−2) + 0.25 × (−1) = −1.75"
    assert improved.numbers.endswith("left: −1} = left")
