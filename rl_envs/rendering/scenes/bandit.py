"""A bandit: each arm's rewards, its estimate and its pulls."""

import numpy as np
from pygame import FRect

from rl_envs.arrays import Bools, Floats, Ints
from rl_envs.model import TabularModel
from rl_envs.rendering import marks, theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.chart import Chart, padded_range, ticks
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene, stretched
from rl_envs.snapshot import Snapshot, Step
from rl_envs.wording import figure

_SPREADS = 2.6
_MOST_NAMED, _MOST_SHAPED = 16, 60


class BanditScene(Scene):
    overlays = frozenset({"q", "policy", "visits"})

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        self.arms, self.spread = model.n_actions, model.layout.reward_std
        self.named = set(ticks(0, self.arms - 1, 12))
        self.caption = f"{self.arms:,}-armed bandit  ·  reward noise {self.spread:g}"
        self.caption += f"  ·  drift {model.drift:g}" if model.drift else ""

    def arrange(self, width: float, height: float) -> tuple[float, float]:
        width, height = stretched(width, height, 280)
        self.rewards_area = FRect(52, 30, width - 58, 0.8 * (height - 82))
        self.pulls_area = FRect(52, self.rewards_area.bottom + 52, width - 58, 0.2 * (height - 82))
        return width, height

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        means = np.array(self.model.layout.means) if snapshot.means is None else snapshot.means
        estimates = None if layers.q is None else layers.q[0]
        low, high = padded_range(means - _SPREADS * self.spread, means + _SPREADS * self.spread, estimates)
        # In whole steps, so that the axis does not tremble as estimates move.
        step = np.diff(ticks(low, high, 16)[:2]).sum() or 1.0
        y_range = step * np.floor(low / step), step * np.ceil(high / step)
        chart = Chart(canvas, self.rewards_area, (-0.5, self.arms - 0.5), y_range)
        chart.axes("reward")
        self._draw_arms(chart, means, snapshot.last)
        key = [("true mean", theme.BLUE), ("best arm", theme.GOAL)]
        size = min(self.rewards_area.width / self.arms * 0.3 + 1.5, 8)
        for step in snapshot.steps[:-1]:
            # Spread sideways, so that one arm's rewards do not pile up.
            aside = (step.reward * 97 % 1 - 0.5) * min(0.4, 40 * self.arms / self.rewards_area.width)
            canvas.disc(chart.at(step.action + aside, step.reward), 1.8, theme.MUTED)
        if snapshot.last:
            key.append(("recent rewards", theme.MUTED))
            marks.draw_cross(
                canvas, chart.at(snapshot.last.action, snapshot.last.reward), max(size * 0.7, 4), theme.INK
            )
        if estimates is not None:
            key.append(("estimate", theme.AMBER))
            for arm in np.flatnonzero(np.isfinite(estimates)).tolist():
                place = chart.at(arm, estimates[arm])
                low, high = sorted((means[arm], estimates[arm]))
                chart.bar(arm, low, high, 0.03, theme.AMBER)
                canvas.disc(place, size + 1.5, theme.PAPER)
                canvas.disc(place, size, theme.AMBER)
        chart.key(key)
        self._name_arms(chart, None if layers.best is None else layers.best[0])
        visits = layers.pair_visits
        pulls = visits[0] if visits is not None and visits.ndim == 2 else snapshot.pulls
        self._draw_pulls(
            canvas, np.zeros(self.arms) if pulls is None else np.nan_to_num(pulls), snapshot.last
        )
        return []

    def _draw_arms(self, chart: Chart, means: Floats, last: Step | None) -> None:
        canvas, half_width = chart.canvas, min(self.rewards_area.width / self.arms * 0.38, 40)
        depths = np.linspace(-_SPREADS, _SPREADS, 41)
        height = self.rewards_area.height * self.spread / (chart.y_range[1] - chart.y_range[0])
        bell = list(
            zip((half_width * np.exp(-(depths**2) / 2)).tolist(), (depths * height).tolist(), strict=True)
        )
        bell += [(-x, y) for x, y in reversed(bell)]
        best = means.max()
        for arm, mean in enumerate(means.tolist()):
            colour = theme.GOAL if mean == best else theme.BLUE
            pale = theme.tint(colour, 0.42 if last and last.action == arm else 0.18)
            # On whole pixels, so that all arms share one cached shape.
            x, y = canvas.pixel(chart.at(arm, mean))
            x, y = canvas.point((round(x), round(y)))
            if self.arms > _MOST_SHAPED:
                chart.bar(arm, mean - self.spread, mean + self.spread, 0.8, pale)
            elif self.spread:
                canvas.polygon([(x + dx, y + dy) for dx, dy in bell], pale)
            canvas.line([(x - half_width, y), (x + half_width, y)], colour, 3)

    def _name_arms(self, chart: Chart, chosen: Bools | None) -> None:
        canvas, y = chart.canvas, self.rewards_area.bottom + 20
        canvas.text("arm", (self.rewards_area.left - 8, y), 15, theme.MUTED, anchor="midright")
        for arm in range(self.arms):
            x, picked = chart.at(arm, 0)[0], chosen is not None and chosen[arm]
            if self.arms <= 2 * _MOST_NAMED and picked:
                canvas.text(
                    str(arm),
                    (x, y),
                    15,
                    theme.PAPER,
                    bold=True,
                    backing=theme.INK,
                    width=self.rewards_area.width / self.arms - 6,
                )
            elif self.arms <= 2 * _MOST_NAMED or arm in self.named:
                canvas.text(str(arm), (x, y), 15)
            if picked and self.arms > 2 * _MOST_NAMED:
                canvas.disc((x, self.rewards_area.bottom + 5), 3, theme.INK)

    def _draw_pulls(self, canvas: Canvas, pulls: Floats | Ints, last: Step | None) -> None:
        chart = Chart(canvas, self.pulls_area, (-0.5, self.arms - 0.5), (0, max(pulls.max(), 1)))
        canvas.text(
            "pulls",
            (self.pulls_area.left - 8, self.pulls_area.bottom - 10),
            15,
            theme.MUTED,
            anchor="midright",
        )
        for arm, count in enumerate(pulls.tolist()):
            colour = theme.AGENT if last and last.action == arm else theme.tint(theme.SKY, 0.6)
            chart.bar(arm, 0, count, min(0.6, 64 * self.arms / self.pulls_area.width), colour)
            if self.arms <= _MOST_NAMED:
                canvas.text(figure(count), chart.at(arm, count), 15, anchor="midbottom", width=46)
