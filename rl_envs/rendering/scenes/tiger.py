"""The tiger problem: two doors, what was heard, the belief and a table."""

import numpy as np
from pygame import FRect

from rl_envs.model import TabularModel
from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.sprites import Point
from rl_envs.rendering.tables import ROW, draw_table
from rl_envs.snapshot import Snapshot

_DOORS = FRect(96, 8, 190, 236), FRect(562, 8, 190, 236)
_BELIEF = FRect(96, 282, 656, 20)
_TABLE = FRect(0, 312, 848, 5 * ROW)
_WOOD, _FUR = (176, 132, 92), (240, 150, 40)


class TigerScene(Scene):
    body = 848, 472
    overlays = Scene.overlays - {"true_q"}

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        self.caption = f"listening is right with chance {model.layout.accuracy:g}  ·  γ = {model.gamma:g}"

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        return next((side for side, door in enumerate(_DOORS) if door.collidepoint(point)), None)

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        model, last = self.model, snapshot.last
        # Opening a door hides the tiger anew, but the picture shows what was found.
        opened = last.action - 1 if last and last.action else None
        tiger = last.state if last and opened is not None else snapshot.state
        for side, door in enumerate(_DOORS):
            _draw_door(canvas, door, side == opened, side == tiger)
        self._draw_listener(canvas, snapshot, opened == tiger)
        if snapshot.belief is not None:
            _draw_belief(canvas, float(snapshot.belief[0]))
        hidden = layers.per_observation
        names = model.sensor.names if hidden and model.sensor else model.labels
        return draw_table(
            canvas,
            _TABLE,
            layers,
            range(len(names)),
            names,
            model.action_names,
            current=snapshot.observation if hidden else tiger,
            rewards=None if hidden else model.expected_rewards,
        )

    def _draw_listener(self, canvas: Canvas, snapshot: Snapshot, eaten: bool) -> None:
        x, y = 424, 120
        canvas.disc((x, y - 26), 22, theme.AGENT)
        canvas.box(FRect(x - 34, y + 2, 68, 66), theme.AGENT, 22)
        words = "nothing heard"
        if snapshot.last and snapshot.last.action:
            words = "the tiger!" if eaten else "the treasure!"
        elif snapshot.observation in (0, 1):
            side = 1 if snapshot.observation else -1
            words = f"a growl on the {'right' if side > 0 else 'left'}"
            for radius in (26, 46, 66):
                angles = np.linspace(-0.6, 0.6, 13)
                arc = zip(
                    x + side * (128 - radius * np.cos(angles)), y - 26 + radius * np.sin(angles), strict=True
                )
                canvas.line(list(arc), theme.AMBER, 5)
        if snapshot.observation is not None:
            canvas.text(words, (x, y + 98), 19, bold=True)


def _draw_belief(canvas: Canvas, left: float) -> None:
    canvas.box(_BELIEF, theme.tint(theme.PURPLE, 0.55))
    canvas.box(FRect(_BELIEF.topleft, (_BELIEF.width * left, _BELIEF.height)), theme.AMBER)
    y = _BELIEF.top - 3
    canvas.text("belief", (_BELIEF.centerx, y), 16, anchor="midbottom", bold=True)
    canvas.text(f"tiger left {left:.1%}", (_BELIEF.left, y), 16, anchor="bottomleft")
    canvas.text(f"tiger right {1 - left:.1%}", (_BELIEF.right, y), 16, anchor="bottomright")


def _draw_door(canvas: Canvas, door: FRect, is_open: bool, has_tiger: bool) -> None:
    inside, centre = door.inflate(-16, -16), (door.centerx, door.centery - 6)
    canvas.box(door, theme.WALL, 8)
    canvas.box(inside, theme.INK if is_open else _WOOD, 3)
    if not is_open:
        canvas.box(inside.inflate(-36, -36), theme.tint(_WOOD, 0.8), 6)
        canvas.disc((inside.right - 9, inside.centery + 10), 5.5, theme.INK)
    if has_tiger:
        _draw_tiger(canvas, centre, 62 if is_open else 44)
        if not is_open:
            canvas.text("hidden", (door.centerx, door.centery + 66), 16)
    elif is_open:
        for layer in range(4):
            for coin in range(4 - layer):
                place = centre[0] + (coin - (3 - layer) / 2) * 36, centre[1] + 56 - layer * 31
                canvas.disc(place, 17, theme.AMBER)
                canvas.disc(place, 12, theme.tint(theme.AMBER, 0.5), 2)


def _draw_tiger(canvas: Canvas, centre: Point, radius: float) -> None:
    face = Canvas(canvas.surface, canvas.scale * radius, canvas.pixel(centre))
    for side in (-1, 1):
        face.disc((0.7 * side, -0.76), 0.33, _FUR)
        face.disc((0.72 * side, -0.78), 0.17, theme.INK)
    face.disc((0, 0), 1, _FUR)
    face.disc((0, 0.66), 0.24, theme.tint(_FUR, 0.3))
    for side in (-1, 1):
        face.disc((0.24 * side, 0.42), 0.29, theme.PAPER)
        face.disc((0.38 * side, -0.14), 0.16, theme.PAPER)
        face.disc((0.36 * side, -0.13), 0.09, theme.INK)
        for y in (-0.08, 0.24):
            face.polygon([(0.99 * side, y - 0.09), (0.6 * side, y + 0.06), (0.96 * side, y + 0.1)], theme.INK)
    for y, reach in ((-0.8, 0.34), (-0.58, 0.26), (-0.38, 0.15)):
        face.polygon([(-reach, y), (0, y - 0.07), (reach, y), (0, y + 0.07)], theme.INK)
    face.polygon([(-0.17, 0.16), (0.17, 0.16), (0, 0.38)], theme.INK)
