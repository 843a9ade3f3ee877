"""The model generating a sequence, draw by draw."""

from dataclasses import replace

from hmmgui import core
from hmmgui.core.arrays import Floats, log
from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.steps.board import Board, Layer, filled_up_to
from hmmgui.steps.formula.names import sentences, visible
from hmmgui.steps.formula.terms import largest_terms
from hmmgui.steps.formula.tree import Formula, Place, Span, joined, symbolic
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step, equation
from hmmgui.steps.trace import Options, Phase, Trace, single_step
from hmmgui.table import Table


class SamplingTrace(Trace):
    """Its solution stops at the end of the sample if the model did, and is open-ended if the sample was cut short."""

    title = N_("Sampling")

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        return options.draws

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        drawn = core.sample(scenario.model, options.draws, options.seed)
        series = Series(drawn.observations, states=drawn.states)
        return Solution(scenario, index, series, open_ended=len(series) == options.draws)

    def plan(self) -> list[Phase]:
        solution = self.solution
        assert solution.series.states is not None
        self._states, self._model = solution.series.states, solution.scenario.model
        self._layer = Layer(
            "chance", self.write.logged(Span(_("chance"))), self._chances, solution.length, self.notation
        )
        width = 1 if self._model.emission is None else 2
        phases = [Phase("", range(solution.length), width, self._step, self._board)]
        if solution.model.end is not None:
            phases.append(single_step(_("stop"), self._stop, self._board(solution.length - 1, 1)))
        return phases

    def step_of(self, place: Place, near: int = -1) -> int | None:
        return place.time * self.phases[0].width if place.layer in ("", "chance") else None

    def table(self, index: int = -1) -> Table:
        scenario, series = self.solution.scenario, self.solution.series

        def row(time: int) -> list[str | int]:
            return [self.terms.time(time), scenario.states[self._states[time]], scenario.observation_text(series, time)]

        return Table(_(self.title), [self.book.t, _("State"), _("Observed")], len(series), row)

    def _chances(self, time: int) -> Floats:
        dynamics = self._model.dynamics
        return dynamics.log_transition[int(self._states[time - 1])] if time else dynamics.log_start

    def _board(self, time: int, number: int) -> Board:
        seen = time + (number or self._model.emission is None)
        filled = filled_up_to(time, self.solution.n_states)
        return Board(
            self.solution,
            self._layer,
            filled,
            path=self._states,
            path_times=range(time + 1),
            revealed=seen,
            compact=True,
        )

    def _step(self, time: int, number: int) -> Step:
        return self._emit(time) if number else self._move(time)

    def _odds(self, choices: list[tuple[str, Span]], drawn: int, count: int) -> Formula:
        items = [
            symbolic("$name: $chance", name=Span(name, bold=index == drawn), chance=chance)
            for index, (name, chance) in enumerate(choices)
        ]
        return joined(",   ", items + [Span("…")] * (count > len(choices)))

    def _move(self, time: int, stopping: bool = False) -> Step:
        terms, n = self.terms, self.solution.n_states
        state = n if stopping else int(self._states[time])
        shown = sorted({*largest_terms(self._chances(time)), state} - {n})
        if time:
            origin = int(self._states[time - 1])
            targets = self.solution.scenario.targets
            cells = {each: Cell.move(origin, each, n) for each in (*shown, *range(n, len(targets)))}
            choices = [
                (terms.name(each) if each < n else targets[each], terms.parameter(cell, accent=each == state))
                for each, cell in cells.items()
            ]
            law = terms.symbol(self.book.move, i=Span(terms.name(origin) + ","), j="j")
            sentence = _("From {origin}, the next state is drawn with these chances.").format(origin=terms.name(origin))
        else:
            choices = [(terms.name(each), terms.start(each, accent=each == state)) for each in shown]
            cells, law = {each: Cell("start", each) for each in shown}, terms.symbol(self.book.start, i="j")
            sentence = _("The first state is drawn with the start probabilities.")
        drawn = list(cells).index(state)
        outcome = Span(choices[drawn][0], bold=True, state=None if stopping else state)
        return Step(
            _("Draw the state at t = {time}").format(time=terms.time(time)),
            sentences(sentence, _("This time the draw gives {outcome}.").format(outcome=outcome.text)),
            (
                equation(self.write.logged(law), self._odds(choices, drawn, n + (n in cells))),
                equation(terms.symbol(self.book.state, time), outcome),
            ),
            _("move"),
            Highlight(frozenset({cells.pop(state)}), frozenset(cells.values()), frozenset({state} - {n})),
            Marks(time - 1) if stopping else Marks(time, Place(time, state)),
        )

    def _stop(self) -> Step:
        step = self._move(self.solution.length, stopping=True)
        sentence = _("This time the draw gives the end, so the sequence stops here.")
        return replace(step, title=_("The sequence stops"), sentence=sentence, phase="")

    def _emit(self, time: int) -> Step:
        terms, scenario, state = self.terms, self.solution.scenario, int(self._states[time])
        emitted, rivals = terms.emitted(time, state), frozenset[Cell]()
        outcome = equation(terms.symbol(self.book.observation, time), Span(terms.observed(time), bold=True))
        if scenario.numeric:
            lines = [outcome, *([equation(emitted.note)] if emitted.note else [])]
            sentence = _("{state} draws a number from its own distribution, and this time it is {observation}.")
            if scenario.form.width > 1:
                sentence = _("{state} draws a value for each variable, and this time they are {observation}.")
        else:
            symbol, row = int(self.solution.observations[time]), log(self._model.emitter.table[state])
            shown = sorted({*largest_terms(row), symbol})
            cells = [Cell("emission", state, each) for each in shown]
            choices = [
                (
                    visible(scenario.symbols[cell.column], 40),
                    self.write.parameter(scenario, cell, accent=cell.column == symbol),
                )
                for cell in cells
            ]
            law = terms.quantity(self.book.emission, i=terms.named(state), o=self.book.symbols[0])
            lines = [equation(law, self._odds(choices, shown.index(symbol), len(row))), outcome]
            sentence = _("{state} draws a symbol with these chances, and this time it is “{observation}”.")
            rivals = frozenset(cells) - emitted.parameters
        return Step(
            _("Draw the observation at t = {time}").format(time=terms.time(time)),
            sentences(
                sentence.format(state=terms.name(state), observation=terms.observed(time)),
                _("An observer would see this, but not the state."),
            ),
            tuple(lines),
            _("emit"),
            Highlight(emitted.parameters, rivals, frozenset({state})),
            Marks(time, Place(time, state)),
        )
