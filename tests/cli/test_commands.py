import json
import os
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest

import hmmgui
from hmmgui.paths import SCENARIOS

TRIP = SCENARIOS / "shanghai-trip.json"


def process(*words, **environment):
    return subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, encoding="utf-8", env=os.environ | environment
    )


def agrees(got, want, check):
    if isinstance(want, list):
        return len(got) == len(want) and all(agrees(g, w, check) for g, w in zip(got, want, strict=True))
    if type(want) in (int, float):
        return abs(got - want) <= check.get("within", check.get("relative", 1e-9) * abs(want))
    return got == want


@pytest.mark.parametrize("folder", ["examples", "published", "hard"])
def test_the_shared_cases(run, shared, tmp_path, folder):
    for path in sorted((shared / "cases" / folder).glob("*.json")):
        case, file = json.loads(path.read_bytes()), tmp_path / "case.json"
        file.write_text(json.dumps(case["scenario"]))
        for check in case["checks"]:
            result = run(*check["run"], file, "--json")
            if "refused_naming" in check:
                assert result.exit_code == 2 and all(
                    word.lower() in result.stderr.lower() for word in check["refused_naming"]
                )
                continue
            got = json.loads(result.stdout)
            for key in check["at"].split("."):
                got = got[int(key) if isinstance(got, list) else key]
            if check.get("never_falls"):
                assert np.diff(got).min() > -1e-8
            else:
                assert any(agrees(got, want, check) for want in check.get("one_of") or [check["is"]]), (
                    path.name,
                    check,
                )


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["score"], "Three days: P(O) = 0.0994417"),
        (["score", "--path", "The Bund,Disneyland,Disneyland"], "P(O, Q) = 0.03584"),
        (["decode"], "The Bund, Disneyland, Disneyland"),
        (["table", "alpha"], "0.118667"),
        (["table", "delta", "--log", "--first-time", "0"], "0  no shopping  −1.20397"),
        (["forecast", "--steps", "2"], "0.543576"),
        (["chain"], "recurrent  1       5          0.333333"),
    ],
)
def test_readable_output(run, words, expected):
    assert expected in run(*words, TRIP).stdout


def test_json_writes_out_a_probability_below_the_smallest_float(run, tmp_path):
    run("sample", TRIP, "--length", 3000, "--seed", 1, "--output", tmp_path / "long.json")
    entry = json.loads(run("score", tmp_path / "long.json", "--json").stdout, parse_float=Decimal)["sequences"][0]
    assert entry["log_likelihood"] < -1000
    assert float(entry["probability"].ln()) == pytest.approx(float(entry["log_likelihood"]))


@pytest.mark.parametrize("name", ["drawn.json", "drawn.csv", "drawn.tsv"])
def test_a_seeded_sample_repeats_and_reads_back(run, tmp_path, name):
    words = ["sample", TRIP, "--length", 20, "--count", 3, "--seed", 7]
    drawn = json.loads(run(*words, "--json").stdout)["sequences"]
    run(*words, "--output", tmp_path / name)
    scenario = hmmgui.load(TRIP)
    expected = [hmmgui.log_likelihood(scenario.model, scenario.series(each["observations"])) for each in drawn]
    scored = json.loads(run("score", TRIP, "--data", tmp_path / name, "--json").stdout)["sequences"]
    assert [each["log_likelihood"] for each in scored] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["score", "absent.json"], "absent.json"),
        (["absent.json"], "absent.json"),
        (["scroe", TRIP], "scroe"),
        (["score", TRIP, "--path", "Disneyland,Paris,The Bund"], "Paris"),
        (["score", TRIP, "--path", "Disneyland"], "observations number 3, 10"),
        (["score", TRIP, "--column", "x"], "--data"),
        (["sample", TRIP, "--length", 10**12], "Too many"),
        (["forecast", TRIP, "--steps", 10**12], "Too many"),
        (["sample", TRIP, "--length", 1, "--output", "absent/out.json"], "cannot be written"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(run, words, expected):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert expected in result.stderr


def test_a_classroom_command_imports_neither_qt_nor_numba():
    done = process("-X", "importtime", "-m", "hmmgui", "decode", TRIP)
    assert "The Bund" in done.stdout
    assert "PySide6" not in done.stderr and "numba" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("platform", ["", "xcb"])
def test_with_no_display_it_says_what_to_do(platform):
    done = process("-m", "hmmgui", DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM=platform)
    assert done.returncode == 2
    assert "no display" in done.stderr and "Traceback" not in done.stderr
