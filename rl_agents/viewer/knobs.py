"""The settings that can be changed live."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple


class Knob(NamedTuple):
    name: str
    symbol: str
    key: str
    stops: tuple[float, ...]


KNOBS = (
    Knob("alpha", "α", "a", (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.0)),
    Knob("epsilon", "ε", "e", (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)),
    Knob("gamma", "γ", "g", (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)),
    Knob("lam", "λ", "l", (0.0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)),
)
AFTER_A_SCHEDULE = 0.1
"""What a key turns a schedule into."""


def next_stop(stops: Sequence[float], value: float, up: bool) -> float:
    """Return the nearest stop above or below `value`, or `value` if there is none."""
    place = bisect_right(stops, value) if up else bisect_left(stops, value) - 1
    return stops[place] if 0 <= place < len(stops) else value
