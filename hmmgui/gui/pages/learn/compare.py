"""The Compare page: the document's model and its rivals, on the same sequences."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QInputDialog, QStackedWidget, QWidget

from hmmgui.core import is_small
from hmmgui.gui.pages.learn.running_scores import RunningScores
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, attribute, scrolled, selected_row
from hmmgui.gui.state.results import CachedResult, model_inputs
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, row, tell
from hmmgui.gui.widgets.file_names import choose_source
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import N_, _
from hmmgui.learning import comparison
from hmmgui.learning.comparison import Comparison
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.reading import load
from hmmgui.table import Table

_DIGITS = 6
_OTHER_LINES = 18  # The height that the rest of the page wants, in rows of a table.
_PARTS = {"sequences": N_("All sequences"), "steps": N_("Step by step"), "confusion": N_("Confusion")}


class CompareView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: CachedResult[Comparison] = self.cached(
            "compare", lambda now: (*model_inputs(now), now.sequences, now.models)
        )
        self._named: Comparison | None = None
        self._picked = 0  # 0 is the document's own model.
        self.verdict = label(role="prose", wrap=True)
        self.copy = button(
            _("Add this model"), self._add_copy, _("Set a copy aside as a rival; then edit or train the original.")
        )
        self.add = button(_("Add from a file…"), self._choose_file, _("Take the model of another scenario as a rival."))
        tip = _("Make the selected rival the model on the left, which becomes a rival in its place.")
        self.swap = button(_("Swap in"), self._swap, tip, "quiet")
        self.rename = button(_("Rename…"), self._ask_name, role="quiet")
        self.remove = button(_("Remove"), self._remove, role="quiet")
        self.models = TableView(session, _("Models"))
        self.sequences = TableView(session, _("Log-likelihood under each model"))
        for table in (self.models, self.sequences):
            table.setSelectionMode(TableView.SelectionMode.SingleSelection)
            table.horizontalHeader().setMaximumSectionSize(300)
        self.models.selectionModel().currentRowChanged.connect(self._pick)
        for signal in (self.sequences.clicked, self.sequences.activated):
            signal.connect(lambda index: session.choose_sequence(index.row()))
        buttons = row(self.copy, self.add, None, self.swap, self.rename, self.remove)
        self.steps = RunningScores(session)
        self.confusion = TableView(session, _("Confusion"))
        self.confusion.horizontalHeader().setMinimumSectionSize(24)
        self.confusion.horizontalHeader().setStretchLastSection(False)
        for signal in (self.confusion.clicked, self.confusion.activated):
            signal.connect(self._follow_count)
        hint = label(_("Click a count to follow one of its sequences step by step."), "muted", wrap=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        counts, beside = QWidget(), row(self.confusion, hint)
        beside.setStretch(0, 3)
        beside.setStretch(1, 1)
        counts.setLayout(beside)
        self.accuracy = label(role="heading")
        self.accuracy.setToolTip(plain_tip(_("A model does better on the data that it learned from than on new data.")))
        self._parts = {"sequences": self.sequences, "steps": self.steps, "confusion": counts}
        self.tabs = {key: button(_(name), partial(self._choose, key), role="subtab") for key, name in _PARTS.items()}
        self._chosen = ""
        self._stack = QStackedWidget()
        for key, part in self._parts.items():
            self.tabs[key].setCheckable(True)
            self._stack.addWidget(part)
        tabs = row(*self.tabs.values(), None, self.accuracy, spacing=2)
        layout = column(self.verdict, buttons, self.models, tabs, self._stack, spacing=8)
        layout.setStretch(4, 1)
        self.setLayout(layout)
        session.changed.connect(self._follow_title)

    @property
    def result(self) -> Comparison | None:
        """With the models' names as they are now."""
        found, scenario = self._run.result, self.session.scenario
        if found and not (self._named and self._named.scenario is scenario):
            self._named = Comparison(scenario, found.log_likelihoods)
        return found and self._named

    def refresh(self) -> None:
        scenario, run = self.session.scenario, self._run
        if not (run.result or run.problem or run.busy):
            everyone = (scenario, *scenario.models)
            steps = sum(len(series) + 20 for series in scenario.sequences) + sum(len(s.symbols) for s in everyone)
            small = is_small(max(len(each.states) for each in everyone), steps * len(everyone) * scenario.form.width)
            run.start(lambda _progress: comparison.compare(scenario), small=small)
        if result := self.result:
            self._show(result)
        else:
            self.set_overlay(run.problem, waiting=not run.problem)

    def tables(self) -> list[Table]:
        if not (result := self.result):
            return []
        in_base, table = self.session.settings.notation.log_columns, result.table()
        return [
            in_base(table, range(len(table.header))[-1 - len(result.scenario.models) :]),
            in_base(result.models_table(self.session.sequence_index), [2]),
            *([result.classification.table()] if result.classification else []),
            *(self.steps.tables() if self._stack.currentWidget() is self.steps else []),
        ]

    def kept(self) -> dict[str, Kept]:
        return {
            "part": attribute(self, "_chosen", "", _PARTS),
            "model": attribute(self, "_picked", 0),
            **scrolled("models", self.models),
            **scrolled("sequences", self.sequences),
            **selected_row("confusion", self.confusion),
        }

    def figures(self) -> dict[str, Figure]:
        return self.steps.figures() if self.result and self._stack.currentWidget() is self.steps else {}

    def release(self) -> None:
        self._named = None
        self.steps.clear()

    def _show(self, result: Comparison) -> None:
        index, rivals = self.session.sequence_index, len(result.scenario.models)
        alone = _("Add a second model, to see which of them explains each sequence best.")
        self.verdict.setText(result.verdict(index) if rivals else alone)
        self._show_part(result)
        sequences, models, *_others = self.tables()
        self.models.show_table(models, _DIGITS)
        self._size_models()
        self.sequences.show_table(sequences, _DIGITS)
        self.models.selectRow(min(self._picked, rivals))
        if not self._picked and (winners := result.winners(index)):
            self.models.scrollTo(self.models.model().index(winners[0], 0))
        self.sequences.selectRow(index)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self._size_models()

    def _size_models(self) -> None:
        """In a low window it scrolls after two rows, which leaves room for the plots."""
        line = self.models.verticalHeader().defaultSectionSize()
        rows = min(self.models.table.length, max(2, self.height() // line - _OTHER_LINES))
        self.models.setFixedHeight(self.models.horizontalHeader().sizeHint().height() + rows * line + 4)

    def _show_part(self, result: Comparison) -> None:
        classification, rivals = result.classification, bool(result.scenario.models)
        offered = ["sequences", *["steps"] * rivals, *["confusion"] * bool(classification)]
        usual = "steps" if rivals and len(result.scenario.sequences) == 1 else "sequences"
        shown = self._chosen if self._chosen in offered else "confusion" if classification else usual
        for key, tab in self.tabs.items():
            tab.setVisible(key in offered)
            tab.setChecked(key == shown)
        self._stack.setCurrentWidget(self._parts[shown])
        self.accuracy.setText(classification.sentence() if classification else "")
        if shown == "steps":
            self.steps.follow()
        elif classification:
            table = classification.table()  # Among blanks, the mistakes stand out.
            self.confusion.show_table(replace(table, row=lambda index: [each or None for each in table.row(index)]))

    def _follow_count(self, index: QModelIndex) -> None:
        """Each click opens the next of the sequences that it counts."""
        classification = self.result and self.result.classification
        if classification and (counted := classification.sequences_in(index.row(), index.column() - 1)):
            later = (each for each in counted if each > self.session.sequence_index)
            self.session.choose_sequence(next(later, counted[0]))
            self._choose("steps")

    def _choose(self, key: str) -> None:
        self._chosen = key
        self.renew()

    def _follow_title(self) -> None:
        """The title names the first model, and changing it does not emit `revised`."""
        if self.page and (result := self.result) and self.session.series:
            self._show(result)

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid():
            self._picked = index.row()
            self.swap.setEnabled(self._picked > 0)
            self.remove.setEnabled(self._picked > 0)

    def _add_copy(self) -> None:
        self._add(self.session.scenario, "")

    def _add(self, rival: Scenario, untitled: str) -> None:
        if self.session.edit(_("Add a model"), lambda now: comparison.add_rival(now, rival, untitled)):
            self._picked = len(self.session.scenario.models)
            self.models.selectRow(self._picked)

    def _choose_file(self) -> None:
        if path := choose_source(self, _("Add a model"), _("Scenarios (*.json)")):
            add = partial(self._add, untitled=path.stem)
            self.session.jobs.run("rival", lambda _progress: load(path), add, failed=partial(tell, self))

    def _swap(self) -> None:
        self.session.edit(_("Swap models"), lambda now: comparison.swap_in(now, self._picked - 1))

    def _remove(self) -> None:
        self.session.edit(_("Remove a model"), lambda now: comparison.remove_rival(now, self._picked - 1))

    def _ask_name(self) -> None:
        position = self._picked
        old = comparison.model_names(self.session.scenario)[position]
        name, accepted = QInputDialog.getText(self, _("Rename"), _("The model’s name:"), text=old)
        if accepted:
            self.session.edit(_("Rename a model"), lambda now: comparison.rename_model(now, position, name.strip()))
