"""A table of results, whatever it is later written as."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from hmmgui.text.cells import Name
from hmmgui.text.numerals import format_number

Entry = str | int | float | None


def as_name(entry: Entry) -> Entry:
    """For a symbol or a state in a table of observations, so that it is read back as itself."""
    return Name(entry) if isinstance(entry, str) else entry


def entry_text(entry: Entry, digits: int) -> str:
    return "" if entry is None else format_number(entry, digits) if isinstance(entry, float) else str(entry)


def text_width(text: str) -> int:
    """In a terminal's columns."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


@cache
def _character_width(character: str) -> int:
    return 0 if unicodedata.combining(character) else 2 if unicodedata.east_asian_width(character) in "WF" else 1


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

    def __iter__(self) -> Iterator[Sequence[Entry]]:
        return map(self.row, range(self.length))
