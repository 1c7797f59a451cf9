"""Values and a policy as text: maps for a grid, and a table for anything else."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rl_agents.cli.output import fixed, print_table
from rl_envs import TabularModel
from rl_envs.arrays import Floats
from rl_envs.layouts import Cell, GridLayout
from rl_envs.maps import GRID_SYMBOLS

_MOST_ROWS = 500
_MOST_COLUMNS = 40
_ARROWS = {
    (-1, 0): "↑",
    (0, 1): "→",
    (1, 0): "↓",
    (0, -1): "←",
    (-1, 1): "↗",
    (1, 1): "↘",
    (1, -1): "↙",
    (-1, -1): "↖",
}
_SYMBOLS: dict[int, str] = {cell: symbol for symbol, cell in GRID_SYMBOLS.items()}


def describe_rules(model: TabularModel) -> str | None:
    """Return a grid's rewards and slip, so that the key states the question that it answers."""
    layout = model.layout
    if not isinstance(layout, GridLayout):
        return None
    rules = [f"a step pays {layout.step_reward:g}"]
    if layout.bump_reward is not None:
        rules.append(f"a blocked move pays {layout.bump_reward:g} instead")
    if Cell.CLIFF in layout.cells:
        rules.append(f"a fall pays {layout.cliff_reward:g} instead and returns to the start")
    rules += ["entering a cell adds its number on the map"] if layout.rewards.any() else []
    rules += [f"{jump.source} leads to {jump.target} and pays {jump.reward:g}" for jump in layout.jumps]
    rules += [f"a move slips sideways with probability {layout.slip:g}"] if layout.slip else []
    rules += [f"the wind by column is {' '.join(map(str, layout.wind))}"] if layout.wind else []
    return f"Rules: {'; '.join(rules)}."


def print_tables(model: TabularModel, v: Floats, policy: Floats, decimals: int, policy_title: str) -> None:
    """Print the value of each state, and its likeliest actions with all ties."""
    layout, best = model.layout, policy >= policy.max(axis=1, keepdims=True) - 1e-12
    if isinstance(layout, GridLayout) and max(layout.cells.shape) <= _MOST_COLUMNS:
        arrows = np.array([_ARROWS.get(move, "·") for move in layout.moves])
        _print_map("Values", model, lambda state: fixed(v[state], decimals))
        _print_map(
            policy_title, model, lambda state: "n/a" if np.isnan(v[state]) else "".join(arrows[best[state]])
        )
        return
    names = np.array(model.action_names)
    rows = (
        [label, fixed(v[state], decimals), ", ".join(names[best[state]])] for state, label in _states(model)
    )
    _print_states(["State", "Value", policy_title], rows, "<><", model)


def print_action_values(model: TabularModel, q: Floats, decimals: int) -> None:
    rows = (
        [
            label,
            *(
                fixed(value, decimals) if legal else ""
                for value, legal in zip(q[state], model.legal[state], strict=True)
            ),
        ]
        for state, label in _states(model)
    )
    print("Action values")
    _print_states(["State", *model.action_names], rows, "<>", model)


def print_map(model: TabularModel) -> None:
    layout = model.layout
    if isinstance(layout, GridLayout) and max(layout.cells.shape) <= _MOST_COLUMNS:
        cells = zip(layout.cells.ravel().tolist(), layout.rewards.flat, strict=True)
        texts = [f"{_SYMBOLS[cell].strip('.')}{paid:+g}" if paid else _SYMBOLS[cell] for cell, paid in cells]
        _print_cells("Map", texts, layout.width)


def _states(model: TabularModel) -> Iterator[tuple[int, Any]]:
    return ((state, model.labels[state]) for state in np.flatnonzero(~model.terminal).tolist())


def _print_states(headers: list[str], rows: Iterator[list[Any]], align: str, model: TabularModel) -> None:
    if (count := np.count_nonzero(~model.terminal)) > _MOST_ROWS:
        print(f"{count:,} states are too many for a table; --json has them all.\n")
    else:
        print_table(headers, rows, align)


def _print_map(title: str, model: TabularModel, text_of: Callable[[int], str]) -> None:
    cells = model.layout.cells
    texts = [
        _SYMBOLS[cell] if model.terminal[state] else text_of(state) for state, cell in enumerate(cells.flat)
    ]
    _print_cells(title, texts, model.layout.width)


def _print_cells(title: str, texts: list[str], width: int) -> None:
    print(title)
    rows = ([row, *texts[row * width : (row + 1) * width]] for row in range(len(texts) // width))
    print_table(["", *map(str, range(width))], rows, ">")
