"""A table's cells, in columns: the rows under its header, without totals and notes."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.data import headings
from hmmgui.data.options import Columns, listed
from hmmgui.data.readers.columns import Column, Table
from hmmgui.data.readers.header import Row, Top, is_text, is_value, width_of
from hmmgui.data.readers.rows import text_rows
from hmmgui.data.readers.source import CELLS, at_line
from hmmgui.errors import InputError
from hmmgui.i18n import _, ngettext
from hmmgui.progress import check_cancelled
from hmmgui.text.cells import cell_number, tidy, unguarded
from hmmgui.text.numerals import shorten

Body = tuple[pl.DataFrame, NDArray[Any]]  # Cells, and the line of each row. Blank lines are left out.

_MOST_SPARE_LINES = 1000  # Titles, notes and blank lines. Within this margin the rows themselves are counted.
_MOST_FOOTER_ROWS = 30
_SUMMARIES: dict[str, Callable[[NDArray[Any]], Any]] = {
    "(?:grand )?totals?|sum|summe|gesamt|all|合计|总计|总和": np.sum,
    "mean|average|avg|mittelwert|平均值?|均值": np.mean,
    "median|中位数": np.median,
    "min(?:imum)?|最小值": np.min,
    "max(?:imum)?|最大值": np.max,
}


def body_of_text(text: str, content: bytes, delimiter: str, first_line: int, width: int) -> Body:
    """polars reads text that keeps strictly to RFC 4180, a row a line. Python's reader takes any other.

    `content` is the text in UTF-8.
    """
    start = 0
    for _line in range(first_line - 1):
        start = content.index(b"\n", start) + 1
    if len(content) > min(limits.OBSERVATIONS.most, CELLS.most // width):
        _check_size(content.count(b"\n", start) - _MOST_SPARE_LINES, width)
    strict = delimiter.isascii() and not (delimiter == " " and re.search(rb"[ \n] | \n", content))
    if strict and b'"' in content:
        cell = rf'(?:"(?:[^"\n]|"")*"|[^"\n\x{ord(delimiter):02x}]*)'
        strict = (
            pl.Series([content[start:]])
            .cast(pl.String)
            .str.contains(rf"^(?:{cell}[\n\x{ord(delimiter):02x}])*{cell}$")[0]
        )
    with suppress(pl.exceptions.PolarsError):
        if strict:
            schema = dict.fromkeys(map(str, range(width)), pl.String)
            frame = pl.read_csv(
                content,
                has_header=False,
                separator=delimiter,
                skip_lines=first_line - 1,
                schema=schema,
                missing_columns="insert",
            )
            lines = np.arange(first_line, first_line + frame.height, dtype=np.int32)
            if width > 1 and not frame[:, -1].has_nulls():
                return frame, lines
            ends = np.flatnonzero(np.frombuffer(content, np.uint8, offset=start) == ord("\n"))
            filled = np.diff(ends, prepend=-1, append=len(content) - start)[: frame.height] > 1
            if b" \n" not in content or not re.search(rb"\n +\n", content):
                return frame.filter(filled), lines[filled]
    return body_of_rows(text_rows(text, delimiter), first_line, width)


def body_of_rows(rows: Iterable[Row], first_line: int, width: int) -> Body:
    def fitted(line: int, cells: list[str]) -> list[str]:
        if len(cells) > width and (count := width_of([cell.strip() for cell in cells])) > width:
            problem = _("There are {count} cells where {width} belong. Put quotes around a cell that holds a comma.")
            raise at_line(line, problem.format(count=count, width=width))
        return cells if len(cells) == width else (cells + [""] * width)[:width]

    frames, lines = [], []
    waiting = (row for row in rows if row[0] >= first_line and row[1])
    while chunk := list(islice(waiting, max(20, 20_000 // width))):  # So that other threads get their turn.
        check_cancelled()
        lines += [line for line, _cells in chunk]
        _check_size(len(lines) - _MOST_SPARE_LINES, width)
        schema = dict.fromkeys(map(str, range(width)), pl.String)
        frames.append(pl.DataFrame([fitted(*row) for row in chunk], schema, orient="row"))
    return pl.concat(frames, rechunk=True), np.array(lines)


def _check_size(rows: int, width: int) -> None:
    limits.OBSERVATIONS.check(rows)
    CELLS.check(rows * width)


class Sheet:
    def __init__(self, top: Top, read_body: Callable[[int, int], Body], table: Table) -> None:
        if not top.body:
            raise InputError(_("There are headings, but no rows under them."))
        header, rows = top.header, [cells for _line, cells in top.body]
        usual = sorted(map(width_of, rows))[len(rows) // 2]
        width = max(map(width_of, rows)) if not header else len(header[0]) if len(header[0]) > 1 else usual
        frame, lines = read_body(top.first_line, width)
        self.headed, self._table = bool(header), table
        self._names = [[_heading(row[i]) if i < len(row) else "" for row in header] or [""] for i in range(width)]
        self._set(frame, lines)
        empty = self._rows_like([""] * width)
        again = self._rows_like(header[0]) if header and width_of(header[0]) > 1 else np.zeros_like(empty)
        first, end = np.argmin(empty), len(empty) - np.argmin(empty[::-1])  # Of the rows that hold anything.
        if len(self.columns) == 1:  # An empty cell is then a missing observation.
            empty[: len(empty) if width == 1 else end] = False
        # Lines that may or may not be missing steps.
        self.gaps = lines[first:end][empty[first:end]]
        skips = np.flatnonzero(np.diff(lines if width == 1 else lines[:0]) > 1)
        skips = skips[~self._all[0].raw.gather(skips).str.contains("\n").to_numpy()]
        if (empty | again).all():
            raise InputError(_("There are headings, but no rows under them."))
        if (empty | again).any():
            self._set(frame := frame.filter(~(empty | again)), lines[~(empty | again)])
        notes, totals = self._footer(frame)
        if notes + totals:
            self._set(frame.head(-notes - totals), self.lines[: -notes - totals])
        skips = lines[skips][lines[skips] < self.lines[-1]] + 1
        if width == 1 and len(skips) < len(self.lines) - 1:  # Double spacing is no gap.
            self.gaps = skips
        self.gaps = self.gaps[self.gaps < self.lines[-1]]
        above, units, repeats = len(top.titles), len(header[1:]), int(again.sum())
        passed = [
            (ngettext("{count:,} line above the table", "{count:,} lines above the table", above), above),
            (
                ngettext(
                    "{count:,} further row of headings or units",
                    "{count:,} further rows of headings or units",
                    units + repeats,
                ),
                units + repeats,
            ),
            (ngettext("{count:,} row of totals", "{count:,} rows of totals", totals), totals),
            (ngettext("{count:,} line under the table", "{count:,} lines under the table", notes), notes),
        ]
        self.notes = [_("{rows} passed over").format(rows=text.format(count=count)) for text, count in passed if count]
        self.notes += [] if header else [_("no row of headings")]

    def named(self, choice: Columns) -> list[Column]:
        return [self._named(name) for name in listed(choice)]

    def _named(self, choice: str) -> Column:
        """By heading; else by number, so that a column headed 2 is found as such."""
        tests: list[Callable[[Column], bool]] = [
            lambda column: column.reference == choice,
            lambda column: column.heading == tidy(choice),
            lambda column: str(column.index + 1) == choice.strip(),
            lambda column: column.heading.casefold() == choice.strip().casefold(),
            lambda column: bool(column.key) and column.key == headings.key(choice),
            lambda column: headings.key(choice) in filter(None, map(headings.key, column.aliases)),
        ]
        for test in tests:
            found = [column for column in self.columns if test(column)]
            if len(found) > 1:
                text = _("Several columns are called “{name}”. Choose one by its number: {known}.")
                raise InputError(
                    text.format(name=shorten(choice), known=", ".join(str(c.index + 1) for c in found[:20]))
                )
            if found:
                return found[0]
        text = _("There is no column “{name}”. The columns are: {known}.")
        raise InputError(text.format(name=shorten(choice), known=listing(self.columns)))

    def _set(self, frame: pl.DataFrame, lines: NDArray[Any]) -> None:
        self._all = [Column(self._table, index, self._names[index], raw, lines) for index, raw in enumerate(frame)]
        self._table.columns, self.lines = self._all, lines
        if any(column.key in headings.PARTS[0][0] for column in self._all):
            for column in self._all:
                column.key = headings.BESIDE_YEAR.get(column.key, column.key)
        self.columns = [column for column in self._all if column.heading or column.sample] or self._all[:1]

    def _rows_like(self, cells: list[str]) -> NDArray[np.bool_]:
        found = pl.repeat(True, len(self.lines), eager=True)
        for column, cell in zip(self._all, cells, strict=False):
            if not (found := found & ((column.raw == cell) | (column.raw == cell + " "))).any():
                break
        return found.to_numpy(writable=True)

    def _footer(self, frame: pl.DataFrame) -> tuple[int, int]:
        """How many of the last rows are notes, such as a source, and how many are totals."""
        first = max(1, frame.height - _MOST_FOOTER_ROWS)
        rows = [[(cell or "").strip() for cell in row] for row in frame.slice(first).rows()]
        typed = [column for column in self.columns[:300] if column.kind in ("numbers", "dates")]
        end, totals = len(rows), []
        for index in reversed(range(len(rows))):
            cells, line = rows[index], self.lines[first + index]
            label = next(filter(None, cells), "")
            values = [cells[column.index] for column in typed]
            summary = next(
                (sums for word, sums in _SUMMARIES.items() if re.fullmatch(rf"(?i)(?:{word}) ?[:：]?", label)), None
            )
            apart = (np.diff(self.lines[first - 1 : first + index + 1]) > 1).any() and line > self.lines[0] + 2
            alone = width_of(cells) == 1 and bool(re.search(r"[ :：]|^#", label))
            misplaced = any(map(is_text, values)) and (not any(map(is_value, values)) or (apart and is_text(cells[0])))
            if not cells[0] and index == len(rows) - 1 > 1 and rows[index - 1][0] and typed[:1] == self._all[:1]:
                summary = summary or np.sum  # Under the times it may have no label.
            if summary and any(map(is_value, values)):
                totals.append((summary, cells))
            elif not is_text(label) or not (
                (misplaced and (apart or (is_text(values[0]) and typed[0].index == 0 < len(self.columns) - 1)))
                or (alone and (apart or len(self.columns) > 1) and (self._all[0].raw == label).sum() == 1)
            ):
                break
            end = index
        if not all(any(_sums_up(column, first + end, *total) for column in typed) for total in totals):
            return 0, 0
        return len(rows) - end - len(totals), len(totals)


def listing(columns: list[Column], most: int = 20) -> str:
    names = [shorten(column.heading, 30) or str(column.index + 1) for column in columns]
    return ", ".join(names if len(names) <= most else [*names[: most - 1], "…", names[-1]])


def _heading(cell: str) -> str:
    return unguarded(cell) or tidy(cell)


def _sums_up(column: Column, count: int, summary: Callable[[NDArray[Any]], Any], cells: list[str]) -> bool:
    """To the digits shown, allowing for the rounding of what it sums."""
    values, cell = column.values[:count], cells[column.index]
    with suppress(InputError, ValueError):
        decimals = re.search(r"[.,](\d+)\D*$", cell)
        unit = 10.0 ** -len(decimals[1]) if decimals else 1.0
        slack = unit * (0.5 + (0 if column.whole or summary is not np.sum else count**0.5))
        found = summary(values[~np.isnan(values)]) if not np.isnan(values).all() else np.nan
        return bool(np.isclose(cell_number(cell, column.mark), found, 1e-9, slack))
    return False
