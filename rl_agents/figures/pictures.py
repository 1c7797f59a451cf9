"""Pictures of problems: grids with their values, policies and routes, surfaces, and the envs' own scenes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from rl_agents.figures.style import AMBER, GREEN, INK, RULE, SKY, VALUES, WALL, signed
from rl_agents.spaces import Env
from rl_envs import TabularModel
from rl_envs.arrays import Floats
from rl_envs.layouts import Cell

_FILLS = {Cell.WALL: WALL, Cell.START: (SKY, 0.45), Cell.GOAL: (GREEN, 0.45), Cell.CLIFF: (AMBER, 0.45)}
_LETTERS = {Cell.START: "S", Cell.GOAL: "G"}


def grid(ax: Axes, env: Env, title: str = "", *, letters: bool = True) -> None:
    """Draw the cells of a map. Cell (row, column) is centred on x = column, y = row."""
    cells = layout_of(env).cells
    height, width = cells.shape
    fills = ListedColormap([_FILLS.get(cell, "white") for cell in Cell])
    corners = np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5
    ax.pcolormesh(*corners, cells, cmap=fills, vmin=-0.5, vmax=len(Cell) - 0.5, edgecolor=RULE, linewidth=0.4)
    ax.set(title=title, aspect="equal", xticks=[], yticks=[], ylim=(height - 0.5, -0.5))
    ax.spines[:].set_color(WALL)
    for cell, letter in _LETTERS.items() if letters else ():
        for row, column in np.argwhere(cells == cell):
            write(ax, row, column, letter, weight="bold", size=12)


def write(ax: Axes, row: float, column: float, text: str, **style: Any) -> None:
    ax.text(column, row, text, **{"ha": "center", "va": "center_baseline", "color": INK, **style})


def values(
    ax: Axes, env: Env, v: Floats, title: str = "", *, decimals: int = 1, size: int = 12, **scale: Any
) -> None:
    """Draw a grid's values as numbers on colours, whose `scale` is a vmin and a vmax."""
    grid(ax, env, title, letters=False)
    cells = layout_of(env).cells
    table = np.ma.masked_where(cells == Cell.WALL, v[: cells.size].reshape(cells.shape))
    ax.pcolormesh(*map(np.arange, cells.shape[::-1]), table, cmap=VALUES, edgecolor="white", lw=0.4, **scale)
    for (row, column), value in np.ma.ndenumerate(table):
        write(ax, row, column, signed(float(value), decimals), size=size)


def arrows(ax: Axes, env: Env, policy: Floats, title: str = "") -> None:
    """Draw an arrow for every action that `policy` may take in a grid."""
    grid(ax, env, title, letters=False)
    layout = layout_of(env)
    taken = (policy > 0) & ~model_of(env).terminal[:, None]
    states, actions = np.nonzero(taken)
    rows, columns = np.divmod(states, layout.width)
    down, right = np.array(layout.moves)[actions].T
    # A lone arrow crosses its cell, and several fan out from the middle.
    back = np.where(taken.sum(axis=1)[states] == 1, 0.3, 0.0)
    length = np.where(back > 0, 0.6, 0.4)
    shape: dict[str, Any] = {"width": 0.05, "headwidth": 4, "headlength": 3.5, "headaxislength": 3.2}
    in_cells: dict[str, Any] = {"units": "xy", "angles": "xy", "scale_units": "xy", "scale": 1}
    tails = columns - back * right, rows - back * down
    ax.quiver(*tails, length * right, length * down, color=INK, **shape, **in_cells)


def route(ax: Axes, env: Env, policy: Floats, colour: str, *, shift: float = 0.0, start: Any = None) -> None:
    """Draw where the likeliest actions lead, until the episode ends or comes back to a state."""
    states = [env.reset(seed=0, options={"state": start})[0]]
    ended = False
    while not ended and states[-1] not in states[:-1]:
        state, _, ended, _, _ = env.step(policy[states[-1]].argmax())
        states.append(state)
    model = model_of(env)
    places = [model.decode(state) for state in states]
    if not isinstance(places[-1], tuple):
        # A car has no place past the finish, so its last move is drawn up to the line.
        row, column, up, right = places[-2]
        more_up, more_right = layout_of(env).accelerations[policy[states[-2]].argmax()]
        across = layout_of(env).cells.shape[1] - 1 - column
        places[-1] = (row - (up + more_up) * across / (right + more_right), column + across)
    rows, columns = np.array([place[:2] for place in places]).T + shift
    ax.plot(columns, rows, ".-", color=colour, linewidth=2, markersize=6, zorder=2.5)


def scene(ax: Axes, env: Env, title: str = "", **overlay: Any) -> None:
    """Draw an env's own scene, under the fields of an `Overlay`."""
    from rl_envs.rendering import Overlay, scene_for

    picture = scene_for(model_of(env))
    width, height = picture.size
    pixels = picture.frame(None, Overlay(**overlay), (3 * width // 2, 3 * height // 2))
    rows, columns = np.nonzero((pixels < 255).any(axis=2))
    ax.imshow(pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1])
    ax.set_title(title)
    ax.set_axis_off()


def surface(figure: Figure, place: tuple[int, int, int], x: Any, y: Any, z: Floats, **settings: Any) -> Any:
    """Add a subplot with the surface z[y, x], and return its axes."""
    ax: Any = figure.add_subplot(*place, projection="3d")
    low, high = settings["zlim"]
    ax.plot_surface(*np.meshgrid(x, y), z, cmap=VALUES, vmin=low, vmax=high, edgecolor=WALL, linewidth=0.3)
    ax.set(**settings)
    ax.set_box_aspect((1, 1, 0.55))
    ax.tick_params(pad=-2, labelsize=9)
    ax.tick_params("z", pad=1)
    for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
        axis.set_pane_color("white")
        axis.labelpad = -4
    # Before version 3.11, matplotlib lays out tick labels that it has not projected yet.
    ax.draw(RendererAgg(1, 1, figure.dpi))
    return ax


def model_of(env: Env) -> TabularModel:
    return TabularModel.from_env(env)


def layout_of(env: Env) -> Any:
    return model_of(env).layout
