"""An agent in one file, from which training goes on as if it had never stopped."""

from rl_agents.saving.errors import LoadError, SaveError
from rl_agents.saving.storage import load, save

__all__ = ["LoadError", "SaveError", "load", "save"]
