"""An overlay on a map: heat in the cells, triangles for actions, arrows, traces and numbers."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.rendering import theme
from rl_envs.rendering.board import CORNERS, DETAILED, Board, Colours, Moves, middle
from rl_envs.rendering.marks import draw_token
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.wording import figure

_ROOM_FOR_A_NUMBER, _ROOM_FOR_EACH_MOVE = 30, 16


class Heat(NamedTuple):
    """One number for each cell."""

    scale: Scale
    values: Floats


class Ground(NamedTuple):
    """A map's own look, and the cells that an overlay may colour."""

    colours: Colours
    lines: Colours
    free: Bools

    @classmethod
    def plain(cls, shape: tuple[int, ...]) -> "Ground":
        colours, lines = (np.full((*shape, 3), colour, np.uint8) for colour in (theme.PANEL, theme.RULE))
        return cls(colours, lines, np.ones(shape, bool))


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
    seams = np.where(free, np.uint8(255), ground.colours)
    if sectors is not None and board.side >= _ROOM_FOR_A_NUMBER:
        # Among so many triangles, the cells need a firmer edge.
        lines = np.where(free, np.array(theme.MUTED, np.uint8), ground.lines)
    else:
        lines = seams if heats[0].scale.ramp is theme.VALUE_RAMP else ground.lines
    board.fill(colours, lines, seams=seams, moves=moves, sectors=sectors, centred=centred, corners=corners)
    marked = zip(CORNERS, heats[1:], strict=False)
    return [heats[0].scale, *(replace(heat.scale, name=f"{mark} {heat.scale.name}") for mark, heat in marked)]


class CellOverlay:
    """Draws layers on a board whose cells are the rows `states`: `fill`, anything else, then `annotate`.

    Actions are drawn only if they have `moves`. The colour scales span the rows `shown`.
    """

    def __init__(
        self,
        board: Board,
        ground: Ground,
        states: Ints,
        layers: Layers,
        shown: Any = slice(None),
        moves: Moves = (),
        belief: Floats | None = None,
    ) -> None:
        self.board, self.ground, self.states, self.layers, self.moves = board, ground, states, layers, moves
        self.q, self.best = (layers.q, layers.best) if moves else (None, None)
        self.heats = []
        if (values := layers.values) is not None:
            self.heats.append(Heat(layers.scale("v", shown), self.cells(values)))
        if belief is not None:
            scale = Scale("belief", 0, float(belief.max()), theme.BELIEF_RAMP)
            self.heats.append(Heat(scale, self.cells(belief)))
        for name in ("error", "visits"):
            if (table := getattr(layers, name)) is not None:
                self.heats.append(Heat(layers.scale(name, shown), self.cells(table)))
        self.numbers_each_move = self.q is not None and board.side >= _ROOM_FOR_EACH_MOVE * len(moves)
        self.has_numbers = bool(self.heats) and board.side >= _ROOM_FOR_A_NUMBER

    def cells(self, table: Any) -> Any:
        return table.take(self.states, axis=0)

    def fill(self) -> list[Scale]:
        layers = self.layers
        q = None if self.q is None else self.cells(self.q)
        return fill_heats(self.board, self.ground, self.heats, self.moves, q, centred=layers.v is not None)

    def draw_traces(self) -> list[Scale]:
        if self.layers.traces is None or self.board.side < DETAILED:
            return []
        self.board.dots(
            np.where(self.ground.free, self.cells(self.layers.traces), 0), theme.tint(theme.TRACE, 0.7)
        )
        return [replace(self.layers.scale("traces"), as_dots=True)]

    def annotate(self) -> None:
        board, layers, free = self.board, self.layers, self.ground.free
        if self.numbers_each_move:
            self._number_each_move()
        elif self.has_numbers:
            self._number_each_cell()
        if self.best is not None and board.side >= DETAILED:
            best = self.cells(self.best) & free[..., None]
            if self.numbers_each_move:
                board.arrows(best, self.moves, reach=0.135)
            else:
                board.arrows(best, self.moves, 0.47 if self.has_numbers else 0.42, self.has_numbers)
        self.outline(layers.highlight, theme.HIGHLIGHT)

    def mark(self, state: int, lettered: bool) -> None:
        """Show the agent's state: as a frame if the cell holds text, or else as a token."""
        if lettered:
            self.outline(state, theme.AGENT)
        else:
            for cell in np.argwhere(self.states == state).tolist():
                draw_token(self.board, middle(cell), 0.34)

    def outline(self, states: Any, colour: theme.Colour) -> None:
        if np.size(states):
            for cell in np.argwhere(np.isin(self.states, states)).tolist():
                self.board.outline(cell, colour)

    def _number_each_cell(self) -> None:
        board, (scale, values) = self.board, self.heats[0]
        size, width = max(0.21, min(13 / board.side, 0.28)), 0.9 if self.best is None else 0.68
        if scale.name == "belief":
            likely = self.ground.free & (values >= 0.005)
            board.numbers(np.where(likely, values, np.nan), min(size, 0.26), 0.7, forms=["{:.0%}".format])
        else:
            board.numbers(np.where(self.ground.free, values, np.nan), size, width, forms=(figure, _terse))

    def _number_each_move(self) -> None:
        board, q = self.board, self.cells(self.q)
        size = 0.1 if len(self.moves) > 4 else max(0.125, 11 / board.side)
        for action, (down, right) in enumerate(self.moves):
            if down or right or self.best is None:
                width, offset = 0.32 if right else 0.5, (right * 0.315, down * 0.35)
                board.numbers(q[..., action], size, width, offset, (figure, _terse))


def _terse(value: float) -> str:
    """Return two significant digits in as few characters as can be."""
    return figure(value).replace("0.", ".") if abs(value) < 1 else figure(value, 2)
