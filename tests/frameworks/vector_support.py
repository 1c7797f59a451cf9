"""Hand-built models, and a step-for-step comparison with Gymnasium's own vector env."""

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

from rl_envs import Outcomes, Sensor, TabularEnv, TabularModel


def random_model(seed, *, states=9, actions=3, widest=5, masks=False, **details):
    rng = np.random.default_rng(seed)
    rows = []
    for state in range(states):
        for action in range(actions):
            for probability in rng.dirichlet(np.ones(rng.integers(1, widest + 1))):
                rows.append((state, action, rng.integers(states), probability, rng.normal()))
    if masks:
        details["legal"] = rng.random((states, actions)) < 0.5
        details["legal"][np.arange(states), rng.integers(actions, size=states)] = True
    return TabularModel.from_outcomes(
        states, actions, Outcomes(*zip(*rows, strict=True)), terminal=[states - 1], **details
    )


def bandit(means=(0.0, 1.0, -2.0), **details):
    outcomes = Outcomes(0, np.arange(len(means)), 1, 1.0, means, reward_std=1.0)
    return TabularModel.from_outcomes(2, len(means), outcomes, terminal=[1], **details)


def pomdp(seed, *shape):
    return random_model(seed, sensor=Sensor(np.random.default_rng(seed).dirichlet(np.ones(6), shape)))


def synchronous(model, count, limit, mode):
    def make():
        return gym.wrappers.TimeLimit(TabularEnv(model), limit)

    return gym.vector.SyncVectorEnv([make] * count, autoreset_mode=mode)


def assert_same_infos(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in (key for key in theirs if not key.startswith("_")):
        given = theirs[f"_{key}"]
        np.testing.assert_array_equal(ours[f"_{key}"], given, strict=True)
        if isinstance(theirs[key], dict):
            assert_same_infos(ours[key], theirs[key])
        elif key == "final_obs":
            assert [one is None for one in ours[key]] == list(~given)
            assert_same_array(np.stack(ours[key][given]), np.stack(theirs[key][given]))
        else:
            assert_same_array(ours[key][given], theirs[key][given])


def assert_same_array(ours, theirs):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    if ours.dtype == np.float32:
        # A batch of beliefs is summed in another order than a single one.
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=2e-7)
    else:
        assert (ours == theirs).all(), (ours, theirs)


def assert_same_result(ours, theirs):
    for mine, other in zip(ours[:-1], theirs[:-1], strict=True):
        assert_same_array(mine, other)
    assert_same_infos(ours[-1], theirs[-1])


def assert_same_run(ours, theirs, steps, seed=3):
    """Drive two vector envs alike. Return how many episodes terminated, and how many were cut."""
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert_same_result(ours.reset(seed=seed), theirs.reset(seed=seed))
    rng, ends = np.random.default_rng(0), np.zeros(2, dtype=int)
    for actions in rng.integers(ours.single_action_space.n, size=(steps, ours.num_envs)):
        result = ours.step(actions)
        assert_same_result(result, theirs.step(actions))
        ends += result[2].sum(), result[3].sum()
        mask = rng.random(ours.num_envs) < 0.01
        if ours.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            mask |= result[2] | result[3]
        if mask.any():
            assert_same_result(*(envs.reset(options={"reset_mask": mask.copy()}) for envs in (ours, theirs)))
    return ends
