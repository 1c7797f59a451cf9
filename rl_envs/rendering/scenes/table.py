"""Any model, as a table that turns its pages to follow the agent."""

from pygame import FRect

from rl_envs.model import TabularModel
from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.sprites import Point
from rl_envs.rendering.tables import ROW, draw_table, window
from rl_envs.snapshot import Snapshot

_FEWEST_ROWS, _MOST_ROWS = 4, 16
_MOST_SHRINKING = 0.64


class TableScene(Scene):
    overlays = Scene.overlays - {"true_q"}

    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        self.most_rows = min(max(model.n_states, model.n_observations, _FEWEST_ROWS), _MOST_ROWS)
        self.body = 848, (self.most_rows + 3) * ROW
        self.caption = f"{model.n_states:,} states  ·  {model.n_actions:,} actions  ·  γ = {model.gamma:g}"
        self._states_shown = range(0)

    def arrange(self, width: float, height: float) -> tuple[float, float]:
        self.room = min(int(height / _MOST_SHRINKING / ROW) - 3, self.most_rows)
        self.area = FRect(0, 0, self.body[0], (self.room + 3) * ROW)
        return self.area.size

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        line = int(point[1] // ROW) - 2
        on_a_row = 0 <= point[0] < self.body[0] and 0 <= line < len(self._states_shown)
        return self._states_shown[line] if on_a_row else None

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        model, sensor, area = self.model, self.model.sensor, self.area
        hidden = layers.per_observation
        names = sensor.names if sensor and hidden else model.labels
        current = snapshot.observation if hidden else snapshot.state
        focus = int(layers.highlight[-1]) if current is None and layers.highlight.size else current
        rows = window(len(names), self.room, focus)
        self._states_shown = range(0) if hidden else rows
        notes = (
            [f"rows {rows[0] + 1:,} to {rows[-1] + 1:,} of {len(names):,}"] if len(rows) < len(names) else []
        )
        if sensor and snapshot.observation is not None:
            notes.append(f"observed: {sensor.names[snapshot.observation]}")
        canvas.text("  ·  ".join(notes), area.move(0, -ROW / 2).midbottom, 15, theme.MUTED, width=area.width)
        return draw_table(
            canvas,
            area,
            layers,
            rows,
            names,
            model.action_names,
            current=current,
            action=snapshot.last.action if snapshot.last else None,
            rewards=None if hidden else model.expected_rewards,
            belief=None if hidden else snapshot.belief,
        )
