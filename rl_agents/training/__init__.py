"""Running an agent on an env, in Python or compiled."""

from rl_agents.training.ledger import History
from rl_agents.training.running import TrainingInterrupted, train
from rl_agents.training.trainer import Trainer

__all__ = ["History", "Trainer", "TrainingInterrupted", "train"]
