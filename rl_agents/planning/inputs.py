"""The problems, policies and values that users hand to planners, checked."""

from dataclasses import replace
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from rl_agents.errors import MismatchError
from rl_envs import TabularModel
from rl_envs.arrays import Floats
from rl_envs.belief import under_beliefs
from rl_envs.building import named
from rl_envs.checks import ModelError, distributions, number

Problem: TypeAlias = gym.Env[Any, Any] | TabularModel


def model_of(problem: Problem) -> TabularModel:
    """Return the model of an env, or the model itself."""
    if isinstance(problem, TabularModel):
        return problem
    if not isinstance(problem, gym.Env):
        hint = f"; make it first, with gym.make({problem!r})" if isinstance(problem, str) else ""
        raise TypeError(f"expected a Gymnasium env or a TabularModel, got {type(problem).__name__}{hint}")
    return TabularModel.from_env(problem)


def model_under_beliefs(problem: Problem) -> TabularModel:
    """Return the model of a problem, looking through the wrappers that turn observations into beliefs."""
    return model_of(under_beliefs(problem) if isinstance(problem, gym.Env) else problem)


def mdp_of(problem: Problem) -> TabularModel:
    """Return the model of a problem whose states the agent sees."""
    model = model_under_beliefs(problem)
    if model.sensor:
        raise MismatchError(
            "this is a POMDP, and no agent can follow a policy over its hidden states: plan on beliefs with "
            "PointBasedValueIteration or QMDP, or pass fully_observed(env) for an upper bound"
        )
    return model


def fully_observed(problem: Problem) -> TabularModel:
    """Return the MDP under a POMDP. Its optimal value is an upper bound on the POMDP's."""
    return replace(model_under_beliefs(problem), sensor=None)


def discount(model: TabularModel, gamma: float | None) -> float:
    """Return `gamma`, or the problem's own."""
    return model.gamma if gamma is None else number("gamma", gamma, 0, 1)


def uniform_policy(problem: Problem) -> Floats:
    """Return the policy that picks uniformly among the legal actions."""
    model = model_of(problem)
    if model.sensor:
        return np.full((model.n_observations, model.n_actions), 1 / model.n_actions)
    return model.legal / model.legal.sum(axis=1, keepdims=True)


def checked_policy(model: TabularModel, policy: ArrayLike) -> Floats:
    """Return (S, A) probabilities from those, or from (S,) actions. In a POMDP the rows are observations."""
    rows, n_actions = model.n_observations, model.n_actions
    kind, names = ("observation", model.sensor.names) if model.sensor else ("state", model.labels)
    given = np.asarray(policy)
    if given.dtype.kind not in "biuf":
        hint = "; pass its .policy" if hasattr(type(policy), "policy") or hasattr(policy, "policy") else ""
        raise TypeError(f"a policy must be an array of numbers, got {type(policy).__name__}{hint}")
    if given.shape not in ((rows,), (rows, n_actions)):
        raise ValueError(
            f"a policy must be ({rows},) actions or ({rows}, {n_actions}) probabilities, "
            f"with a row for each {kind}, got shape {given.shape}"
        )
    # What a policy says of a terminal state does not matter, so a blank there is no mistake.
    unused = np.zeros(rows, dtype=bool) if model.sensor else model.terminal
    if given.ndim == 1:
        table = given[:, None] == np.arange(n_actions)
        if (bad := ~table.any(axis=1) & ~unused).any():
            row = int(np.argmax(bad))
            raise ValueError(
                f"the policy's action in {named(kind, row, names)} must be a whole number "
                f"from 0 to {n_actions - 1}, got {given[row]}"
            )
        given = table
    try:
        filled = np.where(unused[:, None], 1 / n_actions, given.astype(np.float64, copy=False))
        return distributions(filled, lambda row: f"the policy in {named(kind, row, names)}")
    except ModelError as error:
        raise ValueError(str(error)) from None


def checked_values(model: TabularModel, name: str, values: ArrayLike) -> Floats:
    """Return a fresh (S,) array from one, or from a number. Terminal states are worth 0."""
    given = np.asarray(values, dtype=np.float64)
    if given.shape not in ((), (model.n_states,)):
        raise ValueError(f"{name} must be a number or have shape ({model.n_states},), got {given.shape}")
    v = np.where(model.terminal, 0.0, given)
    if np.isinf(v).any():
        raise ValueError(f"{name} is infinite in {named('state', int(np.isinf(v).argmax()), model.labels)}")
    return v
