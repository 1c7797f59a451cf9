import copy
import os
import signal
import threading
import time

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import MismatchError, QLearning, Sarsa, Trainer, TrainingInterrupted, train
from rl_envs import Outcomes, Sensor, TabularEnv, TabularModel
from tests.support import assert_same_agent, hand_loop, newest


def random_model(seed, *, noisy=False, hidden=False):
    rng = np.random.default_rng(seed)
    P = rng.dirichlet(np.ones(14), size=(14, 3))
    states, actions, next_states = np.indices(P.shape)
    outcomes = Outcomes(states, actions, next_states, P, rng.normal(size=P.shape), reward_std=float(noisy))
    if hidden:
        details = {"sensor": Sensor(rng.dirichlet(np.ones(4), size=(3, 14)))}
    else:
        details = {"legal": (rng.random((14, 3)) < 0.5) | (np.arange(3) == 1)}
    return TabularModel.from_outcomes(14, 3, outcomes, terminal=[13], gamma=0.9, **details)


def drifting_bandit():
    outcomes = Outcomes(0, np.arange(3), 1, 1.0, [0.0, 0.1, 0.2], reward_std=1.0)
    return TabularEnv(TabularModel.from_outcomes(2, 3, outcomes, terminal=[1], drift=0.05))


def limited(model):
    return gym.wrappers.TimeLimit(TabularEnv(model), 9)


TAXI = newest("Taxi")
ENVS = {
    "masked": lambda: limited(random_model(0)),
    "noisy": lambda: limited(random_model(1, noisy=True)),
    "hidden": lambda: limited(random_model(2, hidden=True)),
    "drifting": drifting_bandit,
    "cliff": lambda: gym.make(newest("CliffWalking")),
    "lake": lambda: gym.make("FrozenLake-v1"),
    "taxi": lambda: gym.make(TAXI),
}


@pytest.mark.parametrize("make", ENVS.values(), ids=ENVS)
@pytest.mark.parametrize("kind", [Sarsa, QLearning])
def test_compiled_train_is_the_hand_loop(kind, make):
    by_hand, hand_env, trained, env = kind(make(), seed=1), make(), kind(make(), seed=1), make()
    returns = hand_loop(by_hand, hand_env, steps=3000, seed=2)
    history = train(trained, env, steps=3000, seed=2, compiled=True)
    assert_same_agent(trained, by_hand)
    assert history.returns.tolist() == returns
    assert history.steps == trained.visits.sum() == 3000
    assert env.np_random.random() == hand_env.np_random.random()


@pytest.mark.parametrize("name", ["masked", "lake", "taxi"])
def test_chosen_starts_are_the_same_compiled_and_plain(name):
    agents = [QLearning(ENVS[name](), starts="all", seed=0) for _ in range(2)]
    for agent, compiled in zip(agents, [True, False], strict=True):
        train(agent, ENVS[name](), episodes=200, seed=0, compiled=compiled)
    assert_same_agent(*agents)


@pytest.mark.parametrize("make", ENVS.values(), ids=ENVS)
@pytest.mark.parametrize("fresh_env", [False, True])
def test_two_calls_are_one_run(make, fresh_env):
    whole, halves, env = Sarsa(make(), seed=0), Sarsa(make(), seed=0), make()
    expected = train(whole, make(), steps=1000, seed=3)
    first = train(halves, env, steps=437, seed=3)
    halves = copy.deepcopy(halves)
    second = train(halves, make() if fresh_env else env, steps=563)
    assert_same_agent(halves, whole)
    assert [*first.returns, *second.returns] == expected.returns.tolist()


def test_stretches_may_switch_between_plain_and_compiled():
    make, rng = ENVS["noisy"], np.random.default_rng(0)
    whole, pieces = Sarsa(make(), seed=0), Sarsa(make(), seed=0)
    trainer = Trainer(pieces, make(), seed=0)
    for _ in range(60):
        trainer.advance(int(rng.integers(20)), int(rng.integers(1, 4)), compiled=bool(rng.integers(2)))
    train(whole, make(), steps=pieces.steps, seed=0)
    assert_same_agent(pieces, whole)


def test_an_env_that_was_reset_in_between_begins_a_new_episode():
    env = ENVS["cliff"]()
    agent = QLearning(env, seed=0)
    train(agent, env, steps=25, seed=0)
    env.reset(seed=1)
    history = train(agent, env, episodes=1)
    assert history.lengths[0] == history.steps


def test_an_agent_and_an_env_with_one_seed_draw_different_numbers():
    env = ENVS["lake"]()
    env.reset(seed=0)
    assert not set(QLearning(env, seed=0).rng.random(100)) & set(env.np_random.random(100))


def test_an_unknown_wrapper_is_never_skipped():
    env = gym.wrappers.TransformReward(ENVS["cliff"](), lambda reward: 0.0)
    agent = QLearning(env, seed=0)
    assert not train(agent, env, steps=500, seed=0).compiled
    assert not agent.q.any()
    with pytest.raises(ValueError, match="cannot be compiled"):
        train(agent, env, steps=1, compiled=True)


def test_a_watching_wrapper_sees_every_episode():
    env = gym.wrappers.RecordEpisodeStatistics(ENVS["lake"]())
    history = train(QLearning(env, seed=0), env, episodes=20, seed=0)
    assert list(env.length_queue) == history.lengths.tolist()


def test_a_subclass_with_its_own_step_is_never_skipped():
    class Generous(TabularEnv):
        def step(self, action):
            observation, _, *rest = super().step(action)
            return observation, 1.0, *rest

    env = Generous(random_model(0))
    history = train(QLearning(env, seed=0), env, episodes=20, seed=0)
    assert history.returns.tolist() == history.lengths.tolist()


def test_regret_is_measured_against_the_arms_as_they_drift():
    env = drifting_bandit()
    trainer, regrets, expected = Trainer(QLearning(env, seed=0), env, seed=0), [], []
    for _ in range(200):
        means = env.mean_rewards[:3].copy()
        pull = trainer.advance(1)
        regrets.append(pull.regrets[0])
        expected.append(means.max() - means[pull.first_actions[0]])
    assert regrets == expected
    assert len(set(regrets)) > 10


@pytest.mark.parametrize("compiled", [True, False])
def test_ctrl_c_stops_soon_and_keeps_what_was_learned(compiled):
    env = ENVS["masked"]()
    agent = QLearning(env, seed=0)
    train(QLearning(env), env, steps=1)
    pressed = []
    threading.Timer(
        0.3, lambda: (pressed.append(time.monotonic()), os.kill(os.getpid(), signal.SIGINT))
    ).start()
    with pytest.raises(TrainingInterrupted) as stop:
        train(agent, env, steps=10**12, seed=0, compiled=compiled)
    assert time.monotonic() - pressed[0] < 1
    twin = QLearning(env, seed=0)
    train(twin, env, steps=stop.value.history.steps, seed=0)
    assert_same_agent(agent, twin)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("progress", [True, False])
def test_a_long_run_shows_a_progress_bar(capsys, progress):
    env = gym.wrappers.TransformReward(ENVS["cliff"](), lambda reward: time.sleep(0.01) or reward)
    train(QLearning(env), env, steps=130, progress=progress)
    assert ("QLearning" in capsys.readouterr().err) == progress


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, TypeError, "episodes= or steps="),
        ({"episodes": -1}, ValueError, "episodes must be at least 0"),
        ({"steps": 2.5}, TypeError, "steps must be a whole number"),
        ({"steps": 1, "seed": -1}, ValueError, "seed"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    env = ENVS["masked"]()
    with pytest.raises(error, match=message):
        train(QLearning(env), env, **arguments)


def test_an_env_of_another_shape_is_refused():
    with pytest.raises(MismatchError, match="48 states and 4 actions"):
        train(QLearning(ENVS["cliff"]()), ENVS["lake"](), steps=1)


def test_episodes_that_cannot_end_are_refused():
    env = TabularEnv(TabularModel.from_arrays(np.ones((1, 1, 1)), [[1.0]], gamma=0.5))
    with pytest.raises(ValueError, match="ever ends"):
        train(QLearning(env), env, episodes=1)
