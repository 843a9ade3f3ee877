"""The export dialog's previews, and its web pages."""

import base64
import gzip
import json
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from hmmgui.gui.exporting.dialog import ExportDialog
from hmmgui.scenario.examples import course, example
from tests.gui.fresh_results import wait


def dialog_on(window, name):
    wait(window.session)
    dialog = ExportDialog(window.session, window, window.workspace.on_screen())
    dialog.open()
    dialog.things.setCurrentItem(dialog.things.findItems(name, Qt.MatchFlag.MatchExactly)[0])
    wait(window.session)
    return dialog


@pytest.fixture
def save(window, qtbot, tmp_path, monkeypatch):
    def saved(dialog):
        path = tmp_path / "page.html"
        monkeypatch.setattr("hmmgui.gui.exporting.delivery.choose_target", lambda *_args: path)
        qtbot.mouseClick(dialog.save, Qt.MouseButton.LeftButton)
        wait(window.session)
        if not path.exists():
            return None
        packed = re.search('application/gzip">([^<]*)', path.read_text("utf-8"))[1]
        stops = json.loads(gzip.decompress(base64.b64decode(packed)))["stops"]
        return [[frame["caption"] for frame in stop["frames"]] for stop in stops]

    return saved


def test_a_script_is_previewed_in_the_chosen_format_or_refused_there(window):
    dialog = dialog_on(window, "Script")
    assert "CategoricalHMM" in dialog.preview.text.toPlainText() and dialog.preview.text.isVisible()
    dialog.format.setCurrentIndex(1)
    wait(window.session)
    assert "hmmviterbi" in dialog.preview.text.toPlainText()
    dialog.reject()
    window.session.open(example("ice-cream").load())
    assert "end state" in dialog_on(window, "Script").preview.text.toPlainText()


def test_steps_are_previewed_from_the_first_that_is_chosen(window, save):
    dialog = dialog_on(window, "A run of steps")
    first = dialog.preview.picture.image
    dialog.first.setValue(9)
    wait(window.session)
    assert dialog.preview.picture.isVisible() and dialog.preview.picture.image != first
    assert save(dialog) == [["Step 9 of 10 · recursion", "Step 10 of 10 · termination"]]


def test_the_lab_report_is_previewed(window, qtbot):
    window.stage.open("lab")
    window.stage.view.sequences.setValue(4)
    window.stage.view.go.click()
    pages = dialog_on(window, "Lab report").preview.pages
    with qtbot.waitSignal(pages.counted, timeout=60_000) as counted:
        assert pages.isVisible()
    assert counted.args[0] >= 1


def test_em_is_saved_with_its_options(window, save):
    window.session.open(example("ice-cream").load())
    window.stage.open("em")
    window.stage.view.iterations.setValue(3)
    assert save(dialog_on(window, "A run of steps")) == [[f"Iteration {k} of 3" for k in range(4)]]


def test_the_lesson_is_saved_and_the_window_stays_where_it_was(window, save):
    window.documents.open_example(course()[4])
    window.workspace.lesson.go(2)
    dialog = dialog_on(window, "The lesson")
    assert "Follow the pointers home" in dialog.preview.text.toPlainText()
    assert [len(frames) for frames in save(dialog)] == [5, 2, 2, 1, 1]
    assert (window.workspace.lesson.index, window.stage.view.player.index) == (2, 9) and not window.isWindowModified()


def test_a_lesson_of_too_many_steps_is_refused(window, save, monkeypatch):
    monkeypatch.setattr("hmmgui.export.slides.MOST_SLIDES", 6)
    window.documents.open_example(course()[4])
    assert save(dialog_on(window, "The lesson")) is None
    box = QApplication.activeModalWidget()
    assert isinstance(box, QMessageBox) and "the limit is 6" in box.text()


def test_nothing_is_listed_twice(window):
    window.stage.open("em")
    things = dialog_on(window, "Table: Start").things
    names = [things.item(row).text() for row in range(things.count())]
    assert len(names) == len(set(names))


def test_directions_for_the_window_are_shown_there_and_are_no_part_of_the_step(window):
    window.stage.open("stationary")
    wait(window.session)
    assert "Press Play" in window.stage.explanation.toPlainText() and "Press" not in window.session.step.prose
