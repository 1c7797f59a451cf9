"""Settings that change as learning goes on: step sizes, ε and temperatures."""

import math
from typing import Any

from rl_agents.part import Part, Setting, within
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


def current(setting: float | Schedule, n: int, episode: int) -> float:
    """Return the present value of a constant or a schedule."""
    return setting.at(n, episode) if isinstance(setting, Schedule) else setting


def scheduled(low: float, high: float = math.inf, *, above: bool = False) -> Setting:
    """Return a setting that holds a float in the range, or a schedule that stays in it."""

    def check(name: str, value: Any) -> float | Schedule:
        if not isinstance(value, Schedule):
            return number(name, value, low, high, above=above)
        for extreme in value.extremes():
            number(name, extreme, low, high, above=above)
        return value

    return Setting(check)
