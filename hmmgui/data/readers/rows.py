"""The rows of delimited text, each with its line number."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from hmmgui.data.readers.header import Row
from hmmgui.data.readers.source import at_line, lines
from hmmgui.i18n import _
from hmmgui.text.cells import looks_numeric

NO_DELIMITER = "\0"
_DELIMITERS = "\t;,|，"
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+−]?\d[\d.\s]*(?:,\d+(?:[eE][-+]?\d+)?)?\s*")


def find_delimiter(opening: list[str]) -> str:
    """The one that divides the most rows alike. The later rows count, since a title may stand above."""
    filled = [line.strip(" ") for line in opening if line.strip()]
    if filled and (declared := _DECLARED.fullmatch(filled[0])) and declared[1] in _DELIMITERS:
        return declared[1]
    body = filled[len(filled) // 3 :] or filled
    shares = {delimiter: _share_alike(body, delimiter) for delimiter in _DELIMITERS}
    best = max(shares, key=shares.__getitem__)
    if shares[","] == shares[best] == 1 and _has_comma_header(filled, best):
        return ","
    if best == "," and _is_one_column(filled):
        return NO_DELIMITER
    if shares[best] >= 0.5:
        return best
    numbered = sum(any(map(looks_numeric, line.split())) for line in body) * 2 > len(body)
    grouped = all(re.fullmatch(r"-?\d{1,3}(?: \d{3})*(?:[.,]\d+)?", line) for line in body) and " " not in filled[0]
    quoted = all(re.fullmatch(r'"[^"]*"(?: (?:"[^"]*"|\S+))+', line) for line in body)  # As R writes a table.
    if (numbered or quoted) and not grouped and _share_alike(body, " ") >= 0.7:
        return " "
    return best if filled and best in filled[0] and shares[best] else NO_DELIMITER


def text_rows(text: str, delimiter: str) -> Iterator[Row]:
    # In a list of words, a quotation mark is a word like any other.
    quoted = not (delimiter == "\t" and '"' in text and ('\n"\t' in text or '\t"\t' in text))
    reader = _reader((line.strip(" ") + "\n" for line in lines(text)), delimiter, quoted=quoted)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise at_line(line, _("A quotation mark is out of place or never closed, or a cell is too long.")) from error


def _reader(text: Iterable[str], delimiter: str, *, quoted: bool = True) -> Any:
    return csv.reader(text, delimiter=delimiter, quotechar='"' if quoted else None, skipinitialspace=True, strict=True)


def _share_alike(body: list[str], delimiter: str) -> float:
    widths: Counter[int] = Counter()
    for line in body:
        width = line.count(delimiter) + 1
        if '"' in line or delimiter == " ":
            with suppress(csv.Error):
                width = len(next(_reader([line], delimiter)))
        widths[width] += 1
    return max((count for width, count in widths.items() if width > 1), default=0) / max(1, len(body))


def _has_comma_header(filled: list[str], rival: str) -> bool:
    """Then the rival, though every later row has it, is only part of a cell, as in “rain;wind”."""
    return rival not in filled[0] and filled[0].count(",") > 1 and _share_alike(filled, ",") == 1


def _is_one_column(filled: list[str]) -> bool:
    """Numbers with a decimal comma under one heading, unless what is before the commas counts the rows."""
    first = next((index for index, line in enumerate(filled) if _DECIMAL_COMMA.fullmatch(line)), 0)
    body = [line for line in filled[first:] if "," in line]
    if not first or not body or "," in filled[first - 1] or not all(map(_DECIMAL_COMMA.fullmatch, body)):
        return False
    wholes = [line.partition(",")[0] for line in body]
    return not all(a.isdecimal() and len(a) < 20 and str(int(a) + 1) == b for a, b in pairwise(wholes))
