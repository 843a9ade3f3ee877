"""How the reader wants numbers and symbols written."""

import math
from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np

from hmmgui.columns import Column, Probabilities, probability_entry
from hmmgui.core.arrays import Floats
from hmmgui.i18n import N_
from hmmgui.steps.formula.books import BOOKS, Book
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_log_probability, format_number

NUMBER_MODES = {
    "probability": N_("probability"),
    "scaled": N_("scaled"),
    "ln": "ln",
    "log2": "log₂",
    "log10": "log₁₀",
}
_LOG_OF_BASE = {"ln": 1.0, "log2": math.log(2), "log10": math.log(10)}
_ROUNDING_NOISE = 1e-14


@dataclass(frozen=True)
class Notation:
    numbers: str = "probability"  # A key of NUMBER_MODES.
    digits: int = 4
    book: str = "rabiner"  # A key of books.BOOKS.
    first_time: int = 1

    @property
    def symbols(self) -> Book:
        return BOOKS.get(self.book, BOOKS["rabiner"])

    @property
    def logarithmic(self) -> bool:
        return self.numbers in _LOG_OF_BASE

    @property
    def logs(self) -> "Notation":
        """For what is always a logarithm, like a log-likelihood: this mode's base, or else ln."""
        return self if self.logarithmic else replace(self, numbers="ln")

    @property
    def base(self) -> str:
        return NUMBER_MODES[self.logs.numbers]

    def labelled(self, heading: str) -> str:
        """The heading of some probabilities, with the base where they are shown as logarithms."""
        return f"{heading} ({self.base})" if self.logarithmic else heading

    def spoken(self, log: float) -> str:
        """A probability for a sentence: the plain number, followed by its logarithm in those modes."""
        plain = format_log_probability(log, self.digits)
        return f"{plain} ({self.base}: {self.text(log)})" if self.logarithmic else plain

    def text(self, log: float, digits: int | None = None) -> str:
        """A probability, given by its natural log, in this number mode."""
        digits = digits or self.digits
        if not self.logarithmic:
            return format_log_probability(log, digits)
        # Long sequences differ in a logarithm's decimals, so whole digits past the second come free.
        value = self.logarithm(log)
        free = int(math.log10(abs(value))) - 1 if 100 <= abs(value) < 1e12 else 0
        return format_number(value, min(digits + free, 15))

    def entry(self, log: float) -> float | str:
        """The same for a table: a number wherever a float can hold it."""
        if self.logarithmic:
            return self.logarithm(log) if log > -math.inf else "−∞"
        return probability_entry(log, self.digits)

    def column(self, logs: Floats) -> Column:
        """`entry` for many at once. NaN is a blank."""
        if self.logarithmic:
            return np.where(np.abs(logs) < _ROUNDING_NOISE, 0.0, logs / _LOG_OF_BASE[self.numbers])
        return Probabilities(logs, self.digits, as_numbers=True)

    def log_columns(self, table: Table, columns: Container[int]) -> Table:
        """The table with these columns of natural logs in this mode's base, which their headings name."""
        logs = self.logs

        def row(index: int) -> list[Entry]:
            entries = enumerate(table.row(index))
            return [logs.logarithm(x) if k in columns and isinstance(x, float) else x for k, x in entries]

        header = [logs.labelled(heading) if k in columns else heading for k, heading in enumerate(table.header)]
        return replace(table, header=header, row=row)

    def logarithm(self, log: float) -> float:
        return 0.0 if abs(log) < _ROUNDING_NOISE else float(log) / _LOG_OF_BASE[self.numbers]


def ln(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf
