"""The files in format-N were written by the release that brought in format N. Never write them again."""

import json
import zipfile

import numpy as np
import pytest

import rl_agents as rl
from rl_agents.saving.classes import RECORDS, is_built_in
from rl_agents.saving.soundness import rules_of
from rl_agents.saving.storage import FORMAT
from tests.saving.specimens import ALL, HERE, contents, trained

KEPT = sorted(HERE.glob("format-*/*.npz"))


def test_every_specimen_is_kept_in_the_current_format():
    assert {file.stem for file in KEPT if file.parent.name == f"format-{FORMAT}"} == set(ALL)


@pytest.mark.parametrize("file", KEPT, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_kept_file_opens_whole_and_trains_on(file):
    env = ALL[file.stem][0]()
    agent = rl.load(file, env)
    held = contents(agent)
    assert attributes(held) == attributes(contents(trained(file.stem)[0]))
    with np.load(file) as members:
        arrays = {name: members[name] for name in members if not name.endswith(".json")}
        fields = json.loads(members["rl-course-agent.json"])["agent"]["fields"]
    for name, array in arrays.items():
        assert (array.dtype, array.shape, array.tobytes()) in held.values(), name
    for name, value in fields.items():
        assert isinstance(value, dict) or getattr(agent, name) == value
    rl.train(agent, env, steps=20, compiled=False)
    assert agent.steps == agent.visits.sum() == 60


def attributes(held):
    """Return the paths that do not depend on how a run went."""
    return {path for path in held if not any(key.isdigit() for key in path.split("."))}


@pytest.mark.parametrize("name", sorted(set(ALL) - {"own"}))
def test_the_schema_names_every_attribute(name):
    parts = [trained(name)[0]]
    for part in parts:
        assert set(vars(part)) == set(rules_of(type(part))), type(part)
        parts += [
            p for p in vars(part).values() if isinstance(p, (rl.Part, *RECORDS)) and is_built_in(type(p))
        ]


def test_numpy_reads_the_tables_without_pickle(path):
    agent, _ = trained("DynaQ")
    agent.save(path)
    assert zipfile.ZipFile(path).testzip() is None
    with np.load(path, allow_pickle=False) as members:
        np.testing.assert_array_equal(members["q"], agent.q)
        np.testing.assert_array_equal(members["model.rewards"], agent.model.rewards)


def test_equal_agents_give_equal_files(path, tmp_path):
    trained("SarsaLambda")[0].save(path)
    rl.load(path).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()
