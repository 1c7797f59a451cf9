"""A classroom as pixels: in a window that takes keys and clicks, or in a file. This loads pygame."""

from rl_envs.rendering import has_screen  # isort: skip

from rl_agents.viewer.screen.live import show
from rl_agents.viewer.screen.picture import Picture
from rl_agents.viewer.screen.recording import animation, still

__all__ = ["Picture", "animation", "has_screen", "show", "still"]
