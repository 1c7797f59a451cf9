"""The chart beside the scenes: returns, the exact value of the policy, or the error."""

import math

import numpy as np
from pygame import FRect

from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.equations import number
from rl_agents.viewer.run import Run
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
_POINTS, _WIDE = 40, 600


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
    name, is_bandit = room.chart or charts_of(room)[0], room.stage.is_bandit
    title = "Reward" if is_bandit and name == "return" else _TITLES[name]
    units = dict.fromkeys(run.position[1] for run in room.runs)
    end = max(10, *(run.curves[name].end for run in room.runs))
    lines = [run.curves[name].points(max(run.curves[name].end, end // 4) // _POINTS) for run in room.runs]
    label, mark = next(
        filter(lambda m: math.isfinite(m[1]), (_mark(r, name) for r in room.runs)), ("", math.nan)
    )
    is_narrow = area.width < _WIDE
    top = 66 if is_narrow and name == "return" else 42
    inner = FRect(area.left + 58, area.top + top, area.width - 84, area.height - top - 30)
    chart = Chart(canvas, inner, (0, end), _range(name, [ys for _, ys in lines], mark))
    canvas.box(area, theme.PAPER, 8, theme.RULE, 1)
    heading = f"{title}, by {' or '.join(units)}"
    left = canvas.text(
        heading, (area.left + 12, area.top + 18), 16, anchor="midleft", bold=True, width=area.w - 24
    )
    if not any(len(xs) for xs, _ in lines):
        words = "no episode has ended yet" if name == "return" else "no finite value yet"
        canvas.text(words, area.center, 16, theme.MUTED, width=area.width)
        return
    chart.axes(x_ticks=[x for x in ticks(0, end, max(int(inner.width / 80), 2)) if x == int(x)])
    if name == "return":
        row = FRect(area.left + 12, area.top + 32, area.width - 24, 20)
        _draw_recent(
            canvas, row if is_narrow else FRect(row.left + left, area.top + 8, row.w - left, 20), room
        )
    if label:
        y = chart.at(0, mark)[1]
        for x in np.arange(inner.left, inner.right - 7, 12).tolist():
            canvas.box(FRect(x, y - 1, 7, 2), theme.INK)
    for (xs, ys), colour in zip(lines, RUN_COLOURS, strict=False):
        chart.curve(xs, ys, colour, dots=3 if len(xs) < 15 else 0)
    if label:
        canvas.text(
            f"{label} {number(mark)}", (inner.left + 4, y - 3), 14, anchor="bottomleft", backing=theme.PAPER
        )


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
    score, model = run.score, run.stage.model
    label = "if it saw the state" if model and model.sensor else "optimum"
    if name == "estimate" and run.tables().predicted is not None and score.truth:
        return "true value", score.truth.start_value
    if name == "return" and model and model.gamma < 1 and not model.is_bandit:
        label = "optimal policy"
    return label, {"return": score.best_return, "error": math.nan}.get(name, score.optimum)


def _range(name: str, curves: list[Floats], mark: float) -> tuple[float, float]:
    curves = [ys[np.isfinite(ys)] for ys in curves if np.isfinite(ys).any()]
    marks = [mark] if math.isfinite(mark) else []
    high = max([*(ys.max() for ys in curves), *marks], default=1.0)
    low = min([*(ys.min() for ys in curves), *marks], default=0.0)
    if name == "error":
        return 0.0, high * 1.05 or 1.0
    if curves and name != "estimate":
        # The first episodes can be so bad that the rest would be a flat line.
        usual = min([*marks, *(np.quantile(ys[len(ys) // 3 :], 0.5, method="higher") for ys in curves)])
        low = max(low, high - max(2.6 * (high - usual), 0.5 * abs(high))) if high > usual or high else low
    room = (high - low) or max(abs(high), 1.0)
    return low - 0.05 * room, high + 0.2 * room
