"""Schedules, behaviour policies, traces and features, and the checks of what users give to agents."""

import inspect
import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from pytest import approx  # noqa: PT013

import rl_agents as rl
from tests.learning.tools import Blank, Scripted, leaning_policy, play, small_world
from tests.support import assert_same_agent


@pytest.mark.parametrize(
    ("schedule", "values"),
    [
        (rl.OneOverN(), [1, 1 / 4, 1 / 16]),
        (rl.OneOverN(power=0.5, scale=1.5), [1, 3 / 4, 3 / 8]),
        (rl.OneOverEpisode(2), [1, 2 / 3, 2 / 9]),
        (rl.LinearDecay(1.0, 0.2, 4), [1, 0.6, 0.2]),
        (rl.ExponentialDecay(0.9, 0.1, 2), [0.9, 0.5, 0.15]),
    ],
    ids=repr,
)
def test_schedules(schedule, values):
    assert [schedule.at(1, 1), schedule.at(4, 3), schedule.at(16, 9)] == approx(values)


@pytest.mark.parametrize(("schedule", "rare"), [(rl.OneOverEpisode(), 0.1), (rl.OneOverN(), 1.0)])
def test_glie_by_episode_or_by_each_states_visits(schedule, rare):
    agent = rl.QLearning(Blank(), alpha=0, epsilon=schedule, initial=[[1, 0]] * 3)
    for _ in range(9):
        play(agent, 0, [(0, 2)])
    assert agent.behaviour[:2, 1] == approx([0.1 / 2, rare / 2])


@pytest.mark.parametrize(
    ("exploration", "probabilities"),
    [
        (rl.Greedy(), [0.5, 0, 0.5, 0]),
        (rl.EpsilonGreedy(0.3), [0.45, 0.1, 0.45, 0]),
        (rl.Softmax(1 / math.log(2)), [0.4, 0.2, 0.4, 0]),
        (rl.Softmax(1e-320), [0.5, 0, 0.5, 0]),
        (rl.FixedPolicy(), [1 / 3, 1 / 3, 1 / 3, 0]),
        (rl.FixedPolicy([[0, 0.1, 0.4, 0.5]]), [0, 0.2, 0.8, 0]),
    ],
    ids=repr,
)
def test_a_behaviour_policy_draws_what_it_says_and_keeps_to_the_mask(exploration, probabilities):
    q, chances = np.array([1001.0, 1000.0, 1001.0, 2000.0]), np.array(probabilities)
    agent = rl.ExpectedSarsa(Blank(1, 4), exploration=exploration, initial=[q], seed=0)
    actions = [agent.reset(0, {"action_mask": [1, 1, 1, 0]}) for _ in range(2000)]
    assert agent.behaviour[0] == approx(chances)
    assert agent.expected_q(0) == approx(chances @ q, abs=1e-9)
    errors = np.abs(np.bincount(actions, minlength=4) / 2000 - chances)
    assert (errors <= 5 * np.sqrt(chances * (1 - chances) / 2000)).all()


SHARED = rl.OneOverN(0.6)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (rl.SarsaLambda, {"alpha": SHARED, "epsilon": SHARED}),
        (
            rl.ExpectedSarsa,
            {
                "alpha": rl.LinearDecay(0.5, 0.1, 20),
                "exploration": rl.Softmax(rl.ExponentialDecay(2, 0.1, 7)),
            },
        ),
        (rl.ExpectedSarsa, {"alpha": rl.OneOverEpisode(), "exploration": rl.PosteriorSampling()}),
        (rl.OffPolicyMonteCarloControl, {"exploration": rl.FixedPolicy()}),
    ],
)
def test_parts_combine_and_compile(kind, settings):
    env = small_world()
    agents = [kind(env, seed=0, **settings) for _ in range(2)]
    for agent, compiled in zip(agents, [True, False], strict=True):
        rl.train(agent, env, steps=200, seed=0, compiled=compiled)
    assert_same_agent(*agents)


def test_agents_given_the_same_part_stay_apart():
    exploration = rl.EpsilonGreedy(0.2)
    first, second = (rl.Sarsa(Blank(), exploration=exploration) for _ in range(2))
    first.epsilon = 0.9
    assert (first.epsilon, second.epsilon, exploration.epsilon) == (0.9, 0.2, 0.2)


def test_a_signature_shows_every_setting_with_the_agents_own_default():
    parameters = inspect.signature(rl.LambdaReturn).parameters
    assert set(parameters) == {
        "env",
        "lam",
        "refresh",
        "horizon",
        "alpha",
        "initial",
        "policy",
        "gamma",
        "starts",
        "seed",
    }
    assert parameters["horizon"].default == rl.LambdaReturn(Blank()).horizon


def student():
    return gym.make("StudentMDP-v0")


def without_study():
    policy = rl.uniform_policy(student())
    row = student().unwrapped.encode("C2")
    policy[row, student().unwrapped.model.action_names.index("Study")] = 0
    policy[row] *= 2
    return policy


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (
            lambda: rl.Sarsa(Blank(), alhpa=0.5),
            TypeError,
            "Sarsa has no setting 'alhpa'.*mean 'alpha'.*epsilon",
        ),
        (lambda: rl.TD0(Blank(), epsilon=0.5), TypeError, "TD0 has no setting 'epsilon'"),
        (lambda: rl.Sarsa(Blank(), epsilon=0, exploration=rl.Greedy()), ValueError, "not both"),
        (lambda: rl.Sarsa(Blank(), alpha=rl.LinearDecay(2, 0, 9)), ValueError, r"alpha must be in \[0, 1\]"),
        (lambda: rl.Softmax(rl.LinearDecay(1, 0, 9)), ValueError, "temperature"),
        (lambda: rl.Sarsa(Blank(), initial=[1, 2]), ValueError, r"initial .* shape \(3, 2\)"),
        (lambda: setattr(rl.Sarsa(Blank()), "q", np.zeros((2, 2))), ValueError, r"q .* shape \(3, 2\)"),
        (lambda: setattr(rl.UCB(Blank()), "epsilon", 0.1), AttributeError, "no epsilon"),
        (lambda: rl.TD0(Blank(), policy=[0, 1]), ValueError, r"policy must be \(3, 2\) .* or \(3,\)"),
        (lambda: rl.TD0(Blank(), policy=[0, 2, 0]), ValueError, "action 2 in state 1"),
        (lambda: rl.TD0(Blank(), policy=[0, 0.5, 0]), ValueError, "action 0.5 in state 1"),
        (lambda: rl.TD0(Blank(), policy=[[1, 0], [1, 0], [1, 1]]), ValueError, "state 2 sum to 2"),
        (
            lambda: rl.TD0(student(), policy=np.full((5, 5), 0.2)),
            ValueError,
            r"\(\w+\) in state 0 \(\w+\).*masked",
        ),
        (
            lambda: rl.OffPolicyMonteCarloPrediction(student(), behaviour=without_study()),
            rl.CoverageError,
            r"\(Study\) in state \d \(C2\)",
        ),
        (
            lambda: rl.OffPolicyMonteCarloControl(Blank(), exploration=rl.FixedPolicy([1, 0, 0])),
            rl.CoverageError,
            "action 0 in state 0",
        ),
        (
            lambda: rl.OffPolicyMonteCarloPrediction(Blank(), per_decision=True, weighted=True),
            ValueError,
            "per_decision and weighted",
        ),
        (
            lambda: rl.TD0(Blank(), policy=[0, 0, 0]).reset(0, {"action_mask": [0, 1]}),
            rl.MismatchError,
            "mask forbids",
        ),
        (
            lambda: rl.Sarsa(Blank()).predict([0, 1], action_masks=[[1, 0], [0, 0]]),
            rl.MismatchError,
            "action_masks",
        ),
        (lambda: rl.Sarsa(Blank()).predict(3), rl.MismatchError, "outside the space"),
        (lambda: rl.Sarsa(gym.make("MountainCar-v0")), rl.MismatchError, "linear agent"),
        (lambda: rl.LinearSarsaLambda(gym.make("CartPole-v1")), rl.MismatchError, "give low= and high="),
        (lambda: rl.LinearSarsaLambda(gym.make("BeliefGrid-v0")), ValueError, "number of tiles"),
        (
            lambda: rl.LinearTDLambda(gym.make("MountainCar-v0"), features=rl.OneHot()),
            rl.MismatchError,
            "discrete",
        ),
        (lambda: rl.LinearTDLambda(gym.make("MountainCar-v0"), starts="all"), rl.MismatchError, "starts"),
        (lambda: rl.LinearSarsaLambda(gym.make("MountainCar-v0")).policy, AttributeError, "estimate"),
        (
            lambda: rl.LinearTDLambda(Blank(), features=rl.FeatureTable(np.eye(2))),
            rl.MismatchError,
            "3 states",
        ),
    ],
)
def test_a_mistake_is_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


@pytest.mark.parametrize(
    ("episode", "message"),
    [
        ([], "one or more steps"),
        ([(0, 0)], "each .state, action, reward"),
        ([(7, 0, 1.0)], "observation 7"),
        ([(0, 2, 1.0)], "action must be"),
        ([(0, 0, np.inf)], "reward"),
        ([(1, 1, 1.0)], "never takes action 1 in state 1"),
    ],
)
def test_a_bad_recorded_episode_is_named_and_nothing_is_learned(episode, message):
    agent = rl.MonteCarloPrediction(Blank(), policy=[0, 0, 0])
    with pytest.raises(ValueError, match=f"episode 1: .*{message}"):
        agent.learn_from([[(0, 0, 1.0)], episode])
    assert agent.steps == 0


@pytest.mark.parametrize("kind", [rl.OffPolicyMonteCarloPrediction, rl.OffPolicyMonteCarloQPrediction])
def test_a_long_episode_does_not_turn_the_ratio_into_nan(kind):
    # The ratio of the whole episode is 2^3000, and 0 once the first action is counted.
    episode = [(0, 1, 0.0), *[(1, 0, 0.0)] * 3000, (1, 0, 1.0)]
    agent = kind(Blank(), policy=[0, 0, 0])
    agent.learn_from([episode, episode])
    assert agent.v.tolist() == [0, 1, 0]
    with pytest.raises(rl.DivergenceError):
        kind(Blank(), policy=[0, 0, 0], weighted=False).learn_from([episode])


def test_a_long_greedy_tail_does_not_turn_the_ratio_into_nan():
    agent = rl.OffPolicyMonteCarloControl(Blank(2001), exploration=Scripted([0] * 2000))
    play(agent, 0, [(1, state) for state in range(1, 2001)])
    assert agent.v.tolist() == list(range(2000, -1, -1))


@pytest.mark.parametrize("compiled", [True, False])
def test_accumulating_traces_diverge_with_too_large_a_step(compiled):
    env = gym.make("RandomWalk-v0", states=19)
    with pytest.raises(rl.DivergenceError):
        rl.train(rl.TDLambda(env, alpha=1, lam=1, seed=0), env, episodes=500, seed=0, compiled=compiled)


@pytest.mark.parametrize("end", ["terminated", "truncated", None])
def test_traces_do_not_outlive_their_episode(end):
    agent = play(rl.TDLambda(Blank()), 0, [(0, 1)], end=end)
    assert play(agent, 1, [(1, 2)]).v == approx([0, 0.1, 0])


def test_only_the_live_traces_are_kept():
    agent = play(rl.SarsaLambda(Blank(2001), lam=0.5), 0, [(0, state) for state in range(1, 2001)], end=None)
    # 0.5^20 is below the cutoff, and the list is tidied at every fourth step.
    assert 20 <= agent.eligibility.count <= 24


def test_exploring_starts_reach_every_pair_and_fall_back_on_epsilon():
    env = gym.make("SmallGridworld-v0", max_episode_steps=1)
    for agent in (
        rl.MonteCarloES(env, seed=0),
        rl.MonteCarloQPrediction(env, policy=[0] * 16, exploring_starts=True, starts="all", seed=0),
    ):
        rl.train(agent, env, episodes=1000, seed=0, compiled=False)
        assert agent.visits[1:15].all()
    assert [rl.MonteCarloES(gym.make(name)).epsilon for name in ("Cliff-v0", "Blackjack-v1", "Tiger-v0")] == [
        0,
        0.1,
        0.1,
    ]


@pytest.mark.xdist_group("MonteCarloES")
def test_a_greedy_policy_that_loops_is_found_out_without_a_time_limit():
    env = gym.make("SmallGridworld-v0", max_episode_steps=-1)
    agent = rl.MonteCarloES(env, initial=np.tile([0.0, -1, -1, -1], (16, 1)), horizon=500, seed=0)
    assert len(rl.train(agent, env, episodes=200, steps=10**6, seed=0).returns) == 200
    assert len(agent.episode.states) == 512


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(5, start=-2),
        spaces.Tuple([spaces.Discrete(3), spaces.Discrete(2)]),
        spaces.MultiDiscrete([3, 2]),
        spaces.MultiDiscrete([6]),
        spaces.Dict(b=spaces.Discrete(2), a=spaces.MultiBinary(2)),
        spaces.Box(-1, 1, (2,)),
    ],
    ids=str,
)
@pytest.mark.parametrize("size", [1, 2, 5])
def test_predict_tells_a_batch_from_one_observation(space, size):
    env = Blank(observations=space)
    env.action_space = spaces.Discrete(9, start=3)
    agent = rl.LinearSarsaLambda(env)
    agent.weights = np.random.default_rng(0).random(agent.weights.shape)
    space.seed(0)
    points = [space.sample() for _ in range(size)]
    batch = gym.vector.utils.concatenate(space, points, gym.vector.utils.create_empty_array(space, size))
    actions = [3 + agent.estimate(point).argmax() for point in points]
    assert agent.predict(batch)[0].tolist() == actions
    assert [agent.predict(point)[0].tolist() for point in points] == actions


def test_tiles_generalise_in_proportion_to_closeness():
    tiles = rl.TileCoding(tilings=8, tiles=4)
    count = tiles.fit(np.zeros(1), np.full(1, 4.0))
    active, amounts = tiles.encode(np.array([[1.01], [1.26], [1.51], [2.01], [-9.0], [0.0], [4.0], [9.0]]))
    assert [len(set(active[0]) & set(other)) for other in active[:4]] == [8, 6, 4, 0]
    assert (active[4] == active[5]).all()
    assert (active[6] == active[7]).all()
    assert (active.min(), active.max(), amounts.sum()) == (0, count - 1, 64)


def test_aggregation_groups_a_grid_by_rows_and_columns():
    agent = rl.LinearTDLambda(gym.make("SmallGridworld-v0"), features=rl.StateAggregation(2))
    assert agent.active.reshape(4, 4).tolist() == [[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 3, 3], [2, 2, 3, 3]]


@pytest.mark.parametrize(
    ("linear", "tabular"), [(rl.LinearTDLambda, rl.TDLambda), (rl.LinearSarsaLambda, rl.SarsaLambda)]
)
def test_one_group_for_each_point_of_a_box_is_the_table_whatever_is_predicted_between_steps(linear, tabular):
    box = gym.wrappers.TransformObservation(
        small_world(), lambda state: np.array([state + 0.5]), spaces.Box(0, 5, (1,), float)
    )
    agent, table = linear(box, features=rl.StateAggregation(5), seed=0), tabular(small_world(), seed=0)
    trainer = rl.Trainer(agent, box, seed=0)
    for _ in range(300):
        trainer.advance(1)
        agent.predict([0.5])
    rl.train(table, small_world(), steps=300, seed=0, compiled=False)
    np.testing.assert_array_equal(agent.weights, table.traced)


def test_a_prediction_agent_reports_the_policy_that_it_evaluates_and_the_one_that_it_follows():
    env = small_world()
    agent = rl.OffPolicyMonteCarloPrediction(env, policy=leaning_policy(env))
    assert agent.policy[:4] == approx(leaning_policy(env)[:4])
    assert agent.behaviour == approx(rl.uniform_policy(env))
