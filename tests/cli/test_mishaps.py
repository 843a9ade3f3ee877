"""Odd models, odd files and odd places to write to."""

import json
import math
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from hmmgui import limits
from hmmgui.paths import SCENARIOS

TRIP = SCENARIOS / "shanghai-trip.json"
STUCK = {"states": ["a", "b"], "start": [1, 0], "transition": [[1, 0], [0, 1]]}


@pytest.fixture
def file(tmp_path):
    def written(*sequences, **keys):
        path = tmp_path / "model.json"
        path.write_text(json.dumps(STUCK | keys | {"sequences": [{"observations": each} for each in sequences]}))
        return path

    return written


def coin(*symbols):
    return {"family": "categorical", "symbols": symbols, "probabilities": [[0.25, 0.75], [0.5, 0.5]]}


@pytest.mark.parametrize("words", [["decode"], ["table", "filtered"], ["table", "posterior"], ["forecast"]])
def test_a_refusal_counts_time_as_the_reader_does(run, file, words):
    result = run(*words, file(["a"], ["a", "b"]), "--first-time", 0)
    assert "Sequence 2" in result.stderr and "“b” at t = 1" in result.stderr


def test_a_long_table_is_strict_json_with_all_its_digits(run, file):
    model = file(["y"] * 12_000, emission=coin("x", "y"))
    values = json.loads(run("table", "alpha", model, "--json").stdout, parse_float=Decimal)["sequences"][0]["values"]
    assert len(values) == 12_000 and values[-1][1] == 0
    assert abs(values[2999][0] / Decimal("0.75") ** 3000 - 1) < 1e-10
    logs = json.loads(run("table", "alpha", model, "--log", "--json").stdout)["sequences"][0]["values"]
    assert logs[-1] == [pytest.approx(12_000 * math.log(0.75)), None]


def test_a_total_beyond_the_floats_is_no_crash(run, file):
    model = file(*[[12_000]] * 4, emission={"family": "gaussian", "means": [0, 0], "variances": [1e-300, 1]})
    assert json.loads(run("score", model, "--json").stdout)["log_likelihood"] is None


@pytest.mark.parametrize(("symbols", "length"), [(("x", "y"), 1), (("Na", "?"), 4), (("a;b", "a;c"), 2)])
def test_a_sample_reads_back_however_short_or_named(run, file, tmp_path, symbols, length):
    model, table = file(emission=coin(*symbols)), tmp_path / "drawn.csv"
    drawn = run("sample", model, "--length", length, "--count", 3, "--output", table, "--json").stdout
    expected = [
        math.prod(0.25 if name == symbols[0] else 0.75 for name in each["observations"])
        for each in json.loads(drawn)["sequences"]
    ]
    scored = json.loads(run("score", model, "--data", table, "--json").stdout)["sequences"]
    assert [each["probability"] for each in scored] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[["x", "y"], ["y"]]', [0.1875, 0.75]),
        (json.dumps([["x", "y"], ["y", None]], indent=1), [0.1875, 0.75]),
        ("[[x y]\n [y y]]", [0.1875, 0.5625]),
        ('[["x"], ["y"]]', [0.1875]),
        (json.dumps([["x"], ["y"]], indent=1), [0.1875]),
        ('{"observations": ["x", "y"]}', [0.1875]),
        ('{"sequences": [{"observations": ["x"]}, {"observations": ["y"]}]}', [0.25, 0.75]),
    ],
)
def test_data_as_a_script_dumps_it(run, file, tmp_path, text, expected):
    (tmp_path / "data.json").write_text(text)
    scored = json.loads(run("score", file(emission=coin("x", "y")), "--data", tmp_path / "data.json", "--json").stdout)
    assert [each["probability"] for each in scored["sequences"]] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"), [("[[x, y], x, [y]]", "“x” stands outside"), ("[[x, y],\n[y, z]]", "Line 2")]
)
def test_a_slip_among_inner_lists_is_not_passed_over(run, file, tmp_path, text, cause):
    (tmp_path / "data.txt").write_text(text)
    assert cause in run("score", file(emission=coin("x", "y")), "--data", tmp_path / "data.txt").stderr


@pytest.mark.parametrize("symbols", [("x", "y"), ("no sun", "sun")])
def test_a_long_list_is_counted_before_it_is_read(run, file, tmp_path, monkeypatch, symbols):
    monkeypatch.setattr(limits.OBSERVATIONS, "most", 10)
    data, model = tmp_path / "data.txt", file(emission=coin(*symbols))
    data.write_text(", ".join([symbols[0]] * 10))
    assert run("score", model, "--data", data).exit_code == 0
    monkeypatch.delattr("hmmgui.data.readers.lists.parse_series")
    data.write_text(", ".join([symbols[0]] * 12))
    assert "Too many observations" in run("score", model, "--data", data).stderr


def test_half_a_character_in_a_name_does_not_stop_an_export(run, file, tmp_path):
    run("export", file(states=["a\ud800", "b"]), "--what", "start", "--output", tmp_path / "start.csv")
    assert "a?,1" in (tmp_path / "start.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("words", [["table", "alpha"], ["forecast", "--steps", 2]])
def test_the_limit_on_cells_is_for_all_sequences_together(run, file, monkeypatch, words):
    monkeypatch.setattr(limits.TRELLIS_CELLS, "most", 10)
    assert "12, and the limit is 10" in run(*words, file(*[["a", "a"]] * 3)).stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_printing_to_a_full_disk_says_so():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([sys.executable, "-m", "hmmgui", "score", TRIP], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and done.stderr.startswith(b"hmmgui: The output cannot be written")
