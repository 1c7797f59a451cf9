"""One run of an agent on an env, advanced a stretch at a time."""

import sys
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents.agent import NO_ACTION, Agent
from rl_agents.errors import MismatchError, NotCompiledWarning
from rl_agents.spaces import action_numbering, facts_of, known_model
from rl_agents.training import bookmark
from rl_agents.training.coupling import Coupling
from rl_agents.training.ledger import History, Ledger
from rl_agents.training.loops import EnvLoop, ModelLoop, Player
from rl_envs import TabularEnv
from rl_envs.checks import whole_number

_STRETCH_SECONDS = 0.1


@dataclass
class Precedent:
    """What one run finds out, and like runs need not."""

    pace: int = 0
    """The steps in one of `stretches`. It adapts to the clock."""
    compiles: bool = False


class Trainer:
    """A run that `advance` moves on. However it is cut into stretches, compiled or not, it is the same run.

    `seed` seeds the env's first reset. Without one, the run goes on from where the agent last stopped.
    """

    def __init__(
        self, agent: Player, env: gym.Env[Any, Any], *, seed: int | None = None, like: Precedent | None = None
    ) -> None:
        action_numbering(env)
        if isinstance(agent, type) or not (hasattr(agent, "reset") and hasattr(agent, "step")):
            raise TypeError(f"agent must be an agent made for the env, such as QLearning(env), got {agent!r}")
        self.agent, self.env = agent, env
        self._seed = None if seed is None else whole_number("seed", seed)
        model = known_model(env)
        self._coupling = Coupling(env, model) if model else None
        self._ledger = _ledger_for(env)
        self._env_loop = EnvLoop(agent, env, self._ledger)
        self._model_loop: ModelLoop
        self._started = False
        self._known = like or Precedent()
        if isinstance(agent, Agent):
            agent.check_fits(env)
            if model and model.sensor and len(agent.starts):
                raise MismatchError(
                    "the agent has its own starts, but the states of a POMDP are hidden from it"
                )
            if model:
                agent.legal, agent.terminal, _ = facts_of(env, model, agent.n_states, agent.n_actions)
                if agent.terminal[agent.starts].any():
                    raise MismatchError("one of the agent's starts is a terminal state of this env")

    def budget(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        """Return a user's limits on a run, checked, with a missing one out of reach."""
        if episodes is None and steps is None:
            raise TypeError("say how long to train, with episodes= or steps=")
        tie = self._coupling
        if steps is None and tie and not tie.clocks and not tie.model.ends.any():
            raise ValueError("no episode of this env ever ends, and it has no time limit: train with steps=")
        return (
            sys.maxsize if steps is None else whole_number("steps", steps),
            sys.maxsize if episodes is None else whole_number("episodes", episodes),
        )

    @cached_property
    def why_plain(self) -> str | None:
        """Why this run cannot take the compiled loop, or None. Asking compiles it."""
        agent = self.agent
        if not isinstance(agent, Agent):
            return f"{type(agent).__name__} is not a subclass of Agent"
        if self._coupling is None:
            return (
                "the env has no known model, or has a wrapper or its own step or reset, which may change it"
            )
        if obstacle := self._coupling.obstacle():
            return obstacle
        self._model_loop = ModelLoop(agent, self._coupling.make_world(len(agent.starts) > 0), self._ledger)
        reason = None if self._known.compiles else _why_not_compiled(self._model_loop)
        self._known.compiles = reason is None
        if reason:
            message = f"{type(agent).__name__} runs in the plain Python loop, which is much slower: {reason}"
            warnings.warn(message, NotCompiledWarning, stacklevel=4)
        return reason

    def advance(self, steps: int, episodes: int | None = None, *, compiled: bool = True) -> History:
        """Take `steps` steps, or fewer if `episodes` episodes end first, and return that stretch.

        It is compiled where that is possible and asked for. Ctrl-C waits for a compiled stretch.
        """
        steps = whole_number("steps", steps)
        self._ledger.open(steps, steps if episodes is None else whole_number("episodes", episodes))
        compiled = compiled and self.why_plain is None
        if self._ledger.is_open():
            if not self._started:
                self._start()
            if compiled:
                self._run_compiled()
            else:
                self._env_loop.run()
            if isinstance(self.agent, Agent):
                self.agent.bookmark = bookmark.mark(self.env, self._coupling, self._ledger, self.agent.steps)
        return self._ledger.close(compiled)

    def stretches(self, steps: int, episodes: int, *, compiled: bool = True) -> Iterator[History]:
        """Do as `advance` does, but yield about every tenth of a second, and at least once."""
        compiled = compiled and self.why_plain is None
        pace = self._known.pace or (2048 if compiled else 1)
        while True:
            began = time.perf_counter()
            part = self.advance(min(pace, steps), episodes, compiled=compiled)
            if isinstance(self.agent, Agent):
                self.agent.check_finite()
            if part.steps == pace:
                seconds = max(time.perf_counter() - began, 1e-9)
                pace = self._known.pace = max(1, int(pace * min(32.0, _STRETCH_SECONDS / seconds)))
            yield part
            steps, episodes = steps - part.steps, episodes - len(part.returns)
            if not (steps and episodes):
                return

    def _start(self) -> None:
        agent, self._started = self.agent, True
        if self._seed is None and isinstance(agent, Agent) and agent.bookmark:
            goes_on = bookmark.resume(agent.bookmark, self.env, self._coupling, self._ledger, agent.steps)
            if goes_on and agent.action != NO_ACTION:
                self._env_loop.action = agent.action
                return
        self._env_loop.begin_episode(self._seed)

    def _run_compiled(self) -> None:
        from rl_agents.compiler import call_compiled

        assert self._coupling is not None
        agent, world = self._model_loop.agent, self._model_loop.world
        world.rng = self.env.np_random
        world.state, world.elapsed = self._coupling.position
        while self._ledger.is_open():
            if agent.needs_room():
                agent.make_room()
            call_compiled(self._model_loop)
        self._coupling.position = world.state, world.elapsed
        self._env_loop.action = None if agent.action == NO_ACTION else agent.action


def _ledger_for(env: gym.Env[Any, Any]) -> Ledger:
    inner = env.unwrapped
    if isinstance(inner, TabularEnv) and inner.model.is_bandit:
        return Ledger(inner.mean_rewards[: inner.model.n_actions], inner.model.legal[0])
    return Ledger(np.zeros(0), np.zeros(0, dtype=bool))


def _why_not_compiled(loop: ModelLoop) -> str | None:
    from rl_agents.compiler import CompileError, compile_method

    for method in ("reset", "step", "observe", "start_options"):
        if getattr(getattr(loop.agent, method), "__func__", None) is not getattr(Agent, method):
            return f"it has its own {method}, where the compiled loop calls only the hooks such as update"
    try:
        compile_method(loop)
    except CompileError as error:
        return str(error)
    return None
