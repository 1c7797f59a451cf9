"""Living with pygame: imports, windows, signals and other people's `pygame.quit()`.

Each test is a process of its own, since a failure may be a crash.
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

PRELUDE = """
import sys, subprocess, time
import gymnasium as gym, rl_envs

def human(env_id="Cliff-v0"):
    env = gym.make(env_id, render_mode="human")
    env.unwrapped.metadata = env.metadata | {"render_fps": 1000}
    env.reset(seed=0)
    return env

def window_of(env):
    return env.unwrapped._display.window

def is_on_screen(env):
    import pygame
    scene = env.unwrapped._display.scene
    scene.draw(wanted := pygame.Surface(scene.size), env.unwrapped.snapshot())
    shown = window_of(env)._native.get_surface()
    return pygame.image.tobytes(shown, "RGB") == pygame.image.tobytes(wanted, "RGB")

def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
"""


def start(code, display=None):
    hidden = ("DISPLAY", "WAYLAND_", "SDL_", "PYGAME_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    return subprocess.Popen(
        [sys.executable, "-W", "error", "-c", PRELUDE + dedent(code)],
        cwd=Path(__file__).parents[2],
        env=environment | ({"DISPLAY": display} if display else {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def run(code, display=None):
    with start(code, display) as process:
        try:
            output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0, errors
    return output, errors


@pytest.fixture(scope="module")
def screen():
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


def test_pygame_loads_on_the_first_picture_quietly_and_starts_nothing():
    assert run("""
        env, text = (gym.make("CourseBlackjack-v0", render_mode=mode) for mode in ("rgb_array", "ansi"))
        for each in (env, text):
            each.reset(seed=0)
            each.step(1)
        text.render()
        assert "pygame" not in sys.modules
        env.render()
        import pygame
        assert not (pygame.get_init() or pygame.display.get_init() or pygame.mixer.get_init())
        assert not {"matplotlib", "scipy", "numba"} & set(sys.modules)
        env.close()
        assert pygame.font.get_init()
    """) == ("", "")


@pytest.mark.parametrize("driver", [None, "offscreen"])
def test_with_no_screen_the_user_is_told_once(driver):
    _, errors = run(f"""
        import os
        os.environ.update({ {"SDL_VIDEODRIVER": driver} if driver else {} })
        for env in (human(), human()):
            env.step(0)
            assert env.render() is None and window_of(env) is None
    """)
    assert errors.count("There is no screen") == len(errors.splitlines()) == 1


def test_each_env_has_a_window_that_shows_its_present_state(screen):
    run(
        """
        import copy, pickle
        cliff, robot = human(), human("BeliefGrid-v0")
        import pygame
        robot.step(1)
        assert is_on_screen(cliff) and is_on_screen(robot)
        assert not (pygame.get_init() or pygame.mixer.get_init())
        twins = copy.deepcopy(cliff), pickle.loads(pickle.dumps(cliff))
        cliff.close()
        for env in (robot, *twins):
            env.step(0)
            assert is_on_screen(env)
        """,
        screen,
    )


def test_windows_and_fonts_survive_gymnasiums_pygame_quit(screen):
    run(
        """
        ours, pictures = human(), gym.make("Cliff-v0", render_mode="rgb_array")
        pictures.reset(seed=0)
        for _ in range(3):
            # The second starts pygame again before we look.
            for closes in (True, False):
                theirs = gym.make("FrozenLake-v1", render_mode="human")
                theirs.unwrapped.metadata["render_fps"] = 1000
                theirs.reset()
                if closes:
                    theirs.close()
            ours.step(0)
            assert is_on_screen(ours)
            theirs.close()
            pictures.step(0)
            pictures.render()
            ours.step(1)
            assert is_on_screen(ours)
        theirs.close()
        ours.close()
        """,
        screen,
    )


def test_the_close_button_closes_that_window_alone_and_the_run_goes_on(screen):
    run(
        """
        first, second = human(), human()
        import pygame
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_a))
        pygame.event.post(pygame.Event(pygame.WINDOWCLOSE, window=window_of(first)._native))
        second.step(0)
        assert window_of(first).closed and not window_of(second).closed
        assert first.step(0)[0] == 24 and window_of(first)._native is None
        # A user's own loop still gets its keys.
        assert [event.key for event in pygame.event.get(pygame.KEYDOWN)] == [pygame.K_a]
        pygame.event.post(pygame.Event(pygame.WINDOWCLOSE, window=window_of(second)._native))
        window_of(second).wait(1000)
        """,
        screen,
    )


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
def test_real_clicks_and_resizes_reach_their_own_window(screen):
    run(
        """
        from rl_envs.rendering import Window, has_screen
        import pygame
        assert has_screen()
        first, second = Window("first", (300, 200)), Window("second", (300, 200))
        first._native.position = 0, 0
        first.show(), second.show()

        def xdotool(commands):
            return subprocess.check_output(["xdotool", *commands.split()], text=True, timeout=30)

        under_mouse = xdotool("mousemove 50 60 getmouselocation").split("window:")[1]
        xdotool(f"windowsize {under_mouse} 420 240")
        until(lambda: second.events() is not None and first.surface.size == (420, 240))
        assert second.surface.size == (300, 200)
        xdotool("click 3")

        def clicks(window):
            return [event.pos for event in window.events() if event.type == pygame.MOUSEBUTTONDOWN]

        until(lambda: clicks(second) == [] and clicks(first) == [(50, 60)])
        """,
        screen,
    )


def test_sigterm_stops_a_process_with_a_window(screen):
    with start("env = human()\nprint(flush=True)\nwhile True: env.step(0)", screen) as process:
        try:
            process.stdout.readline()
            process.terminate()
            assert process.wait(30) == -signal.SIGTERM
        finally:
            process.kill()
