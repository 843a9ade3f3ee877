"""The backward algorithm: β_t(i) = Σ_j a_ij b_j(o_{t+1}) β_{t+1}(j)."""

from dataclasses import replace
from functools import partial

from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell
from hmmgui.steps.algorithms.impossible import impossible_phase
from hmmgui.steps.algorithms.recursion import Recursion, start_phases
from hmmgui.steps.formula.terms import largest_terms
from hmmgui.steps.formula.tree import Place, Span
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Phase, Trace, single_step
from hmmgui.table import Table


class BackwardTrace(Trace):
    title = N_("Backward algorithm")

    def plan(self) -> list[Phase]:
        self._beta = beta = Recursion(self.terms, "beta", self.solution.beta, direction=-1)
        if self.solution.impossible_at is None:
            last = single_step(_("termination"), partial(_termination, beta), beta.board())
        else:
            last = impossible_phase(Recursion(self.terms, "alpha", self.solution.alpha))
        return [*backward_phases(beta), *start_phases(self.terms), last]

    def table(self, index: int = -1) -> Table:
        return self._beta.board().table(_(self.title))


def backward_phases(beta: Recursion) -> list[Phase]:
    last, n = beta.solution.length - 1, beta.solution.n_states
    return [
        Phase(_("initialisation"), range(last, last + 1), n, partial(_last_cell, beta), beta.board, ("beta",)),
        Phase(_("recursion"), range(last - 1, -1, -1), n, partial(_earlier_cell, beta), beta.board, ("beta",)),
    ]


def _last_cell(beta: Recursion, time: int, state: int) -> Step:
    terms, write = beta.terms, beta.write
    if beta.solution.model.end is None:
        sides = [write.logged(Span("1")), write.probability(0.0)]
        sentence = _("No observation follows the last, so there is nothing left to explain: that has probability 1.")
    else:
        sides = [*terms.stop_symbols(), *terms.stops(state)]
        sentence = _("After the last observation, all that is left is to stop.")
    lines = beta.lines(time, state, "i", sides, None)
    if not beta.layer.scaled:
        lines = [lines[0], lines[1] if beta.solution.model.end is not None else replace(lines[1], sides=lines[2].sides)]
    return Step(
        _("What follows {state} at t = {time}").format(state=terms.name(state), time=terms.time(time)),
        sentence,
        tuple(lines),
        highlight=Highlight(terms.stop_cells([state]), states=frozenset({state})),
        marks=Marks(time, Place(time, state)),
        answer=beta.layer.answer(time, state),
    )


def _earlier_cell(beta: Recursion, time: int, state: int) -> Step:
    terms, write, solution, later = beta.terms, beta.write, beta.solution, time + 1
    logs = solution.model.dynamics.log_transition[state] + solution.log_emissions(later) + beta.layer.column(later)
    emitted = {target: terms.emitted(later, target) for target in largest_terms(logs)}
    total = terms.total(
        logs,
        lambda target: write.product(terms.move(state, target), *emitted[target].factors, beta.cell(later, target)),
    )
    symbols = emitted[total.shown[0]].symbols
    general = write.product(terms.quantity(terms.book.move), *symbols, beta.symbol(later, "j"), sign=" · ")
    sides = [write.summed(terms.index("j"), general), total.formula]
    if len(logs) > 1:
        sides.append(terms.total(logs, lambda target: write.probability(float(logs[target]))).formula)
    if symbols:
        sentence = _("From {state}, add up every way on: move, see “{observation}” there, then explain all the rest.")
    else:
        sentence = _("From {state}, add up every way on. The next observation is missing, so it weighs nothing.")
    words = {"state": terms.name(state), "time": terms.time(time), "observation": terms.observed(later)}
    parameters = {Cell("transition", state, target) for target in total.shown}
    return Step(
        _("What follows {state} at t = {time}").format(**words),
        sentence.format(**words),
        tuple(beta.lines(time, state, "i", sides, None)),
        highlight=Highlight(
            frozenset(parameters.union(*(each.parameters for each in emitted.values()))), states=frozenset({state})
        ),
        marks=Marks(
            later,
            Place(time, state),
            frozenset(Place(later, target) for target in total.shown),
            arrows=tuple(terms.arrow(time, state, target) for target in total.shown),
        ),
        answer=beta.layer.answer(time, state),
    )


def _termination(beta: Recursion) -> Step:
    terms, write, solution = beta.terms, beta.write, beta.solution
    logs = solution.model.dynamics.log_start + solution.log_emissions(0) + beta.layer.column(0)
    emitted = {state: terms.emitted(0, state, "i") for state in largest_terms(logs)}
    total = terms.total(
        logs, lambda state: write.product(terms.start(state), *emitted[state].factors, beta.cell(0, state))
    )
    symbols = terms.quantity(terms.book.start), *emitted[total.shown[0]].symbols, beta.symbol(0)
    general = write.summed(terms.index("i"), write.product(*symbols, sign=" · "))
    text = _("Start somewhere, see the first observation, then explain the rest. The forward algorithm gives the same.")
    used = terms.start_cells(total.shown).union(*(each.parameters for each in emitted.values()))
    return beta.total_step(text, general, total, used)
