"""A grid whose robot senses only the walls beside it."""

import numpy as np
from pygame import FRect

from rl_envs.layouts import COMPASS, Cell
from rl_envs.model import TabularModel
from rl_envs.rendering import marks, theme
from rl_envs.rendering.board import Board
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.heat import CellOverlay, Ground
from rl_envs.rendering.overlay import Layers, Overlay
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scenes.grid import GridScene
from rl_envs.rendering.sprites import Point, towards
from rl_envs.rendering.theme import Colour
from rl_envs.snapshot import Snapshot

_TILE, _GAP = 54, 24
_PANEL = 4 * (_TILE + _GAP), 492


class SensingScene(GridScene):
    """Beside the map: the present reading, and a tile for each one to hold a memoryless learner's tables."""

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model, room=(660, _PANEL[1]))
        self.panel = FRect((self.body[0] + 24, 0), _PANEL)
        self.map_area.y += max(_PANEL[1] - self.body[1], 0) / 2
        self.body = self.panel.right, max(self.body[1], _PANEL[1])
        self.no_layers = Layers(Overlay(), model)

    def paint_backdrop(self, canvas: Canvas) -> None:
        super().paint_backdrop(canvas)
        canvas.text("all observations", (self.panel.centerx, 166), 19, bold=True)
        for observation in range(16):
            tile = self._tile(canvas, observation)
            tile.box(tile.area, theme.PANEL)
            for side in range(4):
                if observation >> side & 1:
                    _draw_wall(tile, (0.5, 0.5), side, 0.54, theme.WALL, 0.08)

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        scales = super().paint(canvas, snapshot, self.no_layers if layers.per_observation else layers)
        self._draw_reading(canvas, snapshot)
        for observation in range(16):
            tile, here = self._tile(canvas, observation), observation == snapshot.observation
            if layers.per_observation:
                overlay = CellOverlay(
                    tile, Ground.plain((1, 1)), np.array([[observation]]), layers, moves=self.layout.moves
                )
                scales += overlay.fill() + overlay.draw_traces()
                overlay.annotate()
                if here:
                    tile.frame(tile.area, theme.AGENT, 0.05)
            elif here:
                tile.box(tile.area, theme.tint(theme.SKY, 0.3))
                marks.draw_token(tile, (0.5, 0.5), 0.24)
        return list(dict.fromkeys(scales))

    def _tile(self, canvas: Canvas, observation: int) -> Board:
        row, column = divmod(observation, 4)
        left, top = self.panel.left + _GAP / 2 + column * (_TILE + _GAP), 192 + row * (_TILE + _GAP)
        return Board(canvas, FRect(left, top, _TILE, _TILE), (1, 1))

    def _draw_reading(self, canvas: Canvas, snapshot: Snapshot) -> None:
        card = FRect(self.panel.topleft, (self.panel.width, 140))
        centre, x = (card.left + 72, card.centery), card.left + 144
        canvas.box(card, theme.PANEL, 10)
        canvas.disc(centre, 22, theme.AGENT)
        canvas.text("the robot senses", (x, 20), 17, anchor="midleft", bold=True, width=160)
        if snapshot.observation is None or snapshot.state is None or self.model.sensor is None:
            return
        truth = self._walls_around(snapshot.state)
        for side, name in enumerate(COMPASS):
            sensed = bool(snapshot.observation >> side & 1)
            wrong = truth is not None and sensed != truth[side]
            colour = theme.DANGER if wrong else theme.WALL if sensed else theme.RULE
            _draw_wall(canvas, centre, side, 44, colour, 10 if sensed else 2, length=0.72)
            words = f"{name}: {'wall' if sensed else 'open'}" + (" (wrong)" if wrong else "")
            colour = theme.DANGER if wrong else theme.INK if sensed else theme.MUTED
            canvas.text(words, (x, 49 + 23 * side), 18, colour, anchor="midleft", width=160)

    def _walls_around(self, state: int) -> list[bool] | None:
        layout = self.layout
        if state >= layout.cells.size:
            return None
        row, column = divmod(state, layout.width)
        return [
            bool(layout.cells[row + down, column + right] == Cell.WALL)
            if 0 <= row + down < layout.height and 0 <= column + right < layout.width
            else layout.cells[row, column] != Cell.EXIT
            for down, right in COMPASS.values()
        ]


def _draw_wall(
    canvas: Canvas,
    centre: Point,
    side: int,
    reach: float,
    colour: Colour,
    thickness: float,
    length: float = 1,
) -> None:
    down, right = list(COMPASS.values())[side]
    ahead = centre[0] + right, centre[1] + down
    canvas.line([towards(centre, ahead, reach, end * reach * length) for end in (-1, 1)], colour, thickness)
