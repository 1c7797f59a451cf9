"""A player's actions: their keys, and a button for each."""

from functools import partial

from pygame import FRect

from rl_agents.viewer.human_run import HumanRun
from rl_agents.viewer.screen.hits import Hit
from rl_agents.viewer.stage import Stage
from rl_envs.rendering import Canvas, theme

_COLUMNS, _MOST_ROWS, _ROW = 2, 6, 32
_DIRECTIONS = {
    "up": ("up", "↑"),
    "right": ("right", "→"),
    "down": ("down", "↓"),
    "left": ("left", "←"),
    "up-left": ("home", "Home"),
    "up-right": ("page up", "PgUp"),
    "down-left": ("end", "End"),
    "down-right": ("page down", "PgDn"),
}


def action_keys(stage: Stage) -> dict[int, tuple[str, str]]:
    """Return the name and the label of the key of each action that has one."""
    keys = {
        action: _DIRECTIONS[name] for action, name in enumerate(stage.action_names) if name in _DIRECTIONS
    }
    others = [action for action in range(len(stage.action_names)) if action not in keys]
    if len(others) <= 10:
        # An arm called 3 is on key 3.
        first = 0 if all(stage.action_names[a].split(" ")[-1] == str(n) for n, a in enumerate(others)) else 1
        keys |= {action: (str(place % 10),) * 2 for place, action in enumerate(others, first)}
    return keys


def pad_height(stage: Stage) -> float:
    return min(-(-len(stage.action_names) // _COLUMNS), _MOST_ROWS) * _ROW


def draw_pad(canvas: Canvas, area: FRect, run: HumanRun) -> list[Hit]:
    """Draw the page of buttons that holds the cursor."""
    names, keys, hits = run.stage.action_names, action_keys(run.stage), []
    page, width = _COLUMNS * _MOST_ROWS, (area.width - 14) / _COLUMNS
    first = run.chosen // page * page
    for action in range(first, min(first + page, len(names))):
        row, column = divmod(action - first, _COLUMNS)
        button = FRect(area.left + 10 + column * width, area.top + 10 + row * _ROW, width - 6, _ROW - 5)
        is_chosen, ink = action == run.chosen, theme.INK if run.legal[action] else theme.FAINT
        canvas.box(
            button,
            theme.tint(theme.SKY, 0.3) if is_chosen else theme.PANEL,
            6,
            theme.BLUE if is_chosen else None,
        )
        x = button.left + 8
        if action in keys:
            x += canvas.text(keys[action][1], (x, button.centery), 15, ink, anchor="midleft", bold=True) + 8
        canvas.text(names[action], (x, button.centery), 15, ink, anchor="midleft", width=button.right - x - 4)
        hits.append(Hit(button, partial(run.take, action)))
    return hits
