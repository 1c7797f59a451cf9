"""The vector env on hand-built models."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from rl_envs import Outcomes, TabularModel
from rl_envs.vector import TabularVectorEnv, streams
from tests.frameworks.vector_support import (
    assert_same_result,
    assert_same_run,
    bandit,
    pomdp,
    random_model,
    synchronous,
)

MODELS = {
    "deterministic": random_model(0, widest=1, start=2),
    "two outcomes": random_model(1, widest=2),
    "masked": random_model(2, masks=True),
    "wide": random_model(3, widest=37),
    "bandit": bandit(),
    "drifting": bandit(drift=0.1),
    "sensor": pomdp(4, 9),
    "sensor by action": pomdp(5, 3, 9),
}
ZEROS = np.zeros(4, dtype=int)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", MODELS)
def test_equals_sync_vector_env_across_many_refills(name, mode, monkeypatch):
    monkeypatch.setattr(streams, "_BUFFERED_NUMBERS", 1)
    ours = TabularVectorEnv(MODELS[name], 5, max_episode_steps=6, autoreset_mode=mode)
    terminations, truncations = assert_same_run(ours, synchronous(MODELS[name], 5, 6, mode), 200)
    assert terminations
    assert truncations or MODELS[name].is_bandit


@pytest.mark.parametrize("name", ["masked", "drifting"])
def test_seeds_belong_to_copies(name):
    mode = AutoresetMode.NEXT_STEP
    ours = TabularVectorEnv(MODELS[name], 4, max_episode_steps=6)
    theirs = synchronous(MODELS[name], 4, 6, mode)
    assert_same_run(ours, theirs, 20, seed=[7, 7, 0, 2**70])
    assert_same_run(ours, theirs, 20, seed=[None, 1, None, 7])
    assert_same_run(ours, theirs, 20, seed=None)


def test_unseeded_copies_differ():
    envs = TabularVectorEnv(bandit(), 4)
    envs.reset()
    assert len(set(envs.step(ZEROS)[1])) == 4


def test_chance_moves_with_gaussian_rewards_follow_their_law():
    outcomes = Outcomes(0, 0, [1, 2], [0.3, 0.7], [5.0, -1.0], reward_std=[2.0, 0.5])
    model = TabularModel.from_outcomes(3, 1, outcomes, terminal=[1, 2])
    envs = TabularVectorEnv(model, 500, autoreset_mode="SameStep")
    envs.reset(seed=0)
    results = [envs.step(np.zeros(500, dtype=int)) for _ in range(100)]
    rewards = np.concatenate([result[1] for result in results])
    first = np.concatenate([result[4]["final_obs"] for result in results]) == 1
    assert first.mean() == pytest.approx(0.3, abs=5 * np.sqrt(0.21 / len(first)))
    for sample, mean, spread in ((rewards[first], 5, 2), (rewards[~first], -1, 0.5)):
        assert sample.mean() == pytest.approx(mean, abs=5 * spread / np.sqrt(len(sample)))
        assert sample.std() == pytest.approx(spread, abs=5 * spread / np.sqrt(2 * len(sample)))


def test_chosen_starts():
    model = MODELS["masked"]
    envs = TabularVectorEnv(model, 4)
    assert envs.reset(options={"state": 3})[0].tolist() == [3, 3, 3, 3]
    options = {"state": [0, 1, 8, 2], "reset_mask": np.array([True, True, False, True])}
    observations, infos = envs.reset(options=options)
    assert observations.tolist() == envs.states.tolist() == [0, 1, 3, 2]
    np.testing.assert_array_equal(envs.action_masks(), model.legal[[0, 1, 3, 2]], strict=True)
    np.testing.assert_array_equal(infos["action_mask"], envs.action_masks())


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", ["deterministic", "masked", "sensor", "drifting"])
def test_results_are_the_callers_to_overwrite(name, mode):
    def scribble(values):
        for value in values:
            if isinstance(value, dict):
                scribble(value.values())
            else:
                value[...] = 0

    class Scribbler(gym.vector.VectorWrapper):
        def reset(self, **arguments):
            return self.spoil(self.env.reset(**arguments))

        def step(self, actions):
            return self.spoil(self.env.step(actions))

        def spoil(self, result):
            kept = copy.deepcopy(result)
            scribble((*result, self.env.action_masks(), self.env.states))
            return kept

    ours = Scribbler(TabularVectorEnv(MODELS[name], 3, max_episode_steps=4, autoreset_mode=mode))
    assert_same_run(ours, synchronous(MODELS[name], 3, 4, mode), 30)


@pytest.mark.parametrize("name", MODELS)
def test_copies_made_mid_episode_go_on_alike(name):
    envs = TabularVectorEnv(MODELS[name], 4, max_episode_steps=5)
    envs.reset(seed=0)
    for _ in range(3):
        envs.step(ZEROS)
    twins = [pickle.loads(pickle.dumps(envs)), copy.deepcopy(envs)]
    for _ in range(20):
        result = envs.step(ZEROS + 1)
        for twin in twins:
            assert_same_result(twin.step(ZEROS + 1), result)


@pytest.mark.parametrize(
    "actions",
    [[0, 1, 2, 0], np.array([0, 1, 2, 0], np.uint8), np.array([[0, 9], [1, 9], [2, 9], [0, 9]])[:, 0]],
)
def test_actions_of_any_integer_type(actions):
    envs, twin = (TabularVectorEnv(MODELS["wide"], 4) for _ in range(2))
    envs.reset(seed=0), twin.reset(seed=0)
    assert_same_result(envs.step(actions), twin.step(np.array([0, 1, 2, 0])))


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0, 3, 0, 0], "got 3 for copy 1"),
        ([0, 0, -1, 2], "got -1 for copy 2"),
        ([0.0, 0.5, 0.0, 0.0], "must be integers"),
        ([True] * 4, "must be integers"),
        ([0, 0], r"shape \(4,\)"),
        (0, r"shape \(4,\)"),
    ],
)
def test_bad_actions_are_refused_before_anything_moves(actions, message):
    envs, twin = (TabularVectorEnv(MODELS["wide"], 4) for _ in range(2))
    envs.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(ValueError, match=message):
        envs.step(actions)
    assert_same_result(envs.step(ZEROS), twin.step(ZEROS))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": [1, 2]}, "one number or 4"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"options": {"reset_mask": [1, 0, 0, 0]}}, "4 booleans"),
        ({"options": {"state": 8}}, "terminal"),
        ({"options": {"state": [0, 0, 0, 9]}}, "from 0 to 8"),
        ({"options": {"state": [0, 0]}}, "one state or 4"),
    ],
)
def test_bad_resets_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        TabularVectorEnv(MODELS["wide"], 4).reset(**arguments)


@pytest.mark.parametrize(
    "arguments", [{"num_envs": 0}, {"num_envs": 10**9}, {"autoreset_mode": "soon"}, {"max_episode_steps": 0}]
)
def test_bad_settings_are_refused_by_name(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        TabularVectorEnv(MODELS["wide"], **arguments)


def test_a_reset_is_asked_for_when_needed():
    envs = TabularVectorEnv(bandit(), 4, autoreset_mode=AutoresetMode.DISABLED)
    some = {"reset_mask": np.array([True, False, True, True])}
    for call in (lambda: envs.step(ZEROS), envs.action_masks, lambda: envs.reset(options=some)):
        with pytest.raises(gym.error.ResetNeeded):
            call()
    envs.reset()
    envs.step(ZEROS)
    envs.reset(options=some)
    with pytest.raises(gym.error.ResetNeeded, match="copy 1"):
        envs.step(ZEROS)
