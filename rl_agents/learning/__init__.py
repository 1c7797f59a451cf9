"""Model-free methods, one family a file."""

from rl_agents.learning.td_control import QLearning, Sarsa

__all__ = ["QLearning", "Sarsa"]
