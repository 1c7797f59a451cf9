"""Slow work, kept off the thread that draws."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

# Each time NumPy or pygame lets go of the GIL, a busy thread keeps it this long.
_SWITCH_SECONDS = 1e-4


class Background:
    """Runs jobs in turn on one thread for each kind, or at once if nobody is waiting for frames."""

    def __init__(self, threaded: bool) -> None:
        self.threaded = threaded
        self._pools: dict[str, ThreadPoolExecutor] = {}
        self._switch_seconds = sys.getswitchinterval()

    def submit(self, kind: str, job: Callable[[], Any]) -> Future[Any]:
        if not self.threaded:
            done: Future[Any] = Future()
            done.set_result(job())
            return done
        if kind not in self._pools:
            self._pools[kind] = ThreadPoolExecutor(1, f"rl-course-{kind}")
            sys.setswitchinterval(_SWITCH_SECONDS)
        return self._pools[kind].submit(job)

    def close(self) -> None:
        """Drop the jobs that have not begun. Those under way only read, and end by themselves."""
        for pool in self._pools.values():
            pool.shutdown(wait=False, cancel_futures=True)
        sys.setswitchinterval(self._switch_seconds)
