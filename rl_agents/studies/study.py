"""The result of `compare`."""

import os
from collections.abc import Mapping
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rl_agents.studies import plots, tables
from rl_agents.studies.jobs import EPISODE_MEASURES, Record, new_env
from rl_agents.studies.plan import Plan, Task
from rl_agents.studies.scoring import optimal_return
from rl_envs.arrays import Floats, Ints
from rl_envs.checks import number, whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Curve(NamedTuple):
    """The mean over runs at each `x`, and the confidence band of that mean."""

    x: Any
    mean: Floats
    low: Floats
    high: Floats


class Study:
    """Arrays with one row for each run, by measure and then by agent: `study["returns"]["Sarsa"]`.

    With `steps=`, runs finish different numbers of episodes, and the shorter rows end in NaN.
    """

    def __init__(self, plan: Plan, records: Mapping[Task, Record]) -> None:
        self._plan = plan
        self.names = [variant.name for variant in plan.variants]
        self.agents = {variant.name: variant.agent for variant in plan.variants}
        """The agent's own name, without its settings."""
        self.settings = {variant.name: variant.settings for variant in plan.variants}
        self.seeds = plan.seeds()
        """Run `i` is `train(make(env, seed=seeds[i]), env, seed=seeds[i], ...)`."""
        self.checkpoints: Ints = np.array(plan.checkpoints, dtype=np.int64)
        self.checkpoint_unit = plan.unit
        self._rows = {
            measure: {
                name: [records[Task(run, variant)][measure] for run in range(plan.runs)]
                for variant, name in enumerate(self.names)
            }
            for measure in records[Task(0, 0)]
        }
        self.measures = [*self._rows, *(["optimal_pulls"] if "pull_regrets" in self._rows else [])]
        # A measure's rows become a table when it is first asked for, as most never are.
        self._tables: dict[str, dict[str, Any]] = {}

    def __getitem__(self, measure: str) -> dict[str, Any]:
        if measure not in self.measures:
            hint = "; pass checkpoints= to compare" if measure in ("errors", "regrets") else ""
            raise KeyError(f"this study has no {measure!r}, only {', '.join(self.measures)}{hint}")
        if measure in self._rows:
            self._tables[measure] = {name: _stack(rows) for name, rows in self._rows[measure].items()}
            del self._rows[measure]
        elif measure not in self._tables:
            self._tables[measure] = {name: 1.0 * (gaps == 0) for name, gaps in self["pull_regrets"].items()}
        return self._tables[measure]

    def __getstate__(self) -> dict[str, Any]:
        # The plan may hold lambdas, and only the optimum needs it.
        return {
            "optimum": self.optimum,
            **{name: value for name, value in vars(self).items() if name != "_plan"},
        }

    def __repr__(self) -> str:
        return tables.summary(self)

    @property
    def returns(self) -> dict[str, Floats]:
        """Undiscounted returns, (runs, episodes)."""
        return self["returns"]

    @property
    def lengths(self) -> dict[str, Ints]:
        return self["lengths"]

    @property
    def errors(self) -> dict[str, Floats]:
        """The root-mean-square error of `agent.v` against the exact values, (runs, checkpoints)."""
        return self["errors"]

    @property
    def regrets(self) -> dict[str, Floats]:
        """The optimal start value less the exact one of `agent.policy`; infinite if that never finishes."""
        return self["regrets"]

    @cached_property
    def optimum(self) -> float | None:
        """The best expected return, where all runs share one undiscounted problem with a known model."""
        if self._plan.env_varies:
            return None
        with closing(new_env(self._plan, 0)) as env:
            return optimal_return(env)

    def curve(
        self, name: str, measure: str = "returns", *, smooth: int = 1, confidence: float = 0.95
    ) -> Curve:
        """Return an agent's learning curve, after a trailing mean over `smooth` points within each run."""
        values = self._complete(name, measure)
        x = np.arange(1, values.shape[1] + 1) if measure in EPISODE_MEASURES else self.checkpoints
        if (window := min(whole_number("smooth", smooth, 1), len(x))) > 1:
            values = np.lib.stride_tricks.sliding_window_view(values, window, axis=1).mean(axis=2)
            x = x[window - 1 :]
        return _band(x, values, confidence)

    def score(
        self, name: str, measure: str = "returns", *, last: int | None = None, confidence: float = 0.95
    ) -> tuple[float, float, float]:
        """Return the mean of a measure over each whole run, or its `last` points, with the band's ends."""
        self._complete(name, measure)
        rows = self[measure][name]
        if measure in EPISODE_MEASURES:
            rows = [row[~np.isnan(lengths)] for row, lengths in zip(rows, self.lengths[name], strict=True)]
        first = 0 if last is None else -whole_number("last", last, 1)
        means = np.array([[row[first:].mean() if len(row) else np.nan] for row in rows])
        _, mean, low, high = _band(None, means, confidence)
        return float(mean[0]), float(low[0]), float(high[0])

    def plot(self, measure: str = "returns", *, smooth: int = 1, ax: "Axes | None" = None) -> "Axes":
        """Draw the learning curves with their 95 % bands."""
        return plots.curves(self, measure, smooth, ax)

    def plot_sweep(
        self, setting: str, measure: str = "returns", *, last: int | None = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw each agent's `score` against one of the `settings`."""
        return plots.sweep(self, setting, measure, last, ax)

    def to_csv(self, path: str | os.PathLike[str], *, checkpoints: bool = False) -> None:
        """Write one row for each episode of each run, or for each of its checkpoints."""
        tables.write_csv(self, path, checkpoints)

    def _complete(self, name: str, measure: str) -> Floats:
        """Return the columns that every run reached: a mean over only the quicker runs would flatter."""
        if name not in self.names:
            raise KeyError(f"this study has no agent {name!r}, only {', '.join(self.names)}")
        values = self[measure][name]
        return values[:, ~np.isnan(self.lengths[name]).any(axis=0)] if measure in EPISODE_MEASURES else values


def _stack(rows: list[Any]) -> Any:
    sizes = {len(row) for row in rows}
    if len(sizes) == 1:
        return np.array(rows)
    table = np.full((len(rows), max(sizes)), np.nan)
    for padded, row in zip(table, rows, strict=True):
        padded[: len(row)] = row
    return table


def _band(x: Any, values: Floats, confidence: float) -> Curve:
    from scipy.special import stdtrit

    runs, mean = len(values), values.mean(axis=0)
    quantile = stdtrit(runs - 1, (1 + number("confidence", confidence, 0, 1, above=True)) / 2)
    with np.errstate(invalid="ignore"):  # An infinite regret has no spread.
        margin = quantile * values.std(axis=0, ddof=1) / np.sqrt(runs) if runs > 1 else np.nan
    return Curve(x, mean, mean - margin, mean + margin)
