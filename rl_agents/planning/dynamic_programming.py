"""Dynamic programming by sweeps through the states (Chapter 4)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.choices import best_value, greedy_share
from rl_agents.planning.bellman import tie_slack
from rl_agents.planning.chain import Chain
from rl_agents.planning.ending import towards_end
from rl_agents.planning.evaluation import evaluate
from rl_agents.planning.inputs import Problem, checked_policy, mdp_of, uniform_policy
from rl_agents.planning.planner import Planner
from rl_agents.planning.solution import Solution
from rl_envs.arrays import Bools, Floats
from rl_envs.checks import flag, whole_number


class Sweeper(Planner):
    """Backs up the states in order. Backups read the last sweep's values, or the newest if `in_place`."""

    def __init__(self, problem: Problem, *, in_place: bool = False, **common: Any) -> None:
        super().__init__(problem, **common)
        self.in_place = flag("in_place", in_place)
        if not self.in_place:
            self.source = self.values.copy()

    def begin_sweep(self) -> None:
        self.source[:] = self.values


class ValueIteration(Sweeper):
    """Value iteration (Section 4.4).

    V(s) ← max_a Σ p(s', r | s, a) [r + γ V(s')]
    """

    def update(self, state: int) -> None:
        self.values[state] = best_value(self.look_ahead(state), self.allowed[state])


class PolicySweeper(Sweeper):
    """Holds a policy `pi`, and averages its backups over it."""

    pi: Floats

    @property
    def policy(self) -> Floats:
        return self.pi.copy()

    def expected_value(self, state: int) -> float:
        """Return Σ_a π(a | s) Σ p(s', r | s, a) [r + γ V(s')]."""
        value = 0.0
        for action in range(self.n_actions):
            if self.pi[state, action] > 0:
                value += self.pi[state, action] * self.action_value(state, action)
        return value

    def weights(self, state: int) -> Floats | None:
        return self.pi[state].copy()

    def adopt(self, policy: ArrayLike) -> None:
        """Start from `policy`. Its actions that are not allowed give way to those that are."""
        pi = checked_policy(self.model, policy) * self.allowed
        pi = np.where(pi.any(axis=1, keepdims=True), pi, self.allowed)
        pi[self.stuck] = self.model.legal[self.stuck]
        self.pi = np.ascontiguousarray(pi / pi.sum(axis=1, keepdims=True))


class IterativePolicyEvaluation(PolicySweeper):
    """Iterative policy evaluation (Section 4.1) of `policy`, by default the uniform one.

    V(s) ← Σ_a π(a | s) Σ p(s', r | s, a) [r + γ V(s')]
    """

    def __init__(self, problem: Problem, policy: ArrayLike | None = None, **common: Any) -> None:
        model = mdp_of(problem)
        self.pi = np.ascontiguousarray(
            uniform_policy(model) if policy is None else checked_policy(model, policy)
        )
        super().__init__(model, **common)

    def update(self, state: int) -> None:
        self.values[state] = self.expected_value(state)

    def exact_answer(self) -> Solution:
        return evaluate(self.model, self.pi, gamma=self.gamma)

    def guard_against_loops(self, exact: Solution) -> None:
        """A policy that ends has only one set of values, wherever they start."""

    def considered(self) -> Bools:
        return self.model.legal | (self.pi > 0)


class PolicyIteration(PolicySweeper):
    """Policy iteration (Section 4.3) from `policy`, by default the uniform one.

    V ← v_π, then for each state π(s) ← argmax_a Σ p(s', r | s, a) [r + γ V(s')]

    A sweep opens by evaluating π exactly, and each of its backups improves π in one state and leaves V alone.
    A state keeps its action on a tie. At γ = 1, states in which π is stuck first turn towards the end.
    """

    def __init__(self, problem: Problem, policy: ArrayLike | None = None, **common: Any) -> None:
        super().__init__(problem, **common)
        self.adopt(uniform_policy(self.model) if policy is None else policy)
        self.improvements = 0
        """How many sweeps have changed the policy."""
        self.evaluated, self.slack = self.pi.copy(), 0.0

    def begin_sweep(self) -> None:
        chain = Chain.under(self.dynamics, self.pi * self.allowed)
        if self.gamma == 1 and chain.stuck.any():
            self.pi[chain.stuck] = towards_end(self.dynamics, self.allowed)[chain.stuck]
            chain = Chain.under(self.dynamics, self.pi * self.allowed)
        self.evaluated = self.pi.copy()
        v, horizon = chain.values(self.gamma)
        self.change, self.slack = float(np.abs(v - self.values).max()), tie_slack(v, self.tolerance, horizon)
        self.values[:] = v
        super().begin_sweep()

    def update(self, state: int) -> None:
        q, kept, best = self.look_ahead(state), self.expected_value(state), 0
        for action in range(self.n_actions):
            best = action if q[action] > q[best] else best
        if q[best] > kept + self.slack:
            for action in range(self.n_actions):
                self.pi[state, action] = 1.0 if action == best else 0.0

    def end_sweep(self) -> None:
        self.converged = bool((self.pi == self.evaluated).all())
        self.improvements += not self.converged

    def weights(self, state: int) -> Floats | None:
        return self.evaluated[state].copy()


class ModifiedPolicyIteration(PolicySweeper):
    """Generalised policy iteration (Section 4.6) with `k` sweeps of evaluation for each policy.

    The first of them makes the policy greedy as it goes, so k = 1 is value iteration, and k = ∞ would be
    policy iteration. A given `policy` gets k sweeps before the first improvement.
    """

    def __init__(
        self, problem: Problem, policy: ArrayLike | None = None, *, k: int = 5, **common: Any
    ) -> None:
        self.k = whole_number("k", k, 1, 2**62)
        super().__init__(problem, **common)
        self.adopt(self.greedy if policy is None else policy)
        self.improving = policy is None

    def update(self, state: int) -> None:
        if self.improving:
            q, allowed = self.look_ahead(state), self.allowed[state]
            self.values[state] = best_value(q, allowed)
            for action in range(self.n_actions):
                self.pi[state, action] = greedy_share(q, allowed, action)
        else:
            self.values[state] = self.expected_value(state)

    def weights(self, state: int) -> Floats | None:
        return None if self.improving else super().weights(state)

    def end_sweep(self) -> None:
        # A small Δ under a fixed policy says nothing of the optimum.
        if self.improving:
            super().end_sweep()
        if self.converged:
            self.pi = self.greedy
        self.improving = self.sweeps % self.k == 0
