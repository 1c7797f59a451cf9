"""The `rl-course` command: it parses, calls the public API and prints."""

from rl_agents.cli.app import main

__all__ = ["main"]
