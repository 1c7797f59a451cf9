"""An agent that trains by itself: in plain Python to be followed, and compiled once that is too slow."""

import math
import sys
import time
from dataclasses import replace
from typing import Any

from rl_agents.learning import Agent, Schedule
from rl_agents.planning import MCTS, BeliefAgent
from rl_agents.spaces import Env
from rl_agents.training import Trainer
from rl_agents.viewer import pace
from rl_agents.viewer.agent_run import AgentRun
from rl_agents.viewer.lineup import Entry
from rl_agents.viewer.probe import probing
from rl_agents.viewer.run import Setup
from rl_envs.snapshot import Snapshot

_LONGEST_STRETCH = 0.05
_SLOW_STEP = 0.005
_WORTH_COMPILING = 0.25
"""The share of the time that plain steps may take."""
_PAIRS_IF_UNKNOWN = 200


class LearnerRun(AgentRun):
    def __init__(self, setup: Setup, entry: Entry, env: Env, method: Any) -> None:
        super().__init__(setup, entry, env, method)
        self._new_trainer(setup.seed)
        if self.is_limited:
            self.trainer.budget(setup.steps, setup.episodes)
        # Seconds a step and the largest stretch yet, plain and compiled.
        self._costs, self._stretches = [0.0, 0.0], [1, 1]
        self._story_began = 0
        self._rate = 0.0
        model = self.stage.model
        pairs = int(model.legal[~model.terminal].sum()) if model else _PAIRS_IF_UNKNOWN
        self._lesson = pace.lesson_length(pairs)

    @property
    def story_length(self) -> float:
        """How many steps the story lasts: as many as the limits allow, or enough to learn something."""
        if not self.is_limited:
            return self._lesson
        by_episodes = self.episode_limit * (self.steps + 1) / (self.episodes + 0.5)
        return max(min(self.step_limit, by_episodes), self.steps + 1)

    def story_speed(self) -> float:
        return pace.story_speed(self.steps - self._story_began, self.story_length)

    def has_told_story(self) -> bool:
        return self.is_over or self.steps - self._story_began >= self.story_length

    def expect(self, rate: float) -> None:
        """Begin to compile if plain Python cannot keep up this many steps a second."""
        if self._compilation is None and (rate == math.inf or self._costs[0] * rate > _WORTH_COMPILING):
            trainer = self.trainer
            self._compilation = self.setup.background.submit("compiler", lambda: trainer.why_plain)
        self._rate = rate

    def advance(self, count: float, deadline: float) -> None:
        end = min(self.steps + count, self.step_limit)
        if self.is_compiling and self._costs[0] > _LONGEST_STRETCH:
            return
        # The last step is always taken alone, so that its numbers are there if the user pauses.
        while self.steps < end and not self.is_over:
            time_left = deadline - time.perf_counter()
            if self.steps + 1 >= end or self.episodes + 1 >= self.episode_limit or time_left <= 0:
                self.step()
                if time_left <= 0:
                    break
            else:
                self._stretch(end - 1 - self.steps, min(time_left, _LONGEST_STRETCH))
                self.expect(self._rate)

    def step(self) -> None:
        if isinstance(self.method, MCTS | BeliefAgent):
            # A search has no update to show, and would crawl under the probe.
            return self._stretch(1, math.inf, 1)
        with self.guarded():
            with probing(self.method) as moment:
                part = self.trainer.advance(1, compiled=False)
            self.record(part, moment)
            if isinstance(self.method, Agent):
                self.method.check_finite()

    def snapshot(self) -> Snapshot:
        snapshot = super().snapshot()
        # The env does not see compiled steps, so its own counts would fall short.
        if self.stage.is_bandit and (visits := self.tables().visits) is not None and visits.ndim == 2:
            return replace(snapshot, pulls=visits[0])
        if self.steps and (bookmark := getattr(self.method, "bookmark", None)):
            return replace(snapshot, total_reward=bookmark.episode[0], n_steps=bookmark.episode[1])
        return snapshot

    def steer(self, name: str, value: float) -> None:
        was_scheduled = isinstance(self.setting(name), Schedule)
        super().steer(name, value)
        if was_scheduled and self._compilation:
            # A constant compiles to other code, which must be waited for in the background again.
            self._new_trainer(None if self.steps else self.setup.seed)

    def follow_edit(self) -> None:
        super().follow_edit()
        if isinstance(self.method, MCTS):
            self.method = self.entry.make(self.env, self.setup.seed)
        self._new_trainer(self.fresh_seed())
        self._story_began = 0 if self.is_limited else self.steps

    def _new_trainer(self, seed: int | None) -> None:
        self.trainer = Trainer(self.method, self.env, seed=seed)
        self._compilation = None

    def _stretch(self, most: float, seconds: float, episodes: int | None = None) -> None:
        is_ready = self._compilation is not None and not self.is_compiling and self.why_plain is None
        plain_cost = self._costs[0]
        compiled = is_ready and (plain_cost > _SLOW_STEP or most > 1_000 or plain_cost * most > _SLOW_STEP)
        affordable = seconds / max(self._costs[compiled], 1e-9)
        steps = max(int(min(most, affordable, 8 * self._stretches[compiled])), 1)
        episodes = episodes or int(min(self.episode_limit - self.episodes - 1, sys.maxsize))
        with self.guarded():
            began = time.perf_counter()
            part = self.trainer.advance(steps, episodes, compiled=compiled)
            cost = (time.perf_counter() - began) / part.steps
            # A short stretch is mostly overhead, and says little of the cost of a step.
            if part.steps >= 8 or (cost > _SLOW_STEP and self.steps):
                self._costs[compiled] = cost
            self._stretches[compiled] = max(self._stretches[compiled], part.steps)
            self.record(part)
            if isinstance(self.method, Agent) and self.steps >= self.step_limit:
                self.method.check_finite()
