"""Grid problems, editing them, and random mazes."""

from dataclasses import replace
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import ndimage

from rl_envs import ModelError, edit_cell, grid_model, random_maze
from rl_envs.layouts import Cell
from tests.envs.oracles import law, model_of, optimal_values, policy_values, toy_text


def test_the_cliff_agrees_step_for_step_with_gymnasiums():
    ours, theirs = gym.make("Cliff-v0"), toy_text("CliffWalking")
    assert ours.reset(seed=0)[0] == theirs.reset(seed=0)[0]
    rewards, endings = set(), 0
    for action in np.random.default_rng(0).choice(4, size=5000, p=[0.3, 0.4, 0.2, 0.1]):
        result = ours.step(action)
        assert result[:4] == theirs.step(action)[:4]
        rewards.add(result[1])
        if result[2]:
            endings += 1
            assert ours.reset()[0] == theirs.reset()[0]
    assert rewards == {-1, -100}
    assert endings
    assert all(ours.unwrapped.P[state] == theirs.unwrapped.P[state] for state in range(37))


@pytest.mark.parametrize(
    ("env_id", "arguments", "cell", "value"),
    [
        ("Cliff-v0", {}, (3, 0), -13),
        ("Maze-v0", {}, (2, 0), -16),
        ("Maze-v0", {}, (6, 7), -1),
        ("SmallGridworld-v0", {}, (0, 3), -3),
        ("WindyGridworld-v0", {}, (3, 0), -15),
        ("WindyGridworld-v0", {"king_moves": True}, (3, 0), -7),
        ("Gridworld-v0", {"layout": "4x3"}, (2, 0), 0.705308),
        ("Gridworld-v0", {"layout": "4x3", "slip": 0, "step_reward": -0.1}, (2, 0), 0.5),
        ("Gridworld-v0", {"layout": "5x5"}, (0, 1), 10 / (1 - 0.9**5)),
        ("Gridworld-v0", {"layout": "Dyna"}, (2, 0), 0.95**13),
    ],
)
def test_optimal_values(env_id, arguments, cell, value):
    model = model_of(env_id, **arguments)
    assert optimal_values(model)[model.encode(cell)] == approx(value)


@pytest.mark.parametrize(
    ("env_id", "arguments", "cell", "value"),
    [
        ("Maze-v0", {}, (2, 0), -1188),
        ("SmallGridworld-v0", {}, (0, 3), -22),
        ("Gridworld-v0", {"layout": "5x5"}, (0, 1), 8.7893),
    ],
)
def test_values_of_the_uniform_policy(env_id, arguments, cell, value):
    model = model_of(env_id, **arguments)
    assert policy_values(model, model.legal / 4)[model.encode(cell)] == approx(value, abs=5e-5)


@pytest.mark.parametrize("gusts", [[0], [-1, 0, 1]])
def test_a_move_and_the_wind_add_up_and_are_clipped(gusts):
    model = model_of("WindyGridworld-v0", king_moves=True, stochastic_wind=len(gusts) > 1)
    for state, action in product(np.flatnonzero(~model.terminal), range(8)):
        (row, column), (down, right) = model.decode(state), model.layout.moves[action]
        wind, expected = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0][column], {}
        for gust in gusts:
            cell = min(max(row + down - (wind and wind + gust), 0), 6), min(max(column + right, 0), 9)
            expected[cell, -1] = expected.get((cell, -1), 0) + 1 / len(gusts)
        assert law(model, (row, column), action) == approx(expected)


def test_every_kind_of_cell_and_reward():
    model = model_of(
        "Gridworld-v0",
        layout=["SaG", "Ca#", "SPE"],
        rewards={(1, 1): 7, "a": 2},
        goal_reward=10,
        pit_reward=-20,
        cliff_reward=-50,
        bump_reward=-3,
        slip=0.2,
    )
    assert law(model, (0, 0), "right") == approx(
        {((0, 1), 1): 0.8, ((0, 0), -3): 0.1, ((0, 0), -50): 0.05, ((2, 0), -50): 0.05}
    )
    assert law(model, (0, 1), "right") == approx({((0, 2), 9): 0.8, ((0, 1), -3): 0.1, ((1, 1), 6): 0.1})
    assert law(model, (2, 2), "down") == approx({("outside", -1): 0.9, ((2, 1), -21): 0.1})
    assert np.flatnonzero(model.terminal).tolist() == [2, 3, 5, 7, 9]
    assert model.start[[0, 6]].tolist() == [0.5, 0.5]


def test_rewards_as_an_array_stay_the_users_own():
    rewards = np.array([[0.0, 5, 9]])
    model = model_of("Gridworld-v0", layout="S.G", rewards=rewards)
    rewards[0, 1] = 6
    assert law(model, (0, 0), "right") == {((0, 1), 4): 1}
    assert law(model_of("Gridworld-v0", layout="S.G", rewards=rewards), (0, 0), "right") == {((0, 1), 5): 1}


@pytest.mark.parametrize("env_id", ["Gridworld-v0", "Maze-v0", "POMDPGrid-v0"])
def test_a_pit_is_bad_on_every_map(env_id):
    assert law(model_of(env_id, layout="PSG"), (0, 1), "left") == {((0, 0), -101): 1}


@pytest.mark.parametrize(
    ("rewards", "message"),
    [
        ({"x": 1}, "symbol 'x', which is not on the map"),
        ({"goal": 1}, "one symbol or a"),
        ({"g": 1, "G": 2}, "same symbol"),
        ({(0, 9): 1}, "column of a key of rewards must be from 0 to 3"),
        ({(0, 1): 1}, "on a wall or a cliff"),
        ({"C": -5}, "a fall pays cliff_reward"),
        ({"G": np.inf}, r"rewards\['G'\] must be"),
        ([1, 2], r"a \(1, 4\) array"),
        ([[0, 0, -5, 0]], "0 on cliffs"),
    ],
)
def test_rewards_that_could_not_be_paid_are_refused(rewards, message):
    with pytest.raises(ValueError, match=message):
        gym.make("Gridworld-v0", layout="S#CG", rewards=rewards)


def test_editing_keeps_the_numbering_and_leaves_the_original():
    cliff = model_of("Cliff-v0")
    walled = edit_cell(cliff, 2, 5, "wall")
    assert optimal_values(walled)[36] == -15
    assert law(cliff, (2, 4), "right") == {((2, 5), -1): 1}
    assert law(edit_cell(cliff, 2, 5, Cell.CLIFF), (2, 4), "right") == {((3, 0), -100): 1}
    assert edit_cell(walled, 2, 5, "open").P == cliff.P


def test_editing_keeps_the_rest_of_the_problem():
    world = edit_cell(model_of("Gridworld-v0", layout="dyna"), 2, 1, "goal")
    assert (world.gamma, law(world, (2, 0), "right")) == (0.95, {((2, 1), 1): 1})
    windy = edit_cell(model_of("WindyGridworld-v0"), 1, 7, "wall")
    assert law(windy, (3, 6), "right") == {((2, 7), -1): 1}
    hidden = edit_cell(model_of("POMDPGrid-v0", sensor_noise=0), 0, 1, "wall")
    assert hidden.sensor.names[hidden.sensor.at_reset[0].argmax()] == "up+right+left"
    assert hidden.start[1] == 0


@pytest.mark.parametrize(
    ("env_id", "arguments", "edit", "message"),
    [
        ("Cliff-v0", {}, (3, 0, "wall"), "the only start"),
        ("Cliff-v0", {}, (3, 11, "cliff"), "the only goal"),
        ("Cliff-v0", {}, (4, 0, "wall"), "row of the cell must be from 0 to 3"),
        ("Cliff-v0", {}, (0, 0, "lava"), "kind must be one of"),
        ("Maze-v0", {}, (6, 7, "wall"), "an exit"),
        ("Gridworld-v0", {"layout": "5x5"}, (4, 1, "wall"), "jump"),
        ("Gridworld-v0", {"layout": "5x5"}, (0, 1, "goal"), "jump"),
        ("Tiger-v0", {}, (0, 0, "wall"), "only a grid"),
    ],
)
def test_edits_that_would_break_a_grid_are_refused(env_id, arguments, edit, message):
    with pytest.raises(ValueError, match=message):
        edit_cell(model_of(env_id, **arguments), *edit)


@pytest.mark.parametrize("change", [{"wind": (1,)}, {"moves": ((0, 2),)}, {"rewards": np.zeros(3)}])
def test_an_inconsistent_layout_is_refused(change):
    with pytest.raises(ModelError, match=next(iter(change))[:4]):
        grid_model(replace(model_of("Cliff-v0").layout, **change))


def open_cells(text):
    return np.array([list(row) for row in text.split()]) != "#"


@pytest.mark.parametrize("shape", [(1, 2), (2, 1), (2, 2), (1, 7), (4, 5), (6, 6), (7, 4)])
def test_a_random_maze_is_connected_wherever_the_goal_is(shape):
    for seed, goal in enumerate(list(np.ndindex(shape))[1:]):
        text = random_maze(*shape, seed=seed, goal=goal)
        assert open_cells(text).shape == shape
        assert text.split()[goal[0]][goal[1]] == "G"
        assert ndimage.label(open_cells(text))[1] == 1


def test_a_random_maze_is_a_tree_until_loops_are_asked_for():
    def cycles(text):
        free = open_cells(text)
        assert ndimage.label(free)[1] == 1
        return (free[1:] & free[:-1]).sum() + (free[:, 1:] & free[:, :-1]).sum() - free.sum() + 1

    assert cycles(random_maze(201, 301, seed=3)) == 0
    assert cycles(random_maze(21, 31, loops=1)) == 10 * 15


def test_a_random_maze_depends_only_on_its_seed():
    assert random_maze(9, seed=1) == random_maze(9, 9, seed=1) != random_maze(9, seed=2)
    by_size = model_of("Maze-v0", size=(9, 12), problem_seed=4)
    assert by_size.P == model_of("Maze-v0", layout=random_maze(9, 12, seed=4)).P
