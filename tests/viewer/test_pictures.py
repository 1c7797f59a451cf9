"""Drawing: every problem with every method, files, and the notebook."""

import base64
import io
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

from rl_agents import MismatchError, ValueIteration, methods_for, play, watch
from rl_agents.viewer import screen
from rl_envs import IDS, TabularModel
from rl_envs.rendering import canvas, theme
from tests.viewer.support import classroom, commands, drawn, press, take

import pygame  # isort: skip

# Small versions of the slow ones, since only the drawing is under test.
SMALL = {
    "CarRental-v0": {"max_cars": 5, "max_move": 2},
    "Gambler-v0": {"goal": 16},
    "Racetrack-v0": {"track": "...F\n...F\n..##\nSS##"},
}
QUICK = {
    "mcts": ":simulations=3,depth=5",
    "pbvi": ":points=8,tolerance=0.1",
    "exhaustive-search": ":horizon=2",
}


@pytest.fixture(autouse=True)
def no_screen(monkeypatch, tmp_path):
    monkeypatch.setattr(screen, "has_screen", lambda: False)
    monkeypatch.chdir(tmp_path)


def opened(path):
    return Image.open(io.BytesIO(Path(path).read_bytes()))


def pixels(room, size=(1280, 720)):
    return pygame.surfarray.array3d(drawn(room, size))


@pytest.mark.parametrize("env_id", [*IDS, "FrozenLake-v1"])
def test_every_method_that_fits_draws(env_id):
    env = gym.make(env_id, **SMALL.get(env_id, {}))
    names = [method.name + QUICK.get(method.name, "") for method in methods_for(env)]
    assert len(names) >= 3
    for first in range(0, len(names), 6):
        room = take(classroom(env, *names[first : first + 6], overlays="all"), 6)
        assert [run.fault for run in room.runs] == [None] * len(room.runs)
        assert all(run.steps or run.is_over for run in room.runs)
        assert not any(run.tables().complaint for run in room.runs)
        assert pixels(room).std() > 10


@pytest.mark.parametrize("env_id", ["Tiger-v0", "POMDPGrid-v0"])
def test_a_pomdp_draws_with_every_overlay_off(env_id):
    room = take(classroom(env_id, "q-learning", overlays=()), 1)
    assert room.runs[0].equation().states
    assert pixels(room).std() > 10


def test_each_key_for_an_overlay_or_a_chart_changes_the_picture():
    room = take(classroom("Cliff-v0", "sarsa-lambda", overlays=()), 1_503)
    seen = {pixels(room)[:, :600].tobytes()}
    keys = [key for command in commands(room) for key in command.keys if key in tuple("vqprtnx")]
    assert set(keys) >= set("vqptnx")
    for key in [*keys, "c", "c", "z"]:
        press(room, key)
        seen.add(pixels(room)[:, :600].tobytes())
    assert len(seen) == len(keys) + 4


@pytest.mark.parametrize(
    "methods",
    [
        ("Cliff-v0", "sarsa", "q-learning"),
        ("Cliff-v0", "n-step-sarsa", "double-q-learning", "q-lambda"),
        ("Maze-v0", "policy-iteration", "policy-evaluation", "mc-control", "dyna-q"),
        ("CourseBlackjack-v0", "off-policy-mc-control"),
        (gym.make("CarRental-v0", max_cars=5), "policy-iteration", "value-iteration"),
    ],
)
@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
def test_no_text_is_cut_short_or_leaves_the_window(methods, size, monkeypatch):
    room, faults, write = take(classroom(*methods), 300), [], canvas.lettering

    def lettering(text, points, colour, bold=False, width=None):
        smallest = write(text, int(np.ceil(points * 0.7)), colour, bold)
        faults.extend([text] if width is not None and smallest.width > width else [])
        return write(text, points, colour, bold, width)

    def stamp(self, image, place):
        inside = self.surface.get_rect().contains(place) or not self.surface.width
        faults.extend([] if inside else [place])

    monkeypatch.setattr(canvas, "lettering", lettering)
    monkeypatch.setattr(canvas.Canvas, "stamp", stamp)
    drawn(room, size)
    assert faults == []


@pytest.mark.parametrize("size", [(320, 320), (2000, 400), (400, 1200), (1, 1)])
def test_any_shape_of_window_draws(size):
    assert drawn(take(classroom("Cliff-v0", "sarsa", "value-iteration"), 5), size).size == size


def test_a_model_of_ones_own_and_an_agent_with_only_the_protocol():
    class Left:
        def reset(self, observation, info):
            return 0

        def step(self, observation, reward, terminated, truncated, info):
            return None if terminated or truncated else 0

    chances = np.zeros((2, 2, 2))
    chances[..., 1] = 1
    model = TabularModel.from_arrays(chances, [[3.0, 5.0], [0, 0]])
    result = watch(model, Left(), "q-learning", episodes=9)
    assert result.histories["Left"].returns.tolist() == [3] * 9
    assert result.agents["Q-learning"].episodes == 9


def test_with_no_screen_it_writes_a_png_and_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "cliff-v0.png").write_text("mine")
    result = watch("Cliff-v0", "sarsa", "q-learning")
    assert result.files == [tmp_path / "cliff-v0-2.png"]
    assert str(result.files[0]) in capsys.readouterr().err
    assert opened(result.files[0]).size == (1280, 720)
    assert (tmp_path / "cliff-v0.png").read_text() == "mine"
    assert min(len(history.returns) for history in result.histories.values()) > 500
    # Each half holds a route, and Sarsa's keeps farther from the cliff.
    is_route = (np.array(opened(result.files[0]).convert("RGB")) == theme.ROUTE).all(axis=2)
    sarsa, q_learning = (np.argwhere(half) for half in np.hsplit(is_route, 2))
    assert min(np.ptp(sarsa[:, 1]), np.ptp(q_learning[:, 1])) > 500
    assert sarsa[:, 0].min() < q_learning[:, 0].min()


def test_a_gif_moves_and_reaches_the_limit(tmp_path):
    options = {"save": "lesson.gif", "seconds": 1, "size": (480, 320), "episodes": 20}
    result = watch("SmallGridworld-v0", "sarsa", **options)
    assert opened("lesson.gif").n_frames > 5
    assert result.agents["Sarsa"].episodes == 20
    with pytest.raises(FileExistsError):
        watch("SmallGridworld-v0", "td0", **options)
    assert (tmp_path / "lesson.gif").read_bytes() == result.gif
    other = watch("SmallGridworld-v0", "td0", overwrite=True, **options)
    assert (tmp_path / "lesson.gif").read_bytes() == other.gif != result.gif


def test_a_notebook_gets_the_animation_inline(monkeypatch, tmp_path):
    shell = SimpleNamespace(kernel=object())
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    html = watch("Maze-v0", "value-iteration", seconds=1, size=(480, 320))._repr_html_()
    assert Image.open(io.BytesIO(base64.b64decode(re.search(r'base64,(.*)"', html)[1]))).n_frames > 5
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (["Tiger-v0", "value-iteration"], {}, MismatchError, "Methods that fit: .*qmdp"),
        (["Cliff-v0", "ucb"], {}, MismatchError, "Methods that fit: .*sarsa"),
        (["Cliff-v0", ValueIteration(gym.make("Maze-v0"))], {}, MismatchError, "another problem"),
        (["Cliff-v0", "sarsaa"], {}, ValueError, "did you mean sarsa"),
        (["Cliff-v0", 500], {}, TypeError, "a method must be"),
        (["Cliff-v0", *["sarsa"] * 7], {}, ValueError, "at most 6"),
        (["Cliff-v0"], {"speed": 0}, ValueError, "speed"),
        (["Cliff-v0"], {"overlays": "values"}, ValueError, "no overlay 'values'"),
        (["Cliff-v0"], {"episodes": -1}, ValueError, "episodes"),
        (["Cliff-v0"], {"size": (10, 10)}, ValueError, "size"),
        (["Cliff-v0"], {"save": "lesson.mp4"}, ValueError, "png or .gif"),
        (["Cliff-v0"], {"save": "nowhere/lesson.png"}, FileNotFoundError, "no folder"),
    ],
)
def test_a_mistake_is_named(arguments, options, error, message):
    with pytest.raises(error, match=message):
        watch(*arguments, **options)


def test_playing_with_no_screen_is_an_error():
    with pytest.raises(OSError, match="no screen"):
        play("Cliff-v0")


def test_importing_loads_no_pygame(request):
    code = (
        "import sys; from rl_agents import watch; assert not {'pygame', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=request.config.rootpath)
