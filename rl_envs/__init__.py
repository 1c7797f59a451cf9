"""The problems of Silver's course and of Sutton and Barto, as Gymnasium environments."""

from rl_envs.belief import BeliefWrapper, DiscreteBeliefWrapper
from rl_envs.building import Outcomes
from rl_envs.checks import ModelError
from rl_envs.env import TabularEnv
from rl_envs.filtering import BayesFilter, ImpossibleObservationError
from rl_envs.grids import edit_cell, grid_model
from rl_envs.maps import MapError
from rl_envs.mazes import random_maze
from rl_envs.model import TabularModel
from rl_envs.registration import IDS, register_all
from rl_envs.sensor import Sensor
from rl_envs.vector import TabularVectorEnv

__all__ = [
    "IDS",
    "BayesFilter",
    "BeliefWrapper",
    "DiscreteBeliefWrapper",
    "ImpossibleObservationError",
    "MapError",
    "ModelError",
    "Outcomes",
    "Sensor",
    "TabularEnv",
    "TabularModel",
    "TabularVectorEnv",
    "edit_cell",
    "grid_model",
    "random_maze",
]

register_all()
