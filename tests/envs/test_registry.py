"""What every registered env must do."""

import copy
import importlib
import pickle
import random
import subprocess
import sys
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import rl_envs
from scripts.document_environments import PAGE, updated_page
from tests.envs.oracles import assert_frequencies

every_id = pytest.mark.parametrize("env_id", rl_envs.IDS)


def play(env, steps=60):
    """Return all that a started env gives for a fixed list of actions, masked ones included."""
    results = []
    for action in np.random.default_rng(0).integers(env.action_space.n, size=steps):
        results.append(env.step(action))
        if results[-1][2] or results[-1][3]:
            results.append(env.reset())
    return results


@every_id
def test_gymnasium_checker_has_no_warning(env_id):
    env = gym.make(env_id, max_episode_steps=-1)
    check_env(env.unwrapped, skip_render_check=True)
    if env is not env.unwrapped:
        with pytest.warns(UserWarning, match="different from the unwrapped") as caught:
            check_env(env, skip_render_check=True)
        assert len(caught) == 1


@every_id
@pytest.mark.torch
def test_sb3_checker_has_no_warning(env_id):
    from stable_baselines3.common.env_checker import check_env

    check_env(gym.make(env_id))


def test_making_and_stepping_load_nothing_heavy():
    code = """if True:
        import sys, gymnasium as gym
        gym.make("rl_envs:Cliff-v0")
        from rl_envs import IDS
        for env_id in IDS:
            env = gym.make(env_id, render_mode="rgb_array")
            env.reset(seed=0), env.step(0)
        print(sorted({"numba", "scipy", "pygame", "matplotlib", "rl_agents"} & sys.modules.keys()))
    """
    result = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True, text=True)
    assert (result.stdout.strip(), result.stderr) == ("[]", "")


def test_importing_again_keeps_the_registry_without_a_warning():
    before = gym.spec("Cliff-v0")
    importlib.reload(rl_envs)
    assert gym.spec("Cliff-v0") is before


def test_the_manual_is_current():
    assert PAGE.read_text(encoding="utf-8") == updated_page(), "run scripts/document_environments.py"


@every_id
def test_a_spec_makes_the_same_env_again(env_id):
    env = gym.make(env_id)
    again = gym.make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    assert isinstance(env.spec.entry_point, str)
    assert str(again) == str(env)
    assert data_equivalence((again.reset(seed=1), play(again)), (env.reset(seed=1), play(env)), exact=True)


@every_id
def test_gymnasium_can_collect_frames(env_id):
    assert gym.make(env_id, render_mode="rgb_array_list").unwrapped.render_mode == "rgb_array"


@every_id
def test_results_have_plain_types_and_fresh_infos(env_id):
    env = gym.make(env_id)
    results = [env.reset(seed=0), *play(env)]
    assert env.action_space.start == getattr(env.observation_space, "start", 0) == 0
    for observation, *middle, info in results:
        assert env.observation_space.contains(observation)
        assert type(observation) is (np.ndarray if env_id == "BeliefGrid-v0" else int)
        assert [type(each) for each in middle] in ([], [float, bool, bool])
        assert info.keys() == {"action_mask"}
        assert info["action_mask"].dtype == np.int8
        assert info["action_mask"].flags.owndata
    for fresh in ([result[-1] for result in results], [result[-1]["action_mask"] for result in results]):
        assert len(set(map(id, fresh))) == len(results)


@every_id
@pytest.mark.torch
def test_every_kind_of_integer_is_an_action(env_id):
    import torch

    env = gym.make(env_id)
    last = int(env.action_space.n) - 1
    results = []
    for action in (last, np.int64(last), np.uint8(last), np.array(last), torch.tensor(last)):
        env.reset(seed=0)
        results.append(env.step(action))
    assert all(data_equivalence(result, results[0], exact=True) for result in results)


@every_id
def test_bad_steps_raise(env_id):
    env = gym.make(env_id)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    for action in (-1, env.action_space.n, 0.5, 0.0, "0", None, np.zeros(2, dtype=int)):
        with pytest.raises(ValueError, match="action must be an integer"):
            env.step(action)


@every_id
def test_one_seed_fixes_everything_and_no_global_generator_is_used(env_id):
    env = gym.make(env_id)
    before = pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002
    first, second = ([env.reset(seed=7), play(env)] for _ in range(2))
    assert data_equivalence(first, second, exact=True)
    assert pickle.dumps((random.getstate(), np.random.get_state())) == before  # noqa: NPY002


@every_id
def test_copies_made_mid_episode_carry_on_alike(env_id):
    env = gym.make(env_id)
    env.reset(seed=0), play(env, 5)
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = play(env)
    assert all(data_equivalence(play(each), expected, exact=True) for each in copies)


@every_id
def test_an_episode_can_start_in_any_state_that_is_not_terminal(env_id):
    env = gym.make(env_id)
    model = env.unwrapped.model
    state = int(np.flatnonzero(~model.terminal)[-1])
    _, info = env.reset(options={"state": state})
    assert env.unwrapped.state == state
    assert (
        info["action_mask"].tolist() == env.unwrapped.action_masks().tolist() == model.legal[state].tolist()
    )
    for bad in (-1, model.n_states, *np.flatnonzero(model.terminal)[:1]):
        with pytest.raises(ValueError, match="state"):
            env.reset(options={"state": bad})


@every_id
def test_labels_round_trip(env_id):
    env = gym.make(env_id).unwrapped
    states = list(range(env.model.n_states))
    assert [env.encode(env.decode(state)) for state in states] == states
    for missing in ("nowhere", (-1, 0), (0, 0, 0, 9)):
        with pytest.raises(ValueError, match="there is no state"):
            env.encode(missing)


@every_id
def test_terminal_states_absorb_and_masked_actions_copy_legal_ones(env_id):
    # The default car rental's P has two million tuples.
    env = gym.make(env_id, **({"max_cars": 6} if env_id == "CarRental-v0" else {})).unwrapped
    for state, legal in enumerate(env.model.legal):
        rows = env.P[state]
        assert list(rows) == list(range(env.action_space.n))
        assert all(abs(sum(outcome[0] for outcome in row) - 1) < 1e-12 for row in rows.values())
        if env.model.terminal[state]:
            assert all(row == [(1.0, state, 0.0, True)] for row in rows.values())
        allowed = [rows[action] for action in np.flatnonzero(legal)]
        assert all(rows[action] in allowed for action in np.flatnonzero(~legal))


@every_id
def test_samples_follow_the_model(env_id):
    env = gym.make(env_id).unwrapped
    model = env.model
    env.reset(seed=0)
    starts = [(env.reset(), env.state)[1] for _ in range(2000)]
    assert_frequencies(starts, dict(enumerate(env.initial_state_distrib)))
    branches = np.diff(model.offsets).reshape(model.legal.shape) * ~model.terminal[:, None]
    # The pair with the most outcomes, and a masked one if there is any.
    for scores in (branches, branches * (1 + 1000 * ~model.legal)):
        state, action = np.unravel_index(scores.argmax(), scores.shape)
        span, chances, samples = model.outcomes(state, action), Counter(), []
        for outcome in range(span.start, span.stop):
            reward = model.rewards[outcome] if model.reward_std is None else None
            chances[model.next_states[outcome], reward, model.ends[outcome]] += model.probabilities[outcome]
        for _ in range(2000):
            env.reset(options={"state": state})
            _, reward, ended, _, _ = env.step(action)
            samples.append((env.state, reward if model.reward_std is None else None, ended))
        assert_frequencies(samples, chances)


@every_id
def test_exactly_the_envs_that_can_loop_have_a_time_limit(env_id):
    model = gym.make(env_id).unwrapped.model
    sources = np.repeat(np.arange(model.legal.size) // model.n_actions, np.diff(model.offsets))[~model.ends]
    graph = sparse.coo_array(
        (np.ones(len(sources)), (sources, model.next_states[~model.ends])), (model.n_states,) * 2
    ).tocsr()
    loops = graph.diagonal().any() or connected_components(graph, connection="strong")[0] < model.n_states
    assert loops == (gym.spec(env_id).max_episode_steps is not None)


def test_the_time_limit_truncates_and_can_be_lifted():
    for limit, cuts in ((None, [199]), (-1, [])):
        env = gym.make("Tiger-v0", max_episode_steps=limit)
        env.reset(seed=0)
        flags = [env.step(0)[2:4] for _ in range(200)]
        assert [step for step, flag in enumerate(flags) if flag != (False, False)] == cuts


@every_id
def test_a_shared_model_cannot_be_changed(env_id):
    model = gym.make(env_id).unwrapped.model
    tables = [*vars(model).values(), *vars(model.layout).values(), model.expected_rewards]
    tables += vars(model.sensor).values() if model.sensor else []
    assert not any(table.flags.writeable for table in tables if isinstance(table, np.ndarray))


@pytest.mark.parametrize(
    ("env_id", "arguments", "message"),
    [
        ("Bandit-v0", {"arms": 10**9}, "arms must be from 1 to"),
        ("Bandit-v0", {"means": [1, np.nan]}, "means must be a list of finite numbers"),
        ("Bandit-v0", {"means": []}, "number of means"),
        ("Bandit-v0", {"means": [1, 2], "arms": 3}, "arms is 3, but 2 means"),
        ("Bandit-v0", {"drift": -1}, "drift must be"),
        ("Cliff-v0", {"slip": 1.5}, r"slip must be in \[0, 1\]"),
        ("Cliff-v0", {"slip": "0.1"}, "slip must be a number"),
        ("Cliff-v0", {"slip": False}, "slip must be a number"),
        ("Maze-v0", {"size": 100_000}, "past the limit of 4,000,000 cells"),
        ("Maze-v0", {"size": 5, "layout": "SG"}, "not both"),
        ("POMDPGrid-v0", {"layout": ["." * 501] * 501}, "past the limit of 250,000 cells"),
        ("POMDPGrid-v0", {"layout": "#G"}, "no cell to start in"),
        ("BeliefGrid-v0", {"sensor_noise": 2}, "sensor_noise must be"),
        ("Racetrack-v0", {"track": ["S" * 200 + "F"] * 201}, "past the limit of 40,000 cells"),
        ("Racetrack-v0", {"track": "S.."}, "mark one with F"),
        ("RandomWalk-v0", {"states": 0}, "states must be"),
        ("RandomWalk-v0", {"states": 100_000, "reach": 100_000}, "outcomes is past the limit"),
        ("Gambler-v0", {"goal": 10**6}, "goal must be"),
        ("CarRental-v0", {"max_cars": 40, "max_move": 40}, "outcomes is past the limit"),
        ("CarRental-v0", {"requests": 3}, "requests must be a pair"),
        ("WindyGridworld-v0", {"king_moves": "false"}, "king_moves must be True or False"),
        ("Tiger-v0", {"gamma": 1.1}, "gamma must be"),
    ],
)
def test_bad_arguments_are_refused_by_name(env_id, arguments, message):
    gym.make(env_id)
    with pytest.raises((TypeError, ValueError), match=message):
        gym.make(env_id, **arguments)
