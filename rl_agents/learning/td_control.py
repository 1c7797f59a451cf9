"""One-step temporal-difference control (Chapter 6). The rules differ only in the next state's value."""

from rl_agents.values import ActionValueAgent


class Sarsa(ActionValueAgent):
    """On-policy TD control (Section 6.4).

    Q(S, A) ← Q(S, A) + α [R + γ Q(S', A') − Q(S, A)]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.q[next_state, self.choose_next(next_state)]
        self.move_q(state, action, reward + self.gamma * next_value)


class QLearning(ActionValueAgent):
    """Off-policy TD control (Section 6.5).

    Q(S, A) ← Q(S, A) + α [R + γ max_a Q(S', a) − Q(S, A)]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.max_q(next_state)
        self.move_q(state, action, reward + self.gamma * next_value)
