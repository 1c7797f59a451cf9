"""Two simple ways to act on a belief: assume that the fog will lift, or search every future."""

from typing import Any

import numpy as np

from rl_agents.planning.belief_agent import BeliefAgent
from rl_agents.planning.inputs import Problem, fully_observed
from rl_agents.planning.solving import solve
from rl_envs.arrays import Floats
from rl_envs.checks import whole_number

MAX_HORIZON = 500
MAX_BELIEF_ENTRIES = 20_000_000


class QMDP(BeliefAgent):
    """Acts as if the state would be seen from the next step on, so it never acts in order to find out.

    Q(b, a) = Σ_s b(s) q*(s, a)

    Its `start_value` is an upper bound on what any agent earns, itself included.
    """

    def __init__(self, problem: Problem, **common: Any) -> None:
        super().__init__(problem, **common)
        self.q_mdp = solve(fully_observed(self.model), gamma=self.gamma).q

    def action_values(self, beliefs: Floats) -> Floats:
        risky = np.isinf(self.q_mdp)
        return np.where(beliefs @ risky > 0, -np.inf, beliefs @ np.where(risky, 0.0, self.q_mdp))


class ExhaustiveSearch(BeliefAgent):
    """Searches every action, reward and observation `horizon` steps ahead of its belief.

    Q_h(b, a) = Σ_s b(s) r(s, a) + γ Σ_{r, o} Pr(r, o | b, a) max_a' Q_{h−1}(b', a')

    Its `start_value` is the exact optimum of the first `horizon` steps.
    """

    def __init__(self, problem: Problem, horizon: int = 3, **common: Any) -> None:
        super().__init__(problem, **common)
        self.horizon = whole_number("horizon", horizon, 1, MAX_HORIZON)

    def action_values(self, beliefs: Floats) -> Floats:
        return self._search(beliefs, self.horizon)

    def _search(self, beliefs: Floats, horizon: int) -> Floats:
        q = beliefs @ self.model.expected_rewards
        branches = [(a, *branch) for a in range(self.model.n_actions) for branch in self.branches(a)]
        if horizon == 1 or not branches or not len(beliefs):
            return q
        if beliefs.size * sum(len(likelihoods) for _, _, likelihoods in branches) > MAX_BELIEF_ENTRIES:
            raise ValueError(
                f"a horizon of {self.horizon} meets too many beliefs; use PointBasedValueIteration"
            )
        joint = np.concatenate(
            [likelihoods[:, None] * (beliefs @ moves) for _, moves, likelihoods in branches]
        )
        actions = np.concatenate([np.full(len(likelihoods), action) for action, _, likelihoods in branches])
        chances = joint.sum(axis=-1)
        next_beliefs = joint[chances > 0] / chances[chances > 0][:, None]
        # Many histories end in the same belief, which is then searched once.
        _, distinct, which = np.unique(next_beliefs.round(13), axis=0, return_index=True, return_inverse=True)
        chances[chances > 0] *= self._search(next_beliefs[distinct], horizon - 1).max(axis=1)[which.ravel()]
        np.add.at(q.T, actions, self.gamma * chances)
        return q
