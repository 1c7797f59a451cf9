"""The key numbers of a figure, and how far each may lie from its expected value."""

import math
from typing import Any, Literal, NamedTuple

SIGMAS = 4.0
"""Standard errors allowed. By chance alone, one number in 16,000 lies further out."""
PLOT_ACCURACY = 0.02
"""The share of its axis to which a published plot can be read."""


class KeyNumber(NamedTuple):
    label: str
    measured: float
    expected: float
    allowed: float
    """The largest difference that counts as agreement."""
    runs: int | None = None
    """How many runs `measured` rests on. None if it is computed exactly."""
    relation: Literal["=", ">"] = "="
    """With ">", the number stands for a claim: `measured` must exceed `expected`."""

    @property
    def agrees(self) -> bool:
        if self.relation == ">":
            return self.measured > self.expected
        return abs(self.measured - self.expected) <= self.allowed

    @property
    def wanted(self) -> str:
        """What would agree, such as "1.359 ± 0.07" or "above 0"."""
        if self.relation == ">":
            return f"above {self.expected:g}"
        return f"{self.expected:.7g} ± {self.allowed:.2g}"

    def __str__(self) -> str:
        runs = f", {runs_text(self.runs)}" if self.runs else ""
        verdict = "agrees" if self.agrees else "DISAGREES"
        return f"{self.label}: {self.measured:.7g} (expected {self.wanted}{runs}) {verdict}"


def runs_text(runs: int) -> str:
    return "1 run" if runs == 1 else f"{runs:,} runs"


def exact(
    label: str, measured: Any, expected: float, decimals: int = 6, runs: int | None = None
) -> KeyNumber:
    """Return a number that has no sampling error, beside one that is known to so many `decimals`."""
    return KeyNumber(label, float(measured), expected, 0.5 * 10**-decimals, runs)


def sampled(
    label: str,
    samples: Any,
    expected: float,
    *,
    error: float = 0.0,
    reference_runs: float = math.inf,
    slack: float = 0.0,
    spread: float | None = None,
    runs: int | None = None,
) -> KeyNumber:
    """Return the mean of an array of independent `samples`, one from each run unless `runs` says otherwise.

    If `expected` is itself a simulation, give its standard `error`, or else its `reference_runs`. `slack` is
    the accuracy to which it was read or rounded. `spread` is one sample's standard deviation, if known.
    """
    count, sigmas = len(samples), SIGMAS
    if spread is None:
        from scipy.special import ndtr, stdtrit

        # An estimated spread may be too small, and Student's t allows for that.
        spread, sigmas = samples.std(ddof=1), stdtrit(count - 1, ndtr(SIGMAS))
    ours, theirs = spread / math.sqrt(count), math.hypot(error, spread / math.sqrt(reference_runs))
    allowed = math.hypot(sigmas * ours, SIGMAS * theirs) + slack
    return KeyNumber(label, float(samples.mean()), expected, allowed, runs or count)


def share(label: str, samples: Any, expected: float, **details: Any) -> KeyNumber:
    """Return the mean of samples from 0 to 1, whose spread is at most that of a coin with the same mean."""
    return sampled(label, samples, expected, spread=math.sqrt(expected * (1 - expected)), **details)


def positive(label: str, samples: Any) -> KeyNumber:
    """Return the claim that a difference, sampled once in each run, is above 0 on average."""
    return KeyNumber(label, float(samples.mean()), 0.0, 0.0, len(samples), ">")
