"""Every scene: its text, its overlays, its bounds and what lies under the mouse."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from rl_envs import TabularModel
from rl_envs.rendering import Canvas, Chart, Overlay, Snapshot, canvas, figure, scene_for, theme
from rl_envs.rendering.board import Board
from rl_envs.rendering.fonts import fits
from rl_envs.rendering.overlay import Layers
from rl_envs.rendering.scales import Scale, bulk_range
from tests.rendering.support import PROBLEMS, everything, name_of, played, random_tables

import pygame  # isort: skip


@pytest.fixture(scope="module", params=PROBLEMS, ids=name_of)
def problem(request):
    env = played(request.param[0], **request.param[1]).unwrapped
    return env.model, env.snapshot()


@pytest.fixture
def written(monkeypatch):
    """Collects the words and the inked rectangle of all text that is drawn and not painted over."""
    texts, lettering, stamp, fill = [], canvas.lettering, Canvas.stamp, Board.fill

    def spy_on_lettering(text, size, colour, bold, width):
        is_whole = width is None or not text.isprintable() or len(text) > 100 or fits(text, size, width)
        texts.append(text if is_whole else text + "…")
        return lettering(text, size, colour, bold, width)

    def spy_on_stamp(self, image, place):
        texts[-1] = texts[-1], image.get_bounding_rect(96).move(place.topleft)
        stamp(self, image, place)

    def spy_on_fill(board, *colours, **parts):
        texts[:] = [text for text in texts if not board.pixels(board.area).contains(text[1])]
        fill(board, *colours, **parts)

    monkeypatch.setattr(Board, "fill", spy_on_fill)
    monkeypatch.setattr(canvas, "lettering", spy_on_lettering)
    monkeypatch.setattr(Canvas, "stamp", spy_on_stamp)
    return texts


def assert_legible(texts, size):
    # The same words in the same place are one text drawn twice.
    inked = list({(words, tuple(place)): place for words, place in texts if place.width}.items())
    places = [place for _, place in inked]
    for index, ((words, _), place) in enumerate(inked):
        assert pygame.Rect((0, 0), size).contains(place), f"{words!r} is clipped"
        touched = [inked[other][0][0] for other in place.collidelistall(places) if other != index]
        assert not touched, f"{words!r} overlaps {touched}"


@pytest.mark.parametrize("size", [None, (520, 420), (1500, 900)], ids=str)
def test_no_text_is_clipped_cut_short_or_overlapping(problem, written, size):
    model, snapshot = problem
    overlays = [None, everything(model)] + ([everything(model, True)] if model.sensor else [])
    for overlay in overlays:
        scene = scene_for(model)
        written.clear()
        scene.frame(snapshot, overlay, size)
        assert written
        assert not [words for words, _ in written if words.endswith("…")]
        assert_legible(written, size or scene.size)


def test_a_scene_shows_the_overlays_that_it_names(problem):
    model, snapshot = problem
    scene, first, second = scene_for(model), random_tables(model, 0), random_tables(model, 1)
    # The highlight rings a value on a curve, and a table shows only one page.
    first["highlight"], second["highlight"] = [np.flatnonzero(model.start)[0]], []
    first["route"], second["route"] = np.flatnonzero(~model.terminal)[:2].tolist(), []
    for name in scene.overlays:
        beside = {"v": first["v"]} if name in ("highlight", "true_v", "true_q") else {}
        frames = [
            scene.frame(snapshot, Overlay(**beside | {name: tables[name]})) for tables in (first, second)
        ]
        assert not np.array_equal(*frames), name


def test_drawing_keeps_inside_its_rectangle_at_any_size(problem):
    model, snapshot = problem
    scene, surface = scene_for(model), pygame.Surface((260, 220))
    for rect in [(30, 20, 201, 163), (5, 5, 40, 17), (9, 9, 1, 1), (9, 9, 0, 0), (200, -30, 120, 90)]:
        surface.fill((255, 0, 255))
        scene.draw(surface, snapshot, everything(model), rect)
        untouched = (pygame.surfarray.array3d(surface) == (255, 0, 255)).all(axis=2)
        inside = surface.get_rect().clip(rect)
        assert not untouched[inside.left : inside.right, inside.top : inside.bottom].any()
        assert np.count_nonzero(~untouched) == inside.width * inside.height


def test_any_state_and_any_numbers_can_be_drawn(problem):
    model, _ = problem
    scene, tables = scene_for(model), random_tables(model)
    frames = {
        scene.frame(Snapshot(state), size=(400, 300)).tobytes() for state in (None, 0, model.n_states - 1)
    }
    assert len(frames) > 1 or model.is_bandit
    for number in (0.0, np.nan, np.inf, -1e300):
        flat = {
            name: np.full(np.shape(table), number) for name, table in tables.items() if name != "highlight"
        }
        scene.frame(Snapshot(0), Overlay(**flat), (400, 300))


@pytest.mark.parametrize(
    "env_id",
    ["Cliff-v0", "POMDPGrid-v0", "StudentMDP-v0", "RandomWalk-v0", "CarRental-v0", "CourseBlackjack-v0"],
)
def test_the_mouse_finds_a_state_where_it_is_drawn(env_id):
    model = gym.make(env_id).unwrapped.model
    scene, rect = scene_for(model), pygame.Rect(70, 40, 801, 603)
    overlay = Overlay(traces=np.zeros(model.n_states))
    empty = scene.frame(None, overlay, rect.size)
    for state in np.flatnonzero(~model.terminal[:200])[[0, 1, -1]].tolist():
        frame = scene.frame(Snapshot(state), overlay, rect.size)
        agent = (frame == theme.AGENT).all(axis=2) & (empty != theme.AGENT).any(axis=2)
        if env_id in ("CarRental-v0", "CourseBlackjack-v0"):
            agent[:, : 480 if env_id == "CarRental-v0" else 270] = False  # The cars and cards.
        y, x = np.median(np.argwhere(agent), axis=0)
        assert scene.state_at((x + rect.left, y + rect.top), rect) == state
    assert scene.state_at(rect.topleft, rect) is None


def cell_centres(scene):
    """Return the middle pixel (y, x) of each cell at the natural size, as the mouse finds it."""
    rect, found = (0, 0, *scene.size), {}
    for y in range(0, rect[3], 8):
        for x in range(0, rect[2], 8):
            found.setdefault(scene.cell_at((x, y), rect), []).append((y, x))
    return {cell: np.mean(pixels, axis=0).astype(int) for cell, pixels in found.items() if cell}


def test_a_wall_is_a_cell_but_not_a_state():
    scene = scene_for(gym.make("Gridworld-v0", layout="4x3").unwrapped.model)
    centres = cell_centres(scene)
    assert len(centres) == 12
    assert tuple(scene.frame()[*centres[1, 1]]) == theme.WALL
    assert scene.state_at(centres[1, 1][::-1], (0, 0, *scene.size)) is None


@pytest.mark.parametrize(("action", "way"), [(0, (-1, 0)), (1, (0, 1)), (2, (1, 0)), (3, (0, -1))])
def test_triangles_and_arrows_point_the_way_of_their_action(action, way):
    scene = scene_for(gym.make("SmallGridworld-v0").unwrapped.model)
    centre, way = cell_centres(scene)[1, 2], np.array(way)
    table = np.zeros((16, 4))
    table[6, action] = 1
    frame, aside = scene.frame(overlay=Overlay(q=table)), way[::-1] * 26
    assert tuple(frame[*(centre + way * 46 + aside)]) == theme.VALUE_RAMP[-1]
    assert tuple(frame[*(centre - way * 46 + aside)]) == theme.VALUE_RAMP[0]

    def ink(policy):
        pixels = np.argwhere((scene.frame(overlay=Overlay(policy=policy)) == theme.INK).all(axis=2)) - centre
        along = pixels[(abs(pixels) < 52).all(axis=1)] @ way
        return np.count_nonzero(along > 20), np.count_nonzero(along < -20)

    ahead, behind = ink(table * 0.8 + 0.05 * (table.sum(axis=1, keepdims=True)))
    assert ahead > 2 * behind
    assert ink(np.full(16, action)) == (ahead, behind)
    table[6, (action + 2) % 4] = 1
    assert min(ink(table / 2)) > 2 * behind


def test_a_maze_of_a_million_cells_shows_its_values_and_the_agent():
    small = gym.make("Maze-v0", size=5).unwrapped.model
    cells = np.zeros((1000, 1000), np.uint8)
    # Only what a scene reads, to spare building the dynamics.
    model = replace(
        small,
        layout=replace(small.layout, cells=cells, rewards=np.zeros(cells.shape)),
        legal=np.ones((cells.size, 4), bool),
        terminal=np.zeros(cells.size, bool),
    )
    scene = scene_for(model)
    frame = scene.frame(Snapshot(500_500), Overlay(v=np.arange(cells.size)))
    assert max(frame.shape) < 800
    assert tuple(frame[345, 320]) == theme.AGENT
    np.testing.assert_allclose(frame[[47, 642], 320], theme.VALUE_RAMP[::3], atol=8)


def test_the_belief_is_drawn_as_heat():
    scene = scene_for(gym.make("POMDPGrid-v0").unwrapped.model)
    centres, belief = cell_centres(scene), np.zeros(scene.model.n_states)
    belief[2] = 1
    frame = scene.frame(Snapshot(belief=belief))
    assert tuple(frame[*centres[0, 2] - 30]) == theme.BELIEF_RAMP[-1]
    assert tuple(frame[*centres[0, 3] - 30]) == theme.BELIEF_RAMP[0]


def test_the_student_graph_gives_probabilities_rewards_and_values(written):
    model = gym.make("StudentMDP-v0").unwrapped.model
    q = np.zeros(model.legal.shape)
    q[model.encode("C3"), model.action_names.index("Pub")] = 9.4
    scene_for(model).frame(overlay=Overlay(q=q))
    words = [words for words, _ in written]
    assert {"Study  +10", "Pub  +1", "0.2", "q = 9.4"} <= set(words)
    assert words.count("0.4") == 2


def test_a_curve_is_cut_where_it_leaves_the_chart():
    surface = pygame.Surface((120, 120))
    chart = Chart(Canvas(surface), pygame.FRect(10, 10, 100, 100), (0, 10), (0, 1))
    chart.curve([0, 4, 10], [-1, -1, 1], theme.PAPER, dots=3)
    # The line from (4, −1) to (10, 1) comes in at x = 7.
    xs = np.nonzero(pygame.surfarray.array3d(surface).any(axis=2))[0]
    assert xs.min() == pytest.approx(80, abs=3)


def test_a_map_as_text_reads_as_it_was_written():
    env = gym.make("Gridworld-v0", layout="S.#P\n.C.G", render_mode="ansi")
    env.reset(seed=0)
    assert env.render().replace(" ", "") == "@.#P\n.C.G\n"


def test_a_users_names_stay_text_and_keep_their_place(written):
    names = ["<b>$x$ {0} %s", "two\nlines\0", "", "\u200b", "日本語 🙂", "long " * 500, *map(str, range(94))]
    chances = np.full((100, 30, 100), 0.01)
    model = TabularModel.from_arrays(chances, np.ones((100, 30)), labels=names, action_names=names[:30])
    scene = scene_for(model)
    scene.frame(Snapshot(0), everything(model))
    assert set(names[:6]) <= {words.removesuffix("…") for words, _ in written}
    assert_legible(written, scene.size)
    written.clear()
    scene.frame(Snapshot(99))
    place = next(place for words, place in written if words == "93")
    assert scene.state_at(place.center, (0, 0, *scene.size)) == 99


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        (Overlay(v=np.zeros(47)), r"v must have shape \(48,\), got \(47,\)"),
        (Overlay(q=np.zeros(48)), r"q must have shape \(48, 4\)"),
        (Overlay(highlight=[48]), "highlight must hold numbers from 0 to 47"),
    ],
)
def test_an_overlay_that_does_not_fit_is_refused_by_name(overlay, message):
    with pytest.raises(ValueError, match=message):
        scene_for(gym.make("Cliff-v0").unwrapped.model).frame(overlay=overlay)


@pytest.mark.parametrize("ramp", [theme.VALUE_RAMP, theme.COUNT_RAMP, theme.BELIEF_RAMP])
def test_ramps_can_be_read_without_colour_and_ink_can_be_read_on_them(ramp):
    def luminance(colours):
        return (np.array(colours) / 255) ** 2.2 @ (0.2126, 0.7152, 0.0722)

    shades = luminance(Scale("", 0, 1, ramp).colours(np.linspace(0, 1, 20)))
    assert (np.diff(shades) < 0).all()
    assert (shades[-1] + 0.05) / (luminance(theme.INK) + 0.05) > 4.5


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-13, "−13"),
        (0.456, "0.46"),
        (-0.001, "0"),
        (100, "100"),
        (9.999, "10"),
        (25_300, "25.3k"),
        (np.inf, "∞"),
    ],
)
def test_numbers_are_short(value, text):
    assert figure(value) == text


@pytest.mark.parametrize("sign", [1, -1])
def test_a_far_off_cell_does_not_take_up_the_colour_scale(sign, written):
    model = gym.make("Gridworld-v0", layout="S" + "." * 11 + "G").unwrapped.model
    overlay = Overlay(v=sign * np.array([*range(11), 90, 0.0]))
    scale = Layers(overlay, model).scale("v")
    assert sorted([sign * scale.low, sign * scale.high]) == [0, 10]
    scene_for(model).frame(None, overlay)
    assert ("≥10" if sign > 0 else "≤−10") in [words for words, _ in written]


@pytest.mark.parametrize("values", [0.9 ** np.arange(500), np.eye(30)[0], np.linspace(-99, 5, 40)])
def test_values_with_no_outlier_keep_their_whole_range(values):
    assert bulk_range(values) == (values.min(), values.max())


def small_track():
    return gym.make("Racetrack-v0", track="...F\n...F\n..##\nSS##", noise=0).unwrapped.model


@pytest.mark.parametrize("name", ["visits", "weights"])
def test_a_racetrack_leaves_untried_states_out_of_its_means(name):
    model = small_track()
    tried = np.arange(model.n_states) % 2
    scene, v = scene_for(model), np.where(tried, -3.0, 0.0)
    heat = scene._heats(Layers(Overlay(v=v, **{name: tried}), model))[0]
    assert (heat.scale.low, heat.scale.high) == (-3, -3)
    assert scene._heats(Layers(Overlay(v=v, **{name: 0 * tried}), model))[0].scale.high > -3


def test_a_racetrack_draws_a_crash_where_the_car_leaves_the_track():
    model = small_track()
    scene, faster_right, coast = scene_for(model), 5, 4
    for action, cells in ((faster_right, {(3, 1), (3, 2)}), (coast, set())):
        pixels = scene.frame(None, Overlay(policy=np.full(model.n_states, action)))
        red = np.argwhere((pixels == theme.DANGER).all(axis=2))[::5].tolist()
        assert {scene.cell_at((x, y), (0, 0, *scene.size)) for y, x in red} == cells


def test_a_racetrack_with_no_car_has_no_dials(written):
    scene = scene_for(small_track())
    with_car = scene.frame(Snapshot(0))
    assert "velocity" in [words for words, _ in written]
    written.clear()
    scene.frame(None)
    assert not {"velocity", "acceleration"} & {words for words, _ in written}
    assert np.array_equal(scene.frame(Snapshot(0)), with_car)
