"""Results show themselves in a notebook, and become data frames."""

import pickle
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import hmmgui
from hmmgui.scenario.examples import example, examples

DAYS = ["no shopping", "shopping", "shopping"]
CELLS = [
    "import sys, hmmgui\ntrip = hmmgui.load('scenarios/shanghai-trip.json')\ntrip",
    "trip.model",
    f"best = hmmgui.viterbi(trip, {DAYS})\nbest",
    "hmmgui.fit([0.1, 0.3, 5.2, 5.1, 0.2, 5.3], states=1)",
    "best.to_frame()",
    "[name for name in sys.modules if name.startswith(('PySide6', 'pyqtgraph'))]",
]


@pytest.mark.filterwarnings("ignore:Proactor event loop")  # pyzmq, on Windows.
def test_a_notebook_shows_figures_and_tables_without_qt(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.chdir(Path(__file__).parents[1])
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, timeout=120).execute()
    *shown, frame, loaded = (cell.outputs[-1].data for cell in notebook.cells)
    for output, text in zip(shown, ["Disneyland", "S3", "0.03584", "Read 1 sequence of 6 steps"], strict=True):
        page = output["text/html"]
        assert text in page and "<table" in page
        assert ElementTree.fromstring(re.search("<svg.*</svg>", page, re.DOTALL)[0]).findall("{*}text")
    assert "The Bund" in frame["text/html"] and loaded["text/plain"] == "[]"


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_decoding_is_a_frame_with_a_row_a_step(library):
    trip = example().load()
    frame = hmmgui.viterbi(trip, DAYS).to_frame(library)
    assert list(frame["observed"]) == DAYS and list(frame["state"]) == ["The Bund", "Disneyland", "Disneyland"]
    assert list(frame["P(Disneyland)"]) == pytest.approx(hmmgui.posterior(trip, DAYS)[:, 1])
    assert list(trip.to_frame(library)["→ Disneyland"]) == pytest.approx([0.05, 0.6, 0.4])
    assert list(hmmgui.viterbi(trip.model, [1, None, 0]).to_frame(library)["t"]) == [0, 1, 2]


def test_a_decoding_keeps_a_frames_dates_and_is_still_a_pair():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=4), "x": [0.1, 5.2, np.nan, 0.3]})
    best = hmmgui.viterbi(hmmgui.fit(frame, states=1).scenario, frame)
    path, _log_probability = pickle.loads(pickle.dumps(best))
    assert path.tolist() == [0] * 4 and best.to_frame()["time"][3] == "2024-01-04"


@pytest.mark.parametrize("shipped", examples(), ids=lambda shipped: shipped.path.stem)
def test_every_example_and_its_decoding_can_be_shown(shipped):
    scenario = shipped.load()
    best = hmmgui.viterbi(scenario, scenario.sequences[0])
    assert "<svg" in scenario._repr_html_() and "<table" in best._repr_html_()
    assert len(best.to_frame()) == len(scenario.sequences[0]) and len(scenario.to_frame()) == len(scenario.states)


def test_names_stay_text():
    trip = replace(example().load(), title="<script>", states=("<script>", "b", "c"))
    fits = hmmgui.fit_classes([["<script>", "a"], ["a", "a"]], ["<script>", "b"], states=1)
    for result in (trip, hmmgui.viterbi(trip, DAYS), fits, hmmgui.compare(fits.scenario)):
        assert "&lt;script&gt;" in result._repr_html_() and "<script>" not in result._repr_html_()
