"""Eligibility traces, held sparsely so that a step costs in proportion to the live ones."""

from typing import Any

import numpy as np

from rl_agents.agent import Agent
from rl_agents.errors import finite
from rl_agents.part import Part, compiled_as, flag, within
from rl_agents.schedules import Schedule, current
from rl_agents.spaces import Env
from rl_envs.arrays import Floats, Ints


class Traces(Part):
    """One trace for each key from 0 to `size`. Those that fade below `cutoff` are dropped.

    The first `count` of `keys` are live. Their traces are `scale` times `values`, so one product fades all.
    """

    cutoff = within(0, 1)

    def __init__(self, size: int, cutoff: float = 0.0) -> None:
        self.cutoff = cutoff
        self.keys, self.places = np.zeros(size, dtype=np.int64), np.zeros(size, dtype=np.int64)
        self.values = np.zeros(size)
        self.count, self.scale = 0, 1.0

    def clear(self) -> None:
        self.count, self.scale = 0, 1.0

    def mark(self, key: int, amount: float, replacing: bool) -> None:
        """Add `amount` to a trace, or replace the trace by it."""
        place = self.places[key]
        if place >= self.count or self.keys[place] != key:
            place = self.places[key] = self.count
            self.keys[place] = key
            self.values[place] = 0.0
            self.count += 1
        self.values[place] = (0.0 if replacing else self.values[place]) + amount / self.scale

    def fade(self, factor: float) -> None:
        """Multiply every trace by `factor`."""
        self.scale *= factor
        if self.scale < 0.125:
            kept = 0
            for place in range(self.count):
                key, value = self.keys[place], self.values[place] * self.scale
                if abs(value) > self.cutoff:
                    self.keys[kept] = key
                    self.values[kept] = value
                    self.places[key] = kept
                    kept += 1
            self.count, self.scale = kept, 1.0

    def dense(self) -> Floats:
        """Return every key's trace."""
        traces = np.zeros(len(self.keys))
        traces[self.keys[: self.count]] = self.scale * self.values[: self.count]
        return traces


def _add_each(table: Floats, traces: Traces, delta: float, alpha: Any, updates: Ints, episode: int) -> None:
    keys, values, step = traces.keys, traces.values, delta * traces.scale
    for place in range(traces.count):
        key = keys[place]
        table.flat[key] += current(alpha, updates.flat[key], episode) * step * values[place]


@compiled_as(_add_each)
def _add(table: Floats, traces: Traces, delta: float, alpha: Any, updates: Ints, episode: int) -> None:
    if isinstance(alpha, Schedule):
        _add_each(table, traces, delta, alpha, updates, episode)
    else:
        live = slice(traces.count)
        table.reshape(-1)[traces.keys[live]] += alpha * (delta * traces.scale) * traces.values[live]


class TraceAgent(Agent):
    """Keeps a trace for each entry of its table `traced`, and clears them at the start of every episode.

    Traces accumulate unless `replacing`. Under a schedule, each entry moves by its own step size.
    """

    lam = within(0, 1)
    replacing = flag()
    alpha: Any
    updates: Any

    def __init__(
        self, env: Env, *, lam: float = 0.9, replacing: bool = False, cutoff: float = 1e-6, **settings: Any
    ) -> None:
        super().__init__(env, **settings)
        self.lam, self.replacing = lam, replacing
        self.eligibility = Traces(self.updates.size, cutoff)

    @property
    def traced(self) -> Floats:
        """The table that `move_traced` changes."""
        return self.q  # type: ignore[attr-defined]

    @property
    def traces(self) -> Floats:
        """The traces as an array with the shape of the table."""
        return self.eligibility.dense().reshape(self.updates.shape)

    def start_episode(self, state: int) -> None:
        self.eligibility.clear()

    def fade_traces(self) -> None:
        """E ← γλE."""
        self.eligibility.fade(self.gamma * self.lam)

    def mark(self, entry: int, amount: float) -> None:
        """Raise the trace of one entry of the flattened table."""
        self.updates.flat[entry] += 1
        self.eligibility.mark(entry, amount, self.replacing)

    def mark_pair(self, state: int, action: int) -> None:
        """E(S, A) ← E(S, A) + 1, or E(S, A) ← 1 if `replacing`."""
        self.mark(state * self.n_actions + action, 1.0)

    def move_traced(self, delta: float) -> None:
        """table ← table + α δ E."""
        _add(self.traced, self.eligibility, finite(delta), self.alpha, self.updates, self.episodes + 1)
