"""Numbers and arithmetic in the reader's number mode: with logarithms, products become sums."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.steps.formula.notation import Notation, ln
from hmmgui.steps.formula.tree import Binding, Formula, Place, Span, enclosed, minus, over, plus, symbolic, times
from hmmgui.text.numerals import format_probability

FULL_DIGITS = 12
_POWER = {"ln": "exp(", "log2": "2^(", "log10": "10^("}


@dataclass(frozen=True)
class Writer:
    """`probability`, `parameter`, `product`, `total` and `ratio` follow the mode; `number` is never a logarithm.

    A leaf's `name`, such as "P(Rain → Sun)", is plain text and leads its tooltip.
    """

    notation: Notation

    def number(
        self,
        value: float,
        source: Cell | Place | None = None,
        *,
        state: int | None = None,
        name: str = "",
        accent: bool = False,
    ) -> Span:
        full = format_probability(value, FULL_DIGITS)
        return _leaf(
            format_probability(value, self.notation.digits), f"{name} = {full}" if name else full, source, state, accent
        )

    def probability(
        self, log: float, source: Cell | Place | None = None, *, state: int | None = None, name: str = ""
    ) -> Span:
        """Given by its natural log, so that it may be smaller than any float."""
        return _leaf(self.notation.text(log), self._tip(log, name), source, state)

    def parameter(self, scenario: Scenario, cell: Cell, *, accent: bool = True, name: str = "") -> Span:
        """A probability of the model, as it was typed (1/3) unless its row had to be scaled."""
        value = used_value(scenario, cell)
        text = self.notation.text(ln(value))
        if not self.notation.logarithmic and abs(value - scenario.value(cell)) <= 1e-12 * value:
            text = scenario.grids[cell.table].label(cell.row, cell.column, self.notation.digits)
        return self.adjusted(_leaf(text, self._tip(ln(value), name), cell, None, accent), scenario, cell, value)

    def former(self, scenario: Scenario, cell: Cell) -> Formula:
        """“(was 0.3)”, for a parameter that training has changed."""
        value, (opening, closing) = value_before(scenario, cell), _("(was {value})").split("{value}")
        return enclosed(opening, self.adjusted(self.number(value), scenario, cell, value), closing)

    def adjusted(self, span: Span, scenario: Scenario, cell: Cell, value: float) -> Span:
        """The span of a parameter used as `value`, with the reason if its table shows another number."""
        if value == scenario.value(cell):
            return span
        typed, used = (format_probability(each, self.notation.digits) for each in (scenario.value(cell), value))
        if math.isclose(value, used_value(scenario, cell)):
            reason = _("A row that misses 1 by its rounding is scaled to sum to 1, so the table’s {values}.")
        else:
            reason = _("The start is for the step before the first observation; a move later, the table’s {values}.")
        change = _("{typed} becomes {used}").format(typed=typed, used=used)
        return span if typed == used else replace(span, adjusted=(reason, change))

    def product(self, *factors: Formula, sign: str = " × ") -> Formula:
        return plus(*factors) if self.notation.logarithmic else times(*factors, sign=sign)

    def ratio(self, top: Formula, bottom: Formula) -> Formula:
        return minus(top, bottom) if self.notation.logarithmic else over(top, bottom)

    def total(self, *terms: Formula) -> Formula:
        if not self.notation.logarithmic or len(terms) == 1:
            return plus(*terms)
        return enclosed(f"{self.notation.base} [ ", plus(*map(self.power, terms)), " ]")

    def summed(self, index: Formula, term: Formula) -> Formula:
        """Σ over an index, for a general formula."""
        if self.notation.logarithmic:
            return self.logged(symbolic("Σ_{$index} $term", index=index, term=self.power(term)))
        return symbolic("Σ_{$index} [ $term ]", index=index, term=term)

    def power(self, logarithm: Formula) -> Formula:
        """Back from a logarithm to a probability."""
        return enclosed(_POWER[self.notation.numbers], logarithm, ")") if self.notation.logarithmic else logarithm

    def logged(self, symbol: Formula) -> Formula:
        """`ln α` for `α`, where numbers are logarithms."""
        return enclosed(self.notation.base + " ", symbol, "") if self.notation.logarithmic else symbol

    def _tip(self, log: float, name: str) -> str:
        full = self.notation.text(log, FULL_DIGITS)
        if name and self.notation.logarithmic:
            name = f"{self.notation.base} {name}"
        return f"{name} = {full}" if name else full


def used_value(scenario: Scenario, cell: Cell) -> float:
    """A parameter as the algorithms use it: a row that was off by its rounding has been scaled."""
    model = scenario.model
    if cell.table == "start":
        return float(start_values(scenario)[cell.row])
    if cell.summed_in == "transition":
        return float(model.topology.moves[cell.row, cell.target(model.n_states)])
    return float(model.emission.table[cell.row, cell.column]) if model.emission else scenario.value(cell)


def value_before(scenario: Scenario, cell: Cell) -> float:
    """What training starts from: as used, and with the start always that of the first observation."""
    if scenario.review.problems:
        return scenario.value(cell)
    return float(scenario.model.start[cell.row]) if cell.table == "start" else used_value(scenario, cell)


def start_values(scenario: Scenario) -> NDArray[np.float64]:
    """The start column itself, which is not the model's where it is for the step before the first observation."""
    return scenario.review.scaled("start", scenario.start)[:, 0] if scenario.start_before else scenario.model.start


def _leaf(text: str, tip: str, source: Cell | Place | None, state: int | None, accent: bool = False) -> Span:
    binding = Binding.SIGNED if text[0] == "−" else Binding.PRODUCT if "×" in text or "/" in text else Binding.ATOM
    return Span(text, bold=accent, accent=accent, state=state, source=source, tip=tip, binding=binding)
