"""A table as sequences."""

from contextlib import suppress
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.data import headings
from hmmgui.data.cells import first_filled, holds_numbers, is_text, read_names, read_numbers
from hmmgui.data.dataset import Codebook, Dataset, DataVariable, renumbered, split
from hmmgui.data.roles import Roles
from hmmgui.data.sheet import Column, Sheet
from hmmgui.data.source import at_line
from hmmgui.data.tagged import is_vocabulary
from hmmgui.data.times import direction, is_date
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.text.numerals import shorten


def read_table(sheet: Sheet, roles: Roles, scenario: Scenario | None) -> Dataset:
    column = roles.observation
    line_numbers = np.concatenate([numbers for numbers, _cells in sheet.cells(column)])
    if len(sheet.columns) == 1:
        _refuse_blank_lines(line_numbers)
    sample = first_filled(sheet.cells(column), scenario.alphabet if scenario else None)
    if not sample:
        raise InputError(_("The column “{name}” is empty.").format(name=shorten(column.name)))
    words = scenario.open_vocabulary if scenario else column.key in headings.WORDS
    observations: NDArray[Any]
    symbols = None
    with naming(_("column “{name}”").format(name=shorten(column.heading or str(column.index + 1)))):
        if scenario.numeric if scenario else holds_numbers(sample) and not words:
            observations = read_numbers(sheet.cells(column), sample)
        else:
            observations, symbols = read_names(
                sheet.cells(column), scenario.alphabet if scenario else None, words=words
            )
    states: NDArray[Any] | None = None
    state_names: tuple[str, ...] = ()
    if roles.state:
        known = scenario.state_alphabet if scenario else None
        states, state_names = read_names(sheet.cells(roles.state), known, words=words)
    times = _read_times(sheet, roles.time) if roles.time else None
    sequences = []
    for name, rows in _groups(sheet, roles.sequence, len(observations)):
        if roles.time and times is not None:
            rows = _in_time_order(rows, times, line_numbers, roles.time)
        true_states = states[rows] if states is not None and state_names else None
        sequences.append(Series(observations[rows], name, true_states, None if times is None else times[rows]))
    words = words and is_vocabulary(len(symbols or ()), len(observations))
    quantity = "" if column.key in headings.OBSERVATIONS else " ".join(column.heading.split())
    return Dataset(tuple(sequences), (DataVariable(quantity, symbols),), state_names, words=words).sorted()


def _refuse_blank_lines(line_numbers: NDArray[Any]) -> None:
    gaps = np.flatnonzero(np.diff(line_numbers) > 1)
    if 0 < len(gaps) < len(line_numbers) - 1:  # Double spacing is no gap.
        problem = _(
            "In a table of one column, an empty line may or may not be a missing observation. "
            "Write NA there, or delete the line."
        )
        raise at_line(line_numbers[gaps[0]] + 1, problem)


def _read_times(sheet: Sheet, column: Column) -> NDArray[Any]:
    """Numbers if they all are; else text, such as dates."""
    if holds_numbers(column.sample) and not any(map(is_date, column.sample[:20])):
        with suppress(InputError):
            return read_numbers(sheet.cells(column), column.sample)
    if holds_numbers(column.sample):  # Words among the times mark a row that is not data, such as a subtotal.
        for line_numbers, cells in sheet.cells(column):
            for index in np.flatnonzero(~np.strings.isdigit(cells.astype("U1"))):
                if is_text(cells[index]):
                    problem = _("“{text}” stands among the times. Correct or delete the row.")
                    raise at_line(line_numbers[index], problem.format(text=shorten(cells[index])))
    return np.concatenate([cells.astype(object) for _lines, cells in sheet.cells(column)])


def _groups(sheet: Sheet, column: Column | None, length: int) -> list[tuple[str, NDArray[Any]]]:
    """Each sequence's name and rows. An empty cell goes with the one above, as merged cells do."""
    if column is None:
        return [("", np.arange(length))]
    written, book = Codebook(limits.SEQUENCES), Codebook(limits.SEQUENCES)
    codes = np.concatenate([written.encode(cells.tolist()) for _lines, cells in sheet.cells(column)])
    codes = renumbered(codes, book.encode(normalize("NFKC", name) for name in written.names))
    if "" in book:
        codes = codes[np.maximum.accumulate(np.where(codes == book[""], 0, np.arange(length)))]
    groups = split(np.argsort(codes, kind="stable"), np.bincount(codes, minlength=len(book.names)).tolist())
    return [(name, rows) for name, rows in zip(book.names, groups, strict=True) if len(rows)]


def _in_time_order(rows: NDArray[Any], times: NDArray[Any], line_numbers: NDArray[Any], column: Column) -> NDArray[Any]:
    step, stray = direction(times[rows])
    if not step:
        problem = _(
            "The times in “{name}” are out of order. Sort the rows, choose the column that tells the sequences "
            "apart (--sequence-column), or choose no time column (--time-column '')."
        )
        raise at_line(line_numbers[rows[stray]], problem.format(name=shorten(column.name)))
    return rows[::step]
