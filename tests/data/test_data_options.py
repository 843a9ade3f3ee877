import json

import pytest

from hmmgui.scenario.examples import example


def test_the_options_reach_the_reader(run, tmp_path):
    path = tmp_path / "flow.csv"
    path.write_bytes("站;甲;乙\nA;1100;1\nB;850;2\nA;1050;3\n".encode("gb18030"))
    words = ["decode", example("nile").path, "--data", path, "--encoding", "gb18030", "--json"]
    refused = run(*words)
    assert refused.exit_code == 2 and "--column" in refused.stderr
    decoded = json.loads(run(*words, "--column", "甲", "--sequence-column", "1").stdout)
    assert [len(sequence["path"]) for sequence in decoded["sequences"]] == [2, 1]


def test_a_true_state_that_the_model_lacks_counts_as_wrong(run, tmp_path):
    path = tmp_path / "flow.csv"
    path.write_text("state,x\nHigh flow,1100\nFlood,1150\n")
    result = json.loads(run("evaluate", example("nile").path, "--data", path, "--json").stdout)
    assert result["accuracy"] == pytest.approx(0.5)
