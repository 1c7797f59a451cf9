"""The lesson on a clock of its own, as a PNG or a GIF. Neither needs a screen."""

import io
import math
import time
import zlib
from collections.abc import Iterator

import pygame
from PIL import Image

from rl_agents.interrupts import deferred_interrupts
from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.screen.picture import Picture

_FRAME, _LAST_FRAME = 0.12, 2.5
_STORY_SECONDS = 30
_PATIENCE = 20
"""The seconds of work after which a run that was given no limit is shown as it stands."""
_PALETTE_SAMPLES, _COLOURS = 6, 127


def still(room: Classroom, size: tuple[int, int]) -> bytes:
    """Return a PNG of the end of the lesson."""
    room.speed = None
    for _ in _moments(room, _STORY_SECONDS, to_the_end=True):
        pass
    surface = pygame.Surface(size)
    Picture(room).draw(surface)
    return png_of(surface)


def animation(room: Classroom, size: tuple[int, int], seconds: float) -> bytes:
    """Return a GIF of the first `seconds` of the lesson. Runs with limits reach them by the last frame."""
    picture, surface, frames = Picture(room), pygame.Surface(size), []
    for _ in _moments(room, seconds, to_the_end=False):
        picture.draw(surface)
        frames.append(zlib.compress(pygame.image.tobytes(surface, "RGB"), 1))
    # One palette for all frames, so that what stands still takes no room.
    samples = frames[:: -math.ceil(len(frames) / _PALETTE_SAMPLES)]
    sheet = Image.frombytes("RGB", (size[0], size[1] * len(samples)), b"".join(map(zlib.decompress, samples)))
    palette = sheet.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (
        Image.frombytes("RGB", size, zlib.decompress(frame)).quantize(
            palette=palette, dither=Image.Dither.NONE
        )
        for frame in frames
    )
    durations = [1000 * _FRAME] * len(rest) + [1000 * _LAST_FRAME]
    first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def png_of(surface: pygame.Surface) -> bytes:
    pygame.image.save(surface, file := io.BytesIO(), "png")
    return file.getvalue()


def _moments(room: Classroom, seconds: float, to_the_end: bool) -> Iterator[None]:
    """Move the lesson on, and yield whenever there is a frame to draw."""
    is_limited = room.runs[0].is_limited
    patience = math.inf if is_limited else _PATIENCE
    with deferred_interrupts() as interrupts:
        room.tick(0)
        for _ in range(math.ceil(seconds / _FRAME)):
            if room.is_over or interrupts or patience <= 0 or (to_the_end and room.has_told_story):
                break
            yield
            began = time.process_time()
            room.tick(_FRAME, _FRAME if room.is_at_full_speed else patience)
            patience -= time.process_time() - began
        if is_limited:
            room.speed = math.inf
            while not room.is_over and not interrupts:
                room.tick(_FRAME, _FRAME)
    if interrupts:
        raise KeyboardInterrupt
    room.settle()
    yield
