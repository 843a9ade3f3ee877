"""A table of results, whatever it is later written as."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from hmmgui.numerals import format_number

Entry = str | int | float | None


def entry_text(entry: Entry, digits: int) -> str:
    return "" if entry is None else format_number(entry, digits) if isinstance(entry, float) else str(entry)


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
