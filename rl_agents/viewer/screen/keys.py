"""What each key does. The list on screen and the keyboard both read this one table."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from pygame import FRect

from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.human_run import HumanRun
from rl_agents.viewer.knobs import KNOBS
from rl_agents.viewer.screen.hits import Hit
from rl_agents.viewer.screen.pad import action_keys
from rl_agents.viewer.screen.plot import charts_of, next_chart
from rl_agents.viewer.screen.text import width_of
from rl_agents.viewer.tables import has_route
from rl_envs.rendering import Canvas, Scene, theme

ROW, _SIZE = 26, 14
_OVERLAYS = {
    "v": ("v", "values"),
    "q": ("q", "action values"),
    "policy": ("p", "policy"),
    "route": ("r", "route"),
    "traces": ("t", "traces"),
    "visits": ("n", "visits"),
    "error": ("x", "error"),
}


class Command(NamedTuple):
    keys: Mapping[str, Callable[[], object]]
    """By pygame's names, after "shift+" if that is held."""
    label: str = ""
    """The keys as they are listed. Without one, the command is not listed."""
    words: str = ""
    is_on: bool = False

    @property
    def click(self) -> Callable[[], object] | None:
        """What a click on it does, unless its keys do different things."""
        acts = set(self.keys.values())
        return acts.pop() if len(acts) == 1 else None


def commands_of(
    room: Classroom, scene: Scene | None, screenshot: Callable[[], None], close: Callable[[], None]
) -> list[Command]:
    """Return the commands that make sense now."""
    run = room.runs[0]
    found = _moves(run) if isinstance(run, HumanRun) else _transport(room)
    if any(each.has_more_updates for each in room.runs) and room.shows_numbers(run):
        found.append(Command({"u": room.browse}, "U", "next update"))
    if knobs := [knob for knob in KNOBS if room.steered(knob)]:
        keys = {
            f"{'' if up else 'shift+'}{k.key}": partial(room.nudge, k, up)
            for up in (True, False)
            for k in knobs
        }
        letters, symbols = " ".join(k.key.upper() for k in knobs), " ".join(k.symbol for k in knobs)
        found.append(Command(keys, letters, f"raise {symbols} (Shift: lower)"))
    if len(room.runs) > 1:
        found.append(Command({"tab": room.select_next}, "Tab", "steer one", room.selected is not None))
    if room.can_restart:
        found.append(Command({"backspace": room.restart}, "Backspace", "restart"))
    for name in _overlays_of(room, scene):
        key, words = _OVERLAYS[name]
        found.append(Command({key: partial(room.toggle, name)}, key.upper(), words, name in room.overlays))
    if len(charts_of(room)) > 1:
        found.append(Command({"c": partial(next_chart, room)}, "C", "chart"))
    found.append(Command({"z": room.toggle_zoom}, "Z", "zoom", room.is_zoomed))
    if room.stage.is_editable:
        found += [Command({}, "Click", "wall"), Command({}, "Right-click", "cliff")]
    return [*found, Command({"s": screenshot}, "S", "screenshot"), Command({"escape": close}, "Esc", "close")]


def place_keys(commands: list[Command], width: float, scale: float) -> list[tuple[Command, FRect]]:
    """Flow the listed commands into rows, from (0, 0)."""
    x = y = 0.0
    placed = []
    for command in (each for each in commands if each.label):
        needed = width_of(command.label, _SIZE, scale, True) + width_of(command.words, _SIZE, scale) + 20
        if x and x + needed > width:
            x, y = 0, y + ROW
        placed.append((command, FRect(x, y, needed, ROW - 3)))
        x += needed + 4
    return placed


def draw_keys(canvas: Canvas, corner: tuple[float, float], placed: list[tuple[Command, FRect]]) -> list[Hit]:
    hits = []
    for command, area in placed:
        area = area.move(corner)
        canvas.box(area, theme.tint(theme.SKY, 0.4) if command.is_on else theme.PAPER, 5)
        x = area.left + 7
        x += canvas.text(command.label, (x, area.centery), _SIZE, anchor="midleft", bold=True) + 6
        canvas.text(
            command.words,
            (x, area.centery),
            _SIZE,
            theme.INK if command.is_on else theme.MUTED,
            anchor="midleft",
        )
        if command.click:
            hits.append(Hit(area, command.click))
    return hits


def _transport(room: Classroom) -> list[Command]:
    ticks, units = ("/".join(dict.fromkeys(getattr(r, name) for r in room.runs)) for name in ("tick", "unit"))
    speeds = {"up": partial(room.change_speed, True), "down": partial(room.change_speed, False)}
    return [
        Command({"space": room.toggle_pause}, "Space", "pause", room.paused),
        Command({"right": room.step}, "→", f"one {ticks}"),
        Command({"return": room.step_episode, "enter": room.step_episode}, "Enter", f"one {units}"),
        Command(speeds, "↑↓", "speed"),
        Command({"f": room.toggle_full_speed}, "F", "full speed", room.is_at_full_speed),
    ]


def _moves(run: HumanRun) -> list[Command]:
    direct = {key: partial(run.take, action) for action, (key, _) in action_keys(run.stage).items()}
    direct |= {f"[{key}]": act for key, act in direct.items() if key.isdigit()}
    take = partial(run.take, run.chosen)
    words = "next episode" if run.has_ended and not run.stage.is_bandit else "take"
    found = [Command(direct), Command({"return": take, "space": take, "enter": take}, "Enter", words)]
    if not direct.keys() & {"left", "right", "up", "down"}:
        jumps = {"right": 1, "left": -1, "down": 2, "up": -2, "page down": 12, "page up": -12}
        cursor = {key: partial(run.move_cursor, jump) for key, jump in jumps.items()}
        found.insert(0, Command(cursor, "←→↑↓", "choose an action"))
    return found


def _overlays_of(room: Classroom, scene: Scene | None) -> list[str]:
    tables, model = [run.tables() for run in room.runs], room.stage.model
    if scene is None or model is None:
        return []
    source = {"route": "policy", "error": "v"}
    return [
        name
        for name in _OVERLAYS
        if any(getattr(each, source.get(name, name)) is not None for each in tables)
        and name in scene.overlays
        and (name != "route" or has_route(model))
        and not (name == "error" and model.sensor)
        and (name != "error" or room.stage.is_exact)
    ]
