import pytest
from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QTextBrowser,
)

from hmmgui.export.scripts import hmmlearn_script
from hmmgui.figures.palette import DARK
from hmmgui.gui.exporting.dialog import ExportDialog
from hmmgui.gui.exporting.exercise import ExerciseDialog
from hmmgui.gui.shell.help import show_manual
from hmmgui.i18n import language
from hmmgui.scenario import Cell
from hmmgui.scenario.edits.values import drag_value
from hmmgui.scenario.examples import course, examples
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from tests.gui.settling import settle

Key, CTRL, LEFT = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.MouseButton.LeftButton
SHIFT = Qt.KeyboardModifier.ShiftModifier


def speak(window, qtbot, code):
    window.session.configure(language=code)
    qtbot.waitUntil(lambda: language() == code)
    settle(qtbot, window)


def is_chinese(text):
    return any("一" <= character <= "鿿" for character in text)


@pytest.mark.parametrize("code", ["en", "zh"])
def test_every_lesson_plays_to_its_end(window, qtbot, code):
    speak(window, qtbot, code)
    assert len(course()) == 8
    for example in course():
        window.documents.open_example(example)
        for index, stop in enumerate(window.scenario.lesson):
            qtbot.waitUntil(lambda: window.stage.current and not window.session.jobs.busy(), timeout=120_000)
            assert (window.workspace.lesson.index, window.stage.page.key) == (index, stop.view)
            assert window.stage.view.player.index == stop.step
            assert window.session.scenario.model == stop.scenario.model
            assert is_chinese(window.workspace.lesson.text.text()) == (code == "zh")
            assert not set("$*\\") & set(window.workspace.lesson.text.text()), "Markdown left as typed"
            if window.stage.page.stepped:
                assert is_chinese(window.session.step.title) == (code == "zh")
            qtbot.keyClick(window.focusWidget(), Key.Key_PageDown, SHIFT)
        assert not window.isWindowModified()


def add_stop(window, qtbot, text):
    def fill():
        dialog = QApplication.activeModalWidget()
        qtbot.keyClicks(dialog.findChild(QLineEdit), "Look")
        dialog.findChild(QPlainTextEdit).insertPlainText(text)
        dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok).click()

    QTimer.singleShot(0, fill)
    qtbot.keyClick(window, Key.Key_L, CTRL)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)


def test_a_teacher_makes_a_lesson_saves_it_and_presents_it(window, open_window, qtbot):
    add_stop(window, qtbot, "<b>第一站")
    qtbot.keyClick(window, Key.Key_4, CTRL)
    window.session.edit("Edit", lambda now: drag_value(now, Cell("transition", 0, 0), 0.5))
    window.session.configure(numbers="ln")
    qtbot.keyClick(window, Key.Key_End)
    add_stop(window, qtbot, "Second")

    shown = open_window(from_json(to_json(window.scenario)))
    assert "&lt;b&gt;第一站" in shown.workspace.lesson.text.text()
    assert shown.session.scenario.transition.values[0, 0] == 0.8
    qtbot.keyClick(shown, Key.Key_F5)
    assert shown.isFullScreen() and not shown.menuBar().isVisible() and shown.workspace.tables.isVisible()
    qtbot.keyClick(shown, Key.Key_PageDown, SHIFT)
    assert (shown.stage.page.key, shown.stage.view.player.index) == ("viterbi", 11)
    assert shown.session.scenario.transition.values[0, 0] == 0.5 and shown.session.settings.notation.numbers == "ln"
    assert not shown.workspace.tables.isVisible(), "backtracking reads no table"
    qtbot.keyClick(shown, Key.Key_Escape)
    qtbot.waitUntil(lambda: not shown.isFullScreen() and shown.workspace.tables.isVisible())


@pytest.mark.parametrize("page", ["paths", "filtering"])
def test_a_presentation_keeps_the_whole_trip_in_view(window, qtbot, page):
    window.session.configure(presenting=True)
    window.showNormal()
    window.resize(1366, 768)
    window.stage.open(page)
    settle(qtbot, window)
    assert window.stage.view.panel.canvas.arrangement().complete


def test_an_edit_stays_at_its_stop(window, qtbot):
    window.documents.open_example(course()[2])
    window.session.edit("Edit", lambda now: drag_value(now, Cell("transition", 0, 0), 0.5))
    qtbot.keyClick(window, Key.Key_PageDown, SHIFT)
    assert window.session.scenario.transition.values[0, 0] == 0.8 and window.isWindowModified()
    qtbot.keyClick(window, Key.Key_PageUp)
    assert window.session.scenario.transition.values[0, 0] == 0.5


def test_a_correction_reaches_every_stop_with_the_same_model(window, qtbot):
    window.documents.open_example(course()[4])
    keep = window.workspace.lesson.spread_edit
    assert not keep.isVisible()
    window.session.edit("Edit", lambda now: drag_value(now, Cell("transition", 0, 0), 0.5))
    qtbot.mouseClick(keep, LEFT)
    saved = from_json(to_json(window.scenario))
    assert [stop.scenario.transition.values[0, 0] for stop in saved.lesson] == [0.5, 0.5, 0.5, 0.5, 0.8]
    assert not keep.isVisible()


def test_the_manual_opens_and_its_links_work(window):
    show_manual(window)
    pages = window.findChild(QDialog).findChild(QTextBrowser)
    pages.setSource(QUrl("teaching.md"))
    assert "Making a lesson" in pages.toPlainText()


def test_the_help_lists_every_shortcut_and_no_two_actions_share_one(window, qtbot):
    everywhere = [a for a in window.findChildren(QAction) if a.shortcutContext() == Qt.ShortcutContext.WindowShortcut]
    bound = [each.shortcuts() for each in everywhere if each.shortcuts()]
    keys = [key.toString() for group in bound for key in group]
    assert len(keys) == len(set(keys)) > 25
    qtbot.keyClick(window, Key.Key_F1)
    listed = {word for text in QApplication.activeModalWidget().findChildren(QLabel) for word in text.text().split()}
    assert {group[0].toString(QKeySequence.SequenceFormat.NativeText) for group in bound} <= listed


def test_switching_language_keeps_the_work_the_step_and_the_history(window, qtbot):
    speak(window, qtbot, "zh")
    assert window.scenario.states == ("欢乐谷", "迪士尼", "外滩")
    window.session.edit("Edit", lambda now: drag_value(now, Cell("transition", 0, 0), 0.5))
    qtbot.keyClick(window, Key.Key_Right)
    speak(window, qtbot, "en")
    assert window.session.step.title == "Starting at 迪士尼"
    qtbot.keyClick(window, Key.Key_Z, CTRL)
    assert window.scenario.transition.values[0, 0] == 0.8


def test_the_theme_is_applied_and_remembered(window, open_window):
    window.session.configure(theme="dark")
    assert open_window().grab().toImage().pixelColor(3, 400).name() == DARK.ground


def test_one_click_in_the_gallery_opens_an_example(window, qtbot):
    qtbot.keyClick(window, Key.Key_G, CTRL)
    shelf = QApplication.activeModalWidget().findChild(QListWidget)
    assert shelf.count() == len(examples())
    qtbot.mouseClick(shelf.viewport(), LEFT, pos=shelf.visualItemRect(shelf.item(1)).center())
    assert window.scenario == examples()[1].load()


def test_everything_that_the_export_dialog_offers_is_written(window, qtbot, tmp_path, monkeypatch):
    offered, written = ExportDialog(window.session, window, window.workspace.on_screen()), set()
    for row in range(offered.things.count()):
        offered.things.setCurrentRow(row)
        for index in range(offered.format.count()):
            dialog = ExportDialog(window.session, window, window.workspace.on_screen())
            dialog.things.setCurrentRow(row)
            dialog.format.setCurrentIndex(index)
            path = tmp_path / f"{row}{dialog.format.currentData()}"
            monkeypatch.setattr("hmmgui.gui.exporting.delivery.choose_target", lambda *_args, path=path: path)
            qtbot.mouseClick(dialog.save, LEFT)
            qtbot.waitUntil(path.exists, timeout=60_000)
            written.add(path.suffix)
    assert written == {".png", ".svg", ".pdf", ".tex", ".html", ".gif", ".csv", ".tsv", ".md", ".py", ".m"}
    assert next(tmp_path.glob("*.py")).read_text(encoding="utf-8") == hmmlearn_script(window.scenario)


def test_the_trellis_goes_to_the_clipboard(window, qtbot):
    QApplication.clipboard().clear()
    qtbot.keyClick(window, Key.Key_E, CTRL)
    qtbot.mouseClick(QApplication.activeModalWidget().copy, LEFT)
    qtbot.waitUntil(lambda: QApplication.clipboard().image().width() > 1000)


def test_a_new_exercise_opens_in_practice(window, qtbot):
    dialog = ExerciseDialog(window.session, window)
    dialog.fields[0].setValue(7)
    qtbot.mouseClick(dialog.practise, LEFT)
    assert window.scenario.title == "Exercise" and window.stage.practice.isVisible()
