"""A fresh exercise, to practise on or to print."""

import random

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QSpinBox, QWidget

from hmmgui.gui.exporting.sections import open_sheet
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, label, row
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.steps.practice.exercise import LENGTHS, STATE_COUNTS, SYMBOL_COUNTS, make_exercise


def new_exercise(session: Session, parent: QWidget) -> None:
    ExerciseDialog(session, parent.window()).open()


class ExerciseDialog(QDialog):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle(_("New exercise"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._window = session, window
        form = QFormLayout(self)
        form.addRow(label(_("The same seed gives the same exercise."), "muted"))
        self.fields = []
        for name, allowed, value in (
            (_("Seed"), range(1_000_000), random.randrange(1_000_000)),
            (_("Number of states"), STATE_COUNTS, 2),
            (_("Number of symbols"), SYMBOL_COUNTS, 3),
            (_("Length"), LENGTHS, 3),
        ):
            self.fields.append(QSpinBox(minimum=allowed[0], maximum=allowed[-1], value=value))
            form.addRow(name, self.fields[-1])
        self.sheet = button(_("Question sheet…"), self._make_sheet)
        self.practise = button(_("Practise on it"), self._practise, role="primary")
        self.practise.setDefault(True)
        form.addRow(row(None, button(_("Cancel"), self.reject), self.sheet, self.practise))

    def _exercise(self) -> Scenario:
        return make_exercise(*(field.value() for field in self.fields))

    def _practise(self) -> None:
        session, scenario, seed = self._session, self._exercise(), self.fields[0].value()

        def begin() -> None:
            session.configure(practising=True)
            session.page_requested.emit("forward")
            session.notify(_("Made from seed {seed}.").format(seed=seed))

        self.accept()
        session.open_requested.emit(scenario, begin)

    def _make_sheet(self) -> None:
        self.accept()
        open_sheet(self._session, self._window, self._exercise(), self.fields[0].value())
