"""The base of agents that estimate the values of a given policy."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from rl_agents.agent import Agent
from rl_agents.choices import kept_to, sample_legal
from rl_agents.errors import CoverageError
from rl_agents.spaces import Env, describe
from rl_agents.tables import policy_table
from rl_envs.arrays import Bools, Floats
from rl_envs.checks import number, whole_number


class PredictionAgent(Agent):
    """Follows `policy`, given as (S, A) probabilities or (S,) actions. By default it is uniform."""

    def __init__(self, env: Env, *, policy: ArrayLike | None = None, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.pi = policy_table(self, "policy", policy, env)

    @property
    def policy(self) -> Floats:
        """The policy that is evaluated."""
        return kept_to(self.pi, self.legal)

    def policy_in(self, state: int, legal: Bools) -> Floats:
        return kept_to(self.pi[state], legal)

    def choose(self, state: int) -> int:
        return sample_legal(self.pi[state], self.legal[state], self.rng)

    def learn_from(self, episodes: Iterable[Iterable[Any]]) -> None:
        """Learn from recorded episodes of the behaviour policy, each a list of (state, action, reward).

        An episode terminates after its last step, unless a last item (state,) tells where it was cut short.
        All are checked before any is learned from.
        """
        behaviour, checked = self.behaviour, []
        for count, episode in enumerate(episodes):
            try:
                checked.append(self._read(episode, behaviour))
            except (TypeError, ValueError) as error:
                raise type(error)(f"in recorded episode {count}: {error}") from None
        for states, actions, rewards in checked:
            self.begin(states[0])
            for t, reward in enumerate(rewards, start=1):
                self.action, last, cut = actions[t - 1], t == len(rewards), len(states) > len(rewards)
                if self.needs_room():
                    self.make_room()
                self.advance(reward, states[min(t, len(states) - 1)], last and not cut, last and cut)

    def _read(self, episode: Iterable[Any], behaviour: Floats) -> tuple[list[int], list[int], list[float]]:
        steps = [tuple(step) for step in episode]
        final = [self.state_of(steps.pop()[0])] if steps and len(steps[-1]) == 1 else []
        if not steps or any(len(step) != 3 for step in steps):
            raise ValueError("there must be one or more steps, each (state, action, reward)")
        first = self.actions.firsts[0]
        states = [self.state_of(step[0]) for step in steps]
        actions = [
            whole_number("action", step[1], first, first + self.n_actions - 1) - first for step in steps
        ]
        for state, action in zip(states, actions, strict=True):
            if self.terminal[state]:
                raise ValueError(f"no step can be taken from {describe(None, state)}, which is terminal")
            if behaviour[state, action] == 0:
                raise CoverageError(f"the behaviour policy never takes {describe(None, state, action)}")
        return states + final, actions, [number("reward", step[2]) for step in steps]
