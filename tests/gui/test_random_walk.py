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
from hmmgui.gui.panels.tables.name_editor import NameEditor
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.scenario.file.reading import load
from tests.gui.fresh_results import check_results, wait
from tests.gui.hasty_user import HastyUser
from tests.gui.odd_files import write_odd_files

STEPS, SEED = int(os.environ.get("WALK_STEPS", 600)), int(os.environ.get("WALK_SEED", 1))
NOT_OURS = ("This plugin does not support", "Mouse event at")  # Warnings of the offscreen platform and of QTest.


class Ledger:
    """Work may leave the window only by being saved, or by a click on Discard."""

    def __init__(self, session, monkeypatch):
        self._session, self._discarded, self._first = session, None, session.scenario
        ask, replace = QMessageBox.exec, session.open

        def asked(box):
            answer = ask(box)
            if answer == QMessageBox.StandardButton.Discard:
                self._discarded = session.scenario
            return answer

        def opened(scenario, path=None):
            assert session.undo_stack.isClean() or self._discarded is session.scenario
            self._first = scenario
            replace(scenario, path)

        monkeypatch.setattr(QMessageBox, "exec", asked)
        monkeypatch.setattr(session, "open", opened)

    def check(self):
        session, now, stack = self._session, self._session.scenario, self._session.undo_stack
        if stack.index() == 0:
            assert now is self._first
        elif session.path and stack.isClean() and not now.lesson and not session.jobs.busy():
            saved = load(session.path, drafts=True)
            assert (saved.states, saved.symbols, saved.title) == (now.states, now.symbols, now.title)
            assert list(map(len, saved.sequences)) == list(map(len, now.sequences))
            for name, grid in now.grids.items():
                assert saved.grids[name].values == pytest.approx(grid.values)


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
        loop.exec()

    def _step(self):
        user, session = self.user, self.window.session
        user.act()
        delete_what_is_due()
        check_drawings(self.window)
        if user.front() is self.window and user.random.random() < 0.5:
            wait(session, user.random.choice([0, 0.5]))
            self._ledger.check()
            if not self.window.stage.view.player.playing and not session.jobs.busy():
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


def test_a_random_walk_breaks_nothing(user, qtbot, qtlog, monkeypatch):
    window, before = user.window, strays()
    walk = Walk(user, Ledger(window.session, monkeypatch))
    walk.run(qtbot)
    print(f"{user.counts.total()} actions; {walk.checked.total()} results checked: {dict(walk.checked)}")
    while user.front() is not window:
        user.front().close()
    delete_what_is_due()

    assert not walk.faults
    assert not [record.message for record in qtlog.records if not record.message.startswith(NOT_OURS)]
    assert walk.checked.total() > STEPS / 20
    assert strays() <= before
    passing = Counter(type(each) for kind in (QDialog, NameEditor) for each in window.findChildren(kind))
    assert max(passing.values(), default=0) <= 1, passing
    assert len(window.findChildren(QMenu)) < 50
