"""One scene for each kind of problem."""

from collections.abc import Callable

from rl_envs import layouts
from rl_envs.model import TabularModel
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.scenes.grid import GridScene
from rl_envs.rendering.scenes.table import TableScene

_SCENES: dict[type, Callable[[TabularModel], Scene]] = {
    layouts.GridLayout: GridScene,
}


def scene_for(model: TabularModel) -> Scene:
    """Return the scene that fits `model.layout`, or a plain table."""
    return _SCENES.get(type(model.layout), TableScene)(model)
