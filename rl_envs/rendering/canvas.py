"""Anti-aliased drawing in a scene's own units."""

from collections.abc import Sequence
from itertools import pairwise
from math import dist, floor

import pygame
from pygame import FRect

from rl_envs.rendering import sprites, theme
from rl_envs.rendering.fonts import lettering
from rl_envs.rendering.sprites import FINE, Point
from rl_envs.rendering.theme import Colour

_LONGEST_PIECE = 48


class Canvas:
    """Draws on `surface`, where the point (x, y) is the pixel `origin + scale * (x, y)`."""

    def __init__(self, surface: pygame.Surface, scale: float = 1.0, origin: Point = (0, 0)) -> None:
        self.surface, self.scale, self.origin = surface, scale, origin

    def pixel(self, point: Point) -> Point:
        return self.origin[0] + point[0] * self.scale, self.origin[1] + point[1] * self.scale

    def point(self, pixel: Point) -> Point:
        return (pixel[0] - self.origin[0]) / self.scale, (pixel[1] - self.origin[1]) / self.scale

    def pixels(self, area: FRect) -> pygame.Rect:
        left, top, right, bottom = map(round, (*self.pixel(area.topleft), *self.pixel(area.bottomright)))
        return pygame.Rect(left, top, right - left, bottom - top)

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: Colour = theme.INK,
        *,
        anchor: str = "center",
        bold: bool = False,
        width: float | None = None,
        backing: Colour | None = None,
        upright: bool = False,
    ) -> float:
        """Write one line, no wider than `width`, and return its width. `anchor` is a point of a Rect."""
        limit = None if width is None else int(width * self.scale)
        image = lettering(text, round(size * self.scale), colour, bold, limit)
        if upright:
            image = pygame.transform.rotate(image, 90)
        x, y = self.pixel(at)
        place = image.get_rect(**{anchor: (round(x), round(y))})
        if backing:
            Canvas(self.surface).box(FRect(place.inflate(place.height // 3, 0)), backing, place.height / 4)
        self.stamp(image, place)
        return image.width / self.scale

    def stamp(self, image: pygame.Surface, place: pygame.Rect) -> None:
        self.surface.blit(image, place)

    def box(
        self, area: FRect, fill: Colour, radius: float = 0, edge: Colour | None = None, thickness: float = 1.5
    ) -> None:
        """Fill a rectangle, with round corners and an edge if asked."""
        place, corner = self.pixels(area), round(radius * self.scale)
        if edge:
            inset = max(round(thickness * self.scale), 1)
            self._rounded(place, edge, corner)
            place, corner = place.inflate(-2 * inset, -2 * inset), corner - inset
        self._rounded(place, fill, corner)

    def _rounded(self, place: pygame.Rect, colour: Colour, radius: int) -> None:
        radius = max(min(radius, place.width // 2, place.height // 2), 0)
        visible = self.surface.get_rect()
        self.surface.fill(colour, place.inflate(-2 * radius, 0).clip(visible))
        if radius:
            self.surface.fill(colour, place.inflate(0, -2 * radius).clip(visible))
            corner = sprites.disc(radius * FINE, radius * FINE, radius * FINE, 0, colour)
            for x in (place.left, place.right - 2 * radius):
                for y in (place.top, place.bottom - 2 * radius):
                    self.surface.blit(corner, (x, y))

    def frame(self, area: FRect, colour: Colour, thickness: float) -> None:
        """Outline a rectangle on its inside."""
        pygame.draw.rect(self.surface, colour, self.pixels(area), max(round(thickness * self.scale), 1))

    def disc(self, centre: Point, radius: float, colour: Colour, thickness: float = 0) -> None:
        """Draw a disc, or a ring if it has a thickness."""
        (x, y), radius = self.pixel(centre), radius * self.scale
        left, top = floor(x - radius), floor(y - radius)
        sizes = (x - left, y - top, radius, thickness and max(thickness * self.scale, 1))
        self.surface.blit(sprites.disc(*(round(size * FINE) for size in sizes), colour), (left, top))

    def polygon(self, points: Sequence[Point], colour: Colour) -> None:
        corners = [self.pixel(point) for point in points]
        left, top = floor(min(x for x, _ in corners)), floor(min(y for _, y in corners))
        self.surface.blit(sprites.polygons((sprites.in_dots(corners, left, top),), colour), (left, top))

    def line(self, points: Sequence[Point], colour: Colour, thickness: float = 2) -> None:
        """Join up points."""
        radius = max(thickness * self.scale, 1) / 2
        for start, end in pairwise(map(self.pixel, points)):
            # In pieces, so that a long diagonal does not need a huge sprite.
            pieces = int(dist(start, end) / max(_LONGEST_PIECE, 16 * radius)) + 1
            dx, dy = (end[0] - start[0]) / pieces, (end[1] - start[1]) / pieces
            for piece in range(pieces):
                x, y = start[0] + piece * dx, start[1] + piece * dy
                left, top = floor(min(x, x + dx) - radius), floor(min(y, y + dy) - radius)
                x, y = (x - left) * FINE, (y - top) * FINE
                ends = round(x), round(y), round(x + dx * FINE), round(y + dy * FINE)
                self.surface.blit(sprites.segment(*ends, round(radius * FINE), colour), (left, top))

    def arrow(self, points: Sequence[Point], colour: Colour, thickness: float = 2, head: float = 0) -> None:
        """Join up points, and put a head on the last."""
        head, tip = head or 6 + 2.5 * thickness, points[-1]
        shaft = list(points[:-1])
        while len(shaft) > 1 and dist(shaft[-1], tip) < head:
            shaft.pop()
        self.line([*shaft, sprites.towards(tip, shaft[-1], head * 0.9)], colour, thickness)
        self.polygon(sprites.arrowhead(shaft[-1], tip, head), colour)
