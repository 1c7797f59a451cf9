"""Each rule on a short episode that was worked out by hand."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import rl_agents as rl
from tests.learning.tools import Blank, Scripted, play

V = [1.0, 2.0, 4.0]
Q = [[1.0, 0.0], [2.0, 6.0], [4.0, 8.0]]
HALVES = {"alpha": 0.5, "gamma": 0.5, "seed": 0}


def pulled(kind, pulls, **settings):
    agent = kind(Blank(1, 2), seed=0, **settings)
    for arm, reward in pulls:
        agent.reset(0)
        agent.action = arm
        agent.step(0, reward, True, False)
    return agent


def test_a_bandit_averages_or_forgets():
    pulls = [(0, 4.0), (1, 1.0), (0, 2.0), (0, 0.0)]
    assert pulled(rl.SimpleBandit, pulls, initial=9.0).q[0] == approx([2, 1])
    assert pulled(rl.SimpleBandit, pulls, alpha=0.5, initial=8.0).q[0] == approx([2, 4.5])


@pytest.mark.parametrize(("c", "arm"), [(2.0, 1), (2.0 / 1.1, 0)])
def test_ucb_weighs_the_value_against_the_uncertainty(c, arm):
    # At t = 6 the bonuses differ by c √(ln 6) (1 − 1/2), which is 1.339 at c = 2 and 1.217 at 2 / 1.1.
    agent = pulled(rl.UCB, [(0, 1.3)] * 4 + [(1, 0.0)], c=c)
    assert agent.reset(0) == arm
    assert agent.exploration.bounds == approx(
        [1.3 + c * math.sqrt(math.log(6) / 4), c * math.sqrt(math.log(6))]
    )


def test_ucb_tries_every_arm_first():
    assert pulled(rl.UCB, [(0, 1e6)]).reset(0) == 1


def test_gradient_bandit():
    # The first reward is its own baseline; the second is 2 above it, with π = (1/2, 1/2).
    agent = pulled(rl.GradientBandit, [(0, 1.0), (1, 3.0)], alpha=0.5)
    assert agent.preferences[0] == approx([-0.5, 0.5])
    assert agent.v[0] == 2
    assert agent.policy[0] == approx([1 / (1 + math.e), 1 / (1 + 1 / math.e)])
    agent = pulled(rl.GradientBandit, [(0, 2.0), (0, 1.0)], alpha=0.5, baseline=False)
    step = 0.5 / (1 + math.e)
    assert agent.preferences[0] == approx([0.5 + step, -0.5 - step])


def test_thompson_sampling_pulls_an_arm_as_often_as_it_is_likely_to_be_best():
    # The posteriors are N(1, 4) and, with precision 1/4 + 3/4, N((1 + 3 × 3) / 4, 1).
    agent = pulled(
        rl.ThompsonSampling, [(1, 2.0), (1, 3.0), (1, 4.0)], prior_mean=1, prior_std=2, reward_std=2
    )
    chance = (1 + math.erf(1.5 / math.sqrt(5) / math.sqrt(2))) / 2
    assert agent.behaviour[0] == approx([1 - chance, chance], abs=1e-5)
    assert np.mean([agent.reset(0) for _ in range(4000)]) == approx(chance, abs=5 * math.sqrt(0.25 / 4000))


@pytest.mark.parametrize(("first_visit", "value"), [(True, 2.0), (False, 1.5)])
def test_first_and_every_visit(first_visit, value):
    for kind in (rl.MonteCarloPrediction, rl.MonteCarloQPrediction, rl.MonteCarloControl, rl.MonteCarloES):
        agent = play(kind(Blank(2, 1), first_visit=first_visit), 0, [(1, 0), (1, 1)])
        assert agent.v[0] == value
    for kind in (rl.OffPolicyMonteCarloPrediction, rl.OffPolicyMonteCarloQPrediction):
        assert play(kind(Blank(2, 1), first_visit=first_visit), 0, [(1, 0), (1, 1)]).v[0] == value


def test_a_first_visit_is_first_in_its_own_episode_and_for_its_own_action():
    agent = rl.MonteCarloQPrediction(Blank())
    agent.learn_from([[(1, 0, 1), (0, 0, 1), (0, 1, 1), (0, 0, 1)], [(0, 0, 4), (1, 0, 1), (0, 0, 2)]])
    assert agent.q.tolist() == [[(3 + 7) / 2, 2], [(4 + 3) / 2, 0], [0, 0]]


def test_constant_alpha_monte_carlo_bootstraps_at_a_cut():
    agent = play(rl.MonteCarloPrediction(Blank(), initial=V, **HALVES), 0, [(1, 1), (3, 2)], end="truncated")
    assert agent.v.tolist() == [(1 + 3.5) / 2, (2 + 5) / 2, 4]


def test_monte_carlo_control_bootstraps_from_the_policy_that_it_follows():
    agent = rl.MonteCarloControl(Blank(), initial=Q, gamma=0.5, exploration=Scripted([0, 1]))
    play(agent, 0, [(1, 1), (3, 2)], end="truncated")
    assert agent.q.tolist() == [[1 + 6.5 / 2, 0], [2, 3 + 7 / 2], [4, 8]]


# The ratios are 1.6 for action 0 and 0.4 for action 1. With γ = 1/2 the returns from state 0 are 3 and 1.
TARGET = [[0.8, 0.2]] * 3
RECORDED = [[(0, 0, 1), (1, 1, 4)], [(0, 0, 0), (1, 0, 2)]]
ESTIMATORS = [
    ({"weighted": False}, (0.64 * 3 + 2.56 * 1) / 2, (0.4 * 3 + 1.6 * 1) / 2),
    ({}, (0.64 * 3 + 2.56 * 1) / 3.2, (0.4 * 3 + 1.6 * 1) / 2),
    ({"per_decision": True}, (1.6 * 1 + 0.64 * 2 + 2.56 * 1) / 2, (1 + 0.4 * 2 + 1.6 * 1) / 2),
    # Half of each episode ends after one reward, and half has the flat sum of two.
    (
        {"discounting_aware": True, "weighted": False},
        (0.8 * 1 + 0.32 * 5 + 0.8 * 0 + 1.28 * 2) / 2,
        (0.5 * 1 + 0.2 * 5 + 0.5 * 0 + 0.8 * 2) / 2,
    ),
    (
        {"discounting_aware": True},
        (0.8 * 1 + 0.32 * 5 + 1.28 * 2) / (0.8 + 0.32 + 0.8 + 1.28),
        (0.5 * 1 + 0.2 * 5 + 0.8 * 2) / (0.5 + 0.2 + 0.5 + 0.8),
    ),
]


@pytest.mark.parametrize(("settings", "v", "q"), ESTIMATORS)
def test_importance_sampling(settings, v, q):
    for kind, value in ((rl.OffPolicyMonteCarloPrediction, v), (rl.OffPolicyMonteCarloQPrediction, q)):
        agent = kind(Blank(), policy=TARGET, gamma=0.5, **settings)
        agent.learn_from(RECORDED)
        assert (agent.q[0, 0] if hasattr(agent, "q") else agent.v[0]) == approx(value)


@pytest.mark.parametrize(("weighted", "v", "q"), [(True, 3, 3), (False, 12 / 2, 6 / 2)])
def test_a_zero_ratio_is_skipped_by_weighted_sampling_and_counted_by_ordinary(weighted, v, q):
    agents = [
        kind(Blank(), policy=[0, 0, 0], weighted=weighted, initial=7.0)
        for kind in (rl.OffPolicyMonteCarloPrediction, rl.OffPolicyMonteCarloQPrediction)
    ]
    for agent in agents:
        agent.learn_from([[(0, 0, 1), (1, 1, 9)], [(0, 0, 1), (1, 0, 2)]])
    assert (agents[0].v[0], agents[1].q[0, 0]) == (v, q)
    assert agents[1].q[1, 1] == 9


def test_off_policy_control_stops_after_updating_the_first_action_that_is_not_greedy():
    agent = rl.OffPolicyMonteCarloControl(Blank(), initial=Q, exploration=Scripted([1, 0, 0]))
    # The last action becomes greedy by its own update. It was drawn with probability 1/4.
    play(agent, 0, [(1, 1), (-5, 2), (10, 0)])
    assert agent.q.tolist() == [[1, 0], [5, 6], [10, 8]]
    assert agent.c.tolist() == [[0, 0], [4, 0], [1, 0]]


@pytest.mark.parametrize(("initial", "q"), [(None, [[-2, -3], [-2, -1]]), (0, [[0, 0], [0, -1]])])
def test_off_policy_control_ranks_untried_actions_last_unless_given_first_values(initial, q):
    agent = rl.OffPolicyMonteCarloControl(Blank(), initial=initial, exploration=Scripted([0, 1]))
    assert play(agent, 0, [(-1, 1), (-1, 2)]).q[:2].tolist() == q


def test_td0_changes_only_a_when_the_first_walk_ends_on_the_left():
    agent = play(rl.TD0(Blank(7, 1), initial=0.5), 3, [(0, 2), (0, 1), (0, 0)])
    assert agent.v[1:6].tolist() == [0.45, 0.5, 0.5, 0.5, 0.5]


def test_td0():
    assert play(rl.TD0(Blank(), initial=V, **HALVES), 0, [(1, 1), (3, 2)]).v.tolist() == [1.5, 2.5, 4]


@pytest.mark.parametrize(("kind", "a"), [(rl.BatchTD, 0.75), (rl.BatchMonteCarlo, 0.0)])
def test_you_are_the_predictor(kind, a):
    """Example 6.4."""
    agent = kind(Blank(3, 1), initial=0.5)
    agent.learn_from([[(0, 0, 0), (1, 0, 0)], *[[(1, 0, 1)]] * 6, [(1, 0, 0)]])
    assert agent.v == approx([a, 0.75, 0.5])


def test_batch_td_has_no_estimate_until_it_has_seen_a_way_out():
    agent = play(rl.BatchTD(Blank(), initial=V), 0, [(-1, 1), (-1, 0)], end="truncated")
    assert agent.v.tolist() == V
    assert play(agent, 1, [(-1, 2)], end="truncated").v == approx([0, 1, 4])
    assert play(agent, 2, [(0, 2)]).v == approx([-4, -3, 0])


@pytest.mark.parametrize(("kind", "next_value"), [(rl.Sarsa, 2), (rl.QLearning, 6), (rl.ExpectedSarsa, 5)])
def test_one_step_control(kind, next_value):
    agent = play(kind(Blank(), initial=Q, exploration=Scripted([0, 0]), **HALVES), 0, [(1, 1), (3, 2)])
    assert agent.q.tolist() == [[(1 + 1 + next_value / 2) / 2, 0], [2.5, 6], [4, 8]]


@pytest.mark.parametrize(("kind", "next_action"), [(rl.Sarsa, 0), (rl.QLearning, 1)])
def test_greedy_sarsa_chooses_before_it_updates(kind, next_action):
    assert play(kind(Blank(), initial=Q, epsilon=0, **HALVES), 0, [(-9, 0)], end=None).action == next_action


def test_double_q_learning_picks_with_one_table_and_values_with_the_other():
    results = set()
    for seed in range(20):
        agent = rl.DoubleQLearning(Blank(), alpha=0.5, gamma=0.5, exploration=Scripted([0, 0]), seed=seed)
        agent.tables[:, 1] = [[2, 6], [8, 4]]
        play(agent, 0, [(1, 1)], end=None)
        results.add((*agent.tables[:, 0, 0], agent.q[0, 0]))
    assert results == {(1.5, 0, 0.75), (0, 1, 0.5)}


@pytest.mark.parametrize(
    ("end", "values"), [("terminated", [2.25, 3.25, 3.5]), ("truncated", [2.25, 3.53125, 4.0625])]
)
def test_two_step_td(end, values):
    agent = rl.NStepTD(Blank(), n=2, initial=V, **HALVES)
    assert play(agent, 0, [(1, 1), (3, 2), (3, 0)], end=end).v.tolist() == values


def test_two_step_sarsa():
    agent = rl.NStepSarsa(Blank(), n=2, initial=Q, exploration=Scripted([0, 1, 0]), **HALVES)
    assert play(agent, 0, [(1, 1), (3, 2), (3, 0)]).q.tolist() == [[2.25, 0], [2, 5.25], [3.5, 8]]


def test_dyna_replays_what_it_has_seen():
    agent = play(rl.DynaQ(Blank(), planning_steps=2, exploration=Scripted([1, 0]), **HALVES), 1, [(8, 2)])
    assert agent.q.tolist() == [[0, 0], [0, 7], [0, 0]]
    agent.planning_steps = 400
    assert play(agent, 0, [(1, 1)], end="truncated").q == approx(np.array([[5, 0], [0, 8], [0, 0]]))


@pytest.mark.parametrize("refresh", [True, False])
def test_the_lambda_return_weighs_three_returns(refresh):
    agent = rl.LambdaReturn(Blank(), lam=0.8, alpha=1.0, initial=V, refresh=refresh)
    play(agent, 0, [(10, 1), (100, 2), (1000, 0)])
    assert agent.v == approx([0.2 * 12 + 0.16 * 114 + 0.64 * 1110, 0.2 * 104 + 0.8 * 1100, 1000])


@pytest.mark.parametrize(("refresh", "value"), [(True, 1.5), (False, 0.5)])
def test_refreshed_lambda_returns_see_the_updates_before_them(refresh, value):
    agent = rl.LambdaReturn(Blank(), lam=0, alpha=0.5, refresh=refresh)
    assert play(agent, 0, [(4, 1), (1, 0), (0, 2)]).v[1] == value


@pytest.mark.parametrize(
    ("settings", "values", "traces"),
    [
        # γλ = 0.4, and the errors are 1, 1.75 and 1.15. Offline they are 1, 1.5 and 2.
        ({}, [1.85 + 0.575 * 1.16, 2.875 + 0.575 * 0.4, 4], [1.16, 0.4, 0]),
        ({"replacing": True}, [1.85 + 0.575, 2.875 + 0.575 * 0.4, 4], [1, 0.4, 0]),
        ({"offline": True}, [1 + (1 + 1.5 * 0.4 + 2 * 1.16) / 2, 2 + (1.5 + 2 * 0.4) / 2, 4], [1.16, 0.4, 0]),
    ],
)
def test_td_lambda(settings, values, traces):
    agent = play(rl.TDLambda(Blank(), lam=0.8, initial=V, **HALVES, **settings), 0, [(1, 1), (3, 0), (3, 2)])
    assert agent.v == approx(values)
    assert agent.traces == approx(traces)


@pytest.mark.parametrize(
    ("kind", "q", "traces"),
    [
        # The second action is not greedy. Sarsa's errors are 1, 5 and -5, and Watkins's 3, 5 and -5.
        (rl.SarsaLambda, [1 + (1 + 2 - 0.8) / 2, 2 + (5 - 2) / 2, 5.5], [0.16, 0.4, 1]),
        (rl.WatkinsQLambda, [1 + 3 / 2, 2 + (5 - 2) / 2, 5.5], [0, 0.4, 1]),
    ],
)
def test_control_with_traces(kind, q, traces):
    agent = kind(Blank(), lam=0.8, initial=Q, exploration=Scripted([0, 0, 1]), **HALVES)
    play(agent, 0, [(1, 1), (3, 2), (3, 0)])
    assert agent.q[[0, 1, 2], [0, 0, 1]] == approx(q)
    assert agent.traces[[0, 1, 2], [0, 0, 1]] == approx(traces)


def test_watkins_counts_a_tie_as_greedy():
    agent = play(rl.WatkinsQLambda(Blank(), lam=0.8, exploration=Scripted([0, 1])), 0, [(0, 1), (0, 2)])
    assert agent.traces == approx(np.array([[0.8, 0], [0, 1], [0, 0]]))


def test_linear_methods_trace_weights_and_not_states():
    # The errors are 2 and 4 − 2, and the trace after both steps is 0.4 (1, 0) + (2, 1).
    settings = {"features": rl.FeatureTable([[1, 0], [2, 1], [0, 0]]), "lam": 0.8, **HALVES}
    td = play(rl.LinearTDLambda(Blank(), **settings), 0, [(2, 1), (4, 2)])
    sarsa = play(rl.LinearSarsaLambda(Blank(), exploration=Scripted([1, 1]), **settings), 0, [(2, 1), (4, 2)])
    assert td.weights == approx([3.4, 1])
    assert td.v == approx([3.4, 7.8, 0])
    assert sarsa.weights == approx(np.array([[0, 3.4], [0, 1]]))
