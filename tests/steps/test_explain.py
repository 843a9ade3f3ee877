import json

import pytest

from hmmgui.paths import SCENARIOS
from hmmgui.steps.traces import TRACES

TRIP = SCENARIOS / "shanghai-trip.json"


@pytest.mark.parametrize("algorithm", TRACES)
def test_every_algorithm_prints_titled_steps(run, algorithm):
    printed = json.loads(run("explain", algorithm, TRIP, "--json").stdout)
    assert len(printed["steps"]) == printed["count"] > 1
    assert all(step["title"] and step["text"] for step in printed["steps"])


def test_the_text_follows_the_options(run):
    output = run("explain", "forward", TRIP, "--numbers", "ln", "--book", "durbin", "--from-step", 10).stdout
    assert "ln P(x) = " in output
    assert "= −2.308" in output
    assert "9. " not in output


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["forward", TRIP, "--sequence", 9], "no sequence 9"),
        (["forward", TRIP, "--from-step", 11], "from 1 to 10"),
        (["continuation", TRIP, "--then", "swimming"], "swimming"),
        (["sampling", TRIP, "--length", 60_000], "--to-step"),
    ],
)
def test_refusals_name_the_cause(run, words, cause):
    result = run("explain", *words)
    assert result.exit_code == 2
    assert cause in result.stderr
