"""Each kind of fault that the random walk has found, by the shortest way to it."""

import json
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QMessageBox, QWidget

import hmmgui
from hmmgui.figures.drawing import Text
from hmmgui.gui.pages import PAGES
from hmmgui.gui.panels.model_actions import set_family_asking
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.learning import fit
from hmmgui.scenario import Cell
from hmmgui.scenario.edits import values
from hmmgui.scenario.file.reading import from_json
from hmmgui.steps.formula.notation import Notation, ln
from tests.gui.fresh_results import wait
from tests.gui.odd_files import scenarios
from tests.gui.settling import settle


@pytest.fixture
def odd(open_window, tmp_path):
    def opened(name):
        (path := tmp_path / "odd.json").write_text(json.dumps(scenarios()[name]))
        return open_window(path)

    return opened


def texts(canvas):
    return [shape for shape in canvas.drawing.shapes if isinstance(shape, Text)]


@pytest.mark.parametrize("page", ["forward", "paths", "why", "stationary"])
def test_no_older_step_comes_out_from_under_the_overlay(window, page):
    session, stage = window.session, window.stage
    stage.open(page)
    session.edit("Break a row", lambda now: values.set_entries(now, {Cell("transition", 0, 0): "0.1"}))
    session.configure(practising=True)
    stage.view.player.jump(1)  # As a lesson's stop does.
    assert not stage.current and session.step is None and not stage.view.isEnabled()
    session.undo_stack.undo()
    assert stage.current and session.step is not None


def test_a_half_typed_field_can_be_left_for_another_page(window):
    window.stage.open("forecast")
    field = window.stage.view.controls.ahead
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "7")
    window.stage.open("structure")
    window.stage.open("forecast")
    assert window.stage.view.tables()[0].length >= 7


def test_no_page_flashes_a_window_of_its_own_and_takes_the_keys(window):
    for page in PAGES:
        window.stage.open(page)
        QApplication.processEvents()
        assert window.isActiveWindow(), page


def test_another_document_is_not_drawn_with_the_last_ones_arrows(window, qtbot):
    window.stage.open("sensitivity")
    settle(qtbot, window)
    window.session.block("Half typed")
    canvas = window.workspace.graph.canvas
    window.session.blocked.connect(canvas.repaint)  # As the progress bar does when a job starts.
    canvas.redraw()
    window.session.open(from_json(json.dumps(scenarios()["chain"])))
    settle(qtbot, window)
    assert {"A", "B"} <= {text.content for text in texts(canvas)} and not window.session.typing_problem


def test_a_fitted_model_is_unrolled_with_its_own_coding_of_the_observations(odd):
    window = odd("counts")
    window.session.configure(graph="unrolled")
    window.session.show_preview(fit(window.scenario, 2, "categorical").scenario)
    assert "31" in [text.content for text in texts(window.workspace.graph.canvas)]


@pytest.mark.parametrize("name", ["counts", "outliers"])
def test_a_number_that_no_file_could_hold_stays_out_of_the_document(odd, name):
    window = odd(name)
    before = window.scenario
    window.stage.observations.field.setText("1, 1e300")
    assert window.scenario is before and "Step 2" in window.session.typing_problem


def test_a_change_of_family_asks_before_it_drops_a_number_that_the_family_cannot_emit(window, monkeypatch):
    window.session.open(from_json(json.dumps(scenarios()["outliers"] | {"sequences": [{"observations": [1, 1e20]}]})))
    asked = []
    monkeypatch.setattr("hmmgui.gui.panels.model_actions.ask", lambda _parent, text, *_choices: asked.append(text) or 1)
    assert not set_family_asking(window, window.session, "poisson")
    assert window.scenario.model.emission.family == "gaussian" and "do not fit the new emissions" in asked[0]


def test_a_fault_in_drawing_is_reported_once_and_does_not_crash(qtbot):
    canvas = Canvas(lambda _width, _height: ()[0], "Faulty")
    qtbot.addWidget(canvas)
    with qtbot.captureExceptions() as raised:
        canvas.grab()
        canvas.grab()
        qtbot.waitUntil(lambda: bool(raised))
        QApplication.processEvents()
    assert [kind for kind, _error, _trace in raised] == [IndexError]


def test_the_ratios_under_two_paths_are_drawn_in_any_type_size(window):
    window.stage.open("why")
    assert {type(text.bold) for text in texts(window.stage.view.strip)} == {bool}


@pytest.mark.parametrize("graph", ["emissions", "unrolled"])
def test_a_blank_symbol_is_drawn_as_a_stand_in(odd, graph):
    window = odd("names")
    window.session.configure(graph=graph)
    for canvas in (window.workspace.graph.canvas, window.stage.view.panel.canvas):
        assert "␣" in [text.content for text in texts(canvas)]
    assert "“␣”" in window.session.step.sentence
    assert window.scenario.symbols[0] == " "


def test_a_table_entry_has_no_noise_from_its_logarithm():
    assert [Notation().entry(ln(p)) for p in (0.02, 0.3, 7e-9, 0)] == [0.02, 0.3, 7e-9, 0]


def test_closing_while_busy_saves_the_work_and_ends_the_threads(odd, monkeypatch, qtbot):
    window = odd("long")
    window.session.edit("Retitle", lambda now: replace(now, title="Kept"))
    window.stage.open("fit")
    window.stage.view.go.click()
    assert window.session.jobs.busy()
    monkeypatch.setattr("hmmgui.gui.shell.documents.ask", lambda *_question: 1)  # Discard the fit.
    monkeypatch.setattr(QMessageBox, "exec", lambda _box: QMessageBox.StandardButton.Save)
    window.close()
    qtbot.waitUntil(lambda: window.closed, timeout=30_000)
    assert hmmgui.load(window.session.path).title == "Kept"
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("hmmgui_")]


def test_tab_reaches_every_named_control_of_every_page_in_its_place(window):
    stage = window.stage
    for page in PAGES:
        stage.open(page)
        wait(window.session)
        stops, widget = [], stage.tabs.tab_buttons["Forward"]
        while not stops or widget is not stops[0]:
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isVisible() and not widget.focusProxy():
                stops.append(widget)
            widget = widget.nextInFocusChain()
        parts = [stage.tabs, stage.observations, stage.view, stage.transport]
        places = [place for stop in stops for place, part in enumerate(parts) if part.isAncestorOf(stop)]
        assert places == sorted(places), page
        for control in stage.findChildren(QWidget):
            kind = control.metaObject().className()
            if control.isVisible() and isinstance(control, (QAbstractButton, QComboBox, QLineEdit)):
                if kind == "QTableCornerButton" or control.parent().inherits("QAbstractSpinBox"):
                    continue
                assert control in stops or control.group(), (page, kind)
                assert control.accessibleName() or any(map(str.isalpha, control.text())), (page, kind)


def test_any_long_table_is_copied_by_a_worker(odd):
    window = odd("long")
    window.stage.open("data")
    wait(window.session)
    view = window.stage.view.lists
    view.tabs.button(1).click()
    QApplication.clipboard().clear()
    view.table.setFocus()
    QTest.keyClick(window.windowHandle(), Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert window.session.jobs.busy("copy")
    wait(window.session)
    assert len(QApplication.clipboard().text().splitlines()) == 30_001
