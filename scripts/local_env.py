"""The checkout's own virtual environment, `.venv`, made on first use. It needs nothing but Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run_module(module: str, arguments: list[str], *, extra: str = "", folder: Path = Path()) -> int:
    """Run a module in `.venv`, once the project and its `extra` are installed there. Return the exit code."""
    try:
        _install(extra)
        return subprocess.call([PYTHON, "-m", module, *arguments], cwd=folder)
    except KeyboardInterrupt:
        return 130


def _install(extra: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"rl-course needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    stamp = VENV / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted and PYTHON.exists():
        return
    print(f"Installing into {VENV}. This happens once, and takes a minute or two.", flush=True)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    target = f".[{extra}]" if extra else "."
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT):
        sys.exit("The installation failed; pip's reason is above.")
    stamp.write_text(wanted)
