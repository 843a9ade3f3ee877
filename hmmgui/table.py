"""A table of results, whatever it is later written as."""

import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeVar

from hmmgui.columns import Column, entries_of
from hmmgui.columns import Entry as Entry
from hmmgui.progress import Progress
from hmmgui.text.numerals import format_probability

T = TypeVar("T")
Columns = Callable[[int, int], Sequence[Column]]

_CELLS_FOR_ROWS = 400
_CELLS_FOR_BLOCKS = 300_000
_MANY_CELLS = 50_000  # Fewer are written a row at a time sooner than a library for columns is loaded.


def entry_text(entry: Entry, digits: int) -> str:
    return "" if entry is None else format_probability(entry, digits) if isinstance(entry, float) else str(entry)


def text_width(text: str) -> int:
    """In a terminal's columns."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


@cache
def _character_width(character: str) -> int:
    return 0 if unicodedata.combining(character) else 2 if unicodedata.east_asian_width(character) in "WF" else 1


class _RowsOfColumns:
    def __init__(self, columns: Columns, length: int, width: int) -> None:
        height = max(1, _CELLS_FOR_ROWS // width)
        self.columns, self._height = columns, height
        self._rows = lru_cache(16)(
            lambda first: list(
                map(list, zip(*map(entries_of, columns(first, min(first + height, length))), strict=True))
            )
        )

    def __call__(self, number: int) -> Sequence[Entry]:
        row: Sequence[Entry] = self._rows(number - number % self._height)[number % self._height]
        return row


@dataclass(frozen=True)
class Table:
    """Rows are made on demand, so a table of a million rows costs nothing until it is read.

    Text is text, and is guarded when written for a spreadsheet; numbers are passed as numbers.
    """

    title: str
    header: Sequence[str]
    length: int
    row: Callable[[int], Sequence[Entry]]

    @classmethod
    def of(cls, title: str, header: Sequence[str], rows: Sequence[Sequence[Entry]]) -> "Table":
        return cls(title, header, len(rows), rows.__getitem__)

    @classmethod
    def of_columns(cls, title: str, header: Sequence[str], length: int, columns: Columns) -> "Table":
        """For a table that may be long. `columns(first, last)` gives the rows first … last − 1."""
        return cls(title, header, length, _RowsOfColumns(columns, length, len(header)))

    def __iter__(self) -> Iterator[Sequence[Entry]]:
        return map(self.row, range(self.length))

    @property
    def long_columns(self) -> Columns | None:
        """Its columns, if it has them and is long enough to gain by them."""
        long = self.length * len(self.header) >= _MANY_CELLS
        return self.row.columns if long and isinstance(self.row, _RowsOfColumns) else None

    def reporting(self, progress: Progress) -> "Table":
        """The same table, which tells how far it has been read, and can be cancelled."""

        def report(number: int) -> int:
            progress.check()
            progress.fraction = number / self.length
            return number

        if columns := self.long_columns:
            return Table.of_columns(
                self.title, self.header, self.length, lambda first, last: columns(report(first), last)
            )
        return Table(self.title, self.header, self.length, lambda number: self.row(report(number)))


def in_blocks(write: Callable[[int, int], T], length: int, width: int) -> Iterator[T]:
    """`write(first, last)` for each block of rows in turn. Two threads work a few blocks ahead of the reader."""
    from concurrent.futures import Future, ThreadPoolExecutor

    height, ahead = max(256, _CELLS_FOR_BLOCKS // width), deque[Future[T]]()
    with ThreadPoolExecutor(2) as pool:
        for first in range(0, length, height):
            ahead.append(pool.submit(copy_context().run, write, first, min(first + height, length)))
            if len(ahead) > 2:
                yield ahead.popleft().result()
        yield from (each.result() for each in ahead)
