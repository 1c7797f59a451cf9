"""The look that all figures share. Nothing here touches pyplot or matplotlib's global settings."""

from typing import Any, TypeAlias

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import PercentFormatter

from rl_agents.figures.numbers import KeyNumber
from rl_agents.studies import COLOURS

Drawn: TypeAlias = tuple[Figure, list[KeyNumber]]

BLUE, RED, GREEN, PINK, AMBER, SKY, BLACK = COLOURS
INK, GREY, WALL, RULE = "#181F2C", "#586374", "#3E495C", "#D0D7E0"
FOOTNOTE: dict[str, Any] = {"x": 0.99, "ha": "right", "size": 9, "color": GREY}
# Both stay light enough for INK to be read on them.
VALUES = LinearSegmentedColormap.from_list("values", ["#FEF8D0", "#BAE4B8", "#68C5C8", "#4E96D6"])
SIGNED = LinearSegmentedColormap.from_list("signed", ["#E88A2C", "#FAD4A0", "white", "#A9D3EE", "#3C8CC8"])


def blank(size: tuple[float, float] = (9, 5)) -> Figure:
    return Figure(figsize=size, layout=ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.12))


def panels(rows: int = 1, columns: int = 1, size: tuple[float, float] = (9, 5), **grid: Any) -> Any:
    """Return a figure and its axes."""
    figure = blank(size)
    return figure, figure.subplots(rows, columns, **grid)


def finish(
    ax: Axes, *, legend: str | None = None, columns: int = 1, percent: bool = False, **settings: Any
) -> None:
    """Give a chart its labels and limits, as `ax.set` does, and a `legend` at the place named."""
    ax.set(**settings)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25)
    ax.xaxis.label.set_fontsize(11)
    ax.yaxis.label.set_fontsize(11)
    if percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if legend:
        key = ax.legend(loc=legend, ncols=columns, frameon=False)  # type: ignore[call-overload]
        for line in key.get_lines():
            line.set_linewidth(max(line.get_linewidth(), 1.8))


def level(ax: Axes, value: float, label: str) -> None:
    """Mark an exact value with a dashed line."""
    ax.axhline(value, color=GREY, linestyle="--", linewidth=1, label=label)


def signed(value: float, decimals: int = 0) -> str:
    """Return a number with a true minus sign, which a zero never has."""
    return f"{value:z.{decimals}f}".replace("-", "−")
