"""A block of a long table's rows, held as columns so that it can be written without a call for each cell."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmgui.text.cells import Name
from hmmgui.text.numerals import format_exp, format_log_probability, format_number

Entry: TypeAlias = str | int | float | None

LARGEST_LOG = 700  # Past this, either way, a probability is kept as text.
SURE_DIGITS = 13  # Past these, a value that has been through a logarithm shows noise: 0.02000000000000001.


@dataclass(frozen=True)
class Coded:
    """Row k holds entries[codes[k]]. `named` text is a `Name`, to be read back as itself."""

    codes: NDArray[Any]
    entries: Sequence[Entry] | NDArray[Any]
    named: bool = False

    @classmethod
    def of(cls, entries: Iterable[Entry], named: bool = False) -> "Coded":
        places: dict[Entry, int] = {}
        codes = np.array([places.setdefault(entry, len(places)) for entry in entries], np.intp)
        return cls(codes, list(places), named)

    def used(self) -> tuple[NDArray[Any], Sequence[Entry]]:
        """The codes, none negative, and no more entries than there are rows."""
        codes, entries = self.codes, list(self.entries) if len(self.entries) <= len(self.codes) else None
        if entries is None:
            found, codes = np.unique(codes, return_inverse=True)
            entries = [self.entries[code] for code in found.tolist()]
        elif codes.min() < 0:
            codes = codes % len(entries)
        return codes, [Name(each) if isinstance(each, str) else each for each in entries] if self.named else entries


@dataclass(frozen=True)
class Probabilities:
    """Given by their logs, with NaN for a blank. All are text, or `as_numbers` only those that no float can hold."""

    logs: NDArray[np.float64]
    digits: int
    as_numbers: bool = False


# An array holds whole numbers, dates, or floats with NaN for a blank.
Column: TypeAlias = NDArray[Any] | Coded | Probabilities


def probability_entry(log: float, digits: int) -> float | str:
    """A number wherever a float can hold it."""
    if abs(log) < LARGEST_LOG or log == -math.inf:
        return float(f"{math.exp(log):.{SURE_DIGITS}g}")
    return format_exp(log, digits)


def entries_of(column: Column) -> list[Entry]:
    if isinstance(column, Coded):
        codes, entries = column.used()
        return [entries[code] for code in codes.tolist()]
    if isinstance(column, Probabilities):
        entry = probability_entry if column.as_numbers else format_log_probability
        return [entry(log, column.digits) if log == log else None for log in column.logs.tolist()]
    if column.dtype.kind == "M":
        return [str(time).replace("T", " ") for time in column]
    return [None if x != x else format_number(x) if math.isinf(x) else x for x in column.tolist()]


def column_of(values: NDArray[Any]) -> Column:
    """Observations or times as people write them: 3 for 3.0."""
    if values.dtype.kind not in "iufM":
        return Coded.of(values.tolist())
    if values.dtype.kind == "f" and (values == np.rint(values)).all() and (np.abs(values) < 1e15).all():
        return values.astype(np.int64)
    return values


def in_decimal(logs: NDArray[np.float64], digits: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For finite logs, a mantissa of so many digits and the power of ten of its first. Halves are rounded up."""
    tens = logs / math.log(10)
    exponents = np.floor(tens)
    scaled = np.exp((tens - exponents + (digits - 1)) * math.log(10))
    return rounded(scaled, exponents.astype(np.int64), digits)


def rounded(
    scaled: NDArray[np.float64], exponents: NDArray[np.int64], digits: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """To whole numbers, after twelve digits first, as `format_number` does. A carry moves into the exponent."""
    mantissas = (scaled + (0.5 + 0.5 * 10.0 ** (digits - 12) * (digits < 12))).astype(np.int64)
    carried = mantissas >= 10**digits
    mantissas[carried] //= 10
    return mantissas, exponents + carried
