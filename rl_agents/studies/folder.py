"""A study's finished runs on disk: `study.json`, and one .npz file for each job."""

import io
import json
import os
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from rl_agents.files import write_atomically
from rl_agents.studies.identity import differences
from rl_agents.studies.jobs import Record
from rl_agents.studies.plan import Task

FORMAT = 1


class FolderError(ValueError):
    """A folder holds something other than this study."""


class Folder:
    """Opens the folder of the study with this `description`, or starts it. It never overwrites another's."""

    def __init__(self, path: str | os.PathLike[str], description: dict[str, Any]) -> None:
        self.path = Path(path).expanduser()
        if self.path.exists() and not self.path.is_dir():
            raise FolderError(f"{self.path} is a file, not a folder")
        self.path.mkdir(parents=True, exist_ok=True)
        manifest = self.path / "study.json"
        if manifest.exists():
            self._check(manifest, description)
        elif any(not entry.name.startswith(".") for entry in self.path.iterdir()):
            raise FolderError(f"{self.path} holds other files and no study; choose a new or empty folder")
        else:
            write_atomically(manifest, json.dumps({"format": FORMAT, **description}, indent=1).encode())

    def _check(self, manifest: Path, description: dict[str, Any]) -> None:
        try:
            found = dict(json.loads(manifest.read_bytes()))
            version = int(found["format"])
            if version <= FORMAT and not description.keys() <= found.keys():
                raise KeyError
        except (ValueError, TypeError, KeyError) as error:
            raise FolderError(f"{manifest} is damaged, so it is not known which study this is") from error
        if version > FORMAT:
            raise FolderError(f"{self.path} has format {version}, newer than {FORMAT}; upgrade rl-course")
        if differing := differences(found, description):
            raise FolderError(
                f"{self.path} holds a different study (it differs in {'; '.join(differing)}); "
                "choose another folder"
            )

    def write(self, records: dict[Task, Record]) -> None:
        if not records:
            return
        arrays: dict[str, Any] = {"tasks": np.array(list(records))}
        names = list(next(iter(records.values())))
        arrays["measures"] = np.array(names)
        arrays["sizes"] = np.array([[len(record[name]) for record in records.values()] for name in names])
        for index, name in enumerate(names):
            arrays[f"values_{index}"] = np.concatenate([record[name] for record in records.values()])
        content = io.BytesIO()
        np.savez(content, **arrays)
        run, variant = next(iter(records))
        write_atomically(self.path / f"runs-{run}-{variant}.npz", content.getvalue())

    def read(self) -> dict[Task, Record]:
        records: dict[Task, Record] = {}
        for path in self.path.glob("runs-*.npz"):
            try:
                records |= _read_job(path)
            except (ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error):
                warnings.warn(f"{path} is damaged, so its runs are done again", stacklevel=3)
                path.rename(path.with_suffix(".damaged"))
        return records


def _read_job(path: Path) -> dict[Task, Record]:
    with np.load(io.BytesIO(path.read_bytes())) as arrays:
        records: dict[Task, Record] = {Task(*task): {} for task in arrays["tasks"].tolist()}
        for index, (name, sizes) in enumerate(zip(arrays["measures"].tolist(), arrays["sizes"], strict=True)):
            pieces = np.split(arrays[f"values_{index}"], sizes.cumsum()[:-1])
            for record, piece in zip(records.values(), pieces, strict=True):
                record[name] = piece
    return records
