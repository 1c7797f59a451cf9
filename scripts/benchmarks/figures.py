"""`rl-course figure`, as whole processes."""

import os
import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, process_seconds


def seconds(name: str, cache: str) -> float:
    """Time one command with this folder of compiled code. It raises if a key number disagrees."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "rl_agents.cli", "figure", name, "--out", folder]
        return process_seconds(command, env=os.environ | {"NUMBA_CACHE_DIR": cache})


def measure() -> Iterator[Row]:
    for name in ("2.2", "example-6.6"):
        with TemporaryDirectory() as cache:
            yield Row(f"`figure {name}`, first time: it compiles", seconds(name, cache), "s", target=5)
            yield Row(f"`figure {name}`, again", min(seconds(name, cache) for _ in range(3)), "s", target=5)
    with TemporaryDirectory() as cache:
        yield Row("`figure all`, first time", seconds("all", cache), "s", target=180)
