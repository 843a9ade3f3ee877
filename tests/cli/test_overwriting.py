"""No command destroys a file that it reads, or one that it was not told to write."""

import os
import shutil

import pytest

import hmmgui
from hmmgui.paths import SCENARIOS


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("model.json", "model.md"):
        shutil.copy(SCENARIOS / "fast-food-chain.json", name)
    (tmp_path / "data.csv").write_text("observation\n" + f"{hmmgui.load('model.json').states[0]}\n" * 2)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("link", [os.link, *([] if os.name == "nt" else [os.symlink])])
@pytest.mark.parametrize(
    ("command", "read", "output"),
    [
        ("export model.json", "model.json", "link.csv"),
        ("export model.json --data data.csv", "data.csv", "link.csv"),
        ("export model.json --data data.csv", "model.json", "link.svg"),
        ("sample model.json --length 3", "model.json", "link.csv"),
        ("fit data.csv", "data.csv", "link.json"),
        ("lab model.json", "model.json", "link.json"),
        ("train model.json", "model.json", "link.json"),
        ("train model.json --data data.csv", "data.csv", "link.json"),
    ],
)
def test_an_input_is_not_written_over_through_a_link(run, folder, link, command, read, output):
    link(read, output)
    before = contents(folder)
    result = run(*command.split(), "--output", output)
    assert result.exit_code == 2 and f"write over {read}" in result.stderr
    assert contents(folder) == before


@pytest.mark.parametrize(
    "command",
    [
        "export model.md --output model.md",
        "export model.json --data data.csv --output data.csv",
        "sample model.json --length 3 --output model.json",
        "fit model.json --output model.json",
        "lab model.json --output model.json",
        "train model.json --data data.csv --output model.json",
    ],
)
def test_an_input_is_not_written_over_by_name(run, folder, command):
    before = contents(folder)
    assert "write over" in run(*command.split()).stderr
    assert contents(folder) == before


def test_training_in_place_keeps_the_sequences(run):
    before = hmmgui.load("model.json")
    assert run("train", "model.json", "--output", "./model.json").exit_code == 0
    after = hmmgui.load("model.json")
    assert after.sequences == before.sequences and after.transition != before.transition


def test_an_exercise_writes_over_only_what_was_named(run, folder):
    (folder / "week-solution.html").write_text("my own notes")
    before = contents(folder)
    result = run("exercise", "--output", "week.html")
    assert result.exit_code == 2 and "week-solution.html already exists" in result.stderr
    assert "different files" in run("exercise", "--output", "week.html", "--solution", "./week.html").stderr
    assert contents(folder) == before
    assert run("exercise", "--output", "week.html", "--solution", "week-solution.html").exit_code == 0
    assert "<h1>" in (folder / "week-solution.html").read_text(encoding="utf-8")
    assert run("exercise", "--output", "week.html").exit_code == 0  # The same solution again loses nothing.
    assert run("exercise", "--output", "week.html", "--seed", 2).exit_code == 2
