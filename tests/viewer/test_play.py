import gymnasium as gym
import numpy as np
import pytest

from rl_agents import MismatchError
from rl_envs import IDS
from tests.support import newest
from tests.viewer.support import classroom, drawn, press


def test_arrows_walk_the_cliff():
    room = classroom("Cliff-v0", playing=True)
    press(room, "right", "up", *["right"] * 11, "down")
    history = room.runs[0].log.history()
    assert (history.returns.tolist(), history.lengths.tolist()) == ([-113], [14])
    press(room, "return")
    assert room.runs[0].snapshot().state == 36


def test_arrows_mean_the_same_on_gymnasiums_lake():
    room = classroom(gym.make("FrozenLake-v1", is_slippery=False), playing=True)
    press(room, "down", "down", "right", "right", "down", "right")
    assert room.runs[0].log.history().returns.tolist() == [1]


def test_q_learning_learns_from_each_move_at_once():
    room = classroom("Cliff-v0", "q-learning:alpha=0.5", playing=True)
    press(room, "right", "up")
    assert room.runs[0].method.q[36].tolist() == [-0.5, -50, 0, 0]


def test_sarsa_waits_for_the_players_next_action():
    room = classroom("Cliff-v0", "sarsa:alpha=1,epsilon=0", playing=True)
    agent = room.runs[0].method
    agent.q[24] = [0, 0, -7, 0]
    press(room, "up")
    assert not agent.q[36].any()
    press(room, "down")
    assert agent.q[36].tolist() == [-8, 0, 0, 0]
    assert "choose" not in vars(agent)


def test_monte_carlo_learns_the_players_returns():
    room = classroom("Cliff-v0", "mc-prediction", playing=True)
    press(room, "up", *["right"] * 11, "down")
    np.testing.assert_array_equal(room.runs[0].method.v[24:37], [*range(-12, 0), -13])
    room.settle()
    assert room.runs[0].score.truth is None


def test_the_cursor_keeps_to_legal_actions():
    room = classroom("StudentMDP-v0", playing=True)
    (run,) = room.runs
    seen = set()
    for _ in range(4):
        press(room, "right")
        seen.add(run.chosen)
    assert seen == set(np.flatnonzero(run.legal))
    run.take(int(np.flatnonzero(~run.legal)[0]))
    assert run.steps == 0


@pytest.mark.parametrize("env_id", [*IDS, newest("Taxi"), "Blackjack-v1"])
def test_every_env_can_be_played(env_id, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    room = classroom(env_id, playing=True)
    press(room, *["return"] * 4)
    drawn(room, (640, 360))
    assert room.runs[0].steps >= 2


@pytest.mark.parametrize("name", ["value-iteration", "mcts", "off-policy-mc-control"])
def test_a_method_that_cannot_learn_from_a_player_is_refused(name):
    with pytest.raises(MismatchError, match=r"does not learn from moves|probability of each move"):
        classroom("Cliff-v0", name, playing=True)
