"""Every figure draws and agrees with the book, with fewer runs, and a wrong algorithm does not."""

import io
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rl_agents import QLearning, SimpleBandit
from rl_agents.figures import FIGURES, bandits, reproduce, td_control

SYLLABUS = """maze student-mrp student-mdp 2.2 2.4 2.5 3.2 3.5 4.1 4.2 4.3 5.1 5.2 5.3 5.4 6.2 6.3 6.5 7.2 8.2
12.3 12.6 exercise-2.5 exercise-5.12 example-6.2 example-6.5 example-6.6"""
SMALLER = {
    "2.2": {"runs": 200},
    "exercise-2.5": {"runs": 100},
    "2.4": {"runs": 200},
    "2.5": {"runs": 200},
    "5.2": {"episodes": 2_000_000},
    "5.3": {"runs": 50},
    "5.4": {"runs": 3, "episodes": 250_000},
    "example-6.2": {"runs": 15},
    "6.2": {"runs": 15},
    "example-6.6": {"runs": 50},
    "6.3": {"runs": 20},
    "6.5": {"runs": 500},
    "7.2": {"runs": 10},
    "12.3": {"runs": 10},
    "12.6": {"runs": 10},
}


def disagreeing(numbers):
    return [number.label for number in numbers if not number.agrees]


@pytest.mark.parametrize("name", FIGURES)
def test_it_draws_and_its_numbers_agree(name):
    entry = FIGURES[name]
    figure, numbers = entry.function(**entry.arguments(entry.runs, 0) | SMALLER.get(name, {}))
    assert len(numbers) >= 2
    assert disagreeing(numbers) == [], "\n".join(map(str, numbers))
    assert all(np.isfinite(number.allowed) for number in numbers)

    png = io.BytesIO()
    figure.savefig(png, dpi=40)
    pixels = np.asarray(Image.open(png).convert("RGB"), dtype=int)
    # Axes and text are grey, so colour is the data.
    assert (np.ptp(pixels, axis=2) > 30).mean() > 0.003


def test_the_syllabus_is_covered_and_in_the_gallery():
    assert set(FIGURES) == set(SYLLABUS.split())
    page = (Path(__file__).parents[2] / "docs" / "figures.md").read_text(encoding="utf-8")
    assert [name for name in FIGURES if f"(images/figures/{name}.png)" not in page] == []


def test_only_figure_6_3_makes_fewer_runs_than_the_book():
    assert [name for name, entry in FIGURES.items() if (entry.runs or 0) < (entry.book_runs or 0)] == ["6.3"]


def test_q_learning_does_not_pass_for_sarsa(monkeypatch):
    monkeypatch.setattr(td_control, "Sarsa", QLearning)
    result = reproduce("example-6.6", runs=50)
    assert not result.agrees
    assert disagreeing(result.numbers) == ["Return in episodes 101 to 500, Sarsa"]


def test_a_bandit_that_never_explores_does_not_pass(monkeypatch):
    monkeypatch.setattr(
        bandits, "SimpleBandit", lambda env, epsilon, seed: SimpleBandit(env, epsilon=0, seed=seed)
    )
    wrong = disagreeing(reproduce("2.2", runs=200).numbers)
    assert "Final share of optimal pulls, ε = 0.1" in wrong
    assert not [label for label in wrong if label.endswith("ε = 0")]


def test_the_seed_fixes_the_numbers_and_more_runs_tighten_them():
    cliff = partial(reproduce, "example-6.6")
    few = cliff(runs=5).numbers
    assert few == cliff(runs=5).numbers
    assert few[0].measured != cliff(runs=5, seed=1).numbers[0].measured
    assert few[0].allowed > cliff(runs=50).numbers[0].allowed


@pytest.mark.parametrize(
    ("name", "runs", "note"),
    [
        ("8.2", None, "30 runs, as in the book"),
        ("8.2", 2, "2 runs; the book has 30"),
        ("example-6.6", 2, "2 runs; the book gives no count"),
    ],
)
def test_a_figure_says_how_many_runs_it_made(name, runs, note):
    result = reproduce(name, runs=runs)
    assert result.note == result.figure.get_supxlabel() == note
    assert max(number.runs or 0 for number in result.numbers) == (runs or 30)
