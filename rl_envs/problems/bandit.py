"""The Gaussian bandit."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from rl_envs.arrays import Floats, frozen
from rl_envs.building import Outcomes
from rl_envs.caching import cached_model
from rl_envs.checks import number, whole_number
from rl_envs.env import TabularEnv
from rl_envs.layouts import BanditLayout
from rl_envs.model import TabularModel
from rl_envs.problems import entry_point

MAX_ARMS = 100_000


@entry_point
def make(
    *,
    means: ArrayLike | None = None,
    arms: int | None = None,
    problem_seed: int = 0,
    reward_std: float = 1.0,
    drift: float = 0.0,
    render_mode: str | None = None,
) -> TabularEnv:
    """The ten-armed testbed.

    ## Description
    One pull is one episode. The arms belong to the problem, not to `reset`, so copies of an env agree; a
    testbed gives each run its own `problem_seed`.

    ## States
    0 before the pull and 1, terminal, after it.

    ## Actions
    The arm to pull.

    ## Rewards
    Gaussian, around the arm's mean.

    ## Arguments
    - `means`: the mean of each arm. Left out, they are drawn from N(0, 1).
    - `arms`: how many means to draw, up to 100,000. Left out, 10.
    - `problem_seed`: the seed of that draw.
    - `reward_std`: the spread of the rewards.
    - `drift`: the spread of the Gaussian step that every mean takes after each pull. Only a seeded `reset`
      puts the means back.

    ## Source
    Sutton and Barto, section 2.3 and Exercise 2.5.
    """
    centres = _means(means, arms, problem_seed)
    # A testbed makes thousands of bandits that differ only in their means, so the rest is built once.
    blank = _blank(len(centres), number("reward_std", reward_std, 0), drift)
    rewards = frozen(np.concatenate([centres, blank.rewards[len(centres) :]]))
    layout = BanditLayout(tuple(centres.tolist()), float(reward_std))
    return TabularEnv(replace(blank, rewards=rewards, layout=layout), render_mode)


def _means(means: ArrayLike | None, arms: int | None, problem_seed: int) -> Floats:
    if means is None:
        count = 10 if arms is None else whole_number("arms", arms, 1, MAX_ARMS)
        return np.random.default_rng(whole_number("problem_seed", problem_seed)).standard_normal(count)
    given = np.asarray(means)
    if given.ndim != 1 or given.dtype.kind not in "iuf" or not np.isfinite(given).all():
        raise ValueError(f"means must be a list of finite numbers, got {means!r:.80}")
    if arms not in (None, whole_number("the number of means", len(given), 1, MAX_ARMS)):
        raise ValueError(f"arms is {arms!r}, but {len(given)} means were given")
    return given.astype(np.float64)


@cached_model
def _blank(arms: int, reward_std: float, drift: float) -> TabularModel:
    outcomes = Outcomes(0, np.arange(arms), 1, 1.0, 0.0, reward_std=reward_std)
    return TabularModel.from_outcomes(2, arms, outcomes, terminal=[1], drift=drift, labels=("choose", "done"))
