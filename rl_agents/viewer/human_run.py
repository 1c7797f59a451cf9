"""A person's moves, and an agent that learns from them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from rl_agents.errors import MismatchError
from rl_agents.learning import (
    Agent,
    OffPolicyMonteCarloControl,
    OffPolicyMonteCarloPrediction,
    OffPolicyMonteCarloQPrediction,
    PredictionAgent,
)
from rl_agents.planning import MCTS
from rl_agents.spaces import Env
from rl_agents.training import History, Trainer
from rl_agents.viewer.agent_run import AgentRun
from rl_agents.viewer.curves import NO_EPISODES
from rl_agents.viewer.equations import Equation
from rl_agents.viewer.follower import Follower
from rl_agents.viewer.lineup import Entry
from rl_agents.viewer.probe import Moment, probing
from rl_agents.viewer.run import Setup
from rl_agents.viewer.scores import Score
from rl_agents.viewer.tables import Tables
from rl_envs.arrays import Bools

_SAMPLERS = (OffPolicyMonteCarloControl, OffPolicyMonteCarloPrediction, OffPolicyMonteCarloQPrediction)


class HumanRun(AgentRun):
    """`method` is None if nobody learns."""

    has_ended: bool
    legal: Bools
    _first_action: int
    _waiting: Any
    """The result of the last step, while the rule waits for the player's next action."""

    def __init__(self, setup: Setup, entry: Entry, env: Env, method: Any) -> None:
        super().__init__(setup, entry, env, method)
        if method is not None and (not isinstance(method, Agent) or isinstance(method, MCTS | Follower)):
            raise MismatchError(f"{entry.title} does not learn from moves; try q-learning, sarsa or td0")
        if isinstance(method, _SAMPLERS):
            raise MismatchError(f"{entry.title} needs the probability of each move, and yours are not known")
        self.chosen = 0
        """The action under the cursor."""
        self._enter(setup.seed)

    def take(self, action: int) -> None:
        """Make a move, or after the end of an episode begin the next."""
        if self.has_ended:
            self._begin(None)
            if not self.stage.is_bandit:
                return
        if not self.legal[action]:
            return
        self.chosen, moment = action, None
        if self._waiting:
            moment = self._teach(self._waiting, action)
        elif self.method and not self._rewards:
            with self.guarded():
                self.method.reset(*self._start)
        if self.method:
            self.method.action = action
        result = self.env.step(action + self.stage.first_action)
        self._rewards.append(float(result[1]))
        self._first_action = action if len(self._rewards) == 1 else self._first_action
        self.has_ended = bool(result[2] or result[3])
        self._note_mask(result[4])
        self._waiting = result if self.method and _looks_ahead(self.method) and not self.has_ended else None
        if self.method and not self._waiting:
            moment = self._teach(result, None)
        self.record(self._last_step(), moment)

    def move_cursor(self, jump: int) -> None:
        legal = np.flatnonzero(self.legal)
        self.chosen = int(legal[(legal.searchsorted(self.chosen) + jump) % len(legal)])

    def equation(self) -> Equation:
        if self._waiting and not self.moment:
            return Equation("no update yet: it needs your next action, A'")
        return super().equation()

    def read(self, model: Any) -> Tables:
        tables = super().read(model)
        # It predicts the player's own policy, of which there is no table.
        return replace(tables, policy=None, predicted=None) if self._predicts else tables

    @property
    def score(self) -> Score:
        return replace(super().score, truth=None, error=math.nan) if self._predicts else super().score

    def setting(self, name: str) -> Any:
        return None if name == "epsilon" else super().setting(name)

    def follow_edit(self) -> None:
        super().follow_edit()
        self._enter(self.fresh_seed())

    @property
    def _predicts(self) -> bool:
        return isinstance(self.method, PredictionAgent)

    def _enter(self, seed: int | None) -> None:
        if self.method:
            # This checks that the agent fits, and tells it the masks and the terminal states.
            Trainer(self.method, self.env)
        self._begin(seed)

    def _begin(self, seed: int | None) -> None:
        self._start = self.env.reset(seed=seed)
        self._rewards: list[float] = []
        self._waiting = None
        self._first_action, self.has_ended = 0, False
        self._note_mask(self._start[1])

    def _note_mask(self, info: dict[str, Any]) -> None:
        everything = np.ones(len(self.stage.action_names), dtype=bool)
        mask = None if self.has_ended else info.get("action_mask")
        self.legal = everything if mask is None else np.asarray(mask, dtype=bool)
        if not self.legal[self.chosen]:
            legal = np.flatnonzero(self.legal)
            self.chosen = int(legal[np.abs(legal - self.chosen).argmin()])

    def _teach(self, result: Any, next_action: int | None) -> Moment | None:
        """Show the agent a step. If it asks for the next action, it gets the player's."""
        if self.fault:
            return None
        if next_action is not None:
            self.method.choose = lambda state: next_action
        try:
            with self.guarded(), probing(self.method) as moment:
                self.method.step(*result)
        finally:
            vars(self.method).pop("choose", None)
        return moment

    def _last_step(self) -> History:
        step, rewards = replace(NO_EPISODES, steps=1), self._rewards
        if not self.has_ended:
            return step
        returns, lengths = np.array([sum(rewards)]), np.array([len(rewards)])
        return replace(step, returns=returns, lengths=lengths, first_actions=np.array([self._first_action]))


def _looks_ahead(agent: Agent) -> bool:
    """Return whether the rule uses A', as Sarsa's does, so that it must wait for the player's next move."""
    methods = (each for cls in type(agent).__mro__ for each in vars(cls).values())
    return any("choose_next" in each.__code__.co_names for each in methods if hasattr(each, "__code__"))
