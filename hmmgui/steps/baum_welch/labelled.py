"""A model counted from observations whose states are known: each tally, then each parameter as a share."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.i18n import N_, _
from hmmgui.learning.labelled import LabelledCounts
from hmmgui.learning.training import learned_from
from hmmgui.scenario import Cell, Part, Scenario
from hmmgui.scenario.labels import parameter_name
from hmmgui.steps.baum_welch.counting import counted_cell, move_count
from hmmgui.steps.board import Board, Layer
from hmmgui.steps.formula.factors import move_cell
from hmmgui.steps.formula.notation import ln
from hmmgui.steps.formula.terms import MOST_TERMS, Terms
from hmmgui.steps.formula.tree import Formula, Place, Span, bold, minus, over, plus, symbolic, times
from hmmgui.steps.formula.writer import value_before
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Arrow, Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer, Line, Step, equation
from hmmgui.steps.trace import Options, Phase, Trace
from hmmgui.table import Entry, Table
from hmmgui.text.names import listed, sentences, visible
from hmmgui.text.numerals import format_number, format_probability


class _LabelledSolution(Solution):
    def __init__(self, scenario: Scenario, index: int, pseudocount: float) -> None:
        super().__init__(scenario, index)
        self.counts = LabelledCounts(scenario, pseudocount)
        self.after = scenario.with_model(self.counts.model)
        self.path = path = self.counts.paths[index]
        # A state that is not known counts as one that emits.
        self.columns = np.where(path < 0, True, self.model.emits[path]).cumsum() - 1
        self.moves_so_far = _occurrences(np.append(self.n_states + 1, path[:-1] + 1) * (self.n_states + 2) + path + 1)
        self.emitted_so_far = {
            part.number: _occurrences(self.counts.codes(part, self.series))
            for part in scenario.parts
            if scenario.hidden and part.form.symbolic and self.series.states is not None
        }


def _occurrences(codes: Indices) -> Indices:
    """How often each item's code has come so far, itself included."""
    order, counts = np.argsort(codes, kind="stable"), np.empty(len(codes), np.intp)
    counts[order] = np.arange(1, len(codes) + 1) - codes[order].searchsorted(codes[order])
    return counts


class LabelledTrace(Trace):
    title = N_("Counting the true states")
    solution: _LabelledSolution

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        return 4 * sum(map(len, scenario.sequences[:2000])) + 100 * len(scenario.sequences)

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return _LabelledSolution(*learned_from(scenario, index, alone=options.alone), options.pseudocount)

    def plan(self) -> list[Phase]:
        solution, scenario, n = self.solution, self.solution.scenario, self.solution.n_states
        # Counts are added and divided as they are, so they are never shown as logarithms.
        self.terms = Terms(solution, replace(self.notation, numbers="probability"))
        self.write, self._cell = self.terms.write, partial(counted_cell, n_states=n)
        self._layer = Layer("labels", Span(_("true state")), self._column, solution.length, self.terms.notation)
        emitting = scenario.emitting_states if scenario.hidden else ()
        self._shapes: list[tuple[str, Sequence[int], int]] = [
            ("start", range(1), n),
            ("transition", range(n), solution.model.topology.n_targets),
        ]
        self._shapes += [("emission", emitting, scenario.form.n_columns)] * scenario.hidden
        whole = Board(solution, self._layer, compact=True)
        labelled = solution.series.states is not None
        tallies = range((len(solution.path) + solution.model.topology.stops) * labelled)
        parameters = [
            Phase(
                _("new parameters"),
                range(len(rows)),
                width,
                partial(self._parameter, key, rows),
                lambda _row, _column: whole,
                table=self.table,
                preview=solution.after,
            )
            for key, rows, width in self._shapes
        ]
        return [Phase(_("counting"), tallies, 1, self._tally, self._board, table=self.table), *parameters]

    def step_of(self, place: Place, near: int = -1) -> int | None:
        labelled = self.solution.series.states is not None
        return int(self.solution.columns.searchsorted(place.time)) if labelled and not place.layer else None

    def table(self, index: int = -1) -> Table:
        scenario = self.solution.scenario

        def row(number: int) -> list[Entry]:
            for key, rows, width in self._shapes:
                if number < len(rows) * width:
                    cell = self._cell(key, rows[number // width], number % width)
                    counts, _columns, own = self._counts(key, rows[number // width], number % width)
                    count = None if counts is None else float(counts[own])
                    total = None if counts is None else float(counts.sum())
                    return [parameter_name(scenario, cell), count, total, self.solution.after.value(cell)]
                number -= len(rows) * width
            raise IndexError(number)

        header = [_("Parameter"), _("Count"), _("Out of"), _("After")]
        return Table(_(self.title), header, sum(len(rows) * width for _key, rows, width in self._shapes), row)

    def _column(self, time: int) -> Floats:
        solution, column = self.solution, np.full(self.solution.n_states, np.nan)
        states = solution.path[slice(*solution.columns.searchsorted([time, time + 1]))]
        column[states[states >= 0]] = 0
        return column

    def _board(self, place: int, _only: int) -> Board:
        now = self.solution.columns[min(place, len(self.solution.path) - 1)]
        return Board(self.solution, self._layer, lambda time, _state: bool(time <= now), compact=True)

    def _symbol(self, cell: Cell) -> Formula:
        name, scenario = self.terms.name, self.solution.scenario
        if cell.table == "emission":
            part = scenario.part_at(cell.column)
            symbol = scenario.variables[part.number].symbols[cell.column - part.columns.start]
            return symbolic("C($state, $symbol)", state=name(cell.row), symbol=visible(symbol, 40))
        return move_count(self.terms, cell)

    def _tally(self, place: int, _only: int) -> Step:
        solution, terms, path = self.solution, self.terms, self.solution.path
        here = min(place, len(path) - 1)
        time, state, stopping = int(solution.columns[here]), int(path[here]), place == len(path)
        counted: dict[Cell, int] = {}
        arrows: tuple[Arrow, ...] = ()
        if state >= 0 and (not place or path[place - 1] >= 0):
            counted[move_cell(path, place)] = 1 if stopping else int(solution.moves_so_far[place])
            if place and not stopping:
                arrows = (Arrow(int(solution.columns[place - 1]), int(path[place - 1]), state),)
        emits = state >= 0 and not stopping and solution.model.emits[state]
        for part in solution.scenario.parts if emits else ():
            value = part.values(solution.observations[time : time + 1])[0]
            if part.number in solution.emitted_so_far and value >= 0:
                cell = Cell("emission", state, part.columns.start + int(value))
                counted[cell] = int(solution.emitted_so_far[part.number][time])
        lines = [
            equation(self._symbol(cell), plus(Span(str(count - 1)), Span("1")), Span(str(count), bold=True))
            for cell, count in counted.items()
        ]
        if state < 0:
            title, sentence = _("No true state at t = {time}"), _("Nothing is counted here, nor the moves in and out.")
        else:
            title = _("The path stops after {origin}") if stopping else _("Count {state} at t = {time}")
            sentence = _("Each known move and observation counts once. These are this sequence’s counts so far.")
        silent = _("The likeliest silent states are filled in.") if solution.model.silent else ""
        return Step(
            title.format(state=terms.name(max(state, 0)), origin=terms.name(max(state, 0)), time=terms.time(time)),
            sentences(sentence, silent),
            tuple(lines),
            highlight=Highlight(frozenset(counted), states=frozenset({state} if state >= 0 else ())),
            marks=Marks(time, Place(time, state) if state >= 0 else None, arrows=arrows),
        )

    def _counts(self, key: str, row: int, column: int) -> tuple[Floats | None, range, int]:
        """The counts of the distribution that holds this column, their columns, and its place among them."""
        counts = self.solution.counts
        if key != "emission":
            moves = counts.start if key == "start" else counts.moves[row]
            return moves, range(len(moves)), column
        part = self.solution.scenario.part_at(column)
        return (
            counts.symbols[part.number][row] if part.form.symbolic else None,
            part.columns,
            column - part.columns.start,
        )

    def _parameter(self, key: str, rows: Sequence[int], number: int, column: int) -> Step:
        solution, scenario, row = self.solution, self.solution.scenario, rows[number]
        cell = self._cell(key, row, column)
        counts, columns, own = self._counts(key, row, column)
        name, new = Span(parameter_name(scenario, cell)), solution.after.value(cell)
        result = bold(self.write.number(new))
        lines: list[Line] = [equation(name, result)]
        if (cell.row, cell.column) in scenario.grids[cell.table].locked:
            sentence = _("It is locked, so it stays.")
        elif counts is None:
            sentence = self._fitted(scenario.part_at(column), row)
        elif share := self._share([self._cell(key, row, each) for each in columns], counts, own):
            general, numbers, sentence = share
            lines = [equation(name, general), equation(None, numbers), equation(None, result)]
        else:
            sentence = _("There is nothing to count, so it stays.")
        return Step(
            _("The new {parameter}").format(parameter=name.text),
            sentence,
            tuple(lines),
            highlight=Highlight(frozenset({cell}), states=frozenset({cell.row})),
            marks=Marks(row=cell.row),
            answer=Answer(ln(new), format_probability(new, self.notation.digits)) if len(lines) > 1 else None,
        )

    def _share(self, cells: list[Cell], counts: Floats, own: int) -> tuple[Formula, Formula, str] | None:
        scenario, number, extra = self.solution.scenario, self.write.number, self.solution.counts.pseudocount
        free = np.array([(cell.row, cell.column) not in scenario.grids[cell.table].locked for cell in cells])
        before = np.array([value_before(scenario, cell) for cell in cells]) if extra or not free.all() else counts
        raised, total = int((free & (before > 0)).sum()), float(counts[free].sum())
        if not total + extra * raised:
            return None
        top, bottom = self._symbol(cells[own]), symbolic("Σ C")
        count, out_of = Span(f"{counts[own]:.0f}"), Span(f"{total:.0f}")
        general, numbers = over(top, bottom), over(count, out_of)
        sentence = _("Of {total:,.0f} counted in all, {count:,.0f} are this one.").format(
            total=total, count=counts[own]
        )
        if extra:
            general = over(plus(top, Span("k")), plus(bottom, Span("n · k")))
            numbers = over(
                plus(count, number(extra * (before[own] > 0))), plus(out_of, times(Span(str(raised)), number(extra)))
            )
            sentence = sentences(
                sentence, _("The pseudocount k is added to each of the n entries that the model does not rule out.")
            )
        if not free.all():
            general = times(symbolic("(1 − L)"), general, sign=" · ")
            numbers = times(minus(Span("1"), number(math.fsum(before[~free]), name="L")), numbers)
            sentence = _("The locked entries keep their share L, and the free ones divide the rest by their counts.")
        return general, numbers, sentence

    def _fitted(self, part: Part, state: int) -> str:
        values = part.values(self.solution.counts.emitted_by[state])
        values = values[part.form.present(values)]
        if not len(values):
            return _("There is nothing to count, so it stays.")
        digits = self.notation.digits
        first = [
            "(" * (np.size(x) > 1) + listed(format_number(y, digits) for y in np.ravel(x)) + ")" * (np.size(x) > 1)
            for x in values[:MOST_TERMS]
        ]
        text = _("The likeliest value, given the {count:,} observations whose state is {state}: {values}.")
        return text.format(
            count=len(values), state=self.terms.name(state), values=listed([*first, "…" * (len(values) > MOST_TERMS)])
        )
