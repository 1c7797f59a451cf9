"""Dynamic programming by sweeps through the states (Chapter 4)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.planning.bellman import tie_slack
from rl_agents.planning.chain import Chain
from rl_agents.planning.ending import towards_end
from rl_agents.planning.evaluation import evaluate
from rl_agents.planning.inputs import Problem, checked_policy, mdp_of, uniform_policy
from rl_agents.planning.planner import Planner
from rl_agents.planning.solution import Solution
from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.checks import whole_number


class Sweeper(Planner):
    """Backs up the states in order. Backups read the last sweep's values, or the newest if `in_place`."""

    def __init__(self, problem: Problem, *, in_place: bool = False, **common: Any) -> None:
        super().__init__(problem, **common)
        self.in_place = in_place
        self.previous = self.values

    def begin_sweep(self) -> None:
        self.previous = self.values.copy()

    def source(self) -> Floats:
        return self.values if self.in_place else self.previous

    def advance(self, count: int) -> None:
        if self.in_place:
            return super().advance(count)
        states = self.states[self.position :][:count]
        self.values[states] = self.target(self.lookahead_all(self.previous)[states], states)
        self.backups += count


class ValueIteration(Sweeper):
    """Value iteration (Section 4.4).

    V(s) ← max_a Σ p(s', r | s, a) [r + γ V(s')]
    """

    def target(self, q: Floats, states: int | Ints) -> Floats:
        return q.max(axis=-1)


class PolicySweeper(Sweeper):
    """Holds a policy `pi`, and averages its backups over it."""

    pi: Floats

    @property
    def policy(self) -> Floats:
        return self.pi.copy()

    def target(self, q: Floats, states: int | Ints) -> Floats:
        pi = self.pi[states]
        return np.vecdot(pi, np.where(pi > 0, q, 0.0))

    def weights(self, state: int) -> Floats | None:
        return self.pi[state].copy()

    def adopt(self, policy: ArrayLike) -> None:
        """Start from `policy`. Its actions that are not allowed give way to those that are."""
        pi = checked_policy(self.model, policy) * self.allowed
        pi = np.where(pi.any(axis=1, keepdims=True), pi, self.allowed)
        pi[self.stuck] = self.model.legal[self.stuck]
        self.pi = pi / pi.sum(axis=1, keepdims=True)


class IterativePolicyEvaluation(PolicySweeper):
    """Iterative policy evaluation (Section 4.1) of `policy`, by default the uniform one.

    V(s) ← Σ_a π(a | s) Σ p(s', r | s, a) [r + γ V(s')]
    """

    def __init__(self, problem: Problem, policy: ArrayLike | None = None, **common: Any) -> None:
        model = mdp_of(problem)
        self.pi = uniform_policy(model) if policy is None else checked_policy(model, policy)
        super().__init__(model, **common)

    def end_sweep(self) -> None:
        new = self.target(self.lookahead_all(self.values)[self.states], self.states)
        self.converged = self.is_near(np.abs(new - self.values[self.states]))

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

    def begin_sweep(self) -> None:
        chain = Chain.under(self.dynamics, self.pi * self.allowed)
        if self.gamma == 1 and chain.stuck.any():
            self.pi[chain.stuck] = towards_end(self.dynamics, self.allowed)[chain.stuck]
            chain = Chain.under(self.dynamics, self.pi * self.allowed)
        self.evaluated = self.pi.copy()
        self.values, horizon = chain.values(self.gamma)
        self.slack = tie_slack(self.values, self.tolerance, horizon)
        super().begin_sweep()

    def target(self, q: Floats, states: int | Ints) -> Floats:
        improves = q.max(axis=-1) > super().target(q, states) + self.slack
        best = np.arange(self.model.n_actions) == q.argmax(axis=-1, keepdims=True)
        self.pi[states] = np.where(improves[..., None], best, self.pi[states])
        return self.values[states]

    def end_sweep(self) -> None:
        self.converged = bool((self.pi == self.evaluated).all())
        self.improvements += not self.converged

    def weights(self, state: int) -> Floats | None:
        return self.evaluated[state].copy()


class ModifiedPolicyIteration(PolicySweeper):
    """Generalised policy iteration (Section 4.6) with `k` sweeps of evaluation between improvements.

    k = 1 is value iteration, and k = ∞ would be policy iteration. `policy` defaults to the greedy one.
    """

    def __init__(
        self, problem: Problem, policy: ArrayLike | None = None, *, k: int = 5, **common: Any
    ) -> None:
        self.k = whole_number("k", k, 1)
        super().__init__(problem, **common)
        self.adopt(self.greedy if policy is None else policy)

    def end_sweep(self) -> None:
        super().end_sweep()
        if self.sweeps % self.k == 0 or self.converged:
            self.pi = self.greedy
