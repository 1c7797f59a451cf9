"""How fast a run goes, in steps or backups a second."""

import math

from rl_envs.checks import number

SPEEDS = (1.0, 2.0, 5.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 1e5, 1e6, math.inf)
READABLE = 10.0
"""Up to this speed the numbers of each update are shown."""
_LESSON_SECONDS = 6
_LONGEST_LESSON = 20_000_000


def checked_speed(speed: float | str | None) -> float | None:
    """Return a user's speed as a number, or None for the pace that tells the story."""
    if speed is None or speed == "auto":
        return None
    if speed in ("full", math.inf):
        return math.inf
    if isinstance(speed, str):
        raise ValueError(f"speed must be steps a second, 'auto' or 'full', got {speed!r}")
    return number("speed", speed, 0, above=True)


def lesson_length(pairs: int) -> int:
    """Return about how many steps it takes to learn a table of this size."""
    return min(pairs * max(pairs, 160), _LONGEST_LESSON)


def story_speed(done: int, length: float) -> float:
    """Start slowly enough to follow, hurry through `length` steps, then slow down to show the outcome."""
    if done >= length:
        return READABLE
    return min(READABLE + done * math.log(max(length, 100)) / 7, max(length / _LESSON_SECONDS, READABLE))


def planning_speed(done: int, states: int) -> float:
    """Keep gathering speed, since nobody knows how many sweeps are needed."""
    return max(5.0, states / 5) + 0.7 * done
