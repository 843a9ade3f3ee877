"""Assignments done in the window, from a blank model to what is handed in."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from hmmgui import core
from hmmgui.export import report
from hmmgui.figures.drawing import Text
from hmmgui.gui.exporting.exercise import ExerciseDialog
from hmmgui.gui.exporting.sections import open_sheet
from hmmgui.gui.pages import PAGES
from hmmgui.scenario import Series, templates
from hmmgui.scenario.edits.families import set_family
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.traces import build_trace

LEFT, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
ROUNDED = "xyy\n--------\nA B\nA 0.667 0.334\nB 0.333 0.666\n--------\nx y\nA 0.501 0.5\nB 0.2 0.8"


@pytest.fixture
def paste(window, qtbot):
    window.session.open(templates.blank())

    def pasted(text, into=window):
        QApplication.clipboard().setText(text)
        qtbot.keyClick(into, Qt.Key.Key_V, CTRL)

    return pasted


def previewed(qtbot):
    dialog = QApplication.activeModalWidget()
    qtbot.waitUntil(lambda: "page" in dialog.pages.text(), timeout=60_000)
    return dialog


def saved(qtbot, monkeypatch, dialog, path):
    monkeypatch.setattr("hmmgui.gui.exporting.sections.choose_target", lambda *_args: path)
    qtbot.mouseClick(dialog.save, LEFT)
    qtbot.waitUntil(path.exists, timeout=60_000)
    return path.read_text(encoding="utf-8")


def tick(dialog, title, state=Qt.CheckState.Checked):
    dialog.sections.findItems(title, Qt.MatchFlag.MatchExactly)[0].setCheckState(state)


def test_an_excerpt_is_pasted_and_used_as_it_is_and_there_is_a_way_back(window, qtbot, paste):
    tables = window.workspace.tables
    paste("N V\n<s> 0.3 0.01\nN 0.2 0.4\nV 0.5 0.1")
    paste("will back\nN 0.002 0.001\nV 0 0.03", tables.transitions)
    assert window.scenario.symbols == ("will", "back") and window.scenario.review.problems
    qtbot.mouseClick(tables.heading.as_typed, LEFT)
    assert window.scenario.model.transition.tolist() == [[0.2, 0.4], [0.5, 0.1]] and tables.heading.as_typed.isHidden()
    qtbot.mouseClick(tables.as_typed, LEFT)
    assert window.scenario.review.problems and tables.heading.normalise.isVisible() and tables.as_typed.isHidden()


def test_rows_that_pass_one_by_rounding_are_used_as_typed_on_every_page(window, qtbot, paste):
    paste(ROUNDED)
    assert window.scenario.model.transition[0].sum() == pytest.approx(1)
    qtbot.mouseClick(window.workspace.tables.as_typed, LEFT)
    moves, emits = np.array([[0.667, 0.334], [0.333, 0.666]]), np.array([[0.501, 0.2], [0.5, 0.8]])
    by_hand = ((0.5 * emits[0] @ moves * emits[1]) @ moves * emits[1]).sum()
    assert core.log_likelihood(window.scenario.model, [0, 1, 1]) == pytest.approx(np.log(by_hand), rel=1e-12)
    for page in PAGES:
        window.stage.open(page)
        qtbot.waitUntil(lambda: not window.stage.view.waiting, timeout=60_000)
        assert "sums to" not in window.stage.view.refusal
    window.stage.open("structure")
    assert "here it is scaled" in window.stage.view.summary.text()


def test_a_row_that_is_too_large_is_not_offered_as_it_is(window, paste):
    paste("A B\nA 0.7 0.5\nB 0.5 0.5")
    heading = window.workspace.tables.heading
    assert heading.normalise.isVisible() and heading.as_typed.isHidden()


def test_the_drunkards_walk_is_worked_out_and_handed_in(window, qtbot, paste, monkeypatch, tmp_path):
    paste("0 1 2 3 4\n0 1 0 0 0 0\n1 1/2 0 1/2 0 0\n2 0 1/2 0 1/2 0\n3 0 0 1/2 0 1/2\n4 0 0 0 0 1")
    window.stage.open("structure")
    rows = [view.table.row(0) for view in window.stage.view.working]
    assert rows == [
        ["1", 0, 0.5, 0],
        ["1", 1, -0.5, 0],
        ["1", pytest.approx(1.5), pytest.approx(1), pytest.approx(0.5)],
    ]
    qtbot.keyClick(window, Qt.Key.Key_P, CTRL)
    html = saved(qtbot, monkeypatch, previewed(qtbot), tmp_path / "walk.html")
    assert "<td>1</td><td>1.5</td><td>1</td><td>0.5</td>" in html and "<td>1/2</td>" in html


def test_a_hand_in_has_this_pages_working_a_name_and_the_chosen_sections(window, qtbot, monkeypatch, tmp_path):
    window.stage.open("viterbi")
    qtbot.keyClick(window, Qt.Key.Key_P, CTRL)
    dialog = previewed(qtbot)
    assert dialog.pages.text() in ("1 page", "2 pages") and dialog.minimumSizeHint().width() <= 960
    qtbot.keyClicks(dialog.field, "<b>Ann")
    html = saved(qtbot, monkeypatch, dialog, tmp_path / "first.html")
    assert "Name: &lt;b&gt;Ann" in html and "0.03584" in html and "0.09944" not in html
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(window, Qt.Key.Key_E, CTRL)
    qtbot.mouseClick(QApplication.activeModalWidget().hand_in, LEFT)
    dialog = previewed(qtbot)
    tick(dialog, "Forward algorithm")
    qtbot.mouseClick(dialog.copy, LEFT)
    qtbot.waitUntil(lambda: "0.09944" in QApplication.clipboard().text())
    assert (
        r"\delta_{2}(\textrm{Disneyland})" in QApplication.clipboard().text()
        and "Ann" in QApplication.clipboard().text()
    )


@pytest.mark.parametrize("page", PAGES)
def test_every_page_can_be_handed_in(window, qtbot, page):
    window.stage.open(page)
    qtbot.waitUntil(lambda: not window.stage.view.waiting, timeout=60_000)
    qtbot.keyClick(window, Qt.Key.Key_P, CTRL)
    dialog = previewed(qtbot)
    assert len(dialog.writer()().blocks) >= 3
    dialog.reject()


def test_a_sheet_on_ones_own_model_asks_the_chosen_questions(window, qtbot, monkeypatch, tmp_path):
    open_sheet(window.session, window)
    dialog = previewed(qtbot)
    tick(dialog, "Forward algorithm", Qt.CheckState.Unchecked)
    sheet = saved(qtbot, monkeypatch, dialog, tmp_path / "quiz.html")
    assert "1. Fill in the backward" in sheet and "forward" not in sheet and "<td>1/3</td>" in sheet
    qtbot.waitUntil((tmp_path / "quiz-solution.html").exists)
    assert "0.03584" in (tmp_path / "quiz-solution.html").read_text(encoding="utf-8") and "0.03584" not in sheet


def test_only_the_solution_has_the_seed(window, qtbot, monkeypatch, tmp_path):
    dialog = ExerciseDialog(window.session, window)
    dialog.fields[0].setValue(987654)
    qtbot.mouseClick(dialog.sheet, LEFT)
    assert "987654" not in saved(qtbot, monkeypatch, previewed(qtbot), tmp_path / "quiz.html")
    qtbot.waitUntil((tmp_path / "quiz-solution.html").exists)
    assert "987654" in (tmp_path / "quiz-solution.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "in_field"),
    [
        ("B\tA\n0.1\t0.8\n0.5\t0.4\n2\t0.3", True),
        ("B 0.1 0.5 2\nA 0.8 0.4 0.3", True),
        ("t\t1\t2\t3\nA\t0.8\t0.4\t0.3\nB\t0.1\t0.5\t2", True),
        ("t 1 2 3\nA 0.8 0.4 0.3\nB 0.1 0.5 2", False),
    ],
)
def test_given_likelihoods_are_pasted_with_the_states_across_or_down(window, qtbot, paste, text, in_field):
    paste("A B\nA 0.5 0.5\nB 0 1")
    window.session.edit("", lambda scenario: set_family(scenario, "likelihoods"))
    paste(text, window.stage.observations.field if in_field else window)
    qtbot.waitUntil(lambda: bool(window.scenario.sequences))
    assert window.session.series.observations.tolist() == [[0.8, 0.1], [0.4, 0.5], [0.3, 2]]


@pytest.mark.parametrize("key", ["forward", "posterior", "viterbi", "baum-welch"])
@pytest.mark.parametrize("length", [1, 2, 8, 10])
def test_a_hand_in_draws_every_time_of_an_exercise(window, key, length):
    scenario = replace(window.scenario, sequences=(Series(np.arange(length) % 2),))
    shapes = [shape for part in report.trellis(build_trace(key, scenario, 0, Notation())) for shape in part.shapes]
    texts = {"".join(str(shape.content).split()) for shape in shapes if isinstance(shape, Text)}
    assert texts >= {f"t={time + 1}" for time in range(length)}


def test_an_untitled_hand_in_has_its_heading_once(window, qtbot, paste, monkeypatch, tmp_path):
    paste("xyy\n--------\nA B\nA 0.5 0.5\nB 0.3 0.7\n--------\nx y\nA 0.5 0.5\nB 0.2 0.8")
    qtbot.keyClick(window, Qt.Key.Key_P, CTRL)
    assert saved(qtbot, monkeypatch, previewed(qtbot), tmp_path / "work.html").count("Forward algorithm") == 1
