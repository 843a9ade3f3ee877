"""The backward algorithm: β_t(i) = Σ_j a_ij b_j(o_{t+1}) β_{t+1}(j)."""

from dataclasses import replace
from functools import partial

import numpy as np

from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell
from hmmgui.steps.algorithms.impossible import impossible_phase
from hmmgui.steps.algorithms.recursion import Recursion, start_phases
from hmmgui.steps.formula.terms import largest_terms
from hmmgui.steps.formula.tree import Formula, Place, Span, joined
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Phase, Trace, cell_phases, single_step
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
    solution, last = beta.solution, beta.solution.length - 1
    earlier_cell = partial(_cell_with_silent if solution.model.silent else _earlier_cell, beta)
    final_cell = earlier_cell if solution.model.silent and solution.model.end is not None else partial(last_cell, beta)
    earlier = range(last - 1, solution.first - 1, -1)
    return [
        *cell_phases(_("initialisation"), solution, beta.layer, range(last, last + 1), final_cell, beta.board),
        *cell_phases(_("recursion"), solution, beta.layer, earlier, earlier_cell, beta.board),
    ]


def last_cell(beta: Recursion, time: int, state: int) -> Step:
    terms, write = beta.terms, beta.write
    if stops := terms.stops(state):
        sides, sentence = [*terms.stop_symbols(), *stops], _("After the last observation, all that is left is to stop.")
    else:
        sides = [write.logged(Span("1")), write.probability(0.0)]
        sentence = _("No observation follows the last, so there is nothing left to explain: that has probability 1.")
    lines = beta.lines(time, state, "i", sides, None)
    if not beta.layer.scaled:
        lines = [lines[0], lines[1] if stops else replace(lines[1], sides=lines[2].sides)]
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


def _cell_with_silent(beta: Recursion, time: int, state: int) -> Step:
    """A move leads to the next column, or to a silent state in this one. From the last column, target N is the end."""
    terms, write, solution, n = beta.terms, beta.write, beta.solution, beta.solution.n_states
    dynamics, emits, last = solution.model.dynamics, solution.model.emits, time == solution.length - 1
    divides = beta.divides(time, state)
    scale = beta.layer.log_factor(time) if divides else 0.0
    later = -np.inf if last else solution.log_emissions(time + 1) + beta.layer.column(time + 1) - scale
    moves = np.where(emits & last, -np.inf, dynamics.log_transition[state])
    moves = np.append(moves, dynamics.log_end[state] if last else -np.inf)
    logs = moves + np.append(np.where(emits, later, beta.layer.column(time)), -scale)
    among = terms.along_arrows(moves, n if last else None)

    def term(target: int) -> Formula:
        if target < n and not emits[target]:
            return write.product(terms.move(state, target), beta.cell(time, target))
        if target == n:
            leaving = terms.stops(state)
        else:
            leaving = [terms.move(state, target), *terms.emitted(time + 1, target).factors, beta.cell(time + 1, target)]
        return write.ratio(write.product(*leaving), beta.factor(time)) if divides else write.product(*leaving)

    total, move = terms.total(logs, term, among), terms.quantity(terms.book.move)
    leaving = terms.stop_symbols()[0] if last else _over_emitting(beta, move, time + 1, "j")
    leaving = write.ratio(leaving, beta.factor_symbol(time)) if divides else leaving
    sides = [write.total(leaving, _over_silent(beta, move, time, "j")), total.formula]
    if len(total.shown) > 1:
        sides.append(terms.total(logs, lambda target: write.probability(float(logs[target])), among).formula)
    if last:
        sentence = _("Nothing is left to see. From {state}, stop at once, or go on to a silent state in this column.")
    else:
        sentence = _(
            "From {state}, add up every way on: to a state that emits in the next column, or to a silent one in this."
        )
    words = {"state": terms.name(state), "time": terms.time(time)}
    targets = [target for target in total.shown if target < n]
    emissions = (terms.emitted(time + 1, target).parameters for target in targets)
    return Step(
        _("What follows {state} at t = {time}").format(**words),
        sentence.format(**words),
        tuple(beta.lines(time, state, "i", sides, None, divided=True)),
        highlight=Highlight(
            frozenset(Cell.move(state, target, n) for target in total.shown).union(*emissions),
            states=frozenset({state}),
        ),
        marks=Marks(
            time if last else time + 1,
            Place(time, state),
            frozenset(Place(solution.target_time(time, target), target) for target in targets),
            arrows=tuple(terms.arrow(time, state, target) for target in targets),
        ),
        answer=beta.layer.answer(time, state),
    )


def _over_emitting(beta: Recursion, move: Formula, time: int, letter: str) -> Formula:
    terms = beta.terms
    symbols = terms.emitted(time, terms.scenario.emitting_states[0], letter).symbols
    index = terms.emitting_index(letter)
    return beta.write.summed(index, beta.write.product(move, *symbols, beta.symbol(time, letter), sign=" · "))


def _over_silent(beta: Recursion, move: Formula, time: int, letter: str) -> Formula:
    index = joined(" ", [beta.terms.index(letter), Span(_("silent"))])
    return beta.write.summed(index, beta.write.product(move, beta.symbol(time, letter), sign=" · "))


def _termination(beta: Recursion) -> Step:
    terms, write, solution = beta.terms, beta.write, beta.solution
    log_start, start = solution.model.dynamics.log_start, terms.quantity(terms.book.start)
    onward, general = solution.log_emissions(0) + beta.layer.column(0), _over_emitting(beta, start, 0, "i")
    if solution.first < 0:
        onward = np.where(solution.model.emits, onward, beta.layer.column(-1))
        general = write.total(general, _over_silent(beta, start, -1, "i"))

    def term(state: int) -> Formula:
        cell = beta.cell(solution.target_time(-1, state), state)
        return write.product(terms.start(state), *terms.emitted(0, state).factors, cell)

    total = terms.total(log_start + onward, term, terms.along_arrows(log_start))
    text = _("Start somewhere, see the first observation, then explain the rest. The forward algorithm gives the same.")
    used = terms.start_cells(total.shown).union(*(terms.emitted(0, state).parameters for state in total.shown))
    return beta.total_step(text, general, total, used)
