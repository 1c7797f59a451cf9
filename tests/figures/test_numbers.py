"""What counts as agreement."""

import math

import numpy as np
import pytest
from scipy import stats

from rl_agents.figures.numbers import exact, positive, sampled, share

SAMPLES = np.random.default_rng(0).normal(3, 2, 400)


@pytest.mark.parametrize(("measured", "agrees"), [(8.78934, True), (8.78936, False), (8.78924, False)])
def test_an_exact_number_must_round_to_the_published_one(measured, agrees):
    number = exact("v(A)", measured, 8.7893, decimals=4)
    assert number.agrees is agrees
    assert str(number) == f"v(A): {measured} (expected 8.7893 ± 5e-05) {'agrees' if agrees else 'DISAGREES'}"


@pytest.mark.parametrize("runs", [2, 10, 400])
def test_a_mean_is_allowed_students_interval_at_four_sigma(runs):
    samples = SAMPLES[:runs]
    low, high = stats.ttest_1samp(samples, 0).confidence_interval(1 - 2 * stats.norm.sf(4))
    step = 1e-4 * (high - low)
    verdicts = [
        sampled("", samples, value).agrees for value in (low - step, low + step, high - step, high + step)
    ]
    assert verdicts == [False, True, True, False]


@pytest.mark.parametrize(
    ("reference", "allowed"),
    [({}, 0.3), ({"error": 0.1}, 0.5), ({"reference_runs": 225}, 0.5), ({"error": 0.1, "slack": 0.2}, 0.7)],
)
def test_the_references_own_error_adds_to_the_tolerance(reference, allowed):
    assert sampled("", SAMPLES, 3, spread=1.5, **reference).allowed == pytest.approx(allowed)


def test_a_share_has_the_spread_of_a_coin_even_if_all_runs_are_alike():
    number = share("", np.zeros(100), 0.1)
    assert number.allowed == pytest.approx(4 * stats.binom(100, 0.1).std() / 100)
    assert number.agrees
    assert not share("", np.zeros(400), 0.1).agrees


@pytest.mark.parametrize(("samples", "agrees"), [([3, -1], True), ([1, -1], False), ([1, -3], False)])
def test_a_claim_needs_a_mean_above_zero(samples, agrees):
    number = positive("Saved", np.array(samples))
    assert (number.agrees, number.wanted) == (agrees, "above 0")


def test_nan_never_agrees():
    samples = np.array([1, math.nan])
    assert not any(
        each.agrees for each in (exact("", math.nan, 1), sampled("", samples, 1), positive("", samples))
    )
