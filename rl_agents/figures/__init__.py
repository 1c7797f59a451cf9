"""The figures of the course and the book, recomputed, each with its key numbers beside the expected ones."""

from rl_agents.figures.index import FIGURES, Entry, UnknownFigureError
from rl_agents.figures.numbers import KeyNumber
from rl_agents.figures.reproducing import Reproduction, SavedFigure, reproduce, save_figures

__all__ = [
    "FIGURES",
    "Entry",
    "KeyNumber",
    "Reproduction",
    "SavedFigure",
    "UnknownFigureError",
    "reproduce",
    "save_figures",
]
