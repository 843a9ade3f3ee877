"""The rows of delimited text or of a workbook's sheet, each with its line number."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import TYPE_CHECKING
from unicodedata import normalize

from hmmgui import limits
from hmmgui.data.cells import looks_numeric
from hmmgui.data.source import at_line, lines
from hmmgui.errors import InputError
from hmmgui.i18n import N_, _
from hmmgui.text.numerals import exact_text, shorten

if TYPE_CHECKING:
    from _csv import Reader

    from python_calamine import CalamineSheet

Row = tuple[int, list[str]]

CELLS = limits.Limit(100_000_000, N_("cells in the table"))
NO_DELIMITER = "\0"
_MOST_SPARE_LINES = 1000  # Titles, notes and blank lines. Within this margin the rows themselves are counted.
_DELIMITERS = "\t;,|，"
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+−]?\d[\d.\s]*(?:,\d+(?:[eE][-+]?\d+)?)?\s*")
_EXTENT = re.compile(rb'<dimension ref="([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})"')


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
    if numbered and not grouped and _share_alike(body, " ") >= 0.7:
        return " "
    return best if filled and best in filled[0] and shares[best] else NO_DELIMITER


def text_rows(text: str, delimiter: str) -> Iterator[Row]:
    if (count := text.count("\n")) > limits.OBSERVATIONS.most + _MOST_SPARE_LINES:
        limits.OBSERVATIONS.check(count)
    # In a list of words, a quotation mark is a word like any other.
    quoted = not (delimiter == "\t" and ('\n"\t' in text or '\t"\t' in text))
    reader = _reader((line.strip(" ") + "\n" for line in lines(text)), delimiter, quoted=quoted)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise at_line(line, _("A quotation mark is out of place or never closed, or a cell is too long.")) from error


def _reader(text: Iterable[str], delimiter: str, *, quoted: bool = True) -> "Reader":
    return csv.reader(text, delimiter=delimiter, quotechar='"' if quoted else None, skipinitialspace=True, strict=True)


def _share_alike(body: list[str], delimiter: str) -> float:
    widths: Counter[int] = Counter()
    for line in body:
        width = line.count(delimiter) + 1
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


class Workbook:
    """xlsx, xls or ods. `sheets` has those that are visible and hold anything."""

    def __init__(self, content: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        with _refusing_damage():
            _check_unpacked_size(content)
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = [about.name for about in book.sheets_metadata if (about.typ, about.visible) == shown]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            self.sheets = {sheet.name: sheet for sheet in sheets if sheet.height}
        if not self.sheets:
            raise InputError(_("The file is empty."))

    def choose(self, choice: str | None) -> str:
        """Unless told, the only sheet that holds more than a few notes."""
        names = list(self.sheets)
        known = shorten(", ".join(names), 200)
        if choice is None:
            tables = [name for name in names if _holds_data(self.sheets[name])] or names
            if len(tables) > 1:
                raise InputError(_("Several sheets hold data: {known}. Choose one (--sheet).").format(known=known))
            return tables[0]
        for spellings in (names, [name.strip().casefold() for name in names], [str(n + 1) for n in range(len(names))]):
            for wanted in (choice, choice.strip().casefold()):
                if wanted in spellings:
                    return names[spellings.index(wanted)]
        text = _("There is no sheet “{name}” with data. The sheets are: {known}.")
        raise InputError(text.format(name=shorten(choice), known=known))

    def rows(self, name: str) -> Iterator[Row]:
        with _refusing_damage():
            rows: Iterable[Iterable[object]] = self.sheets[name].iter_rows(preserve_errors=True)
            for number, cells in enumerate(rows, 1):
                yield number, [_cell_text(cell) for cell in cells]


def _holds_data(sheet: "CalamineSheet") -> bool:
    numbers = sum(looks_numeric(_cell_text(cell)) for row in sheet.to_python(nrows=20) for cell in row[:100])
    return sheet.height > 10 or numbers > 2


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = exact_text(cell)
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.125 is not in doubt here.
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return normalize("NFC", str(getattr(cell, "value", cell)))  # An error, such as #DIV/0!, has a value.


@contextmanager
def _refusing_damage() -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(_("This is not a workbook, or it is damaged or locked by a password.")) from error


def _check_unpacked_size(content: bytes) -> None:
    """A sheet is unpacked whole, with room for every cell between its corners."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.FILE_BYTES.check(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as member:
                    if extent := _EXTENT.search(member.read(4096)):
                        width = _column_number(extent[3]) - _column_number(extent[1]) + 1
                        CELLS.check(width * (int(extent[4]) - int(extent[2]) + 1))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
