"""An edit can be undone."""

from itertools import product

import gymnasium as gym
import pytest

from rl_agents import MonteCarloControl, solve
from rl_agents.viewer.stage import Stage
from rl_envs.layouts import Cell
from tests.viewer.support import classroom

BRUSHES = Cell.WALL, Cell.CLIFF


def muddy(rows=("S..m..G", ".#.m.#P", ".CCCCC.")):
    return gym.make("Gridworld-v0", layout=list(rows), rewards={"m": -5})


@pytest.mark.parametrize("cell", [(0, 3), (0, 1), (1, 1), (2, 2)], ids=["mud", "open", "wall", "cliff"])
def test_clicks_taken_back_in_turn_give_each_earlier_problem(cell):
    for clicks in product(BRUSHES, repeat=2):
        stage, digests = Stage(muddy()), []
        for kind in clicks:
            digests.append(stage.model.digest)
            stage.toggle_cell(cell, kind)
            assert stage.model.digest != digests[-1]
        for kind in reversed(clicks):
            stage.toggle_cell(cell, kind)
            assert stage.model.digest == digests.pop()


def test_a_cell_has_its_reward_back_while_other_edits_stand():
    stage = Stage(muddy())
    for cell in [(0, 3), (1, 0), (0, 3)]:
        stage.toggle_cell(cell, Cell.WALL)
    assert stage.model.digest == muddy(("S..m..G", "##.m.#P", ".CCCCC.")).unwrapped.model.digest
    assert solve(stage.model).start_value == pytest.approx(-11)


def test_an_agent_has_its_own_starts_back():
    agent = MonteCarloControl(env := muddy(), starts=[1, 2])
    room = classroom(env, agent)
    for starts in ([2], [1, 2]):
        room.edit((0, 1), Cell.WALL)
        assert agent.starts.tolist() == starts
