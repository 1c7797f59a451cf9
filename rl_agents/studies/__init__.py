"""Many runs of many agents, and what they show."""

from rl_agents.studies.comparing import compare
from rl_agents.studies.folder import FolderError
from rl_agents.studies.plots import COLOURS
from rl_agents.studies.scoring import Scorer
from rl_agents.studies.study import Curve, Study

__all__ = ["COLOURS", "Curve", "FolderError", "Scorer", "Study", "compare"]
