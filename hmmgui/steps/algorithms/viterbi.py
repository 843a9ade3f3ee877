"""The Viterbi algorithm: δ_t(j) = max_i δ_{t−1}(i) a_ij · b_j(o_t), and then back along the pointers."""

import math
from dataclasses import replace
from functools import partial

from hmmgui.core.arrays import Indices
from hmmgui.i18n import N_, _
from hmmgui.scenario import Cell
from hmmgui.steps.algorithms.impossible import impossible_phase
from hmmgui.steps.algorithms.recursion import Arrivals, Recursion, filling_phases, silent_sentence
from hmmgui.steps.board import Board
from hmmgui.steps.formula.terms import ties
from hmmgui.steps.formula.tree import Formula, Place, Span, joined, symbolic
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Arrow, Marks
from hmmgui.steps.rendering import formula_text
from hmmgui.steps.step import Answer, Step, equation
from hmmgui.steps.trace import Phase, Trace, single_step
from hmmgui.table import Table
from hmmgui.text.names import sentences


class ViterbiTrace(Trace):
    title = N_("Viterbi algorithm")

    def plan(self) -> list[Phase]:
        solution = self.solution
        self._delta = delta = Recursion(self.terms, "delta", solution.viterbi.log_delta)
        filling = filling_phases(delta, self._next_cell, self._partly_filled)
        if solution.impossible_at is not None:
            return [*filling, impossible_phase(delta, best=True)]
        return [*filling, *self._backtracking()]

    def _pointers(self, time: int) -> Indices:
        return self.solution.pointers(time)

    def _backtracking(self) -> list[Phase]:
        solution = self.solution
        self._path, self._columns = (
            solution.best_text.path,
            solution.best_path.columns if solution.model.silent else range(solution.length),
        )
        last = len(self._path) - 1
        return [
            single_step(_("termination"), self._termination, self._tracing(last, 0)),
            Phase(_("backtracking"), range(last - 1, -1, -1), 1, self._backtrack, self._tracing),
        ]

    def table(self, index: int = -1) -> Table:
        """The values and the backpointers each have a column a state, so their symbols must tell them apart."""
        table, terms, n = super().table(index), self.terms, self.solution.n_states
        if self.board(index).pointers is None:
            return table
        names = [Span(state) for state in self.solution.scenario.states]
        values = [formula_text(self._delta.symbol(None, name)) for name in names]
        pointers = [formula_text(terms.symbol(self.book.pointer, i=name)) for name in names]
        header = [*table.header[:2], *values, *table.header[2 + n : -n], *pointers]
        return replace(table, title=f"{table.title}, {formula_text(terms.symbol(self.book.pointer))}", header=header)

    def _partly_filled(self, time: int, state: int) -> Board:
        return self._delta.board(time, state, pointers=self._pointers)

    def _tracing(self, place: int, _number: int) -> Board:
        known = range(place, len(self._path))
        return self._delta.board(pointers=self._pointers, path=self._path, path_times=known)

    def _next_cell(self, time: int, state: int) -> Step:
        terms, delta = self.terms, self._delta
        winner = int(self.solution.pointers(time)[state])
        arrivals, emitted = Arrivals(terms, delta.layer, time, state, winner), terms.emitted(time, state)
        sides = delta.arrival_sides(arrivals, emitted, best=True)
        winners = ties(arrivals.logs)
        pointer = joined(" = ", [terms.symbol(self.book.pointer, time, terms.named(state)), self._state(winner)])
        lines = delta.lines(time, state, "j", sides, pointer if winners else None)
        lines[1] = replace(lines[1], note=emitted.note)
        return Step(
            _("Best way to be at {state} at t = {time}").format(state=terms.name(state), time=terms.time(time)),
            self._verdict(time, state, winner, winners),
            tuple(lines),
            highlight=Highlight(arrivals.parameters | emitted.parameters, arrivals.rivals, frozenset({state})),
            marks=arrivals.marks,
            answer=delta.layer.answer(time, state, () if self.solution.n_states in winners else winners),
        )

    def _verdict(self, time: int, state: int, winner: int, winners: tuple[int, ...]) -> str:
        terms = self.terms
        if not winners:
            text = _("No path can arrive at {state} here, so there is no backpointer.")
        elif self._delta.layer.log(time, state) == -math.inf:
            text = _("{state} cannot give “{observation}”, so every path through this cell dies.")
        elif len(winners) > 1:
            text = _("The ways from {tied} tie. The backpointer takes {winner}; another would do as well.")
        elif winner == self.solution.n_states:
            text = _("Of the ways to arrive, starting at {state} is the likeliest, so the path would begin here.")
        elif winner == state:
            text = _("Of the ways to arrive, staying at {state} is the likeliest, so the backpointer goes there.")
        else:
            text = _("Of the ways to arrive, coming from {winner} is the likeliest, so the backpointer goes there.")
        missing = self.solution.model.emits[state] and self.solution.missing(time)
        return sentences(
            silent_sentence(terms, time, state),
            text.format(
                state=terms.name(state),
                winner=terms.name(winner),
                tied=terms.names(winners),
                observation=terms.observed(max(time, 0)),
            ),
            _("The observation is missing, so it weighs nothing.") if missing else "",
        )

    def _termination(self) -> Step:
        terms, write, delta, solution = self.terms, self.write, self._delta, self.solution
        last, winner, log = solution.length - 1, int(self._path[-1]), solution.best.log_probability
        logs = delta.layer.column(last) + solution.model.dynamics.log_end
        best = terms.maximum(
            logs,
            lambda i: write.product(delta.cell(last, i), *terms.stops(i, accent=i == winner)),
            winner,
            terms.along_arrows(solution.model.dynamics.log_end),
        )
        general = terms.symbol(
            "max_{$i} [ $term ]", term=write.product(delta.symbol(last), *terms.stop_symbols(), sign=" · ")
        )
        *lines, result = delta.termination(self.book.best, general, best.formula, log)
        winners = ties(logs)
        if len(winners) > 1:
            text = _("Paths that end at {tied} tie. We take {state}, and follow the backpointers from there.")
        else:
            text = _("The best path ends at {state}. Its backpointers lead back through the rest of it.")
        sentence = text.format(state=terms.name(winner), tied=terms.names(winners))
        chosen = Span(_("last state")) if solution.model.silent else self._chosen(last)
        return Step(
            _("Where the best path ends"),
            sentence if len(self._path) > 1 else self._named(0),
            (*lines, replace(result, note=joined(" = ", [chosen, self._state(winner)]))),
            highlight=Highlight(
                terms.stop_cells([winner]), terms.stop_cells(set(best.shown) - {winner}), frozenset({winner})
            ),
            marks=Marks(last),
            answer=Answer(log, self.notation.text(log), winners),
        )

    def _backtrack(self, place: int, _number: int) -> Step:
        """`place` counts along the path, and is the time unless there are silent states."""
        terms, state, later = self.terms, int(self._path[place]), int(self._path[place + 1])
        time, later_time = int(self._columns[place]), int(self._columns[place + 1])
        winners = ties(self.solution.column("delta", time) + self.solution.model.dynamics.log_transition[:, later])
        tie = _("Here {tied} tie, so another path is just as good.").format(tied=terms.names(winners))
        followed = _("The backpointer of {later} leads to {state}.")
        pointer = partial(symbolic, self.book.pointer, t=terms.time(later_time))
        known = Span(terms.name(later), state=later, source=Place(later_time, later, "delta"))
        wanted, given = self._chosen(time), self._chosen(later_time)
        if self.solution.model.silent:
            wanted, given = Span(_("state before")), Span(_("state"))
        lines = [
            equation(wanted, pointer(i=given)),
            equation(None, pointer(i=known)),
            equation(None, self._state(state)),
            *([] if place else terms.words(self.solution.best_text)),
        ]
        title = _("Back to t = {time}") if time < later_time else _("Back within t = {time}")
        return Step(
            title.format(time=terms.time(time)),
            sentences(
                followed.format(later=terms.name(later), state=terms.name(state)),
                tie if len(winners) > 1 else "",
                self._named(place),
            ),
            tuple(lines),
            highlight=Highlight(frozenset({Cell("transition", state, later)}), states=frozenset({state})),
            marks=Marks(time, Place(time, state), arrows=(Arrow(time, state, later),), whole=not place),
            answer=Answer(states=tuple(sorted({state, *winners}))),
        )

    def _named(self, place: int) -> str:
        path = self.solution.best_text
        if place:
            return _("The path from here on: {path}").format(path=path.text(self.terms.name, place))
        density = self.solution.scenario.form.is_density
        text = _("The best path is {path}, with density {value}.")
        text = text if density else _("The best path is {path}, with probability {value}.")
        return text.format(
            path=self.terms.decoding(path), value=self.notation.spoken(self.solution.best.log_probability)
        )

    def _chosen(self, time: int) -> Formula:
        return self.terms.symbol(self.book.state + "*", time)

    def _state(self, state: int) -> Span:
        return Span(self.terms.name(state), bold=True, state=state if state < self.solution.n_states else None)
