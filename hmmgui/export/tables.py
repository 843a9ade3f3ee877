"""A Table as text, in each format that people paste it into."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import chain, islice

from hmmgui.export.tex import font_preamble, needs_xelatex, tex_text
from hmmgui.i18n import _
from hmmgui.table import Entry, Table, entry_text, in_blocks
from hmmgui.text.cells import Name, guarded
from hmmgui.text.numerals import exact_text

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_ROWS_ON_A_PAGE = 40  # A longer tabular runs off the page, and a much longer one exhausts TeX's memory.


def to_csv(table: Table, delimiter: str = ",") -> str:
    return b"".join(csv_pieces(table, delimiter)).decode("utf-8-sig")


def to_tsv(table: Table) -> str:
    return to_csv(table, "\t")


def csv_pieces(table: Table, delimiter: str = ",") -> Iterator[bytes]:
    """With the byte-order mark, without which Excel misreads Chinese."""

    def lines(rows: Iterable[Sequence[Entry]]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
            map(_spreadsheet_cell, row) for row in rows
        )
        return text.getvalue().encode("utf-8", "replace")

    yield codecs.BOM_UTF8 + lines([table.header] if table.header else [])
    if columns := table.long_columns:
        from hmmgui.export.column_csv import csv_lines

        yield from in_blocks(
            lambda *rows: csv_lines(columns(*rows), delimiter, _spreadsheet_cell), table.length, len(table.header)
        )
    else:
        rows = iter(table)
        yield from iter(lambda: lines(islice(rows, 1000)), b"")


def to_markdown(table: Table, digits: int = 4) -> str:
    rows = [[_markdown(text) for text in row] for row in _texts(table, digits)]
    rows.insert(1, ["---"] * len(table.header))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def to_latex(table: Table, digits: int = 4) -> str:
    return with_preamble_note("\n\n".join(tabulars(table, digits)) + "\n")


def tabulars(table: Table, digits: int) -> list[str]:
    """One for each page."""
    header, *rows = (" & ".join(map(tex_text, row)) + r" \\" for row in _texts(table, digits))
    columns = "l" + "r" * (len(table.header) - 1)
    head = [rf"\begin{{tabular}}{{{columns}}}", header, r"\hline"]
    pages = (rows[first : first + _ROWS_ON_A_PAGE] for first in range(0, len(rows) or 1, _ROWS_ON_A_PAGE))
    return ["\n".join([*head, *page, r"\end{tabular}"]) for page in pages]


def with_preamble_note(tex: str) -> str:
    """For a piece of a document: a comment says what it needs, if anything."""
    if not (preamble := font_preamble(tex)):
        return tex
    note = _("Compile with {program}, with these lines in the preamble:")
    note = note.format(program="XeLaTeX" if needs_xelatex(tex) else "pdfLaTeX")
    return "".join(f"% {line}\n" for line in [note, *preamble]) + tex


def to_html(table: Table, digits: int = 4) -> str:
    header, *rows = (
        [escape(text).replace(" × 10", "&nbsp;×&nbsp;10") for text in row] for row in _texts(table, digits)
    )
    lines = [
        f"<tr><th>{'</th><th>'.join(header)}</th></tr>",
        *(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows),
    ]
    return '<table cellspacing="0" cellpadding="4">\n' + "\n".join(lines) + "\n</table>"


def _texts(table: Table, digits: int) -> Iterator[list[str]]:
    return ([entry_text(entry, digits) for entry in row] for row in chain([table.header], table))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.splitlines()))


def _spreadsheet_cell(entry: Entry) -> str:
    if not isinstance(entry, str):
        return "" if entry is None else str(entry) if type(entry) is int else exact_text(entry)
    if isinstance(entry, Name):
        return guarded(entry)
    # A spreadsheet would run these as formulas; the apostrophe is its own mark for text.
    runs = entry.lstrip().startswith(("=", "+", "-", "@")) and len(entry) > 1 and not _PLAIN_NUMBER.fullmatch(entry)
    return "'" + entry if runs else entry
