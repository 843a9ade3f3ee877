"""Manning and Schütze's recursions. A state emits as it is left, so a last move follows the last observation.

They are the usual recursions over one more, missing, observation, with each emission counted a column later.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits.sequences import unobserved
from hmmgui.steps.algorithms.backward import BackwardTrace, last_cell
from hmmgui.steps.algorithms.forward import ForwardTrace
from hmmgui.steps.algorithms.recursion import Recursion, start_phases
from hmmgui.steps.algorithms.smoothing import SmoothingTrace
from hmmgui.steps.algorithms.viterbi import ViterbiTrace
from hmmgui.steps.board import Board
from hmmgui.steps.formula.books import WITH_LAST_MOVE
from hmmgui.steps.formula.terms import Terms, ties
from hmmgui.steps.formula.tree import Formula, Place, Span, joined
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Options, Phase, Trace, cell_phases, single_step
from hmmgui.text.names import sentences


class _Columns(Sequence[Floats]):
    """A table whose columns are made on demand."""

    def __init__(self, length: int, column: Callable[[int], Floats]) -> None:
        self._length, self._column = length, column

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, time: Any) -> Any:
        return self._column(time)


def _recursion(terms: Terms, key: str) -> Recursion:
    solution, dynamics = terms.solution, terms.solution.model.dynamics
    usual = solution.viterbi.log_delta if key == "delta" else getattr(solution, key)

    def column(time: int) -> Any:
        if key == "beta":
            return usual[time] + solution.log_emissions(time)
        if not time:
            return dynamics.log_start
        ways = usual[time - 1][:, None] + dynamics.log_transition
        return ways.max(axis=0) if key == "delta" else np.logaddexp.reduce(ways, axis=0)

    return Recursion(terms, key, _Columns(solution.length, column), -1 if key == "beta" else 1)


class _LastMove(Trace):
    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return Solution.extended(scenario, index, unobserved(scenario, 1))

    def plan(self) -> list[Phase]:
        self.solution.require_possible(self.notation.first_time)
        self.book = self.terms.book = WITH_LAST_MOVE
        return self._phases()

    def _phases(self) -> list[Phase]:
        raise NotImplementedError

    def board(self, index: int = -1) -> Board:
        return replace(super().board(index), revealed=self.solution.known)

    def _filling(
        self, table: Recursion, step: Callable[[int, int], Step], board: Callable[[int, int], Board]
    ) -> list[Phase]:
        solution, first = self.solution, partial(self._first_cell, table)
        return [
            *start_phases(self.terms),
            *cell_phases(_("initialisation"), solution, table.layer, range(1), first, board),
            *cell_phases(_("recursion"), solution, table.layer, range(1, solution.length), step, board),
        ]

    def _first_cell(self, table: Recursion, time: int, state: int) -> Step:
        terms = self.terms
        sides = [terms.quantity(self.book.start, i="j"), terms.start(state)]
        lines = table.lines(0, state, "j", sides, None)
        return Step(
            _("Starting at {state}").format(state=terms.name(state)),
            _("Nothing has been emitted yet: in this book a state emits as it is left."),
            tuple(lines if table.layer.scaled else lines[:2]),
            highlight=Highlight(terms.start_cells([state]), states=frozenset({state})),
            marks=Marks(0, Place(0, state)),
            answer=table.layer.answer(0, state),
        )

    def _arrival(self, table: Recursion, time: int, state: int, winner: int | None = None) -> Step:
        """A sum over the ways to arrive or, with a `winner`, the best of them."""
        terms, write, solution, before = self.terms, self.write, self.solution, time - 1
        logs = (
            table.layer.column(before)
            + solution.log_emissions(before)
            + solution.model.dynamics.log_transition[:, state]
        )

        def term(origin: int) -> Formula:
            used = winner in (None, origin)
            emitted = terms.emitted(before, origin, accent=used).factors
            return write.product(table.cell(before, origin), terms.move(origin, state, accent=used), *emitted)

        symbols = terms.emitted(before, state, "i").symbols
        way = write.product(table.symbol(before), terms.quantity(self.book.move), *symbols, sign=" · ")
        words = {"state": terms.name(state), "time": terms.time(time), "observation": terms.observed(before)}
        note, winners = None, () if winner is None else ties(logs)
        if winner is None:
            general, gathered = write.summed(terms.index("i"), way), terms.total(logs, term)
            title = _("All ways to be at {state} at t = {time}")
            sentence = _(
                "Add up every way of arriving at {state}, each weighed by “{observation}” from the state it leaves."
            )
        else:
            general, gathered = terms.symbol("max_{$i} [ $way ]", way=way), terms.maximum(logs, term, winner)
            title = _("Best way to be at {state} at t = {time}")
            sentence = _(
                "Take the best way of arriving at {state}, each weighed by “{observation}” from the state it leaves."
            )
            pointer = terms.symbol(self.book.pointer, time, terms.named(state))
            note = joined(" = ", [pointer, Span(terms.name(winner), bold=True, state=winner)]) if winners else None
        used = [origin for origin in gathered.shown if winner in (None, origin)]
        cells = frozenset(Cell("transition", origin, state) for origin in used)
        arrows = [terms.arrow(before, origin, state) for origin in gathered.shown]
        tie = _("Here {tied} tie, so another path is just as good.").format(tied=terms.names(winners))
        last = _("This is the last move, after the last observation.") if time == solution.known else ""
        return Step(
            title.format(**words),
            sentences(sentence.format(**words), tie if len(winners) > 1 else "", last),
            tuple(table.lines(time, state, "j", [general, gathered.formula], note)),
            highlight=Highlight(
                cells.union(*(terms.emitted(before, origin).parameters for origin in used)), states=frozenset({state})
            ),
            marks=Marks(
                before,
                Place(time, state),
                frozenset(Place(before, origin) for origin in used),
                arrows=tuple(arrow if arrow.origin in used else arrow._replace(kind="rival") for arrow in arrows),
            ),
            answer=table.layer.answer(time, state, winners),
        )


class LastMoveForward(_LastMove, ForwardTrace):
    def _phases(self) -> list[Phase]:
        alpha, last = _recursion(self.terms, "alpha"), self.solution.known

        def termination() -> Step:
            total = self.terms.total(alpha.layer.column(last), partial(alpha.cell, last))
            sentence = _("Every path ends in the last column, so its cells add up to the whole sequence.")
            return alpha.total_step(
                sentence, self.write.summed(self.terms.index("i"), alpha.symbol(last)), total, frozenset()
            )

        filling = self._filling(alpha, partial(self._arrival, alpha), alpha.board)
        return [*filling, single_step(_("termination"), termination, alpha.board(), last, "total")]


class LastMoveBackward(_LastMove, BackwardTrace):
    def _phases(self) -> list[Phase]:
        self._beta = beta = _recursion(self.terms, "beta")
        solution, last = self.solution, self.solution.known
        return [
            *cell_phases(
                _("initialisation"), solution, beta.layer, range(last, last + 1), partial(last_cell, beta), beta.board
            ),
            *cell_phases(_("recursion"), solution, beta.layer, range(last - 1, -1, -1), self._cell, beta.board),
            *start_phases(self.terms),
            single_step(_("termination"), self._termination, beta.board()),
        ]

    def _cell(self, time: int, state: int) -> Step:
        terms, write, beta, solution, later = self.terms, self.write, self._beta, self.solution, time + 1
        emitted = terms.emitted(time, state, "i")
        logs = (
            solution.model.dynamics.log_transition[state]
            + solution.log_emissions(time)[state]
            + beta.layer.column(later)
        )
        total = terms.total(
            logs, lambda to: write.product(terms.move(state, to), *emitted.factors, beta.cell(later, to))
        )
        way = write.product(terms.quantity(self.book.move), *emitted.symbols, beta.symbol(later, "j"), sign=" · ")
        words = {"state": terms.name(state), "time": terms.time(time), "observation": terms.observed(time)}
        return Step(
            _("What follows {state} at t = {time}").format(**words),
            _("{state} gives “{observation}” as it is left. Add up every way on from there.").format(**words),
            tuple(beta.lines(time, state, "i", [write.summed(terms.index("j"), way), total.formula], emitted.note)),
            highlight=Highlight(
                emitted.parameters | {Cell("transition", state, to) for to in total.shown}, states=frozenset({state})
            ),
            marks=Marks(
                time,
                Place(time, state),
                frozenset(Place(later, to) for to in total.shown),
                arrows=tuple(terms.arrow(time, state, to) for to in total.shown),
            ),
            answer=beta.layer.answer(time, state),
        )

    def _termination(self) -> Step:
        terms, write, beta = self.terms, self.write, self._beta
        logs = self.solution.model.dynamics.log_start + beta.layer.column(0)
        total = terms.total(logs, lambda state: write.product(terms.start(state), beta.cell(0, state)))
        general = write.summed(
            terms.index("i"), write.product(terms.quantity(self.book.start), beta.symbol(0), sign=" · ")
        )
        sentence = _("Start somewhere, then explain all the observations. The forward algorithm gives the same.")
        return beta.total_step(sentence, general, total, terms.start_cells(total.shown))


class LastMoveViterbi(_LastMove, ViterbiTrace):
    def _phases(self) -> list[Phase]:
        self._delta = delta = _recursion(self.terms, "delta")

        def step(time: int, state: int) -> Step:
            return self._arrival(delta, time, state, int(self._pointers(time)[state]))

        return [*self._filling(delta, step, self._partly_filled), *self._backtracking()]

    def _pointers(self, time: int) -> Indices:
        """A cell that cannot give its column's observation has no usual pointer, but here it is still reached."""
        solution = self.solution
        if time <= 0:
            return solution.pointers(0)
        best = (solution.column("delta", time - 1)[:, None] + solution.model.dynamics.log_transition).argmax(axis=0)
        return np.where(solution.column("delta", time) > -math.inf, solution.pointers(time), best)


class LastMoveSmoothing(_LastMove, SmoothingTrace):
    def _phases(self) -> list[Phase]:
        phases = SmoothingTrace.plan(self)
        self._smoother.alpha, self._smoother.beta = (_recursion(self.terms, key) for key in ("alpha", "beta"))
        return phases
