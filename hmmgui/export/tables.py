"""A Table as text, in each format that people paste it into."""

import csv
import io
import re

from hmmgui.numerals import exact_text
from hmmgui.table import Entry, Table

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def to_csv(table: Table, delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    if table.header:
        writer.writerow(map(_spreadsheet_cell, table.header))
    writer.writerows(map(_spreadsheet_cell, row) for row in table)
    return text.getvalue()


def to_tsv(table: Table) -> str:
    return to_csv(table, "\t")


def _spreadsheet_cell(entry: Entry) -> str:
    if not isinstance(entry, str):
        return "" if entry is None else exact_text(entry)
    # A spreadsheet would run these as formulas; the apostrophe is its own mark for text.
    runs = entry.lstrip().startswith(("=", "+", "-", "@")) and len(entry) > 1 and not _PLAIN_NUMBER.fullmatch(entry)
    return "'" + entry if runs else entry
