"""Reads the numbers of an update out of the rule's own variables, while it runs in plain Python."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Real
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from rl_agents.learning import DoubleQLearning
from rl_envs.snapshot import Step

_KEPT_MOVES = 1_000
_TABLES = ("q", "v")


class Move(NamedTuple):
    """One change of one entry of a table."""

    call: str
    """The method that made it, such as "move_q", or "write" if the rule wrote into the table itself."""
    entry: tuple[int, ...]
    old: float
    new: float
    own: dict[str, float]
    """The variables of that method."""
    rule: dict[str, float]
    """The variables of the rule that called it."""


@dataclass
class Moment:
    """One step of an agent, and what it changed."""

    gamma: float = 1.0
    step: Step | None = None
    moves: list[Move] = field(default_factory=list)
    count: int = 0
    """How many moves there were. Of very many, only the first are kept."""


@contextmanager
def probing(agent: Any) -> Iterator[Moment]:
    """Yield a moment that is filled in by the step that `agent` takes inside the block."""
    probe, previous = _Probe(agent), sys.getprofile()
    before = {name: table.copy() for name in _TABLES if (table := _stored(agent, name)) is not None}
    sys.setprofile(probe.see)
    try:
        yield probe.moment
    finally:
        sys.setprofile(previous if callable(previous) else None)
    for name, old in before.items() if not probe.moment.count else ():
        new = getattr(agent, name)
        changed = np.argwhere((new != old) & ~np.isnan(old))
        for entry in map(tuple, changed[:_KEPT_MOVES].tolist()):
            probe.moment.moves.append(Move("write", entry, old[entry], new[entry], {}, probe.rule))
        probe.moment.count += len(changed)


class _Probe:
    def __init__(self, agent: Any) -> None:
        self.agent, self.moment = agent, Moment(getattr(agent, "gamma", 1.0))
        self.rule: dict[str, float] = {}
        self.noted: dict[str, float] = {}
        self.open: tuple[FrameType, Any, tuple[int, ...], float] | None = None

    def see(self, frame: FrameType, event: str, result: Any) -> None:
        name = frame.f_code.co_name
        if event not in ("call", "return") or name not in _WATCHED:
            return
        variables = frame.f_locals
        if variables.get("self") is not self.agent:
            return
        if event == "call":
            self._enter(frame, name, variables)
        elif name == "update":
            self.rule = _numbers(variables)
        elif name in ("v_hat", "q_hat"):
            self.noted["estimate"] = result
        elif self.open and self.open[0] is frame:
            self._leave(name, _numbers(variables))

    def _enter(self, frame: FrameType, name: str, variables: dict[str, Any]) -> None:
        agent = self.agent
        if name == "advance" and "terminated" in variables:
            outcome = (variables[key] for key in ("reward", "next_state", "terminated"))
            self.moment.step = Step(agent.state, agent.action, *outcome)
        elif name == "mark" and "entry" in variables:
            self.noted["entry"] = variables["entry"]
        elif name.startswith("move_") and self.moment.count >= _KEPT_MOVES:
            self.moment.count += 1
        elif name.startswith("move_") and (place := self._place(name, variables)):
            # An override that calls its base's method makes one move, and the base has the numbers.
            self.open = frame, *place, float(place[0][place[1]])

    def _place(self, name: str, variables: dict[str, Any]) -> tuple[Any, tuple[int, ...]] | None:
        """Return the table and the entry that a call is about to change."""
        agent = self.agent
        if name == "move_traced":
            entry = np.unravel_index(int(self.noted.get("entry", 0)), agent.traced.shape)
            return agent.traced, tuple(map(int, entry))
        table = _stored(agent, name.removeprefix("move_"))
        if name == "move_q" and isinstance(agent, DoubleQLearning):
            table = agent.tables[agent.coin]
        keys = ("state",) if name == "move_v" else ("state", "action")
        if table is None or table.ndim != len(keys) or not all(key in variables for key in keys):
            return None
        return table, tuple(int(variables[key]) for key in keys)

    def _leave(self, name: str, own: dict[str, float]) -> None:
        assert self.open is not None
        (frame, table, entry, old), self.open = self.open, None
        if name == "move_traced":
            own["trace"], own["live"] = self.agent.traces[entry], self.agent.eligibility.count
            if isinstance(self.agent.alpha, float):
                own["alpha"] = self.agent.alpha
        rule = _numbers(frame.f_back.f_locals) if frame.f_back else {}
        self.moment.moves.append(Move(name, entry, old, float(table[entry]), {**self.noted, **own}, rule))
        self.moment.count += 1


_WATCHED = {
    "advance",
    "update",
    "mark",
    "v_hat",
    "q_hat",
    "move_q",
    "move_v",
    "move_traced",
    "move_preferences",
}


def _stored(agent: Any, name: str) -> Any:
    table = getattr(agent, "__dict__", {}).get(name)
    return table if isinstance(table, np.ndarray) and table.dtype.kind == "f" else None


def _numbers(variables: dict[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in variables.items() if isinstance(value, Real)}
