"""The compiled methods that `solve` uses on large models. Importing this package loads Numba."""

from rl_agents.planning.large.method import solve_large

__all__ = ["solve_large"]
