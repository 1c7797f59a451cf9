"""Settings that change as learning goes on: step sizes, ε and temperatures."""

import math
from copy import deepcopy
from typing import Any

from rl_agents.part import Part, Setting, at_least, within
from rl_envs.checks import number


class Schedule(Part):
    """A value that depends on how far learning has come."""

    def at(self, n: int, episode: int) -> float:
        """Return the value now. Both arguments count from 1.

        For a step size, `n` counts the updates of the entry; for exploration, the visits to the state.
        """
        raise NotImplementedError

    def extremes(self) -> tuple[float, ...]:
        """Return the values that bound the schedule, so that a setting can check its range."""
        return (self.at(1, 1),)


class OneOverN(Schedule):
    """1/n, or min(1, scale / n^power). As α it averages samples; as ε it is GLIE in every state."""

    power = within(0, above=True)
    scale = within(0, above=True)

    def __init__(self, power: float = 1.0, scale: float = 1.0) -> None:
        self.power, self.scale = power, scale

    def at(self, n: int, episode: int) -> float:
        return min(1.0, self.scale / (n if self.power == 1.0 else math.pow(n, self.power)))


class OneOverEpisode(Schedule):
    """1/k in episode k, or min(1, scale / k). As ε it is the course's GLIE schedule."""

    scale = within(0, above=True)

    def __init__(self, scale: float = 1.0) -> None:
        self.scale = scale

    def at(self, n: int, episode: int) -> float:
        return min(1.0, self.scale / episode)


class Decay(Schedule):
    """A value that moves from `start` to `end` as the episodes go by."""

    start = within()
    end = within()

    def extremes(self) -> tuple[float, ...]:
        return self.start, self.end


class LinearDecay(Decay):
    """Moves from `start` to `end` in a straight line over `episodes` episodes, and stays there."""

    episodes = at_least(1)

    def __init__(self, start: float, end: float, episodes: int) -> None:
        self.start, self.end, self.episodes = start, end, episodes

    def at(self, n: int, episode: int) -> float:
        return self.end + (self.start - self.end) * max(0.0, 1 - (episode - 1) / self.episodes)


class ExponentialDecay(Decay):
    """Begins at `start`, and halves its distance from `end` every `half_life` episodes."""

    half_life = within(0, above=True)

    def __init__(self, start: float, end: float, half_life: float) -> None:
        self.start, self.end, self.half_life = start, end, half_life

    def at(self, n: int, episode: int) -> float:
        return self.end + (self.start - self.end) * math.exp(math.log(0.5) * (episode - 1) / self.half_life)


AVERAGE = OneOverN()
"""The step size that makes each value the plain average of its targets."""


def current(setting: float | Schedule, n: int, episode: int) -> float:
    """Return the present value of a constant or a schedule."""
    return setting.at(n, episode) if isinstance(setting, Schedule) else setting


def scheduled(low: float, high: float = math.inf, *, above: bool = False) -> Setting:
    """Return a setting that holds a float in the range, or its own copy of a schedule that stays in it."""

    def check(name: str, value: Any) -> float | Schedule:
        if not isinstance(value, Schedule):
            return number(name, value, low, high, above=above)
        for extreme in value.extremes():
            number(name, extreme, low, high, above=above)
        return deepcopy(value)

    return Setting(check)
