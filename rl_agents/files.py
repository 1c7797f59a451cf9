"""Writing files so that neither a crash nor a name in use costs the user one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


def check_target(path: str | os.PathLike[str], *suffixes: str, overwrite: bool = True) -> Path:
    """Return where `path` leads, or raise if it should not be written. Call it before a long job too."""
    target = Path(path).expanduser().resolve()
    if suffixes and Path(path).suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {path}: the name must end in {' or '.join(suffixes)}")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: the folder {target.parent} is read-only")
    if target.exists() and not overwrite:
        raise FileExistsError(f"{path} exists already; choose another name, or ask to overwrite it")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write to, which takes the place of `path` if no error occurs."""
    target = check_target(path)
    temporary = target.with_name(f".{secrets.token_hex(8)}{target.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def holds_other_than(content: bytes, path: Path) -> bool:
    return os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content)


def write_beside(path: Path, content: bytes, *, overwrite: bool = False) -> Path:
    """Write to `path`, or if a different file has that name, to the first free one like name-2.png."""
    target, numbers = path, count(2)
    while not overwrite and holds_other_than(content, target):
        target = path.with_stem(f"{path.stem}-{next(numbers)}")
    write_atomically(target, content)
    return target
