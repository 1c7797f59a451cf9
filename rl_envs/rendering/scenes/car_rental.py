"""Jack's car rental: the two lots, and the book's maps of the policy and the values."""

from math import ceil, sqrt

import numpy as np
from pygame import FRect

from rl_envs.arrays import Bools
from rl_envs.model import TabularModel
from rl_envs.rendering import marks, theme
from rl_envs.rendering.board import Board, middle
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.chart import ticks
from rl_envs.rendering.heat import CellOverlay, Ground, Heat, fill_heats
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.sprites import Point
from rl_envs.snapshot import Snapshot

_NARROW_LOTS = FRect(0, 28, 212, 150), FRect(0, 252, 212, 150)
_WIDE_LOTS = FRect(0, 28, 596, 150), FRect(0, 252, 596, 150)
_MAPS = FRect(268, 34, 357, 357), FRect(675, 34, 357, 357)


class CarRentalScene(Scene):
    body = 1036, 440
    overlays = Scene.overlays - {"true_v", "true_q"}

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        self.most, self.max_move = model.layout.max_cars, model.layout.max_move
        self.states = np.arange((self.most + 1) ** 2).reshape(self.most + 1, -1)[::-1]
        self.ground = Ground.plain(self.states.shape)
        self._maps_shown: tuple[FRect, ...] = ()
        self.caption = f"at most {self.max_move} cars move overnight  ·  γ = {model.gamma:g}"

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        cells = (Board(canvas, area, self.states.shape).cell_at(point) for area in self._maps_shown)
        return next((int(self.states[cell]) for cell in cells if cell), None)

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        has_policy = layers.best is not None
        self._maps_shown = _MAPS if has_policy else _MAPS[1:]
        self._draw_lots(canvas, _NARROW_LOTS if has_policy else _WIDE_LOTS, snapshot)
        board, scales = Board(canvas, _MAPS[1], self.states.shape), list[Scale]()
        overlay = CellOverlay(board, self.ground, self.states, layers)
        if layers.best is not None:
            scales += self._draw_policy(
                Board(canvas, _MAPS[0], self.states.shape), layers.best, snapshot.state
            )
        scales += overlay.fill() + overlay.draw_traces()
        self._label(board, overlay.heats[0].scale.name if overlay.heats else "the last days", not has_policy)
        if not overlay.heats:
            days = [(self._cell(step.state), self._cell(step.next_state)) for step in snapshot.steps[-12:]]
            marks.draw_trail(board, [(middle(start), middle(end)) for start, end in days], 0.18)
        overlay.annotate()
        if snapshot.state is not None:
            overlay.mark(snapshot.state, lettered=overlay.has_numbers)
        return scales

    def _label(self, board: Board, title: str, is_leftmost: bool) -> None:
        counts = [int(tick) for tick in ticks(0, self.most, 5) if tick == int(tick)]
        across = {count: str(count) for count in counts}
        up = {self.most - count: str(count) for count in counts}
        board.label_axes(title, "cars at the second lot", across, up, "cars at the first lot" * is_leftmost)

    def _cell(self, state: int) -> tuple[int, int]:
        first, second = divmod(state, self.most + 1)
        return self.most - first, second

    def _draw_policy(self, board: Board, best: Bools, state: int | None) -> list[Scale]:
        self._label(board, "cars moved to the second lot", True)
        moves = np.arange(-self.max_move, self.max_move + 1)
        # Of tied moves, the smallest.
        chosen = moves[np.where(best, abs(moves), np.inf).argmin(axis=1)]
        moved = np.where(best.any(axis=1), chosen, np.nan)[self.states]
        scale = Scale("moved", -self.max_move, self.max_move, theme.SIGNED_RAMP)
        fill_heats(board, self.ground, [Heat(scale, moved)])
        if board.side >= 13:
            board.numbers(np.where(moved == 0, np.nan, moved), 0.6, 0.86)
        if state is not None:
            board.outline(self._cell(state), theme.AGENT)
        return [scale]

    def _draw_lots(self, canvas: Canvas, lots: tuple[FRect, FRect], snapshot: Snapshot) -> None:
        columns = max(ceil(sqrt(self.most * lots[0].width / lots[0].height / 1.8)), 1)
        rows = max(ceil(self.most / columns), 1)
        for name, lot, cars in zip(
            ("first", "second"), lots, divmod(snapshot.state or 0, self.most + 1), strict=True
        ):
            words = f"{name} lot" + ("" if snapshot.state is None else f": {cars}")
            canvas.text(
                words, (lot.centerx, lot.top - 15 if name == "first" else lot.bottom + 16), 20, bold=True
            )
            canvas.box(lot, theme.PANEL, 10)
            width, height = (lot.width - 16) / columns, (lot.height - 16) / rows
            for place in range(self.most):
                row, column = divmod(place, columns)
                centre = lot.left + 8 + (column + 0.5) * width, lot.top + 8 + (row + 0.5) * height
                _draw_car(canvas, centre, min(width * 0.84, height * 1.5), place < cars)
        if snapshot.last:
            moved, y = snapshot.last.action - self.max_move, (lots[0].bottom + lots[1].top) / 2
            if moved:
                reach = 24 * np.sign(moved)
                canvas.arrow([(lots[0].centerx - 64, y + way * reach) for way in (-1, 1)], theme.AMBER, 5)
            canvas.text(f"{abs(moved) or 'none'} moved", (lots[0].centerx + 12, y), 20)


def _draw_car(canvas: Canvas, centre: Point, length: float, present: bool) -> None:
    """Draw a car from the side, or its ghost in an empty space."""
    (x, y), colour = centre, theme.AGENT if present else theme.tint(theme.RULE, 0.7)
    roof = [(-0.34, 0), (-0.22, -0.25), (0.12, -0.25), (0.3, 0)]
    canvas.polygon([(x + dx * length, y + dy * length) for dx, dy in roof], colour)
    canvas.box(FRect(x - length / 2, y - length * 0.06, length, length * 0.24), colour, length * 0.08)
    for wheel in (-0.26, 0.26):
        canvas.disc((x + wheel * length, y + length * 0.17), length * 0.11, theme.INK if present else colour)
