"""A random walk: the chain, and beneath it the values or the path taken."""

import numpy as np
from pygame import FRect

from rl_envs.model import TabularModel
from rl_envs.rendering import marks, theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.chart import Chart
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.plots import draw_strips, draw_values, strips_height
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene, stretched
from rl_envs.rendering.sprites import Point, towards
from rl_envs.snapshot import Snapshot
from rl_envs.wording import figure

_CHAIN_Y = 32


def is_walk(model: TabularModel) -> bool:
    """Whether the states stand in a row, in order, with no choice to make and an end at either side."""
    xs, ys = np.transpose(model.layout.positions)
    ends = np.flatnonzero(model.terminal).tolist() == [0, model.n_states - 1]
    return bool(model.n_actions == 1 and ends and np.ptp(ys) == 0 and (np.diff(xs) > 0).all())


class WalkScene(Scene):
    overlays = frozenset({"v", "true_v", "error", "visits", "traces", "highlight"})

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        self.x_range = -0.5, model.n_states - 0.5
        self.inner = np.flatnonzero(~model.terminal)
        self.caption = f"a random walk over {len(self.inner):,} states  ·  γ = {model.gamma:g}"

    def arrange(self, width: float, height: float) -> tuple[float, float]:
        width, height = stretched(width, height, 320)
        self.area = FRect(56, 120, width - 60, height - 128)
        self.pitch = self.area.width / self.model.n_states
        self.radius = min(self.pitch * 0.36, 28)
        return width, height

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        state = int((point[0] - self.area.left) // self.pitch)
        return state if 0 <= state < self.model.n_states and 0 <= point[1] < self.area.bottom else None

    def paint_backdrop(self, canvas: Canvas) -> None:
        model, last = self.model, self.model.n_states - 1
        canvas.line([self._place(0), self._place(last)], theme.FAINT, 2)
        for state in self.inner.tolist() if self.pitch > 80 else ():
            for neighbour in (state - 1, state + 1):
                here, there = self._place(state), self._place(neighbour)
                canvas.arrow([here, towards(there, here, self.radius + 2)], theme.FAINT)
        for end, state in ((0, 1), (last, last - 1)):
            span = model.outcomes(state, 0)
            reward = next(iter(model.rewards[span][model.next_states[span] == end]), 0.0)
            place = self._place(end)[0] - (end > 0) * 4, _CHAIN_Y + max(self.radius, 6) + 14
            canvas.text(figure(reward, signed=True), place, 17, theme.reward_colour(reward), bold=True)
        for state in range(model.n_states) if self.pitch > 3 else (0, last):
            self._draw_node(canvas, state, False)

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        if snapshot.state is not None:
            self._draw_node(canvas, snapshot.state, True)
        chart = FRect(self.area.topleft, (self.area.width, self.area.height - strips_height(layers)))
        if layers.values is not None or layers.true_v is not None:
            draw_values(canvas, chart, self.x_range, self.inner, layers)
        else:
            self._draw_path(canvas, chart, snapshot)
        strips = FRect(chart.left, chart.bottom + 8, chart.width, strips_height(layers))
        return draw_strips(canvas, strips, self.x_range, self.inner, layers)

    def _place(self, state: int) -> Point:
        return self.area.left + (state + 0.5) * self.pitch, _CHAIN_Y

    def _draw_node(self, canvas: Canvas, state: int, here: bool) -> None:
        place, radius = self._place(state), max(self.radius, 6 if here or self.model.terminal[state] else 0)
        if self.model.terminal[state]:
            square = FRect(place, (0, 0)).inflate(2 * radius, 2 * radius)
            canvas.box(square, theme.AGENT if here else theme.WALL, radius / 4)
            return
        canvas.disc(place, radius, theme.AGENT if here else theme.PANEL)
        canvas.disc(place, radius, theme.AGENT if here else theme.MUTED, min(radius / 6, 2))
        if self.radius >= 11:
            size, colour = min(radius * 1.05, 22), theme.PAPER if here else theme.INK
            canvas.text(str(self.model.labels[state]), place, size, colour, width=1.7 * radius)

    def _draw_path(self, canvas: Canvas, area: FRect, snapshot: Snapshot) -> None:
        states = [step.state for step in snapshot.steps] + (
            [] if snapshot.state is None else [snapshot.state]
        )
        chart = Chart(canvas, area, self.x_range, (-max(len(states) - 1, 10), 0))
        for state in range(self.model.n_states) if self.pitch > 8 else (0, self.model.n_states - 1):
            chart.bar(
                state,
                *chart.y_range,
                0,
                theme.FAINT if self.model.terminal[state] else theme.tint(theme.RULE, 0.6),
            )
        canvas.arrow([(28, area.top), (28, area.top + 70)], theme.FAINT)
        canvas.text("time", (28, area.top + 84), 14, theme.MUTED)
        if states:
            chart.curve(states, -np.arange(len(states)), theme.TRAIL, 3)
            marks.draw_token(canvas, chart.at(states[-1], 1 - len(states)), 7)
