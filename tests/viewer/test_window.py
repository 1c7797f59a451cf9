"""The real window, on a private X server, driven by real keys and clicks."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

# Runs a lesson, and after every frame reports what a person would see.
LESSON = """
import json, sys
import rl_agents
from rl_agents.files import replacing
from rl_agents.viewer.screen.live import Live

def draw(live, draw=Live.draw):
    draw(live)
    room, picture, run = live.room, live.picture, live.room.runs[0]
    left, top, width, height = picture._scene_places[0]
    grid = [(x, y) for x in range(left, left + width, 20) for y in range(top, top + height, 20)]
    if live.window.surface.size not in cells:
        cells[live.window.surface.size] = [p for p in grid if picture.cell_at(p) == (2, 5)][0]
    sliders = [[value * picture.scale for value in hit.area] for hit in picture.hits if hit.drags]
    with replacing("seen.json") as path:
        path.write_text(json.dumps(dict(
            steps=run.steps, episodes=run.episodes, paused=room.paused, epsilon=run.method.epsilon,
            optimum=round(run.score.optimum, 6), width=live.window.surface.width, sliders=sliders,
            cell=cells[live.window.surface.size], shots=len(live.screenshots),
        )))

cells, Live.draw = {}, draw
result = getattr(rl_agents, sys.argv[1])("Cliff-v0", "q-learning", **json.loads(sys.argv[2]))
print(result.agents["Q-learning"].epsilon, result.agents["Q-learning"].steps)
"""


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]
    with running(command, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"


class Desk:
    def __init__(self, process, folder, env):
        self.process, self.folder, self.env = process, folder, env
        self.wait(lambda seen: True)
        self.window = self.do("search", "--sync", "--onlyvisible", "--pid", process.pid).split()[0]
        self.do("windowfocus", "--sync", self.window)

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.env, check=True, capture_output=True, text=True, timeout=60
        ).stdout

    def click(self, x, y):
        self.do("mousemove", "--window", self.window, int(x), int(y), "click", 1)

    def wait(self, holds):
        report, seen, deadline = self.folder / "seen.json", None, time.monotonic() + 90
        while time.monotonic() < deadline and self.process.poll() is None:
            if report.exists() and holds(seen := json.loads(report.read_text())):
                return seen
            time.sleep(0.03)
        raise AssertionError(f"the window never got there; it last showed {seen}")


@contextmanager
def desk(display, folder, root, *arguments):
    env = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "PYTHONPATH": str(root)}
    with running([sys.executable, "-W", "error", "-c", LESSON, *arguments], cwd=folder, env=env) as process:
        yield Desk(process, folder, env)


def test_pause_step_steer_edit_resize_hurry_and_close(display, tmp_path, request):
    with desk(display, tmp_path, request.config.rootpath, "watch", '{"speed": 5}') as user:
        user.wait(lambda seen: seen["steps"] > 0)
        user.do("key", "space")
        steps = user.wait(lambda seen: seen["paused"])["steps"]
        user.do("key", "Right", "Right", "e")
        assert user.wait(lambda seen: seen["epsilon"] == 0.2)["steps"] == steps + 2
        user.do("key", "shift+e", "shift+e", "Return")
        seen = user.wait(lambda seen: seen["epsilon"] == 0.05 and seen["episodes"] == 1)
        left, top, width, height = seen["sliders"][2]
        user.click(left + width - 3, top + height / 2)
        user.wait(lambda seen: seen["epsilon"] == 1 and seen["optimum"] == -13)
        user.do("windowsize", user.window, 900, 700)
        user.click(*user.wait(lambda seen: seen["width"] == 900)["cell"])
        user.wait(lambda seen: seen["optimum"] == -15)
        user.do("key", "f")
        user.wait(lambda seen: seen["steps"] > 2_000_000)
        user.do("key", "space", "s", "v", "s")
        steps = user.wait(lambda seen: seen["shots"] == 2)["steps"]
        user.do("key", "Escape")
        assert user.process.communicate(timeout=60)[0].split() == ["1.0", str(steps)]
        assert user.process.returncode == 0
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["cliff-v0-2.png", "cliff-v0.png"]


def test_play_from_the_keyboard(display, tmp_path, request):
    with desk(display, tmp_path, request.config.rootpath, "play", "{}") as user:
        user.do("key", "Up", *["Right"] * 11, "Down")
        assert user.wait(lambda seen: seen["episodes"] == 1)["steps"] == 13
        user.do("key", "Escape")
        assert user.process.communicate(timeout=60)[0].split() == ["0.1", "13"]
