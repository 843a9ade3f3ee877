"""Where a table begins among rows as people save them: under titles, and under its headings and units."""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import pairwise

from hmmgui.data import headings
from hmmgui.data.options import ReadOptions, listed
from hmmgui.data.readers.dates import is_date
from hmmgui.data.readers.source import at_line
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.text.cells import holds_numbers, lacks_number, looks_numeric
from hmmgui.text.numerals import shorten

Row = tuple[int, list[str]]  # Its line, and its cells.

_MOST_TITLE_ROWS = 100
_UNIT = re.compile(r"[(\[（]\D.*[)\]）]|:?-+:?|")


def is_value(cell: str) -> bool:
    return looks_numeric(cell) or is_date(cell)


def is_text(cell: str) -> bool:
    return not lacks_number(cell) and not is_value(cell)


def width_of(cells: list[str]) -> int:
    return next((index + 1 for index in range(len(cells) - 1, -1, -1) if cells[index]), 1)


class Top:
    """A table's first rows that hold anything, divided into `titles`, `header` and `body`."""

    def __init__(self, every: Iterable[Row], options: ReadOptions, scenario: Scenario | None, usually_headed: bool):
        rows: list[Row] = []
        for line, cells in every:
            if any(stripped := [cell.strip() for cell in cells]):
                rows.append((line, stripped))
                if len(rows) >= max(5, min(400, 100_000 // len(cells))):
                    break
        if not rows:
            raise InputError(_("The file is empty."))
        self.row_names = _has_row_names([cells for _line, cells in rows])
        if self.row_names:
            rows[0][1].insert(0, "")
        self._rows, self._options, self._usually_headed = [cells for _line, cells in rows], options, usually_headed
        self._lines = [line for line, _cells in rows]
        self._names = {*scenario.alphabet.names[:400], *scenario.states} if scenario else set()
        chosen = (options.column, options.state_column, options.sequence_column, options.time_column)
        names = [name for choice in (*chosen, (options.wide or "").split(":")) for name in listed(choice)]
        self._chosen = {headings.key(name) for name in names if not re.fullmatch(r"#?\d{1,3}", name)}
        later = self._rows[len(rows) // 3 :][-60:]
        self._full = Counter(sum(map(bool, cells)) for cells in later).most_common(1)[0][0]
        self._width = Counter(map(width_of, later)).most_common(1)[0][0]
        self._columns = [[row[index] for row in later if index < len(row)] for index in range(min(self._width, 300))]
        self.typed = [index for index, cells in enumerate(self._columns) if _holds_values(cells)]
        first = self._first()
        if (
            first
            and len(self._rows[first - 1]) > 1
            and not any(map(is_text, self._values(self._rows[first % len(rows)])))
        ):
            names = " \0".join(self._rows[first - 1]).removeprefix("#").lstrip(" \0").split(" \0")
            if len(names) == self._full and self._rows[first - 1][0].startswith(
                "#"
            ):  # NumPy writes its headings as a comment.
                first -= 1
                self._rows[first] = names
        start = first if options.header is False or first == len(rows) else self._start(first)
        start = max(start, first + bool(options.header))
        self.titles, self.body = rows[:first], rows[start:]
        line, cells = rows[min(start - (start > first), len(rows) - 1)]
        self.first_line = line + (start > first) * (1 + "".join(cells).count("\n"))
        if start > first:
            self._rows[first][0] = self._rows[first][0].removeprefix("# ")
        header = self._rows[first:start]
        if len(header) > 2 and (levels := width_of(header[-1])) < self._width and self._is_dated:
            for cells in header:  # Under several rows of headings, pandas names its index on a row of its own.
                cells[:levels] = header[-1][:levels] if self._merit(header[-1])[1] else cells[:levels]
        self.header = sorted(header, key=self._merit, reverse=True)  # The names, then units or such.

    @property
    def _is_dated(self) -> bool:
        return is_date(self._columns[0][-1])

    def _values(self, cells: list[str]) -> list[str]:
        """Its cells in the columns that hold numbers or dates further down."""
        return [cells[index] for index in self.typed if index < len(cells)]

    def _is_known(self, cell: str) -> bool:
        return headings.is_known(cell) or (bool(cell) and headings.key(cell) in self._chosen)

    def _is_title(self, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell]
        if re.match(r"#+(?: |$)|sep=", cells[0]) and (len(filled) == 1 or len(filled) != self._full):
            return True
        beside_index = not cells[0] and width_of(cells) == self._width > 1
        return len(filled) == 1 < self._full and is_text(filled[0]) and not beside_index and not self._recurs(filled[0])

    def _recurs(self, cell: str) -> bool:
        return sum(cell in cells for cells in self._rows) > 1

    def _first(self) -> int:
        """After titles, and after details such as “Exported, 2024-01-31” that are set off from the headings."""
        rows = self._rows
        first = next((index for index, cells in enumerate(rows) if not self._is_title(cells)), len(rows))
        spaced = all(below > line + 1 for line, below in pairwise(self._lines[first:]))
        data_rows = 0
        for index in range(first + 1, min(len(rows) - 1, _MOST_TITLE_ROWS)):
            above, cells = rows[index - 1], rows[index]
            values = self._values(above)
            data_rows += width_of(above) == self._width and any(map(is_value, values)) and not any(map(is_text, values))
            if data_rows > (self._width > 1):
                break
            gap = self._lines[index] > self._lines[index - 1] + 1 and not spaced
            narrower = all(width_of(row) < width_of(cells) for row in rows[first:index])
            if self.typed:
                stepped = narrower and len(cells) > 2 and is_text(cells[0]) and self._is_numbered_header(index)
                worded = stepped or (self._is_worded(cells) and not self._is_title(cells))
                first = index if worded and (gap or narrower) and cells != rows[first] else first
            elif index < 10 and self._is_fresh(index):
                worded = bool(re.search(r"[\s:：]|[^\0-\x7f]{5}", " ".join(filter(None, rows[first]))))
                known = all(self._is_known(cell) and (len(cell) > 1 or not cell.isascii()) for cell in cells if cell)
                first = index if known or (gap and worded and self._usually_headed) else first
        return first

    def _start(self, first: int) -> int:
        """The first row of data."""
        rows = self._rows
        if self.row_names or self._is_numbered_header(first):
            return first + 1
        if not self.typed:
            headed = self._is_header_of_names(first)
            return first + headed + (headed and first + 1 < len(rows) and self._is_units(rows[first + 1]))
        values = self._values(rows[first])
        if not self._is_worded(rows[first]) and (not any(map(is_text, values)) or is_value(rows[first][0])):
            return first
        ahead = range(first + 1, min(len(rows), first + _MOST_TITLE_ROWS))
        start = next((index for index in ahead if self._is_data(rows[index])), first + 1)
        while start > first + 1 and not self._is_units(rows[start - 1]):
            start -= 1
        return start

    def _is_data(self, cells: list[str]) -> bool:
        """Not a detail above a column of dates, such as “Updated, 2024-01-31”."""
        detail = self._is_dated and is_text(cells[0]) and not re.search(r"\d", cells[0])
        values = filter(is_value, self._values(cells))
        return any(not (detail and re.search(r"\d[-/ ]\w+[-/: ]\d", value)) for value in values)

    def _is_worded(self, cells: list[str]) -> bool:
        """Words where numbers belong; or nothing there, as above row numbers, and names that never come again."""
        if any(values := self._values(cells)):
            return any(map(is_text, values)) and not any(map(is_value, values))
        return not cells[0] and all(is_text(cell) and not self._recurs(cell) for cell in cells if cell)

    def _is_units(self, cells: list[str]) -> bool:
        """Or a second row of headings. One cell with a digit may be a number mistyped."""
        words = list(filter(is_text, self._values(cells)))
        bracketed = len(cells) > 1 and any(cells) and all(map(_UNIT.fullmatch, cells))
        bracketed = bracketed and (bool(self.typed) or all(len(cell) != 1 for cell in cells))
        if not words:
            return bracketed or (bool(self.typed) and self._is_worded(cells))
        return bracketed or len(words) > 1 or any(_UNIT.fullmatch(word) or not re.search(r"\d", word) for word in words)

    def _is_numbered_header(self, index: int) -> bool:
        """Dates, years or 1Y, 2Y as headings; or 0, 1, 2, as pandas heads columns that have no names."""
        cells, beneath = self._rows[index][: width_of(self._rows[index])], self._rows[index + 1 :]
        if not beneath:
            return False
        steps = [cell for cell in cells if is_value(cell)]
        if len(steps) > 2 and all(map(is_date, steps)):
            return sum(map(is_date, beneath[0])) < 2
        own = _lettered(cells)
        if len(own) > 1 and all(own) and not any(any(_lettered(row)) for row in beneath):
            return True
        numbers = [int(cell) for cell in steps if re.fullmatch(r"\d{1,4}", cell)]
        if len(numbers) == len(steps) > 2 and len({b - a for a, b in pairwise(numbers)} - {0}) == 1 < len(set(numbers)):
            labelled = not is_value(cells[0]) and (not cells[0] or self._is_known(cells[0]))
            if labelled or (min(numbers) >= 1500 and max(numbers) <= 2100 and len(set(numbers)) == len(numbers)):
                return True
        if cells[not cells[0] :] != list(map(str, range(len(cells) - (not cells[0])))) or not any(cells):
            return False
        if not cells[0] or not self.typed:
            return bool(self._is_fresh(index) or not cells[0])
        whole = all(cell.isdecimal() or not cell for column in self._columns for cell in column)
        least = min((int(row[0]) for row in beneath if row[0].isdecimal() and len(row[0]) < 20), default=None)
        if least is not None and (least < 20 if whole else least <= 1):
            return False
        if len(cells) == 1 and self._usually_headed:
            self._ask(index)
        return len(cells) > 1

    def _is_header_of_names(self, index: int) -> bool:
        """A heading is not met again beneath it. But a first observation that is rare or mistyped must not be lost."""
        rows = self._rows
        known = [self._is_known(cell) for cell in rows[index] if len(cell) > 1 or not cell.isascii()]
        if (len(known) > 1 and all(known)) or (len(rows) == 1 and not rows[0][0]):
            return True
        if not self._is_fresh(index):
            return False
        if any(known) or not (self._usually_headed or self._names):
            return any(known)
        names = [name.casefold() for name in self._names]
        alike = all(get_close_matches(cell.casefold(), names, cutoff=0.85) for cell in rows[index][:20] if cell)
        one_other = not names and len(set(map(tuple, rows[index + 1 :]))) == 1 < len(rows) - index - 1
        if (alike or one_other) and self._usually_headed:
            self._ask(index)
        return not alike and not one_other

    def _ask(self, index: int) -> None:
        if self._options.header is None:
            problem = _("“{text}” could be a heading or an observation. Say which (--header or --no-header).")
            raise at_line(self._lines[index], problem.format(text=shorten(self._rows[index][0])))

    def _is_fresh(self, index: int) -> bool:
        """Not met again beneath, unless as a whole row of several cells, where files have been joined."""
        row = self._rows[index]
        joined = len(set(row)) > 1 and self._rows[index + 1 :].count(row) * 10 < len(self._rows)
        beneath = {pair for cells in self._rows[index + 1 :] if not joined or cells != row for pair in enumerate(cells)}
        return beneath.isdisjoint(pair for pair in enumerate(row) if pair[1]) and self._names.isdisjoint(row)

    def _merit(self, cells: list[str]) -> tuple[int, int]:
        names = {cell for cell in cells[: self._width] if not (_UNIT.fullmatch(cell) or is_date(cell))}
        timed = (headings.key(name) in headings.TIMES or headings.words(name) & headings.DATE_WORDS for name in names)
        return len(names | {cells[0]} if self._is_dated else names), any(timed)


def _has_row_names(rows: list[list[str]]) -> bool:
    """R writes no heading over its row names."""
    header, *body = rows
    if not body or any(len(cells) != len(header) + 1 for cells in body) or not any(cells[-1] for cells in body):
        return False
    numbered = all(cells[0].isdecimal() for cells in body)
    named = all(map(is_text, header)) and (numbered or len(header) > 1)
    return named and len({cells[0] for cells in body}) == len(body) and not header[0].startswith(("#", "sep="))


def _lettered(cells: list[str]) -> list[bool]:
    """For each number, whether it has a unit."""
    return [bool(re.search(r"[^\W\deE]", cell)) for cell in cells if looks_numeric(cell)]


def _holds_values(cells: list[str]) -> bool:
    return holds_numbers(cells) or sum(map(is_date, cells[:10])) * 2 > len(cells[:10])
