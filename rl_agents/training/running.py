"""`train`: a whole run, in stretches short enough for a progress bar and Ctrl-C."""

from typing import Any

import gymnasium as gym

from rl_agents.interrupts import deferred_interrupts
from rl_agents.training.ledger import History
from rl_agents.training.loops import Player
from rl_agents.training.progress import Progress
from rl_agents.training.trainer import Trainer


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped `train` between two steps. The agent keeps what it learned; see `history`."""

    def __init__(self, history: History) -> None:
        super().__init__(f"stopped after {history.steps:,} steps; the agent keeps what it learned")
        self.history = history


def train(
    agent: Player,
    env: gym.Env[Any, Any],
    *,
    episodes: int | None = None,
    steps: int | None = None,
    seed: int | None = None,
    compiled: bool | None = None,
    progress: bool = True,
) -> History:
    """Run `agent` on `env` until `episodes` episodes have ended or `steps` steps are taken.

    The result is that of the hand-written loop, bit for bit. `seed` seeds the env's first reset; without
    one, training goes on from where this agent last stopped. The loop is compiled wherever the env has a
    known model: `compiled=True` insists on that, and `compiled=False` keeps to Python, as for a debugger.
    """
    trainer = Trainer(agent, env, seed=seed)
    steps_left, episodes_left = trainer.budget(steps, episodes)
    fast = compiled is not False and trainer.why_plain is None
    if compiled and not fast:
        raise ValueError(f"this run cannot be compiled: {trainer.why_plain}")

    parts: list[History] = []
    total, unit = (steps_left, "steps") if episodes is None else (episodes_left, "episodes")
    with deferred_interrupts() as interrupts, Progress(type(agent).__name__, total, unit, progress) as bar:
        for part in trainer.stretches(steps_left, episodes_left, compiled=fast):
            parts.append(part)
            bar.add(part.steps if episodes is None else len(part.returns))
            if interrupts:
                break
    if interrupts:
        raise TrainingInterrupted(History.join(parts))
    return History.join(parts)
