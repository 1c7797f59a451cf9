"""Gridworlds: cliffs, mazes, wind, jumps and rewards."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from pygame import FRect

from rl_envs.arrays import Bools
from rl_envs.layouts import COMPASS, Cell, GridLayout
from rl_envs.model import TabularModel
from rl_envs.rendering import marks, theme
from rl_envs.rendering.board import Board, middle
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.curves import bow
from rl_envs.rendering.heat import CellOverlay
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.scenes import maps
from rl_envs.rendering.sprites import Point, towards
from rl_envs.snapshot import Snapshot, Step
from rl_envs.wording import figure

_LARGEST_CELL, _ROOM = 112, (936, 600)
_ROOM_FOR_A_MARK = 18
_MOST_RINGS = 12


class GridScene(Scene):
    overlays = Scene.overlays | {"route"}

    def __init__(self, model: TabularModel, room: tuple[int, int] = _ROOM) -> None:
        super().__init__(model)
        layout: GridLayout = model.layout
        self.layout, self.ground, self.exits = layout, maps.ground_of(layout.cells), layout.exits
        self.states = np.arange(layout.cells.size).reshape(layout.cells.shape)
        self.occupied = self.states[self.ground.free]
        paying = self.ground.free & (layout.rewards != 0)
        self.ground.colours[paying & (layout.rewards > 0)] = theme.tint(theme.GOAL, 0.2)
        self.ground.colours[paying & (layout.rewards < 0)] = theme.tint(theme.DANGER, 0.2)
        side = min(room[0] / layout.width, room[1] / layout.height, _LARGEST_CELL)
        side = int(side) if side >= 3 else side
        # Space for an exit's arrow and the wind's strengths.
        rim = max(side * 0.45, 12) if self.exits else 2
        self.map_area = FRect(rim, rim, side * layout.width, side * layout.height).inflate(2, 2)
        self.body = self.map_area.right + rim, self.map_area.bottom + rim + (34 if layout.wind else 0)
        self._leg = lru_cache(maxsize=4096)(self._find_leg)
        self.caption = "  ·  ".join(self._rules())

    def board(self, canvas: Canvas) -> Board:
        return Board(canvas, self.map_area, self.layout.cells.shape)

    def find_cell(self, canvas: Canvas, point: Point) -> tuple[int, int] | None:
        return self.board(canvas).cell_at(point)

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        cell = self.find_cell(canvas, point)
        if cell is None or self.layout.cells[cell] in (Cell.WALL, Cell.CLIFF):
            return None
        return cell[0] * self.layout.width + cell[1]

    def paint_backdrop(self, canvas: Canvas) -> None:
        board = self.board(canvas)
        board.fill(self.ground.colours, self.ground.lines)
        self._mark_cells(board, busy=False)
        for cell, (down, right) in self.exits:
            (x, y), length = middle(cell), max(0.36, 9 / board.scale)
            ends = [(x + right * reach, y + down * reach) for reach in (0.56, 0.56 + length)]
            board.arrow(ends, theme.GOAL, length * 0.24, length * 0.62)
        if board.side >= _ROOM_FOR_A_MARK:
            for column, strength in enumerate(self.layout.wind):
                x, y = board.outside((column + 0.5, board.rows))
                words = f"{'↑' if strength > 0 else '↓'} {abs(strength)}" if strength else "0"
                colour, width = theme.BLUE if strength else theme.FAINT, board.side / canvas.scale
                canvas.text(words, (x, y + 20), 20, colour, bold=bool(strength), width=width)

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        board = self.board(canvas)
        overlay = CellOverlay(
            board, self.ground, self.states, layers, self.occupied, self.layout.moves, snapshot.belief
        )
        busy = bool(overlay.heats) or layers.best is not None
        scales = []
        if busy:
            scales = overlay.fill()
            self._mark_cells(board, busy=True)
        self._draw_route(board, layers.route, overlay.has_numbers and not overlay.numbers_each_move)
        if not overlay.has_numbers or layers.best is None:
            marks.draw_trail(board, filter(None, map(self._leg, snapshot.steps)), 0.06 if busy else 0.11)
        scales += overlay.draw_traces()
        if snapshot.last and (cliff := self._fall(snapshot.last)):
            marks.draw_cross(board, middle(cliff), 0.2, theme.PAPER)
        if snapshot.state is not None and snapshot.state < self.layout.cells.size:
            cell = divmod(snapshot.state, board.columns)
            hollow = bool(self.ground.free[cell]) and busy and board.side >= 24
            radius = 0.17 if overlay.numbers_each_move else 0.44 if hollow else 0.3
            marks.draw_token(board, middle(cell), radius, hollow)
        overlay.annotate()
        return scales

    def _draw_route(self, board: Board, route: list[int], under_numbers: bool) -> None:
        """Draw a road, wide enough to carry the numbers if there are any."""
        cells = [divmod(state, board.columns) for state in route if state < self.layout.cells.size]
        points = [middle(cell) for cell in cells]
        if len(points) > 1 and not self.ground.free[cells[-1]]:
            # Stop short of the goal's letter.
            points[-1] = towards(points[-1], points[-2], 0.8 if under_numbers else 0.45)
        # Only the corners, since a long route has far fewer.
        turns = zip(points, points[1:], points[2:], strict=False)
        corners = [b for a, b, c in turns if (b[0] - a[0], b[1] - a[1]) != (c[0] - b[0], c[1] - b[1])]
        points = [points[0], *corners, points[-1]] if len(points) > 1 else []
        if under_numbers:
            board.line(points, theme.ROUTE, 0.6)
        else:
            width = max(0.26, 3 / board.scale)
            board.line(points, theme.PAPER, width + 2 / board.scale)
            board.line(points, theme.AMBER if board.side < _ROOM_FOR_A_MARK else theme.ROUTE, width)

    def _rules(self) -> Iterator[str]:
        layout = self.layout
        yield f"each step {figure(layout.step_reward, signed=True)}"
        if layout.bump_reward not in (None, layout.step_reward):
            yield f"a bump {figure(layout.bump_reward or 0, signed=True)}"
        if (layout.cells == Cell.CLIFF).any():
            yield f"the cliff {figure(layout.cliff_reward, signed=True)} and back to the start"
        if layout.slip:
            yield f"slip {layout.slip:g}"
        if layout.wind:
            yield "gusty wind, as marked ± 1" if layout.stochastic_wind else "wind as marked"
        if layout.sensor_noise is not None:
            yield f"sensor noise {layout.sensor_noise:g}"
        yield f"γ = {self.model.gamma:g}"

    def _mark_cells(self, board: Board, busy: bool) -> None:
        """Letter the special cells: in a corner if an overlay needs the middle."""
        layout = self.layout
        if board.side < _ROOM_FOR_A_MARK:
            self._ring_ends(board)
        board.scatter(layout.cells == Cell.CLIFF, lambda _: maps.rocks(board.side))
        if board.side < _ROOM_FOR_A_MARK:
            return
        letters: dict[tuple[int, int], str] = {}
        for cell, letter in ((Cell.START, "S"), (Cell.GOAL, "G"), (Cell.PIT, "✕"), (Cell.EXIT, "E")):
            letters |= dict.fromkeys(_places(layout.cells == cell), letter)
        for row, column in _places((layout.rewards != 0) & ~np.isin(layout.cells, (Cell.WALL, Cell.CLIFF))):
            letters[row, column] = figure(layout.rewards[row, column], signed=True)
        for number, (source, target, _) in enumerate(layout.jumps):
            letter = chr(ord("A") + number % 26)
            letters |= {source: letter, target: letter + "′"}
        if not busy:
            self._draw_wind_and_jumps(board)
        for place, mark in letters.items():
            if not self.ground.free[place]:
                board.text(mark, middle(place), 0.4, theme.PAPER, bold=True, width=0.86)
            elif not busy:
                board.text(mark, middle(place), 0.36, theme.MUTED, bold=True, width=0.86)
            elif board.side >= 48:
                board.text(
                    mark,
                    (place[1] + 0.04, place[0] + 0.01),
                    max(0.16, 10 / board.side),
                    anchor="topleft",
                    bold=True,
                    width=0.24,
                )

    def _ring_ends(self, board: Board) -> None:
        for cell, colour in ((Cell.START, theme.SKY), (Cell.GOAL, theme.GOAL)):
            places = np.flatnonzero(self.layout.cells == cell)
            if len(places) <= _MOST_RINGS:
                for place in places.tolist():
                    centre, radius = middle(divmod(place, board.columns)), max(0.8, 9 / board.scale)
                    board.disc(centre, radius + 1 / board.scale, theme.PAPER, 5 / board.scale)
                    board.disc(centre, radius, colour, 3 / board.scale)

    def _draw_wind_and_jumps(self, board: Board) -> None:
        for column, strength in enumerate(self.layout.wind):
            for row in np.flatnonzero(self.layout.cells[:, column] == Cell.OPEN).tolist():
                for gust in range(min(abs(strength), 3)):
                    y, rise = (
                        row + 0.5 + (gust - (min(abs(strength), 3) - 1) / 2) * 0.17,
                        np.sign(strength) * 0.06,
                    )
                    chevron = [(column + 0.36, y + rise), (column + 0.5, y - rise), (column + 0.64, y + rise)]
                    board.line(chevron, theme.tint(theme.BLUE, 0.22), 0.04)
        for source, target, reward in self.layout.jumps:
            path = [p for p in bow(middle(source), middle(target), 0.4) if _clear_of(p, source, target)]
            if len(path) > 2:
                colour = theme.reward_colour(reward)
                board.arrow(path, colour, 0.035, 0.17)
                words = figure(reward, signed=True)
                board.text(words, path[len(path) // 2], 0.22, colour, bold=True, backing=theme.PANEL)

    def _find_leg(self, step: Step) -> tuple[Point, Point] | None:
        """Return the stretch of trail that a step leaves, if any."""
        layout = self.layout
        source = divmod(step.state, layout.width)
        target = self._fall(step) or divmod(step.next_state, layout.width)
        if (
            target == source
            or target[0] >= layout.height
            or any(jump.source == source for jump in layout.jumps)
        ):
            return None
        # Stop short of the start's letter.
        start, end = middle(source), middle(target)
        gaps = [0.32 * (layout.cells.item(cell) == Cell.START) for cell in (source, target)]
        return towards(start, end, gaps[0]), towards(end, start, gaps[1])

    def _fall(self, step: Step) -> tuple[int, int] | None:
        """Return the cliff cell that a step fell into, if it did."""
        layout = self.layout
        if step.reward != layout.cliff_reward:
            return None
        row, column = divmod(step.state, layout.width)
        landed = divmod(step.next_state, layout.width)
        moves = (layout.moves[step.action], *COMPASS.values())
        if step.reward == layout.step_reward and (landed[0] - row, landed[1] - column) in moves:
            return None
        for down, right in moves:
            cell = row + down, column + right
            if (
                0 <= cell[0] < layout.height
                and 0 <= cell[1] < layout.width
                and layout.cells[cell] == Cell.CLIFF
            ):
                return cell
        return None


def _places(mask: Bools) -> list[tuple[int, int]]:
    return [(row, column) for row, column in np.argwhere(mask).tolist()]


def _clear_of(point: Point, *cells: tuple[int, int]) -> bool:
    return all(abs(complex(*point) - complex(*middle(cell))) > 0.3 for cell in cells)
