"""The rows of a workbook's sheets."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hmmgui import limits
from hmmgui.data.readers.header import Row
from hmmgui.data.readers.source import CELLS
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.text.cells import looks_numeric
from hmmgui.text.numerals import exact_text, shorten

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_EXTENT = re.compile(rb'<dimension ref="([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})"')


class Workbook:
    """xlsx, xls or ods. `sheets` has those that are visible and hold anything."""

    def __init__(self, content: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        with _refusing_damage():
            book = CalamineWorkbook.from_filelike(_unpacked(content) if content[:2] == b"PK" else io.BytesIO(content))
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = [about.name for about in book.sheets_metadata if (about.typ, about.visible) == shown]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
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

    def rows(self, name: str) -> list[Row]:
        """A cell that is merged down a column holds its value in every row."""
        sheet = self.sheets[name]
        with _refusing_damage():
            rows = [list(map(_cell_text, cells)) for cells in sheet.iter_rows(preserve_errors=True)]
        margin = (sheet.start or (0, 0))[1]
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            for cells in rows[top + 1 : bottom + 1] if left == right and 0 <= left - margin < sheet.width else ():
                cells[left - margin] = rows[top][left - margin]
        return list(enumerate(rows, 1))


def _holds_data(sheet: "CalamineSheet") -> bool:
    numbers = sum(looks_numeric(_cell_text(cell)) for row in sheet.to_python(nrows=20) for cell in row[:100])
    return sheet.height > 10 or numbers > 2


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = exact_text(cell)
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.125 is not in doubt here.
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(getattr(cell, "value", cell))  # An error, such as #DIV/0!, has a value.


@contextmanager
def _refusing_damage() -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(_("This is not a workbook, or it is damaged or locked by a password.")) from error


def _unpacked(content: bytes) -> io.BytesIO:
    """As a zip without compression. calamine refuses slips in a zip's headers that other programs make and allow."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(plain, "w") as copy:
        limits.FILE_BYTES.check(sum(member.file_size for member in archive.infolist()))
        for name in dict.fromkeys(archive.namelist()):
            member = archive.read(name)
            # A sheet has room for every cell between its corners.
            if name.startswith("xl/worksheets/") and (extent := _EXTENT.search(member, 0, 4096)):
                width = _column_number(extent[3]) - _column_number(extent[1]) + 1
                CELLS.check(width * (int(extent[4]) - int(extent[2]) + 1))
            copy.writestr(name, member)
    plain.seek(0)
    return plain


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
