"""The λ-return and eligibility traces (Chapter 12; the course's lectures 4 and 5)."""

import math
from typing import Any

import numpy as np

from rl_agents.bases.eligibility import TraceAgent, Traces
from rl_agents.bases.episodes import EpisodeAgent
from rl_agents.bases.values import ActionValueAgent, StateValueAgent
from rl_agents.errors import finite
from rl_agents.part import flag, within
from rl_agents.spaces import Env
from rl_envs.arrays import Floats

ROUNDING = 1e-16
"""A weight so small that leaving its term out changes a sum no more than rounding does."""


class LambdaReturn(EpisodeAgent, StateValueAgent):
    """The forward view: at the end of an episode, each state moves towards its λ-return (Section 12.1).

    V(S_t) ← V(S_t) + α [G_t^λ − V(S_t)], where G_t^λ = R_{t+1} + γ [(1 − λ) V(S_{t+1}) + λ G_{t+1}^λ]

    Each λ-return uses the values as updated so far, as in Figure 12.3. With `refresh=False` the values
    are held for the whole episode and the increments are summed, which offline `TDLambda` equals.
    """

    lam = within(0, 1)
    refresh = flag()

    def __init__(
        self, env: Env, *, lam: float = 0.9, refresh: bool = True, horizon: int = 10_000, **settings: Any
    ) -> None:
        super().__init__(env, horizon=horizon, **settings)
        self.lam, self.refresh = lam, refresh

    def end_episode(self, final_state: int, terminated: bool) -> None:
        episode = self.episode
        if not self.refresh:
            for t in range(episode.length):
                episode.set_note(
                    t, self.lambda_return(t, final_state, terminated) - self.v[episode.states[t]]
                )
        for t in range(episode.length):
            state = episode.states[t]
            if self.refresh:
                self.move_v(state, self.lambda_return(t, final_state, terminated))
            else:
                self.move_v(state, self.v[state] + episode.note(t))

    def lambda_return(self, t: int, final_state: int, terminated: bool) -> float:
        episode, end = self.episode, min(self.episode.length, t + self.reach())
        if end < episode.length:
            next_value = self.v[episode.states[end]]
        else:
            next_value = 0.0 if terminated else self.v[final_state]
        target = next_value
        for k in range(end - 1, t - 1, -1):
            target = episode.rewards[k] + self.gamma * ((1 - self.lam) * next_value + self.lam * target)
            next_value = self.v[episode.states[k]]
        return target

    def reach(self) -> int:
        """Return the number of steps after which (γλ)^n is lost in rounding."""
        fading = self.gamma * self.lam
        if fading == 1:
            return self.episode.length
        return 1 if fading == 0 else 1 + int(math.log(ROUNDING) / math.log(fading))


class TDLambda(TraceAgent, StateValueAgent):
    """The backward view of TD(λ) (Section 12.2).

    V ← V + α δ E, where δ = R + γ V(S') − V(S) and E ← γλE + 1[S]

    If `offline`, the increments are summed apart and added when the episode ends.
    """

    offline = flag()

    def __init__(self, env: Env, *, offline: bool = False, cutoff: float = ROUNDING, **settings: Any) -> None:
        super().__init__(env, cutoff=cutoff, **settings)
        self.offline = offline
        self.increments = np.zeros(self.n_states)
        self.visited = Traces(self.n_states)

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.v[next_state]
        delta = reward + self.gamma * next_value - self.v[state]
        self.fade_traces()
        self.mark(state, 1.0)
        self.move_traced(delta)
        self.visited.mark(state, 1.0, True)

    def end_episode(self, final_state: int, terminated: bool) -> None:
        for place in range(self.visited.count):
            state = self.visited.keys[place]
            self.v[state] = finite(self.v[state] + self.increments[state])
            self.increments[state] = 0.0
        self.visited.clear()

    @property
    def traced(self) -> Floats:
        return self.increments if self.offline else self.v


class SarsaLambda(TraceAgent, ActionValueAgent):
    """Sarsa(λ) (Section 12.7).

    Q ← Q + α δ E, where δ = R + γ Q(S', A') − Q(S, A) and E ← γλE + 1[S, A]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.q[next_state, self.choose_next(next_state)]
        delta = reward + self.gamma * next_value - self.q[state, action]
        self.fade_traces()
        self.mark_pair(state, action)
        self.move_traced(delta)


class WatkinsQLambda(TraceAgent, ActionValueAgent):
    """Watkins's Q(λ) (Section 12.10).

    Q ← Q + α δ E, where δ = R + γ max_a Q(S', a) − Q(S, A) and E ← γλE + 1[S, A]

    An action that is not greedy wipes the old traces, and still earns its own.
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.max_q(next_state)
        delta = reward + self.gamma * next_value - self.q[state, action]
        if self.q[state, action] < self.max_q(state):
            self.eligibility.clear()
        self.fade_traces()
        self.mark_pair(state, action)
        self.move_traced(delta)
