"""Reads a text map as people type and save it. Errors give the line and column of their own text."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rl_envs.checks import ModelError
from rl_envs.grids import MAX_CELLS, check_grid_size
from rl_envs.layouts import Cell, Cells

MapSource: TypeAlias = str | os.PathLike[str] | Sequence[str]

GRID_SYMBOLS = {
    ".": Cell.OPEN,
    "#": Cell.WALL,
    "S": Cell.START,
    "G": Cell.GOAL,
    "P": Cell.PIT,
    "C": Cell.CLIFF,
    "E": Cell.EXIT,
}
MAX_CHARACTERS = 8 * MAX_CELLS


class MapError(ModelError):
    """A text map cannot be read."""


class Map(NamedTuple):
    """A map's cells, and the upper-case symbol that each was written with. Both are (H, W)."""

    cells: Cells
    symbols: NDArray[np.str_]


class _Row(NamedTuple):
    line: int
    text: str
    symbols: str

    def place(self, cell: int) -> str:
        """Say where a cell was written, or where the row ends if it has no such cell."""
        columns = [found.start() for found in re.finditer(r"\S", self.text)]
        return f"line {self.line}, column {(columns[cell] if cell < len(columns) else columns[-1] + 1) + 1}"


def read_map(
    source: MapSource,
    symbols: Mapping[str, Cell] = GRID_SYMBOLS,
    *,
    presets: Iterable[str] = (),
    needs: Iterable[Cell] = (Cell.START,),
) -> Map:
    """Read a map from its text, a list of rows or a file. Case and the space around it do not matter.

    The map must have a cell of each kind in `needs`. `presets` are names to suggest for a mistyped one.
    """
    text, origin = _text_of(source, symbols, list(presets))
    if len(text) > MAX_CHARACTERS:
        raise MapError(f"{origin} is past the limit of {MAX_CHARACTERS:,} characters")
    try:
        return _parse(text, symbols, needs)
    except MapError as error:
        raise MapError(f"{origin}, {error}") from None


def _text_of(source: MapSource, symbols: Mapping[str, Cell], presets: list[str]) -> tuple[str, str]:
    """Return a map's text, and what to call it in errors."""
    if isinstance(source, os.PathLike):
        return _read_file(Path(source)), os.fspath(source)
    if not isinstance(source, str):
        rows = source.tolist() if isinstance(source, np.ndarray) else source
        if not isinstance(rows, list | tuple) or not all(isinstance(row, str) for row in rows):
            raise TypeError(f"a map must be text, a list of rows or a path, got {source!r:.60}")
        return "\n".join(row.rstrip("\r\n") for row in rows), "the map"
    if "\n" in source or "\r" in source:
        return source, "the map"
    if os.path.isfile(path := os.path.expanduser(source)):
        return _read_file(Path(path)), source
    line = _Row(1, source, _symbols_in(source.removeprefix("\ufeff")))
    if unknown := [cell for cell, symbol in enumerate(line.symbols) if symbol not in symbols]:
        close = get_close_matches(source.lower(), presets, n=1)
        raise MapError(
            f"{source!r:.200} is not a file{f', a preset ({_listed(presets)})' if presets else ''} or a map "
            f"({line.place(unknown[0])}: unknown symbol {line.symbols[unknown[0]]!r})"
            + (f"; did you mean {close[0]!r}?" if close else "")
        )
    return source, "the map" if Cell.START in map(symbols.get, line.symbols) else f"{source!r} (not a file)"


def _read_file(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", newline="") as file:
            return file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise MapError(f"cannot read the map {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise MapError(f"{path} is not UTF-8 text; save the map as plain text in UTF-8") from None


def _symbols_in(text: str) -> str:
    written = "".join(text.split())
    # A few letters, such as ß, grow in upper case, which would shift the columns.
    return written.upper() if written.isascii() else "".join(map(fold_case, written))


def fold_case(symbol: str) -> str:
    """Return the form in which a symbol is looked up."""
    return symbol.upper() if len(symbol.upper()) == 1 else symbol


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))


def _parse(text: str, symbols: Mapping[str, Cell], needs: Iterable[Cell]) -> Map:
    lines = re.split(r"\r*\n|\r", text.removeprefix("\ufeff"))
    rows = [_Row(line, text, _symbols_in(text)) for line, text in enumerate(lines, 1) if text.strip()]
    if not rows:
        raise MapError("line 1, column 1: there are no cells")
    widths = np.array([len(row.symbols) for row in rows])
    width = _usual(widths)
    check_grid_size((len(rows), width))
    _check_gaps(rows)
    for row in rows:
        if unknown := set(row.symbols) - symbols.keys():
            cell = min(map(row.symbols.index, unknown))
            legend = ", ".join(f"{symbol} {kind.name.lower()}" for symbol, kind in symbols.items())
            hint = ", or in a Gridworld-v0 a symbol that rewards= names" if "G" in symbols else ""
            typed = "".join(row.text.split())[cell]
            raise MapError(f"{row.place(cell)}: unknown symbol {typed!r}; a map has {legend}{hint}")
        if len(row.symbols) != width:
            other = rows[int(np.argmax(widths == width))]
            raise MapError(
                f"{row.place(width)}: this row has {len(row.symbols)} cells, "
                f"but line {other.line} has {width}"
            )
    written = np.array([row.symbols for row in rows]).view("U1").reshape(len(rows), width)
    cells = np.zeros(written.shape, dtype=np.uint8)
    for symbol, kind in symbols.items():
        cells[written == symbol] = kind
    for kind in needs:
        if kind not in cells:
            symbol = next(symbol for symbol in symbols if symbols[symbol] == kind)
            raise MapError(
                f"{rows[0].place(0)} to {rows[-1].place(width - 1)}: there is no {kind.name.lower()}; "
                f"mark one with {symbol}"
            )
    for down, across in np.argwhere(cells[1:-1, 1:-1] == Cell.EXIT)[:1]:
        raise MapError(f"{rows[down + 1].place(across + 1)}: an exit must be on the border; G is a goal")
    return Map(cells, written)


def _check_gaps(rows: list[_Row]) -> None:
    """Refuse the gaps that could mean something: skipping them would silently give another map."""
    for above, row in pairwise(rows):
        if row.line > above.line + 1:
            raise MapError(f"line {above.line + 1}, column 1: there is a blank line inside the map")
    pieces = [len(row.text.split()) for row in rows]
    if max(pieces) > 1 and pieces != [len(row.symbols) for row in rows]:
        row = next(row for row, count in zip(rows, pieces, strict=True) if count > 1)
        if re.match(r"\s*(#|//) +\w\w", row.text):
            raise MapError(f"{row.place(0)}: this looks like a comment, and a map holds only cells")
        indent = len(row.text) - len(row.text.lstrip())
        raise MapError(
            f"line {row.line}, column {indent + len(row.text.split()[0]) + 1}: a space is not a cell; "
            "write . for an open cell, and put spaces between all cells or none"
        )


def _usual(widths: NDArray[np.int_]) -> int:
    """Return the commonest width, the earliest on a tie, so that the odd row out gets the blame."""
    return int(widths[np.bincount(widths)[widths].argmax()])
