"""The whole classroom on one surface."""

import math
from collections.abc import Sequence

import pygame
from pygame import FRect

from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.equations import DOT, number
from rl_agents.viewer.human_run import HumanRun
from rl_agents.viewer.screen import keys, layout, pad, sliders
from rl_agents.viewer.screen.hits import Hit
from rl_agents.viewer.screen.panel import draw_panel, shared_range
from rl_agents.viewer.screen.plot import draw_chart
from rl_agents.viewer.screen.text import RUN_COLOURS
from rl_envs.rendering import Canvas, Scene, figure, scene_for, theme

_HEADER, _CHARTS_A_SECOND = 40, 8
_SIZE_WITH_NO_SCENE = (600, 400)


class Picture:
    """Draws a classroom, and remembers where things went, for the mouse."""

    def __init__(self, room: Classroom) -> None:
        self.room = room
        self.hits: list[Hit] = []
        self.scale = 1.0
        self._scene: Scene | None = None
        self._scene_places: list[pygame.Rect] = []
        self._chart: tuple[object, pygame.Surface] | None = None

    @property
    def scene(self) -> Scene | None:
        model = self.room.stage.model
        if model and (self._scene is None or self._scene.model is not model):
            self._scene = scene_for(model)
        return self._scene

    def draw(
        self,
        surface: pygame.Surface,
        commands: Sequence[keys.Command] = (),
        mouse: tuple[int, int] | None = None,
    ) -> None:
        """Draw everything, with `commands` listed below and the state under the `mouse` described above."""
        room, scene, gap = self.room, self.scene, layout.GAP
        self.scale = layout.scale_for(surface.size, len(room.runs))
        canvas = Canvas(surface, self.scale)
        width, height = canvas.point(surface.size)
        surface.fill(theme.PANEL)
        placed = keys.place_keys(list(commands), width - 2 * gap, self.scale)
        # Two rows at least, so that a key that comes and goes does not move the scenes.
        bottom = height - (max(placed[-1][1].top + keys.ROW, 2 * keys.ROW) + 12 if placed else gap)
        self.hits = keys.draw_keys(canvas, (gap, bottom + 8), placed)
        areas = layout.arrange(
            FRect(gap, _HEADER, width - 2 * gap, bottom - _HEADER),
            len(room.runs),
            scene.size if scene else _SIZE_WITH_NO_SCENE,
            None if room.is_zoomed else self._pad_height + sliders.ROW * room.knob_count + 16,
            0 if room.runs[0].method is None else layout.EQUATION,
        )
        value_range = shared_range(room)
        for run, panel, colour in zip(room.runs, areas.panels, RUN_COLOURS, strict=False):
            draw_panel(canvas, panel, room, run, scene, colour, value_range)
        self._scene_places = [canvas.pixels(panel.scene) for panel in areas.panels]
        if areas.chart and areas.controls:
            self._draw_chart(canvas, areas.chart)
            self._draw_controls(canvas, areas.controls)
        self._draw_header(canvas, width, bool(commands), mouse)

    def cell_at(self, pixel: tuple[int, int]) -> tuple[int, int] | None:
        places = (place for place in self._scene_places if place.collidepoint(pixel))
        return next((self.scene.cell_at(pixel, place) for place in places if self.scene), None)

    @property
    def _pad_height(self) -> float:
        return pad.pad_height(self.room.stage) if self.room.playing else 0

    def _draw_controls(self, canvas: Canvas, area: FRect) -> None:
        canvas.box(area, theme.PAPER, 8, theme.RULE, 1)
        if isinstance(player := self.room.runs[0], HumanRun):
            self.hits += pad.draw_pad(canvas, area, player)
        rest = FRect(area.left, area.top + self._pad_height, area.width, area.height - self._pad_height)
        self.hits += sliders.draw_sliders(canvas, rest, sliders.sliders_of(self.room))

    def _draw_chart(self, canvas: Canvas, area: FRect) -> None:
        # Curves are slow to draw and change slowly.
        place = canvas.pixels(area)
        key = tuple(place), self.room.chart, int(self.room.clock * _CHARTS_A_SECOND)
        if self._chart is None or self._chart[0] != key:
            image = pygame.Surface([max(side, 0) for side in place.size])
            image.fill(theme.PANEL)
            draw_chart(Canvas(image, self.scale, (-place.left, -place.top)), area, self.room)
            self._chart = key, image
        canvas.surface.blit(self._chart[1], place)

    def _draw_header(
        self, canvas: Canvas, width: float, is_live: bool, mouse: tuple[int, int] | None
    ) -> None:
        y, margin = _HEADER / 2 + 1, layout.GAP + 4
        status, notice = (self._status(), self.room.notice) if is_live else ("", "")
        left = canvas.text(
            self.room.stage.title, (margin, y), 21, anchor="midleft", bold=True, width=width / 4
        )
        right = canvas.text(status, (width - margin, y), 16, theme.MUTED, anchor="midright", width=width / 3)
        words, room = (
            notice or (self._describe(mouse) if mouse else ""),
            width - left - right - 2 * margin - 48,
        )
        canvas.text(
            words,
            (margin + left + 24, y),
            16,
            theme.DANGER if notice else theme.INK,
            anchor="midleft",
            width=room,
        )

    def _status(self) -> str:
        room = self.room
        if room.playing:
            return ""
        if room.paused or room.is_over:
            return "finished" if room.is_over else "paused"
        rate = room.steps_a_second if room.present_speed > 1_000 else room.present_speed
        words = f"{figure(rate, 2)} {room.runs[0].tick}{'' if rate == 1 else 's'} a second"
        if any(run.is_compiling for run in room.runs):
            return f"compiling …{DOT}{words}"
        return f"plain Python{DOT}{words}" if any(run.why_plain for run in room.runs) else words

    def _describe(self, mouse: tuple[int, int]) -> str:
        model = self.room.stage.model
        for run, place in zip(self.room.runs, self._scene_places, strict=True):
            if not (self.scene and place.collidepoint(mouse)):
                continue
            self.scene.suit(run.snapshot())
            state = self.scene.state_at(mouse, place)
            if state is None or model is None or model.sensor:
                continue
            tables, truth = run.tables(), run.score.truth
            facts = {
                "V": math.nan if tables.v is None else tables.v[state],
                "exact": truth.v[state] if truth else math.nan,
                "visits": math.nan if tables.visits is None else tables.visits[state].sum(),
            }
            known = (f"{name} {number(value)}" for name, value in facts.items() if not math.isnan(value))
            return DOT.join([f"state {self.room.stage.state_name(state)}", *known])
        return ""
