"""The step that shows where a sequence becomes impossible, and which zeros make it so."""

import math
from functools import partial
from itertools import islice, product

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell
from hmmgui.steps.algorithms.recursion import Arrivals, Recursion
from hmmgui.steps.formula.tree import Formula, Place
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Arrow, Marks
from hmmgui.steps.step import Line, Step, equation
from hmmgui.steps.trace import Phase, Trace, single_step
from hmmgui.text.names import sentences

_MOST_LINES = 3
_MOST_LIT = 60


class ImpossibleTrace(Trace):
    """Stands in for an algorithm that cannot condition on the sequence."""

    title = N_("Forward algorithm")

    def plan(self) -> list[Phase]:
        return [impossible_phase(Recursion(self.terms, "alpha", self.solution.alpha))]


def impossible_phase(table: Recursion, *, best: bool = False) -> Phase:
    """With `best` the table is Viterbi's, and takes the best where the forward table adds."""
    solution = table.solution
    assert solution.impossible_at is not None
    time = min(solution.impossible_at, solution.length - 1)
    explain = _cannot_stop if solution.impossible_at == solution.length else _cannot_go_on
    board = table.board(time, solution.n_states, pointers=solution.pointers if best else None)
    return single_step(_("impossible"), partial(explain, table, time, best), board, time, "impossible")


def _possible(logs: Floats) -> list[int]:
    states: list[int] = np.flatnonzero(logs > -math.inf).tolist()
    return states


def _cannot_stop(table: Recursion, time: int, best: bool) -> Step:
    terms, write = table.terms, table.write
    logs = table.layer.column(time)
    reached = _possible(logs)

    def term(index: int) -> Formula:
        return write.product(table.cell(time, reached[index]), *terms.stops(reached[index]))

    zeros = np.full(len(reached), -np.inf)
    gathered = terms.maximum(zeros, term, 0) if best else terms.total(zeros, term)
    left = terms.quantity(terms.book.best if best else terms.book.total)
    return Step(
        _("No path can stop after t = {time}").format(time=terms.time(time)),
        _("The sequence is impossible: its paths end at {states}, where the probability of stopping is 0.").format(
            states=terms.names(reached)
        ),
        (equation(left, gathered.formula), equation(None, terms.result(-math.inf))),
        highlight=Highlight(terms.stop_cells(reached[:_MOST_LIT])),
        marks=Marks(time, dead=frozenset(Place(time, state) for state in reached[:_MOST_LIT])),
    )


def _cannot_go_on(table: Recursion, time: int, best: bool) -> Step:
    terms, solution = table.terms, table.solution
    moved = time > solution.first
    reached = _possible(table.layer.column(time - 1)) if moved else []
    arriving = solution.model.transition[reached].any(axis=0) | (solution.model.start > 0) & (time == 0)
    arriving &= solution.model.emits
    reachable: list[int] = np.flatnonzero(arriving).tolist()
    able = _possible(solution.log_emissions(time))
    blocked = list(islice(product(reached, able), _MOST_LIT))
    zeros = {cell for state in reachable[:_MOST_LIT] for cell in terms.emitted(time, state).parameters}
    zeros |= {Cell("transition", *pair) for pair in blocked} | terms.start_cells([] if time else able[:_MOST_LIT])
    # Both kinds of zero get a line, where there are both.
    shown = sorted(list(dict.fromkeys(able[:1] + reachable[:1] + able + reachable))[:_MOST_LINES])
    words = {
        "observation": terms.observed(time),
        "able": terms.names(able),
        "reachable": terms.names(reachable),
        "alive": terms.names(reached),
    }
    if not able:
        why = _("No state can give “{observation}”.")
    elif not reachable:
        why = _("The paths so far end at {alive}, with no way on.") if moved else _("No state can be started at.")
    elif moved:
        why = _(
            "Paths can reach only {reachable}, where “{observation}” has probability 0. "
            "It needs {able}, but every transition there from {alive} is 0."
        )
    else:
        why = _("Paths can start only at {reachable}, where “{observation}” has probability 0. It needs {able}.")
    return Step(
        _("Every path dies at t = {time}").format(time=terms.time(time)),
        sentences(why.format(**words), _("So the sequence has probability 0.")),
        tuple(_zero_cell(table, time, state, reached, best) for state in shown),
        highlight=Highlight(frozenset(zeros)),
        marks=Marks(
            time,
            lit=frozenset(Place(time - 1, state) for state in reached[:_MOST_LIT]),
            dead=frozenset(Place(time, state) for state in range(solution.n_states)),
            arrows=tuple(Arrow(time - 1, i, j, "dead", terms.arrow(time - 1, i, j).label) for i, j in blocked),
        ),
    )


def _zero_cell(table: Recursion, time: int, state: int, reached: list[int], best: bool) -> Line:
    """Only the zeros are accented."""
    terms, write, model = table.terms, table.write, table.solution.model
    arriving: Formula = terms.start(state, accent=not model.start[state])
    if model.silent and time > table.solution.first:
        winner = int(table.solution.pointers(time)[state]) if best else None
        arriving = Arrivals(terms, table.layer, time, state, winner).formula
    elif time:
        logs = table.layer.column(time - 1)[reached] + model.dynamics.log_transition[reached, state]

        def term(index: int) -> Formula:
            move = terms.move(reached[index], state, accent=not model.transition[reached[index], state])
            return write.product(table.cell(time - 1, reached[index]), move)

        arriving = (terms.maximum(logs, term, int(logs.argmax())) if best else terms.total(logs, term)).formula
    emitted = terms.emitted(time, state, accent=table.solution.log_emissions(time)[state] == -math.inf)
    left = table.symbol(time, terms.named(state))
    return equation(left, write.product(arriving, *emitted.factors), terms.result(-math.inf))
