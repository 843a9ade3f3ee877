"""A fresh exercise, to practise on or to print."""

import random

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QSpinBox, QWidget

from hmmgui.export import exportable
from hmmgui.export.report import exercise_sheet, exercise_solution, solution_path
from hmmgui.gui.exporting.delivery import to_file
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, label, row
from hmmgui.gui.widgets.file_names import choose_target, may_replace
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
            (_("Seed"), range(1_000_000), random.randrange(1, 1000)),
            (_("Number of states"), STATE_COUNTS, 2),
            (_("Number of symbols"), SYMBOL_COUNTS, 3),
            (_("Length"), LENGTHS, 3),
        ):
            self.fields.append(QSpinBox(minimum=allowed[0], maximum=allowed[-1], value=value))
            form.addRow(name, self.fields[-1])
        self.sheet = button(_("Save sheet and solution…"), self._save)
        self.practise = button(_("Practise on it"), self._practise, role="primary")
        self.practise.setDefault(True)
        form.addRow(row(None, button(_("Cancel"), self.reject), self.sheet, self.practise))

    def _exercise(self) -> Scenario:
        return make_exercise(*(field.value() for field in self.fields))

    def _practise(self) -> None:
        session, scenario = self._session, self._exercise()

        def begin() -> None:
            session.configure(practising=True)
            session.page_requested.emit("forward")

        self.accept()
        session.open_requested.emit(scenario, begin)

    def _save(self) -> None:
        scenario, notation = self._exercise(), self._session.settings.notation
        path = choose_target(self, _("Export"), scenario.title, {".pdf": "PDF", ".html": _("Web page")})
        if path and may_replace(self, solution_path(path)):
            sheet = exportable.article(scenario.title, lambda: exercise_sheet(scenario, notation))
            solution = exportable.article(scenario.title, lambda: exercise_solution(scenario, notation))
            to_file(self._session, self._window, sheet, path)
            to_file(self._session, self._window, solution, solution_path(path))
            self.accept()
