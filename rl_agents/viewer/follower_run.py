"""A fixed policy on show, over its exact values."""

from contextlib import suppress
from typing import Any

from rl_agents.planning import NoFiniteValueError, evaluate
from rl_agents.viewer import pace
from rl_agents.viewer.learner_run import LearnerRun
from rl_agents.viewer.tables import Tables

_STROLL, _DEMONSTRATION_STEPS = 5.0, 150


class FollowerRun(LearnerRun):
    _exact: tuple[Any, float, Tables] | None = None
    """The model and the γ that were last evaluated, and the outcome."""

    @property
    def story_length(self) -> float:
        return super().story_length if self.is_limited else _DEMONSTRATION_STEPS

    def story_speed(self) -> float:
        """There is no learning to hurry through, unless a long run was asked for."""
        speed = super().story_speed()
        return speed if self.is_limited and speed > pace.READABLE else _STROLL

    def read(self, model: Any) -> Tables:
        follower = self.method
        if self._exact is None or self._exact[0] is not model or self._exact[1] != follower.gamma:
            self._exact = model, follower.gamma, self._evaluate(model)
        exact = self._exact[2]
        return Tables(exact.v, exact.q, exact.policy, visits=follower.visits.copy())

    def _evaluate(self, model: Any) -> Tables:
        policy = self.method.policy
        if self.stage.is_exact and not (model.sensor or model.is_bandit):
            with suppress(NoFiniteValueError):
                solution = evaluate(model, policy, gamma=self.method.gamma)
                return Tables(solution.v, solution.q, policy)
        return Tables(policy=policy)
