"""A progress bar that short jobs never see, and do not pay for."""

import time
from typing import Any, Self

_QUIET_SECONDS = 1.0


class Progress:
    """Counts work done, and shows a bar on stderr once a second has passed."""

    def __init__(self, name: str, total: int, unit: str, wanted: bool, done: int = 0) -> None:
        self._name, self._total, self._unit, self._wanted, self._done = name, total, unit, wanted, done
        self._began = time.perf_counter()
        self._bar: Any = None

    def add(self, count: int) -> None:
        self._done += count
        if self._bar is not None:
            self._bar.update(count)
        elif self._wanted and self._done < self._total and time.perf_counter() - self._began > _QUIET_SECONDS:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self._name,
                initial=self._done,
                total=self._total,
                unit=f" {self._unit}",
                unit_scale=self._total >= 10_000,
                bar_format="{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}, {rate_noinv_fmt}]",
                leave=False,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()
