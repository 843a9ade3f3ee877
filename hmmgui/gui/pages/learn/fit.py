"""The Fit page: a model for the document's sequences, from them alone."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout

from hmmgui import limits
from hmmgui.gui.pages.learn.controls import (
    Options,
    check_field,
    pseudocount_field,
    seed_field,
    viterbi_field,
    whole_field,
)
from hmmgui.gui.pages.learn.family_fields import FamilyFields
from hmmgui.gui.pages.learn.fit_results import FitResults
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, Value, integers, packed, rerun, scrolled, values_of
from hmmgui.gui.state.kept import field as kept_field
from hmmgui.gui.state.results import CachedResult, Inputs
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, row, set_role
from hmmgui.i18n import N_, _, retranslated
from hmmgui.learning import Fit, fit
from hmmgui.learning.classes import ClassFits, fit_classes, with_class_fits
from hmmgui.learning.fitting import MOST_STATES, Interim
from hmmgui.learning.keeping import has_true_states, lost_to_fit, with_fit
from hmmgui.learning.search.optimum import Search
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.table import Table

_REDRAW_SECONDS = 0.5
_MOST_REASONS = 4


def _data_inputs(scenario: Scenario) -> Inputs:
    return (
        scenario.sequences,
        scenario.numeric or scenario.alphabet.names,
        has_true_states(scenario) and scenario.states,
    )


class FitView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: CachedResult[Fit | ClassFits] = self.cached(
            "fit", _data_inputs, N_("The fit’s result has not been kept.")
        )
        self._run.on_progress = self._watch
        self._shown: Fit | None = None  # Another restart or number of states, picked from `_picked_from`.
        self._picked_from: Fit | None = None
        self._auto_kept: list[object] = []  # The tables of fits that replaced a first guess.
        session.opened.connect(self._auto_kept.clear)
        self._drawn_at = 0.0
        self._interim: Interim | None = None  # What is shown of the running fit.
        self._build()
        self._run.fields = lambda: values_of(self._kept_fields())

    def _build(self) -> None:
        tip = _("“Automatic” tries 1, 2, 3… states and takes the number that BIC prefers.")
        self.states = whole_field(_("Number of states"), 0, limits.STATES.most, 0, tip)
        self.states.setSpecialValueText(_("Automatic"))
        self.family = FamilyFields()
        tip = _("Where the states are known, counting gives the model, with no search.")
        self.count = check_field(_("Count from the true states"), tip)
        self.count.setChecked(True)
        tip = _("Its names, families, zeros, locks and end state stay, and only the other numbers are fitted.")
        self.like = check_field(_("Keep this model’s structure"), tip)
        self.by_class = check_field(
            _("By class"), _("A model for each class of sequences, for Compare to tell them apart.")
        )
        self.by_class.setChecked(True)
        for box in (self.count, self.like, self.by_class):
            box.toggled.connect(self._arrange)
        self.session.opened.connect(lambda: self.like.setChecked(False))
        tip = _("A stationary start is the long-run distribution of the transitions.")
        self.stationary = check_field(_("Stationary start"), tip)
        self.shared_variance = check_field(_("Shared variance"), _("All states have the same variance."))
        self.seed, self.pseudocount, self.viterbi = seed_field(), pseudocount_field(), viterbi_field()
        self.restarts = whole_field(_("Restarts"), 0, 1000, 0, _("How many initial guesses are tried."))
        self.restarts.setSpecialValueText(_("Automatic"))
        self.most = whole_field(_("Most states"), 2, 50, MOST_STATES, _("How far “Automatic” looks."))
        self.options = Options(
            self,
            self.seed,
            self.restarts,
            self.most,
            self.pseudocount,
            self.viterbi,
            self.stationary,
            self.shared_variance,
        )
        self.go = button(_("Fit"), self._start_or_stop, role="primary")
        self.keep = button(_("Keep"), self._keep, _("Make the model shown the document’s. Undo takes it back."))
        tip = _("Whether the model describes its sequences, and if not, why and what to do.")
        self.check = button(_("Check"), partial(self.session.page_requested.emit, "check"), tip)
        self.decode = button(
            _("See the decoded data"), partial(self.session.page_requested.emit, "data"), role="primary"
        )
        self.compare = button(_("Compare"), partial(self.session.page_requested.emit, "compare"), role="primary")
        self.hint = label(role="prose", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(60)
        self.results = FitResults(self.session)
        self.results.chosen.connect(self._choose)
        self.losses = label(role="muted", wrap=True)
        self.losses.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._stack = QStackedLayout()
        fields = (
            label(_("Number of states"), "muted"),
            self.states,
            label(_("Emissions"), "muted"),
            self.family,
        )
        self.setLayout(
            column(
                row(*fields, self.options.button, self.go, None),
                row(self.like, self.count, self.by_class, None, self.keep, self.check, self.decode, self.compare),
                self.losses,
                self._stack,
            )
        )
        self._stack.addWidget(self.hint)  # After setLayout: with no parent it would open as a window.
        self._stack.addWidget(self.results)

    @property
    def result(self) -> Fit | ClassFits | None:
        """The model shown: the best, unless another was picked."""
        found = None if self._run.busy else self._run.result
        return self._shown if found and found is self._picked_from else found

    def refresh(self) -> None:
        self.family.follow(self.session.scenario)
        shown, self._interim = self.result, None
        self.session.show_preview(shown.scenario if shown and not self._run.kept and not self._kept else None)
        if shown:
            self.results.show_fit(shown)
        else:
            self.hint.setText(self._hint())
            set_role(self.hint, "error" if self._run.problem and not self._run.busy else "prose")
        self._stack.setCurrentWidget(self.results if shown else self.hint)
        self._arrange()

    def kept(self) -> dict[str, Kept]:
        def picked() -> Value | None:
            shown = self.result
            other = isinstance(shown, Fit) and shown is not self._run.result
            return packed(shown.model.n_states, shown.restart) if other and isinstance(shown, Fit) else None

        def pick(value: Value | None) -> None:
            self._picked_from, found = None, self._run.result
            if isinstance(found, Fit) and (place := integers(value, 2)):
                for each in found.candidates:
                    if each.n_states == place[0] and 0 <= place[1] < len(each.search.restarts):
                        self._choose(each.search, place[1])

        return {
            **rerun(self._run, self._kept_fields(), self._start_or_stop),
            "picked": Kept(picked, pick, late=True),
            **scrolled("notes", self.results.notes),
        }

    def _kept_fields(self) -> dict[str, Kept]:
        plain = "states", "like", "stationary", "shared_variance", "seed", "restarts", "pseudocount", "viterbi"
        usual = dict.fromkeys(plain, 0) | {"count": True, "by_class": True, "most": MOST_STATES}
        fields = {key: kept_field(getattr(self, key), value) for key, value in usual.items()}
        return fields | self.family.kept(self.session.scenario)

    def figures(self) -> dict[str, Figure]:
        return self.results.figures(self.result) if self.result else {}

    def tables(self) -> list[Table]:
        return self.results.tables(self.result) if self.result else []

    @property
    def _counting(self) -> bool:
        return self.count.isChecked() and has_true_states(self.session.scenario)

    @property
    def _has_classes(self) -> bool:
        return any(series.label for series in self.session.scenario.sequences)

    @property
    def _by_class(self) -> bool:
        return self.by_class.isChecked() and self._has_classes

    @property
    def _keeping_structure(self) -> bool:
        return self.like.isChecked() and not self.session.scenario.first_guess

    @property
    def _kept(self) -> bool:
        return self.result is not None and self.result.scenario.grids == self.session.scenario.grids

    @property
    def _replaceable(self) -> bool:
        """Whether the document's model holds none of the user's work, so that a result may take its place."""
        scenario = self.session.scenario
        return scenario.first_guess or scenario.grids in self._auto_kept

    def _hint(self) -> str:
        if self._run.busy:
            return _("Fitting…")
        if not any(map(len, self.session.scenario.sequences)):
            return _("Type some observations above, or sample or import them.")
        if self.session.scenario.first_guess and not self._run.problem:
            guess = _("The model on the left is only a first guess. Press Fit to find one for the data.")
            reasons = [retranslated(each.reason) for each in self.session.scenario.variables if each.reason]
            return "\n\n".join([guess, *reasons[:_MOST_REASONS]])
        if self._replaceable and not self._run.problem:
            return _("Press Fit to find a model for the sequences as they are now.")
        return self._run.problem or _(
            "Fit finds a model for all the sequences, afresh or within this model’s structure. "
            "Nothing changes until you keep the result."
        )

    def _arrange(self) -> None:
        scenario, busy, shown = self.session.scenario, self._run.busy, self.result
        self.count.setVisible(has_true_states(scenario))
        self.like.setVisible(not scenario.first_guess)
        self.by_class.setVisible(self._has_classes)
        for field in (self.like, self.count, self.by_class, self.options.button):
            field.setEnabled(not busy)
        self.family.setEnabled(not busy and not self._keeping_structure)
        self.states.setEnabled(not busy and not self._counting and not self._keeping_structure)
        self.go.setText(_("Stop") if busy else _("Fit"))
        self.go.setToolTip(plain_tip(_("The best so far is kept.") if busy else ""))
        self.go.setEnabled(any(map(len, scenario.sequences)))
        set_role(self.go, "" if shown else "primary")
        set_role(self.keep, "primary")
        self.keep.setVisible(shown is not None and not self._kept)
        self.check.setVisible(self._kept and isinstance(shown, Fit))
        self.decode.setVisible(self._kept and isinstance(shown, Fit))
        self.compare.setVisible(self._kept and isinstance(shown, ClassFits))
        lost = lost_to_fit(scenario, shown.scenario) if shown and not self._kept else []
        self.losses.setText(_("Keep would remove: {things}.").format(things=_(", ").join(lost)))
        self.losses.setVisible(bool(lost))

    def _start_or_stop(self) -> None:
        if self._run.busy:
            self._run.stop()
            return
        self.states.interpretText()  # The button takes no focus, so a typed number is not committed yet.
        like = self.session.scenario if self._keeping_structure else None
        fitting: Callable[..., Fit | ClassFits] = fit_classes if self._by_class else fit
        work = partial(
            fitting,
            self.session.scenario,
            states=None if self._counting or like else self.states.value() or None,
            family=None if like else self.family.chosen,
            components=None if like else self.family.components,
            like=like,
            start="stationary" if self.stationary.isChecked() else "free",
            shared_variance=self.shared_variance.isChecked(),
            seed=self.seed.value(),
            restarts=self.restarts.value() or None,
            pseudocount=self.pseudocount.value(),
            viterbi=self.viterbi.isChecked(),
            most_states=self.most.value(),
            count=self._counting,
        )
        self._drawn_at = time.monotonic()
        self._run.start(lambda progress: work(progress=progress), label=N_("Fitting…"))
        self.refresh()

    def job_ended(self) -> None:
        if self.result and self._replaceable and not (self._run.kept or self._run.for_stop):
            self._auto_kept.append(self.result.scenario.grids)
            self._keep()
        super().job_ended()

    def _watch(self, progress: Progress) -> None:
        if self._by_class and self._run.busy and progress.message:
            self.hint.setText(progress.message)
        interim = progress.partial
        if not (self.page and self._run.busy and isinstance(interim, Interim)) or interim is self._interim:
            return
        if time.monotonic() > self._drawn_at + _REDRAW_SECONDS:
            improved, self._interim = not self._interim or interim.best is not self._interim.best, interim
            self.results.show_running(interim, progress.message)
            self._stack.setCurrentWidget(self.results)
            self._drawn_at = time.monotonic()
            if improved:
                self.session.jobs.run(self.lane, lambda _progress: interim.scenario(), self._preview_interim)

    def _preview_interim(self, scenario: Scenario) -> None:
        if self.page and self._run.busy:
            self.session.show_preview(scenario)

    def _choose(self, search: Search, restart: int) -> None:
        if not isinstance(found := self._run.result, Fit) or not self.result:
            return

        def show(other: Fit) -> None:
            if found is self._run.result:
                self._shown, self._picked_from, self._run.kept = other, found, False
                self.job_ended()

        if search is found.search and restart == search.best:
            self.session.jobs.drop(self.lane)
            show(found)
        else:
            self.session.jobs.run(self.lane, lambda _progress: found.other(search, restart), show)

    def _keep(self) -> None:
        if not (shown := self.result):
            return
        before = self.session.scenario
        keeping = with_fit if isinstance(shown, Fit) else with_class_fits
        after, lost = keeping(before, shown.scenario), lost_to_fit(before, shown.scenario)
        self._run.kept = True
        self._run.also_valid_for(_data_inputs(after))
        self.session.edit(_("Keep the fitted model"), lambda _now: after)
        if lost:
            text = _("This is now the model, without {things}. Undo takes it back.")
        else:
            text = _("This is now the model. Undo takes it back.")
        self.session.notify(text.format(things=_(", ").join(lost)))
