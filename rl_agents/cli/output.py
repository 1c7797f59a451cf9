"""Tables for people and JSON for programs."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_UNWRAPPED = 10_000


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], align: str, *, wrap: bool = False
) -> None:
    """Print a table. `align` has a "<" or ">" for each column, and its last stands for any further ones."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for header, side in zip(headers, align.ljust(len(headers), align[-1]), strict=True):
        table.add_column(Text(header), justify="left" if side == "<" else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    # A narrow terminal may fold prose, but never a number.
    console = Console(width=None if wrap and sys.stdout.isatty() else _UNWRAPPED)
    with console.capture() as drawn:
        console.print(table)
    print(*map(str.rstrip, drawn.get().splitlines()), "", sep="\n")


def print_json(value: Any) -> None:
    """Print strict JSON, in which NaN and infinity are null."""
    print(json.dumps(_plain(value), allow_nan=False))


def fixed(value: float, decimals: int = 3) -> str:
    """Return a number with so many decimals, and never "-0"."""
    return "n/a" if math.isnan(value) else f"{round(value, decimals) + 0.0:.{decimals}f}"


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        is_clean = value.dtype.kind != "f" or np.isfinite(value).all()
        return value.tolist() if is_clean else _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
