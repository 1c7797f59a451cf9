"""A window that shares pygame with other windows, and outlives other people's `pygame.quit()`."""

import os
import sys
import time
from collections import deque
from collections.abc import Sequence
from weakref import WeakSet

import pygame

_NO_SCREEN_DRIVERS = ("offscreen", "dummy", "evdev")
_PRESSES = (pygame.KEYDOWN, pygame.KEYUP, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
_POLL_SECONDS = 0.02
_windows: WeakSet["Window"] = WeakSet()
_watching_quit = False


def has_screen() -> bool:
    """Return whether anyone could see a window. With no screen, SDL silently draws into memory."""
    # Asking SDL would have it print errors about each kind of screen that it fails to find.
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        return False
    try:
        _start_video()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _NO_SCREEN_DRIVERS


def _start_video() -> None:
    if not pygame.display.get_init():
        _drop_dead_windows()
        # Otherwise SDL turns SIGTERM into an event, and the process cannot be stopped.
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        pygame.display.init()


class Window:
    """One resizable window. Draw on `surface`, then call `show()`; read input with `events()`."""

    def __init__(self, title: str, size: tuple[int, int], minimum_size: tuple[int, int] = (160, 120)) -> None:
        self.title, self.minimum_size = title, minimum_size
        self.closed = False
        """True after `close()`, or once the user's click on the close button has been handled."""
        self._surface = pygame.Surface(size)
        self._native: pygame.Window | None = None
        self._events: deque[pygame.event.Event] = deque(maxlen=1024)
        self._open()
        _windows.add(self)

    @property
    def surface(self) -> pygame.Surface:
        """An offscreen surface of the window's present size. Fetch it again for each frame."""
        if not self.closed and (size := self._open().size) != self._surface.size:
            self._surface = pygame.Surface(size)
        return self._surface

    def show(self) -> None:
        """Put `surface` on the screen."""
        if not self.closed:
            native = self._open()
            # Never kept: after a pygame.quit(), drawing on it would crash the process.
            native.get_surface().blit(self._surface, (0, 0))
            native.flip()

    def events(self) -> list[pygame.event.Event]:
        """Return this window's events since the last call. Those of our other windows wait for them."""
        self._route()
        events = list(self._events)
        self._events.clear()
        return events

    def wait(self, seconds: float) -> None:
        """Let time pass while the close button works. Keys and clicks stay in pygame's queue."""
        deadline = time.monotonic() + seconds
        self._route(_PRESSES)
        while not self.closed and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, _POLL_SECONDS))
            self._route(_PRESSES)

    def close(self) -> None:
        self.closed = True
        self._destroy()

    def _open(self) -> pygame.Window:
        global _watching_quit
        _start_video()
        if self._native is None:
            self._native = pygame.Window(self.title, self._surface.size, resizable=True)
            self._native.minimum_size = self.minimum_size
        if not _watching_quit:
            pygame.register_quit(_on_quit)
            _watching_quit = True
        return self._native

    def _destroy(self) -> None:
        if self._native is not None:
            self._native.destroy()
            self._native = None

    def _route(self, leave: Sequence[int] | None = None) -> None:
        if self.closed:
            return
        self._open()
        for event in pygame.event.get(exclude=leave):
            source = getattr(event, "window", None)
            for window in _windows:
                # An event that names no window, as a posted one does, goes to whoever asked.
                if window is self if source is None else source is window._native:
                    window._events.append(event)
                    if event.type == pygame.WINDOWCLOSE:
                        window.close()
        # QUIT also follows the last window's close button, but on macOS it can come alone.
        if any(event.type == pygame.QUIT for event in self._events):
            self.close()


def _drop_dead_windows() -> None:
    """Let go of windows that SDL has freed, before it can give their memory to new ones."""
    for window in _windows:
        window._destroy()


def _on_quit() -> None:
    global _watching_quit
    _watching_quit = False
    _drop_dead_windows()
