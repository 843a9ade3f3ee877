"""The M-step: each new parameter as its numerator over its denominator."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hmmgui.core.arrays import log
from hmmgui.i18n import _
from hmmgui.learning.training import data_name
from hmmgui.scenario import Cell
from hmmgui.steps.baum_welch.counting import Counting
from hmmgui.steps.baum_welch.iteration import SQUARES, SUM, WEIGHT
from hmmgui.steps.board import Board
from hmmgui.steps.formula.names import sentences, visible
from hmmgui.steps.formula.notation import Notation, ln
from hmmgui.steps.formula.tree import Formula, Span, bold, largest, minus, over, symbolic, times
from hmmgui.steps.formula.writer import value_before
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.step import Answer, Step, equation
from hmmgui.steps.trace import Phase, single_step
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_number

_NO_WEIGHT = 1e-300  # Below this the core leaves a mean, a variance or a rate as it was.


class _Quotient(NamedTuple):
    general: Formula
    sides: list[Formula]  # Empty where there is nothing to divide by.
    sentence: str


class Reestimation:
    def __init__(self, counting: Counting, notation: Notation) -> None:
        self._logs = notation.logs
        self._counting, self._iteration, self._terms = counting, counting.iteration, counting.terms
        self._scenario, self._write = counting.solution.scenario, counting.terms.write
        self._shapes = {key: counts.shape for key, counts in self._iteration.total.items()}
        if self._scenario.numeric:
            self._shapes["emission"] = self._iteration.model.emitter.table.shape

    def phases(self) -> list[Phase]:
        phases = [
            Phase(
                _("new parameters"), range(rows), columns, partial(self._step, key), partial(self._counting.board, key)
            )
            for key, (rows, columns) in self._shapes.items()
        ]
        whole: Board = replace(self._counting.board("start", 0, 0), lit=None)
        phases.append(single_step(_("result"), self._result, whole))
        return [replace(phase, table=self.table, preview=self._iteration.after) for phase in phases]

    def table(self) -> Table:
        def row(number: int) -> list[Entry]:
            for key, (rows, columns) in self._shapes.items():
                if number < rows * columns:
                    cell = self._counting.cell(key, *divmod(number, columns))
                    parts = self._parts(key, *divmod(number, columns))
                    return [
                        self._name(cell),
                        value_before(self._scenario, cell),
                        *parts,
                        self._iteration.after.value(cell),
                    ]
                number -= rows * columns
            raise IndexError(number)

        title = _("New parameters, from {data}").format(data=data_name(self._scenario))
        header = [_("Parameter"), _("Before"), _("Numerator"), _("Denominator"), _("After")]
        return Table(title, header, sum(map(math.prod, self._shapes.values())), row)

    def _is_moment(self, key: str) -> bool:
        return key == "emission" and self._scenario.numeric

    def _parts(self, key: str, row: int, column: int) -> tuple[float, float]:
        counts = self._iteration.total[key][row]
        if self._is_moment(key):
            return float(counts[SUM + column]), float(counts[WEIGHT])
        return float(counts[column]), float(np.delete(counts, self._locked(key, row)).sum())

    def _locked(self, key: str, row: int) -> list[int]:
        """The columns of this row of counts whose parameters training leaves alone."""
        scenario = self._scenario
        if key == "start":
            return sorted(state for state, _column in scenario.start.locked)
        grid = scenario.transition if key == "transition" else scenario.grids["emission"]
        columns = sorted(column for state, column in grid.locked if state == row)
        stop_locked = key == "transition" and scenario.end is not None and (row, 0) in scenario.end.locked
        return columns + [len(scenario.states)] * stop_locked

    def _name(self, cell: Cell) -> str:
        state, scenario = self._terms.name(cell.row), self._scenario
        if cell.table == "start":
            return _("P(start at {state})").format(state=state)
        if cell.table == "end":
            return _("P(stop after {state})").format(state=state)
        if cell.table == "transition":
            return f"P({state} → {self._terms.name(cell.column)})"
        if not scenario.numeric:
            return f"P({visible(scenario.symbols[cell.column], 40)} | {state})"
        return f"{'λ' if scenario.family == 'poisson' else 'σ²' if cell.column else 'μ'}({state})"

    def _symbol(self, cell: Cell) -> Formula:
        book = self._terms.book
        template = {"start": book.start, "transition": book.move, "end": book.stop, "emission": book.emission}[
            cell.table
        ]
        if self._is_moment(cell.table):
            template = "λ_{$i}" if self._scenario.family == "poisson" else "σ^{2}_{$i}" if cell.column else "μ_{$i}"
        return self._terms.symbol(template[0] + "′" + template[1:], o=book.symbols[0])

    def _step(self, key: str, row: int, column: int) -> Step:
        cell, digits = self._counting.cell(key, row, column), self._terms.notation.digits
        new = self._iteration.after.value(cell)
        number = self._write.number(new)
        locked = column in self._locked(key, row)
        quotient = self._moment(row, column, new) if self._is_moment(key) else self._share(key, row, column)
        if locked or not quotient.sides:
            lines = [equation(self._symbol(cell), bold(self._write.adjusted(number, self._scenario, cell, new)))]
            sentence = _("It is locked, so it stays.") if locked else _("There is nothing to count, so it stays.")
        else:
            lines = [
                equation(self._symbol(cell), quotient.general),
                equation(None, quotient.sides[0]),
                equation(None, *quotient.sides[1:], bold(number), note=self._write.former(self._scenario, cell)),
            ]
            sentence = quotient.sentence
        if key == "start" and self._scenario.start_before:
            sentence = sentences(sentence, _("The new start is for the first observation, not the step before."))
        return Step(
            _("The new {parameter}").format(parameter=self._name(cell)),
            sentence,
            tuple(lines),
            highlight=Highlight(frozenset({cell}), states=frozenset({cell.row})),
            marks=Marks(row=cell.row),
            answer=Answer(ln(new), format_number(new, digits)) if new >= 0 else None,
        )

    def _share(self, key: str, row: int, column: int) -> _Quotient:
        counting, write, counts = self._counting, self._write, self._iteration.total[key][row]
        locked = self._locked(key, row)
        free = np.delete(np.arange(len(counts)), locked)
        top, bottom = self._parts(key, row, column)
        general = {
            "start": self._terms.symbol("C($start → $i) / Σ_{$h} C($start → $h)", start=_("start")),
            "transition": self._terms.symbol(
                "C($i → $j) / Σ_{$h} C($i → $h)", j=Span(_("end")) if column == len(self._scenario.states) else "j"
            ),
            "emission": self._terms.symbol("C($i, $k) / Σ_{$m} C($i, $m)"),
        }[key]
        if bottom <= 0:
            return _Quotient(general, [], "")
        below = self._terms.total(log(counts[free]), lambda index: counting.count(key, row, int(free[index]))).formula
        sides = [over(counting.count(key, row, column), below), over(write.number(top), write.number(bottom))]
        sentence = {
            "start": _("Of {bottom} expected starts, {top} are here."),
            "transition": _("Of {bottom} expected departures from {state}, {top} go this way."),
            "emission": _("Of {bottom} observations expected from {state}, {top} are this symbol."),
        }[key].format(top=write.number(top).text, bottom=write.number(bottom).text, state=self._terms.name(row))
        if not locked:
            return _Quotient(general, sides, sentence)
        kept = write.number(
            math.fsum(value_before(self._scenario, counting.cell(key, row, each)) for each in locked), name="L"
        )
        return _Quotient(
            times(symbolic("(1 − L)"), general, sign=" · "),
            [times(minus(Span("1"), kept), side) for side in sides],
            _("The locked entries keep their share L, and the free ones divide the rest by their counts."),
        )

    def _moment(self, state: int, column: int, new: float) -> _Quotient:
        top, bottom = self._parts("emission", state, column)
        variance = SUM + column == SQUARES
        general = self._terms.symbol("Q($i) / C($i)" if variance else "S($i) / C($i)")
        if bottom < _NO_WEIGHT:
            return _Quotient(general, [], "")
        count = partial(self._counting.count, "emission", state)
        quotient = over(count(SUM + column), count(WEIGHT))
        if not variance:
            return _Quotient(
                general, [quotient], _("The average observation, each weighed by this state’s probability.")
            )
        if new <= top / bottom * (1 + 1e-9):
            return _Quotient(general, [quotient], _("The weighted average of the squared distances from the new mean."))
        sentence = _("The variance is held at a floor, or the state would collapse onto a single value.")
        return _Quotient(largest(general, Span(_("floor"))), [largest(quotient, self._write.number(new))], sentence)

    def _result(self) -> Step:
        before, after = map(self._logs.logarithm, self._iteration.log_likelihoods)
        number, words = self._write.number, {"log": self._logs.base, "data": data_name(self._scenario)}
        return Step(
            _("What the iteration gained"),
            _("The graph and the tables show the new model. To keep it, or to iterate further, go to EM."),
            (
                equation(Span(_("{log} P({data}) before").format(**words)), number(before)),
                equation(Span(_("{log} P({data}) after").format(**words)), number(after)),
                equation(Span(_("gain")), minus(number(after), number(before)), bold(number(after - before))),
            ),
        )
