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


def test_every_command_says_what_it_read(run, tmp_path):
    (path := tmp_path / "flow.csv").write_text("year,flow\n1873,963\n1872,1160\n1871,1120\n")
    line = "Read “flow”: 1 sequence of 3 steps; turned round, oldest first by “year”.\n"
    assert run("read", path).stdout == line
    assert run("score", example("nile").path, "--data", path).stdout.startswith(line)
    assert json.loads(run("decode", example("nile").path, "--data", path, "--json").stdout)["read"] == {
        "variables": ["flow"],
        "sequences": 1,
        "observations": 3,
        "notes": ["turned round, oldest first by “year”"],
    }


def test_a_repeated_option_is_used_or_refused(run, tmp_path):
    (path := tmp_path / "two.csv").write_text("a,b\n1.5,sun\n4,\n")
    found = json.loads(run("read", path, "--column", "b", "--column", "a", "--json").stdout)
    assert (found["variables"], found["sequences"][0]["observations"]) == (["b", "a"], [["sun", 1.5], [None, 4]])
    assert "only once" in run("read", path, "--transform", "log", "--transform", "difference").stderr
