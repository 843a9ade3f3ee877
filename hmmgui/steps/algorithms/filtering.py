"""Filtering, as predict and then update."""

from hmmgui.core.arrays import log_sum
from hmmgui.i18n import N_, _
from hmmgui.steps.algorithms.impossible import impossible_phase
from hmmgui.steps.algorithms.recursion import Arrivals, Recursion, start_phases
from hmmgui.steps.board import Board, Layer, filled_up_to
from hmmgui.steps.formula.terms import Terms, largest_terms
from hmmgui.steps.formula.tree import Formula, Place, Span
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.step import Step, equation, restated
from hmmgui.steps.trace import Phase, Trace


def filtered_layer(terms: Terms) -> Layer:
    solution = terms.solution
    solution.precompute("filter_logs")
    return Layer(
        "filtered", terms.write.logged(Span(_("filtered"))), solution.filtered, solution.length, terms.notation
    )


class FilteringTrace(Trace):
    title = N_("Filtering")

    def plan(self) -> list[Phase]:
        terms, solution = self.terms, self.solution
        self._filtered = filtered_layer(terms)
        caption = self.write.logged(Span(_("predicted")))
        self._predicted = Layer("predicted", caption, solution.predicted, solution.length, self.notation)
        times = range(solution.length)[: solution.impossible_at]
        steps = Phase("", times, 2 * solution.n_states, self._step, self._board, ("predicted", "filtered"))
        if solution.impossible_at is None:
            return [*start_phases(terms), steps]
        return [*start_phases(terms), steps, impossible_phase(Recursion(terms, "alpha", solution.alpha))]

    def _board(self, time: int, number: int) -> Board:
        updated = filled_up_to(time, number - self.solution.n_states)
        return Board(self.solution, self._filtered, updated, self._predicted, filled_up_to(time, number))

    def _step(self, time: int, number: int) -> Step:
        n = self.solution.n_states
        return self._update(time, number - n) if number >= n else self._predict(time, number)

    def _predict(self, time: int, state: int) -> Step:
        terms, write = self.terms, self.write
        left, result = terms.quantity(self.book.predicted, time, "j"), terms.result(self._predicted.log(time, state))
        if time:
            arrivals = Arrivals(terms, self._filtered, time, state)
            general = write.product(
                terms.quantity(self.book.filtered, time - 1), terms.quantity(self.book.move), sign=" · "
            )
            named = terms.quantity(self.book.predicted, time, terms.named(state))
            lines = [equation(left, write.summed(terms.index("i"), general)), restated(named, arrivals.formula)]
            sentence = _("Before looking at the observation, carry what was believed a step ago along the transitions.")
            parameters, marks = arrivals.parameters, arrivals.marks
        else:
            left, named = (terms.quantity(f"P({self.book.state} = $j)", 0, j=j) for j in ("j", terms.named(state)))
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
        logs = self._predicted.column(time) + self.solution.log_emissions(time)
        emitted = {each: terms.emitted(time, each, accent=each == state) for each in {state, *largest_terms(logs)}}

        def term(each: int) -> Formula:
            return write.product(terms.cell(self._predicted, time, each), *emitted[each].factors)

        general = write.product(terms.quantity(self.book.predicted, time, "j"), *emitted[state].symbols, sign=" · ")
        if not time:
            general = write.product(terms.quantity(self.book.start, i="j"), *emitted[state].symbols, sign=" · ")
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
                restated(named, write.ratio(term(state), terms.total(logs, term).formula)),
                equation(None, halfway, terms.result(self._filtered.log(time, state)), note=emitted[state].note),
            ),
            _("update"),
            Highlight(
                own, frozenset().union(*(each.parameters for each in emitted.values())) - own, frozenset({state})
            ),
            Marks(time, Place(time, state)),
            self._filtered.answer(time, state),
        )
