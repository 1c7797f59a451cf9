"""Building models from every kind of description, and refusing bad ones."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from pytest import approx  # noqa: PT013
from scipy import sparse

from rl_envs import ModelError, Outcomes, Sensor, TabularEnv, TabularModel
from tests.envs.oracles import dense, law, model_of, optimal_values, toy_text


def arrays():
    """Two live states and an absorbing one."""
    P = np.array([[[0.5, 0.5, 0], [0, 0, 1]], [[1, 0, 0], [0, 0.25, 0.75]], [[0, 0, 1], [0, 0, 1]]])
    return P, np.array([[1.0, 2], [3, 4], [0, 0]])


def test_dense_and_sparse_arrays_give_the_same_model():
    P, R = arrays()
    model = TabularModel.from_arrays(P, R, gamma=0.5)
    assert model.P[1] == {0: [(1, 0, 3, False)], 1: [(0.25, 1, 4, False), (0.75, 2, 4, True)]}
    assert (model.terminal.tolist(), model.start.tolist()) == ([False, False, True], [0.5, 0.5, 0])
    for form in (sparse.csr_array, sparse.csc_matrix, sparse.lil_array):
        assert TabularModel.from_arrays(form(P.reshape(6, 3)), R).P == model.P


def test_rewards_may_depend_on_the_next_state():
    R = np.arange(18.0).reshape(3, 2, 3)
    assert law(TabularModel.from_arrays(arrays()[0], R), 1, 1) == {(1, 10): 0.25, (2, 11): 0.75}


def test_a_state_that_absorbs_but_pays_or_is_a_start_is_not_terminal():
    P, R = arrays()
    assert not TabularModel.from_arrays(P, R + 1).terminal.any()
    assert not TabularModel.from_arrays(P, R, start=[0.5, 0, 0.5]).terminal.any()
    assert not TabularModel.from_arrays([[[1]]], [[0]]).terminal.any()


def test_float32_rows_are_rescaled_and_the_callers_arrays_are_left_alone():
    P = np.full((3, 1, 3), 1 / 3, dtype=np.float32)
    assert TabularModel.from_arrays(P, np.ones((3, 1))).probabilities == approx(1 / 3, abs=1e-15)
    chances = np.array([0.5, 0.5 + 1e-7])
    TabularModel.from_outcomes(1, 1, Outcomes(0, 0, 0, chances, [0, 1]))
    assert chances.flags.writeable
    assert chances[1] == 0.5 + 1e-7


@pytest.mark.parametrize(
    ("table", "index", "value", "message"),
    [
        (0, (1, 1, 2), 0.7, "state 1, action 1: the probabilities sum to 0.95"),
        (0, (1, 0, 0), 0, "state 1, action 0: the probabilities sum to 0,"),
        (0, (0, 1, 0), np.nan, "state 0, action 1: a probability must be from 0 to 1, got nan"),
        (0, (0, 0), [1.5, -0.5, 0], "state 0, action 0: a probability must be from 0 to 1, got -0.5"),
        (0, (2, 1, 2), 0.5, "state 2, action 1: the probabilities sum to 0.5"),
        (0, (2, 1, 2), 0, "state 2, action 1: the probabilities sum to 0,"),
        (0, (2, 1, 2), np.nan, "state 2, action 1: a probability"),
        (1, (1, 0), np.inf, "state 1, action 0: a reward must be finite"),
        (1, (2, 0), np.nan, "state 2, action 0: a reward must be finite"),
    ],
)
def test_a_bad_entry_is_refused_with_its_state_and_action(table, index, value, message):
    tables = arrays()
    tables[table][index] = value
    with pytest.raises(ModelError, match=message):
        TabularModel.from_arrays(*tables)


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"start": 2}, "state 2 is both a start state and terminal"),
        ({"start": 3}, "start must be from 0 to 2"),
        ({"start": [0.5, 0.4, 0]}, "the start states sum to 0.9"),
        ({"start": [1, 0]}, "start must be a state or have shape"),
        ({"terminal": [0, 1, 2]}, "every state is terminal"),
        ({"terminal": [1.5]}, "terminal must be whole numbers"),
        ({"legal": [[1, 1], [0, 0], [1, 1]], "labels": "abc"}, r"state 1 \(b\) has no legal action"),
        ({"legal": [1, 1]}, "legal must have shape"),
        ({"legal": [[1, 0], [1, 1], [1, 1]], "fallback": 1}, "fallback action of state 0 is not legal"),
        ({"legal": [[1, 0], [1, 1], [1, 1]], "fallback": [0, 0]}, "fallback must be one action"),
        ({"labels": ["a"]}, "labels must have 3 entries"),
        ({"gamma": 2}, "gamma must be"),
        ({"gama": 1}, "unknown argument 'gama'"),
        ({"drift": 0.1}, "only a bandit"),
        ({"sensor": np.eye(3)}, "sensor must be a Sensor"),
        ({"sensor": Sensor(np.eye(2))}, "the sensor covers 2 states"),
        ({"sensor": Sensor(np.eye(3)), "legal": [[1, 0], [1, 1], [1, 1]]}, "a POMDP cannot mask"),
    ],
)
def test_bad_details_are_refused(details, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TabularModel.from_arrays(*arrays(), **details)


def test_wrong_shapes_and_sizes_are_refused():
    P, R = arrays()
    with pytest.raises(ModelError, match=r"P must have shape \(S, A, S\) = \(3, 2, 3\)"):
        TabularModel.from_arrays(P.transpose(1, 0, 2), R)
    with pytest.raises(ModelError, match="R must have shape"):
        TabularModel.from_arrays(P, R[0])
    with pytest.raises(ModelError, match="differ in shape"):
        TabularModel.from_outcomes(2, 1, Outcomes([0, 1], 0, [0, 1, 1], 1, 0))
    with pytest.raises(ModelError, match="state 0, action 0: a next state must be"):
        TabularModel.from_outcomes(1, 1, Outcomes(0, 0, 1, 1, 0))
    with pytest.raises(ModelError, match="past the limit"):
        TabularModel.from_outcomes(10**12, 4, Outcomes(0, 0, 0, 1, 0))


@pytest.mark.parametrize("seed", range(10))
def test_outcomes_in_any_order_with_masks_and_terminals_keep_their_law(seed):
    rng = np.random.default_rng(seed)
    P, R = rng.dirichlet(np.ones(5), size=(5, 3)), rng.normal(size=(5, 3, 5))
    fallback, terminal = rng.integers(3, size=5), rng.permutation(5) < seed % 3
    legal = (rng.random((5, 3)) < 0.5) | (np.arange(3) == fallback[:, None])
    entries = tuple(rng.permutation(np.argwhere(P)).T)
    model = TabularModel.from_outcomes(
        5, 3, Outcomes(*entries, P[entries], R[entries]), legal=legal, fallback=fallback, terminal=terminal
    )
    acted = np.arange(5)[:, None], np.where(legal, np.arange(3), fallback[:, None])
    onward, rewards = dense(model)
    assert onward == approx(P[acted] * ~terminal * ~terminal[:, None, None])
    assert rewards == approx((P * R).sum(axis=2)[acted] * ~terminal[:, None])
    assert model.expected_rewards == approx(rewards)


def from_outcome_list(outcomes, **details):
    return TabularModel.from_dynamics(
        ["a", "z"],
        ["go", "never"],
        lambda _, action: outcomes if action == "go" else None,
        **{"start": "a", "terminal": "z", **details},
    )


def test_dynamics_merge_repeats_and_mask_actions_without_outcomes():
    model = from_outcome_list([(0.25, "a", 1), (0.5, "z", 2, 3), (0.25, "a", 1)])
    assert model.P[0][0] == model.P[0][1] == [(0.5, 0, 1, False), (0.5, 1, 2, True)]
    assert model.legal[0].tolist() == [True, False]
    assert model.reward_std[:2].tolist() == [0, 3]


@pytest.mark.parametrize(
    ("outcomes", "details", "message"),
    [
        ([(0.5, "z", 0)], {}, r"state 0 \(a\), action 0 \(go\): the probabilities sum to 0.5"),
        ([(1, "b", 0)], {}, "state 'a', action 'go' leads to 'b', which is not among"),
        ([(1, ["z"], 0)], {}, "which is not among"),
        ([("z", 1, 0)], {}, "state 'a', action 'go': expected"),
        ([(1, "z", "much")], {}, "state 'a', action 'go': expected"),
        ([(1.5, "z", 0), (-0.5, "z", 0)], {}, "expected"),
        ((1, "z", 0), {}, "expected"),
        ([], {}, r"state 0 \(a\) has no legal action"),
        ([(1, "z", 0)], {"start": ["a"]}, "start names"),
    ],
)
def test_bad_dynamics_are_refused(outcomes, details, message):
    with pytest.raises(ModelError, match=message):
        from_outcome_list(outcomes, **details)


def test_a_toy_text_terminated_flag_is_not_taken_for_a_rewards_spread():
    with pytest.raises(ModelError, match="expected"):
        from_outcome_list([(1.0, "z", 0, True)])


@pytest.mark.parametrize(("name", "value"), [("FrozenLake", 14 / 17), ("Taxi", 7.93), ("CliffWalking", -13)])
def test_gymnasiums_own_problems(name, value):
    env = toy_text(name)
    model = TabularModel.from_env(env)
    assert optimal_values(model) @ model.start == approx(value)
    for state in np.flatnonzero(~model.terminal):
        assert [outcome[1:] for row in model.P[state].values() for outcome in row] == [
            outcome[1:] for row in env.unwrapped.P[state].values() for outcome in row
        ]


def test_a_state_is_terminal_only_if_no_episode_goes_on_from_it():
    assert np.flatnonzero(TabularModel.from_env(toy_text("FrozenLake")).terminal).tolist() == [
        5,
        7,
        11,
        12,
        15,
    ]
    assert np.flatnonzero(TabularModel.from_env(toy_text("CliffWalking")).terminal).tolist() == [47]


def test_from_env_refuses_what_the_model_would_not_describe():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make("Cliff-v0"))
    assert TabularModel.from_env(env) is env.unwrapped.model
    assert (TabularModel.from_env(env, gamma=0.5).gamma, env.unwrapped.model.gamma) == (0.5, 1)
    with pytest.raises(ModelError, match="ClipReward"):
        TabularModel.from_env(gym.wrappers.ClipReward(env, -1, 1))
    with pytest.raises(ModelError, match="no exact model"):
        TabularModel.from_env(gym.make("Blackjack-v1"))
    with pytest.raises(TypeError, match="expected a Gymnasium env"):
        TabularModel.from_env("Cliff-v0")


def test_a_pickled_model_is_the_same_and_leaves_derived_tables_behind():
    model = model_of("Cliff-v0", slip=0.125)
    size, table = len(pickle.dumps(model)), model.P
    assert len(pickle.dumps(model)) == size
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.P, copy.digest, copy.rewards.flags.writeable) == (table, model.digest, False)
    assert model.digest != model_of("Cliff-v0").digest


def test_a_sensor_that_depends_on_the_action_starts_with_a_blank():
    sensor = Sensor([[[0.9, 0.1], [0.2, 0.8]]] * 2, names=["low", "high"])
    assert sensor.names == ("low", "high", "nothing")
    assert sensor.likelihood(None).tolist() == [[0, 0, 1]] * 2
    assert sensor.likelihood(1).tolist() == [[0.9, 0.1, 0], [0.2, 0.8, 0]]
    with pytest.raises(ModelError, match=r"observations in state 1 after action 0 sum to 0\.9"):
        Sensor([[[1, 0], [0.2, 0.7]]])


@pytest.mark.parametrize("width", [3, 100])
@pytest.mark.parametrize("look_after", [0, 1, 255, 256, 700])
def test_drawing_ahead_cannot_be_told_from_drawing_singly(width, look_after):
    # From any state, a uniform number u leads to state floor(u * width).
    env = TabularEnv(
        TabularModel.from_arrays(np.full((width, 1, width), 1 / width), np.ones((width, 1)), start=0)
    )
    oracle = np.random.default_rng(5)
    env.reset(seed=5)
    for step in range(1000):
        if step == look_after:
            env = pickle.loads(pickle.dumps(env))
            assert env.np_random.random() == oracle.random()
        assert env.step(0)[0] == int(oracle.random() * width)


class CostlyLake(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


class Restless(TabularEnv):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=seed, options={"state": 1})


def test_a_table_is_not_trusted_under_anothers_step_or_reset():
    lake, patched = TabularModel.from_env(FrozenLakeEnv()), gym.make("FrozenLake-v1")
    patched.unwrapped.step = print
    for env, method in ((CostlyLake(), "step"), (Restless(lake), "reset"), (patched, "step")):
        with pytest.raises(ModelError, match=f"has its own {method}"):
            TabularModel.from_env(env)
    assert TabularModel.from_env(type("Renamed", (FrozenLakeEnv,), {})()).digest == lake.digest
    vouched_for = TabularModel.from_table(CostlyLake().P, start=0, gamma=0.5)
    assert (vouched_for.digest, vouched_for.gamma) == (lake.digest, 0.5)
