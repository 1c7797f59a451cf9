"""The gambler: the capital, and beneath it the value curve and stakes, or the game so far."""

import numpy as np
from pygame import FRect

from rl_envs.arrays import Bools
from rl_envs.model import TabularModel
from rl_envs.rendering import marks, theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.chart import Chart, ticks
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.plots import draw_strips, draw_values, strips_height
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene, stretched
from rl_envs.rendering.sprites import Point
from rl_envs.snapshot import Snapshot
from rl_envs.wording import figure


class GamblerScene(Scene):
    body = 848, 530
    overlays = Scene.overlays - {"true_q"}

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        self.goal = model.layout.goal
        self.x_range, self.capitals = (0, self.goal), np.arange(1, self.goal)
        self.x_ticks = [tick for tick in ticks(0, self.goal, 10) if tick == int(tick)]
        self.caption = (
            f"heads {model.layout.heads:g}  ·  reaching {self.goal} pays +1  ·  γ = {model.gamma:g}"
        )

    def arrange(self, width: float, height: float) -> tuple[float, float]:
        width, height = stretched(width, height, 400)
        self.purse, self.charts = FRect(56, 28, width - 72, 22), FRect(56, 96, width - 72, height - 124)
        return width, height

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        capital = round((point[0] - self.purse.left) / self.purse.width * self.goal)
        return capital if 0 <= capital <= self.goal and 0 <= point[1] < self.charts.bottom else None

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        self._draw_purse(canvas, snapshot)
        if layers.is_empty:
            self._draw_game(canvas, self.charts, snapshot)
            return []
        both = FRect(self.charts.topleft, (self.charts.width, self.charts.height - strips_height(layers)))
        upper, lower = both.copy(), both.copy()
        upper.height, lower.height = 0.6 * (both.height - 42), 0.4 * (both.height - 42)
        lower.bottom = both.bottom
        has_values = layers.values is not None or layers.true_v is not None
        if has_values or layers.best is None:
            draw_values(canvas, both if layers.best is None else upper, self.x_range, self.capitals, layers)
        if layers.best is not None:
            self._draw_stakes(canvas, lower if has_values else both, layers.best)
        for tick in self.x_ticks:
            canvas.text(figure(tick), (self._x(tick), both.bottom + 14), 14, theme.MUTED)
        strips = FRect(both.left, both.bottom + 28, both.width, strips_height(layers))
        return draw_strips(canvas, strips, self.x_range, self.capitals, layers)

    def _x(self, capital: float) -> float:
        return self.purse.left + self.purse.width * capital / self.goal

    def _draw_purse(self, canvas: Canvas, snapshot: Snapshot) -> None:
        capital = snapshot.state or 0
        before = snapshot.last.state if snapshot.last else capital
        change = theme.GOAL if capital > before else theme.tint(theme.DANGER, 0.4)
        canvas.box(self.purse, theme.PANEL, 0, theme.RULE, 1)
        for amount, colour in ((max(capital, before), change), (min(capital, before), theme.AGENT)):
            canvas.box(
                FRect(self.purse.topleft, (self._x(amount) - self.purse.left, self.purse.height)), colour
            )
        words = "capital" if snapshot.state is None else f"capital {capital}"
        if capital != before:
            words += f", after {'winning' if capital > before else 'losing'} {abs(capital - before)}"
        canvas.text(words, (self.purse.left, 12), 17, anchor="midleft", bold=True)
        canvas.text(f"goal {self.goal}", (self.purse.right, 12), 15, theme.MUTED, anchor="midright")

    def _draw_stakes(self, canvas: Canvas, area: FRect, best: Bools) -> None:
        chart = Chart(canvas, area, self.x_range, (0, self.model.n_actions))
        chart.axes("stake")
        chart.key([("smallest", theme.BLUE), ("as good", theme.SKY)])
        # A policy that knows nothing ties everywhere, so ties are drawn as runs, not one by one.
        edges = np.diff(best.astype(np.int8), prepend=0, append=0, axis=1)
        thickness = max(self.model.n_actions * 2 / area.height, 0.5)
        for (capital, first), (_, beyond) in zip(
            np.argwhere(edges > 0).tolist(), np.argwhere(edges < 0).tolist(), strict=True
        ):
            chart.bar(capital, first + 1 - thickness, beyond + thickness, 0.7, theme.SKY)
        for capital in np.flatnonzero(best.any(axis=1)).tolist():
            chart.bar(capital, 0, int(best[capital].argmax()) + 1, 0.7, theme.BLUE)

    def _draw_game(self, canvas: Canvas, area: FRect, snapshot: Snapshot) -> None:
        capitals = [step.state for step in snapshot.steps] + (
            [] if snapshot.state is None else [snapshot.state]
        )
        first = max(snapshot.n_steps - len(snapshot.steps), 0)
        flips = np.arange(first, first + len(capitals))
        chart = Chart(canvas, area, (first, first + max(len(capitals) - 1, 10)), (0, self.goal))
        chart.axes("capital after each flip", ticks(*chart.x_range, 10))
        if capitals:
            chart.curve(flips, capitals, theme.TRAIL, 3, dots=4.5)
            marks.draw_token(canvas, chart.at(flips[-1], capitals[-1]), 8)
