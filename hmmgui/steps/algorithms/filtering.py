"""Filtering, as predict and then update."""

import numpy as np

from hmmgui.core.arrays import Floats, log_sum
from hmmgui.i18n import N_, _
from hmmgui.steps.algorithms.impossible import impossible_phase
from hmmgui.steps.algorithms.recursion import Arrivals, Recursion, passing_step, start_phases
from hmmgui.steps.board import Board, Layer, filled_in_order, filled_up_to
from hmmgui.steps.formula.terms import Terms, largest_terms
from hmmgui.steps.formula.tree import Formula, Place, Span
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.step import Step, equation, restated
from hmmgui.steps.trace import Phase, Task, Trace, task_phases


def filtered_layer(terms: Terms) -> Layer:
    solution = terms.solution
    solution.precompute("filter_logs")
    caption = terms.write.logged(Span(_("filtered")))
    return Layer("filtered", caption, solution.filtered, solution.length, terms.notation, summed=solution.model.emits)


class FilteringTrace(Trace):
    title = N_("Filtering")

    def plan(self) -> list[Phase]:
        terms, solution = self.terms, self.solution
        self._filtered = filtered_layer(terms)
        caption = self.write.logged(Span(_("predicted")))
        self._predicted = Layer("predicted", caption, self._predictions, solution.length, self.notation)
        times = range(solution.first, len(range(solution.length)[: solution.impossible_at]))
        phases = [*start_phases(terms), *task_phases("", times, self._tasks, self._step, self._board)]
        if solution.impossible_at is None:
            return phases
        return [*phases, impossible_phase(Recursion(terms, "alpha", solution.alpha))]

    def _predictions(self, time: int) -> Floats:
        return self.solution.only_emitting(self.solution.predicted(max(time, 0)), np.nan)

    def _tasks(self, time: int) -> list[Task]:
        states = self.solution.states_at(time)
        predictions = [Task(state, "predicted") for state in states if self.solution.model.emits[state]]
        return [*predictions, *(Task(state, "filtered") for state in states)]

    def _board(self, time: int, task: Task) -> Board:
        predicted, updated = filled_up_to(time, task.state), filled_up_to(time, -1)
        if task.layer == "filtered":
            predicted, updated = (
                filled_up_to(time, self.solution.n_states),
                filled_in_order(self.solution, time, task.state),
            )
        return Board(self.solution, self._filtered, updated, self._predicted, predicted)

    def _step(self, time: int, task: Task) -> Step:
        if not self.solution.model.emits[task.state]:
            return passing_step(self.terms, self._filtered, self._belief(time), time, task.state)
        return self._update(time, task.state) if task.layer == "filtered" else self._predict(time, task.state)

    def _belief(self, time: int) -> str:
        return self.book.filtered if time >= 0 else f"P({self.book.state} = $i)"

    def _predict(self, time: int, state: int) -> Step:
        terms = self.terms
        result = terms.result(self._predicted.log(time, state))
        symbol = self.book.predicted if time else f"P({self.book.state} = $i)"
        left, named = (terms.quantity(symbol, time, each) for each in ("j", terms.named(state)))
        if time > self.solution.first:
            arrivals = Arrivals(terms, self._filtered, time, state)
            general = arrivals.general(terms.quantity(self._belief(time - 1), time - 1))
            lines = [equation(left, general), restated(named, arrivals.formula)]
            sentence = _("Before looking at the observation, carry what was believed a step ago along the transitions.")
            parameters, marks = arrivals.parameters, arrivals.marks
        else:
            lines = [equation(left, terms.quantity(self.book.start, i="j")), restated(named, terms.start(state))]
            sentence = _("Nothing has been seen yet, so the prediction is the start probability.")
            parameters, marks = terms.start_cells([state]), Marks(0, Place(0, state))
        return Step(
            _("Predict {state} at t = {time}").format(state=terms.name(state), time=terms.time(time)),
            sentence,
            (*lines, equation(None, result)),
            _("predict"),
            Highlight(parameters, states=frozenset({state})),
            marks,
            self._predicted.answer(time, state),
        )

    def _update(self, time: int, state: int) -> Step:
        terms, write = self.terms, self.write
        logs = self.solution.only_emitting(self._predicted.column(time)) + self.solution.log_emissions(time)
        among = terms.scenario.emitting_states
        shown = [among[k] for k in largest_terms(logs[list(among)])]
        emitted = {each: terms.emitted(time, each, accent=each == state) for each in {state, *shown}}

        def term(each: int) -> Formula:
            return write.product(terms.cell(self._predicted, time, each), *emitted[each].factors)

        general = write.product(terms.quantity(self.book.predicted, time, "j"), *emitted[state].symbols, sign=" · ")
        if not time:
            prior = self._belief(-1) if self.solution.first else self.book.start
            general = write.product(terms.quantity(prior, 0, "j"), *emitted[state].symbols, sign=" · ")
        if emitted[state].factors:
            sentence = _("Weigh the prediction by seeing “{observation}”, and divide by the total c over all states.")
        else:
            sentence = _(
                "The observation is missing, so the prediction is only divided by its total c over all states."
            )
        halfway = write.ratio(write.probability(float(logs[state])), write.probability(log_sum(logs)))
        own, named = emitted[state].parameters, terms.quantity(self.book.filtered, time, terms.named(state))
        return Step(
            _("Update {state} at t = {time}").format(state=terms.name(state), time=terms.time(time)),
            sentence.format(observation=terms.observed(time)),
            (
                equation(terms.quantity(self.book.filtered, time, "j"), write.ratio(general, write.logged(Span("c")))),
                restated(named, write.ratio(term(state), terms.total(logs, term, among).formula)),
                equation(None, halfway, terms.belief(self._filtered, time, state), note=emitted[state].note),
            ),
            _("update"),
            Highlight(
                own, frozenset().union(*(each.parameters for each in emitted.values())) - own, frozenset({state})
            ),
            Marks(time, Place(time, state)),
            self._filtered.answer(time, state),
        )
