"""The preview of a data file: how to read it, and what to do with it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QWidget

from hmmgui.core import FAMILIES
from hmmgui.data import ReadOptions
from hmmgui.data.options import NO_COLUMN
from hmmgui.data.preview import Preview, preview
from hmmgui.data.source import Source
from hmmgui.gui.importing.preview_text import contents, summary
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, row, set_role
from hmmgui.gui.widgets.spaced_table import SpacedTable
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
    "column": (N_("Observations"), N_("The column that the model is to explain")),
    "state_column": (N_("True states"), N_("The column of states, where they are known")),
    "sequence_column": (N_("Sequence"), N_("Rows that agree in this column make one sequence")),
    "time_column": (N_("Time"), N_("The column for the time axis")),
    "unit": (N_("Read by"), N_("What one observation is")),
    "use": (N_("Use it to"), N_("Adding and replacing can be undone")),
    "family": (N_("Emissions"), N_("How each state of the new model produces observations")),
}
_USES = {"add": N_("add to the sequences"), "replace": N_("replace the sequences"), "new": N_("start a new model")}
_ENCODINGS = ("UTF-8", "GB18030", "Big5", "UTF-16", "CP1252", "CP1251", "Shift_JIS", "EUC-KR")
_ROLES = ("column", "state_column", "sequence_column", "time_column")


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
        self._form = QFormLayout()
        self.boxes = {name: self._add_box(name, _(text), _(tip)) for name, (text, tip) in _FIELDS.items()}
        self.table = SpacedTable(session, _("Preview"))
        self.table.setSelectionBehavior(SpacedTable.SelectionBehavior.SelectColumns)
        self.table.horizontalHeader().sectionClicked.connect(self._choose_heading)
        self.message = label(wrap=True)
        self.go = button(_("Import"), self._finish, role="primary")
        self.go.setDefault(True)
        middle = row(self._form, self.table, spacing=16)
        middle.setStretch(1, 1)
        layout = column(middle, self.message, row(None, button(_("Cancel"), self.reject), self.go), spacing=10)
        layout.setStretch(0, 1)
        layout.setContentsMargins(16, 16, 16, 12)
        self.setLayout(layout)
        self.resize(round(820 * session.settings.text_scale), round(420 * session.settings.text_scale))
        self._show(first)

    def done(self, result: int, /) -> None:
        self._session.jobs.drop(LANE)
        super().done(result)

    def _add_box(self, name: str, text: str, tip: str) -> QComboBox:
        box = QComboBox(placeholderText=_("Choose…"))
        box.setToolTip(plain_tip(tip))
        box.setAccessibleName(text)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(24)
        box.activated.connect(lambda: self._choose(name, box.currentData()))
        self._form.addRow(label(text), box)
        return box

    def _choose_heading(self, place: int) -> None:
        if (box := self.boxes["column"]).count():
            self._choose("column", box.itemData(place))

    def _choose(self, name: str, value: Any) -> None:
        if name == "family":
            return
        if name == "use":
            self._use = value
            if (value != "new") == self.preview.for_model and not self.preview.misfit:
                return
        elif name in _ROLES:  # A column has one role.
            freed = {role: None for role in _ROLES if value and getattr(self._options, role) == value}
            self._options = replace(self._options, **(freed | {name: value}))
        else:
            anew: dict[str, Any] = dict.fromkeys((*_ROLES, "header")) if name == "sheet" else {}
            self._options = replace(self._options, **(anew | {name: value}))
        source, options = self._source, self._options
        scenario = None if self._use == "new" else self._session.scenario
        self.go.setEnabled(False)
        self.message.setText(_("Reading…"))
        self._session.jobs.run(
            LANE, lambda _progress: preview(source, options, scenario), self._show, follows_document=False
        )

    def _show(self, shown: Preview) -> None:
        self.preview = shown
        reader, dataset = shown.reader, shown.dataset
        undecoded = not reader.opening and not self._source.is_workbook
        encoding = self._options.encoding
        self._offer("encoding", [(name, name) for name in _ENCODINGS if undecoded or encoding], encoding or "UTF-8")
        sheets = reader.sheet_names if len(reader.sheet_names) > 1 else []
        self._offer("sheet", [(shorten(name), name) for name in sheets], reader.sheet_name)
        self._offer_columns()
        self._offer("unit", [(_("letter"), "letter"), (_("word"), "word")] if reader.unit else [], reader.unit)
        uses = [(_(text), use) for use, text in _USES.items() if dataset and not self._afresh]
        self._offer("use", uses, self._use or ("add" if shown.for_model else "new"))
        problem = shown.problem
        if shown.misfit and self._use:  # Said only to someone who asks to use the open model.
            problem = _("It does not fit the open model. {reason}").format(reason=shown.misfit)
        numeric = dataset and dataset.symbols is None and not shown.for_model and not problem
        self._offer("family", [(described(family), key) for key, family in FAMILIES.items() if numeric], shown.family)
        self.table.show_table(contents(shown))
        self.table.selectColumn(self.boxes["column"].currentIndex())
        undecided = any(box.count() and box.currentIndex() < 0 for box in (self.boxes["sheet"], self.boxes["column"]))
        self.message.setText(_("Choose where the observations are.") if undecided else problem or summary(shown))
        set_role(self.message, "error" if problem and not undecided else "")
        self.go.setEnabled(not problem)

    def _offer_columns(self) -> None:
        sheet, roles = self.preview.reader.sheet, self.preview.reader.roles
        headings = [(_("headings"), True), (_("data"), False)]
        tabular = sheet or self._options.header is not None or (self._source.is_table and self.preview.reader.opening)
        self._offer(
            "header",
            headings if tabular and not self.preview.reader.unit else [],
            sheet.headed if sheet else self._options.header,
        )
        columns = sheet.columns if sheet and len(sheet.columns) > 1 else []
        choices = [(shorten(each.name), each.reference) for each in columns]
        only = roles.candidates[0] if roles and len(roles.candidates) == 1 else None
        found = (only, roles.state, roles.sequence, roles.time) if roles else (None,) * len(_ROLES)
        for role, chosen in zip(_ROLES, found, strict=True):
            none = [(_("none"), NO_COLUMN)] if choices and role != "column" else []
            self._offer(role, none + choices, chosen.reference if chosen else NO_COLUMN)

    def _offer(self, name: str, choices: Choices, current: Any) -> None:
        """A field with no choices is hidden."""
        box = self.boxes[name]
        box.clear()
        for text, value in choices:
            box.addItem(text, value)
        box.setCurrentIndex(next((index for index, (_text, value) in enumerate(choices) if value == current), -1))
        self._form.setRowVisible(box, bool(choices))

    def _finish(self) -> None:
        choice = self.preview.dataset, self._use or self.boxes["use"].currentData(), self.boxes["family"].currentData()
        self.accept()
        self.chosen.emit(*choice)
