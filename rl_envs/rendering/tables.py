"""An overlay as a plain table, with a row for each state or observation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pygame import FRect

from rl_envs.arrays import Floats
from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.wording import figure

ROW = 32
_MOST_COLUMNS = 11
_WIDEST_COLUMN = 132


def window(count: int, room: int, focus: int | None) -> range:
    """Return the page of `room` items that holds `focus`."""
    first = (focus or 0) // room * room
    return range(first, min(first + room, count))


def draw_table(
    canvas: Canvas,
    area: FRect,
    layers: Layers,
    rows: range,
    names: Sequence[Any],
    action_names: Sequence[str],
    *,
    current: int | None = None,
    action: int | None = None,
    rewards: Floats | None = None,
    belief: Floats | None = None,
) -> list[Scale]:
    """Draw `rows` under two lines of headings. Action columns hold q, or failing that `rewards`."""
    columns = [
        (heading, table, layers.scale(name))
        for heading, name, table in (
            ("v", "v", layers.v),
            ("exact v", "v", layers.true_v),
            ("error", "error", layers.error),
            ("visits", "visits", layers.visits),
            ("trace", "traces", layers.traces),
        )
        if table is not None
    ]
    if belief is not None:
        columns.insert(0, ("belief", belief, Scale("belief", 0, 1, theme.BELIEF_RAMP)))
    actions = window(len(action_names), _MOST_COLUMNS - len(columns), action)
    name_width = area.width * 0.18
    width = min((area.width - name_width) / (len(columns) + len(actions)), _WIDEST_COLUMN)
    left = area.centerx - (name_width + width * (len(columns) + len(actions))) / 2

    def cell(line: int, column: int) -> FRect:
        return FRect(left + name_width + column * width, area.top + (line + 2) * ROW, width, ROW).inflate(
            -3, -3
        )

    by_action, action_scale = (rewards, None) if layers.q is None else (layers.q, layers.scale("q"))
    title = "action values" if action_scale else "actions" if rewards is None else "expected rewards"
    if len(actions) < len(action_names):
        title += f", {actions[0] + 1} to {actions[-1] + 1} of {len(action_names)}"
    span = cell(-2, len(columns)).union(cell(-2, len(columns) + len(actions) - 1))
    canvas.text(title, span.move(0, 4).center, 16, theme.MUTED, width=span.width)
    headings = [heading for heading, _, _ in columns] + [str(action_names[action]) for action in actions]
    for column, heading in enumerate(headings):
        canvas.text(heading, cell(-1, column).center, 18, bold=True, width=width - 8)
    kind = "observation" if layers.per_observation else "state"
    canvas.text(
        kind, (left + 10, cell(-1, 0).centery), 18, anchor="midleft", bold=True, width=name_width - 16
    )

    for line, row in enumerate(rows):
        label = FRect(left, cell(line, 0).top, name_width - 2, ROW - 3)
        here, updated = row == current, row in layers.highlight
        canvas.box(label, theme.AGENT if here else theme.PANEL, 5, theme.HIGHLIGHT if updated else None, 3)
        colour = theme.PAPER if here else theme.FAINT if layers.terminal[row] else theme.INK
        canvas.text(
            str(names[row]), label.move(10, 0).midleft, 19, colour, anchor="midleft", width=label.width - 18
        )
        for column, (_, table, scale) in enumerate(columns):
            draw_entry(canvas, cell(line, column), table[row], scale)
        if layers.terminal[row]:
            canvas.text("terminal", (span.centerx, label.centery), 16, theme.FAINT, width=span.width)
            continue
        for column, choice in enumerate(actions, len(columns)):
            if layers.legal[row, choice]:
                best = layers.best is not None and layers.best[row, choice]
                value = np.nan if by_action is None else by_action[row, choice]
                draw_entry(canvas, cell(line, column), value, action_scale, best)
    scales = [scale for _, _, scale in columns] + ([action_scale] if action_scale else [])
    return list(dict.fromkeys(scales))


def draw_entry(
    canvas: Canvas, area: FRect, value: float, scale: Scale | None, best: bool = False, size: float = 19
) -> None:
    """Draw a number on its colour. The policy's choice is bold and boxed."""
    canvas.box(area, scale.colour(value) if scale else theme.PANEL, 5, theme.INK if best else None, 2)
    if not np.isnan(value):
        canvas.text(figure(value), area.center, size, bold=bool(best), width=area.width - 8)
