"""One dialog for everything on screen that can be taken away."""

from collections.abc import Callable, Iterator, Mapping, Sequence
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
        self._shown = shown
        self._report = _report(session, shown.lab) if shown.lab else None
        self._steps = self._run_of_steps(range(0)) if shown.steps else None
        self.preview = ExportPreview(session)
        self._things, self._previews = zip(*self._gather(), strict=True)
        self.things = QListWidget()
        self.things.setAccessibleName(_("What to export"))
        self.things.addItems([thing.name for thing in self._things])
        self.format = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.format.setAccessibleName(_("Format"))
        count = shown.steps or 1
        first = 1 if count <= MOST_SLIDES else shown.step + 1
        self.first = QSpinBox(minimum=1, maximum=count, value=first)
        self.first.setAccessibleName(_("From step"))
        self.last = QSpinBox(minimum=first, maximum=count, value=count if count <= MOST_SLIDES else first + 99)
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
        self.format.currentIndexChanged.connect(self._show_chosen)
        self.first.valueChanged.connect(self._show_chosen)
        self.finished.connect(self.preview.stop)
        self.things.setCurrentRow(0)
        self.things.setFocus()

    def _gather(self) -> Iterator[tuple[Exportable, Callable[[], object]]]:
        """Each thing, with what shows its preview. The page's own come before the model's."""
        shown, preview, scenario = self._shown, self.preview, self._session.scenario
        notation = self._session.settings.notation
        own, of_model = (
            {name: draw(LIGHT) for name, draw in figures.items()}
            for figures in (shown.own_figures, shown.model_figures)
        )
        yield from self._still_things(own, shown.own_tables)
        if self._steps and (trace := shown.trace):
            yield self._steps, lambda: preview.show_step(trace, self.first.value() - 1)
        elif self._steps:
            yield self._steps, partial(preview.show_figure, next(iter((own | of_model).values())))
        if lesson := scenario.lesson:
            yield (
                exportable.recorded(_("The lesson"), partial(shown.record, None)),
                partial(preview.show_lesson, lesson),
            )
        listed = {table.title for table in shown.own_tables}
        yield from self._still_things(
            {name: picture for name, picture in of_model.items() if name not in own},
            [table for table in shown.model_tables if table.title not in listed],
        )
        if self._report and shown.lab:
            yield self._report, partial(preview.show_article, partial(lab_report, shown.lab, notation))
        if not scenario.review.problems and scenario.sequences and all(map(len, scenario.sequences)):
            script = exportable.script(scenario)
            yield script, lambda: preview.show_script(script, self.format.currentData())

    def _still_things(
        self, pictures: Mapping[str, Drawing | Chart], tables: Sequence[Table]
    ) -> Iterator[tuple[Exportable, Callable[[], object]]]:
        preview, digits = self.preview, self._session.settings.notation.digits
        for name, picture in pictures.items():
            thing = exportable.figure(_("Picture: {name}").format(name=name), picture)
            yield thing, partial(preview.show_figure, picture)
        for table in tables:
            yield exportable.table(table, digits), partial(preview.show_table, table)

    def _run_of_steps(self, chosen: range) -> Exportable:
        if self._shown.trace:
            return exportable.steps(self._shown.trace, chosen)
        return exportable.recorded(_("A run of steps"), partial(self._shown.record, chosen))

    def _offer_formats(self, index: int) -> None:
        self.format.clear()
        for suffix, name in self._things[index].formats.items():
            self.format.addItem(_(name), suffix)
        self._range.setVisible(self._things[index] is self._steps)

    def _show_chosen(self) -> None:
        self.preview.stop()
        self.copy.setEnabled(self.format.currentData() in COPIABLE)
        if self.format.count():
            self._previews[self.things.currentRow()]()

    def _chosen(self) -> Exportable:
        thing: Exportable = self._things[self.things.currentRow()]
        return self._run_of_steps(range(self.first.value() - 1, self.last.value())) if thing is self._steps else thing

    def _hand_in(self, shown: OnScreen) -> None:
        self.accept()
        open_hand_in(self._session, self._window, shown)

    def _copy(self) -> None:
        to_clipboard(self._session, self._window, self._chosen(), self.format.currentData())
        self.accept()

    def _save(self) -> None:
        thing = self._chosen()
        if path := ask_path(self._session, self, thing, [self.format.currentData()]):
            lab = self._shown.lab if thing is self._report else None
            to_file(self._session, self._window, thing, path, partial(_note_exported, self._session, lab))
            self.accept()
