"""The window: events in, a tick of the lesson, a frame out."""

import sys
import time
from contextlib import closing
from pathlib import Path

import pygame

from rl_agents.files import write_beside
from rl_agents.interrupts import deferred_interrupts
from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.screen.hits import Hit
from rl_agents.viewer.screen.keys import Command, commands_of
from rl_agents.viewer.screen.picture import Picture
from rl_agents.viewer.screen.recording import png_of
from rl_envs.layouts import Cell
from rl_envs.rendering import Window

_FRAME, _IDLE_FRAME, _LONGEST_TICK = 1 / 60, 1 / 8, 0.25
_WORK_SECONDS, _WORK_SECONDS_AT_FULL_SPEED = 0.025, 0.06
_BRUSHES = {pygame.BUTTON_LEFT: Cell.WALL, pygame.BUTTON_RIGHT: Cell.CLIFF}
_SYSTEM_KEYS = pygame.KMOD_CTRL | pygame.KMOD_ALT | pygame.KMOD_GUI
_SMALLEST = (640, 360)


def show(room: Classroom, size: tuple[int, int]) -> list[Path]:
    """Run the lesson until the window is closed or Ctrl-C is pressed. Return the screenshots."""
    smallest = min(size[0], _SMALLEST[0]), min(size[1], _SMALLEST[1])
    with closing(Window(f"rl-course: {room.stage.title}", size, smallest)) as window:
        live = Live(room, window)
        with deferred_interrupts() as interrupts:
            while not window.closed and not interrupts:
                next_frame_at = time.perf_counter() + _FRAME
                live.frame()
                time.sleep(max(next_frame_at - time.perf_counter(), 0))
    return live.screenshots


class Live:
    def __init__(self, room: Classroom, window: Window) -> None:
        self.room, self.window, self.picture = room, window, Picture(room)
        self.screenshots: list[Path] = []
        self.frames = 0
        self._mouse: tuple[int, int] | None = None
        self._dragged: Hit | None = None
        self._brush: tuple[Cell, Cell] | None = None
        """The kind of cell that the drag paints, and the kind that it paints over."""
        self._ticked_at = self._drawn_at = time.perf_counter()

    def frame(self) -> None:
        """Handle the events, move the lesson on by the time that has passed, and draw if anything changed."""
        began, room = time.perf_counter(), self.room
        events = self.window.events()
        for event in events:
            self.handle(event)
        if self.window.closed:
            return
        budget = _WORK_SECONDS_AT_FULL_SPEED if room.is_at_full_speed else _WORK_SECONDS
        moved = room.tick(min(began - self._ticked_at, _LONGEST_TICK), budget)
        self._ticked_at = began
        if events or moved or began - self._drawn_at > _IDLE_FRAME:
            self.draw()
            self._drawn_at = began

    def draw(self) -> None:
        self.picture.draw(self.window.surface, self.commands(), self._mouse)
        self.window.show()
        self.frames += 1

    def commands(self) -> list[Command]:
        return commands_of(self.room, self.picture.scene, self.screenshot, self.window.close)

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN and not event.mod & _SYSTEM_KEYS:
            acts = {key: act for command in self.commands() for key, act in command.keys.items()}
            name = pygame.key.name(event.key)
            if act := (event.mod & pygame.KMOD_SHIFT and acts.get(f"shift+{name}")) or acts.get(name):
                act()
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button in _BRUSHES:
            self._press(event.pos, event.button)
        elif event.type == pygame.MOUSEBUTTONUP:
            self._dragged = self._brush = None
        elif event.type == pygame.MOUSEMOTION:
            self._mouse = event.pos
            self._drag(event.pos)
        elif event.type == pygame.WINDOWLEAVE:
            self._mouse = None

    def screenshot(self) -> None:
        """Save the picture without the list of keys, as for a slide."""
        surface = pygame.Surface(self.window.surface.size)
        Picture(self.room).draw(surface)
        try:
            self.screenshots.append(path := write_beside(self.room.stage.picture_path, png_of(surface)))
        except OSError as error:
            return self.room.say(f"cannot save the screenshot: {error}")
        self.room.say(f"saved {path.name} in {path.parent}")
        print(f"Saved {path}", file=sys.stderr)

    def _press(self, pixel: tuple[int, int], button: int) -> None:
        x, y = (value / self.picture.scale for value in pixel)
        hit = next((hit for hit in self.picture.hits if hit.area.collidepoint(x, y)), None)
        if hit and button == pygame.BUTTON_LEFT:
            if hit.drags:
                self._dragged = hit
                self._drag(pixel)
            else:
                hit.act()
        elif self.room.stage.is_editable and (cell := self.picture.cell_at(pixel)):
            self._brush = _BRUSHES[button], self.room.stage.cell(cell)
            self._drag(pixel)

    def _drag(self, pixel: tuple[int, int]) -> None:
        if self._dragged:
            self._dragged.act(pixel[0] / self.picture.scale)
        elif (
            self._brush
            and (cell := self.picture.cell_at(pixel))
            and self.room.stage.cell(cell) == self._brush[1]
        ):
            self.room.edit(cell, self._brush[0])
