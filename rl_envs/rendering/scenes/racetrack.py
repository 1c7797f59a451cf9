"""The racetrack: the car with its velocity and trail, and beside it the accelerations."""

from collections.abc import Iterator
from math import atan2, cos, sin

import numpy as np
from pygame import FRect

from rl_envs.arrays import Bools, Floats
from rl_envs.layouts import Cell, RacetrackLayout
from rl_envs.model import TabularModel
from rl_envs.rendering import marks, theme
from rl_envs.rendering.board import Board, middle
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.heat import Ground, Heat, fill_heats
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.scenes import maps
from rl_envs.rendering.sprites import Point, towards
from rl_envs.rendering.tables import draw_entry
from rl_envs.snapshot import Snapshot, Step

_ROOM, _PANEL = (660, 620), (216, 470)
_LONGEST_ROUTE = 200


class RacetrackScene(Scene):
    """A cell stands for all the speeds in it: visits add up, and weigh the means of values and errors."""

    overlays = Scene.overlays - {"true_v", "true_q"}

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        layout: RacetrackLayout = model.layout
        self.layout, self.ground, shape = layout, maps.ground_of(layout.cells), layout.cells.shape
        self.places = np.ravel_multi_index(tuple(layout.cars[:, :2].T), shape)
        side = min(_ROOM[0] / shape[1], _ROOM[1] / shape[0], 56)
        side = int(side) if side >= 3 else side
        self.bare_track = FRect(0, 0, side * shape[1] + 2, side * shape[0] + 2)
        self.track = FRect(0, 0, self.bare_track.width, max(self.bare_track.height, _PANEL[1]))
        self.panel = FRect((self.track.right + 28, (self.track.height - _PANEL[1]) / 2), _PANEL)
        self.body = self.panel.right, self.track.height
        self.caption = (
            f"each step −1  ·  a crash restarts  ·  acceleration fails with chance {layout.noise:g}"
        )

    def suit(self, snapshot: Snapshot) -> None:
        self.is_bare = snapshot.state is None

    def arrange(self, width: float, height: float) -> tuple[float, float]:
        return self.bare_track.size if self.is_bare else self.body

    def find_cell(self, canvas: Canvas, point: Point) -> tuple[int, int] | None:
        return self._board(canvas).cell_at(point)

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        """Return the slowest state in the cell."""
        cell, cars = self.find_cell(canvas, point), self.layout.cars
        states = np.flatnonzero((cars[:, :2] == (cell or (-1, -1))).all(axis=1))
        return int(states[cars[states, 2:].sum(axis=1).argmin()]) if len(states) else None

    def paint_backdrop(self, canvas: Canvas) -> None:
        self._draw_track(self._board(canvas), [])

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        board, cars, heats = self._board(canvas), self.layout.cars, self._heats(layers)
        scales = self._draw_track(board, heats) if heats else []
        if layers.traces is not None:
            board.dots(self._by_cell(layers.traces), theme.tint(theme.TRACE, 0.7))
        if layers.best is not None:
            for route, crash in self._routes(layers.best):
                board.line(route, theme.INK, thickness := max(0.08, 1.2 / board.scale))
                if crash:
                    board.line([route[-1], crash], theme.DANGER, 1.5 * thickness)
                    board.disc(crash, reach := max(0.55, 6 / board.scale), theme.PAPER)
                    marks.draw_cross(board, crash, reach * 0.5, theme.DANGER)
                for point in route:
                    board.disc(point, 0.14, theme.INK)
        marks.draw_trail(board, filter(None, map(self._leg, snapshot.steps[-40:])), 0.2)
        for step in snapshot.steps[-40:]:
            if step.state < len(cars):
                place = middle(cars[step.state])
                if self._leg(step) is None:
                    marks.draw_cross(board, place, 0.3, theme.DANGER)
                else:
                    board.disc(place, 0.2, theme.AGENT)
        for state in layers.highlight[layers.highlight < len(cars)].tolist():
            board.outline(cars[state].tolist(), theme.HIGHLIGHT)
        state = snapshot.state if snapshot.state is not None and snapshot.state < len(cars) else None
        if state is not None:
            _draw_car(board, middle(cars[state]), *cars[state, 2:].tolist())
        elif snapshot.last and (leg := self._leg(snapshot.last)):
            marks.draw_token(board, leg[1], 0.45)
        if not self.is_bare:
            self._draw_speed(canvas, state)
            self._draw_choices(canvas, state, layers)
        return scales

    def _board(self, canvas: Canvas) -> Board:
        return Board(canvas, self.bare_track if self.is_bare else self.track, self.layout.cells.shape)

    def _draw_track(self, board: Board, heats: list[Heat]) -> list[Scale]:
        scales = fill_heats(board, self.ground, heats)
        for row, column in np.argwhere(self.layout.cells == Cell.GOAL).tolist():
            board.box(FRect(column, row, 1, 1), theme.PAPER)
            for shift in (0, 0.5):
                board.box(FRect(column + shift, row + shift, 0.5, 0.5), theme.INK)
        for row, column in np.argwhere(self.layout.cells == Cell.START).tolist():
            board.box(FRect(column, row + 0.8, 1, 0.2), theme.SKY)
        return scales

    def _by_cell(self, table: Floats) -> Floats:
        """Return the sum of the finite numbers in each cell, or NaN if it has none."""
        values, size = table[: len(self.places)], self.layout.cells.size
        known = np.isfinite(values)
        sums, counts = (np.bincount(self.places[known], weights, size) for weights in (values[known], None))
        return np.where(counts, sums, np.nan).reshape(self.layout.cells.shape)

    def _mean(self, table: Floats, weights: Floats | None) -> Floats:
        """Return each cell's mean. A state that was never tried holds only a first guess, and has no say."""
        weights = np.ones(len(table)) if weights is None else weights / weights.max()
        weights = np.where(np.isfinite(table) & (weights > 0), weights, np.nan)
        return self._by_cell(table * weights) / self._by_cell(weights)

    def _heats(self, layers: Layers) -> list[Heat]:
        heats = []
        if layers.values is not None:
            values = self._mean(layers.values, layers.weights)
            span = np.array(layers.value_range) if layers.value_range else values
            heats.append(Heat(Scale.spanning("mean value", span, theme.VALUE_RAMP), values))
        if layers.error is not None:
            errors = self._mean(layers.error, layers.weights)
            heats.append(Heat(Scale.of_errors(errors), errors))
        if layers.visits is not None:
            visits = self._by_cell(layers.visits)
            heats.append(Heat(Scale.of_visits(visits), visits))
        return heats

    def _leg(self, step: Step) -> tuple[Point, Point] | None:
        """Return where a step drove, or None for a crash."""
        cars = self.layout.cars
        if step.state >= len(cars):
            return None
        row, column, up, right = cars[step.state].tolist()
        if step.next_state >= len(cars):
            faster = self.layout.accelerations[step.action]
            finish = np.argwhere(self.layout.cells == Cell.GOAL)
            aim = row - up - faster[0], column + right + faster[1]
            return middle((row, column)), middle(finish[((finish - aim) ** 2).sum(axis=1).argmin()].tolist())
        to_row, to_column, up, right = cars[step.next_state].tolist()
        drove = (to_row, to_column) == (row - up, column + right)
        return (middle((row, column)), middle((to_row, to_column))) if drove else None

    def _routes(self, best: Bools) -> Iterator[tuple[list[Point], Point | None]]:
        """Yield the policy's likeliest route from a few starts, and where it crashes if it does."""
        model, starts = self.model, np.flatnonzero(self.model.start)
        for state in starts[np.unique(np.linspace(0, len(starts) - 1, 3).round().astype(int))].tolist():
            route, crash = [middle(self.layout.cars[state])], None
            while len(route) < _LONGEST_ROUTE and best[state].any():
                action = int(best[state].argmax())
                span = model.outcomes(state, action)
                next_state = int(model.next_states[span][model.probabilities[span].argmax()])
                # A crash's chance is spread over all the starts, so it has to be added up.
                crashes = model.probabilities[span][model.start[model.next_states[span]] > 0].sum() > 0.5
                if crashes or (leg := self._leg(Step(state, action, 0, next_state, False))) is None:
                    crash = self._crash_site(state, action)
                    break
                route.append(leg[1])
                state = next_state
            yield route, crash

    def _crash_site(self, state: int, action: int) -> Point | None:
        """Return where a move leaves the track, or None if it does not."""
        layout = self.layout
        change = layout.accelerations[action] if layout.noise <= 0.5 else (0, 0)
        (x, y), (up, right) = middle(layout.cars[state].tolist()), (layout.cars[state, 2:] + change).tolist()
        # These shares miss the corners of cells, which a car may touch.
        for share in ((np.arange(48) + 0.5) / 48).tolist():
            column, row = x + share * right, y - share * up
            if row < 0 or column >= layout.cells.shape[1] or layout.cells[int(row), int(column)] == Cell.WALL:
                return column, row
        return None

    def _draw_speed(self, canvas: Canvas, state: int | None) -> None:
        fastest = int(self.layout.cars[:, 2:].max())
        dial = Board(canvas, FRect(self.panel.left + 38, self.panel.top + 34, 150, 150), (fastest + 1,) * 2)
        fill_heats(dial, Ground.plain((fastest + 1,) * 2), [])
        speeds = {speed: str(speed) for speed in range(fastest + 1)}
        dial.label_axes(
            "velocity",
            "rightward",
            speeds,
            {fastest - speed: name for speed, name in speeds.items()},
            "upward",
        )
        if state is not None:
            up, right = self.layout.cars[state, 2:].tolist()
            rest = middle((fastest, 0))
            if up or right:
                dial.arrow([rest, middle((fastest - up, right))], theme.AMBER, 0.14, 0.5)
            dial.disc(rest, 0.2, theme.AGENT)

    def _draw_choices(self, canvas: Canvas, state: int | None, layers: Layers) -> None:
        pad = Board(canvas, FRect(self.panel.left + 20, self.panel.top + 284, 186, 186), (3, 3))
        canvas.text("acceleration", (self.panel.left + 113, self.panel.top + 268), 16, bold=True)
        for action, (up, right) in enumerate(self.layout.accelerations):
            key = FRect(1 + right, 1 - up, 1, 1).inflate(-0.07, -0.07)
            legal = state is None or self.model.legal[state, action]
            best = state is not None and layers.best is not None and layers.best[state, action]
            area = FRect(pad.outside(key.topleft), (key.width * pad.scale / canvas.scale,) * 2)
            if state is not None and layers.q is not None and legal:
                draw_entry(canvas, area, layers.q[state, action], None, best)
                continue
            draw_entry(canvas, area, np.nan, None, best)
            colour, ahead = theme.MUTED if legal else theme.RULE, (key.centerx + right, key.centery - up)
            if up or right:
                pad.arrow([towards(key.center, ahead, reach) for reach in (-0.22, 0.25)], colour, 0.045, 0.2)
            else:
                pad.disc(key.center, 0.07, colour)


def _draw_car(board: Board, centre: Point, up: int, right: int) -> None:
    """Draw the car from above, and an arrow to where its velocity alone would take it."""
    (x, y), heading, size = centre, atan2(right, up), max(0.8, 9 / board.scale)
    if up or right:
        board.arrow([centre, (x + right, y - up)], theme.AMBER, size * 0.22, size * 0.8)
    body = [(-0.3, 1), (0.3, 1), (0.5, 0.6), (0.5, -0.9), (-0.5, -0.9), (-0.5, 0.6)]
    screen = [(-0.3, 0.45), (0.3, 0.45), (0.36, 0.05), (-0.36, 0.05)]
    for shape, scale, colour in (
        (body, size * 1.2, theme.PAPER),
        (body, size, theme.AGENT),
        (screen, size, theme.PAPER),
    ):
        turned = [
            (a * cos(heading) + b * sin(heading), a * sin(heading) - b * cos(heading)) for a, b in shape
        ]
        board.polygon([(x + dx * scale, y + dy * scale) for dx, dy in turned], colour)
