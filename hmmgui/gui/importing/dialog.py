"""The preview of a data file: how to read it, and what to do with it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QWidget

from hmmgui.core import FAMILIES
from hmmgui.data import ReadOptions
from hmmgui.data.options import KEEP_EXTREMES, listed
from hmmgui.data.preview import Preview, preview
from hmmgui.data.readers.source import Source
from hmmgui.data.transforms import TRANSFORMS
from hmmgui.figures.series.preview import preview_plot
from hmmgui.gui.importing.preview_text import question, report
from hmmgui.gui.importing.role_table import RoleTable
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, row, set_role
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.i18n import N_, _
from hmmgui.scenario.labels import described
from hmmgui.text.numerals import shorten

Use = Literal["replace", "add", "new"]
Choices = Sequence[tuple[str, Any]]

LANE = "import"
_FIELDS = {
    "encoding": (N_("Encoding"), N_("How the file’s bytes stand for letters")),
    "sheet": (N_("Sheet"), N_("The sheet that holds the data")),
    "header": (N_("First row"), N_("Whether the table begins with the names of its columns")),
    "decimal": (N_("Decimal mark"), N_("The decimal mark, where the table does not show it.")),
    "missing": (N_("Extremes"), N_("Instruments write numbers such as -999 where they have no reading")),
    "unit": (N_("Read by"), N_("What one observation is")),
    "by": (N_("Class"), N_("The part of each heading that names its class. Fit then learns a model for each.")),
    "transform": (N_("Observe"), N_("What to observe in place of the numbers themselves.")),
    "use": (N_("Use it to"), N_("Adding and replacing can be undone")),
    "family": (N_("Emissions"), N_("How each state of the new model produces observations")),
}
_USES = {"add": N_("add to the sequences"), "replace": N_("replace the sequences"), "new": N_("start a new model")}
_MOST_PLOTS = 2
_FIELDS_ACROSS = 3


class ImportDialog(QDialog):
    chosen = Signal(object, str, object)  # The data set, its use, and the family of a new model.

    def __init__(self, session: Session, parent: QWidget, source: Source, first: Preview, afresh: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle(
            _("Import {name}").format(name=source.title + source.suffix) if source.title else _("Paste")
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._source = session, source
        self._options = ReadOptions()
        self._afresh = afresh
        self._use: Use | None = "new" if afresh else None  # With None, it joins the open model if it fits.
        self._form = QGridLayout()
        self._form.setColumnStretch(2 * _FIELDS_ACROSS, 1)
        self._labels = {name: label(_(text)) for name, (text, _tip) in _FIELDS.items()}
        self.boxes = {name: self._add_box(name, _(text), _(tip)) for name, (text, tip) in _FIELDS.items()}
        self.table = RoleTable(session)
        self.table.chosen.connect(self._read)
        self.plots = [PlotCanvas(session, _("The series as it would be imported")) for _index in range(_MOST_PLOTS)]
        self.message = label(wrap=True)
        self.go = button(_("Import"), self._finish, role="primary")
        self.go.setDefault(True)
        scale = session.settings.text_scale
        for plot in self.plots:
            plot.setFixedHeight(round(150 * min(scale, 1.2)))
        buttons = row(None, button(_("Cancel"), self.reject), self.go)
        layout = column(self._form, self.table, row(*self.plots), self.message, buttons, spacing=10)
        layout.setStretch(1, 1)
        layout.setContentsMargins(16, 16, 16, 12)
        self.setLayout(layout)
        room = self.screen().availableSize()
        self.resize(min(round(900 * scale), room.width() - 20), min(round(520 * scale), room.height() - 50))
        self._show(first)

    def done(self, result: int, /) -> None:
        self._session.jobs.drop(LANE)
        super().done(result)

    def _add_box(self, name: str, text: str, tip: str) -> QComboBox:
        box = QComboBox(placeholderText=_("Choose…"))
        box.setToolTip(plain_tip(tip))
        box.setAccessibleName(text)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.activated.connect(lambda: self._choose(name, box.currentData()))
        self._form.addWidget(self._labels[name], 0, 0)
        self._form.addWidget(box, 0, 1)
        return box

    def _choose(self, name: str, value: Any) -> None:
        options = self._options
        if name == "use":
            self._use = value
            if (value != "new") != self.preview.for_model or self.preview.misfit:
                self._read(options)
        elif name != "family":  # Another sheet has other columns.
            self._read(replace(ReadOptions() if name == "sheet" else options, **{name: value}))

    def _read(self, options: ReadOptions) -> None:
        self._options, source = options, self._source
        scenario = None if self._use == "new" else self._session.scenario
        self.go.setEnabled(False)
        self.message.setText(_("Reading…"))
        self._session.jobs.run(
            LANE, lambda _progress: preview(source, options, scenario), self._show, follows_document=False
        )

    def _show(self, shown: Preview) -> None:
        self.preview = shown
        reader, dataset, options = shown.reader, shown.dataset, self._options
        self._offer("encoding", [(name, name) for name, _sample in shown.encodings], options.encoding)
        sheets = reader.sheet_names if len(reader.sheet_names) > 1 else []
        self._offer("sheet", [(shorten(name, 24), name) for name in sheets], reader.sheet_name)
        tabular = reader.plan or options.header is not None or "--header" in str(shown.problem)
        headed = reader.plan.sheet.headed if reader.plan else options.header
        self._offer("header", [(_("headings"), True), (_("data"), False)] if tabular else [], headed)
        in_doubt = options.decimal or "--decimal" in str(shown.problem)
        self._offer("decimal", [("1.5", "."), ("1,5", ",")] if in_doubt else [], options.decimal)
        extremes = reader.plan.extremes if reader.plan else ()
        meanings = [(_("Missing: {value}"), extremes), (_("A number: {value}"), (KEEP_EXTREMES,))] if extremes else []
        meanings = [(text.format(value=shorten(", ".join(extremes), 24)), marks) for text, marks in meanings]
        self._offer("missing", meanings, tuple(listed(options.missing)) if not shown.doubt[0] else None)
        units = [(_("letter"), "letter"), (_("word"), "word"), (_("character, to segment words"), "segment")]
        self._offer("unit", units if reader.unit else [], reader.unit)
        classes = [(shorten(", ".join(values[:20]), 30), (key,)) for key, values in shown.class_fields.items()]
        self._offer("by", [(_("Not used"), None), *classes] if classes else [], options.by)
        numeric = dataset is not None and all(each.symbols is None for each in dataset.variables)
        transforms = [(_("the numbers themselves"), "none"), *((_(text), name) for name, text in TRANSFORMS.items())]
        self._offer("transform", transforms if numeric or options.transform else [], reader.transform or "none")
        # Sequences to test on are not mixed with those that were learned from.
        classed = dataset and self._session.scenario.models and any(series.label for series in dataset.sequences)
        uses = [(_(text), use) for use, text in _USES.items() if dataset and not self._afresh]
        self._offer("use", uses, self._use or ("new" if not shown.for_model else "replace" if classed else "add"))
        problem = str(shown.problem or "")
        if shown.misfit and self._use:  # Said only to someone who asks to use the open model.
            problem = _("It does not fit the open model. {reason}").format(reason=shown.misfit)
        self._offer_families(
            len(dataset.variables) if dataset and numeric and not problem and not shown.for_model else 0
        )
        for place, name in enumerate(name for name, box in self.boxes.items() if box.count()):
            line, across = divmod(place, _FIELDS_ACROSS)
            self._form.addWidget(self._labels[name], line, 2 * across, Qt.AlignmentFlag.AlignRight)
            self._form.addWidget(self.boxes[name], line, 2 * across + 1)
        self.table.show_preview(shown, options)
        for index, plot in enumerate(self.plots):
            plot.setVisible(dataset is not None and index < len(dataset.variables) and not dataset.words)
            if dataset and not plot.isHidden():
                plot.show_plot(preview_plot(dataset, index, self._session.palette))
                plot.item.showAxis("left", dataset.variables[index].symbols is None)
        asked = question(shown)
        if shown.encodings and not reader.opening:
            asked = _("The text is not UTF-8. Click the row in which it reads rightly.")
        elif sheets and not reader.sheet_name:
            asked = _("Choose the sheet that holds the data.")
        self.message.setText(asked or problem or report(shown))
        set_role(self.message, "error" if problem and not asked else "")
        self.go.setEnabled(not problem)

    def _offer_families(self, variables: int) -> None:
        """One for all the variables. The Fit page can give each its own."""
        named = [(described(family), key) for key, family in FAMILIES.items() if variables > 1 or not family.joint]
        self._offer("family", [(_("Automatic"), None), *named] if variables else [], None)

    def _offer(self, name: str, choices: Choices, current: Any) -> None:
        """A field with no choices is hidden."""
        box = self.boxes[name]
        box.clear()
        for text, value in choices:
            box.addItem(text, value)
        box.setCurrentIndex(next((index for index, (_text, value) in enumerate(choices) if value == current), -1))
        box.setVisible(bool(choices))
        self._labels[name].setVisible(bool(choices))

    def _finish(self) -> None:
        choice = self.preview.dataset, self._use or self.boxes["use"].currentData(), self.boxes["family"].currentData()
        self.accept()
        self.chosen.emit(*choice)
