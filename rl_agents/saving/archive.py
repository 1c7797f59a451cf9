"""The container: an uncompressed .npz with a JSON document, whose last bytes are a SHA-256 of all before.

Every release must be able to tell what a file is, so this layer never changes with the format's version.
"""

import hashlib
import io
import json
import math
import os
import zipfile
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from rl_agents.files import write_atomically
from rl_agents.saving.errors import UnsoundError

Arrays: TypeAlias = dict[str, NDArray[Any]]
DOCUMENT = "rl-course-agent.json"
ARRAY_KINDS = "biufcSU"
# Where a zip file has the name of its first member.
_NAME_AT = 30
_CHECKSUM_LENGTH = 64


def write(path: str | os.PathLike[str], document: dict[str, Any], arrays: Arrays) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A bare ZipInfo has a fixed date, so that equal agents give equal files.
        archive.writestr(zipfile.ZipInfo(DOCUMENT), json.dumps(document, separators=(",", ":")))
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            member.file_size = array.nbytes
            with archive.open(member, "w") as file:
                npy.write_array(file, array, version=(1, 0), allow_pickle=False)
        archive.comment = bytes(_CHECKSUM_LENGTH)
    content = buffer.getbuffer()
    content[-_CHECKSUM_LENGTH:] = _checksum(content)
    write_atomically(path, bytes(content))


def read(path: str | os.PathLike[str]) -> tuple[dict[str, Any], Arrays]:
    """Return the document and the arrays, which take no more memory than the file has bytes."""
    with Path(path).expanduser().open("rb") as file:
        opening = file.read(_NAME_AT + len(DOCUMENT))
        if opening[_NAME_AT:] != DOCUMENT.encode():
            raise UnsoundError("it is not an agent saved by rl-course" if opening else "it is empty")
        content = opening + file.read()
    if content[-_CHECKSUM_LENGTH:] != _checksum(memoryview(content)):
        raise UnsoundError("it is damaged or cut short: its checksum does not match")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        compressed = any(member.compress_type != zipfile.ZIP_STORED for member in members)
        if compressed or sum(member.compress_size for member in members) > len(content):
            raise UnsoundError("it holds more than its size allows")
        arrays = {m.filename.removesuffix(".npy"): _array(m.filename, archive.read(m)) for m in members[1:]}
        return json.loads(archive.read(DOCUMENT)), arrays


def _checksum(content: memoryview) -> bytes:
    return hashlib.sha256(content[:-_CHECKSUM_LENGTH]).hexdigest().encode()


def _array(name: str, content: bytes) -> NDArray[Any]:
    file = io.BytesIO(content)
    npy.read_magic(file)
    shape, _, dtype = npy.read_array_header_1_0(file)
    # NumPy would allocate whatever the header asks for.
    if dtype.kind not in ARRAY_KINDS or math.prod(shape) * dtype.itemsize != len(content) - file.tell():
        raise UnsoundError(f"{name} does not hold the {dtype} array of shape {shape} that it declares")
    file.seek(0)
    array = npy.read_array(file, allow_pickle=False)
    if dtype.kind == "b" and array.view(np.uint8).max(initial=0) > 1:
        raise UnsoundError(f"{name} holds booleans that are neither true nor false")
    return array.astype(dtype.newbyteorder("="), copy=False)
