"""A copy of unsaved work that outlives a crash, and the offer of it at the next start."""

import json
import re
import uuid
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer
from PySide6.QtWidgets import QWidget

from hmmgui.errors import InputError
from hmmgui.gui.shell.documents import Documents
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, card, column, label, row
from hmmgui.i18n import N_, _
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.reading import load
from hmmgui.scenario.file.writing import save
from hmmgui.text.numerals import shorten


def recovery_folder() -> Path:
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(data, "hmmgui", "unsaved")


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only when its process has gone, however old it is.
    return lock


def _title(copy: Path) -> str:
    """Read only the start of the file, which may be large."""
    with copy.open("rb") as file:
        found = re.search(rb'^  "title": (".*"),$', file.read(1000), re.MULTILINE)
    return shorten(json.loads(found[1])) if found else _("Untitled")


class Autosave(QObject):
    """A window's copy is locked while the window lives, so that other windows leave it alone."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.path = recovery_folder() / f"{uuid.uuid4().hex}.json"
        self._lock = _lock(self.path)
        self._timer = QTimer(self, singleShot=True, interval=700)
        self._timer.timeout.connect(self.write)
        session.undo_stack.indexChanged.connect(self._schedule)
        session.undo_stack.cleanChanged.connect(self._schedule)

    def _schedule(self) -> None:
        """Wait for a pause in the editing, so that writing a large model does not slow a drag."""
        self._timer.start()

    def write(self) -> None:
        session = self._session
        if session.jobs.busy("autosave"):
            self._timer.start()
        elif session.undo_stack.isClean():
            self.remove()
        else:
            scenario = session.document
            session.jobs.run(
                "autosave", lambda _progress: self.keep(scenario), lambda _done: None, follows_document=False
            )

    def keep(self, scenario: Scenario) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(_("No recovery copy can be kept: {reason}.").format(reason=error.strerror)) from error
        self._hold()
        save(scenario, self.path)

    def adopt(self, copy: Path) -> None:
        self._hold()
        copy.replace(self.path)

    def _hold(self) -> None:
        if not self._lock.isLocked():
            self._lock.tryLock(0)

    def remove(self) -> None:
        self._timer.stop()
        if self._lock.isLocked():
            self.path.unlink(missing_ok=True)
            self._lock.unlock()


class RecoveryOffer(QWidget):
    """Offers abandoned copies, newest first. One that is ignored is offered again at the next start."""

    def __init__(self, session: Session, documents: Documents, autosave: Autosave) -> None:
        super().__init__()
        self._session, self._documents, self._autosave = session, documents, autosave
        self._copy = Path()
        self._text = label(wrap=True)
        self.restore = button(_("Restore"), self._restore, role="primary")
        self.discard = button(_("Discard"), self._discard)
        layout = row(self._text, self.restore, self.discard)
        layout.setStretchFactor(self._text, 1)
        self.setLayout(column(card(layout)))
        self._offer_next()

    def _offer_next(self) -> None:
        # Each QLockFile unlocks again when it is garbage-collected.
        dated = [(copy.stat().st_mtime, copy) for copy in recovery_folder().glob("*.json") if _lock(copy).tryLock(0)]
        if not dated:
            self.hide()
            return
        when, self._copy = max(dated)
        text = _("hmmgui stopped at {time}, before “{title}” was saved.")
        self._text.setText(text.format(time=f"{datetime.fromtimestamp(when):%Y-%m-%d %H:%M}", title=_title(self._copy)))

    def _restore(self) -> None:
        self._documents.settle(self._take_over)

    def _take_over(self) -> None:
        copy = self._copy

        def restored(scenario: Scenario) -> None:
            self._session.open(scenario)
            self._session.undo_stack.resetClean()
            self._autosave.adopt(copy)
            self._offer_next()

        self._session.jobs.run("open", lambda _progress: load(copy, drafts=True), restored, label=N_("Opening…"))

    def _discard(self) -> None:
        self._copy.unlink(missing_ok=True)
        self._offer_next()
