"""Point-based value iteration."""

import warnings
from typing import Any

import numpy as np

from rl_agents.planning.belief_agent import BeliefAgent
from rl_agents.planning.errors import SweepLimitWarning
from rl_agents.planning.evaluation import evaluate
from rl_agents.planning.inputs import Problem, fully_observed, uniform_policy
from rl_agents.planning.solving import solve
from rl_envs import TabularEnv
from rl_envs.arrays import Floats, Ints
from rl_envs.checks import number, whole_number

MAX_POINTS = 10_000
MAX_BELIEF_ENTRIES = 5_000_000
_ROUNDS = 4
_EXPLORATION = 0.15
_EPISODE_STEPS = 100
_SAME_BELIEF = 1e-3


class PointBasedValueIteration(BeliefAgent):
    """Keeps the value of a belief as V(b) = max_α α · b, and backs it up at up to `points` beliefs.

    α_b = argmax_a b · [r(·, a) + γ Σ_{r, o} argmax_{α} b · Σ_s' p(s', r | ·, a) O(o | s', a) α(s')]

    Rounds of collecting the beliefs that the current plan meets alternate with sweeps, until no point's
    value rises by `tolerance`. Each α is the value of a real plan, so `start_value` is a lower bound on the
    optimum.
    """

    def __init__(
        self,
        problem: Problem,
        *,
        points: int = 400,
        tolerance: float = 1e-8,
        max_sweeps: int = 10_000,
        **common: Any,
    ) -> None:
        super().__init__(problem, **common)
        points = whole_number("points", points, 1, MAX_POINTS)
        tolerance, max_sweeps = (
            number("tolerance", tolerance, 0, above=True),
            whole_number("max_sweeps", max_sweeps),
        )
        if points * self.model.n_states > MAX_BELIEF_ENTRIES:
            raise ValueError(f"points × states is past the limit of {MAX_BELIEF_ENTRIES:,}")
        self.alphas, self.alpha_actions = self._random_plans()
        self.points = self.first_beliefs()[1]
        self.sweeps = self.backups = 0
        for done in range(1, _ROUNDS + 1):
            self._collect(points * done // _ROUNDS)
            # Early rounds only steer the collecting, so they need not be precise.
            goal = (
                tolerance
                if done == _ROUNDS
                else max(tolerance, 1e-3 * np.abs(self.model.expected_rewards).max())
            )
            self.converged = False
            while not self.converged and self.sweeps < max_sweeps:
                self.converged = self.sweep() < goal
        if not self.converged:
            message = f"{type(self).__name__} reached its limit of {max_sweeps:,} sweeps before converging"
            warnings.warn(message, SweepLimitWarning, stacklevel=2)

    def action_values(self, beliefs: Floats) -> Floats:
        """An action's value is that of its best α, or −inf if no α begins with it."""
        values = beliefs @ self.alphas.T
        by_action = [values[:, self.alpha_actions == action] for action in range(self.model.n_actions)]
        return np.column_stack([each.max(axis=1, initial=-np.inf) for each in by_action])

    def sweep(self) -> float:
        """Back up every point, and return the largest rise in a value."""
        plans = [self._best_plans(action) for action in range(self.model.n_actions)]
        # The old vectors compete too, so that no point's value ever falls.
        plans.append(self.alphas[old := (self.points @ self.alphas.T).argmax(axis=1)])
        values = np.vecdot(np.array(plans), self.points)
        choices = values.argmax(axis=0)
        actions = np.where(choices < self.model.n_actions, choices, self.alpha_actions[old])
        alphas = np.array(plans)[choices, np.arange(len(choices))]
        distinct = list({alpha.tobytes(): point for point, alpha in enumerate(alphas)}.values())
        self.alphas, self.alpha_actions = alphas[distinct], actions[distinct]
        self.sweeps, self.backups = self.sweeps + 1, self.backups + len(self.points)
        return float((values.max(axis=0) - values[-1]).max())

    def _best_plans(self, action: int) -> Floats:
        """Return for each point the α of taking `action`, and then the best known plan for what is seen."""
        plans = np.tile(self.model.expected_rewards[:, action], (len(self.points), 1))
        for moves, likelihoods in self.branches(action):
            ahead, follow_up = (moves.T @ self.points.T).T, np.zeros(self.points.shape)
            for likelihood in likelihoods:
                weighted = self.alphas * likelihood
                follow_up += weighted[(ahead @ weighted.T).argmax(axis=1)]
            plans += self.gamma * (moves @ follow_up.T).T
        return plans

    def _random_plans(self) -> tuple[Floats, Ints]:
        """Return the values of taking each action once and acting at random from then on."""
        mdp = fully_observed(self.model)
        if self.gamma == 1:
            solve(mdp, gamma=1)  # Raises if a cycle gains.
        q = evaluate(mdp, uniform_policy(mdp), gamma=self.gamma).q
        # Acting at random goes everywhere, so any states that are stuck are ones that no episode meets.
        return np.where(np.isinf(q), 0.0, q).T, np.arange(mdp.n_actions)

    def _collect(self, count: int) -> None:
        """Add the new beliefs that the current plan meets, with some exploration, up to `count` in all."""
        env = TabularEnv(self.model)
        env.np_random = self.rng
        action = None
        for step in range(10 * (count - len(self.points))):
            if action is None or step % _EPISODE_STEPS == 0:
                self.reset(*env.reset())
            if self.rng.random() < _EXPLORATION:
                self.action = int(self.rng.integers(self.model.n_actions))
            assert self.action is not None
            action = self.step(*env.step(self.action))
            if np.abs(self.points - self.belief).sum(axis=1).min() > _SAME_BELIEF:
                self.points = np.vstack([self.points, self.belief])
            if len(self.points) >= count:
                break
        self.belief, self.action = self.model.start, None
