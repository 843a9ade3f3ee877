"""The table within rows as people save them: under titles, with empty rows, above totals."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.data import headings
from hmmgui.data.cells import Chunks, holds_numbers, is_text, looks_numeric
from hmmgui.data.options import ReadOptions
from hmmgui.data.rows import CELLS, Row
from hmmgui.data.source import at_line
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import check_cancelled
from hmmgui.scenario import Scenario
from hmmgui.text.numerals import shorten

_SAMPLE = 400
_MOST_TITLE_ROWS = 60
_CHUNK_CELLS = 20_000
_SUMMARY = re.compile(r"(?:grand |sub)?(?:totals?|sum|mean|average|合计|总计|总和|平均值?)\s*[:：]?", re.IGNORECASE)
_UNIT = re.compile(r"[(\[（].*[)\]）]|:?-{2,}:?|")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str  # Empty if it has none.
    aliases: tuple[str, ...]  # What the other rows of a header call it.
    sample: list[str]

    @property
    def name(self) -> str:
        return self.heading or _("Column {number}").format(number=self.index + 1)

    @property
    def reference(self) -> str:
        """How an option names it beyond doubt, even where headings repeat or are numbers."""
        return f"#{self.index + 1}"

    @property
    def key(self) -> str:
        return headings.key(self.heading)


class Sheet:
    """`columns` and their samples are known at once; the rest is read when `cells` is first called."""

    def __init__(self, rows: Iterator[Row], options: ReadOptions, scenario: Scenario | None, *, usually_headed: bool):
        self._rows = rows
        top = list(islice(_filled(rows), _SAMPLE))
        if not top:
            raise InputError(_("The file is empty."))
        self.header_line, header, start = _Top(top, options, scenario, usually_headed).header()
        self._body = top[start:]
        if not self._body:
            raise InputError(_("There are headings, but no rows under them."))
        self.headed = bool(header)
        self.widths = Counter(_width(cells) for _line, cells in self._body)
        self._width = max(self.widths.most_common(1)[0][0], _width(header[0])) if header else max(self.widths)
        if header and _has_row_names(header[0], self._body):
            header = [["", *cells] for cells in header]
        elif header and _width(header[0]) > 1:
            self._width = len(header[0])
        CELLS.check(self._width * len(self._body))
        sample = [_padded(cells, self._width) for _line, cells in _without_footer(self._body)]
        header = [_padded(cells, self._width) for cells in header] or [[""] * self._width]
        names = [[cells[index] for cells in header] for index in range(self._width)]
        columns = [
            Column(index, name[0], tuple(name[1:]), [cells[index] for cells in sample])
            for index, name in enumerate(names)
        ]
        self.columns = [column for column in columns if column.heading or any(column.sample)]
        self._chunks: list[tuple[NDArray[Any], NDArray[Any]]] = []

    def cells(self, column: Column) -> Chunks:
        self._chunks = self._chunks or list(self._read())
        return ((line_numbers, cells[:, column.index]) for line_numbers, cells in self._chunks)

    def _read(self) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        rows = chain(self._body, _filled(self._rows))
        size, count = max(20, _CHUNK_CELLS // self._width), 0
        waiting = list(islice(rows, size))
        while waiting:
            check_cancelled()
            following = list(islice(rows, size))
            if len(following) < size:
                waiting, following = _without_footer(waiting + following), []
            count += len(waiting)
            limits.OBSERVATIONS.check(count)
            CELLS.check(count * self._width)
            cells = [cells if len(cells) == self._width else self._fitted(line, cells) for line, cells in waiting]
            yield np.array([line for line, _cells in waiting]), np.array(cells, np.dtypes.StringDType())
            waiting = following

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if _width(cells) > self._width:
            problem = _("There are {count} cells where {width} belong. Put quotes around a cell that holds a comma.")
            raise at_line(line, problem.format(count=_width(cells), width=self._width))
        return _padded(cells, self._width)


class _Top:
    """The first rows, among which to find the header."""

    def __init__(self, rows: list[Row], options: ReadOptions, scenario: Scenario | None, usually_headed: bool) -> None:
        self._rows, self._options, self._usually_headed = rows, options, usually_headed
        self._names = {*scenario.alphabet.names[:_SAMPLE], *scenario.states} if scenario else set()
        later = [cells for _line, cells in rows[len(rows) // 3 :]]
        self._full = Counter(sum(map(bool, cells)) for cells in later).most_common(1)[0][0]
        width = min(max(map(len, later)), 2000)
        columns = zip(*(_padded(cells, width) for cells in later), strict=True)
        self._numeric = [index for index, cells in enumerate(columns) if holds_numbers(cells)]
        choices = (options.column, options.state_column, options.sequence_column, options.time_column)
        self._known = headings.KNOWN | {
            headings.key(name) for name in choices if name and not name.lstrip("#").isdecimal()
        }

    def header(self) -> tuple[int, list[list[str]], int]:
        """Its line, its rows with the one that names the columns first, and the index of the first row of data."""
        rows = self._rows
        if self._options.header is False:
            return 0, [], 0
        lead = self._lead() if self._numeric else self._lead_of_names()
        titles = [index for index in range(lead) if self._is_title(rows[index][1])]
        if len(titles) == len(rows):
            return 0, [], len(rows)
        if len(titles) == lead:
            if not (self._options.header or self._is_frame_header(rows[lead][1])):
                return 0, [], lead
            return rows[lead][0], [rows[lead][1]], lead + 1
        best = max(set(range(lead)) - set(titles), key=self._merit) if self._numeric else lead - 1
        start = best + 1
        while start < len(rows) and self._is_units(start, start < lead):
            start += 1
        others = [cells for line, cells in rows[:start] if 0 < abs(line - rows[best][0]) <= 2]
        return rows[start - 1][0], [rows[best][1], *others], start

    def _in_numeric_columns(self, cells: list[str]) -> list[str]:
        return [cells[index] for index in self._numeric if index < len(cells)]

    def _is_title(self, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell]
        if cells[0].startswith(("# ", "sep=")) and len(filled) == 1:
            return True
        beside_index = len(cells) > 1 and not cells[0] and self._full == 2
        return len(filled) == 1 < self._full and is_text(filled[0]) and not beside_index

    def _lead(self) -> int:
        """How many rows come before the first with numbers where the later ones have them."""
        for index, (_line, cells) in enumerate(self._rows[:_MOST_TITLE_ROWS]):
            numbers = self._in_numeric_columns(cells)
            if not any(map(is_text, numbers)) and any(map(looks_numeric, numbers)) and not self._is_detail(index):
                break
        else:
            return 1
        while index and self._is_gap(self._rows[index - 1][1], index - 1):
            index -= 1
        return index

    def _is_gap(self, cells: list[str], index: int) -> bool:
        """A row of data whose numbers are missing."""
        named = index == 0 and any(headings.key(cell) in self._known for cell in cells)
        return not named and not self._is_title(cells) and not any(map(is_text, self._in_numeric_columns(cells)))

    def _is_detail(self, index: int) -> bool:
        """Such as “Exported, 2024-01-31”, set off from the header below by a blank line or by being narrower."""
        cells = self._rows[index][1]
        if _width(cells) > 2 or not is_text(cells[0]):
            return False
        for below in range(index + 1, min(index + 10, len(self._rows))):
            line, cells = self._rows[below]
            set_off = line > self._rows[below - 1][0] + 1 or _width(cells) > 2
            if set_off and all(map(is_text, self._in_numeric_columns(cells))) and _width(cells) > 1:
                return all(_width(above) <= 2 and above != cells for _line, above in self._rows[:below])
        return False

    def _lead_of_names(self) -> int:
        """Where no column has numbers, a heading is a name that is not met again beneath it."""
        rows = [cells for _line, cells in self._rows]
        first = next((index for index, cells in enumerate(rows) if not self._is_title(cells)), len(rows))
        if first == len(rows):
            return first
        for index in range(first, min(len(rows), first + 10)):
            if not any(rows[index]):
                continue
            if not self._is_fresh(rows, index):
                break
            keys = [headings.key(cell) for cell in rows[index] if len(cell) > 1 or not cell.isascii()] or [""]
            known = self._known.issuperset(keys) if index > first else not self._known.isdisjoint(keys)
            if known or (index > first and self._follows_title(first, index)):
                return index + 1
        return first + self._is_unknown_header(rows, first)

    def _is_unknown_header(self, rows: list[list[str]], index: int) -> bool:
        """A first observation that is never met again, or is mistyped, must not be lost as a heading."""
        if not (self._usually_headed or self._names) or not self._is_fresh(rows, index):
            return False
        names = [name.casefold() for name in self._names]
        alike = [bool(get_close_matches(cell.casefold(), names, cutoff=0.85)) for cell in rows[index][:20] if cell]
        one_other = not names and len({tuple(cells) for cells in rows[index + 1 :]}) == 1 < len(rows) - index - 1
        if not all(alike) and not one_other:
            return True
        if self._usually_headed and self._options.header is None:
            problem = _("“{text}” could be a heading or an observation. Say which (--header or --no-header).")
            raise at_line(self._rows[index][0], problem.format(text=shorten(rows[index][0])))
        return False

    def _follows_title(self, first: int, index: int) -> bool:
        """After a blank line, under text that is too long for a heading."""
        (line_above, above), (line, _cells) = self._rows[index - 1 : index + 1]
        worded = re.search(r"[\s:：]|[^\0-\x7f]{5}", " ".join(filter(None, self._rows[first][1])))
        return self._usually_headed and bool(worded) and (line > line_above + 1 or not any(above))

    def _is_fresh(self, rows: list[list[str]], index: int) -> bool:
        beneath = {(place, cell) for cells in rows[index + 1 :] for place, cell in enumerate(cells)}
        named = [(place, cell) for place, cell in enumerate(rows[index]) if cell]
        return beneath.isdisjoint(named) and self._names.isdisjoint(rows[index])

    def _merit(self, index: int) -> tuple[int, ...]:
        cells = [cell for cell in self._rows[index][1] if not _UNIT.fullmatch(cell)]
        has_digits = any(re.search(r"\d", cell) for cell in cells)
        block = self._rows[index][0] - index  # Rises at each blank line.
        known = sum(headings.key(cell) in self._known for cell in cells)
        return sum(map(is_text, cells)), block, known, -index if has_digits else index

    def _is_units(self, index: int, in_lead: bool) -> bool:
        cells = self._rows[index][1]
        if set(cells) - {""} == {"-"}:  # No units; but where dashes come again, they are data.
            return not any("-" in later for _line, later in self._rows[index + 1 :])
        numbers = self._in_numeric_columns(cells)
        if in_lead and not any(map(looks_numeric, numbers)) and not any(re.search(r"\s\d", cell) for cell in numbers):
            return True
        return all(map(_UNIT.fullmatch, cells)) and not any(map(looks_numeric, cells)) and self._full > 1

    def _is_frame_header(self, cells: list[str]) -> bool:
        """pandas numbers the columns that have no names."""
        return len(cells) > 1 and cells == ["", *map(str, range(len(cells) - 1))]


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    """A row of one empty cell, written "", is a missing observation; it is kept where rows have one cell."""
    narrow = False
    for line, cells in rows:
        stripped = [cell.strip() for cell in cells]
        if any(stripped):
            narrow = len(cells) == 1
            yield line, stripped
        elif narrow and cells == [""]:
            yield line, stripped


def _width(cells: list[str]) -> int:
    return next((index + 1 for index in range(len(cells) - 1, -1, -1) if cells[index]), 1)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _has_row_names(header: list[str], body: list[Row]) -> bool:
    """R writes no heading over its row numbers."""
    return all(len(cells) == len(header) + 1 and cells[0] == str(n) for n, (_line, cells) in enumerate(body[:20], 1))


def _without_footer(rows: list[Row]) -> list[Row]:
    """Totals, and notes such as a source, under a table that has numbers."""
    above = [cells for _line, cells in rows[: max(1, len(rows) - 10, len(rows) // 2)][-50:]]
    if max(map(_width, above)) < 2 or not any(looks_numeric(cell) for cell in above[-1]):
        return rows
    end = len(rows)
    while end > max(1, len(rows) - 10):
        cells = rows[end - 1][1]
        first = next((cell for cell in cells if cell), "")
        noted = _width(cells) == 1 and is_text(first) and (" " in first or not is_text(above[-1][0]))
        if not noted and not (_SUMMARY.fullmatch(first) and not any(first in others for others in above)):
            break
        end -= 1
    return rows[:end]
