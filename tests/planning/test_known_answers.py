"""The answers to the course's problems, published or worked out independently."""

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from rl_agents import (
    IterativePolicyEvaluation,
    MarkovRewardProcess,
    PolicyIteration,
    evaluate,
    greedy_improvement,
    q_from_v,
    solve,
    uniform_policy,
    v_from_q,
)
from rl_envs import Outcomes, TabularModel


def make(name, **arguments):
    return gym.make(f"rl_envs:{name}-v0", **arguments).unwrapped.model


def table(text):
    """Read a grid of numbers, in which # is NaN."""
    return np.loadtxt(text.replace("#", "nan").strip().splitlines())


def soften(model, policy):
    return 0.9 * policy + 0.1 * uniform_policy(model)


def best_soft_policy(model):
    """Solve the problem whose actions are themselves replaced at random a tenth of the time."""
    states, taken = np.divmod(np.repeat(np.arange(model.legal.size), np.diff(model.offsets)), model.n_actions)
    meant = np.arange(model.n_actions)[:, None]
    chances = model.probabilities * (0.9 * (meant == taken) + 0.1 / model.n_actions)
    outcomes = Outcomes(states, meant, model.next_states, chances, model.rewards, model.ends)
    noisy = TabularModel.from_outcomes(
        *model.legal.shape, outcomes, terminal=model.terminal, start=model.start
    )
    return soften(model, solve(noisy).policy)


@pytest.mark.parametrize(
    ("gamma", "values"),
    [
        (0, [-2, -2, -2, 10, 1, -1, 0]),
        (0.9, [-5.012729, 0.942655, 4.087021, 10, 1.908392, -7.637608, 0]),
        (1, np.array([-1016, 118, 350, 810, 65, -1826, 0]) / 81),
    ],
)
def test_student_reward_process(gamma, values):
    assert MarkovRewardProcess(make("StudentChain"), gamma=gamma).values() == approx(values, abs=5e-7)


@pytest.mark.parametrize(
    ("episode", "expected"),
    [
        ("C1 C2 C3 Pass Sleep", -2.25),
        ("C1 FB FB C1 C2 Sleep", -3.125),
        ("C1 C2 C3 Pub C2 C3 Pass Sleep", -3.40625),
        ("C1 FB FB C1 C2 C3 Pub C1 FB FB FB C1 C2 C3 Pub C2 Sleep", -3.196045),
    ],
)
def test_student_sample_returns(episode, expected):
    process = MarkovRewardProcess(make("StudentChain"), gamma=0.5)
    assert process.discounted_return(episode.split()) == approx(expected, abs=5e-7)


def test_student_mdp():
    model = make("StudentMDP")
    uniform, best = evaluate(model, uniform_policy(model)), solve(model)
    assert 13 * uniform.v == approx([-17, 35, 96, -30, 0])
    assert best.v == approx([6, 8, 10, 6, 0])
    pairs = ["C1 Study", "C1 Facebook", "C2 Study", "C2 Sleep"]
    pairs += ["C3 Study", "C3 Pub", "FB Quit", "FB Facebook"]
    states = [model.encode(pair.split()[0]) for pair in pairs]
    actions = [model.action_names.index(pair.split()[1]) for pair in pairs]
    assert 13 * uniform.q[states, actions] == approx([9, -43, 70, 0, 130, 62, -17, -43])
    assert best.q[states, actions] == approx([6, 5, 8, 0, 10, 9.4, 6, 5])
    assert best.policy[states, actions].tolist() == [1, 0] * 4
    assert q_from_v(model, uniform.v) == approx(uniform.q)
    assert v_from_q(model, uniform.q, uniform.policy) == approx(uniform.v)
    assert v_from_q(model, best.q) == approx(best.v)


def test_maze():
    values = table("""
          #    #    #    #    #    #    #    #
          #  -14  -13  -12  -11  -10   -9    #
        -16  -15    #    #  -12    #   -8    #
          #  -16  -17    #    #   -6   -7    #
          #    #  -18  -19    #   -5    #    #
          #  -24    #  -20    #   -4   -3    #
          #  -23  -22  -21  -22    #   -2   -1
    """).ravel()
    model = make("Maze")
    best, cells = solve(model), np.flatnonzero(~np.isnan(values))
    assert best.v[cells] == approx(values[cells])
    arrows = ">>>>>v" + ">^^v" + "^<v<" + "^<v" + "v^>v" + ">>^<>>"
    assert best.policy[cells].tolist() == np.eye(4)[["^>v<".index(arrow) for arrow in arrows]].tolist()
    assert evaluate(model, uniform_policy(model)).start_value == approx(-1188)


def test_small_gridworld():
    model = make("SmallGridworld")
    rows = {
        1: [0, -1, -1, -1, -1, -1, -1, -1],
        2: [0, -1.75, -2, -2, -1.75, -2, -2, -2],
        3: [0, -2.4375, -2.9375, -3, -2.4375, -2.875, -3, -2.9375],
        10: [0, -6.137970, -8.352356, -8.967316, -6.137970, -7.737396, -8.427826, -8.352356],
    }
    planner, best = IterativePolicyEvaluation(model), solve(model)
    assert best.v[:8] == approx([0, -1, -2, -3, -1, -2, -3, -2])
    for k in range(1, 11):
        planner.sweep()
        if k in rows:
            assert planner.v == approx(rows[k] + rows[k][::-1], abs=5e-7)
        assert np.allclose(evaluate(model, planner.greedy).v, best.v) == (k >= 3)
    assert planner.run().v[:8] == approx([0, -14, -20, -22, -14, -18, -20, -20], abs=1e-8)
    assert greedy_improvement(model, best.v)[[5, 6]].tolist() == [[0.5, 0, 0, 0.5], [0.25] * 4]
    assert best.policy[[5, 6]].tolist() == [[0.5, 0, 0, 0.5], [0.25] * 4]
    in_place = IterativePolicyEvaluation(model, in_place=True)
    in_place.sweep()
    assert in_place.v[:4].tolist() == [0, -1, -1.25, -1.3125]


def test_blackjack():
    model = make("CourseBlackjack")
    best, totals = solve(model), np.arange(12, 22)[:, None, None]
    lowest_stick = [[17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]]
    np.testing.assert_array_equal(
        best.policy[:200, 0].reshape(10, 10, 2), totals >= np.transpose(lowest_stick)
    )
    gaps = np.ptp(best.q[:200], axis=1)
    closest = [model.encode(total, card, False) for total, card in ((12, 4), (16, 10), (13, 2), (12, 6))]
    assert gaps.argsort()[:4].tolist() == closest
    assert gaps[closest] == approx([0.00247, 0.00647, 0.01501, 0.01683], abs=5e-6)

    on_20 = evaluate(model, (np.arange(model.n_states) < 160).astype(int))
    assert (best.start_value, on_20.start_value) == approx((-0.043113105, -0.350111146), abs=5e-10)
    for solution, total, soft, values in (
        (best, 21, False, [0.6384, 0.8820, 0.9028, 0.8886]),
        (on_20, 20, False, [0.1461, 0.6400, 0.7040, 0.4350]),
        (on_20, 16, False, [-0.7325, -0.6616, -0.6535, -0.6807]),
        (on_20, 13, True, [-0.4285, -0.2772, -0.2598, -0.3179]),
        (best, 16, False, [-0.6420, -0.2928, -0.1537, -0.5693]),
        (best, 13, True, [-0.2958, 0.0466, 0.1617, -0.1608]),
    ):
        assert solution.v[[model.encode(total, card, soft) for card in (1, 2, 6, 10)]] == approx(
            values, abs=5e-5
        )
    # Sticking on 12 wins just when the dealer busts.
    sticks = best.q[[model.encode(12, card, False) for card in (1, 2, 6, 10)], 0]
    assert (sticks + 1) / 2 == approx([0.1153, 0.3536, 0.4232, 0.2121], abs=5e-5)
    soft_13 = model.encode(13, 2, True)
    assert on_20.v[soft_13] == approx(-0.2772041918, abs=5e-11)
    assert evaluate(model, uniform_policy(model)).v[soft_13] == approx(-0.252830, abs=5e-7)


def test_racetrack():
    assert solve(make("Racetrack", track="left")).start_value == approx(-11.832974, abs=5e-7)
    calm = make("Racetrack", track="left", noise=0)
    best = solve(calm)
    assert best.start_value == approx(-10.4)
    # Only a crash, with its fresh start, gives a value that is not whole.
    assert best.v[calm.encode(31, 8, 0, 0)] == approx(-11.4)


def test_problems_with_little_to_choose():
    assert MarkovRewardProcess(make("RandomWalk")).values()[1:-1] == approx(np.arange(1, 6) / 6)
    assert solve(make("RandomWalk", states=19)).v[1:-1] == approx(np.arange(-9, 10) / 10)
    assert evaluate(make("InfiniteVariance"), [0, 0]).start_value == approx(1)
    assert solve(make("MaximizationBias")).q[0, :2] == approx([-0.1, 0])
    assert solve(make("Bandit", means=[0.5, 2, -1])).q[0] == approx([0.5, 2, -1])


def test_cliff():
    model = make("Cliff")
    best, soft = solve(model), best_soft_policy(model)
    assert best.start_value == approx(-13)
    assert evaluate(model, soften(model, best.policy)).start_value == approx(-50.8, abs=5e-5)
    east, south = best.policy.argmax(axis=1), 3 - best.policy[:, ::-1].argmax(axis=1)
    for actions, value in ((east, -45.80), (south, -51.81)):
        assert evaluate(model, soften(model, np.eye(4)[actions])).start_value == approx(value, abs=5e-3)
    assert evaluate(model, soft).start_value == approx(-20.7077, abs=5e-5)
    assert soft[13:22].argmax(axis=1).tolist() == [1] * 9


@pytest.mark.parametrize(("king_moves", "shortest", "soft"), [(False, 15, 17.0483), (True, 7, 8.1869)])
def test_windy_gridworld(king_moves, shortest, soft):
    model = make("WindyGridworld", king_moves=king_moves)
    assert solve(model).start_value == approx(-shortest)
    assert evaluate(model, best_soft_policy(model)).start_value == approx(-soft, abs=5e-5)


def test_gambler():
    best = solve(make("Gambler"))
    values = [0.00206562, 0.04346350, 0.16, 0.4, 0.40309844, 0.64, 0.96433297]
    assert best.v[[1, 10, 25, 50, 51, 75, 99]] == approx(values, abs=5e-9)
    stakes = [(np.flatnonzero(best.policy[capital]) + 1).tolist() for capital in (13, 51, 64, 25, 50, 75)]
    assert stakes == [[12, 13], [1, 49], [11, 14, 36], [25], [50], [25]]


def test_car_rental():
    moves = table("""
        5  5  5  5  4  4  3  3  3  3  2  2  2  2  2  1  1  1  0  0  0
        5  5  5  4  4  3  3  2  2  2  2  1  1  1  1  1  0  0  0  0  0
        5  5  5  4  3  3  2  2  1  1  1  1  0  0  0  0  0  0  0  0  0
        5  5  5  4  3  2  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0
        5  5  5  4  3  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0
        5  5  5  4  3  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        5  5  4  4  3  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        5  5  4  3  3  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        5  5  4  3  2  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        5  4  4  3  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        4  4  3  3  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        4  3  3  2  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        3  3  2  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        3  2  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        2  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        1  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
        0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0 -1 -1
        0  0  0  0  0  0  0  0  0  0  0  0  0  0  0 -1 -1 -1 -1 -1 -2
        0  0  0  0  0  0  0  0  0  0  0 -1 -1 -1 -1 -1 -2 -2 -2 -2 -2
        0  0  0  0  0  0  0  0  0 -1 -1 -1 -2 -2 -2 -2 -2 -3 -3 -3 -3
        0  0  0  0  0  0  0  0 -1 -1 -2 -2 -2 -3 -3 -3 -3 -3 -4 -4 -4
    """)[::-1].ravel()
    model = make("CarRental")
    planner = PolicyIteration(model, np.full(441, 5))
    states = [model.encode(*cars) for cars in ((0, 0), (10, 10), (20, 0), (0, 20), (20, 20))]
    for result in (solve(model), planner.run()):
        assert result.v[states] == approx([421.4141, 574.9483, 554.9477, 567.7685, 636.9896], abs=5e-5)
        np.testing.assert_array_equal(result.policy @ np.arange(-5, 6), moves)
    assert planner.improvements == 4


def test_five_by_five():
    model = make("Gridworld", layout="5x5")
    published = table("""
         3.3  8.8  4.4  5.3  1.5           22.0 24.4 22.0 19.4 17.5
         1.5  3.0  2.3  1.9  0.5           19.8 22.0 19.8 17.8 16.0
         0.1  0.7  0.7  0.4 -0.4           17.8 19.8 17.8 16.0 14.4
        -1.0 -0.4 -0.4 -0.6 -1.2           16.0 17.8 16.0 14.4 13.0
        -1.9 -1.3 -1.2 -1.4 -2.0           14.4 16.0 14.4 13.0 11.7
    """)
    uniform, best = evaluate(model, uniform_policy(model)).v, solve(model).v
    assert np.hstack([uniform.reshape(5, 5), best.reshape(5, 5)]) == approx(published, abs=0.05)
    assert (uniform[1], best[1]) == approx((8.7893, 10 / (1 - 0.9**5)), abs=5e-5)


def test_dyna_maze():
    assert solve(make("Gridworld", layout="dyna")).start_value == approx(0.95**13)
    steps = make("Gridworld", layout="dyna", step_reward=1, goal_reward=0, gamma=1)
    assert evaluate(steps, uniform_policy(steps)).start_value == approx(868.73, abs=5e-3)


def test_four_by_three():
    best, cells = solve(make("Gridworld", layout="4x3")), [0, 1, 2, 4, 6, 8, 9, 10, 11]
    values = [0.811558, 0.867808, 0.917808, 0.761558, 0.660274, 0.705308, 0.655308, 0.611416, 0.387925]
    assert best.v[cells] == approx(values, abs=5e-7)
    assert "".join("^>v<"[action] for action in best.policy[cells].argmax(axis=1)) == ">>>^^^<<<"
