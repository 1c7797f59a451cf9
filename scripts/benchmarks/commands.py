"""The `rl-course` command, as whole processes with compiled code cached."""

import sys
from collections.abc import Iterator

from benchmarks.timing import Row, process_seconds

GOALS = {
    "--help": 0.5,
    "list": None,
    "solve Cliff-v0": None,
    "solve CarRental-v0": None,
    "train Cliff-v0 q-learning": None,
    "compare Cliff-v0 sarsa q-learning --runs 100": None,
}


def measure() -> Iterator[Row]:
    for line, target in GOALS.items():
        seconds = min(
            process_seconds([sys.executable, "-m", "rl_agents.cli", *line.split()]) for _ in range(4)
        )
        yield Row(f"`rl-course {line}`", seconds, "s", target=target)
