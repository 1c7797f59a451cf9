"""n-step bootstrapping (Chapter 7). `episode` holds the steps whose update is still to come."""

from typing import Any

from rl_agents.bases.episodes import WindowAgent
from rl_agents.bases.values import ActionValueAgent, StateValueAgent
from rl_agents.part import at_least
from rl_agents.spaces import Env


class NStep(WindowAgent):
    """Updates a step once `n` rewards have followed it, or the episode is over."""

    n = at_least(1)

    def __init__(self, env: Env, *, n: int = 4, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.n = n


class NStepTD(NStep, StateValueAgent):
    """n-step TD prediction (Section 7.1).

    V(S_t) ← V(S_t) + α [R_{t+1} + … + γ^{n−1} R_{t+n} + γ^n V(S_{t+n}) − V(S_t)]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        self.episode.add(state, action, reward)
        while self.episode.held() >= self.n:
            self.update_oldest(0.0 if terminated else self.v[next_state])

    def end_episode(self, final_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.v[final_state]
        self.episode.note_returns(self.gamma, next_value)
        for t in range(self.episode.first, self.episode.length):
            state, _, _ = self.episode.pop_first()
            self.move_v(state, self.episode.note(t))

    def update_oldest(self, next_value: float) -> None:
        target = self.episode.first_return(self.gamma, next_value)
        state, _, _ = self.episode.pop_first()
        self.move_v(state, target)


class NStepSarsa(NStep, ActionValueAgent):
    """n-step Sarsa (Section 7.2).

    Q(S_t, A_t) ← Q(S_t, A_t) + α [R_{t+1} + … + γ^{n−1} R_{t+n} + γ^n Q(S_{t+n}, A_{t+n}) − Q(S_t, A_t)]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        self.episode.add(state, action, reward)
        next_action = 0 if terminated else self.choose_next(next_state)
        while self.episode.held() >= self.n:
            self.update_oldest(0.0 if terminated else self.q[next_state, next_action])

    def end_episode(self, final_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.q[final_state, self.next_action]
        self.episode.note_returns(self.gamma, next_value)
        for t in range(self.episode.first, self.episode.length):
            state, action, _ = self.episode.pop_first()
            self.move_q(state, action, self.episode.note(t))

    def update_oldest(self, next_value: float) -> None:
        target = self.episode.first_return(self.gamma, next_value)
        state, action, _ = self.episode.pop_first()
        self.move_q(state, action, target)
