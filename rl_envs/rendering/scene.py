"""What all scenes share: a status line above, the picture, and legends or a caption below."""

from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import FRect
from pygame.typing import RectLike

from rl_envs.model import TabularModel
from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.overlay import TABLES, Layers, Overlay
from rl_envs.rendering.scales import Scale, draw_legends
from rl_envs.rendering.sprites import Point
from rl_envs.snapshot import Snapshot
from rl_envs.wording import status

_HEADER, _FOOTER, _MARGIN = 44, 48, 16
_SMALLEST_LEGIBLE = (640, 360)
_KEPT_BACKDROPS = 4


class _Page(NamedTuple):
    """A surface, divided."""

    body: Canvas
    margins: Canvas
    header: FRect
    footer: FRect


class Scene:
    """Draws one problem. A subclass paints in units of its own, from (0, 0) to `body`."""

    body: tuple[float, float] = (848, 448)
    overlays: frozenset[str] = frozenset({*TABLES, "highlight"})
    """The fields of `Overlay` that this scene shows. It ignores the others."""
    caption = ""
    is_bare = False
    """Whether the parts that describe the agent are left out, for want of one."""

    def __init__(self, model: TabularModel) -> None:
        self.model = model
        self._backdrops: dict[tuple[tuple[int, int], int, bool], pygame.Surface] = {}

    @property
    def size(self) -> tuple[int, int]:
        """The natural width and height in pixels. Both are even, as video needs."""
        width = max(self.body[0] + 2 * _MARGIN, _SMALLEST_LEGIBLE[0])
        return 2 * round(width / 2), 2 * round((self.body[1] + _HEADER + _FOOTER) / 2)

    def draw(
        self,
        surface: pygame.Surface,
        snapshot: Snapshot | None = None,
        overlay: Overlay | None = None,
        rect: RectLike | None = None,
    ) -> None:
        """Fill `rect` of `surface`, or all of it. No pixel outside is touched."""
        if rect is not None:
            visible = surface.get_rect().clip(rect)
            if visible != pygame.Rect(rect):
                # Partly off the surface, so it cannot be drawn in place.
                whole = pygame.Surface([max(side, 0) for side in pygame.Rect(rect).size])
                self.draw(whole, snapshot, overlay)
                surface.blit(whole, pygame.Rect(rect))
                return
            surface = surface.subsurface(visible)
        snapshot, layers = snapshot or Snapshot(), Layers(overlay or Overlay(), self.model)
        if min(surface.size) < 16:
            surface.fill(theme.PAPER)
            return
        self.suit(snapshot)
        surface.blit(self._backdrop(surface), (0, 0))
        body, margins, header, footer = self._page(surface)
        scales = self.paint(body, snapshot, layers)
        margins.text(status(self.model, snapshot), header.center, 18, width=header.width)
        if scales:
            draw_legends(margins, footer, scales)
        else:
            margins.text(self.caption, footer.center, 16, theme.MUTED, width=footer.width)

    def frame(
        self,
        snapshot: Snapshot | None = None,
        overlay: Overlay | None = None,
        size: tuple[int, int] | None = None,
    ) -> NDArray[np.uint8]:
        """Return the picture as a fresh (height, width, 3) array."""
        width, height = size or self.size
        pixels = np.empty((height, width, 3), np.uint8)
        self.draw(pygame.image.frombuffer(pixels.data, (width, height), "RGB"), snapshot, overlay)
        return pixels

    def state_at(self, position: Point, rect: RectLike) -> int | None:
        """Return the state under a pixel, for a scene drawn in `rect`."""
        return self.find_state(*self._locate(position, rect))

    def cell_at(self, position: Point, rect: RectLike) -> tuple[int, int] | None:
        """Return the (row, column) of the map under a pixel, walls included, for a scene drawn in `rect`."""
        return self.find_cell(*self._locate(position, rect))

    def suit(self, snapshot: Snapshot) -> None:
        """Take the layout for this snapshot, which the mouse then goes by. Most scenes have only one."""

    def arrange(self, width: float, height: float) -> tuple[float, float]:
        """Lay the picture out for this much room, and return the size that it takes. Most keep to `body`."""
        return self.body

    def paint_backdrop(self, canvas: Canvas) -> None:
        """Paint what never changes. This runs once for each size."""

    def paint(self, canvas: Canvas, snapshot: Snapshot, layers: Layers) -> list[Scale]:
        """Paint the rest, and return the colour scales that need a legend."""
        raise NotImplementedError

    def find_state(self, canvas: Canvas, point: Point) -> int | None:
        return None

    def find_cell(self, canvas: Canvas, point: Point) -> tuple[int, int] | None:
        return None

    def _locate(self, position: Point, rect: RectLike) -> tuple[Canvas, Point]:
        rect = pygame.Rect(rect)
        canvas = self._page(pygame.Surface((0, 0)), (max(rect.width, 1), max(rect.height, 1))).body
        return canvas, canvas.point((position[0] - rect.left + 0.5, position[1] - rect.top + 0.5))

    def _page(self, surface: pygame.Surface, size: tuple[int, int] | None = None) -> _Page:
        width, height = size or surface.size
        # In a small space the picture shrinks before the words do.
        legible = min(width / _SMALLEST_LEGIBLE[0], height / _SMALLEST_LEGIBLE[1], 1)
        zoom = max(min(width / self.size[0], height / self.size[1]), legible)
        across, down = width / zoom - 2 * _MARGIN, height / zoom - _HEADER - _FOOTER
        wide, high = self.arrange(across, down)
        fit = min(across / wide, down / high)
        top = _HEADER + (down - high * fit) / 2
        return _Page(
            Canvas(surface, fit * zoom, ((width - wide * fit * zoom) / 2, top * zoom)),
            Canvas(surface, zoom),
            FRect(_MARGIN, top - _HEADER, across, _HEADER),
            FRect(_MARGIN, top + high * fit, across, _FOOTER),
        )

    def _backdrop(self, like: pygame.Surface) -> pygame.Surface:
        key = like.size, like.get_bitsize(), self.is_bare
        if key not in self._backdrops:
            if len(self._backdrops) >= _KEPT_BACKDROPS:
                self._backdrops.clear()
            # In the target's own pixel format, so that each frame begins with a plain copy.
            backdrop = pygame.Surface(like.size, 0, like)
            backdrop.fill(theme.PAPER)
            self.paint_backdrop(self._page(backdrop).body)
            self._backdrops[key] = backdrop
        return self._backdrops[key]


def stretched(width: float, height: float, least_height: float) -> tuple[float, float]:
    """Return a size in the shape of the room. A chart that stretches need not shrink its words."""
    growth = max(least_height / height, 1)
    return width * growth, min(height, 0.8 * width) * growth
