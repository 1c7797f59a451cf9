"""What a picture needs to know of an episode, as plain data."""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rl_envs.arrays import Floats, Ints
from rl_envs.model import TabularModel

KEPT_STEPS = 200


class Step(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One moment of an episode. Any part may be left out: `Snapshot()` shows the problem alone."""

    state: int | None = None
    steps: tuple[Step, ...] = ()
    """The latest steps, oldest first, which lead to `state`. A bandit's go back over many episodes."""
    n_steps: int = 0
    total_reward: float = 0.0
    observation: int | None = None
    """What a POMDP's sensor last gave."""
    belief: Floats | None = None
    means: Floats | None = None
    """A bandit's mean rewards now, after any drift."""
    pulls: Ints | None = None
    """How often each arm of a bandit has been pulled."""
    seed: tuple[int, ...] = (0,)
    """Fixes details that the model leaves open, such as which cards made a total."""

    @property
    def last(self) -> Step | None:
        return self.steps[-1] if self.steps else None

    @property
    def ended(self) -> bool:
        return bool(self.steps) and self.steps[-1].terminated


class Record:
    """The episode so far. It draws no random numbers, so keeping one never changes a run."""

    def __init__(self, model: TabularModel) -> None:
        self.pulls = [0] * model.n_actions if model.is_bandit else None
        self.episode = 0
        self.steps: deque[tuple[Any, ...]] = deque(maxlen=KEPT_STEPS)
        self.state: int | None = None
        self.observation: int | None = None
        self.n_steps, self.total_reward = 0, 0.0

    def start_run(self) -> None:
        self.episode = 0
        self.forget()

    def forget(self) -> None:
        self.state = None
        self.steps.clear()
        self.pulls = self.pulls and [0] * len(self.pulls)

    def start_episode(self, state: int | None, observation: int | None) -> None:
        self.episode += 1
        if not self.pulls:
            self.steps.clear()
        self.state, self.observation, self.n_steps, self.total_reward = state, observation, 0, 0.0

    def add(self, step: tuple[int, int, float, int, bool], observation: int) -> None:
        state, action, reward, next_state, _ = step
        if state != self.state:
            self.start_episode(state, None)
        self.steps.append(step)
        self.state, self.observation = next_state, observation
        self.n_steps += 1
        self.total_reward += reward
        if self.pulls and state == 0:
            self.pulls[action] += 1

    def recall(self, state: int | None) -> dict[str, Any]:
        """Return the fields of a `Snapshot`, or none if the env has got to `state` without `step`."""
        if state != self.state:
            return {}
        return {
            "steps": tuple(map(Step._make, self.steps)),
            "n_steps": self.n_steps,
            "total_reward": self.total_reward,
            "observation": self.observation,
            "pulls": None if self.pulls is None else np.array(self.pulls),
        }
