"""The Lab page: sample from the model, learn it back, and test."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QSizePolicy, QSpinBox, QStackedLayout, QWidget

from hmmgui import limits
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.learning.lab import curves_plot, decoding_drawing, lab_figures
from hmmgui.gui.pages.learn.controls import Notes, seed_field, whole_field
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, redrawn, rerun, selected_row, values_of
from hmmgui.gui.state.kept import field as kept_field
from hmmgui.gui.state.results import CachedResult, model_inputs
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.controls import button, column, label, row, set_role
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.gui.widgets.spaced_table import SpacedTable
from hmmgui.i18n import N_, _
from hmmgui.learning import LabResult, LabSettings, run_lab
from hmmgui.table import Table


def _field_group(title: str, *fields: QSpinBox) -> QLayout:
    return column(
        label(title, "heading"),
        row(*(column(label(field.accessibleName(), "muted"), field, spacing=1) for field in fields), spacing=6),
        spacing=2,
    )


def _stretched(layout: QBoxLayout, *shares: int) -> QBoxLayout:
    for index, share in enumerate(shares):
        layout.setStretch(index, share)
    return layout


class LabView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: CachedResult[LabResult] = self.cached(
            "lab", model_inputs, N_("The lab’s report has not been exported.")
        )
        controls = self._build_controls()
        self.hint = label(role="prose", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(60)
        self._stack = QStackedLayout()
        layout = column(controls, self._stack, spacing=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._stack.addWidget(self.hint)  # After setLayout: with no parent it would open as a window.
        self._stack.addWidget(self._build_results())
        self._run.fields = lambda: values_of(self._kept_fields())

    def _build_controls(self) -> QLayout:
        usual = self._run.result.settings if self._run.result else LabSettings()
        self.sequences = whole_field(_("Sequences"), 2, 99_999, usual.sequences, _("How many the model generates"))
        tip = _("Steps in each sequence. A model with an end state decides that for itself.")
        self.length = whole_field(_("Length"), 1, min(999_999, limits.OBSERVATIONS.most), usual.length, tip)
        self.seed = seed_field()
        tip = _("The share of the sequences to learn from. The rest are held out for the test.")
        self.percent = whole_field(_("Training part"), 1, 99, usual.training_percent, tip)
        self.percent.setSuffix(" %")
        self.iterations = whole_field(_("Iterations"), 1, 9999, usual.iterations, _("Of Baum-Welch, for each start"))
        tip = _("Each knows nothing of the true numbers. The one that fits the training part best is reported.")
        self.starts = whole_field(_("Fresh starts"), 1, 999, usual.starts, tip)
        self._fields = self.sequences, self.length, self.seed, self.percent, self.iterations, self.starts
        self.go = button(_("Run"), self._start_or_stop, role="primary")
        self.export = button(_("Report…"), self._export, _("The model, the settings and these results as a page"))
        return row(
            _field_group(_("1  Generate"), self.sequences, self.length, self.seed),
            _field_group(_("2  Split"), self.percent),
            _field_group(_("3  Learn"), self.iterations, self.starts),
            column(label(_("4  Decode"), "heading"), None, row(self.go, self.export), spacing=2),
            None,
            spacing=12,
        )

    def _build_results(self) -> QWidget:
        self.curves = PlotCanvas(self.session, _("Log-likelihood by iteration"))
        self.decoding = Canvas(self._draw_decoding, _("True and decoded states"))
        self.parameters = SpacedTable(self.session, _("True and learned parameters"))
        self.confusion = SpacedTable(self.session, _("Confusion"))
        self.sequence = whole_field(_("Test sequence"), 1, 1, 1, _("Which test sequence is drawn"))
        self.sequence.valueChanged.connect(self.decoding.redraw)
        self.notes = Notes()
        heading = row(label(_("Decoding the test part"), "heading"), None, label(_("Sequence"), "muted"), self.sequence)
        whole = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        whole.setHeightForWidth(True)
        self.notes.setSizePolicy(whole)
        titles = _("Parameters, with the states matched up"), _("Confusion, over all test sequences")
        first, second = (label(title, "heading", wrap=True) for title in titles)
        pictures, tables, results = QWidget(), QWidget(), QWidget()
        pictures.setLayout(_stretched(column(self.curves, heading, self.decoding, spacing=2), 1))
        sides = column(first, self.parameters, spacing=0), column(second, self.confusion, spacing=0)
        tables.setLayout(_stretched(row(*sides, spacing=16), 3, 2))
        shown = QStackedLayout()
        self.show_tables = button(_("Table"), None, _("The true and learned parameters, and the confusion"), "quiet")
        self.show_tables.setCheckable(True)
        self.show_tables.toggled.connect(shown.setCurrentIndex)
        verdict = _stretched(row(self.notes, column(self.show_tables, None)), 1)
        results.setLayout(_stretched(column(verdict, shown), 0, 1))
        shown.addWidget(pictures)
        shown.addWidget(tables)
        return results

    @property
    def result(self) -> LabResult | None:
        """The last run, if it was made with the model as it now stands."""
        return None if self._run.busy else self._run.result

    def refresh(self) -> None:
        result, busy = self.result, self._run.busy
        for field in self._fields:
            field.setEnabled(not busy and (field is not self.length or self.session.scenario.end is None))
        self.go.setText(_("Stop") if busy else _("Run"))
        self.export.setEnabled(result is not None)
        self.export.setHidden(self.session.settings.presenting)
        self._stack.setCurrentIndex(result is not None)
        if result is None:
            invitation = _(
                "The model on the left is the truth. Run generates sequences from it, learns a new model from one "
                "part of them without seeing their states, and tests it on the other part."
            )
            self.hint.setText(_("Running the lab…") if busy else self._run.problem or invitation)
            set_role(self.hint, "error" if self._run.problem and not busy else "prose")
            return
        title = _("Log-likelihood (ln) per observation, by iteration")  # Saves the height of an axis label.
        self.curves.show_plot(replace(curves_plot(result, self.session.palette), title=title, x_label=""))
        self.parameters.show_table(result.parameters_table(), 3)
        self.confusion.show_table(result.evaluation.table())
        self.decoding.setFixedHeight(round(96 * self.session.settings.text_scale))
        self.notes.say(result.verdict(), result.diagnoses, self.session.palette)
        self.sequence.setMaximum(len(result.decoded))
        self.decoding.redraw()

    def kept(self) -> dict[str, Kept]:
        tables = self.show_tables
        return {
            **rerun(self._run, self._kept_fields(), self._start_or_stop),
            "table": Kept(lambda: tables.isChecked() or None, lambda value: tables.setChecked(bool(value))),
            "test_sequence": redrawn(kept_field(self.sequence, 1), self.decoding.redraw),
            **selected_row("parameters", self.parameters),
            **selected_row("confusion", self.confusion),
        }

    def _kept_fields(self) -> dict[str, Kept]:
        keys = "sequences", "length", "seed", "training_percent", "iterations", "starts"
        return {key: kept_field(box, getattr(LabSettings, key)) for key, box in zip(keys, self._fields, strict=True)}

    def figures(self) -> dict[str, Figure]:
        return {**lab_figures(self.result, *self._place)} if self.result else {}

    def lab_result(self) -> LabResult | None:
        return self.result

    def tables(self) -> list[Table]:
        return [*self.result.tables(), self.result.curves_table()] if self.result else []

    @property
    def _place(self) -> tuple[int, int]:
        return self.sequence.value() - 1, self.session.settings.notation.first_time

    def _draw_decoding(self, width: int, height: int) -> Drawing | None:
        palette, scale = self.session.palette, self.session.settings.text_scale
        return decoding_drawing(self.result, *self._place, palette, width, height, scale) if self.result else None

    def _start_or_stop(self) -> None:
        if self._run.busy:
            self._run.stop()
            return
        for field in self._fields:
            field.interpretText()  # The button takes no focus, so a typed number is not committed yet.
        settings = LabSettings(
            sequences=self.sequences.value(),
            length=self.length.value(),
            training_percent=self.percent.value(),
            iterations=self.iterations.value(),
            starts=self.starts.value(),
            seed=self.seed.value(),
        )
        self._run.start(partial(run_lab, self.session.scenario, settings), label=N_("Running the lab…"))
        self.refresh()

    def _export(self) -> None:
        from hmmgui.gui.exporting.dialog import export_report

        if self.result:
            export_report(self.session, self, lab=self.result)
