"""Walls and cliffs, put on a grid and taken off again."""

from dataclasses import replace

import numpy as np

from rl_envs import ModelError, TabularModel
from rl_envs.grids import grid_model
from rl_envs.layouts import Cell


class Editor:
    """The same edit twice changes nothing, and a cell that is as it began has its own reward back."""

    def __init__(self, original: TabularModel) -> None:
        self.original = original
        self._cells = original.layout.cells
        self._covered: dict[tuple[int, int], list[Cell]] = {}

    def toggle(self, cell: tuple[int, int], kind: Cell) -> TabularModel:
        """Return the model with the cell made this kind or, if it is that already, what it was before."""
        old, covered, layout = Cell(self._cells[cell]), self._covered.get(cell, []), self.original.layout
        if old not in (Cell.OPEN, Cell.WALL, Cell.CLIFF):
            raise ModelError(f"the {old.name.lower()} stays where it is")
        *covered, new = (covered or [Cell.OPEN]) if old == kind else [*covered, old, kind]
        cells, model = self._cells.copy(), self.original
        cells[cell] = new
        if not (same := cells == layout.cells).all():
            edited = replace(layout, cells=cells, rewards=np.where(same, layout.rewards, 0.0))
            model = grid_model(edited, model.gamma)
        self._cells, self._covered[cell] = cells, covered
        return model
