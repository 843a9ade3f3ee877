"""The Check page: a verdict on the document's model, its remedies, and the pictures behind it."""

from dataclasses import replace
from functools import partial

from hmmgui.figures.learning.checks import CheckFigures
from hmmgui.gui.pages.learn.findings import FindingList
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, Value, bars, field, scrolled
from hmmgui.gui.state.results import CachedResult, Inputs, model_inputs
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.choices import choice_box, offer
from hmmgui.gui.widgets.controls import button, column, label, row
from hmmgui.gui.widgets.grid_canvas import GridCanvas
from hmmgui.i18n import N_, _
from hmmgui.learning.checking.bootstrap import Intervals, intervals
from hmmgui.learning.checking.findings import Remedy
from hmmgui.learning.checking.remedies import remedied
from hmmgui.learning.checking.verdict import Check, check
from hmmgui.learning.keeping import lost_to_fit
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.scenario.labels import variable_name
from hmmgui.table import Table
from hmmgui.text.names import visible

_REMEDY = "remedy"  # Its lane.


def _inputs(scenario: Scenario) -> Inputs:
    return *model_inputs(scenario), scenario.sequences, scenario.transform, scenario.is_class and scenario.title


def _inputs_without_names(scenario: Scenario) -> Inputs:
    """Intervals take long to find, and states are often named afterwards."""
    _states, _variables, *rest = _inputs(scenario)
    return scenario.form, scenario.open_vocabulary, *rest


class CheckView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: CachedResult[CheckFigures] = self.cached("check", _inputs)
        self._intervals: CachedResult[Intervals] = self.cached("intervals", _inputs_without_names)
        self._intervals.on_end, self._intervals.asked_on = self._intervals_ended, "check"
        self.verdict = label(role="heading", wrap=True)
        self.variable = choice_box(_("Variable"), self._choose, 8)
        tip = _("95% intervals in the tables, from fitting the model again to data that is sampled from it.")
        self.bootstrap = button(_("Find intervals"), self._toggle_intervals, tip)
        self.findings = FindingList()
        self.findings.chosen.connect(self._apply)
        self.plots = GridCanvas(session, _("Check"), least_height=155)
        top = row(self.verdict, self.variable, self.bootstrap)
        top.setStretch(0, 1)
        layout = column(top, self.findings, self.plots)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    @property
    def result(self) -> CheckFigures | None:
        return self._run.result

    def refresh(self) -> None:
        run = self._run
        if not (run.result or run.problem or run.busy):
            run.start(partial(_checked, self.session.scenario))
        if run.result:
            self._show(run.result)
        else:
            self.set_overlay(run.problem, waiting=not run.problem)

    def release(self) -> None:
        self._run.clear()

    def kept(self) -> dict[str, Kept]:
        def variable() -> Value | None:
            return self.variable.currentIndex() if self.variable.count() > 1 else None

        def choose(value: Value | None) -> None:
            if value is not None:
                field(self.variable).put(value)
                self._choose()
            elif self.result and self.result.variable != _first_to_show(self.result.check):
                self._run.clear()

        def with_intervals() -> Value | None:
            return self._intervals.busy or self._intervals.result is not None or None

        def toggle(value: Value | None) -> None:
            if bool(value) != bool(with_intervals()) and not self.player.held:
                self._toggle_intervals()

        return {
            "variable": Kept(variable, choose, late=True),
            "intervals": Kept(with_intervals, toggle),
            "plots_scroll": bars(self.plots.bar),
            **scrolled("findings", self.findings),
        }

    def figures(self) -> dict[str, Figure]:
        return {_("Check"): self.result.chart} if self.result else {}

    def tables(self) -> list[Table]:
        tables = [self.result.check.table()] if self.result and self.result.check.joined.ordered else []
        found = self._intervals.result
        return tables + ([replace(found, scenario=self.session.scenario).table()] if found else [])

    def _show(self, figures: CheckFigures) -> None:
        found, scenario, remedying = figures.check, figures.check.scenario, self.session.jobs.busy(_REMEDY)
        self.verdict.setText(found.verdict)
        self.findings.show_findings(found.findings)
        self.findings.setEnabled(not remedying)
        offer(self.variable, [visible(variable_name(scenario, k), 20) for k in range(scenario.form.width)])
        self.variable.setCurrentIndex(figures.variable)
        self.variable.setVisible(scenario.form.width > 1)
        shown = _("Hide intervals") if self._intervals.result else _("Find intervals")
        self.bootstrap.setText(_("Stop") if self._intervals.busy else shown)
        # They would be intervals round numbers that the data does not support.
        self.bootstrap.setVisible(not any(finding.kind == "unfitted" for finding in found.findings))
        self.plots.show_grid(figures.chart(self.session.palette))

    def _choose(self) -> None:
        variable = self.variable.currentIndex()
        if shown := self.result:
            self._run.start(lambda _progress: CheckFigures(shown.check, variable))

    def _toggle_intervals(self) -> None:
        scenario, run = self.session.scenario, self._intervals
        if run.busy:
            run.stop()
        elif run.result:
            run.clear()
            self.session.previewed.emit()
        else:
            run.start(lambda progress: intervals(scenario, progress=progress), label=N_("Finding intervals…"))
        self.renew()

    def _intervals_ended(self) -> None:
        if self._intervals.problem:
            self.session.complain(self._intervals.problem)
        self.session.previewed.emit()
        self.job_ended()

    def _apply(self, remedy: Remedy) -> None:
        work = partial(remedied, self.session.scenario, remedy)
        self.session.jobs.run(_REMEDY, work, partial(self._keep, remedy), failed=self._failed, label=_("Fitting…"))
        self.renew()

    def _failed(self, problem: str) -> None:
        if problem:
            self.session.complain(problem)
        self.job_ended()

    def _keep(self, remedy: Remedy, after: Scenario) -> None:
        now = self.session.scenario
        lost = lost_to_fit(now, after)
        after = replace(after, title=now.title, description=now.description, lesson=now.lesson)
        self.session.edit(remedy.label, lambda _now: after)
        if lost:
            text = _("This is now the model, without {things}. Undo takes it back.")
        else:
            text = _("This is now the model. Undo takes it back.")
        self.session.notify(text.format(things=_(", ").join(lost)))
        self.job_ended()


def _checked(scenario: Scenario, _progress: Progress) -> CheckFigures:
    found = check(scenario)
    return CheckFigures(found, _first_to_show(found))


def _first_to_show(found: Check) -> int:
    return next((each.variable for each in found.findings if each.variable is not None), 0)
