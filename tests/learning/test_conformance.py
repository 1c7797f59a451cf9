"""What every agent must do."""

import copy
import dataclasses
import pickle
from contextlib import suppress

import gymnasium as gym
import numpy as np
import pytest

import rl_agents as rl
from rl_envs.registration import IDS
from tests.learning.tools import Blank, each, play, small_world, table_of, takes
from tests.support import assert_same_agent, hand_loop, newest

pytestmark = each(rl.LEARNERS)
DISCRETE_IDS = [env_id for env_id in IDS if env_id != "BeliefGrid-v0"]
BANDITS = (rl.SimpleBandit, rl.GradientBandit)


def trained(kind, env, steps=300, seed=0, **settings):
    agent = kind(env, seed=seed, **settings)
    rl.train(agent, env, steps=steps, seed=0, compiled=False)
    return agent


@pytest.mark.parametrize("env_id", [*DISCRETE_IDS, "FrozenLake-v1", newest("Taxi"), "Blackjack-v1"])
def test_train_is_the_hand_loop(kind, env_id):
    env, hand_env = (gym.make(env_id, max_episode_steps=70) for _ in range(2))
    agent = kind(env, seed=1)
    if env_id not in IDS:
        agent.starts = None  # Gymnasium's envs ignore the hand loop's options.
    by_hand = copy.deepcopy(agent)
    history = rl.train(agent, env, steps=200, seed=2)
    assert history.compiled == (env_id != "Blackjack-v1")
    assert history.returns.tolist() == hand_loop(by_hand, hand_env, steps=200, seed=2)
    assert_same_agent(agent, by_hand)
    assert not agent.visits[~agent.legal].any()
    assert agent.v.shape == (agent.n_states,)
    assert np.isfinite(agent.v).all()


def test_settings_may_change_in_mid_episode(kind):
    env = small_world()
    agents = [kind(env, seed=0) for _ in range(3)]
    for agent, compiled, steered in zip(agents, [True, False, True], [True, True, False], strict=True):
        trainer, rng = rl.Trainer(agent, env, seed=0), np.random.default_rng(0)
        for _ in range(40):
            trainer.advance(7, compiled=compiled)
            for name in ("alpha", "epsilon", "gamma", "lam"):
                if steered and hasattr(agent, name) and isinstance(getattr(agent, name), float):
                    setattr(agent, name, rng.choice([0.0, 0.3, 1.0]))
            if steered and takes(kind, "n"):
                agent.n = rng.integers(1, 6)
    assert_same_agent(agents[0], agents[1])
    assert not np.array_equal(agents[0].v, agents[2].v) or kind in (rl.UCB, rl.ThompsonSampling)


class Hidden(gym.Wrapper):
    """Hides the model, so that masks are known only as they are met. A masked action fails the test."""

    def step(self, action):
        assert self.unwrapped.action_masks()[action]
        return super().step(action)


@pytest.mark.parametrize("wrap", [lambda env: env, Hidden], ids=["known", "met"])
def test_masked_actions_are_never_taken_and_their_values_never_used(kind, wrap):
    legal = small_world().unwrapped.model.legal
    agent = trained(kind, wrap(small_world()))
    assert not agent.visits[~legal].any()
    for policy in (agent.policy, agent.behaviour):
        assert not policy[~legal].any()
        np.testing.assert_allclose(policy.sum(axis=1), 1)
    if hasattr(agent, "q") and takes(kind, "initial"):
        tempted = trained(kind, wrap(small_world()), initial=np.where(legal, 0.0, 1e6))
        np.testing.assert_array_equal(
            tempted.q[legal], trained(kind, wrap(small_world()), initial=0).q[legal]
        )


def test_a_time_limit_is_not_a_terminal_state(kind):
    settings = {"alpha": 1.0} if takes(kind, "alpha") else {}
    values = []
    for end in ("terminated", "truncated"):
        agent = kind(Blank(2, 1), gamma=0.5, seed=0, **settings)
        for start, reward, how in [(1, 8.0, "terminated")] * 30 + [(0, 1.0, end)] * 30:
            play(agent, start, [(reward, 1)], end=how)
        values.append(agent.v[0])
    assert values == pytest.approx([1, 1 if issubclass(kind, BANDITS) else 5])


def test_the_seed_fixes_the_run_and_global_randomness_plays_no_part(kind):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    first, again, other = (trained(kind, small_world(), seed=seed) for seed in (1, 1, 2))
    assert_same_agent(first, again)
    assert not np.array_equal(table_of(first), table_of(other))
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


def test_a_copy_taken_in_mid_run_goes_on_like_the_original(kind):
    whole, half = trained(kind, small_world(), 300), trained(kind, small_world(), 151)
    for twin in (pickle.loads(pickle.dumps(half)), copy.deepcopy(half)):
        rl.train(twin, small_world(), steps=149, compiled=False)
        assert_same_agent(twin, whole)


def test_an_agent_holds_only_plain_data(kind):
    def check(part):
        for name, value in vars(part).items():
            if isinstance(value, rl.Part):
                check(value)
            elif not dataclasses.is_dataclass(value):
                assert isinstance(value, int | float | np.ndarray | np.random.Generator | None), name

    check(kind(small_world()))


@pytest.mark.parametrize("compiled", [True, False])
def test_values_beyond_floating_point_raise(kind, compiled):
    model = small_world().unwrapped.model
    env = type(small_world().unwrapped)(dataclasses.replace(model, rewards=model.rewards * 1e250))
    with pytest.raises(rl.DivergenceError):
        rl.train(kind(env, seed=0), env, steps=200, seed=0, compiled=compiled)


def test_a_reward_of_nan_raises(kind):
    with pytest.raises(rl.DivergenceError, match="reward of nan"):
        play(kind(Blank()), 0, [(np.nan, 1)])


def test_predict_follows_the_policy_and_leaves_training_alone(kind):
    env = small_world()
    agent = trained(kind, env, 150)
    policy, states = agent.policy, np.arange(4)
    actions, hidden = agent.predict(states, deterministic=True)
    assert hidden is None
    assert actions.tolist() == policy[:4].argmax(axis=1).tolist()
    assert agent.predict(2, deterministic=True)[0] == actions[2]
    shares = np.bincount(agent.predict(np.ones(400, dtype=int))[0], minlength=3) / 400
    assert (np.abs(shares - policy[1]) <= 5 * np.sqrt(policy[1] * (1 - policy[1]) / 400)).all()
    masks = np.eye(3, dtype=bool)[[2, 0, 1, 1]]
    assert agent.predict(states, action_masks=masks)[0].tolist() == [2, 0, 1, 1]
    rl.train(agent, env, steps=150, compiled=False)
    np.testing.assert_array_equal(table_of(agent), table_of(trained(kind, env, 300)))


@pytest.mark.torch
def test_stable_baselines_evaluates_it(kind):
    from sb3_contrib.common.maskable.evaluation import evaluate_policy as evaluate_masked
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv

    agent = trained(kind, small_world())
    env = small_world(time_limit=1000)
    exact = rl.evaluate(env, agent.policy, gamma=1).start_value
    for evaluate in (evaluate_policy, evaluate_masked):
        envs = DummyVecEnv([lambda: Monitor(copy.deepcopy(env))] * 2)
        envs.seed(0)
        mean, spread = evaluate(agent, envs, n_eval_episodes=40, deterministic=False)
        assert mean == pytest.approx(exact, abs=5 * spread / np.sqrt(40))


BAD = {
    "alpha": -0.1,
    "c": -1,
    "cutoff": 2,
    "epsilon": 1.5,
    "exploration": "softmax",
    "features": "tiles",
    "gamma": 1.01,
    "horizon": 0,
    "initial": np.nan,
    "lam": np.nan,
    "n": 0,
    "planning_steps": 2.5,
    "prior_std": 0,
    "reward_std": -1,
    "seed": -1,
    "starts": [99],
}


def test_every_setting_is_refused_by_name(kind):
    env = small_world()
    for name in list(kind.__signature__.parameters)[1:]:
        with pytest.raises((TypeError, ValueError), match=rf"\b{name}\b"):
            kind(env, **{name: BAD.get(name, "yes")})
        agent = kind(env)
        with suppress(AttributeError):  # It has no such attribute, or it cannot be assigned.
            if name != "initial" and getattr(agent, name) is not None:
                with pytest.raises((TypeError, ValueError), match=rf"\b{name}\b"):
                    setattr(agent, name, BAD.get(name, "yes"))
    with pytest.raises(TypeError, match="gama"):
        kind(env, gama=0.5)


def test_the_docstring_gives_the_section_and_then_the_equation(kind):
    summary, equation, *_ = kind.__doc__.split("\n\n")
    assert "Section" in summary
    assert "←" in equation or " = " in equation
