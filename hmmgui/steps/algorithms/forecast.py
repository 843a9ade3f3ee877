"""Forecasting: what filtering believes at the last observation, carried on through the transitions."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hmmgui import core, limits
from hmmgui.core.arrays import Floats, log, log_sum
from hmmgui.core.inference.forecast import LEVELS
from hmmgui.core.inference.predictive import variable_quantiles
from hmmgui.data.later_times import later_times
from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.scenario.labels import column_heading, column_symbol, variable_name
from hmmgui.scenario.series import listed
from hmmgui.steps.algorithms.recursion import Arrivals, passing_step
from hmmgui.steps.board import Board, Footer, Layer, filled_in_order, filled_up_to
from hmmgui.steps.formula.terms import Which, folded, largest_terms
from hmmgui.steps.formula.tree import Formula, Place, Span, bold, joined, plus, symbolic, times
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer, Step, equation, restated
from hmmgui.steps.trace import Options, Phase, Task, Trace, single_step, task_phases
from hmmgui.table import Entry
from hmmgui.text.names import sentences, visible
from hmmgui.text.numerals import format_number

_MOST_OUTPUTS = 8
_SYMBOL = "p_{$t}($i)"


class _Output(NamedTuple):
    """A row beneath the states: the probability of a symbol, or the mean of a variable."""

    values: Floats  # In each state.
    column: int | None  # Of the emission table, if it holds those values.
    mean_of: int | None = None  # The variable.


class ForecastTrace(Trace):
    title = N_("Forecast")

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        return len(scenario.sequences[index]) + options.ahead

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        limits.OBSERVATIONS.check(cls.size(scenario, index, options))
        unseen = scenario.form.unseen(options.ahead)
        return Solution.extended(scenario, index, Series(unseen))

    def plan(self) -> list[Phase]:
        solution, known = self.solution, self.solution.known
        solution.require_possible(self.notation.first_time, before=known)
        if solution.impossible_at is not None:
            core.forecast(solution.model, solution.observations[:known], solution.length - known)  # Says why not.
        solution.precompute("filter_logs")
        self._layer = Layer(
            "forecast",
            self._symbol(None),
            solution.filtered,
            solution.length,
            self.notation,
            summed=solution.model.emits,
        )
        self._outputs = solution.cached(_outputs)
        times = solution.scenario.sequences[solution.index].times
        self._later = [] if times is None else later_times(times, solution.length - known)
        now = self._board(known - 1, Task(solution.scenario.emitting_states[-1], "forecast"))
        return [
            single_step(_("now"), self._now, now),
            *task_phases(_("forecast"), range(known - 1, solution.length), self._tasks, self._step, self._board),
        ]

    def _tasks(self, time: int) -> list[Task]:
        solution = self.solution
        cells = [Task(state, "forecast") for state in solution.states_at(time)]
        if time < solution.known:
            return cells[len(solution.scenario.emitting_states) :]
        return [*cells, *(Task(row, "output") for row in range(len(self._outputs)))]

    def step_of(self, place: Place, near: int = -1) -> int | None:
        step = super().step_of(place, near)
        return 0 if step is None and place.time == self.solution.known - 1 and not place.layer else step

    def _symbol(self, time: int | None, letter: Which = "i") -> Formula:
        return self.terms.quantity(_SYMBOL, time, letter)

    def _cell(self, time: int, state: int) -> Span:
        return self.terms.cell(self._layer, time, state)

    def _beliefs(self, time: int) -> Floats:
        return self.solution.only_emitting(self._layer.column(time))

    def _board(self, time: int, task: Task) -> Board:
        solution, outputs = self.solution, task.layer == "output"
        filled = filled_in_order(solution, time, solution.n_states if outputs else task.state)
        shown = filled_up_to(time, task.state if outputs else -1)

        def footer(row: int, output: _Output) -> Footer:
            return Footer(
                self._heading(output),
                partial(self._output_entry, output),
                lambda when: when >= solution.known and shown(when, row),
                lambda when: Place(when, row, "output"),
            )

        footers = list(map(footer, range(len(self._outputs)), self._outputs))
        if self._later:
            place = partial(Place, state=len(footers), layer="output")
            footers.append(Footer(_("time"), self._own_time, lambda when: when >= 0, place))
        return Board(solution, self._layer, filled, footers=tuple(footers))

    def _own_time(self, time: int) -> str:
        """On the data's own time axis."""
        times = self.solution.scenario.sequences[self.solution.index].times
        assert times is not None
        (own,) = listed(times[time : time + 1]) or [self._later[time - len(times)]]
        return "" if own is None else visible(str(own), 20)

    def _when(self, time: int) -> str:
        own = self._own_time(time) if self._later and time >= 0 else ""
        return f"{self.terms.time(time)} ({own})" if own else str(self.terms.time(time))

    def _heading(self, output: _Output) -> str:
        scenario = self.solution.scenario
        if output.mean_of is None:
            return self.notation.labelled(visible(column_heading(scenario, output.column or 0)))
        name = visible(variable_name(scenario, output.mean_of))
        return _("expected value") if scenario.form.width == 1 else _("mean of {name}").format(name=name)

    def _output_entry(self, output: _Output, time: int) -> Entry:
        if time < self.solution.known:
            return None
        if output.mean_of is not None:
            return float(np.exp(self._beliefs(time)) @ output.values)
        return self.notation.entry(log_sum(self._beliefs(time) + log(output.values)))

    def _likeliest(self, time: int) -> list[int]:
        emitting = self.solution.scenario.emitting_states
        return [emitting[k] for k in largest_terms(self._layer.column(time)[list(emitting)])]

    def _now(self) -> Step:
        terms, last = self.terms, self.solution.known - 1
        shown = self._likeliest(last)
        beliefs = [self.write.probability(self._layer.log(last, i), Place(last, i, "filtered"), state=i) for i in shown]
        named = [symbolic("$name: $value", name=terms.name(i), value=p) for i, p in zip(shown, beliefs, strict=True)]
        return Step(
            _("Where things stand at t = {time}").format(time=self._when(last)),
            _("A forecast begins with what filtering believes after the last observation."),
            (
                equation(self._symbol(last), terms.quantity(self.book.filtered, last)),
                equation(None, joined(",  ", named)),
            ),
            marks=Marks(last, lit=frozenset(Place(last, state) for state in shown)),
        )

    def _step(self, time: int, task: Task) -> Step:
        if task.layer == "forecast":
            if self.solution.model.emits[task.state]:
                return self._state(time, task.state)
            return passing_step(self.terms, self._layer, _SYMBOL, time, task.state)
        row = task.state
        return self._symbol_step(time, row) if self._outputs[row].mean_of is None else self._mean(time, row)

    def _state(self, time: int, state: int) -> Step:
        terms, write = self.terms, self.write
        arrivals = Arrivals(terms, self._layer, time, state)
        general, numbers, proviso = arrivals.general(self._symbol(time - 1)), arrivals.formula, ""
        if self.solution.model.partial:
            going_on = write.probability(log_sum(self.solution.predicted(time)), name="c")
            general, numbers = write.ratio(general, write.logged(Span("c"))), write.ratio(numbers, going_on)
            proviso = _("Dividing by c, the chance of going on at all, assumes that the sequence lasts this long.")
        return Step(
            _("Forecast of {state} at t = {time}").format(state=terms.name(state), time=self._when(time)),
            sentences(
                _("There is no observation to weigh it by, so the belief only follows the transitions."), proviso
            ),
            (
                equation(self._symbol(time, "j"), general),
                restated(self._symbol(time, terms.named(state)), numbers),
                equation(None, terms.result(self._layer.log(time, state))),
            ),
            highlight=Highlight(arrivals.parameters, states=frozenset({state})),
            marks=arrivals.marks,
            answer=self._layer.answer(time, state),
        )

    def _symbol_step(self, time: int, row: int) -> Step:
        terms, write, scenario, column = self.terms, self.write, self.solution.scenario, self._outputs[row].column or 0
        total = terms.total(
            self._layer.column(time) + log(self._outputs[row].values),
            lambda i: write.product(self._cell(time, i), terms.parameter(Cell("emission", i, column))),
            scenario.emitting_states,
        )
        name = visible(column_heading(scenario, column), 40)
        general = write.product(self._symbol(time), terms.quantity(self.book.emission, o=name), sign=" · ")
        few = _("Only the likeliest symbols are worked out here.") if len(self._outputs) < len(scenario.symbols) else ""
        return Step(
            _("Forecast of “{symbol}” at t = {time}").format(symbol=name, time=self._when(time)),
            sentences(_("Each state gives it with its own probability, weighed by the forecast of that state."), few),
            (
                equation(
                    terms.quantity("P($o = $name)", time, name=name), write.summed(terms.emitting_index("i"), general)
                ),
                equation(None, total.formula),
                equation(None, terms.result(total.log)),
            ),
            highlight=Highlight(frozenset(Cell("emission", state, column) for state in total.shown)),
            marks=Marks(time, Place(time, row, "output"), frozenset(Place(time, state) for state in total.shown)),
            answer=Answer(total.log, self.notation.text(total.log)),
        )

    def _spread(self, time: int, variable: int) -> str:
        solution = self.solution
        beliefs = np.exp(self._beliefs(time))[None]
        quantiles = variable_quantiles(solution.model.emitter, beliefs.repeat(3, axis=0), np.array(LEVELS), variable)
        low, median, high = (format_number(value, self.notation.digits) for value in quantiles)
        text = _("The median is {median}, and 90% of the probability lies from {low} to {high}.")
        return text.format(low=low, median=median, high=high)

    def _mean(self, time: int, row: int) -> Step:
        terms, write, logs = self.terms, self.write, self._beliefs(time)
        (means, column, variable), shown = self._outputs[row], self._likeliest(time)
        scenario = self.solution.scenario
        cells = {} if column is None else {i: Cell("emission", i, column) for i in shown}
        products = np.exp(logs) * means
        parts = [
            times(write.power(self._cell(time, i)), write.number(means[i], cells.get(i), accent=True)) for i in shown
        ]
        if rest := len(scenario.emitting_states) - len(shown):
            parts.append(folded(write.number(np.delete(products, shown).sum()), rest))
        letter = "E" if column is None else column_symbol(scenario, column)
        title, left = _("The expected observation at t = {time}"), "E[$o]"
        if scenario.form.width > 1:
            title, left = _("The expected {name} at t = {time}"), "E[$name_{$t}]"
        name = visible(variable_name(scenario, variable or 0), 40)
        return Step(
            title.format(name=name, time=self._when(time)),
            sentences(
                _("Each state’s mean, weighed by the forecast of that state."), self._spread(time, variable or 0)
            ),
            (
                equation(
                    terms.symbol(left, time, name=name), terms.symbol("Σ_{$i} [ p_{$t}($i) · $m_{$i} ]", time, m=letter)
                ),
                equation(None, plus(*parts)),
                equation(None, bold(write.number(products.sum()))),
            ),
            highlight=Highlight(frozenset(cells.values()), variable=variable),
            marks=Marks(time, Place(time, row, "output"), frozenset(Place(time, state) for state in shown)),
        )


def _outputs(solution: Solution) -> list[_Output]:
    """The symbols, or the likeliest of many; and the means, of the variables that have them."""
    scenario, emission, outputs = solution.scenario, solution.model.emitter, []
    beliefs, emits = np.exp(solution.only_emitting(solution.filtered(solution.known))), solution.model.emits
    means = np.where(emits[:, None], emission.moments()[0], 0)
    for part in scenario.parts:
        table = emission.table[:, part.columns.start : part.columns.stop]
        if part.form.symbolic:
            outputs += [_Output(table[:, k], part.columns[k]) for k in largest_terms(log(beliefs @ table))]
        for variable in range(part.observed.start, part.observed.stop):
            if np.isfinite(means[:, variable]).all():
                same = np.flatnonzero((table == means[:, [variable]])[emits].all(axis=0)).tolist()
                columns = (part.columns[k] for k in same if part.form.block_at(k).parameter.location)
                outputs.append(_Output(means[:, variable], next(columns, None), variable))
    return outputs[:_MOST_OUTPUTS]
