"""Naming figures, and writing them without loss."""

import pytest
from PIL import Image

from rl_agents.figures import UnknownFigureError, gridworld, reproduce, save_figures


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_file_of_the_users_is_kept_and_a_repeat_adds_nothing(tmp_path):
    (tmp_path / "3.2.png").write_bytes(b"my notes")
    (tmp_path / "3.2-2.png").mkdir()
    for _ in range(2):
        (saved,) = save_figures("3.2", tmp_path)
        assert saved.path == tmp_path / "3.2-3.png"
    assert (tmp_path / "3.2.png").read_bytes() == b"my notes"
    assert len(list(tmp_path.iterdir())) == 3


def test_overwrite_replaces_it(tmp_path):
    (tmp_path / "3.2.png").write_bytes(b"my notes")
    (saved,) = save_figures("3.2", tmp_path, overwrite=True)
    assert contents(tmp_path) == {"3.2.png": reproduce("3.2").image()}
    with Image.open(saved.path) as image:
        assert image.size == (1800, 1000)


def test_save_goes_by_the_suffix_and_refuses_to_replace_a_file(tmp_path):
    result, path = reproduce("Figure 3.2"), tmp_path / "slide.pdf"
    path.write_bytes(b"my slide")
    with pytest.raises(FileExistsError, match=r"slide\.pdf exists already"):
        result.save(path)
    with pytest.raises(ValueError, match="'docx' is not supported"):
        result.save(tmp_path / "slide.docx")
    assert contents(tmp_path) == {"slide.pdf": b"my slide"}
    result.save(path, overwrite=True)
    assert path.read_bytes().startswith(b"%PDF")


def test_worker_processes_make_the_same_figures(tmp_path):
    names = ["3.2", "4.3", "3.5", "figure 3.2"]
    one, two = (
        {saved.name: saved.numbers for saved in save_figures(names, tmp_path / str(workers), workers=workers)}
        for workers in (1, 2)
    )
    assert sorted(one) == ["3.2", "3.5", "4.3"]
    assert one == two
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_a_wrong_number_is_reported_and_the_figure_is_still_written(tmp_path, monkeypatch):
    monkeypatch.setattr(gridworld, "RANDOM_VALUES", [[3.4, 8.8, 4.4, 5.3, 1.5], *gridworld.RANDOM_VALUES[1:]])
    (saved,) = save_figures("3.2", tmp_path)
    assert [number.agrees for number in saved.numbers] == [True, False]
    assert not saved.agrees
    assert saved.path.is_file()


@pytest.mark.parametrize(
    ("names", "options", "error", "message"),
    [
        (["3.2", "6.6"], {}, UnknownFigureError, r"did you mean example-6\.6"),
        ("../notes", {}, UnknownFigureError, "choose from maze"),
        ("2.2", {"runs": 1}, ValueError, "runs"),
        ("2.2", {"runs": 10**6}, ValueError, "runs"),
        ("2.2", {"seed": -1}, ValueError, "seed"),
        ("all", {"workers": 0}, ValueError, "workers"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, names, options, error, message):
    with pytest.raises(error, match=message):
        save_figures(names, tmp_path / "new", **options)
    assert contents(tmp_path) == {}


def test_the_folder_cannot_be_a_file(tmp_path):
    (tmp_path / "slides").write_bytes(b"mine")
    with pytest.raises(NotADirectoryError, match="slides is a file"):
        save_figures("3.2", tmp_path / "slides")
