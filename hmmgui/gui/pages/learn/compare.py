"""The Compare page: the document's model and its rivals, on the same sequences."""

from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QInputDialog

from hmmgui.core import is_small
from hmmgui.gui.pages.view import View
from hmmgui.gui.state.results import CachedResult, model_inputs
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, row, tell
from hmmgui.gui.widgets.file_names import choose_source
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _
from hmmgui.learning import comparison
from hmmgui.learning.comparison import Comparison
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.reading import load
from hmmgui.table import Table

_DIGITS = 6
_MOST_ROWS = 6


class CompareView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: CachedResult[Comparison] = self.cached(
            "compare", lambda now: (*model_inputs(now), now.sequences, now.models)
        )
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
        heading = label(_("Log-likelihood of every sequence under each model"), "heading")
        self.setLayout(column(self.verdict, buttons, self.models, heading, self.sequences, spacing=8))
        session.changed.connect(self._follow_title)

    @property
    def result(self) -> Comparison | None:
        found = self._run.result
        return found and Comparison(self.session.scenario, found.log_likelihoods)

    def refresh(self) -> None:
        scenario, run = self.session.scenario, self._run
        if not (run.result or run.problem or run.busy):
            everyone = (scenario, *scenario.models)
            steps = sum(len(series) + 20 for series in scenario.sequences) + sum(len(s.symbols) for s in everyone)
            small = is_small(max(len(each.states) for each in everyone), steps * len(everyone))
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
            in_base(table, range(2, len(table.header))),
            in_base(result.models_table(self.session.sequence_index), [2]),
        ]

    def _show(self, result: Comparison) -> None:
        index, rivals = self.session.sequence_index, len(result.scenario.models)
        alone = _("Add a second model, to see which of them explains each sequence best.")
        self.verdict.setText(result.verdict(index) if rivals else alone)
        sequences, models = self.tables()
        self.models.show_table(models, _DIGITS)
        rows = min(rivals + 1, _MOST_ROWS) * self.models.verticalHeader().defaultSectionSize()
        self.models.setFixedHeight(self.models.horizontalHeader().sizeHint().height() + rows + 12)
        self.sequences.show_table(sequences, _DIGITS)
        self.models.selectRow(min(self._picked, rivals))
        self.sequences.selectRow(index)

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
