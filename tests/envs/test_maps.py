"""The map reader, on maps as people type and save them."""

import re

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_envs import MapError, maps
from rl_envs.maps import read_map

CLEAN = "S.#\n.CG"
CELLS = [[2, 0, 1], [0, 5, 3]]
fuzz = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "S.#\r\n.CG\r\n",
        "S.#\r.CG\r",
        "S.#\r\r\n.CG\r\r\n",
        "\ufeffS.#\n.CG\n",
        "\n  \n    S.#  \n    .CG\t\n\n",
        "S.#\n        .CG\n    ",
        "s.#\n.cg",
        "S . #\n. C G",
        "S\t.\t#\n.\tC\tG",
        "\xa0S.#\n\xa0.CG",
    ],
)
def test_untidy_maps_read_like_clean_ones(text, tmp_path):
    file = tmp_path / "my map.txt"
    file.write_bytes(text.encode())
    for source in (text, file, str(file)):
        assert read_map(source).cells.tolist() == CELLS


def test_rows_can_come_as_any_list():
    for rows in (["S.#", ".CG"], ("S.#\n", ".CG\n"), np.array(["S.#", ".CG"])):
        assert read_map(rows).cells.tolist() == CELLS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n  S..\n  .x.\n", "line 4, column 4: unknown symbol 'x'"),
        ("\ufeffSß.\n...", "line 1, column 2: unknown symbol 'ß'"),
        ("S . .\r\n. . ?", "line 2, column 5: unknown symbol '?'"),
        ("S..\n  ..\n..G", "line 2, column 5: this row has 2 cells, but line 1 has 3"),
        ("S...\n...\n..G", "line 1, column 4: this row has 4 cells, but line 2 has 3"),
        ("\n ...\n ..G", "line 2, column 2 to line 3, column 4: there is no start; mark one with S"),
        ("S..\n.E.\n...", "line 2, column 2: an exit must be on the border"),
        ("#S #\n# G#", "line 1, column 3: a space is not a cell"),
        ("S.G\n\nS.G", "line 2, column 1: there is a blank line inside"),
        (" \n ", "line 1, column 1: there are no cells"),
        ("", "there are no cells"),
    ],
)
def test_errors_point_into_the_users_own_text(text, message):
    with pytest.raises(MapError, match=re.escape(message)):
        read_map(text)


def test_errors_about_a_file_name_it(tmp_path):
    file = tmp_path / "map.txt"
    with pytest.raises(MapError, match=r"cannot read the map .*map\.txt"):
        read_map(file)
    with pytest.raises(MapError, match="cannot read the map"):
        read_map(tmp_path)
    file.write_text("S.\n.")
    with pytest.raises(MapError, match=r"map\.txt, line 2, column 2"):
        read_map(file)
    file.write_text(CLEAN, encoding="utf-16")
    with pytest.raises(MapError, match="save the map as plain text in UTF-8"):
        read_map(file)


@pytest.mark.parametrize(
    ("env_id", "arguments", "message"),
    [
        ("Maze-v0", {"layout": "maps/homework.txt"}, "'maps/homework.txt' is not a file or a map"),
        ("Maze-v0", {"layout": "egg.c"}, r"'egg.c' \(not a file\).*no start"),
        ("Gridworld-v0", {"layout": "dina"}, "a preset .*did you mean 'dyna'"),
        ("Racetrack-v0", {"track": "rihgt"}, "did you mean 'right'"),
    ],
)
def test_a_mistyped_name_is_not_taken_for_a_map(env_id, arguments, message):
    with pytest.raises(MapError, match=message):
        gym.make(env_id, **arguments)


@pytest.mark.parametrize("source", [None, 3, b"SG", [[0, 1]], {"S": 1}, np.array("SG")])
def test_other_types_are_refused(source):
    with pytest.raises(TypeError, match="a map must be text"):
        read_map(source)


def test_an_oversized_file_is_refused_not_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(maps, "MAX_CHARACTERS", 5)
    (tmp_path / "map.txt").write_text("SG\n..\n..\n")
    with pytest.raises(MapError, match="past the limit of 5 characters"):
        read_map(tmp_path / "map.txt")


@fuzz
@given(st.text("S.#GCEPsx \t\r\n\ufeff\x00\x0cß", max_size=20) | st.text(max_size=10))
def test_any_text_gives_its_own_cells_or_an_error_with_a_place(text):
    try:
        grid = read_map(text + "\n")
    except MapError as error:
        place = re.search(r"line (\d+), column (\d+)", str(error))
        line = re.split(r"\r*\n|\r", text + "\n")[int(place[1]) - 1]
        assert 1 <= int(place[2]) <= len(line) + 1
    else:
        assert "".join(grid.symbols.ravel()) == "".join(text.removeprefix("\ufeff").upper().split())


@fuzz
@given(st.integers(1, 4), st.text("..#GCPS", min_size=15, max_size=15), st.sampled_from([0, 0.3, 1]))
def test_any_valid_map_gives_a_model_that_stays_off_walls_and_cliffs(width, symbols, slip):
    rows = [("S" + symbols)[start : start + width] for start in range(0, 4 * width, width)]
    model = gym.make("Gridworld-v0", layout=rows, slip=slip).unwrapped.model
    text = "".join(rows)
    for state in np.flatnonzero(~model.terminal):
        for _, next_state, _, ended in (outcome for row in model.P[state].values() for outcome in row):
            assert text[next_state] not in "#C"
            assert ended == (text[next_state] in "GP")
