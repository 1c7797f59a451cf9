"""Set up `.venv` and run the `rl-course` command in it. With no arguments, watch two agents on the cliff."""

import sys

from local_env import run_module

if __name__ == "__main__":
    sys.exit(run_module("rl_agents.cli", sys.argv[1:] or ["watch", "Cliff-v0", "sarsa", "q-learning"]))
