"""A data file as a data set: which reader it needs, and what that reader chose."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from hmmgui import limits
from hmmgui.data import fasta, headings, lists, prose, tagged
from hmmgui.data.cells import holds_numbers
from hmmgui.data.dataset import Dataset
from hmmgui.data.options import ReadOptions, Unit
from hmmgui.data.roles import Roles, assign_roles
from hmmgui.data.rows import NO_DELIMITER, Workbook, find_delimiter, text_rows
from hmmgui.data.sheet import Sheet
from hmmgui.data.source import Source, opening_lines
from hmmgui.data.tables import read_table
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.json_text import parse_json
from hmmgui.scenario.file.reading import from_data_tree

_LONGEST_NAME = 15  # A longer line with no spaces is a run of letters.


def read_dataset(
    path: str | PathLike[str], options: ReadOptions | None = None, scenario: Scenario | None = None
) -> Dataset:
    """Give the scenario that the data is meant for, if there is one: it settles what the file leaves open."""
    with naming(path):
        return Reader(Source.of_file(Path(path)), options or ReadOptions(), scenario).read()


class Reader:
    """Even where `read` refuses, the attributes say what it had found by then, so that a preview can offer choices."""

    def __init__(self, source: Source, options: ReadOptions, scenario: Scenario | None) -> None:
        self._source, self._options, self._scenario = source, options, scenario
        self.opening: list[str] = []
        self.sheet_names: list[str] = []
        self.sheet_name: str | None = None
        self.sheet: Sheet | None = None
        self.roles: Roles | None = None
        self.unit: Unit | None = None  # Only for plain text.

    def read(self) -> Dataset:
        dataset = self._read_workbook() if self._source.is_workbook else self._read_text()
        limits.OBSERVATIONS.check(dataset.length)
        limits.STATES.check(len(dataset.states))
        if dataset.missing == dataset.length:
            raise InputError(_("There are no observations in it."))
        return replace(dataset, sequences=tuple(filter(len, dataset.sequences)), title=self._source.title)

    def _read_workbook(self) -> Dataset:
        book = Workbook(self._source.content)
        self.sheet_names = list(book.sheets)
        self.sheet_name = book.choose(self._options.sheet)
        return self._read_sheet(Sheet(book.rows(self.sheet_name), self._options, self._scenario, usually_headed=True))

    def _read_sheet(self, sheet: Sheet) -> Dataset:
        self.sheet = sheet
        self.roles = assign_roles(sheet.columns, self._options, self._scenario)
        return read_table(sheet, self.roles, self._scenario)

    def _read_text(self) -> Dataset:
        text, suffix = self._source.text(self._options.encoding), self._source.suffix
        self.opening = opening = opening_lines(text)
        start = text[:1000].lstrip()
        if start.startswith("{") and (suffix == ".json" or start[1:].lstrip().startswith('"')):
            return Dataset.of(from_data_tree(parse_json(text), self._scenario))
        if (suffix.startswith(".conll") and not tagged.looks_vertical(opening)) or tagged.looks_like_conllu(opening):
            return tagged.read_conllu(text, self._options)
        if suffix in fasta.SUFFIXES or (not self._source.is_table and fasta.looks_like_fasta(opening)):
            return fasta.read_fasta(text, self._scenario)
        if self._options.unit is None:
            if not self._source.is_table and tagged.looks_slashed(opening):
                return tagged.read_slashed(text)
            if suffix != ".csv" and not self._asks_for_table and tagged.looks_vertical(opening):
                return tagged.read_vertical(text)
            if sheet := self._find_table(text):
                return self._read_sheet(sheet)
        return self._read_plain(text)

    @property
    def _asks_for_table(self) -> bool:
        return replace(self._options, encoding=None, unit=None, sheet=None) != ReadOptions()

    def _find_table(self, text: str) -> Sheet | None:
        """A table has a row for each time. Rows that are lists have a column for each."""
        declared = self._source.is_table
        if not self._asks_for_table and self._is_list(declared):
            return None
        delimiter = find_delimiter(self.opening)
        try:
            sheet = Sheet(text_rows(text, delimiter), self._options, self._scenario, usually_headed=declared)
        except InputError:
            if declared or self._asks_for_table:
                raise
            return None
        sample = sheet.columns[0].sample
        numeric = any(holds_numbers(column.sample) for column in sheet.columns)
        known = any(column.key in headings.KNOWN for column in sheet.columns)
        if self._asks_for_table or (sheet.headed and (declared or (known and len(sheet.columns) > 1))):
            return sheet
        if delimiter == NO_DELIMITER:
            return sheet if declared or self._one_a_line(sample, numeric) else None
        tall = len(sheet.columns) < len(sample) and sheet.widths.most_common(1)[0][1] >= 0.8 * len(sample)
        return sheet if (sheet.headed and numeric) or (tall and (declared or delimiter == "\t" or numeric)) else None

    def _is_list(self, declared: bool) -> bool:
        """In brackets, or on one line that is not a header with nothing under it."""
        filled = [line.strip() for line in self.opening if line.strip()]
        if len(filled) != 1:
            return not filled or (filled[0][0] == "[" and not declared)
        keys = [headings.key(cell) for cell in re.split("[,;\t]", filled[0][:1000]) if len(cell) > 1]
        return not declared or headings.KNOWN.isdisjoint(keys) or len(set(keys)) < len(keys)

    def _one_a_line(self, cells: list[str], numeric: bool) -> bool:
        """Whether each line is one observation, and not a list, a run or a sentence."""
        scenario, filled = self._scenario, [cell for cell in cells if cell]
        if scenario and not scenario.numeric and not scenario.open_vocabulary:
            return sum(scenario.alphabet.find(cell) is not None for cell in filled) * 2 > len(filled)
        if numeric:
            return sum(
                " " in cell or "," in cell or (cell.isdecimal() and len(cell) > _LONGEST_NAME) for cell in filled
            ) * 2 < len(filled)
        short = all(len(cell) <= _LONGEST_NAME and cell.count(" ") <= 1 and "," not in cell for cell in filled)
        return short and len(set(filled)) * 4 <= len(filled) * 3

    def _read_plain(self, text: str) -> Dataset:
        scenario, unit = self._scenario, self._options.unit
        self.unit = unit or "letter"
        if scenario and scenario.open_vocabulary:
            self.unit = unit or "word"
        elif scenario:
            letters = not scenario.numeric and all(
                len(name) == 1 or name in prose.SPACES for name in scenario.alphabet.names
            )
            spaced = letters and not set(prose.SPACES).isdisjoint(scenario.alphabet.names)
            if not (letters and (unit == "letter" or (spaced and unit is None))):
                self.unit = "letter" if letters else "word"
                return lists.read_for_model(text, scenario)
        elif listed := lists.read_list(text, self.opening, unit):
            self.unit = unit or ("letter" if listed.symbols and max(map(len, listed.symbols)) == 1 else "word")
            return listed
        elif self._source.is_table and unit is None:
            raise InputError(_("There is no table in it. To read it as running text, choose a unit (--unit)."))
        return (prose.read_letters if self.unit == "letter" else prose.read_words)(text, scenario)
