"""A seeded random walk through the window. WALK_STEPS and WALK_SEED make it longer, or another.

Workers finish when they will, so a seed fixes the choices but not every turn: a fault is told with its last actions.
"""

import itertools
import math
import os
import traceback
from collections import Counter

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMenu, QMessageBox

from hmmgui.figures.drawing import Text
from hmmgui.gui.pages import PAGES
from hmmgui.gui.state.interpreter import run_event_loop
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.editors import Editor, NameEditor
from hmmgui.i18n import _
from hmmgui.scenario.file.reading import load
from hmmgui.scenario.file.writing import to_json
from tests.gui.fresh_results import check_results, wait
from tests.gui.hasty_user import HastyUser
from tests.gui.odd_files import write_odd_files

STEPS, SEED = int(os.environ.get("WALK_STEPS", 600)), int(os.environ.get("WALK_SEED", 1))
# Warnings of the offscreen platform, of QTest, and of Windows when it has no more precise timers.
NOT_OURS = ("This plugin does not support", "Mouse event at", "QEventDispatcherWin32Private::registerTimer")


class Ledger:
    """Work may leave the window only by being saved, or by a click on Discard."""

    def __init__(self, window, monkeypatch):
        self._session = session = window.session
        self._made, self._discarded = session.document, []
        ask, replace = QMessageBox.exec, session.open

        def asked(box):
            answer = ask(box)
            if answer == QMessageBox.StandardButton.Discard:
                self._discarded.append(session.scenario)
            elif box.clickedButton() and box.clickedButton().text() == _("Discard"):
                self._discarded += [each for each in session.results.values() if _(each.question) in box.text()]
            return answer

        def opened(scenario, path=None):
            at_risk = [each for each in session.results.values() if each.at_risk] + [
                session.scenario
            ] * session.modified
            assert all(any(each is other for other in self._discarded) for each in at_risk) and not session.jobs.writing
            self._discarded.clear()
            replace(scenario, path)
            self._note_edit()

        monkeypatch.setattr(QMessageBox, "exec", asked)
        monkeypatch.setattr(session, "open", opened)
        session.undo_stack.indexChanged.connect(self._note_edit)

    def _note_edit(self):
        self._made = self._session.document

    def check(self):
        """Nothing but an edit changes the document, and a window that says it is saved has all of it in its file."""
        session = self._session
        assert session.document == self._made
        if session.path and not session.modified:
            assert to_json(load(session.path, drafts=True)) == to_json(self._made)


class Walk:
    def __init__(self, user, ledger):
        self.user, self.window, self._ledger = user, user.window, ledger
        self.checked, self.faults = Counter(), {}

    def run(self, qtbot):
        """Inside an event loop: outside any, Qt frees a closed dialog sooner than it does in the program."""
        loop = QEventLoop()

        def steps():
            for number in range(STEPS):
                with qtbot.captureExceptions() as raised:
                    try:
                        self._step()
                    except Exception as error:
                        raised.append((type(error), error, error.__traceback__))
                for _kind, error, _trace in raised:
                    self._note(number, error)
            loop.quit()

        QTimer.singleShot(0, steps)
        run_event_loop(loop.exec)

    def _step(self):
        user = self.user
        user.act()
        delete_what_is_due()
        check_drawings(self.window)
        if user.front() is self.window and user.random.random() < 0.4:
            self.check()

    def check(self):
        self.window.stage.view.player.pause()
        for result in self.window.session.results.values():
            if result.question:  # A whole fit or lab can take minutes.
                result.stop()
        wait(self.window.session)
        if self.user.front() is self.window:
            self._ledger.check()
            self.checked[self.window.stage.page.key] += check_results(self.window)

    def _note(self, number, error):
        place = tuple((frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)[-2:])
        if place not in self.faults:
            document = self.window.session.path or self.window.scenario.title
            story = [f"Action {number} of seed {SEED}, in {document}:", *self.user.trail]
            self.faults[place] = "\n".join([*story, "".join(traceback.format_exception(error, limit=-7))])
            print(self.faults[place], flush=True)


def delete_what_is_due():
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def check_drawings(window):
    for canvas in window.findChildren(Canvas):
        for shape in canvas.drawing.shapes if canvas.isVisible() and canvas.drawing else ():
            if isinstance(shape, Text):
                assert type(shape.bold) is bool, shape  # Qt refuses NumPy's, unless a cache has seen Python's first.
                assert math.isfinite(shape.x + shape.y + shape.size), shape
                assert not "".join(run.text for run in shape.runs).isspace(), shape


def strays():
    """Widgets of ours that belong to no window."""
    return {
        widget
        for widget in QApplication.topLevelWidgets()
        if widget.parent() is None and type(widget).__module__.startswith("hmmgui")
    }


@pytest.fixture
def user(window, tmp_path, monkeypatch):
    user, serial = HastyUser(window, SEED, write_odd_files(tmp_path)), itertools.count()

    def to_open(*_arguments):
        return str(user.random.choice([*user.files, tmp_path / "gone.json", ""])), ""

    def to_save(_parent, _title, _suggestion, kinds):
        name = user.random.choice([f"saved {next(serial)}"] * 6 + ["no such folder/x", None])
        return str(tmp_path / name) if name else "", user.random.choice(kinds.split(";;"))

    monkeypatch.setattr(QFileDialog, "getOpenFileName", to_open)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", to_save)
    return user


def test_a_random_walk_breaks_nothing(user, qtbot, qtlog, monkeypatch, tmp_path):
    window, before = user.window, strays()
    walk = Walk(user, Ledger(window, monkeypatch))
    walk.run(qtbot)
    print(f"{user.counts.total()} actions; {walk.checked.total()} results checked: {dict(walk.checked)}")
    while user.front() is not window:
        user.front().close()
    delete_what_is_due()

    assert not walk.faults
    for editor in window.findChildren(Editor):
        editor.discard()
    walk.check()  # A fit that is still running would take a first guess's place after the save.
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_arguments: (str(tmp_path / "last.json"), ""))
    for _attempt in range(20):  # A question on the way is answered at random, and perhaps with Go back.
        if window.session.path != tmp_path / "last.json":
            window.documents.save_as()
            wait(window.session)
    for page in PAGES:
        window.stage.open(page)
        walk.check()
    assert window.session.path == tmp_path / "last.json" and not window.isWindowModified(), "\n".join(user.trail)
    delete_what_is_due()
    assert not [record.message for record in qtlog.records if not record.message.startswith(NOT_OURS)]
    assert walk.checked.total() > STEPS / 20
    assert strays() <= before
    passing = Counter(type(each) for kind in (QDialog, NameEditor) for each in window.findChildren(kind))
    assert max(passing.values(), default=0) <= 1, passing
    assert len(window.findChildren(QMenu)) < 50
