"""Watching, stepping, steering and editing, with no pixels."""

import math
from concurrent.futures import wait
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import (
    ActionValueAgent,
    DivergenceError,
    History,
    NeverEndsError,
    NotCompiledWarning,
    QLearning,
    Sarsa,
    ValueIteration,
    evaluate,
    find_method,
    solve,
    train,
)
from rl_agents.viewer import planner_run
from rl_agents.viewer.curves import KEPT_EPISODES, Curve, Log
from rl_agents.viewer.screen.panel import verdict
from rl_agents.viewer.screen.plot import charts_of
from rl_agents.viewer.tables import greedy_route
from rl_envs import TabularModel
from rl_envs.layouts import Cell
from tests.support import assert_same_agent
from tests.viewer.support import ALPHA, EPSILON, GAMMA, classroom, drawn, press, take


def finish(room):
    room.paused = False
    while not room.is_over:
        room.tick(1.0)
    room.settle()
    return room


@pytest.mark.parametrize("threaded", [False, True])
def test_a_watched_run_is_the_run_of_train_whatever_the_speeds(threaded):
    env = gym.make("Cliff-v0", slip=0.1)
    room = classroom(env, "q-learning", seed=3, steps=60_000, threaded=threaded)
    (run,) = room.runs
    for speed in [None, 1, 30, math.inf, 3_000, 1e5, 2] * 2:
        room.speed, room.paused = speed, False
        room.tick(0.1, 0.0005)
        press(room, "right", "return")
        room.tick(0.1)
        wait([run._compilation] if run._compilation else [])
    room.speed, room.paused = math.inf, False
    finish(room).setup.background.close()
    agent = QLearning(env, seed=3)
    history = train(agent, env, steps=60_000, seed=3, compiled=False)
    assert_same_agent(run.method, agent)
    np.testing.assert_array_equal(run.log.history().returns, history.returns)
    assert run._costs[1] > 0, "no stretch was compiled"


def test_a_watched_planner_ends_where_it_would_alone(monkeypatch):
    # As if backups had been slow, so that it compiles and goes on by whole sweeps.
    monkeypatch.setattr(planner_run, "_WORTH_COMPILING", 0)
    env = gym.make("Maze-v0", slip=0.2)
    room = classroom(env, "value-iteration", threaded=True)
    (run,) = take(room, 40).runs
    wait([run._compilation])
    finish(room).setup.background.close()
    alone = ValueIteration(env)
    np.testing.assert_array_equal(run.method.v, alone.run().v)
    assert (run.steps, run.episodes) == (alone.backups, alone.sweeps)


def test_the_counts_on_screen_include_compiled_steps():
    # In so large a maze the first episode outlasts the run, at a cost of 1 a step.
    room = finish(classroom(gym.make("Maze-v0", size=41), "q-learning", steps=3_000, speed="full"))
    (run,) = room.runs
    assert (run.episodes, run.env.unwrapped.snapshot().n_steps < 3_000) == (0, True)
    assert (run.snapshot().n_steps, run.snapshot().total_reward) == (3_000, -3_000)
    (run,) = finish(classroom("Bandit-v0", "q-learning", steps=20_000, speed="full")).runs
    assert run.env.unwrapped.snapshot().pulls.sum() < run.snapshot().pulls.sum() == 20_000


def test_a_task_that_never_ends_is_charted_by_step():
    model = TabularModel.from_arrays(np.full((2, 2, 2), 0.5), [[0.0, 1.0], [1.0, 0.0]], gamma=0.5)
    room = take(classroom(model, "q-learning"), 300)
    (run,) = room.runs
    assert (run.progress(), charts_of(room)) == ("300 steps", ["value", "error"])
    assert (run.curves["value"].end, run.score.optimum) == (300, pytest.approx(2))


@pytest.mark.parametrize(
    ("env_id", "name"),
    [
        ("CourseBlackjack-v0", "mc-es"),
        ("Bandit-v0", "thompson-sampling"),
        ("RandomWalk-v0", "td-lambda"),
        ("FrozenLake-v1", "dyna-q"),
        ("Blackjack-v1", "n-step-sarsa"),
        ("POMDPGrid-v0", "double-q-learning"),
    ],
)
def test_a_limit_in_episodes_ends_where_train_does(env_id, name):
    (run,) = finish(classroom(env_id, name, seed=1, episodes=12)).runs
    agent = find_method(name)(env := gym.make(env_id), seed=1)
    history = train(agent, env, episodes=12, seed=1, compiled=False)
    assert_same_agent(run.method, agent)
    np.testing.assert_array_equal(run.log.history().returns, history.returns)


def test_the_first_lesson_shows_the_books_contrast():
    room = classroom("Cliff-v0", "sarsa", "q-learning")
    while not room.has_told_story:
        room.tick(0.1)
    assert room.clock < 12
    assert room.present_speed == 10
    room.settle()
    sarsa, q_learning = room.runs
    routes = [greedy_route(room.stage.model, run.tables().policy) for run in room.runs]
    assert routes[1] == [36, *range(24, 36), 47]
    assert (routes[0][-1], len(routes[0]) - 1) == (47, round(-sarsa.score.value))
    assert sarsa.score.value < q_learning.score.value == pytest.approx(-13)
    assert -13 > sarsa.curves["return"].recent() > q_learning.curves["return"].recent()


def test_pause_and_step():
    room = classroom("Cliff-v0", "sarsa", "value-iteration", speed=10)
    room.tick(1.0)
    press(room, "space")
    room.tick(5.0)
    assert [run.steps for run in room.runs] == [10, 10]
    press(room, "right")
    assert [run.steps for run in room.runs] == [11, 11]
    press(room, "return")
    room.tick(0.01)
    room.tick(0.01)
    assert [run.episodes for run in room.runs] == [1, 1]
    assert [run.steps for run in room.runs] == [room.runs[0].log.history().lengths[0], 37]


def test_knobs_change_all_runs_or_the_selected_one():
    room = classroom("Cliff-v0", "sarsa-lambda", "mc-control")
    first, second = (run.method for run in room.runs)
    press(room, "e", "a", "shift+g", "shift+l")
    assert (first.epsilon, first.alpha, first.gamma, first.lam) == (0.2, 0.2, 0.99, 0.8)
    assert (second.epsilon, second.alpha, second.gamma) == (0.2, 0.1, 0.99)
    press(room, "tab")
    room.turn(EPSILON, 0.5)
    assert (first.epsilon, second.epsilon) == (0.5, 0.2)
    take(room, 20)
    assert room.runs[0].score.optimum == pytest.approx(-(1 - 0.99**13) / 0.01)
    press(room, "backspace")
    assert (room.runs[0].steps, room.runs[0].method.epsilon, room.runs[0].method.q.any()) == (0, 0.5, False)


def test_a_schedule_can_be_replaced_without_breaking_the_episode():
    room = classroom("Cliff-v0", "q-learning:alpha=1/n")
    (run,) = take(room, 5).runs
    run._compilation = room.setup.background.submit("compiler", lambda: "as if it had been tried")
    room.turn(ALPHA, 0.5)
    assert take(room, 5).runs[0].snapshot().n_steps == 10


def test_the_score_is_exact_or_says_never():
    env = gym.make("Cliff-v0")
    agent = QLearning(env, seed=0)
    agent.q[:, 0] = 1
    assert verdict(take(classroom(env, agent), 0).runs[0])[:2] == (
        "greedy policy never finishes",
        "optimum −13",
    )
    (run,) = take(classroom("RandomWalk-v0", "td0"), 0).runs
    assert run.score.error == pytest.approx(math.sqrt(np.mean((np.arange(1, 6) / 6) ** 2)))
    (run,) = take(classroom(env, "q-learning:gamma=0.9"), 300).runs
    assert run.score.value == evaluate(env, run.method.policy, gamma=0.9).start_value


def test_a_wrapper_that_changes_rewards_gets_no_exact_answers():
    env = gym.wrappers.TransformReward(gym.make("Cliff-v0"), lambda reward: 2 * reward)
    (run,) = take(classroom(env, "sarsa"), 3).runs
    assert math.isnan(run.score.optimum)
    assert run.moment.step.reward in (-2, -200)


@pytest.mark.parametrize(
    "name",
    [
        "value-iteration",
        "policy-iteration",
        "modified-policy-iteration",
        "prioritized-sweeping",
        "real-time-dp",
    ],
)
def test_a_planner_adapts_to_edits_and_to_gamma(name):
    env = gym.make("Cliff-v0")
    room = finish(classroom(env, name))
    (run,) = room.runs
    assert run.method.v[36] == pytest.approx(-13)
    room.edit((2, 5), Cell.WALL)
    assert finish(room).runs[0].method.v[36] == pytest.approx(-15) == run.score.optimum
    room.edit((2, 5), Cell.WALL)
    room.turn(GAMMA, 0.9)
    assert finish(room).runs[0].method.v[36] == pytest.approx(solve(env, gamma=0.9).start_value, abs=1e-3)
    assert env.unwrapped.model.layout.cells[2, 5] == Cell.OPEN


def test_a_learner_adapts_to_an_edit():
    room = take(classroom("Cliff-v0", "q-learning:alpha=1"), 4_000)
    (run,) = room.runs
    assert run.score.value == pytest.approx(-13)
    room.edit((2, 5), Cell.CLIFF)
    assert take(room, 6_000).runs[0].score.value == pytest.approx(-15)


def test_exploring_starts_follow_the_walls():
    room = take(classroom("Maze-v0", "mc-es"), 5)
    agent = room.runs[0].method
    before = set(agent.starts.tolist())
    room.edit((5, 1), Cell.WALL)
    room.edit((2, 2), Cell.WALL)
    assert set(agent.starts.tolist()) == before - {5 * 8 + 1} | {2 * 8 + 2}
    assert take(room, 5).runs[0].steps == 10


def test_an_edit_with_no_answer_is_a_message_until_it_is_undone():
    room = classroom("Cliff-v0", "value-iteration", "sarsa")
    room.edit((3, 11), Cell.WALL)
    assert "goal" in room.notice
    room.edit((2, 0), Cell.WALL)
    drawn(take(room, 5))
    assert isinstance(room.runs[0].fault, NeverEndsError)
    assert room.runs[1].score.value == -math.inf
    room.edit((2, 0), Cell.WALL)
    assert take(room, 1_000).runs[0].method.v[36] == pytest.approx(-13)


def test_a_divergence_stops_one_run_and_not_the_others():
    class Exploding(ActionValueAgent):
        def update(self, state, action, reward, next_state, terminated):
            self.move_q(state, action, 1e200 * (1 + abs(self.q).max()))

    room = take(classroom("Cliff-v0", Exploding, "sarsa"), 50)
    drawn(room)
    assert isinstance(room.runs[0].fault, DivergenceError)
    assert (room.runs[1].fault, room.runs[1].steps) == (None, 50)


def test_an_agent_that_cannot_compile_goes_on_in_python():
    class Plain(Sarsa):
        def step(self, *result):
            return super().step(*result)

    room = classroom("Cliff-v0", Plain, steps=500, speed="full")
    with pytest.warns(NotCompiledWarning):
        finish(room)
    assert (room.runs[0].steps, "its own step" in room.runs[0].why_plain) == (500, True)


def test_every_way_to_name_a_method():
    env = gym.make("Cliff-v0")
    agent, planner = Sarsa(env), ValueIteration(env)
    room = classroom(
        env, "sarsa", agent, partial(QLearning, alpha=0.5), {"Mine": lambda env: Sarsa(env)}, planner
    )
    titles = ["Sarsa", "Sarsa 2", "Q-learning (alpha=0.5)", "Mine", "Value iteration"]
    assert [run.title for run in take(room, 7).runs] == titles
    assert (agent.steps, planner.backups, env.unwrapped.state) == (7, 7, None)


def test_curves_and_logs_stay_small_over_millions_of_episodes():
    curve, log, size = Curve(), Log(), 250_000
    for first in range(0, 4_000_000, size):
        returns = np.arange(first, first + size, dtype=float)
        curve.add(first, returns)
        log.add(History(returns, returns, returns, None, size, True))
    xs, ys = curve.points(100_000)
    np.testing.assert_allclose(ys, xs, rtol=1e-3)
    assert len(xs) < 50
    assert curve.recent() == pytest.approx(3.5e6, rel=0.01)
    np.testing.assert_array_equal(log.history().returns, np.arange(4_000_000 - KEPT_EPISODES, 4_000_000))
