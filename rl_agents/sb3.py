"""Reading a policy table out of a Stable-Baselines3 model, so that `evaluate` can score it exactly."""

from inspect import signature
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents.errors import MismatchError
from rl_agents.planning.inputs import Problem, model_of, uniform_policy
from rl_envs.arrays import Bools, Floats, Ints

__all__ = ["sb3_policy"]

# SB3 turns each state into a one-hot row, so a batch takes states x batch numbers.
_NUMBERS_IN_A_BATCH = 1 << 22


def is_sb3_model(model: Any) -> bool:
    return all(hasattr(model, name) for name in ("learn", "predict", "observation_space"))


def sb3_policy(model: Any, env: Problem, *, deterministic: bool = True) -> Floats:
    """Return the (S, A) probabilities with which `model.predict(state, deterministic=...)` acts in `env`.

    A maskable model is given the masks. In a POMDP the table has a row for each observation.
    """
    if not is_sb3_model(model):
        raise TypeError(f"model must be a Stable-Baselines3 model such as PPO, got {type(model).__name__}")
    if not isinstance(model.observation_space, gym.spaces.Discrete):
        raise MismatchError(
            f"only Discrete observations make a table, but the model has {model.observation_space}: "
            "sample its returns instead"
        )
    problem = model_of(env)
    spaces = gym.spaces.Discrete(problem.n_observations), gym.spaces.Discrete(problem.n_actions)
    if (model.observation_space, model.action_space) != spaces:
        raise MismatchError(
            f"the model has observations {model.observation_space} and actions {model.action_space}, "
            f"but the problem has {spaces[0]} and {spaces[1]}"
        )
    if hasattr(model.policy, "lstm_actor"):
        raise MismatchError("a recurrent policy depends on the history, so it has no table")
    legal = uniform_policy(problem) > 0
    states, size = np.arange(len(legal)), max(1, _NUMBERS_IN_A_BATCH // len(legal))
    batches = np.split(states, states[size::size])
    table = np.concatenate([_rows(model, batch, legal[batch], deterministic) for batch in batches])
    return table / table.sum(axis=1, keepdims=True)


def _rows(model: Any, states: Ints, legal: Bools, deterministic: bool) -> Floats:
    import torch

    policy = model.policy
    masks = {"action_masks": legal} if "action_masks" in signature(model.predict).parameters else {}
    if deterministic or not hasattr(policy, "get_distribution"):
        actions, _ = model.predict(states, deterministic=True, **masks)
        epsilon = 0.0 if deterministic else model.exploration_rate
        rows = np.full(legal.shape, epsilon / legal.shape[1])
        rows[np.arange(len(states)), actions] += 1 - epsilon
        return rows
    policy.set_training_mode(False)
    with torch.no_grad():
        distribution = policy.get_distribution(policy.obs_to_tensor(states)[0], **masks).distribution
    return distribution.probs.cpu().numpy().astype(np.float64)
