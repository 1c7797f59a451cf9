"""`train`: a whole run, in stretches short enough for a progress bar and Ctrl-C."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import gymnasium as gym

from rl_agents.agent import Agent
from rl_agents.training.ledger import History
from rl_agents.training.loops import Player
from rl_agents.training.trainer import Trainer
from rl_envs.checks import whole_number

_STRETCH_SECONDS = 0.1
_BAR_AFTER_SECONDS = 1.0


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
    if episodes is None and steps is None:
        raise TypeError("say how long to train, with episodes= or steps=")
    episodes_left = sys.maxsize if episodes is None else whole_number("episodes", episodes)
    steps_left = sys.maxsize if steps is None else whole_number("steps", steps)
    trainer = Trainer(agent, env, seed=seed)
    if steps is None and trainer.never_ends:
        raise ValueError("no episode of this env ever ends, and it has no time limit: train with steps=")
    fast = compiled is not False and trainer.why_plain is None
    if compiled and not fast:
        raise ValueError(f"this run cannot be compiled: {trainer.why_plain}")

    parts: list[History] = []
    stretch, bar, began = 2048 if fast else 1, None, time.perf_counter()
    with ExitStack() as stack:
        interrupts = stack.enter_context(_deferred_interrupts())
        while not parts or (steps_left and episodes_left and not interrupts):
            before = time.perf_counter()
            part = trainer.advance(min(stretch, steps_left), episodes_left, compiled=fast)
            if isinstance(agent, Agent):
                agent.check_finite()
            parts.append(part)
            steps_left -= part.steps
            episodes_left -= len(part.returns)
            now = time.perf_counter()
            stretch = max(1, int(stretch * min(32.0, _STRETCH_SECONDS / max(now - before, 1e-9))))
            if progress and now - began > _BAR_AFTER_SECONDS:
                total, left, unit = (
                    (steps, steps_left, "steps") if steps else (episodes, episodes_left, "episodes")
                )
                assert total is not None
                if bar is None:
                    bar = stack.enter_context(_bar(type(agent).__name__, total - left, total, unit))
                bar.update(total - left - bar.n)
    if interrupts:
        raise TrainingInterrupted(History.join(parts))
    return History.join(parts)


def _bar(name: str, done: float, total: float, unit: str) -> Any:
    from tqdm import tqdm

    return tqdm(desc=name, initial=done, total=total, unit=f" {unit}", unit_scale=True, leave=False)


@contextmanager
def _deferred_interrupts() -> Iterator[list[int]]:
    """Note Ctrl-C in the yielded list, so that no update is cut in half. A second Ctrl-C acts at once."""
    interrupts: list[int] = []
    in_charge = threading.current_thread() is threading.main_thread()
    if not in_charge or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield interrupts
        return

    def note(number: int, frame: Any) -> None:
        interrupts.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
