"""The chart beside the scenes: returns, the exact value of the policy, or the error."""

import math

import numpy as np
from pygame import FRect

from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.equations import number
from rl_agents.viewer.run import Run
from rl_agents.viewer.screen.panel import optimum_name
from rl_agents.viewer.screen.text import RUN_COLOURS
from rl_envs.arrays import Floats
from rl_envs.rendering import Canvas, Chart, figure, theme
from rl_envs.rendering.chart import ticks

_TITLES = {
    "return": "Return",
    "estimate": "Estimate at the start",
    "value": "Exact value",
    "error": "RMS error",
}
_POINTS, _WIDE, _ROW = 40, 600, 22
_ROUNDING = 1e-6
_FAR = 10
"""A curve this many times farther from the top than the best is left below the chart."""


def charts_of(room: Classroom) -> list[str]:
    """Return the charts that there is something to put in, the most telling first."""
    runs, model = room.runs, room.stage.model
    tables = [run.tables() for run in runs]
    scored = room.stage.is_exact and not (model and model.drift)
    has = {
        "return": any(run.unit == "episode" for run in runs) and not (scored and room.stage.is_endless),
        "estimate": any(run.unit == "sweep" for run in runs),
        "value": scored and any(each.policy is not None for each in tables),
        "error": scored and not (model and model.sensor) and any(each.v is not None for each in tables),
    }
    if all(each.only_predicts for each in tables):
        first = "error"
    elif has["return"] and (has["estimate"] or not _returns_tell(room)):
        first = "value"
    else:
        first = "return"
    return sorted((name for name in has if has[name]), key=lambda name: name != first) or ["return"]


def _returns_tell(room: Classroom) -> bool:
    """Return whether returns are worth showing first. They are not discounted, and depend on the starts."""
    model, runs = room.stage.model, room.runs
    if room.playing or model is None or any(run.tables().policy is None for run in runs):
        return True
    return model.gamma == 1 and not any(len(getattr(run.method, "starts", ())) for run in runs)


def next_chart(room: Classroom) -> None:
    names = charts_of(room)
    room.chart = names[(names.index(room.chart) + 1 if room.chart in names else 1) % len(names)]


def draw_chart(canvas: Canvas, area: FRect, room: Classroom) -> None:
    name, runs = room.chart or charts_of(room)[0], room.runs
    ends = _ends(runs, name)
    lines = [
        run.curves[name].points(max(run.curves[name].end, ends.get(run.position[1], 0) // 4) // _POINTS)
        for run in runs
    ]
    label, mark = next(filter(lambda m: math.isfinite(m[1]), (_mark(r, name) for r in runs)), ("", math.nan))
    canvas.box(area, theme.PAPER, 8, theme.RULE, 1)
    row = FRect(area.left + 12, area.top + 8, area.width - 24, 20)
    heading = _heading(room, name, list(ends))
    taken = canvas.text(heading, row.midleft, 16, anchor="midleft", bold=True, width=row.width)
    if not any(len(xs) for xs, _ in lines):
        words = "no episode has ended yet" if name == "return" else "no finite value yet"
        canvas.text(words, area.center, 16, theme.MUTED, width=area.width)
        return
    # The mark is named above the axes, where it hides no point.
    if label:
        row = _rest_of(row, taken, area)
        _dash(canvas, row.left, row.left + 32, row.centery)
        place, words = (row.left + 38, row.centery), f"{label} {number(mark)}"
        taken = 38 + canvas.text(words, place, 14, anchor="midleft", width=row.width - 38)
    if name == "return":
        _draw_recent(canvas, row := _rest_of(row, taken, area), room)
    top = row.bottom + (26 if len(ends) > 1 else 12)
    inner = FRect(area.left + 58, top, area.width - 84, area.bottom - top - 30)
    y_range = chart_range(name, [ys for _, ys in lines], mark)
    charts = {unit: Chart(canvas, inner, (0, end), y_range) for unit, end in ends.items()}
    first, *others = charts.values()
    first.axes(x_ticks=_x_ticks(first))
    for chart in others:
        for x in _x_ticks(chart):
            canvas.text(figure(x), (chart.at(x, 0)[0], inner.top - 12), 14, theme.MUTED)
    if label:
        _dash(canvas, inner.left, inner.right, first.at(0, mark)[1])
    # A planner's line soon lies flat, and would hide a learner's.
    drawn = sorted(zip(runs, lines, RUN_COLOURS, strict=False), key=lambda each: each[0].unit != "sweep")
    for run, (xs, ys), colour in drawn:
        if len(xs):
            chart = charts[run.position[1]]
            chart.curve(xs, ys, colour, dots=3 if len(xs) < 15 else 0)
            if ys[-1] < y_range[0]:
                x, y = chart.at(xs[-1], ys[-1])
                canvas.polygon([(x - 6, y - 5), (x + 6, y - 5), (x, y + 5)], colour)


def _ends(runs: list[Run], name: str) -> dict[str, int]:
    """Return the end of each x axis, by its unit. Sweeps are few beside episodes, and have their own."""
    ends: dict[str, int] = {}
    charted = [run for run in runs if name != ("return" if run.unit == "sweep" else "estimate")]
    for run in sorted(charted or runs, key=lambda run: run.unit == "sweep"):
        ends[run.position[1]] = max(ends.get(run.position[1], 10), run.curves[name].end)
    return ends


def _heading(room: Classroom, name: str, units: list[str]) -> str:
    title = "Reward" if room.stage.is_bandit and name == "return" else _TITLES[name]
    new = "new " if any(any(run.earlier) for run in room.runs) else ""
    return f"{title}, by {new}{units[0]}" + "".join(f" ({unit}s above)" for unit in units[1:])


def _rest_of(row: FRect, taken: float, area: FRect) -> FRect:
    """Return what is left of a row, or in a narrow chart the next."""
    if area.width < _WIDE:
        return row.move(0, _ROW)
    return FRect(row.left + taken + 24, row.top, row.width - taken - 24, row.height)


def _x_ticks(chart: Chart) -> list[float]:
    return [x for x in ticks(*chart.x_range, max(int(chart.area.width / 80), 2)) if x == int(x)]


def _dash(canvas: Canvas, left: float, right: float, y: float) -> None:
    for x in np.arange(left, right - 7, 12).tolist():
        canvas.box(FRect(x, y - 1, 7, 2), theme.INK)


def _draw_recent(canvas: Canvas, row: FRect, room: Classroom) -> None:
    """Write each run's mean over the last quarter of its episodes, from the right."""
    means = [(run, run.curves["return"].recent()) for run in room.runs]
    known = [(run, mean, RUN_COLOURS[room.runs.index(run)]) for run, mean in means if math.isfinite(mean)]
    x, y = row.right, row.centery
    is_named = sum(len(run.title) + 10 for run, _, _ in known) * 10 < row.width - 130
    for run, mean, colour in reversed(known):
        words = f"{run.title} {figure(mean)}" if is_named else figure(mean)
        x -= (
            canvas.text(
                words, (x, y), 16, colour, anchor="midright", bold=True, width=row.w / len(known) - 14
            )
            + 14
        )
    if known and x - row.left > 110:
        canvas.text("recent mean", (x, y), 15, theme.MUTED, anchor="midright")


def _mark(run: Run, name: str) -> tuple[str, float]:
    score, label = run.score, optimum_name(run)
    if name == "estimate" and run.tables().predicted is not None and score.truth:
        return "true value", score.truth.start_value
    if name == "return" and score.gamma < 1 and not run.stage.is_bandit:
        label = "best policy, undiscounted"
    return label, {"return": score.best_return, "error": math.nan}.get(name, score.optimum)


def chart_range(name: str, curves: list[Floats], mark: float) -> tuple[float, float]:
    """Return a y range for where the curves settle. A dreadful start or run would flatten the rest."""
    curves = [ys[np.isfinite(ys)] for ys in curves if np.isfinite(ys).any()]
    marks = [mark] if math.isfinite(mark) else []
    high = max([*(ys.max() for ys in curves), *marks], default=1.0)
    low = min([*(ys.min() for ys in curves), *marks], default=0.0)
    if name == "error":
        return 0.0, max(high * 1.05, 0.01)
    if curves:
        gaps = [high - np.quantile(ys[len(ys) // 2 :], 0.5, method="higher") for ys in curves]
        far = _FAR * max(min(gaps), abs(high), 1)
        gap = max([*(gap for gap in gaps if gap <= far), *(high - mark for mark in marks)])
        # A planner's way to its answer is the story, so more of that is kept.
        depth = _FAR * max(gap, abs(high)) if name == "estimate" else max(2.6 * gap, 0.5 * abs(high))
        dips = [y for ys in curves for y in (ys[-1], np.quantile(ys[len(ys) // 2 :], 0.25, method="higher"))]
        depth = max([depth, *(high - y for y in dips if high - y <= far)])
        low = max(low, high - (depth if depth > _ROUNDING else far))
    if high - low <= _ROUNDING * max(abs(high), 1):
        room = 0.1 * abs(high) if abs(high) > _ROUNDING else 1.0
        return low - room, high + room
    return low - 0.05 * (high - low), high + 0.08 * (high - low)
