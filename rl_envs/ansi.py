"""Each kind of problem as text, for `render_mode="ansi"`."""

from rl_envs.model import TabularModel
from rl_envs.snapshot import Snapshot
from rl_envs.wording import status


def text_frame(model: TabularModel, snapshot: Snapshot) -> str:
    return status(model, snapshot)
