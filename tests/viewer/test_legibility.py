"""What the words and the axes on screen say, and that they can be read."""

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import QLearning
from rl_agents.viewer.screen import Picture
from rl_agents.viewer.screen.panel import overlay_of
from rl_agents.viewer.screen.plot import chart_range
from rl_agents.viewer.screen.text import halves
from rl_agents.viewer.stage import Stage
from rl_envs.rendering import Canvas, Chart, canvas
from tests.viewer.support import classroom, drawn, take

import pygame  # isort: skip

MAP = "S..m..G\n.#.m.#P\n.CCCCC.\n"
TRACK = "...F\n...F\n..##\nSS##"


@pytest.fixture
def written(monkeypatch):
    """Collects all text, with an ellipsis if it was cut short, and its place."""
    texts, lettering, stamp = [], canvas.lettering, Canvas.stamp

    def spy_on_lettering(text, size, colour, bold, width):
        is_cut = width is not None and lettering(text, int(np.ceil(size * 0.7)), colour, bold).width > width
        texts.append(text + "…" * is_cut)
        return lettering(text, size, colour, bold, width)

    def spy_on_stamp(self, image, place):
        texts[-1:] = [(texts[-1], place.move(self.surface.get_abs_offset()))] if self.surface.width else []
        stamp(self, image, place)

    monkeypatch.setattr(canvas, "lettering", spy_on_lettering)
    monkeypatch.setattr(Canvas, "stamp", spy_on_stamp)
    return texts


def words(written):
    return [text for text, _ in written]


def test_a_discounted_optimum_and_the_best_return_have_different_names(written):
    drawn(take(classroom(gym.make("Gridworld-v0", layout="S.G"), "q-learning:gamma=0.9"), 50))
    assert {"optimum (γ = 0.9) −1.9", "best policy, undiscounted −2"} <= set(words(written))


@pytest.mark.parametrize(
    "env",
    [
        gym.make("Gridworld-v0", layout=MAP, rewards={"m": -5}, slip=0.2, gamma=0.95),
        gym.make("Racetrack-v0", track=TRACK),
    ],
)
def test_three_panels_cut_nothing_short_and_keep_off_their_borders(env, written):
    room = take(classroom(env, "value-iteration", "q-learning", "dyna-q"), 4_000)
    for run in room.runs[1:]:
        run.earlier = 8_055_019, 77_751_556
    for _ in range(6):
        room.step()
        drawn(room)
    assert not [text for text in words(written) if text.endswith("…")]
    assert any(text.endswith("converged") for text in words(written))
    borders = [pygame.Rect(x - 6, 440, 22, 45) for x in (423, 847)]
    assert not [text for text, place in written if place.collidelist(borders) >= 0]


def test_a_formula_breaks_between_its_terms():
    first, second = halves("Q((0, 0), down) ← −40.48 + 0.1 [−1 + 1 × (−40.31) − (−40.48)] = −40.56")
    assert (first, second[:7]) == ("Q((0, 0), down) ← −40.48", "+ 0.1 [")
    assert halves("{(0, −1): −3.25, (+1, 0): −4}") == ("{(0, −1): −3.25,", "(+1, 0): −4}")
    room = take(classroom(gym.make("Racetrack-v0", track=TRACK), "value-iteration"), 1)
    assert "(0, 0): −1" in room.runs[0].equation().numbers


def test_the_y_range_shows_where_curves_settle():
    settling, hopeless = np.array([-2000, -30, -14, -13, -12.5]), np.full(9, -7000.0)
    for name in ("value", "estimate"):
        low, high = chart_range(name, [settling, hopeless], -12)
        assert -150 < low < -14 < -12 < high < 0
    assert chart_range("value", [hopeless], -12)[0] < -7000
    assert chart_range("value", [np.array([-4.5] * 8 + [-12.6])], -4.5)[0] < -12.6


@pytest.mark.parametrize("optimum", [0.513, 0.0, -13.0])
def test_rounding_error_is_no_range(optimum):
    low, high = chart_range("value", [np.array([optimum + 1e-11])], optimum)
    assert low + 0.01 < optimum < high - 0.01
    assert chart_range("error", [np.array([1e-15])], np.nan)[1] >= 0.01


def test_a_planner_has_its_own_axis_and_the_optimum_is_named_outside_both(monkeypatch, written):
    room, curves = classroom("SmallGridworld-v0", "value-iteration", "q-learning"), []
    for _ in range(3):
        take(room, 14)
    room.runs[1].curves["value"].add(4_000_000, -3.0)
    monkeypatch.setattr(Chart, "curve", lambda chart, xs, *_, **__: curves.append((chart, xs)))
    drawn(room)
    (sweeps, xs), (episodes, _) = curves
    assert (sweeps.x_range, episodes.x_range, xs.tolist()) == ((0, 10), (0, 4_000_000), [1, 2, 3])
    label = [place for text, place in written if text.startswith("optimum")][-1]
    assert label.bottom <= sweeps.canvas.pixels(sweeps.area).top


def test_a_racetrack_value_counts_as_often_as_its_action_was_tried():
    agent = QLearning(env := gym.make("Racetrack-v0", track=TRACK))
    agent.q[:2], agent.visits[:2, 4] = -5, 7
    agent.q[0, 4], agent.q[1, 7] = -1, 0
    assert agent.legal[1, 7]
    weights = overlay_of(classroom(env, agent).runs[0], {"v"}, (), None).weights
    assert weights.sum(axis=1)[:3].tolist() == [7, 0, 0]


def test_a_picture_for_a_slide_has_no_notice(written):
    room = classroom("Cliff-v0", "sarsa")
    room.say("saved")
    Picture(room).draw(pygame.Surface((640, 360)))
    assert "saved" not in words(written)
    drawn(room)
    assert "saved" in words(written)


@pytest.mark.parametrize(
    ("env_id", "key", "text"), [("Gridworld-v0", "layout", "S.G"), ("Racetrack-v0", "track", TRACK)]
)
def test_a_map_file_gives_its_name(env_id, key, text, tmp_path):
    (path := tmp_path / "Week 3.txt").write_text(text)
    for source in (path, str(path)):
        stage = Stage(gym.make(env_id, **{key: source}))
        assert (stage.title, stage.picture_path.name) == ("Week 3.txt", "week-3.png")
    assert Stage(gym.make(env_id, **{key: text})).title == env_id


def test_a_policy_that_cannot_be_drawn_is_said_to_be(written):
    drawn(take(classroom("Cliff-v0", type("Mine", (QLearning,), {"policy": np.zeros(5)})), 2))
    assert "no arrows or score: policy must be an array of shape (48, 4)" in words(written)
