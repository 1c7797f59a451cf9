"""Copies of what an agent or a planner holds, for drawing and scoring."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_agents.learning import Agent, LinearAgent, PredictionAgent
from rl_agents.planning import IterativePolicyEvaluation
from rl_envs import TabularModel


@dataclass(frozen=True, eq=False)
class Tables:
    """Each is an array with a row for each observation, or None if the method has no such thing."""

    v: Any = None
    q: Any = None
    policy: Any = None
    traces: Any = None
    visits: Any = None
    predicted: Any = None
    """The policy whose values are estimated, unless they are the optimal ones."""
    complaint: str = ""
    """Why the method's `policy` is of no use, if it has one."""

    @property
    def only_predicts(self) -> bool:
        """Whether the policy on show is the one that is being evaluated."""
        return self.predicted is not None and self.predicted is self.policy


def read_tables(method: Any, model: TabularModel) -> Tables:
    """Return the attributes of `method` that are tables of the right shape, so anyone's agent can show."""
    states, pairs = (model.n_observations,), (model.n_observations, model.n_actions)

    def fetch(name: str) -> Any:
        try:
            return getattr(method, name, None)
        except NotImplementedError:
            return None

    def fitting(table: Any, *shapes: tuple[int, ...]) -> Any:
        return table.copy() if isinstance(table, np.ndarray) and table.shape in shapes else None

    def read(name: str, *shapes: tuple[int, ...]) -> Any:
        return fitting(fetch(name), *shapes)

    given, complaint = fetch("policy"), ""
    policy, q = fitting(given, states, pairs), read("q", pairs)
    if policy is None and given is not None:
        complaint = f"no arrows or score: policy must be an array of shape {pairs}"
    predicted = policy if isinstance(method, PredictionAgent | IterativePolicyEvaluation) else None
    if isinstance(method, IterativePolicyEvaluation):
        policy = method.greedy
    # A linear agent's traces belong to its features, which need not be the states.
    traces = None if isinstance(method, LinearAgent) else read("traces", states, pairs)
    # Our control agents work out v from their policy.
    v = None if complaint and isinstance(method, Agent) and q is not None else read("v", states)
    return Tables(v, q, policy, traces, read("visits", states, pairs), predicted, complaint)


def has_route(model: TabularModel) -> bool:
    return model.sensor is None and len(model.start_table[0]) == 1


def greedy_route(model: TabularModel, policy: Any) -> list[int]:
    """Return the likeliest way from the start, as far as the policy has a preference and does not loop."""
    route = {(state := int(model.start.argmax())): None}
    while not model.terminal[state]:
        row = np.atleast_1d(policy[state])
        if len(row) > 1 and row.min() == row.max():
            break
        span = model.outcomes(state, int(row.argmax() if policy.ndim == 2 else row[0]))
        state = int(model.next_states[span][model.probabilities[span].argmax()])
        if state in route:
            break
        route[state] = None
    return list(route)
