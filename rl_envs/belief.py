"""Wrappers that show a POMDP to an agent as its belief."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import NDArray

from rl_envs.arrays import Floats
from rl_envs.checks import whole_number
from rl_envs.filtering import BayesFilter, discretise
from rl_envs.model import TabularModel
from rl_envs.wrappers import layers, opaque_wrapper

MAX_LEVELS = 1_000


class BeliefWrapper(gym.Wrapper[NDArray[np.float32], Any, Any, Any], RecordConstructorArgs):
    """Replaces each observation by the exact probability of every state, given the whole episode so far.

    Rewards are evidence, and so is whether the episode has ended. After `reset(options={"state": s})` the
    belief is certain of `s`.
    """

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self.filter = BayesFilter(TabularModel.from_env(env))
        self.observation_space = gym.spaces.Box(0.0, 1.0, self.filter.model.start.shape, np.float32)
        self.belief: Floats = self.filter.model.start
        """The belief in float64. Before the first reset, the start distribution."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        prior = None
        if options and options.get("state") is not None:
            prior = np.arange(len(self.belief)) == int(options["state"])
        return self._adopt(self.filter.start(observation, prior)), info

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        belief = self.filter.update(self.belief, action, observation, float(reward), terminated)
        return self._adopt(belief), float(reward), terminated, truncated, info

    def _adopt(self, belief: Floats) -> NDArray[np.float32]:
        # The env's scene draws the belief.
        self.belief = self.unwrapped.belief = belief  # type: ignore[attr-defined]
        return belief.astype(np.float32)


class DiscreteBeliefWrapper(gym.ObservationWrapper[Any, Any, Any], RecordConstructorArgs):
    """Numbers beliefs for tabular learners, by the likeliest state and how likely it is, in `levels` bands.

    There are `S * levels` observations. `env` is a POMDP, with or without a `BeliefWrapper`.
    """

    def __init__(self, env: gym.Env[Any, Any], levels: int = 10) -> None:
        RecordConstructorArgs.__init__(self, levels=levels)
        self.levels = whole_number("levels", levels, 1, MAX_LEVELS)
        if not any(isinstance(layer, BeliefWrapper) for layer in layers(env)):
            env = BeliefWrapper(env)
        gym.ObservationWrapper.__init__(self, env)
        self.observation_space = gym.spaces.Discrete(len(env.get_wrapper_attr("belief")) * self.levels)

    def observation(self, observation: Any) -> int:
        return int(discretise(self.unwrapped.belief, self.levels))  # type: ignore[attr-defined]


def under_beliefs(env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
    """Return what lies inside any belief wrappers. No wrapper that may change the problem is passed."""
    while isinstance(wrapper := opaque_wrapper(env), BeliefWrapper | DiscreteBeliefWrapper):
        env = wrapper.env
    return env
