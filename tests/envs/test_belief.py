"""Beliefs against brute-force Bayes, and the two POMDPs."""

from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import optimize, special, stats

from rl_envs import (
    BayesFilter,
    BeliefWrapper,
    DiscreteBeliefWrapper,
    ImpossibleObservationError,
    ModelError,
    Outcomes,
    Sensor,
    TabularEnv,
    TabularModel,
)
from tests.envs.oracles import assert_frequencies, dense, model_of


def random_pomdp(seed):
    """Rewards, exact and Gaussian, and endings all tell something about the state."""
    rng = np.random.default_rng(seed)
    shape = (3, 2, 3)
    outcomes = Outcomes(
        *np.indices(shape)[:2],
        rng.integers(3, size=shape),
        rng.dirichlet(np.ones(3), size=shape[:2]),
        rng.integers(2, size=shape),
        rng.random(shape) < 0.2,
        rng.choice([0, 0.5, 2], size=shape) * (seed % 2),
    )
    sensor = Sensor(rng.dirichlet(np.ones(2), size=(2, 3)), rng.dirichlet(np.ones(2), size=3))
    return TabularModel.from_outcomes(3, 2, outcomes, sensor=sensor, start=rng.dirichlet(np.ones(3)))


def posterior(model, first, history):
    """Sum over every path of outcomes that could have given this history."""
    # A path is its last state, its weight, and how many of its rewards were densities, not point masses.
    paths = [
        (state, model.start[state] * model.sensor.at_reset[state, first], 0)
        for state in range(model.n_states)
    ]
    for action, observation, reward, ended in history:
        longer = []
        for state, weight, densities in paths:
            span = model.outcomes(state, action)
            for outcome in range(span.start, span.stop):
                target, mean = model.next_states[outcome], model.rewards[outcome]
                spread = 0 if model.reward_std is None else model.reward_std[outcome]
                fit = np.exp(-0.5 * ((reward - mean) / spread) ** 2) / spread if spread else reward == mean
                fit *= (model.ends[outcome] == ended) * model.sensor.likelihood(action)[target, observation]
                if weight * fit:
                    chance = weight * fit * model.probabilities[outcome]
                    longer.append((target, chance, densities + bool(spread)))
        paths = longer
    states, weights, densities = map(np.array, zip(*paths, strict=True))
    totals = np.bincount(states, weights * (densities == densities.min()), model.n_states)
    return totals / totals.sum()


MODELS = [
    *(random_pomdp(seed) for seed in range(6)),
    model_of("Tiger-v0"),
    model_of("POMDPGrid-v0", layout=["..C", ".#.", "P.G"], slip=0.2, sensor_noise=0.2),
    model_of("POMDPGrid-v0"),
]


@pytest.mark.parametrize("model", MODELS)
def test_the_belief_equals_brute_force_bayes_over_histories(model):
    bare, wrapped = TabularEnv(model), BeliefWrapper(TabularEnv(model))
    for seed in range(10):
        first, history = bare.reset(seed=seed)[0], []
        assert wrapped.reset(seed=seed)[0] == approx(posterior(model, first, []))
        for action in np.random.default_rng(seed).integers(model.n_actions, size=4):
            history.append((action, *bare.step(action)[:3]))
            shown = wrapped.step(action)[0]
            assert wrapped.belief == approx(posterior(model, first, history), abs=1e-12)
            assert shown.tolist() == wrapped.unwrapped.belief.astype(np.float32).tolist()
            if history[-1][-1]:
                break


@pytest.mark.parametrize("model", MODELS)
def test_a_batch_equals_its_beliefs_one_by_one(model):
    env, bayes, rows = TabularEnv(model), BayesFilter(model), []
    for seed in range(30):
        action = seed % model.n_actions
        rows.append((env.reset(seed=seed)[0], action, *env.step(action)[:3]))
    firsts, *steps = map(np.array, zip(*rows, strict=True))
    expected = [bayes.update(bayes.start(first), *step) for first, *step in rows]
    assert bayes.update(bayes.start(firsts), *steps) == approx(np.array(expected), abs=1e-15)


def noisy_rewards():
    return TabularModel.from_dynamics(
        [0, 1],
        ["wait"],
        lambda state, _: [(1, state, state, 1)],
        start={0: 0.5, 1: 0.5},
        sensor=Sensor([[1], [1]]),
    )


def test_a_gaussian_reward_is_evidence_however_far_out():
    bayes = BayesFilter(noisy_rewards())
    odds = stats.norm.pdf(0.8, 1) / stats.norm.pdf(0.8, 0)
    assert bayes.update([0.5, 0.5], 0, 0, 0.8) == approx([1 / (1 + odds), odds / (1 + odds)])
    assert bayes.update([0.5, 0.5], 0, 0, 100.0) == approx([0, 1])
    assert bayes.update([0.5, 0.5], 0, 0).tolist() == [0.5, 0.5]


def test_that_the_episode_goes_on_is_evidence():
    bayes = BayesFilter(model_of("POMDPGrid-v0", layout="..G", sensor_noise=0.5))
    assert bayes.update([0.5, 0.5, 0], 1, 0, terminated=False).tolist() == [0, 1, 0]
    assert bayes.update([0.5, 0.5, 0], 1, 0, terminated=True).tolist() == [0, 0, 1]
    assert bayes.update([0.5, 0.5, 0], 1, 0, terminated=None).tolist() == [0, 0.5, 0.5]


def test_the_impossible_raises_a_named_error():
    tiger = BayesFilter(model_of("Tiger-v0", accuracy=1))
    with pytest.raises(ImpossibleObservationError, match="'heard right' after action 'listen'"):
        tiger.update([[0, 1], [1, 0]], [0, 0], [1, 1])
    with pytest.raises(ImpossibleObservationError, match="'heard left' at the start"):
        tiger.start(0)
    with pytest.raises(ImpossibleObservationError):
        tiger.update([0.5, 0.5], 0, 0, reward=10)
    with pytest.raises(ImpossibleObservationError):
        BayesFilter(noisy_rewards()).update([0.5, 0.5], 0, 0, 0.0, terminated=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1], 0, 0), "a belief must have 2 entries"),
        (([1, 0], 3, 0), "action must be"),
        (([1, 0], 0, -1), "an observation must be"),
        (([1, 0], [0, 0], 0), "do not match"),
    ],
)
def test_the_filter_checks_its_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        BayesFilter(model_of("Tiger-v0")).update(*arguments)


def test_only_an_unchanged_pomdp_has_a_belief():
    with pytest.raises(ModelError, match="no sensor"):
        BeliefWrapper(gym.make("Cliff-v0"))
    with pytest.raises(ModelError, match="TransformReward"):
        BeliefWrapper(gym.wrappers.TransformReward(gym.make("Tiger-v0"), abs))


def test_a_chosen_start_is_known_and_observations_are_the_callers_own():
    env = gym.make("BeliefGrid-v0", layout="S..G")
    belief, _ = env.reset(seed=0, options={"state": 1})
    assert belief.tolist() == [0, 1, 0, 0]
    belief[:] = 0
    assert env.step(1)[0].tolist() == [0, 0, 1, 0]


def test_tiger():
    env = gym.make("Tiger-v0", max_episode_steps=-1)
    assert env.reset(seed=0, options={"state": 1})[0] == 2
    assert_frequencies([env.step(0)[:3] for _ in range(2000)], {(0, -1, False): 0.15, (1, -1, False): 0.85})
    opened = [(env.state, env.step(1)[:2], env.state) for env in [env.unwrapped] * 2000]
    rewards = [-100, 10]
    assert_frequencies(opened, {(old, (2, rewards[old]), new): 0.25 for old, new in np.ndindex(2, 2)})


def test_the_robot_feels_each_wall_with_its_own_noise():
    env = gym.make("POMDPGrid-v0", sensor_noise=0.2)
    env.reset(seed=0)
    # The top left corner has walls above (bit 0) and to the left (bit 3).
    chances = {
        up + 2 * right + 4 * down + 8 * left: np.prod(np.where([up, not right, not down, left], 0.8, 0.2))
        for up, right, down, left in product((0, 1), repeat=4)
    }
    assert_frequencies([env.reset(options={"state": 0})[0] for _ in range(3000)], chances)
    env.reset(options={"state": 0})
    assert_frequencies([env.unwrapped.step(0)[0] for _ in range(3000)], chances)


def test_memory_clearly_pays_on_the_default_grid():
    env = gym.make("BeliefGrid-v0")
    model = env.unwrapped.model
    (onward, rewards), senses = dense(model), model.sensor.at_reset

    def loss(logits):
        """The exact value of a stochastic policy on the latest observation, and its gradient, negated."""
        policy = special.softmax(logits.reshape(16, 4), axis=1)
        acts = senses @ policy
        visits = np.linalg.inv(np.eye(model.n_states) - model.gamma * np.einsum("sa,san->sn", acts, onward))
        v = visits @ (acts * rewards).sum(axis=1)
        gains = senses.T @ ((model.start @ visits)[:, None] * (rewards + model.gamma * onward @ v))
        return -model.start @ v, -(policy * (gains - (policy * gains).sum(axis=1, keepdims=True))).ravel()

    guesses = np.random.default_rng(0).normal(size=(5, 64))
    memoryless = -min(optimize.minimize(loss, guess, jac=True, method="L-BFGS-B").fun for guess in guesses)
    q = np.zeros(rewards.shape)
    for _ in range(30):
        q = rewards + model.gamma * onward @ q.max(axis=1)
    returns = np.zeros(200)
    for episode in range(len(returns)):
        belief, _ = env.reset(seed=episode)
        for step in range(100):
            belief, reward, ended, _, _ = env.step((belief @ q).argmax())
            returns[episode] += model.gamma**step * reward
            if ended:
                break
    assert returns.mean() - 4 * stats.sem(returns) > 2 / 3 * memoryless


def test_discrete_beliefs_keep_apart_what_the_best_tiger_policy_needs():
    env, bare = DiscreteBeliefWrapper(gym.make("Tiger-v0")), gym.make("Tiger-v0")
    assert env.observation_space == gym.spaces.Discrete(20)
    numbers = {}
    for seed in range(50):
        bare.reset(seed=seed)
        observation, lead = env.reset(seed=seed)[0], 0
        for _ in range(6):
            numbers.setdefault(max(-2, min(lead, 2)), set()).add(observation)
            observation, lead = env.step(0)[0], lead + 1 - 2 * bare.step(0)[0]
    assert numbers == {0: {5}, 1: {8}, 2: {9}, -1: {18}, -2: {19}}


@pytest.mark.parametrize("env_id", ["POMDPGrid-v0", "BeliefGrid-v0"])
def test_discrete_beliefs_of_the_grid_can_be_made_again_from_their_spec(env_id):
    env = gym.make(DiscreteBeliefWrapper(gym.make(env_id), levels=3).spec)
    assert env.observation_space == gym.spaces.Discrete(28 * 3)
    assert env.reset(options={"state": 6})[0] == 6 * 3 + 2
