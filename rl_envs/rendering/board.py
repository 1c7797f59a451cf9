"""A block of square cells, coloured and stamped in bulk."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import floor
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import FRect

from rl_envs.arrays import Floats, Ints
from rl_envs.rendering import sprites, theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.fonts import fits, lettering
from rl_envs.rendering.scales import picture
from rl_envs.rendering.sprites import Point
from rl_envs.rendering.theme import Colour
from rl_envs.wording import figure

Moves: TypeAlias = tuple[tuple[int, int], ...]
Colours: TypeAlias = NDArray[np.uint8]

_CELL, _LINE, _SEAM, _FIRST_CORNER = range(4)
CORNERS = "◥◣◢"
DETAILED = 6
"""Below this many pixels a cell shows one colour and nothing else."""
ROOMY = 12
"""Below this many pixels, lines between the cells would take too much of them."""


class Board(Canvas):
    """A canvas centred in `area`, whose unit is a cell: cell (row, column) begins at (column, row)."""

    def __init__(self, canvas: Canvas, area: FRect, shape: Sequence[int]) -> None:
        self.parent, (self.rows, self.columns) = canvas, shape
        room = canvas.pixels(area)
        # Not from `room`, whose rounding would give equal areas cells of different sizes.
        side = max(min(area.width / self.columns, area.height / self.rows) * canvas.scale + 1e-6, 1e-3)
        self.side = floor(side)
        """Whole pixels to a cell."""
        side = self.side if self.side >= 3 else side
        origin = room.centerx - round(side * self.columns / 2), room.centery - round(side * self.rows / 2)
        super().__init__(canvas.surface, side, origin)
        self.area = FRect(0, 0, self.columns, self.rows)

    def outside(self, point: Point) -> Point:
        """Return a point of the board in the units of the canvas around it."""
        return self.parent.point(self.pixel(point))

    def cell_at(self, point: Point) -> tuple[int, int] | None:
        """Return the cell at a point of the canvas around the board."""
        column, row = map(floor, self.point(self.parent.pixel(point)))
        return (row, column) if 0 <= row < self.rows and 0 <= column < self.columns else None

    def fill(
        self,
        colours: Colours,
        lines: Colours | Colour = theme.PAPER,
        *,
        seams: Colours | Colour = theme.PAPER,
        moves: Moves = (),
        sectors: Colours | None = None,
        centred: bool = False,
        corners: Sequence[Colours] = (),
    ) -> None:
        """Colour every cell, or its (rows, columns, moves) `sectors` around a centre, and up to 3 corners."""
        place = self.pixels(self.area)
        if self.side < DETAILED:
            resize = pygame.transform.scale if self.side >= 3 else pygame.transform.smoothscale
            self.surface.blit(resize(picture(colours), [max(side, 1) for side in place.size]), place)
            return
        moves = () if sectors is None else moves
        parts = np.empty((self.rows, self.columns, _FIRST_CORNER + len(corners) + len(moves), 4), np.uint8)
        for part, colour in enumerate((colours, lines, seams, *corners)):
            parts[:, :, part, :3] = colour
        if sectors is not None:
            parts[:, :, -len(moves) :, :3] = sectors
        cells = parts.view(np.uint32)[..., 0].take(_parts(self.side, moves, centred, len(corners)), axis=2)
        pixels = np.ascontiguousarray(cells.transpose(0, 2, 1, 3))
        self.surface.blit(pygame.image.frombuffer(pixels.data, place.size, "RGBX"), place)
        pygame.draw.rect(self.surface, theme.RULE, place.inflate(2, 2), 1)

    def scatter(self, keys: Ints, sprite: Callable[[int], pygame.Surface]) -> None:
        """Put `sprite(key)` on the top left corner of every cell whose key is not 0."""
        if self.side < DETAILED:
            return
        rows, columns = np.nonzero(keys)
        chosen = keys[rows, columns].tolist()
        images = {key: sprite(key) for key in set(chosen)}
        xs, ys = columns * self.side + int(self.origin[0]), rows * self.side + int(self.origin[1])
        places = zip(xs.tolist(), ys.tolist(), strict=True)
        self.surface.fblits(list(zip(map(images.__getitem__, chosen), places, strict=True)))

    def arrows(self, best: NDArray[Any], moves: Moves, reach: float = 0.42, heads_only: bool = False) -> None:
        """Draw an arrow for each of the (rows, columns, moves) flags."""
        keys = best @ (1 << np.arange(len(moves)))
        if self.side < ROOMY:
            # So small, arrows every way are a blot.
            keys[keys == (1 << len(moves)) - 1] = 0
        self.scatter(keys, lambda key: _arrows(self.side, moves, key, reach, heads_only))

    def dots(self, strengths: Floats, colour: Colour) -> None:
        """Draw discs whose areas follow `strengths`, from 0 to 1."""
        middle = self.side * sprites.FINE // 2
        levels = np.ceil(np.sqrt(np.nan_to_num(strengths).clip(0, 1)) * 12 - 0.5).astype(np.intp)
        self.scatter(levels, lambda level: sprites.disc(middle, middle, middle * level // 18, 0, colour))

    def numbers(
        self,
        values: Floats,
        size: float,
        width: float,
        offset: Point = (0, 0),
        forms: Sequence[Callable[[float], str]] = (figure,),
    ) -> None:
        """Write each value that is not NaN in its cell, in the first of `forms` that fits."""
        rows, columns = np.nonzero(~np.isnan(values))
        pixels, room = round(size * self.scale), int(width * self.scale)
        for row, column, value in zip(
            rows.tolist(), columns.tolist(), values[rows, columns].tolist(), strict=True
        ):
            # A number loses digits, then shrinks, and then is left out, but is never cut short.
            for form in forms:
                if lettering(words := form(value), pixels, theme.INK).width <= room:
                    break
            if not fits(words, pixels, room):
                words = figure(value, 1)
            if fits(words, pixels, room):
                self.text(words, (column + 0.5 + offset[0], row + 0.5 + offset[1]), size, width=width)

    def label_axes(
        self, title: str, x_name: str, columns: dict[int, str], rows: dict[int, str], y_name: str = ""
    ) -> None:
        """Write around the board, which needs about 50 units to its left and below, and 30 above."""
        canvas, (left, top), (right, bottom) = self.parent, self.outside((0, 0)), self.outside(self.area.size)
        canvas.text(title, ((left + right) / 2, top - 17), 20, bold=True, width=right - left)
        canvas.text(x_name, ((left + right) / 2, bottom + 37), 19, theme.MUTED)
        canvas.text(y_name, (left - 43, (top + bottom) / 2), 19, theme.MUTED, upright=True)
        for column, name in columns.items():
            canvas.text(name, (self.outside((column + 0.5, 0))[0], bottom + 14), 18, theme.MUTED)
        for row, name in rows.items():
            canvas.text(name, (left - 6, self.outside((0, row + 0.5))[1]), 18, theme.MUTED, anchor="midright")

    def outline(self, cell: Sequence[int], colour: Colour) -> None:
        """Frame one cell, visibly however small it is."""
        spare = max(9 / self.scale - 1, 0)
        self.frame(FRect(cell[1], cell[0], 1, 1).inflate(spare, spare), colour, max(0.045, 2.5 / self.scale))


def middle(cell: Sequence[int]) -> Point:
    return cell[1] + 0.5, cell[0] + 0.5


@lru_cache(maxsize=32)
def _parts(side: int, moves: Moves, centred: bool, n_corners: int) -> Ints:
    """Return which part each pixel of a cell belongs to. The sectors follow the corners."""
    y, x = (np.indices((side, side)) - (side - 2) / 2) / (side - 1)
    parts = np.full((side, side), _CELL)
    if moves:
        lengths = [max(np.hypot(*move), 1) for move in moves]
        nearness = np.array(
            [(y * down + x * right) / n for (down, right), n in zip(moves, lengths, strict=True)]
        )
        parts = _FIRST_CORNER + n_corners + nearness.argmax(axis=0)
        if side >= 20:
            second, first = np.sort(nearness, axis=0)[-2:]
            parts[first - second < (0.6 if len(moves) <= 4 else 0.4) / side] = _SEAM
        radius = np.maximum(abs(x), abs(y))
        if (0, 0) in moves:
            parts[radius < 0.17] = _FIRST_CORNER + n_corners + moves.index((0, 0))
        elif centred:
            parts[radius < 0.16] = _CELL
    for corner, reach in enumerate((x - y, y - x, x + y)[:n_corners]):
        edge = 0.72 if side >= 20 else 0.55
        parts[reach > edge - (1 / side if side >= 20 else 0)] = _SEAM
        parts[reach > edge] = _FIRST_CORNER + corner
    if side >= ROOMY:
        parts[-1, :] = parts[:, -1] = _LINE
    return parts


@lru_cache(maxsize=1024)
def _arrows(side: int, moves: Moves, key: int, reach: float, heads_only: bool) -> pygame.Surface:
    centre = ((side - 1) / 2, (side - 1) / 2)
    head = side * (0.11 if heads_only else reach * (0.55 if side < 24 else 0.4))
    half_width = max(side * reach * 0.045, 0.45)
    shapes = []
    for action, (down, right) in enumerate(moves):
        if not key >> action & 1:
            continue
        if down == right == 0:
            shapes.append(
                sprites.band((centre[0] - head / 2, centre[1]), (centre[0] + head / 2, centre[1]), head / 2)
            )
            continue
        ahead = centre[0] + right, centre[1] + down
        tip = sprites.towards(centre, ahead, side * reach)
        # A lone arrow has the whole cell to itself.
        tail = sprites.towards(centre, ahead, -side * reach * 0.75 if key.bit_count() == 1 else 0)
        shapes.append(sprites.arrowhead(centre, tip, head))
        if not heads_only:
            shapes.append(sprites.band(tail, sprites.towards(tip, centre, head * 0.9), half_width))
    return sprites.polygons(tuple(map(sprites.in_dots, shapes)), theme.INK)
