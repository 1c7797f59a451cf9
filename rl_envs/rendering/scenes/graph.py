"""A small chain or MDP as a graph, with its probabilities and rewards."""

from math import dist

import numpy as np
from pygame import FRect

from rl_envs.model import TabularModel
from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.scenes.diagram import ACTION_LABEL, DOT, NODE, NOTE, Diagram, Edge
from rl_envs.rendering.sprites import Point
from rl_envs.snapshot import Snapshot, Step
from rl_envs.wording import figure

_LARGEST = 1100, 720


class GraphScene(Scene):
    def __init__(self, model: TabularModel) -> None:
        super().__init__(model)
        self.diagram = Diagram(model)
        bounds = self.diagram.bounds
        self.zoom = min(_LARGEST[0] / bounds.width, _LARGEST[1] / bounds.height, max(720 / bounds.width, 1))
        self.body = bounds.width * self.zoom, bounds.height * self.zoom
        self.overlays = Scene.overlays - ({"true_q"} if model.n_actions > 1 else {"true_q", "policy"})
        arrows = "arrows give actions and rewards" if model.n_actions > 1 else "arrows give probabilities"
        self.caption = f"{arrows}  ·  a square ends the episode  ·  γ = {model.gamma:g}"

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        point = self._sheet(canvas).point(canvas.pixel(point))
        return next(
            (state for state, node in enumerate(self.diagram.nodes) if dist(node, point) <= NODE), None
        )

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        canvas, diagram = self._sheet(canvas), self.diagram
        scale = None if layers.values is None else layers.scale("v")
        for edge in sorted(diagram.edges, key=lambda edge: _was_taken(edge, snapshot.last)):
            chosen = edge.is_choice and layers.best is not None and layers.best[edge.state, edge.action]
            colour = theme.AGENT if _was_taken(edge, snapshot.last) else theme.INK if chosen else theme.FAINT
            path = [*edge.path[:-1:2], edge.path[-1]]
            canvas.arrow(
                path, colour, 4.5 if chosen else 3 if colour == theme.AGENT else 2, 10 if edge.in_fan else 0
            )
        for dot in diagram.dots:
            canvas.disc(dot, DOT, theme.INK)
        for place, words in diagram.captions:
            canvas.text(words, place, 17, width=340)
        for edge in diagram.edges:
            self._draw_label(canvas, edge, layers, scale)
        for state in range(self.model.n_states):
            self._draw_node(canvas, state, state == snapshot.state, layers, scale)
        for state, place in diagram.notes.items():
            self._draw_notes(canvas, state, place, layers)
        return ([scale] if scale else []) + ([] if layers.traces is None else [layers.scale("traces")])

    def _sheet(self, canvas: Canvas) -> Canvas:
        left, top = self.diagram.bounds.topleft
        return Canvas(
            canvas.surface, canvas.scale * self.zoom, canvas.pixel((-left * self.zoom, -top * self.zoom))
        )

    def _draw_label(self, canvas: Canvas, edge: Edge, layers: Layers, scale: Scale | None) -> None:
        (x, y), width = edge.label_at, ACTION_LABEL[0]
        if not edge.is_choice:
            canvas.text(edge.words, (x, y), 19, theme.MUTED, backing=theme.PAPER)
        elif layers.q is None or scale is None:
            if edge.words:
                colour = theme.reward_colour(edge.reward) if edge.reward else theme.INK
                canvas.text(edge.words, (x, y), 17, colour, backing=theme.PAPER, width=width + 10)
        else:
            q = layers.q[edge.state, edge.action]
            size = (66, 23) if edge.in_fan else ACTION_LABEL
            canvas.box(FRect(x, y, 0, 0).inflate(size), scale.colour(q), 8)
            if edge.in_fan:
                canvas.text(figure(q), (x, y), 17, width=62)
            else:
                canvas.text(edge.words, (x, y - 11), 16, width=width - 6)
                canvas.text(f"q = {figure(q)}", (x, y + 10), 17, bold=True, width=width - 6)

    def _draw_node(self, canvas: Canvas, state: int, here: bool, layers: Layers, scale: Scale | None) -> None:
        (x, y), name = self.diagram.nodes[state], str(self.model.labels[state])
        if self.model.terminal[state]:
            canvas.box(
                FRect(x, y, 0, 0).inflate(1.85 * NODE, 1.5 * NODE), theme.AGENT if here else theme.WALL, 12
            )
            canvas.text(name, (x, y), 18, theme.PAPER, width=1.72 * NODE)
            return
        if layers.traces is not None and layers.traces[state] > 0.01:
            canvas.disc((x, y), NODE + 9, layers.scale("traces").colour(layers.traces[state]))
        if state in layers.highlight:
            canvas.disc((x, y), NODE + 5, theme.HIGHLIGHT)
        canvas.disc((x, y), NODE, theme.AGENT if here else theme.MUTED)
        if layers.values is None or scale is None:
            if not here:
                canvas.disc((x, y), NODE - 2, theme.PANEL)
            canvas.text(name, (x, y), 23, theme.PAPER if here else theme.INK, bold=here, width=1.7 * NODE)
            return
        canvas.disc((x, y), NODE - (6 if here else 2), scale.colour(layers.values[state]))
        canvas.text(name, (x, y - 15), 18, width=1.3 * NODE)
        canvas.text(figure(layers.values[state]), (x, y + 9), 21, bold=True, width=1.5 * NODE)

    def _draw_notes(self, canvas: Canvas, state: int, place: Point, layers: Layers) -> None:
        notes = [
            (f"{name} {figure(table[state], signed=name == 'error')}", 17, theme.MUTED)
            for name, table in (("exact", layers.true_v), ("error", layers.error), ("visits", layers.visits))
            if table is not None and not np.isnan(table[state])
        ]
        if self.model.layout.rewards_on_states:
            reward = self.model.expected_rewards[state, 0]
            notes.insert(0, (f"R = {figure(reward, signed=True)}", 18, theme.reward_colour(reward)))
        height = sum(size * 1.2 + 1 for _, size, _ in notes)
        # Short notes keep close to their node.
        slack = np.sign(place[1] - self.diagram.nodes[state][1]) * (NOTE[1] - 8 - height) / 2
        y = place[1] - height / 2 - slack
        for words, size, colour in notes:
            canvas.text(words, (place[0], y), size, colour, anchor="midtop", width=NOTE[0])
            y += size * 1.2 + 1


def _was_taken(edge: Edge, last: Step | None) -> bool:
    if last is None:
        return False
    return (edge.state, edge.action) == last[:2] and edge.next_state in (None, last.next_state)
