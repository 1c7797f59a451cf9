"""One-step temporal-difference prediction (Chapter 6)."""

from rl_agents.bases.values import StateValueAgent


class TD0(StateValueAgent):
    """Tabular TD(0) (Section 6.1).

    V(S) ← V(S) + α [R + γ V(S') − V(S)]
    """

    def update(self, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.v[next_state]
        self.move_v(state, reward + self.gamma * next_value)
