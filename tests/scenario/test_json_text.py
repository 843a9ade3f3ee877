import pytest

import hmmgui
from hmmgui import InputError, limits
from hmmgui.paths import SCENARIOS
from hmmgui.scenario.file.reading import from_json


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"states": ["a", "b", ]}', "comma stands after the last"),
        ('{"states": ["a"],\n}', "comma stands after the last"),
        ('{\n// mine\n"states": []}', "line 2, column 1: JSON has no comments"),
        ('# mine\n{"states": []}', "no comments"),
        ('{"start": [1] /* sure */}', "no comments"),
        ('{"states"：["晴"]}', "Chinese punctuation"),
        ('{"states": ["晴"，"雨"]}', "Chinese punctuation"),
        ('{"states": [“晴”]}', "straight double quotes"),
        ("{'states': []}", "straight double quotes"),
        ('{"start": [1/3]}', "needs quotes"),
        ('{"start": [.5]}', "digit on each side"),
        ('{"start": [1., 0]}', "digit on each side"),
        ('{"partial": True}', "lower case"),
        ('{"states": [晴]}', "double quotes"),
        ('{"transition": [[1, 0]\n[0, 1]]}', "line 2, column 1: a comma"),
        ('{"start": [0.5 0.5]}', "a comma"),
        ('{"title": "mine\n}', "no closing quote"),
        ('{"start": [1]\n', "ends before"),
        ("```json\n{}\n```", "``` lines"),
        ("day,weather\n1,sun", "--data"),
    ],
)
def test_a_slip_of_typing_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        from_json(text)


def test_a_number_below_the_floats_is_not_taken_for_zero():
    text = '{"states": ["a", "b"], "start": [1, %s], "transition": [[1, 0e-400], [0, 1]]}'
    assert from_json(text % "1e-300").model.start[1] == 1e-300
    with pytest.raises(InputError, match="“b”: “1e-400” is too large or too small"):
        from_json(text % "1e-400")


def test_a_name_typed_in_full_width_letters_is_found():
    trip = hmmgui.load(SCENARIOS / "shanghai-trip.json")
    assert trip.series(["ｎｏ　ｓｈｏｐｐｉｎｇ"]) == trip.series(["no shopping"])


def test_too_many_entries_are_neither_parsed_nor_saved(monkeypatch, tmp_path):
    trip = hmmgui.load(SCENARIOS / "shanghai-trip.json")
    monkeypatch.setattr(limits.SCENARIO_ENTRIES, "most", 20)
    with pytest.raises(InputError, match="Too many numbers and names"):
        from_json("{" + "1," * 30)
    with pytest.raises(InputError, match="Too many numbers and names"):
        hmmgui.save(trip, tmp_path / "trip.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("states", [["a"], ["a", "a"], ["a", ""]])
def test_names_that_could_not_be_read_back_are_refused_at_once(states):
    with pytest.raises(InputError, match="2 different names in “states”"):
        hmmgui.Scenario.of(hmmgui.HMM([1, 0], [[1, 0], [0, 1]]), states)


def test_a_bare_model_can_be_saved(tmp_path):
    hmmgui.save(hmmgui.HMM([1], [[1]], hmmgui.Poisson([3])), tmp_path / "model.json")
    assert hmmgui.load(tmp_path / "model.json").model.emission.table.tolist() == [[3]]
