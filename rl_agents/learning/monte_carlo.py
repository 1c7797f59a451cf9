"""On-policy Monte Carlo (Sections 5.1 to 5.4).

The returns are worked out backwards and then used in the order of time, which matters only to a constant α.
Where a time limit cut the episode, the estimate of the final state stands for the rest.
"""

from typing import Any

from rl_agents.bases.episodes import EpisodeAgent
from rl_agents.bases.prediction import PredictionAgent
from rl_agents.bases.values import ActionValueAgent, QTable, StateValueAgent
from rl_agents.choices import expectation, random_action
from rl_agents.part import flag
from rl_agents.schedules import AVERAGE, Schedule
from rl_agents.spaces import Env
from rl_envs.arrays import Floats


class MonteCarlo(EpisodeAgent):
    """Averages the returns of first visits, unless given a constant `alpha` or `first_visit=False`."""

    first_visit = flag()

    def __init__(
        self, env: Env, *, alpha: float | Schedule = AVERAGE, first_visit: bool = True, **settings: Any
    ) -> None:
        super().__init__(env, alpha=alpha, **settings)
        self.first_visit = first_visit


class MonteCarloPrediction(MonteCarlo, StateValueAgent):
    """Monte Carlo prediction of v (Section 5.1).

    V(S_t) ← V(S_t) + α [G_t − V(S_t)]
    """

    def end_episode(self, final_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.v[final_state]
        self.episode.note_returns(self.gamma, next_value)
        for t in range(self.episode.length):
            state, _, _ = self.episode.step(t)
            if self.is_first_visit(t, state) or not self.first_visit:
                self.move_v(state, self.episode.note(t))


class MonteCarloQ(MonteCarlo, QTable):
    """The update that the methods for action values share. They differ in the policy that they follow."""

    def end_episode(self, final_state: int, terminated: bool) -> None:
        next_value = 0.0 if terminated else self.expected_q(final_state)  # type: ignore[attr-defined]
        self.episode.note_returns(self.gamma, next_value)
        for t in range(self.episode.length):
            state, action, _ = self.episode.step(t)
            if self.is_first_choice(t, state, action) or not self.first_visit:
                self.move_q(state, action, self.episode.note(t))


class MonteCarloQPrediction(MonteCarloQ, PredictionAgent):
    """Monte Carlo prediction of q (Section 5.2).

    Q(S_t, A_t) ← Q(S_t, A_t) + α [G_t − Q(S_t, A_t)]

    Only the actions that the policy takes are estimated, unless `exploring_starts` makes each episode's
    first action a random one.
    """

    exploring_starts = flag()

    def __init__(self, env: Env, *, exploring_starts: bool = False, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.exploring_starts = exploring_starts

    def start_episode(self, state: int) -> None:
        self.episode.clear()
        if self.exploring_starts:
            self.next_action = random_action(self.legal[state], self.rng)

    def expected_q(self, state: int) -> float:
        return expectation(self.q[state], self.pi[state], self.legal[state])

    @property
    def v(self) -> Floats:
        """The value of each state under `policy`."""
        return (self.policy * self.q).sum(axis=1)


class MonteCarloES(MonteCarloQ, ActionValueAgent):
    """Monte Carlo control with exploring starts (Section 5.3).

    Q(S_t, A_t) ← Q(S_t, A_t) + α [G_t − Q(S_t, A_t)]

    Episodes start in any state with any action, and are greedy from there. Where the env cannot start in
    a chosen state, the first action cannot reach every pair, so `epsilon` defaults to 0.1 and not to 0.
    """

    def __init__(self, env: Env, **settings: Any) -> None:
        super().__init__(env, **settings)
        if self.can_start_anywhere and not len(self.starts):
            self.starts = "all"
        if len(self.starts) and settings.get("epsilon") is None and settings.get("exploration") is None:
            self.epsilon = 0.0

    def start_episode(self, state: int) -> None:
        self.episode.clear()
        self.next_action = random_action(self.legal[state], self.rng)


class MonteCarloControl(MonteCarloQ, ActionValueAgent):
    """On-policy Monte Carlo control with an ε-soft policy (Section 5.4).

    Q(S_t, A_t) ← Q(S_t, A_t) + α [G_t − Q(S_t, A_t)]

    With `epsilon=OneOverEpisode()` it is the course's GLIE Monte Carlo control. `OneOverN()` lowers ε by
    each state's own visits, and so keeps exploring the states that are seldom reached.
    """
