"""The EM page: Baum-Welch from the document's model, an iteration a step."""

from functools import partial

from PySide6.QtCore import Qt

from hmmgui.core import is_small
from hmmgui.core.inference.viterbi import decoded_states
from hmmgui.figures.learning.training import training_curve, training_plot
from hmmgui.figures.series.pair import Scatter, paired_variables
from hmmgui.gui.pages.learn.controls import Notes, Options, pseudocount_field, viterbi_field, whole_field
from hmmgui.gui.pages.learn.em_step import iteration_step
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, field, scrolled
from hmmgui.gui.state.results import CachedResult, model_inputs
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, row
from hmmgui.gui.widgets.learn_from import LearnFrom
from hmmgui.gui.widgets.pair_panel import PairPanel
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.i18n import _
from hmmgui.learning.training import History, TrainSettings, naming_impossible, only_sequence, sequences_of
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.scenario.parameter_tables import parameter_tables
from hmmgui.steps.step import Step
from hmmgui.table import Table

_SMALL_MODEL = 200_000  # Parameters.


def _size(scenario: Scenario) -> int:
    return sum(grid.values.size for grid in scenario.grids.values())


def _scatter(scenario: Scenario) -> Scatter:
    with naming_impossible(scenario):
        paths = decoded_states(scenario.model, sequences_of(scenario))
    return Scatter(scenario, [index for index, series in enumerate(scenario.sequences) if len(series)], paths)


class EmView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: Scenario | None = None  # The iteration on screen, unless that is the document itself.
        self._origin = model_inputs(session.scenario)
        self.curve = PlotCanvas(session, _("Log-likelihood by iteration"))
        self.curve.clicked_at.connect(lambda x, _y: self.player.jump(round(x)))
        self.notes = Notes()
        tip = _("Training stops sooner if it converges.")
        self.iterations = whole_field(_("Iterations"), 1, 100_000, TrainSettings.iterations, tip)
        self.pseudocount, self.viterbi = pseudocount_field(), viterbi_field()
        self.options = Options(self, self.iterations, self.pseudocount, self.viterbi)
        for signal in (self.iterations.valueChanged, self.pseudocount.valueChanged, self.viterbi.toggled):
            signal.connect(self._reconsider)
        self.keep = button(_("Keep"), self._keep, _("Make this iteration’s numbers the model. Undo takes it back."))
        self.inside = button(
            _("See the working"),
            partial(session.page_requested.emit, "baum-welch"),
            _("The first iteration, one number at a time. To look into a later one, keep the one before it."),
            "quiet",
        )
        self.learn_from = LearnFrom(session)
        side = column(self.learn_from, self.notes, row(self.keep, None, self.inside, self.options.button, spacing=2))
        self.pair = PairPanel(session)
        self.pair.hide()
        self.problem = label(role="prose", wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = row(self.problem, self.curve, self.pair, side, spacing=12)
        for place, stretch in enumerate((3, 3, 4, 2)):
            layout.setStretch(place, stretch)
        self.setLayout(layout)
        self._run: CachedResult[History] = self.cached(
            "em", lambda now: (*model_inputs(now), now.sequences, self._settings, self._only)
        )
        self.player.moved.connect(self._show_iteration)
        session.opened.connect(self._rewind)

    @property
    def history(self) -> History | None:
        return self._run.result

    @property
    def _settings(self) -> TrainSettings:
        return TrainSettings(
            self.iterations.value(), pseudocount=self.pseudocount.value(), viterbi=self.viterbi.isChecked()
        )

    @property
    def _only(self) -> int | None:
        """The one sequence to learn from, or None for all."""
        return self.session.sequence_index if self.session.settings.alone else None

    def refresh(self) -> None:
        scenario, settings, run = self.session.scenario, self._settings, self._run
        if (origin := model_inputs(scenario)) != self._origin:
            self._origin = origin
            self._rewind()
        if not (run.result or run.problem or run.busy):
            scenario = scenario if self._only is None else only_sequence(scenario, self._only)
            work = settings.iterations * (sum(map(len, scenario.sequences)) + _size(scenario) // 100) // 3
            small = settings.iterations <= 100 and is_small(len(scenario.states), work)
            run.start(partial(History, scenario, settings), label=_("Training…"), small=small)
        # A problem takes the plots' place. The overlay would cover the controls that can put it right.
        self.problem.setText(run.problem)
        self.problem.setVisible(bool(run.problem))
        self.curve.setVisible(not run.problem)
        self.inside.setVisible(not self.session.settings.presenting)
        self.pair.setVisible(not run.problem and bool(paired_variables(scenario)))
        if history := run.result:
            self.notes.say(_("How this run ends"), history.diagnoses, self.session.palette)
            self.player.reset(history.last + 1)
            self._show_iteration()
        else:
            self._shown = None
            self.session.show_preview(None)
            self.set_overlay(waiting=not run.problem)
            if run.problem:
                self.notes.say("", (), self.session.palette)
                self.keep.setEnabled(False)
                self.player.caption = ""
                self.player.reset(0)
                self.explain(None)

    def kept(self) -> dict[str, Kept]:
        return {
            "iterations": field(self.iterations, TrainSettings.iterations),
            "pseudocount": field(self.pseudocount),
            "viterbi": field(self.viterbi),
            **self.pair.kept(),
            **scrolled("notes", self.notes),
        }

    def figures(self) -> dict[str, Figure]:
        if not (history := self.history):
            return {}
        name, curve = training_curve(history, self.session.settings.notation)
        figure = partial(training_plot, curve, self.player.index, name=name)
        return {_("Log-likelihood by iteration"): figure, **({} if self.pair.isHidden() else self.pair.figures())}

    def tables(self) -> list[Table]:
        if not (history := self.history):
            return []
        name, curve = training_curve(history, self.session.settings.notation)
        header, rows = [_("iteration"), name], list(enumerate(curve))
        return [Table.of(_("Log-likelihood by iteration"), header, rows), *parameter_tables(self.session.shown)]

    def _rewind(self) -> None:
        """To the one step at which the model can be edited."""
        self.player.pause()
        self.player.reset(self.player.count, 0)

    def _reconsider(self) -> None:
        if self.page and not self.session.typing_problem and not self.session.scenario.review.problems:
            self.set_overlay()
            self.refresh()

    def _show_iteration(self) -> None:
        if not (history := self.history) or not self.page:
            return
        index, notation = self.player.index, self.session.settings.notation
        self.player.caption = _("Iteration {number} of {last}").format(number=index, last=history.last)
        self.player.changed.emit()
        name, curve = training_curve(history, notation)
        self.curve.show_plot(training_plot(curve, index, self.session.palette, name))
        self._shown = None
        self.keep.setEnabled(False)
        paired = bool(paired_variables(history.scenario))

        def work(_progress: Progress) -> tuple[Scenario, Scenario, Step, Scatter | None]:
            before, after = history.around(index)
            scatter = _scatter(after) if paired else None
            return before, after, iteration_step(history, index, before, after, notation), scatter

        def show(result: tuple[Scenario, Scenario, Step, Scatter | None]) -> None:
            before, after, step, scatter = result
            if self.page and history is self.history:
                self._shown = after if index else None
                self.keep.setEnabled(bool(index))
                self.session.show_preview(self._shown, before if index else None)
                self.explain(step)
                if scatter:
                    self.pair.show_scatter(scatter)

        small = history.at_hand(index) and _size(history.scenario) < _SMALL_MODEL
        if paired:
            small &= is_small(len(history.scenario.states), sum(map(len, history.scenario.sequences)))
        self.session.jobs.run(self.lane, work, show, small=small)

    def _keep(self) -> None:
        if shown := self._shown:
            number = self.player.index
            self.session.edit(_("Keep the trained model"), lambda now: now.with_model(shown.model))
            text = _("Iteration {number} is now the model, and training starts afresh from it. Undo takes it back.")
            self.session.notify(text.format(number=number))
