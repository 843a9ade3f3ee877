"""Groups of states, and a track's positions, from the file to the exports."""

import csv
import json

import numpy as np
import pytest

import hmmgui
from hmmgui.core import posterior
from hmmgui.data.segments import decode, segments_table, steps_table
from hmmgui.errors import InputError
from hmmgui.scenario.edits.structure import move_state, remove_states, rename_state
from hmmgui.scenario.file.reading import from_tree


def grouped(**keys):
    """Each letter has a state inside an island and one outside. Islands are rich in c."""
    inside, outside = [0.09, 0.81, 0.09, 0.01], [0.01, 0.09, 0.81, 0.09]
    tree = {
        "states": ["a+", "c+", "a-", "c-"],
        "start": [0.25] * 4,
        "transition": [inside, inside, outside, outside],
        "emission": {"family": "categorical", "symbols": ["a", "c"], "probabilities": [[1, 0], [0, 1]] * 2},
        "groups": {"island": ["a+", "c+"], "sea": ["a-", "c-"]},
        "sequences": [{"observations": list("aaacaaaccccaccccaaaa")}],
    }
    return from_tree(tree | keys)


def test_segments_are_runs_of_a_group():
    assert [row[:3] for row in segments_table(decode(grouped()))] == [["sea", 1, 7], ["island", 8, 16], ["sea", 17, 20]]
    assert segments_table(decode(grouped(groups={}))).length == 7


def test_a_groups_posterior_is_the_sum_of_its_states():
    scenario = grouped(groups={"island": ["a+", "c+"]})
    table, each = steps_table(decode(scenario)), posterior(scenario.model, scenario.sequences[0])[11]
    assert table.header[2:] == ["state", "group", "P(island)", "P(a-)", "P(c-)"]
    assert table.row(11)[2:4] == ["a+", "island"]
    assert table.row(11)[4:] == pytest.approx([each[0] + each[1], each[2], each[3]])


def test_groups_follow_their_states_into_the_file(tmp_path):
    scenario = remove_states(move_state(rename_state(grouped(), 0, "岛 a"), 0, 2), [3])
    hmmgui.save(scenario, tmp_path / "model.json")
    assert hmmgui.load(tmp_path / "model.json").groups == {"岛 a": "island", "c+": "island", "a-": "sea"}


@pytest.mark.parametrize(
    ("groups", "message"),
    [({"x": ["b+"]}, "“b\\+” is not a state"), ({"x": ["a+"], "y": ["a+"]}, "two groups"), ({"": ["a+"]}, "empty")],
)
def test_bad_groups_are_refused_by_name(groups, message):
    with pytest.raises(InputError, match=f"“groups”.*{message}"):
        grouped(groups=groups)


def test_the_commands_honour_groups(run, tmp_path):
    hmmgui.save(grouped(), file := tmp_path / "model.json")
    assert "sea 1–7, island 8–16, sea 17–20" in run("decode", file).stdout
    (decoded,) = json.loads(run("decode", file, "--json").stdout)["sequences"]
    assert (decoded["path"][6:8], decoded["groups"][6:8]) == (["a-", "c+"], ["sea", "island"])
    run("export", file, "--what", "segments", "--output", tmp_path / "out.csv")
    rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row[0] for row in rows] == ["group", "sea", "island", "sea"]


def test_silent_states_take_no_step_of_a_group(run, tmp_path):
    tree = {"states": ["in", "between", "out"], "start": [1, 0, 0], "transition": [[0.5, 0.5, 0], [0, 0, 1], [0, 0, 1]]}
    emission = {"family": "categorical", "symbols": ["a", "c"], "probabilities": [[1, 0], None, [0, 1]]}
    rest = {
        "silent": ["between"],
        "groups": {"later": ["between", "out"]},
        "sequences": [{"observations": list("aacc")}],
    }
    hmmgui.save(grouped(**tree, emission=emission, **rest), tmp_path / "model.json")
    assert "in 1–2, later 3–4" in run("decode", tmp_path / "model.json").stdout


def test_a_tracks_positions_are_saved_with_its_fit_and_exported_with_its_states(run, tmp_path):
    positions = np.random.default_rng(0).normal(size=(40, 2)).cumsum(axis=0).round(2)
    positions[20, 1] = np.nan
    np.savetxt(tmp_path / "track.csv", positions, "%.2f", ",", header="east,north", comments="")
    options = "--column", "east", "--column", "north", "--transform", "track", "--states", 1
    run("fit", tmp_path / "track.csv", *options, "--output", tmp_path / "model.json")
    np.testing.assert_array_equal(hmmgui.load(tmp_path / "model.json").sequences[0].coordinates, positions)
    run("export", tmp_path / "model.json", "--what", "states", "--output", tmp_path / "states.csv")
    exported = np.genfromtxt(tmp_path / "states.csv", delimiter=",", names=True, encoding="utf-8-sig")
    np.testing.assert_array_equal(np.column_stack([exported["east"], exported["north"]]), positions)
    assert run("read", tmp_path / "states.csv").stdout.startswith("Read “step”, “angle”: 1 sequence of 40 steps")


def test_positions_need_two_numbers_a_step():
    with pytest.raises(InputError, match="“coordinates”"):
        grouped(sequences=[{"observations": ["a", "c"], "coordinates": [[0, 0], [1]]}])
