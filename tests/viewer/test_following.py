"""What is passed ready-made: a policy is only followed, and an agent goes on learning."""

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import MismatchError, QLearning, ValueIteration, solve, train, watch
from rl_agents.viewer.screen.panel import overlay_of, verdict
from rl_envs import IDS
from rl_envs.layouts import Cell
from tests.viewer.support import GAMMA, classroom, drawn, press, take

UP, RIGHT, DOWN = 0, 1, 2


def along_the_top():
    """Return a way round the cliff in 17 steps, with no action for the cliff's own cells."""
    actions = np.full((4, 12), UP)
    actions[0], actions[:, -1], actions[3, 1:] = RIGHT, DOWN, -1
    return actions.ravel()


def test_policies_and_solutions_are_followed(tmp_path):
    env, top = gym.make("Cliff-v0"), along_the_top()
    methods = top, top.tolist(), {"Table": np.eye(4)[top].tolist(), "Best": solve(env)}
    lesson = watch(env, *methods, episodes=3, save=tmp_path / "laps.png", size=(320, 320))
    returns = {title: history.returns.tolist() for title, history in lesson.histories.items()}
    assert returns == {"Policy": [-17] * 3, "Policy 2": [-17] * 3, "Table": [-17] * 3, "Best": [-13] * 3}
    assert np.array_equal(top, along_the_top())


def test_a_policy_has_its_arrows_route_and_exact_values():
    room = take(classroom("Cliff-v0", along_the_top()), 20)
    (run,) = room.runs
    overlay = overlay_of(run, room.overlays, (), None)
    assert verdict(run)[:2] == ("policy −17", "optimum −13")
    assert (len(overlay.route), overlay.v[0], overlay.policy[0, RIGHT]) == (18, pytest.approx(-14), 1)
    room.turn(GAMMA, 0.5)
    assert take(room, 1).runs[0].tables().v[23] == pytest.approx(-1.5)
    room.turn(GAMMA, 1.0)
    room.edit((0, 5), Cell.WALL)
    assert verdict(take(room, 1).runs[0])[0] == "policy never finishes"
    room.edit((3, 4), Cell.CLIFF)
    press(room, "backspace")
    assert take(room, 5).runs[0].steps == 5


@pytest.mark.parametrize("env_id", [each for each in IDS if each not in ("CarRental-v0", "BeliefGrid-v0")])
def test_a_policy_draws_on_every_problem(env_id):
    env = gym.make(env_id)
    room = take(classroom(env, QLearning(env).policy, overlays="all"), 3)
    drawn(room, (480, 320))
    assert (room.runs[0].steps, room.runs[0].fault) == (3, None)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (np.zeros((999, 4)), r"must be \(48, 4\) probabilities or \(48,\) actions"),
        (np.array(["up"] * 48), "got ndarray$"),
        (set(range(48)), "got set$"),
    ],
)
def test_a_wrong_method_is_named_and_not_printed(method, message):
    with pytest.raises((TypeError, ValueError), match=message):
        classroom("Cliff-v0", method)


def test_a_policy_cannot_learn_from_a_player():
    with pytest.raises(MismatchError, match="does not learn"):
        classroom("Cliff-v0", along_the_top(), playing=True)


def test_what_was_trained_before_goes_on_and_shows_its_whole_count():
    env = gym.make("Cliff-v0")
    agent, planner = QLearning(env, seed=0), ValueIteration(env)
    train(agent, env, steps=1_500, compiled=False, progress=False)
    planner.sweep()
    learning, planning = take(classroom(env, agent, planner, steps=10), 99).runs
    assert agent.steps == 1_510
    assert learning.progress() == f"{agent.episodes} episodes  ·  1,510 steps"
    assert planning.progress() == "1 sweep  ·  47 backups"
