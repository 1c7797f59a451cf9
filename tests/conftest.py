"""The pinned torch has no build for Python 3.15, so there the tests that need it are skipped."""

import sys
from importlib.util import find_spec

import pytest

LACKS_TORCH = sys.version_info >= (3, 15) and find_spec("stable_baselines3") is None
collect_ignore_glob = ["frameworks/test_sb3*.py", "frameworks/test_examples.py"] if LACKS_TORCH else []


def pytest_runtest_setup(item):
    if LACKS_TORCH and item.get_closest_marker("torch"):
        pytest.skip("needs torch")
