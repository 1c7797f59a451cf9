"""The problems of Silver's course and of Sutton and Barto, as Gymnasium environments."""

from rl_envs.building import Outcomes
from rl_envs.checks import ModelError
from rl_envs.env import TabularEnv
from rl_envs.model import TabularModel
from rl_envs.sensor import Sensor

__all__ = ["ModelError", "Outcomes", "Sensor", "TabularEnv", "TabularModel"]
