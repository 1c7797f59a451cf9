"""A run with an agent in it, whoever chooses the actions."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rl_agents.learning import Agent, Schedule
from rl_agents.planning import BeliefAgent
from rl_agents.spaces import Env
from rl_agents.training import History
from rl_agents.viewer.equations import Equation, of_update
from rl_agents.viewer.lineup import Entry
from rl_agents.viewer.probe import Moment
from rl_agents.viewer.run import Run, Setup
from rl_envs.snapshot import Snapshot


class AgentRun(Run):
    def __init__(self, setup: Setup, entry: Entry, env: Env, method: Any) -> None:
        super().__init__(setup, entry, env, method)
        self.moment: Moment | None = None
        self.which = 0
        if isinstance(method, Agent):
            self.earlier = method.episodes, method.steps

    @cached_property
    def expectation(self) -> float:
        """The return that a plan on beliefs expects."""
        return self.method.start_value

    @property
    def position(self) -> tuple[int, str]:
        if self.stage.is_bandit:
            return self.steps, "pull"
        return (self.steps, "step") if self.stage.is_endless else super().position

    def record(self, part: History, moment: Moment | None = None) -> None:
        self.curves["return"].add(self.episodes + 1, part.returns)
        self.log.add(part)
        self.steps += part.steps
        self.episodes += len(part.returns)
        self.moment, self.which = moment, 0
        self.has_more_updates = moment is not None and len(moment.moves) > 1
        self.changed()

    def equation(self) -> Equation:
        return of_update(self.stage, self.method, self.moment, self.which) if self.moment else Equation()

    def browse(self) -> None:
        if self.moment and self.moment.moves:
            self.which = (self.which + 1) % len(self.moment.moves)

    def snapshot(self) -> Snapshot:
        snapshot, model = super().snapshot(), self.stage.model
        belief = getattr(self.method, "belief", None)
        if snapshot.belief is None and model and getattr(belief, "shape", None) == (model.n_states,):
            return replace(snapshot, belief=belief)
        return snapshot

    def setting(self, name: str) -> Any:
        value = getattr(self.method, name, None)
        # A plan on beliefs was made for one γ, and on a bandit γ changes nothing.
        is_live = not (isinstance(self.method, BeliefAgent) or (name == "gamma" and self.stage.is_bandit))
        return value if is_live and isinstance(value, int | float | Schedule) else None

    def steer(self, name: str, value: float) -> None:
        setattr(self.method, name, value)
        self.changed()

    def follow_edit(self) -> None:
        self.env = self.stage.new_env()
        self.moment = None
        self.rescore()
        if isinstance(agent := self.method, Agent) and self.stage.model and self._own_starts:
            # A new wall is no place to start. An agent that started anywhere starts in opened cells too.
            starts, agent.terminal = self._own_starts, self.stage.model.terminal
            agent.starts = starts if starts == "all" else [s for s in starts if not agent.terminal[s]] or None

    @cached_property
    def _own_starts(self) -> Any:
        """The agent's starts before the first edit."""
        starts = self.method.starts
        return "all" if np.array_equal(starts, np.flatnonzero(~self.method.terminal)) else starts.tolist()

    def fresh_seed(self) -> int | None:
        """Return a seed for an edited env, so that the same clicks give the same run."""
        return None if self.setup.seed is None else self.setup.seed + self.steps
