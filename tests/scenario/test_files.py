import json
import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hmmgui
from hmmgui import InputError, limits
from hmmgui.paths import SCENARIOS
from hmmgui.scenario import Cell, Scenario, Series, Stop
from hmmgui.scenario.edits.structure import move_symbol, rename_symbol
from hmmgui.scenario.edits.values import drag_value
from hmmgui.scenario.examples import example
from hmmgui.scenario.file import schema
from hmmgui.scenario.file.reading import from_json, from_tree
from hmmgui.scenario.file.writing import to_json
from tests.families.samples import SAMPLES

TRIP = SCENARIOS / "shanghai-trip.json"


def trip(**changes):
    return json.loads(TRIP.read_text(encoding="utf-8")) | changes


@pytest.mark.parametrize("path", sorted(SCENARIOS.rglob("*.json")), ids=lambda path: path.stem)
def test_a_shipped_scenario_is_described_and_saves_unchanged(path):
    scenario = hmmgui.load(path)
    assert scenario.title and scenario.description
    assert from_json(to_json(scenario)) == scenario


def test_every_key_of_format_1_survives_opening_and_saving():
    path = Path(__file__).with_name("format-1.json")
    assert json.loads(to_json(hmmgui.load(path))) == json.loads(path.read_bytes()) | {"format": 2}


def test_every_key_of_format_2_survives_opening_and_saving():
    path = Path(__file__).with_name("format-2.json")
    assert json.loads(to_json(hmmgui.load(path))) == json.loads(path.read_bytes())
    first = path.with_name("format-1.json").read_text("utf-8")
    families = [*hmmgui.core.FAMILIES.values(), hmmgui.Likelihoods]
    holders = (schema.FileKeys, schema.VariableKeys, schema.SequenceKeys)
    keys = {about.alias or key for holder in holders for key, about in holder.model_fields.items()}
    keys |= {family.family for family in families} | {each.key for family in families for each in family.parameters}
    assert {key for key in keys if f'"{key}"' not in path.read_text("utf-8") + first} <= {"draft"}


def test_a_saved_file_has_one_row_a_line_and_keeps_fractions_and_scripts():
    text = to_json(from_tree(trip(states=["欢乐谷", "迪士尼", "外滩"])))
    assert '  "start": ["1/3", "1/3", "1/3"],' in text.splitlines()
    assert "    [0.1, 0.6, 0.3]," in text.splitlines()
    assert "外滩" in text


def test_a_loaded_sequence_goes_straight_into_the_core():
    scenario = hmmgui.load(TRIP)
    assert np.exp(hmmgui.log_likelihood(scenario.model, scenario.sequences[0])) == pytest.approx(0.0994416666)


@pytest.mark.parametrize("row", [[0.33] * 3, [0.333, 0.333, 0.333], [0.67, 0.17, 0.17], [0.9337, 0.0663, 1.5e-5]])
def test_a_row_off_by_its_rounding_is_scaled_with_a_notice(row):
    scenario = from_tree(trip(start=row))
    assert scenario.model.start == pytest.approx(np.array(row) / sum(row))
    assert "rounding" in scenario.review.notices[0].message


@pytest.mark.parametrize("row", [[0.3] * 3, [0.2, 0.6, 0.3], [0.333, 0.333, 0.33], ["1/3", "1/3", "32/100"], [0, 0, 0]])
def test_any_other_row_is_refused(row):
    with pytest.raises(InputError, match="start probabilities sum to"):
        from_tree(trip(start=row))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"transitionn": []}, ["transitionn", "Did you mean “transition”"]),
        ({"format": 3, "novelty": 1}, ["format 3"]),
        ({"transition": [[0.8, 0.1, 0.1], [0.05, 0.6, 0.4], [0.15, 0.3, 0.5]]}, ["Transpose"]),
        ({"transition": [[1, 0, 0], [0, 1], [0, 0, 1]]}, ["Disneyland", "2 entries"]),
        ({"transition": [[1, 0, 0], [0, 1, 0], [-0.1, 0.6, 0.5]]}, ["The Bund", "−0.1"]),
        ({"start": [1, 0, "1/0"]}, ["The Bund", "zero"]),
        ({"start": [1, 0, True]}, ["The Bund", "true"]),
        ({"start": [1, 0, float("nan")]}, ["The Bund", "not a number"]),
        ({"start": [1, 0, "1e999999999"]}, ["too large"]),
        ({"states": ["a", "b", "a"]}, ["“a” stands twice"]),
        ({"states": "abc"}, ["states", "list"]),
        ({"sequences": [{"observations": ["shopping", "rain"]}]}, ["Sequence 1", "rain", "position 2"]),
        ({"sequences": [{"observations": ["shopping"], "states": []}]}, ["states", "0 entries"]),
        ({"emission": {"family": "beta"}}, ["beta", "gaussian"]),
        (
            {"emission": {"family": "gaussian", "means": [0, 1, 2], "variances": [1, 0, 1]}, "sequences": []},
            ["Disneyland"],
        ),
        (
            {"emission": {"family": "poisson", "rates": [1, 2, 3]}, "sequences": [{"observations": [1, 2.5]}]},
            ["Sequence 1", "2.5"],
        ),
        ({"states": [str(k) for k in range(limits.STATES.most + 1)]}, ["Too many states"]),
    ],
)
def test_a_refusal_names_the_cause_and_the_place(changes, words):
    with pytest.raises(InputError) as refusal:
        from_tree(trip(**changes))
    assert [word for word in words if word not in str(refusal.value)] == []


@pytest.mark.parametrize("content", [b"", b"[1]", b"\xff\x00\xfe", b"[" * 100_000, b'{"a": 1, "a": 2}', b"1" * 9999])
def test_what_is_no_scenario_is_refused(content):
    with pytest.raises(InputError):
        from_json(content)


def test_a_file_as_people_save_it_gives_the_same_scenario():
    loose = trip()
    loose["emission"]["family"] = "Categorical"
    loose["sequences"][0]["observations"] = ["No  Shopping", " shopping", "SHOPPING"]
    assert from_json(json.dumps(loose, indent=1).replace("\n", "\r\n").encode("utf-8-sig")) == hmmgui.load(TRIP)


def test_an_unfinished_model_saves_as_a_draft_that_only_the_window_opens():
    scenario = example().load()
    draft = replace(scenario, start=scenario.start.with_entries({(0, 0): "0.9"}))
    assert from_json(to_json(draft), drafts=True) == draft
    with pytest.raises(InputError, match="sum to"):
        from_json(to_json(draft))


def test_a_stop_is_saved_as_its_difference_from_the_file():
    scenario = example().load()
    chain = replace(scenario, emission=None, variables=Scenario.variables, sequences=())
    taught = replace(scenario, lesson=(Stop("forward", "a", scenario), Stop("stationary", "b", chain, step=4)))
    stops = json.loads(to_json(taught))["lesson"]
    assert [stop.get("edit") for stop in stops] == [None, {"emission": None, "sequences": None}]
    assert from_json(to_json(taught)) == taught


def test_a_stop_shares_the_files_sequences_only_while_their_names_mean_the_same():
    scenario = example().load()
    dragged, reordered = drag_value(scenario, Cell("transition", 0, 1), 0.3), move_symbol(scenario, 0, 1)
    renamed = replace(rename_symbol(scenario, 0, "other"), sequences=scenario.sequences)
    taught = replace(scenario, lesson=tuple(Stop("forward", "", each) for each in (dragged, reordered, renamed)))
    assert ["sequences" in stop["edit"] for stop in json.loads(to_json(taught))["lesson"]] == [False, False, True]
    opened = from_json(to_json(taught))
    assert opened == taught
    assert [stop.scenario.sequences is opened.sequences for stop in opened.lesson] == [True, False, False]


@pytest.mark.parametrize("length", [2000, 2001, 25_000])
@pytest.mark.parametrize("width", [0, 1, 2])
def test_a_long_sequence_is_saved_whole_in_short_lines(tmp_path, length, width):
    parts = [hmmgui.Gaussian([0, 2], [1, 1])] * width or [hmmgui.Categorical([[0.5, 0.5], [0.1, 0.9]])]
    model = hmmgui.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], hmmgui.Independent(parts) if width > 1 else parts[0])
    drawn = hmmgui.sample(model, length, 0)
    scenario = replace(Scenario.of(model), sequences=(Series(drawn.observations, states=drawn.states),))
    hmmgui.save(scenario, tmp_path / "long.json")
    assert hmmgui.load(tmp_path / "long.json") == scenario
    assert max(line.count(",") for line in (tmp_path / "long.json").read_text().splitlines()) <= 2000


def mutate(tree, rng):
    junk = [
        None,
        True,
        -1,
        0.5,
        10**400,
        1e308,
        float("inf"),
        float("nan"),
        "",
        "x",
        "1/0",
        "\ud800",
        [],
        [[]],
        {},
        {"a": 1},
    ]
    while isinstance(tree, list | dict) and tree:
        parent, key = tree, rng.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
        tree = tree[key] if rng.random() < 0.75 else None
    if rng.random() < 0.2:
        del parent[key]
    else:
        parent[key] = rng.choice(junk)


def test_a_damaged_file_loads_or_is_refused_in_a_sentence():
    rng, loaded = random.Random(0), 0
    sources = [
        path.read_bytes()
        for path in (TRIP, *sorted(Path(__file__).parent.glob("format-?.json")), SCENARIOS / "nile.json")
    ]
    sources += [to_json(each.scenario()) for each in SAMPLES.values()]
    sources += [to_json(hmmgui.profile(["AC-G", "A-TG", "AC-G"]))]
    rounds = int(os.environ.get("HMMGUI_FUZZ", 600))
    for _round in range(rounds):
        tree = json.loads(rng.choice(sources))
        mutate(tree, rng)
        content = json.dumps(tree).encode()
        try:
            scenario = from_json(content if rng.random() < 0.9 else content[: rng.randrange(len(content))])
        except InputError as error:
            assert str(error).endswith((".", "?"))
        else:
            loaded += 1
            assert scenario.model.n_states == len(scenario.states)
            assert from_json(to_json(scenario).encode("utf-8", "backslashreplace")) == scenario
    assert 0 < loaded < rounds


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on file size")
def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    target = tmp_path / "work.json"
    target.write_text("old")
    script = (
        "import hmmgui, resource, sys; scenario = hmmgui.load(sys.argv[1]); save = hmmgui.save;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); save(scenario, sys.argv[2])"
    )
    done = subprocess.run([sys.executable, "-B", "-c", script, TRIP, target], capture_output=True, text=True)
    assert "work.json cannot be written" in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("work.json", "old")]


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_saving_follows_a_link_and_keeps_the_mode(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(0o600)
    link.symlink_to(real)
    hmmgui.save(example().load(), link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert hmmgui.load(real) == example().load()
