"""An env's scene, and its window under `render_mode="human"`."""

import logging
import time
from functools import cache

from rl_envs.model import TabularModel
from rl_envs.rendering.scenes import scene_for
from rl_envs.rendering.window import Window, has_screen
from rl_envs.snapshot import Snapshot


class Display:
    """Shows frames at a steady rate. Once the user closes the window, the run goes on at full speed."""

    def __init__(self, model: TabularModel, title: str) -> None:
        self.scene, self.title = scene_for(model), title
        self.window: Window | None = None
        self._next_frame_at = 0.0

    def show(self, snapshot: Snapshot, fps: float) -> None:
        if self.window is None:
            if not has_screen():
                _say_there_is_no_screen()
                return
            self.window = Window(self.title, self.scene.size)
        self.window.wait(self._next_frame_at - time.monotonic())
        self._next_frame_at = time.monotonic() + 1 / fps
        if not self.window.closed:
            self.scene.draw(self.window.surface, snapshot)
            self.window.show()

    def close(self) -> None:
        if self.window is not None:
            self.window.close()


@cache
def _say_there_is_no_screen() -> None:
    # Logged, not warned: Gymnasium's checker tries every mode, on servers too.
    logging.getLogger("rl_envs").warning(
        'There is no screen, so render_mode="human" shows nothing. Use "rgb_array" or "ansi" here.'
    )
