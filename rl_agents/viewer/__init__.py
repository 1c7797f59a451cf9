"""The live classroom: watch, pause and steer any method on any problem.

A `Classroom` holds one `Run` for each method and knows nothing of pixels; `screen` draws it and takes keys
and clicks. pygame loads on the first call of `watch` or `play`.
"""

from rl_agents.viewer.result import Watched
from rl_agents.viewer.watching import play, watch

__all__ = ["Watched", "play", "watch"]
