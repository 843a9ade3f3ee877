"""The model generating a sequence, draw by draw."""

from dataclasses import replace

import numpy as np

from hmmgui import core
from hmmgui.core.arrays import Floats, log
from hmmgui.core.inference.factors import Path
from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.steps.board import Board, Layer
from hmmgui.steps.formula.terms import largest_terms
from hmmgui.steps.formula.tree import Formula, Place, Span, joined, symbolic
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step, equation
from hmmgui.steps.trace import Options, Phase, Trace, single_step
from hmmgui.table import Table
from hmmgui.text.names import sentences, visible


class _Drawn(Solution):
    """It stops at the end of the sample if the model did, and is open-ended if the sample was cut short."""

    def __init__(self, scenario: Scenario, index: int, options: Options) -> None:
        states, observations = core.sample(scenario.model, options.draws, options.seed, silent=True)
        self.path = Path(scenario.model, states)
        series = Series(observations, states=self.path.emitting)
        super().__init__(scenario, index, series, open_ended=len(series) == options.draws)


class SamplingTrace(Trace):
    title = N_("Sampling")

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        return options.draws

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return _Drawn(scenario, index, options)

    def plan(self) -> list[Phase]:
        solution = self.solution
        assert isinstance(solution, _Drawn)
        self._path, self._states, self._model = solution.path, solution.path.states, solution.scenario.model
        caption = self.write.logged(Span(_("chance")))
        self._layer = Layer("chance", caption, self._column, solution.length, self.notation, summed=self._model.emits)
        # Each place in the path has a step for its move, and one for its observation if that is drawn too.
        self._firsts = np.append(0, (1 + self._model.emits[self._states] * solution.scenario.hidden).cumsum())
        if self._model.silent:
            phases = [Phase("", range(self._firsts[-1]), 1, self._nth_step, self._nth_board)]
        else:
            phases = [Phase("", range(solution.length), int(self._firsts[1]), self._step, self._board)]
        if solution.model.end is not None:
            phases.append(single_step(_("stop"), self._stop, self._board(len(self._states) - 1, 1)))
        return phases

    def _place(self, step: int) -> tuple[int, int]:
        place = int(self._firsts.searchsorted(step, "right")) - 1
        return place, step - int(self._firsts[place])

    def _nth_step(self, step: int, _only: int) -> Step:
        return self._step(*self._place(step))

    def _nth_board(self, step: int, _only: int) -> Board:
        return self._board(*self._place(step))

    def step_of(self, place: Place, near: int = -1) -> int | None:
        if place.layer not in ("", "chance") or not (places := self._path.places_at(place.time)):
            return None
        return int(self._firsts[next((k for k in places if self._states[k] == place.state), places[0])])

    def table(self, index: int = -1) -> Table:
        scenario, series = self.solution.scenario, self.solution.series

        def row(place: int) -> list[str | int | None]:
            time, state = int(self._path.columns[place]), int(self._states[place])
            seen = scenario.observation_text(series, time) if scenario.emits(state) else None
            return [self.terms.time(time), scenario.states[state], seen]

        return Table(_(self.title), [self.book.t, _("State"), _("Observed")], len(self._states), row)

    def _chances(self, place: int) -> Floats:
        dynamics = self._model.dynamics
        return dynamics.log_transition[int(self._states[place - 1])] if place else dynamics.log_start

    def _column(self, time: int) -> Floats:
        """The chances of the draw that chose an emitting state, and the chance of each silent state that was passed."""
        column = np.full(self.solution.n_states, np.nan)
        for place in self._path.places_at(time):
            state, chances = self._states[place], self._chances(place)
            drawn_from = self._model.emits if self._model.emits[state] else state
            column[drawn_from] = chances[drawn_from]
        return column

    def _board(self, place: int, number: int) -> Board:
        time, emits = int(self._path.columns[place]), self._model.emits
        passed = self._states[self._path.places_at(time)[0] : place + 1].tolist()
        return Board(
            self.solution,
            self._layer,
            lambda when, state: when < time or (when == time and (bool(emits[state]) or state in passed)),
            path=self._states,
            path_times=range(place + 1),
            revealed=time + bool(number or self._model.emission is None or not emits[passed[-1]]),
            compact=True,
        )

    def _step(self, place: int, number: int) -> Step:
        return self._emit(int(self._path.columns[place])) if number else self._move(place)

    def _odds(self, choices: list[tuple[str, Span]], drawn: int, count: int) -> Formula:
        items = [
            symbolic("$name: $chance", name=Span(name, bold=index == drawn), chance=chance)
            for index, (name, chance) in enumerate(choices)
        ]
        return joined(",   ", items + [Span("…")] * (count > len(choices)))

    def _move(self, place: int, stopping: bool = False) -> Step:
        terms, n = self.terms, self.solution.n_states
        state = n if stopping else int(self._states[place])
        time = self.solution.length if stopping else int(self._path.columns[place])
        shown = sorted({*largest_terms(self._chances(place)), state} - {n})
        if place:
            origin = int(self._states[place - 1])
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
        silent = _("It is silent, so nothing is emitted and another move follows.")
        return Step(
            _("Draw the state at t = {time}").format(time=terms.time(time)),
            sentences(
                sentence,
                _("This time the draw gives {outcome}.").format(outcome=outcome.text),
                silent if state in self._model.silent else "",
            ),
            (
                equation(self.write.logged(law), self._odds(choices, drawn, n + (n in cells))),
                equation(terms.symbol(self.book.state, time), outcome),
            ),
            _("move"),
            Highlight(frozenset({cells.pop(state)}), frozenset(cells.values()), frozenset({state} - {n})),
            Marks(time - 1) if stopping else Marks(time, Place(time, state)),
        )

    def _stop(self) -> Step:
        step = self._move(len(self._states), stopping=True)
        sentence = _("This time the draw gives the end, so the sequence stops here.")
        return replace(step, title=_("The sequence stops"), sentence=sentence, phase="")

    def _emit(self, time: int) -> Step:
        terms, scenario, state = self.terms, self.solution.scenario, int(self._path.emitting[time])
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
