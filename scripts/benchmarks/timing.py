"""What the sections share: how to time, and what to report."""

import subprocess
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Row(NamedTuple):
    """One figure. Beside a peer, `target` is the least ratio; alone, it is the bound on the figure itself."""

    work: str
    ours: float
    unit: str
    peer_name: str = ""
    peer: float | None = None
    target: float | None = None

    @property
    def higher_is_better(self) -> bool:
        return self.unit.endswith("/s")

    @property
    def ratio(self) -> float | None:
        if self.peer is None:
            return None
        return self.ours / self.peer if self.higher_is_better else self.peer / self.ours

    @property
    def met(self) -> bool:
        if self.target is None:
            return True
        if self.ratio is not None:
            return self.ratio >= self.target
        return self.ours >= self.target if self.higher_is_better else self.ours <= self.target


def best_times(*jobs: Callable[[], object], repeats: int = 5, in_a_row: int = 1) -> list[float]:
    """Return each job's best time in seconds. After one warm-up they take turns, so noise hits all alike.

    A turn is `in_a_row` calls, for a peer whose threads are still busy just after it has returned.
    """
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, seconds in zip(jobs, times, strict=True):
            for _ in range(in_a_row):
                began = time.perf_counter()
                job()
                seconds.append(time.perf_counter() - began)
    return [min(seconds[1:]) for seconds in times]


def process_seconds(command: Sequence[str], **options: object) -> float:
    """Return the wall time of one whole process."""
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, **options)  # type: ignore[call-overload]
    return time.perf_counter() - began
