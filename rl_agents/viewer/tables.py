"""Copies of what an agent or a planner holds, for drawing and scoring."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_agents.learning import LinearAgent, PredictionAgent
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

    @property
    def only_predicts(self) -> bool:
        """Whether the policy on show is the one that is being evaluated."""
        return self.predicted is not None and self.predicted is self.policy


def read_tables(method: Any, model: TabularModel) -> Tables:
    """Return the attributes of `method` that are tables of the right shape, so anyone's agent can show."""
    states, pairs = (model.n_observations,), (model.n_observations, model.n_actions)

    def read(name: str, *shapes: tuple[int, ...]) -> Any:
        try:
            table = getattr(method, name, None)
        except NotImplementedError:
            return None
        return table.copy() if isinstance(table, np.ndarray) and table.shape in shapes else None

    policy, q = read("policy", states, pairs), read("q", pairs)
    predicted = policy if isinstance(method, PredictionAgent | IterativePolicyEvaluation) else None
    if isinstance(method, IterativePolicyEvaluation):
        policy = method.greedy
    # A linear agent's traces belong to its features, which need not be the states.
    traces = None if isinstance(method, LinearAgent) else read("traces", states, pairs)
    return Tables(read("v", states), q, policy, traces, read("visits", states, pairs), predicted)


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
