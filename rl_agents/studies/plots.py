"""A study as matplotlib plots."""

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.studies.jobs import EPISODE_MEASURES
from rl_agents.studies.plan import label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rl_agents.studies.study import Study

# Okabe and Ito's colours, which stay apart under colour blindness. Their yellow is too faint for a line.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_TITLES = {
    "returns": "Return",
    "lengths": "Steps an episode",
    "first_actions": "First action",
    "pull_regrets": "Regret of a pull",
    "optimal_pulls": "Share of optimal pulls",
    "errors": "RMS error of the values",
    "regrets": "Regret of the learned policy",
}


def curves(study: "Study", measure: str, smooth: int, ax: "Axes | None") -> "Axes":
    lines = {name: study.curve(name, measure, smooth=smooth) for name in study.names}
    unit = "episode" if measure in EPISODE_MEASURES else study.checkpoint_unit
    is_bandit = "pull_regrets" in study.measures
    ax = _draw(study, measure, lines, "Pull" if is_bandit else unit.capitalize(), None, ax)
    if measure not in EPISODE_MEASURES:
        _mark_infinite(study, measure, ax)
    return ax


def _mark_infinite(study: "Study", measure: str, ax: "Axes") -> None:
    """One policy that never finishes makes a mean infinite, and its line would vanish without a word."""
    for index, table in enumerate(study[measure].values()):
        infinite = np.isinf(table)
        if (partly := infinite.any(axis=0)).any():
            x, others = study.checkpoints, np.ma.masked_array(table, infinite).mean(axis=0)
            colour = COLOURS[index % len(COLOURS)]
            ax.plot(x, others, ":o", color=colour, fillstyle="none", markevery=partly.tolist())
            ax.update_datalim([(x[0], 0), (x[-1], 0)])
            ax.set_title("Rings: the mean without runs whose policy may never finish", loc="right", size=9)


def sweep(study: "Study", setting: str, measure: str, last: int | None, ax: "Axes | None") -> "Axes":
    if setting not in study.settings[study.names[0]]:
        raise KeyError(f"this study did not vary {setting!r}; list its values in compare's settings=")
    points: dict[str, list[tuple[Any, ...]]] = {}
    for name in study.names:
        others = dict(study.settings[name])
        value = others.pop(setting)
        points.setdefault(label(study.agents[name], others), []).append(
            (value, *study.score(name, measure, last=last))
        )
    lines = {}
    for name, rows in points.items():
        numeric = all(isinstance(row[0], Real) for row in rows)
        x, *bands = zip(*(sorted(rows) if numeric else rows), strict=True)
        lines[name] = (x if numeric else [_literal(str(value)) for value in x], *map(np.array, bands))
    return _draw(study, measure, lines, setting, "o", ax)


def _draw(
    study: "Study",
    measure: str,
    lines: Mapping[str, Any],
    x_title: str,
    marker: str | None,
    ax: "Axes | None",
) -> "Axes":
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(8, 4.8), layout="constrained").add_subplot()
    handles, names = [], [_literal(name) for name in lines]
    for index, (x, mean, low, high) in enumerate(lines.values()):
        turn, colour = divmod(index, len(COLOURS))
        style: dict[str, Any] = {"color": COLOURS[colour], "marker": marker, "markersize": 4}
        handles += ax.plot(x, mean, linestyle=_DASHES[turn % len(_DASHES)], **style)
        ax.fill_between(x, low, high, color=COLOURS[colour], alpha=0.2, linewidth=0)
    if measure == "returns" and study.optimum is not None:
        handles.append(ax.axhline(study.optimum, color="0.35", linestyle="--", linewidth=1))
        names.append(f"Optimum: {study.optimum:.4g}")
    ax.set(xlabel=_literal(x_title), ylabel=_literal(_TITLES.get(measure, measure)))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25)
    # The names go in afterwards, because a legend drops those that begin with an underscore.
    legend = ax.legend(handles, ["."] * len(names), frameon=False, ncols=1 + len(names) // 12)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
    return ax


def _literal(text: str) -> str:
    """Return users' text so that matplotlib does not read it as mathematics."""
    return text.replace("$", r"\$")
