"""Pictures of problems, drawn with pygame from plain data. Envs load this on their first `render()`.

    scene = scene_for(model)                    # keep it: it caches what never changes
    scene.draw(surface, env.unwrapped.snapshot(), Overlay(q=q, policy=policy), rect)
    pixels = scene.frame(snapshot, overlay, size)   # a fresh (H, W, 3) array; needs no screen

Import this package before pygame, and pygame prints no greeting.

Scenes
    `draw` fills `rect` (default: the whole surface) at any size, with a status line above the picture and
    legends below. `scene.size` is the natural size. One scene can draw several panels; after editing a map,
    make a new one. `scene.overlays` names the fields of `Overlay` that it shows. `scene.state_at(pixel,
    rect)` and, on maps, `scene.cell_at(pixel, rect)` tell what lies under the mouse, or None. Tables turn
    their pages, and a racetrack with no car has no dials, so there they answer for the picture last drawn,
    or for the snapshot last given to `scene.suit`.

Snapshots
    `env.unwrapped.snapshot()` holds the state, the belief, a bandit's means and, if the env has a
    `render_mode` ("rgb_array" costs little and draws nothing unasked), the episode's last steps. If the state
    was moved without `step`, as compiled training does, it holds no steps. `Snapshot(state)` or
    `Snapshot(state, steps=(Step(...), ...))` can be made by hand, and None shows the problem alone.

Overlays
    Any mix of `v`, `q`, `policy`, `traces`, `visits`, `error`, `true_v`, `true_q`, `highlight`,
    `route` and `weights`; see `Overlay`.
    On a map, the first of values, belief, error and visits fills the cells, and the others take a
    corner each. Numbers, and then arrows, drop out as cells get small. Pass `true_v` or `value_range` to hold
    the colours still while values change, and `per_observation=True` for a memoryless learner on a POMDP.

Windows
    `Window(title, size)` is resizable. Each frame: handle `window.events()`, stop if `window.closed`, draw on
    `window.surface`, and call `window.show()`. `has_screen()` tells whether anyone could see it. Never call
    `pygame.init()` or `pygame.quit()`; windows and fonts survive others' calls.

Drawing beside a scene
    `Canvas(surface, scale, origin)` has anti-aliased `text`, `box`, `disc`, `line`, `arrow` and `polygon`;
    `Chart` has axes and curves; `theme` has the colours; `figure` formats a number.
"""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from rl_envs.rendering import theme
from rl_envs.rendering.canvas import Canvas
from rl_envs.rendering.chart import Chart
from rl_envs.rendering.overlay import Overlay
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.scenes import scene_for
from rl_envs.rendering.window import Window, has_screen
from rl_envs.snapshot import Snapshot, Step
from rl_envs.wording import figure

__all__ = [
    "Canvas",
    "Chart",
    "Overlay",
    "Scene",
    "Snapshot",
    "Step",
    "Window",
    "figure",
    "has_screen",
    "scene_for",
    "theme",
]
