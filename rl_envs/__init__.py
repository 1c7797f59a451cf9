"""The problems of Silver's course and of Sutton and Barto, as Gymnasium environments."""

from rl_envs.building import Outcomes
from rl_envs.checks import ModelError
from rl_envs.env import TabularEnv
from rl_envs.grids import edit_cell, grid_model
from rl_envs.maps import MapError
from rl_envs.model import TabularModel
from rl_envs.registration import IDS, register_all
from rl_envs.sensor import Sensor

__all__ = [
    "IDS",
    "MapError",
    "ModelError",
    "Outcomes",
    "Sensor",
    "TabularEnv",
    "TabularModel",
    "edit_cell",
    "grid_model",
]

register_all()
