"""Work leaves the window only by being saved, or by the user's word."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import hmmgui
from hmmgui import core
from hmmgui.errors import InputError
from hmmgui.export.exportable import Exportable
from hmmgui.gui.exporting.delivery import to_file
from hmmgui.gui.shell.documents import recent_files
from hmmgui.gui.state.settings import Settings, store
from hmmgui.scenario import Cell, Scenario, Series, Stop, templates
from hmmgui.scenario.edits import structure
from hmmgui.scenario.edits.values import drag_value
from hmmgui.scenario.examples import example
from tests.gui.fresh_results import wait
from tests.gui.test_teaching import add_stop, is_chinese, speak

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


class Questions(list):
    """The texts of the questions asked. Each is given the next of `answers`."""

    answers = ()


@pytest.fixture
def asked(monkeypatch):
    questions = Questions()

    def answer(box):
        questions.append(box.text())
        wanted, *questions.answers = questions.answers
        next(button for button in box.buttons() if button.text().replace("&", "") == wanted).click()
        return box.result()

    monkeypatch.setattr(QMessageBox, "exec", answer)
    return questions


@pytest.fixture
def file(tmp_path):
    hmmgui.save(example().load(), tmp_path / "trip.json")
    return tmp_path / "trip.json"


@pytest.fixture
def lesson(file):
    """Its stops have other numbers than the file's own."""
    own = hmmgui.load(file)
    stops = tuple(Stop("forward", "", with_first_move(own, value)) for value in (0.1, 0.2))
    hmmgui.save(replace(own, lesson=stops), file)
    return file


def with_first_move(scenario, value):
    return drag_value(scenario, Cell("transition", 0, 0), value)


def first_moves(document):
    return [each.transition.values[0, 0] for each in (document, *(stop.scenario for stop in document.lesson))]


def edit(window, value=0.5):
    window.session.edit("Edit", lambda now: with_first_move(now, value))


def save(window, qtbot):
    qtbot.keyClick(window.focusWidget() or window, Key.Key_S, CTRL)
    return hmmgui.load(window.session.path)


def retype(window, qtbot, text):
    field = window.stage.observations.field
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, text)
    return field


def test_observations_typed_outside_a_lesson_survive_reopening_and_saving(open_window, qtbot, file):
    window = open_window(file)
    add_stop(window, qtbot, "Look")
    window.workspace.lesson.leave.click()
    retype(window, qtbot, ", ".join(["shopping"] * 7))
    save(window, qtbot)
    again = open_window(file)
    assert len(again.session.series) == 3 and not again.isWindowModified()
    assert len(save(again, qtbot).sequences[0]) == 7


def test_an_edit_at_a_stop_is_saved_with_that_stop(open_window, qtbot, lesson):
    window = open_window(lesson)
    edit(window)
    assert first_moves(save(window, qtbot)) == [0.8, 0.5, 0.2]
    qtbot.keyClick(window, Key.Key_PageDown)
    window.workspace.lesson.leave.click()
    assert not window.isWindowModified() and first_moves(window.session.scenario) == [0.8, 0.5, 0.2]
    qtbot.keyClick(window, Key.Key_Z, CTRL)
    assert first_moves(window.scenario) == [0.8, 0.1, 0.2] and window.workspace.lesson.index == 0


def test_adding_and_removing_stops_leaves_the_files_own_model(open_window, qtbot, lesson):
    window = open_window(lesson)
    edit(window)
    add_stop(window, qtbot, "New")
    assert first_moves(window.scenario) == [0.8, 0.1, 0.5, 0.2]
    remove = window.workspace.lesson._more.menu().actions()[-1]
    for left in ([0.8, 0.1, 0.2], [0.8, 0.1], [0.8]):
        remove.trigger()
        assert first_moves(window.scenario) == left


def test_recovery_brings_back_both_the_files_model_and_an_edit_at_a_stop(open_window, qtbot, lesson):
    window = open_window(lesson)
    window.workspace.lesson.go(1)
    edit(window)
    qtbot.waitUntil(window.autosave.path.exists)
    window.autosave.path.rename(window.autosave.path.with_name("abandoned.json"))
    after = open_window()
    after.offer.restore.click()
    wait(after.session)
    after.autosave.write()
    wait(after.session)
    assert first_moves(hmmgui.load(after.autosave.path)) == [0.8, 0.1, 0.5]


@pytest.mark.parametrize("by", ["saving", "coming back"])
def test_an_unedited_document_follows_its_file(open_window, qtbot, file, by):
    window = open_window(file)
    if by == "coming back":
        open_window()
    hmmgui.save(with_first_move(window.scenario, 0.25), file)
    if by == "saving":
        save(window, qtbot)
    window.activateWindow()
    qtbot.waitUntil(lambda: first_moves(window.scenario) == [0.25])
    assert first_moves(hmmgui.load(file)) == [0.25] and not window.isWindowModified()
    window.session.undo_stack.undo()
    assert first_moves(save(window, qtbot)) == [0.8]


@pytest.mark.parametrize(("answer", "on_disk"), [("Cancel", 0.25), ("Save As…", 0.25), ("Overwrite", 0.5)])
def test_saving_edits_over_a_changed_file_asks(window, file, asked, monkeypatch, answer, on_disk):
    window.documents.open(file)
    hmmgui.save(with_first_move(window.scenario, 0.25), file)
    edit(window)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_args: (str(file.with_name("copy.json")), ""))
    asked.answers = [answer]
    window.documents.save()
    assert "trip.json has changed" in asked[0] and first_moves(hmmgui.load(file)) == [on_disk]
    assert window.isWindowModified() == (answer == "Cancel")


def test_work_saved_on_the_way_to_opening_its_own_file_is_what_opens(open_window, file, monkeypatch):
    window = open_window(file)
    edit(window)
    edited = window.session.document
    monkeypatch.setattr(QMessageBox, "exec", lambda _box: QMessageBox.StandardButton.Save)
    window.documents.open(file)
    wait(window.session)
    assert window.session.document == edited == hmmgui.load(file)
    assert not window.session.modified


def test_a_typo_in_the_observations_is_neither_called_saved_nor_dropped(open_window, qtbot, file, asked):
    window = open_window(file)
    field = retype(window, qtbot, "qq, shopping")
    assert window.isWindowModified()
    asked.answers = ["Go back", "Go back", "Discard what I typed"]
    window.documents.save()
    assert "“qq”" in asked[0] and "Saved" not in window.workspace.status.message.text()
    assert not window.close() and field.text() == "qq, shopping"
    speak(window, qtbot, "zh")
    speak(window, qtbot, "en")
    assert window.stage.observations.field.text() == "qq, shopping"
    assert window.close()


def open_cell(window):
    view = window.workspace.tables.transitions
    view.setFocus()
    view.setCurrentIndex(view.matrix.index_of(Cell("transition", 0, 0)))
    view.edit(view.currentIndex())


def open_name(window):
    window.workspace.tables.transitions.rows.rename(0)


def open_on_the_graph(window):
    window.workspace.graph.canvas.commands.rename_state(0)


@pytest.mark.parametrize("begin", [open_cell, open_name, open_on_the_graph])
def test_an_open_editor_is_saved_on_quitting(open_window, qtbot, file, asked, begin):
    window = open_window(file)
    begin(window)
    qtbot.keyClicks(window.focusWidget(), "0.80000001")
    asked.answers = ["Save"]
    assert window.close() and "0.80000001" in file.read_text(encoding="utf-8")


@pytest.mark.parametrize("begin", [open_cell, open_name, open_on_the_graph])
def test_an_editor_whose_text_is_refused_stays_open(open_window, qtbot, file, begin):
    window = open_window(file)
    begin(window)
    editor, taken = window.focusWidget(), window.scenario.states[1]
    qtbot.keyClicks(editor, taken)

    def go_back():
        box = QApplication.activeModalWidget()
        box.defaultButton().click()
        assert taken in box.text()

    QTimer.singleShot(50, go_back)
    assert not window.close()
    assert editor.isVisible() and editor.text() == taken


def test_a_new_stop_has_the_number_that_is_being_typed(window, qtbot):
    open_cell(window)
    qtbot.keyClicks(window.focusWidget(), "0.80000001")
    add_stop(window, qtbot, "Look")
    assert first_moves(window.session.scenario) == [0.80000001] * 2


@pytest.mark.parametrize("leave", ["quit", "open"])
@pytest.mark.parametrize("fails", [False, True])
def test_an_export_is_finished_before_the_document_goes(window, qtbot, file, tmp_path, leave, fails):
    may_end, target = threading.Event(), tmp_path / "table.csv"
    target.write_text("old")

    def make(_suffix, _progress):
        may_end.wait(30)
        if fails:
            raise InputError("No room.")
        return b"new"

    to_file(window.session, window, Exportable("Table", {".csv": "CSV"}, make), target)
    window.close() if leave == "quit" else window.documents.open(file)
    may_end.set()
    wait(window.session)
    assert target.read_text() == ("old" if fails else "new")
    assert (window.closed or window.session.path == file) != fails


def run(window, page):
    window.stage.open(page)
    view = window.stage.view
    for name, value in {"restarts": 4, "states": 2, "sequences": 4, "starts": 1, "iterations": 3}.items():
        if hasattr(view, name):
            getattr(view, name).setValue(value)
    view.go.click()
    return view


@pytest.mark.parametrize("page", ["fit", "lab"])
@pytest.mark.parametrize("finished", [True, False])
def test_a_result_survives_a_change_of_language_and_is_asked_about(window, qtbot, file, asked, page, finished):
    run(window, page)
    if finished:
        wait(window.session)
    window.stage.open("forward")
    speak(window, qtbot, "zh")
    speak(window, qtbot, "en")
    wait(window.session)
    asked.answers = ["Cancel", "Show it", "Discard"]
    window.documents.open(file)
    assert not window.close() and window.stage.page.key == page and window.stage.view.tables()
    assert window.close()


def test_a_kept_fit_and_an_exported_lab_are_not_asked_about(window, asked, tmp_path, monkeypatch):
    view = run(window, "fit")
    wait(window.session)
    view.keep.click()
    view = run(window, "lab")
    wait(window.session)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_args: (str(tmp_path / "lab.html"), ""))
    view.export.click()
    asked.answers = ["Cancel"]
    window.close()
    wait(window.session)
    assert (tmp_path / "lab.html").exists() and asked == ["Save the changes to “Shanghai trip”?"]


@pytest.mark.parametrize("names", [("high", "low"), ("low", "high")])
def test_a_kept_fit_has_the_users_names_on_the_right_states_and_says_what_went(open_window, names):
    means = [5 if name == "high" else 1 for name in names]
    drawn = core.HMM([0.5, 0.5], [[0.8, 0.2], [0.2, 0.8]], core.Gaussian(means, [2, 2]))
    data = np.repeat([0.0, 6, 0, 6], 25) + np.random.default_rng(0).normal(size=100)
    window = open_window(structure.set_end(replace(Scenario.of(drawn, names), sequences=(Series(data),)), True))
    view = run(window, "fit")
    wait(window.session)
    assert view.losses.isVisible() and view.losses.text() == "Keep would remove: the end state."
    view.keep.click()
    fitted = dict(zip(window.scenario.states, window.scenario.model.emission.means, strict=True))
    assert fitted == pytest.approx({"low": 0, "high": 6}, abs=0.4)
    assert "without the end state" in window.workspace.status.message.text() and not view.losses.isVisible()


@pytest.mark.parametrize("page", ["em", "compare", "data", "sensitivity"])
def test_no_page_is_left_computing_by_a_change_of_language(open_window, qtbot, page):
    window = open_window(example("dishonest-casino").load())
    window.stage.open(page)
    speak(window, qtbot, "zh")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for _turn in range(2):
        wait(window.session)
        assert window.stage.current and is_chinese(window.workspace.status.counts.text())
        edit(window, 0.9)


@pytest.mark.parametrize("value", ["nonesuch", "", "-7", "1e400", "99999999999999999999", ["a", "b"], b"\xff", 2.5])
def test_bad_settings_are_left_at_their_defaults(open_window, value):
    for key in ("theme", "language", "book", "first_time", "digits", "recent", "folder"):
        store().setValue(key, value)
    window = open_window()
    assert window.session.settings == Settings() and window.stage.current
    for path in recent_files():
        assert path.name in value


def test_what_is_wrong_with_the_model_follows_a_change_of_language(open_window, qtbot):
    window = open_window(templates.blank())
    assert not is_chinese(window.scenario.review.problems[0].message)
    speak(window, qtbot, "zh")
    assert is_chinese(window.scenario.review.problems[0].message)
