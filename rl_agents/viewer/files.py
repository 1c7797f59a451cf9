"""Writing pictures without ever replacing a user's file unasked."""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from rl_agents.files import write_atomically


def check_target(path: str | os.PathLike[str], overwrite: bool) -> Path:
    """Return the path to save to, or raise before any time is spent on the picture."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".png", ".gif"):
        raise ValueError(f"save must name a .png or a .gif file, got {os.fspath(path)!r}")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {target}: there is no folder {target.parent}")
    if target.exists() and not overwrite:
        raise FileExistsError(f"{target} exists already; choose another name, or ask to overwrite it")
    return target


def write_to(target: Path, content: bytes, overwrite: bool) -> Path:
    if overwrite:
        write_atomically(target, content)
    else:
        with target.open("xb") as file:
            file.write(content)
    return target.resolve()


def write_new(title: str, png: bytes) -> Path:
    """Write a PNG into the current folder, under the first free name such as cliff-v0-2.png."""
    stem = re.sub(r"\W+", "-", title.lower()).strip("-")
    for number in count(1):
        with suppress(FileExistsError):
            return write_to(Path(f"{stem}-{number}.png" if number > 1 else f"{stem}.png"), png, False)
    raise AssertionError
