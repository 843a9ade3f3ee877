"""One dialog for everything on screen that can be taken away."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QListWidget, QSpinBox, QWidget

from hmmgui.export import exportable
from hmmgui.export.exportable import Exportable
from hmmgui.export.report import lab_report
from hmmgui.export.slides import MOST_SLIDES
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Chart
from hmmgui.gui.exporting import OnScreen
from hmmgui.gui.exporting.delivery import COPIABLE, ask_path, to_clipboard, to_file
from hmmgui.gui.exporting.sections import open_hand_in
from hmmgui.gui.exporting.thumbnail import ExportPreview
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, row
from hmmgui.i18n import _
from hmmgui.table import Table

if TYPE_CHECKING:
    from hmmgui.learning.lab import LabResult


def export(session: Session, window: QWidget, shown: OnScreen) -> None:
    if session.scenario.states:
        ExportDialog(session, window, shown).open()
    else:
        session.complain(_("There is nothing to export yet."))


def export_report(session: Session, parent: QWidget, lab: "LabResult") -> None:
    thing = _report(session, lab)
    if path := ask_path(session, parent, thing, list(thing.formats)):
        to_file(session, parent.window(), thing, path, partial(_note_exported, session, lab))


def _note_exported(session: Session, lab: "LabResult | None") -> None:
    if lab and session.results["lab"].result is lab:
        session.results["lab"].kept = True


def _report(session: Session, lab: "LabResult") -> Exportable:
    return exportable.article(_("Lab report"), partial(lab_report, lab, session.settings.notation))


class ExportDialog(QDialog):
    def __init__(self, session: Session, window: QWidget, shown: OnScreen) -> None:
        super().__init__(window)
        self.setWindowTitle(_("Export"))
        self.setMinimumSize(760, 420)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._window = session, window
        self._trace, self._lab = shown.trace, shown.lab
        self._report = _report(session, shown.lab) if shown.lab else None
        self._previews: dict[int, Drawing | Chart | Table] = {}  # By row of the list.
        self._things = self._gather(shown)
        self.preview = ExportPreview(session)
        self.things = QListWidget()
        self.things.setAccessibleName(_("What to export"))
        self.things.addItems([thing.name for thing in self._things])
        self.format = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.format.setAccessibleName(_("Format"))
        count = len(self._trace or ()) or 1
        first = 1 if count <= MOST_SLIDES else shown.step + 1
        self.first = QSpinBox(minimum=1, maximum=count, value=first)
        self.first.setAccessibleName(_("From step"))
        self.last = QSpinBox(minimum=first, maximum=count, value=count if count <= 100 else first + 29)
        self.last.setAccessibleName(_("to step"))
        self.first.valueChanged.connect(self.last.setMinimum)
        self._range = QWidget()
        self._range.setLayout(row(label(_("From step")), self.first, label(_("to step")), self.last, None))
        self.copy = button(_("Copy"), self._copy, _("Put it on the clipboard"))
        self.save = button(_("Save…"), self._save, role="primary")
        self.save.setDefault(True)
        buttons = row(label(_("Format")), self.format, None, button(_("Cancel"), self.reject), self.copy, self.save)
        tip = _("The model and this page’s working, as a PDF, a web page or LaTeX")
        self.hand_in = button(_("Hand-in or report…"), partial(self._hand_in, shown), tip)
        heading = row(label(_("What to export"), "heading"), None, self.hand_in)
        self.things.setFixedWidth(270)
        self.things.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.things.setWordWrap(True)
        layout = column(heading, row(self.things, self.preview), self._range, buttons, spacing=10)
        layout.setContentsMargins(14, 12, 14, 12)
        self.setLayout(layout)
        self.things.currentRowChanged.connect(self._offer_formats)
        self.format.currentIndexChanged.connect(lambda: self.copy.setEnabled(self.format.currentData() in COPIABLE))
        self.things.setCurrentRow(0)

    def _gather(self, shown: OnScreen) -> list[Exportable]:
        session = self._session
        figures, tables = {**shown.own_figures, **shown.model_figures}, [*shown.own_tables, *shown.model_tables]
        pictures = {_("Picture: {name}").format(name=name): draw(LIGHT) for name, draw in figures.items()}
        things = [exportable.figure(name, picture) for name, picture in pictures.items()]
        self._previews.update(enumerate(pictures.values()))
        if self._trace:
            things.append(exportable.steps(self._trace, range(0)))
        self._previews.update(enumerate(tables, len(things)))
        things += [exportable.table(table, session.settings.notation.digits) for table in tables]
        if self._report:
            things.append(self._report)
        scenario = session.scenario
        if not scenario.review.problems and scenario.sequences and all(map(len, scenario.sequences)):
            things.append(exportable.script(scenario))
        return things

    def _offer_formats(self, index: int) -> None:
        self.preview.show_thing(self._previews.get(index))
        self.format.clear()
        for suffix, name in self._things[index].formats.items():
            self.format.addItem(_(name), suffix)
        self._range.setVisible(".gif" in self._things[index].formats)

    def _chosen(self) -> Exportable:
        if self._trace and not self._range.isHidden():
            return exportable.steps(self._trace, range(self.first.value() - 1, self.last.value()))
        return self._things[self.things.currentRow()]

    def _hand_in(self, shown: OnScreen) -> None:
        self.accept()
        open_hand_in(self._session, self._window, shown)

    def _copy(self) -> None:
        to_clipboard(self._session, self._window, self._chosen(), self.format.currentData())
        self.accept()

    def _save(self) -> None:
        thing = self._chosen()
        if path := ask_path(self._session, self, thing, [self.format.currentData()]):
            lab = self._lab if thing is self._report else None
            to_file(self._session, self._window, thing, path, partial(_note_exported, self._session, lab))
            self.accept()
