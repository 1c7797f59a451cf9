import json

import pytest

from tests.support import run_command


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder, with no screen."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return run_command


@pytest.fixture
def ask(run):
    """Run a command line with --json, and return what it prints."""

    def read(line):
        result = run(f"{line} --json")
        assert result.code == 0, result.err
        return json.loads(result.out, parse_constant=pytest.fail)

    return read
