import json
import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import hmmgui
from hmmgui.gui.shell.documents import recent_files
from hmmgui.paths import SCENARIOS
from hmmgui.progress import Progress
from hmmgui.scenario import Cell
from hmmgui.scenario.edits.values import set_entries

CTRL = Qt.KeyboardModifier.ControlModifier
Answer = QMessageBox.StandardButton


def edit(window, first="1/2", second="1/6"):
    window.session.edit("Edit", lambda now: set_entries(now, {Cell("start", 0): first, Cell("start", 1): second}))


def answer(choice):
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().button(choice).click())


@pytest.fixture
def target(tmp_path, monkeypatch):
    """What the user picks in any file dialog."""
    path = tmp_path / "作业.json"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_args: (str(path.with_suffix("")), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_args: (str(path), ""))
    return path


def test_edit_undo_redo_save_and_reopen(window, open_window, qtbot, target):
    original = window.scenario
    edit(window)
    edited = window.scenario
    qtbot.keyClick(window, Qt.Key.Key_Z, CTRL)
    assert window.scenario == original and not window.isWindowModified()
    qtbot.keyClick(window, Qt.Key.Key_Y, CTRL)
    assert window.isWindowModified()
    qtbot.keyClick(window, Qt.Key.Key_S, CTRL)
    assert not window.isWindowModified() and recent_files() == [target]
    assert json.loads(target.read_bytes())["start"] == ["1/2", "1/6", "1/3"]
    other = open_window()
    qtbot.keyClick(other, Qt.Key.Key_O, CTRL)
    assert other.scenario == edited


@pytest.mark.parametrize(
    ("choice", "closes", "saves"),
    [(Answer.Cancel, False, False), (Answer.Discard, True, False), (Answer.Save, True, True)],
)
def test_closing_with_unsaved_work_asks(window, target, choice, closes, saves):
    edit(window)
    answer(choice)
    assert (window.close(), target.exists()) == (closes, saves)


def test_a_failed_save_keeps_the_window_and_the_work(window, tmp_path):
    edit(window)
    window.session.path = tmp_path / "gone" / "work.json"
    answer(Answer.Save)
    assert not window.close() and window.isWindowModified()
    assert "cannot be written" in QApplication.activeModalWidget().text()


def test_a_bad_file_leaves_the_work_untouched(window, qtbot, target):
    target.write_text('{"format": 1,\n "states": [<b>]}')
    edit(window)
    before = window.scenario
    qtbot.keyClick(window, Qt.Key.Key_O, CTRL)
    assert window.scenario is before and window.session.undo_stack.canUndo()
    assert "line 2, column 13" in QApplication.activeModalWidget().text()


def test_a_dropped_file_opens(window):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(SCENARIOS / "umbrella-world.json")])
    window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
    )
    assert window.scenario.states == ("rain", "no rain")


def test_work_left_by_a_crash_is_offered_at_the_next_start(window, open_window, qtbot):
    edit(window, "0.9")  # Not even a valid model.
    copy = window.autosave.path
    qtbot.waitUntil(copy.exists)
    assert not open_window().offer.isVisible(), "a living window's copy is its own"
    copy.rename(copy.with_name("abandoned.json"))
    after = open_window()
    qtbot.mouseClick(after.offer.restore, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: after.scenario == window.scenario)
    assert after.isWindowModified() and not after.offer.isVisible()
    answer(Answer.Discard)
    after.documents.open(SCENARIOS / "nile.json")
    assert not after.isWindowModified()
    after.close()
    assert list(copy.parent.glob("*.json")) == []


def test_a_result_for_an_older_document_is_dropped(window, qtbot):
    results = []

    def work(progress: Progress):
        while not progress.cancelled:
            time.sleep(0.001)

    window.session.jobs.run("test", work, results.append)
    edit(window)
    window.session.jobs.run("test", lambda _progress: "new", results.append)
    qtbot.waitUntil(lambda: bool(results))
    assert results == ["new"]


def test_an_invalid_model_covers_the_results_and_the_step_survives(window, qtbot):
    for _press in range(4):
        qtbot.keyClick(window, Qt.Key.Key_Right)
    edit(window, "0.9")
    assert not window.stage.current and "sum to 1.4" in window.stage.overlay.message.text()
    assert window.workspace.status.score.text() == "" and window.session.step is None
    edit(window)
    assert window.stage.current and window.stage.view.player.index == 4


def test_show_takes_a_model(open_window):
    window = open_window(hmmgui.HMM([1, 0], [[0.5, 0.5], [0, 1]], hmmgui.Poisson([1, 5])))
    assert (window.scenario.states, window.scenario.model.emission.family) == (("S1", "S2"), "poisson")
    assert "observations" in window.stage.overlay.message.text()


def test_a_title_stays_text(open_window):
    window = open_window(replace(hmmgui.load(SCENARIOS / "shanghai-trip.json"), title="<s>R&D [*]"))
    assert window.windowHandle().title() == "<s>R&D [*] — hmmgui"


def test_no_worker_imports_qt(tmp_path):
    """PySide can crash when a class of its own is made off the main thread."""
    (tmp_path / "counts.csv").write_text("count\n3\n1\n4\n1\n5\n9\n")
    script = """
import os, sys, threading, time
from PySide6.QtWidgets import QApplication
import hmmgui
seen = []
sys.addaudithook(lambda event, args: event == "import" and seen.append((threading.current_thread().name, args[0])))
application = QApplication([])
window = hmmgui.show("counts.csv")
while window.session.jobs.busy() or "networkx" not in sys.modules or window.stage.page.key != "fit":
    application.processEvents()
    time.sleep(0.01)
    if dialog := application.activeModalWidget():
        dialog.go.click()
print(sorted({thread for thread, name in seen if name.startswith(("PySide6", "pyqtgraph", "hmmgui.gui"))}), flush=True)
os._exit(0)
"""
    homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | homes, capture_output=True, text=True, timeout=60
    )
    assert done.stdout.strip() == "['MainThread']", done.stderr
