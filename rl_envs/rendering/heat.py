"""An overlay on a map: heat in the cells, triangles for actions, arrows, traces and numbers."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rl_envs.arrays import Bools, Floats
from rl_envs.rendering import theme
from rl_envs.rendering.board import CORNERS, DETAILED, Board, Colours, Moves
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.wording import figure

_ROOM_FOR_A_NUMBER, _ROOM_FOR_EACH_MOVE = 30, 14


class Heat(NamedTuple):
    """One number for each cell."""

    scale: Scale
    values: Floats


class Ground(NamedTuple):
    """A map's own look, and the cells that an overlay may colour."""

    colours: Colours
    lines: Colours
    free: Bools


def fill_heats(
    board: Board,
    ground: Ground,
    heats: list[Heat],
    moves: Moves = (),
    q: Floats | None = None,
    centred: bool = False,
) -> list[Scale]:
    """Fill the cells with the first heat and a corner with each other one. Return the scales shown."""
    if not heats:
        board.fill(ground.colours, ground.lines)
        return []
    heats = heats if board.side >= DETAILED else heats[:1]
    free = ground.free[..., None]
    colours, *corners = (np.where(free, scale.colours(values), ground.colours) for scale, values in heats)
    sectors = None
    if q is not None and board.side >= DETAILED:
        sectors = np.where(free[..., None], heats[0].scale.colours(q), ground.colours[:, :, None])
    pale = heats[0].scale.ramp is not theme.VALUE_RAMP
    lines = ground.lines if pale else np.where(free, np.uint8(255), ground.lines)
    board.fill(colours, lines, moves=moves, sectors=sectors, centred=centred, corners=corners)
    marked = zip(CORNERS, heats[1:], strict=False)
    return [heats[0].scale, *(replace(heat.scale, name=f"{mark} {heat.scale.name}") for mark, heat in marked)]


class CellOverlay:
    """Draws layers whose first rows are the cells of a board: `fill`, then anything else, then `annotate`."""

    def __init__(
        self, board: Board, ground: Ground, moves: Moves, layers: Layers, belief: Floats | None = None
    ) -> None:
        self.board, self.ground, self.moves, self.layers = board, ground, moves, layers
        shown = np.flatnonzero(ground.free) if layers.any or belief is not None else None
        self.heats = []
        if (values := layers.values) is not None:
            self.heats.append(Heat(layers.scale("v", shown), self.cells(values)))
        if belief is not None:
            scale = Scale("belief", 0, float(belief.max()), theme.BELIEF_RAMP)
            self.heats.append(Heat(scale, self.cells(belief)))
        for name in ("error", "visits"):
            if (table := getattr(layers, name)) is not None:
                self.heats.append(Heat(layers.scale(name, shown), self.cells(table)))
        self.numbers_each_move = layers.q is not None and board.side >= _ROOM_FOR_EACH_MOVE * len(moves)
        self.has_numbers = bool(self.heats) and board.side >= _ROOM_FOR_A_NUMBER

    def cells(self, table: Any) -> Any:
        shape = self.ground.free.shape
        return table[: shape[0] * shape[1]].reshape(*shape, *table.shape[1:])

    def fill(self) -> list[Scale]:
        layers = self.layers
        q = None if layers.q is None else self.cells(layers.q)
        return fill_heats(self.board, self.ground, self.heats, self.moves, q, centred=layers.v is not None)

    def draw_traces(self) -> list[Scale]:
        if self.layers.traces is None or self.board.side < DETAILED:
            return []
        self.board.dots(self.cells(self.layers.traces) * self.ground.free, theme.tint(theme.TRACE, 0.7))
        return [replace(self.layers.scale("traces"), as_dots=True)]

    def annotate(self) -> None:
        board, layers, free = self.board, self.layers, self.ground.free
        if self.numbers_each_move:
            self._number_each_move()
        elif self.has_numbers:
            self._number_each_cell()
        if layers.best is not None and board.side >= DETAILED:
            best = self.cells(layers.best) & free[..., None]
            if self.numbers_each_move:
                board.arrows(best, self.moves, reach=0.15)
            else:
                board.arrows(best, self.moves, 0.47 if self.has_numbers else 0.42, self.has_numbers)
        for state in layers.highlight[layers.highlight < free.size].tolist():
            board.outline(divmod(state, board.columns), theme.HIGHLIGHT)

    def _number_each_cell(self) -> None:
        board, (scale, values) = self.board, self.heats[0]
        shown, say = self.ground.free, partial(figure, digits=3 if board.side >= 40 else 2)
        if scale.name == "belief":
            shown, say = shown & (values >= 0.005), partial("{:.0%}".format)
        size = max(0.24, 11 / board.side)
        board.numbers(np.where(shown, values, np.nan), size, 0.7 if board.side >= 40 else 0.9, say=say)

    def _number_each_move(self) -> None:
        board, q, crowded = self.board, self.cells(self.layers.q), len(self.moves) > 4
        size, say = (
            0.1 if crowded else max(0.135, 11 / board.side),
            partial(figure, digits=2 + (board.side >= 84)),
        )
        for action, (down, right) in enumerate(self.moves):
            if down or right or self.layers.best is None:
                board.numbers(
                    q[..., action], size, 0.5 if not right else 0.33, (right * 0.32, down * 0.35), say
                )
