"""Off-policy Monte Carlo by importance sampling (Sections 5.5 to 5.9).

Each rule goes backwards through the episode with the book's return G as `target` and its W as `weight`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.bases.control import ControlAgent
from rl_agents.bases.episodes import EpisodeAgent
from rl_agents.bases.prediction import PredictionAgent
from rl_agents.choices import expectation, greedy_share, kept_to, legal_share, sample_legal
from rl_agents.errors import finite
from rl_agents.exploration import Exploration, FixedPolicy
from rl_agents.part import Fitted, flag
from rl_agents.spaces import Env
from rl_agents.tables import check_coverage, pair_table, policy_table, same_shape, state_table
from rl_envs.arrays import Floats


def times(weight: float, ratio: float) -> float:
    """Return the product, held short of infinity: later it would make W/C, or W times 0, NaN."""
    return min(weight * ratio, 1e250)


def _one_estimator(agent: "ImportanceSampling", name: str, value: Any) -> bool:
    chosen = {**vars(agent), name: flag().check(name, value)}
    for other in ("weighted", "discounting_aware"):
        if chosen.get("per_decision") and chosen.get(other):
            raise ValueError(f"per_decision and {other} cannot both be True")
    return chosen[name]


class ImportanceSampling(EpisodeAgent, PredictionAgent):
    """Follows `behaviour`, uniform by default, to estimate the values of `policy`.

    The average is `weighted` by default, and otherwise ordinary. `discounting_aware` (Section 5.8) and
    `per_decision` (Section 5.9) leave out factors of the ratio that add only variance. The second has no
    weighted form.
    """

    first_visit = flag()
    weighted, discounting_aware = Fitted(_one_estimator), Fitted(_one_estimator)
    per_decision = Fitted(_one_estimator)

    def __init__(
        self,
        env: Env,
        *,
        behaviour: ArrayLike | None = None,
        weighted: bool | None = None,
        first_visit: bool = False,
        discounting_aware: bool = False,
        per_decision: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(env, **settings)
        self.b = policy_table(self, "behaviour", behaviour, env)
        check_coverage(self, self.pi, self.b, env)
        self.weighted = not per_decision if weighted is None else weighted
        self.first_visit = first_visit
        self.discounting_aware, self.per_decision = discounting_aware, per_decision

    @property
    def behaviour(self) -> Floats:
        return kept_to(self.b, self.legal)

    def choose(self, state: int) -> int:
        return sample_legal(self.b[state], self.legal[state], self.rng)

    def ratio(self, state: int, action: int) -> float:
        """Return π(A | S) / b(A | S)."""
        legal = self.legal[state]
        chance = legal_share(self.pi[state], legal, action)
        return chance / legal_share(self.b[state], legal, action) if chance > 0 else 0.0

    def step_back(self, reward: float, target: float, weight: float) -> tuple[float, float]:
        """Put `reward` before a return that has this weight. Return the longer return and its weight."""
        if self.per_decision:
            # The later ratios scale only the later rewards.
            return reward + self.gamma * weight * target, 1.0
        if self.discounting_aware and self.gamma < 1:
            # With probability 1 − γ the return ends after this reward, and needs no later ratio.
            going_on = self.gamma * weight
            weight = 1 - self.gamma + going_on
            return reward + going_on / weight * target, weight
        return reward + self.gamma * target, weight


class OffPolicyMonteCarloPrediction(ImportanceSampling):
    """Off-policy Monte Carlo prediction of v (Sections 5.5 and 5.6).

    V(S_t) ← V(S_t) + W/C(S_t) [G_t − V(S_t)], where W = ρ_{t:T−1} and C is the sum of the weights

    Ordinary importance sampling averages W G_t with weights of 1.
    """

    v = same_shape()

    def __init__(self, env: Env, *, initial: ArrayLike = 0.0, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.v = state_table(self, "initial", initial)
        self.c = np.zeros(self.n_states)

    def end_episode(self, final_state: int, terminated: bool) -> None:
        target, weight = 0.0 if terminated else self.v[final_state], 1.0
        for t in range(self.episode.length - 1, -1, -1):
            state, action, reward = self.episode.step(t)
            target, weight = self.step_back(reward, target, weight)
            weight = times(weight, self.ratio(state, action))
            if self.is_first_visit(t, state) or not self.first_visit:
                if self.weighted:
                    self.move_v(state, target, weight)
                else:
                    self.move_v(state, weight * target, 1.0)

    def move_v(self, state: int, target: float, weight: float) -> None:
        if weight > 0:
            self.c[state] += weight
            alpha = weight / self.c[state]
            delta = target - self.v[state]
            self.v[state] = finite(self.v[state] + alpha * delta)


class WeightedQ(EpisodeAgent):
    """A table `q` of weighted averages, with the sums of their weights in `c`."""

    q = same_shape()

    def __init__(self, env: Env, *, initial: ArrayLike = 0.0, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.q = pair_table(self, "initial", initial)
        self.c = np.zeros(self.q.shape)

    def move_q(self, state: int, action: int, target: float, weight: float) -> None:
        if weight > 0:
            self.c[state, action] += weight
            alpha = weight / self.c[state, action]
            delta = target - self.q[state, action]
            self.q[state, action] = finite(self.q[state, action] + alpha * delta)


class OffPolicyMonteCarloQPrediction(ImportanceSampling, WeightedQ):
    """Off-policy Monte Carlo prediction of q (Section 5.6).

    Q(S_t, A_t) ← Q(S_t, A_t) + W/C(S_t, A_t) [G_t − Q(S_t, A_t)], where W = ρ_{t+1:T−1}

    A_t is given, so its own ratio joins the weight only after the update.
    """

    def end_episode(self, final_state: int, terminated: bool) -> None:
        target, weight = 0.0, 1.0
        if not terminated:
            target = expectation(self.q[final_state], self.pi[final_state], self.legal[final_state])
        for t in range(self.episode.length - 1, -1, -1):
            state, action, reward = self.episode.step(t)
            target, weight = self.step_back(reward, target, weight)
            if self.is_first_choice(t, state, action) or not self.first_visit:
                if self.weighted:
                    self.move_q(state, action, target, weight)
                else:
                    self.move_q(state, action, weight * target, 1.0)
            weight = times(weight, self.ratio(state, action))

    @property
    def v(self) -> Floats:
        """The value of each state under `policy`."""
        return (self.policy * self.q).sum(axis=1)


class OffPolicyMonteCarloControl(WeightedQ, ControlAgent):
    """Off-policy Monte Carlo control (Section 5.7).

    Q(S_t, A_t) ← Q(S_t, A_t) + W/C(S_t, A_t) [G_t − Q(S_t, A_t)], where W = ρ_{t+1:T−1} and π is greedy

    It learns only from the greedy tail of an episode, so it never corrects a greedy action that leads round
    in a circle. The book leaves the first values open: unless given `initial`, it keeps a state's untried
    actions below its tried ones, which makes such circles rarer.
    """

    def __init__(self, env: Env, *, initial: ArrayLike | None = None, **settings: Any) -> None:
        super().__init__(env, initial=0.0 if initial is None else initial, **settings)
        self.pessimistic = initial is None

    def end_episode(self, final_state: int, terminated: bool) -> None:
        target, weight = 0.0 if terminated else self.max_q(final_state), 1.0
        for t in range(self.episode.length - 1, -1, -1):
            state, action, reward = self.episode.step(t)
            target = reward + self.gamma * target
            self.move_q(state, action, target, weight)
            if self.pessimistic:
                self.keep_untried_below(state, self.q[state, action])
            pi, b = greedy_share(self.q[state], self.legal[state], action), self.episode.note(t)
            if pi == 0 or b == 0:
                break
            weight = times(weight, pi / b)

    def keep_untried_below(self, state: int, value: float) -> None:
        for action in range(self.n_actions):
            if self.c[state, action] == 0:
                self.q[state, action] = min(self.q[state, action], value - 1)

    def choose(self, state: int) -> int:
        action = self.exploration.choose(self, state)
        self.exploration.fill(self, state, self.probabilities)
        return action

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        # b(A | S) as it was at the choice: ε and the values may change before the episode ends.
        self.episode.set_note(self.episode.length, self.probabilities[action])
        self.record(state, action, reward, next_state, terminated)

    def adopt(self, exploration: Exploration) -> Exploration:
        own = super().adopt(exploration)
        if isinstance(own, FixedPolicy):
            check_coverage(self, self.legal.astype(np.float64), np.asarray(own.table))
        return own
