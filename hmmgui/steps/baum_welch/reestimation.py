"""The M-step: each new parameter as its numerator over its denominator."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hmmgui.core.arrays import Indices, log
from hmmgui.core.emissions.base import NO_WEIGHT
from hmmgui.core.emissions.parameters import VARIANCE
from hmmgui.core.emissions.working import Update
from hmmgui.i18n import _
from hmmgui.scenario import Cell
from hmmgui.scenario.labels import component_number, data_name, parameter_name
from hmmgui.steps.baum_welch.counting import Counting
from hmmgui.steps.baum_welch.iteration import PartCounts
from hmmgui.steps.board import Board
from hmmgui.steps.formula.notation import Notation, ln
from hmmgui.steps.formula.tree import Formula, Span, bold, joined, largest, minus, over, symbolic, times, with_numbers
from hmmgui.steps.formula.writer import value_before
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.step import Answer, Step, equation
from hmmgui.steps.trace import Phase, single_step
from hmmgui.table import Entry, Table
from hmmgui.text.names import sentences
from hmmgui.text.numerals import format_probability


class _Quotient(NamedTuple):
    general: Formula
    sides: list[Formula]  # Empty where there is nothing to divide by.
    sentence: str
    numerical: bool = False  # Then the general formula and the first side are equations to be solved.


class Reestimation:
    def __init__(self, counting: Counting, notation: Notation) -> None:
        self._logs = notation.logs
        self._counting, self._iteration, self._terms = counting, counting.iteration, counting.terms
        self._scenario, self._write = counting.solution.scenario, counting.terms.write
        self._shapes = {
            key: (len(counting.rows(key)), counts.shape[1]) for key, counts in self._iteration.total.items()
        }
        if self._scenario.numeric:
            self._shapes["emission"] = len(counting.rows("emission")), self._scenario.form.n_columns

    def phases(self) -> list[Phase]:
        phases = [
            self._counting.phase(_("new parameters"), key, columns, self._step, self._board)
            for key, (_rows, columns) in self._shapes.items()
        ]
        whole: Board = replace(self._counting.board("start", 0, 0), lit=None)
        phases.append(single_step(_("result"), self._result, whole))
        return [replace(phase, table=self.table, preview=self._iteration.after) for phase in phases]

    def table(self) -> Table:
        def row(number: int) -> list[Entry]:
            for key, (rows, columns) in self._shapes.items():
                if number < rows * columns:
                    place = self._counting.rows(key)[number // columns], number % columns
                    cell, parts = self._cell(key, *place), self._parts(key, *place)
                    if (update := self._update(key, place[1])) and update.power != 1:
                        parts = None, None  # Their quotient is not the new value.
                    return [
                        parameter_name(self._scenario, cell),
                        value_before(self._scenario, cell),
                        *parts,
                        self._iteration.after.value(cell),
                    ]
                number -= rows * columns
            raise IndexError(number)

        title = _("New parameters, from {data}").format(data=data_name(self._scenario))
        header = [_("Parameter"), _("Before"), _("Numerator"), _("Denominator"), _("After")]
        return Table(title, header, sum(map(math.prod, self._shapes.values())), row)

    def _cell(self, key: str, row: int, column: int) -> Cell:
        return Cell("emission", row, column) if key == "emission" else self._counting.cell(key, row, column)

    def _counts_of(self, column: int) -> PartCounts:
        return self._iteration.parts[self._scenario.part_at(column).number]

    def _update(self, key: str, column: int) -> Update | None:
        """As its family declares it. None for a probability that is a share of the counts."""
        if key != "emission" or (counts := self._counts_of(column)).part.form.symbolic:
            return None
        return counts.working.updates[column - counts.part.columns.start]

    def _rivals(self, key: str, row: int, column: int) -> tuple[Indices, int]:
        """The unlocked columns of the distribution that holds this one, and how far on their counts stand."""
        columns, shift = range(self._shapes[key][1]), 0
        if key == "emission":
            counts = self._counts_of(column)
            columns, shift = counts.part.columns, counts.columns.start - counts.part.columns.start
        return np.setdiff1d(np.arange(columns.start, columns.stop), self._locked(key, row)).astype(np.intp), shift

    def _board(self, key: str, row: int, column: int) -> Board:
        if update := self._update(key, column):
            counts = self._counts_of(column)
            return self._counting.board(key, row, counts.column_of(update.top) if update.top else counts.columns.start)
        return self._counting.board(key, row, column + self._rivals(key, row, column)[1])

    def _parts(self, key: str, row: int, column: int) -> tuple[float | None, float | None]:
        totals = self._iteration.total[key][row]
        if update := self._update(key, column):
            if not update.top:
                return None, None
            place = self._counts_of(column).column_of
            return float(totals[place(update.top)]), float(totals[place(update.bottom)])
        free, shift = self._rivals(key, row, column)
        return float(totals[column + shift]), float(totals[free + shift].sum())

    def _locked(self, key: str, row: int) -> list[int]:
        """The columns of this row of counts whose parameters training leaves alone."""
        scenario = self._scenario
        if key == "start":
            return sorted(state for state, _column in scenario.start.locked)
        if key == "transition":
            return sorted(column for state, column in scenario.moves.locked if state == row)
        locked = self._iteration.locks.emission
        return [] if locked is None else list(np.flatnonzero(locked[row]).tolist())

    def _symbol(self, cell: Cell) -> Formula:
        book = self._terms.book
        template = {"start": book.start, "transition": book.move, "end": book.stop, "emission": book.emission}[
            cell.table
        ]
        if self._update(cell.table, cell.column):
            block = self._scenario.form.block_at(cell.column)
            letter = block.parameter.symbol
            number = component_number(self._scenario, cell.column)
            parts = {"letter": letter.rstrip("²"), "rest": "²" * letter.endswith("²"), "k": number and f",{number}"}
            return self._terms.symbol("$letter′$rest_{$i$k}", None, "i", "j", **parts)
        return self._terms.symbol(template[0] + "′" + template[1:], o=book.symbols[0])

    def _step(self, key: str, row: int, column: int) -> Step:
        cell, digits = self._cell(key, row, column), self._terms.notation.digits
        new = self._iteration.after.value(cell)
        number = self._write.number(new)
        locked = column in self._locked(key, row)
        update = self._update(key, column)
        quotient = self._declared(update, cell, new) if update else self._share(key, row, column)
        if locked or not quotient.sides:
            lines = [equation(self._symbol(cell), bold(self._write.adjusted(number, self._scenario, cell, new)))]
            sentence = _("It is locked, so it stays.") if locked else _("There is nothing to count, so it stays.")
        elif quotient.numerical:
            result = equation(self._symbol(cell), bold(number), note=self._write.former(self._scenario, cell))
            worked = [equation(side) for side in quotient.sides if side is not quotient.general]
            lines, sentence = [equation(quotient.general), *worked, result], quotient.sentence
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
            _("The new {parameter}").format(parameter=parameter_name(self._scenario, cell)),
            sentence,
            tuple(lines),
            highlight=Highlight(frozenset({cell}), states=frozenset({cell.row})),
            marks=Marks(row=cell.row),
            answer=Answer(ln(new), format_probability(new, digits)) if new >= 0 else None,
        )

    def _share(self, key: str, row: int, column: int) -> _Quotient:
        counting, write, counts = self._counting, self._write, self._iteration.total[key][row]
        free, shift = self._rivals(key, row, column)
        own = self._scenario.part_at(column).columns if key == "emission" else range(len(counts))
        locked = [each for each in self._locked(key, row) if each in own]
        top, bottom = float(counts[column + shift]), float(counts[free + shift].sum())
        general = {
            "start": self._terms.symbol("C($start → $i) / Σ_{$h} C($start → $h)", start=_("start")),
            "transition": self._terms.symbol(
                "C($i → $j) / Σ_{$h} C($i → $h)", j=Span(_("end")) if column == len(self._scenario.states) else "j"
            ),
            "emission": self._terms.symbol("C($i, $k) / Σ_{$m} C($i, $m)"),
        }[key]
        if bottom <= 0:
            return _Quotient(general, [], "")
        count = partial(counting.count, key, row)
        below = self._terms.total(log(counts[free + shift]), lambda index: count(int(free[index]) + shift)).formula
        sides = [over(count(column + shift), below), over(write.number(top), write.number(bottom))]
        sentence = {
            "start": _("Of {bottom} expected starts, {top} are here."),
            "transition": _("Of {bottom} expected departures from {state}, {top} go this way."),
            "emission": _("Of {bottom} observations expected from {state}, {top} are this symbol."),
        }[key].format(top=write.number(top).text, bottom=write.number(bottom).text, state=self._terms.name(row))
        if not locked:
            return _Quotient(general, sides, sentence)
        kept = write.number(
            math.fsum(value_before(self._scenario, self._cell(key, row, each)) for each in locked), name="L"
        )
        return _Quotient(
            times(symbolic("(1 − L)"), general, sign=" · "),
            [times(minus(Span("1"), kept), side) for side in sides],
            _("The locked entries keep their share L, and the free ones divide the rest by their counts."),
        )

    def _declared(self, update: Update, cell: Cell, new: float) -> _Quotient:
        counts, totals = self._counts_of(cell.column), self._iteration.total["emission"][cell.row]
        template = update.template
        columns = {letter: counts.column_of(letter) for letter in update.letters}
        symbols = self._counting.observed(update.variables, counts.part)
        symbols["gamma"], state = self._terms.symbol(self._terms.book.gamma), self._terms.symbol("$i")
        symbols |= {k: self._counting.sum_symbol(counts.sum_at(at), counts.part, state) for k, at in columns.items()}
        general = self._terms.symbol(template, None, "i", "j", **symbols)
        numbers = {letter: self._counting.count("emission", cell.row, at) for letter, at in columns.items()}
        top, bottom = self._parts("emission", cell.row, cell.column)
        if (abs(totals[counts.columns]).max() if bottom is None else bottom) < NO_WEIGHT:
            return _Quotient(general, [], "")
        worked = with_numbers(template, **numbers) if numbers else general
        plain = new if top is None or bottom is None else (top / bottom) ** update.power
        if math.isclose(new, plain, rel_tol=1e-7, abs_tol=1e-12):
            return _Quotient(general, [worked], _(update.sentence), update.numerical)
        if self._scenario.form.block_at(cell.column).parameter.constraint is VARIANCE and new > plain:
            sentence = _("The variance is held at a floor, or the state would collapse onto a single value.")
            return _Quotient(largest(general, Span(_("floor"))), [largest(worked, self._write.number(new))], sentence)
        sentence = _("A lock or a floor holds another of the state’s parameters, so this one is found numerically.")
        return _Quotient(general, [joined(" = ", [worked, self._write.number(plain)])], sentence, numerical=True)

    def _result(self) -> Step:
        before, after = map(self._logs.logarithm, self._iteration.log_likelihoods)
        number, words = self._write.number, {"log": self._logs.base, "data": data_name(self._scenario)}
        return Step(
            _("What the iteration gained"),
            _("The gain compares the new model with the old, on the same data."),
            (
                equation(Span(_("{log} P({data}) before").format(**words)), number(before)),
                equation(Span(_("{log} P({data}) after").format(**words)), number(after)),
                equation(Span(_("gain")), minus(number(after), number(before)), bold(number(after - before))),
            ),
            hint=_("The graph and the tables show the new model. To keep it, or to iterate further, go to EM."),
        )
