"""Typing, pasting or opening an alignment, to build a profile from."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from hmmgui.data.readers.alignments import alignment_text, read_alignment
from hmmgui.data.readers.source import Source
from hmmgui.files import naming
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, row
from hmmgui.gui.widgets.file_names import choose_source
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.scenario.profile import build_profile, rebuilt
from hmmgui.steps.profile.tables import summary

PAGE = "baum-welch"
_SMALL_TEXT = 3_000


def open_profile(session: Session, profile: Scenario) -> None:
    """As a new document, at the first step of its building."""

    def opened() -> None:
        if not profile.title:  # A pasted alignment is in no file.
            session.undo_stack.resetClean()
        session.page_requested.emit(PAGE)
        session.notify(summary(profile.alignment) if profile.alignment else "")

    session.open_requested.emit(profile, opened)


class AlignmentDialog(QDialog):
    """With `editing`, it changes the open profile's alignment. It stays open while the text is refused."""

    def __init__(self, session: Session, parent: QWidget, *, editing: bool = False) -> None:
        super().__init__(parent)
        self._session, self._title = session, ""
        self._old = session.scenario.alignment if editing else None
        self.setWindowTitle(_("Profile from an alignment"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = QPlainTextEdit(alignment_text(self._old) if self._old else "", tabChangesFocus=True)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setPlaceholderText(_("FASTA, Stockholm, Clustal, or one row a line, with - for a gap"))
        self.text.setAccessibleName(_("Alignment"))
        self.letters = QLineEdit(self._old.letters if self._old else "", placeholderText=_("from the letters"))
        self.letters.setAccessibleName(_("Alphabet"))
        self.problem = label(role="error", wrap=True)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self
        )
        self.buttons.accepted.connect(self._build)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: session.jobs.drop("alignment"))
        choose = button(_("Open…"), self._choose)
        choose.setAutoDefault(False)
        layout = column(self.text, row(label(_("Alphabet")), self.letters), self.problem, row(choose, self.buttons))
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        self.resize(560, 380)
        self.text.setFocus()

    def _run(self, work: Callable[[Progress], object], done: Callable[..., object], *, small: bool) -> None:
        run = partial(self._session.jobs.run, "alignment", failed=self.problem.setText, follows_document=False)
        run(work, done, small=small, label=_("Reading…"))

    def _choose(self) -> None:
        if not (path := choose_source(self, _("Open"), _("All files (*)"))):
            return

        def read(_progress: Progress) -> str:
            with naming(path):
                return alignment_text(read_alignment(Source.of_file(path).text(None)))

        self._title = path.stem
        self._run(read, self.text.setPlainText, small=False)

    def _build(self) -> None:
        session, scenario, old, title = self._session, self._session.scenario, self._old, self._title
        text, letters = self.text.toPlainText(), self.letters.text()

        def work(_progress: Progress) -> Scenario:
            tidy = Source.of_text(text).text(None) if text.strip() else ""
            if old is None:
                return build_profile(read_alignment(tidy, letters), title)
            read = read_alignment(tidy, letters, old.threshold, old.pseudocount, to_shares=old.to_shares)
            return rebuilt(scenario, read)

        def done(profile: Scenario) -> None:
            self.accept()
            if old is None:
                open_profile(session, profile)
            else:
                session.edit(_("Edit the alignment"), lambda _before: profile)

        self._run(work, done, small=len(text) < _SMALL_TEXT)
