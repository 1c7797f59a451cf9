"""Many copies of a problem, stepped at once with NumPy."""

from rl_envs.vector.env import TabularVectorEnv

__all__ = ["TabularVectorEnv"]
