"""Every example in the manual runs, and every link in it leads somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import run_command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    """Return the name, if any, and the text of each fenced block."""
    pattern = rf"^```{language}(?: (\S+))?\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(text for _, text in blocks(page, "(?:sh|bash)"))
    return re.findall(r"^(?:rl-course|python scripts/start.py) ([^#\s].*)", lines, re.MULTILINE)


def case(page):
    uses_sb3 = re.search(
        "^from (stable_baselines3|sb3_contrib)", page.read_text(encoding="utf-8"), re.MULTILINE
    )
    return pytest.param(page, id=page.name, marks=[pytest.mark.torch] if uses_sb3 else [])


def pages(having):
    return pytest.mark.parametrize("page", [case(page) for page in filter(having, PAGES)])


@pytest.fixture
def desk(page, tmp_path, monkeypatch):
    """An empty folder with no screen, but for the files that the page says to save."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    for name, text in blocks(page, "text"):
        if name:
            Path(name).write_text(text, encoding="utf-8")


@pages(lambda page: blocks(page, "python"))
@pytest.mark.usefixtures("desk")
def test_the_python_examples_run(page):
    Path("examples.py").write_text("\n".join(text for _, text in blocks(page, "python")), encoding="utf-8")
    settings = os.environ | {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)}
    result = subprocess.run([sys.executable, "examples.py"], env=settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pages(commands)
@pytest.mark.usefixtures("desk")
def test_the_commands_run(page):
    for line in commands(page):
        # All the figures take minutes, and tests/figures makes each one.
        result = run_command(line.replace("figure all", "figure 3.2"))
        assert result.code == 0 or (line.startswith("play") and "no screen" in result.err), (line, result.err)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pages(None)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), (name, anchor)
