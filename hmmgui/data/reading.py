"""A data file as a data set: which reader it needs, and what that reader chose."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hmmgui import limits
from hmmgui.data import headings
from hmmgui.data.attaching import for_classifier, with_rival_symbols
from hmmgui.data.dataset import Dataset
from hmmgui.data.options import ROLES, ReadOptions, Unit, listed
from hmmgui.data.readers import fasta, lists, prose, segmented, tagged
from hmmgui.data.readers.formats import refuse_other_formats
from hmmgui.data.readers.header import Row, Top, width_of
from hmmgui.data.readers.rows import NO_DELIMITER, find_delimiter, text_rows
from hmmgui.data.readers.source import Source, lines, opening_lines
from hmmgui.data.readers.workbooks import Workbook
from hmmgui.data.tracks import geographic_pair, is_projected
from hmmgui.data.transforms import GEOGRAPHIC, TRACK, TRACKS, transformed
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.json_text import parse_json
from hmmgui.scenario.file.reading import from_data_tree
from hmmgui.text.cells import holds_numbers

if TYPE_CHECKING:
    from hmmgui.data.plan.roles import Plan
    from hmmgui.data.readers.sheet import Body

_LONGEST_NAME = 15  # A longer line with no spaces is a run of letters.
_FOR_TABLES = {*ROLES, "header", "wide"}


def read_dataset(
    path: str | PathLike[str], options: ReadOptions | None = None, scenario: Scenario | None = None
) -> Dataset:
    """Give the scenario that the data is meant for, if there is one: it settles what the file leaves open."""
    with naming(path):
        return Reader(Source.of_file(Path(path)), options or ReadOptions(), scenario).read()


class Reader:
    """Even where `read` refuses, the attributes say what it had found by then, so that a preview can offer choices."""

    def __init__(self, source: Source, options: ReadOptions, scenario: Scenario | None) -> None:
        self._source, self._options, self._scenario = source, options, scenario and with_rival_symbols(scenario)
        self.opening: list[str] = []
        self.sheet_names: list[str] = []
        self.sheet_name: str | None = None
        self.plan: Plan | None = None
        self.unit: Unit | None = None  # Only for plain text, and for Chinese in CoNLL-U.
        self.headings: list[str] = []  # Of FASTA's records.
        self._keeps_blank_lines = False
        self._remembered = scenario.transform if scenario else None
        self.transform = options.transform or (self._remembered.name if self._remembered else None)

    @np.errstate(over="ignore", invalid="ignore")  # A model refuses such numbers in words.
    def read(self) -> Dataset:
        refuse_other_formats(self._source.content)
        dataset = self._read_workbook() if self._source.is_workbook else self._read_text()
        limits.OBSERVATIONS.check(dataset.length)
        limits.STATES.check(len(dataset.states))
        names = [variable.name for variable in dataset.variables]
        if self.transform == "track" and self._on_earth(names):
            self.transform = GEOGRAPHIC
        elif self.transform == "track" and geographic_pair(names) and self._scenario and is_projected(self._scenario):
            raise InputError(_("These are longitudes and latitudes, but the model was fitted to plane coordinates."))
        if self.transform not in (None, "none"):
            dataset = transformed(dataset, str(self.transform))
        if self._scenario:
            dataset = for_classifier(self._scenario, dataset)
        if dataset.missing == dataset.length * len(dataset.variables):
            raise InputError(_("There are no observations in it."))
        sequences = dataset.sequences if self._keeps_blank_lines else tuple(filter(len, dataset.sequences))
        if empty := len(dataset.sequences) - len(sequences):
            dataset = _noted(dataset, _("empty sequences passed over: {count:,}").format(count=empty))
        return replace(dataset, sequences=sequences, title=self._source.title)

    def _on_earth(self, names: list[str]) -> bool:
        """A model's new tracks are measured as its own were. Otherwise the headings decide."""
        if self._remembered and self._remembered.name in TRACKS and self.transform == "track":
            return self._remembered.name == GEOGRAPHIC
        return self.transform == GEOGRAPHIC or bool(geographic_pair(names))

    def _position_headings(self, names: list[str]) -> list[str]:
        """Those that the model knows, or else a longitude and a latitude. They are empty where they are to be found."""
        known = list(self._remembered.columns if self._remembered else ())
        if self._on_earth(names) and not (known and set(known) <= set(names)):
            known = geographic_pair(names) or known
        return known or ["", ""]

    def _allow(self, kind: str, *used: str) -> None:
        """No option is dropped in silence."""
        for name in sorted(
            self._options.given - {"transform", "sheet" if self._source.is_workbook else "encoding", *used}
        ):
            raise InputError(
                _("{option} does not apply to {kind}.").format(option="--" + name.replace("_", "-"), kind=kind)
            )

    def _read_workbook(self) -> Dataset:
        from hmmgui.data.readers.sheet import body_of_rows

        self._allow(_("a workbook"), "missing", *_FOR_TABLES)
        book = Workbook(self._source.content)
        self.sheet_names = list(book.sheets)
        self.sheet_name = book.choose(self._options.sheet)
        rows = book.rows(self.sheet_name)
        dataset = self._read_sheet(self._top(rows, usually_headed=True), partial(body_of_rows, rows))
        return _noted(dataset, _("sheet “{name}”").format(name=self.sheet_name)) if len(book.sheets) > 1 else dataset

    def _top(self, rows: Iterable[Row], *, usually_headed: bool) -> Top:
        return Top(rows, self._options, self._scenario, usually_headed)

    def _read_sheet(self, top: Top, read_body: Callable[[int, int], "Body"], delimiter: str = "") -> Dataset:
        from hmmgui.data.plan.propose import propose
        from hmmgui.data.plan.roles import Plan
        from hmmgui.data.readers.columns import Table
        from hmmgui.data.readers.sheet import Sheet
        from hmmgui.data.tables import read_table

        scenario, options = self._scenario, self._options
        sheet = Sheet(top, read_body, Table(options.decimal, semicolons=delimiter == ";"))
        if options.wide is not None:
            self._allow("--wide", "wide", "header", "sequence_column", "by", "missing", "decimal")
        wanted, alphabets = (list(scenario.variable_names), scenario.alphabets) if scenario else ([], [])
        if self.transform in TRACKS:
            names = [each.heading for each in sheet.columns]
            if options.transform is None and {each.name for each in TRACK} <= set(names):
                self.transform = None
            else:
                wanted, alphabets = self._position_headings(names), [None, None]
        self.plan = Plan(sheet)
        propose(self.plan, options, scenario, wanted)
        if self.plan.own:
            self.transform = options.transform
        return read_table(self.plan, scenario, alphabets, listed(options.missing))

    def _read_text(self) -> Dataset:
        source, options = self._source, self._options
        text, suffix = source.text(options.encoding), source.suffix
        if re.match(r"\s*\[1\] +[-\d\"]", text[:100]):  # R prints a vector with each line's first place.
            text = re.sub(r"\n *\[(?!1\])\d+\] | *\[1\] ", " ", text)
        self.opening = opening = opening_lines(text)
        start = text[:1000].lstrip()
        if start.startswith("{") and (suffix == ".json" or start[1:].lstrip().startswith('"')):
            self._allow("JSON", "by")
            self.transform = options.transform
            written = source.decoded(options.encoding or "UTF-8")  # Names in JSON are exact.
            return Dataset.of(from_data_tree(parse_json(text if "```" in written[:20] else written), self._scenario))
        if (suffix.startswith(".conll") and not tagged.looks_vertical(opening)) or tagged.looks_like_conllu(opening):
            self._allow("CoNLL-U", "column", "state_column", "unit")
            dataset = _noted(tagged.read_conllu(text, options), "CoNLL-U")
            if options.unit == "segment" or (self._for_segmenter and not options.unit):
                return self._as_corpus(segmented.of_tagged(dataset))
            self.unit = options.unit or ("word" if prose.has_han(text) else None)
            return dataset
        if options.unit == "segment" or (self._for_segmenter and not self._asks_for_table):
            return self._read_characters(text)
        if kind := fasta.format_of(opening, source):
            self._allow(kind, "by", *["unit"] * (options.unit == "letter"))
            dataset = fasta.read_records(text, kind, suffix, self._scenario)
            self.headings = [series.name for series in dataset.sequences]
            return fasta.with_classes(dataset, options.by) if options.by else dataset
        if options.unit is None:
            if not source.is_table and not self._asks_for_table and tagged.looks_slashed(opening):
                self._allow(_("tagged text"))
                return _noted(tagged.read_slashed(text), _("tagged text"))
            if suffix != ".csv" and not self._asks_for_table and tagged.looks_vertical(opening):
                self._allow(_("tagged text"))
                return _noted(tagged.read_vertical(text), _("tagged text"))
            delimiter = find_delimiter(opening)
            if delimiter == " " and source.is_table and re.match(r"\w+\n(?!\n)", start):  # One heading, one column.
                delimiter = NO_DELIMITER
            if top := self._find_table(text, delimiter):
                from hmmgui.data.readers.sheet import body_of_text

                self._allow(_("a table of text"), "missing", "decimal", *_FOR_TABLES)
                return self._read_sheet(top, partial(body_of_text, text, source.encoded(text), delimiter), delimiter)
        self._allow(_("running text"), "unit")
        return self._read_plain(text)

    @property
    def _for_segmenter(self) -> bool:
        return self._scenario is not None and self._scenario.alphabet.by_character

    def _read_characters(self, text: str) -> Dataset:
        """Spaces give the true words only in a corpus. In other text they are observed like any character."""
        self._allow(_("running text"), "unit")
        if tagged.looks_vertical(self.opening):
            with suppress(InputError):
                if segmented.is_segmented(dataset := replace(tagged.read_vertical(text), words=True)):
                    return self._as_corpus(dataset)
        if self._options.unit != "segment":
            self.unit, self._keeps_blank_lines = "letter", True
            return _noted(segmented.read_lines(lines(text)), _("a sequence for each line, by character"))
        if tagged.looks_slashed(self.opening) and " " in text:
            return self._as_corpus(segmented.of_tagged(tagged.read_slashed(text)))
        self.unit = "segment"
        return self._as_corpus(segmented.read_spaced(lines(text)))

    def _as_corpus(self, dataset: Dataset) -> Dataset:
        self.unit = "segment"
        return _noted(dataset, _("by character, with the words as the true states B, M, E and S"))

    @property
    def _asks_for_table(self) -> bool:
        return bool(self._options.given & _FOR_TABLES)

    def _find_table(self, text: str, delimiter: str) -> Top | None:
        """A table has a row for each time. Rows that are lists have a column for each."""
        declared = self._source.is_table
        if not self._asks_for_table and self._is_list(declared):
            return None
        try:
            top = self._top(text_rows(text, delimiter), usually_headed=declared)
        except InputError:
            if declared or self._asks_for_table:
                raise
            return None
        header, rows = top.header[:1], [cells for _line, cells in top.body]
        known = any(len(cells) > 1 and any(map(headings.is_known, cells)) for cells in header)
        if (
            self._asks_for_table
            or (header and (declared or known or (top.row_names and text.startswith('"'))))
            or (declared and not rows)
        ):
            return top
        if not rows:
            return None
        if delimiter == NO_DELIMITER:
            return top if declared or self._one_a_line([cells[0] for cells in rows]) else None
        ((width, count),) = Counter(map(width_of, rows)).most_common(1)
        tall = width < len(rows) and count >= 0.8 * len(rows)
        return top if (header and top.typed) or (tall and (declared or delimiter == "\t" or top.typed)) else None

    def _is_list(self, declared: bool) -> bool:
        """In brackets, or on one line that is not a header with nothing under it."""
        filled = [line.strip() for line in self.opening if line.strip()]
        if len(filled) != 1:
            return not filled or (bool(re.match(r"\[|\([^()]*\d[, ]", filled[0])) and not declared)
        cells = [cell for cell in re.split("[,;\t]", filled[0][:1000]) if len(cell) > 1]
        return not declared or not any(map(headings.is_known, cells)) or len(set(cells)) < len(cells)

    def _one_a_line(self, cells: list[str]) -> bool:
        """Whether each line is one observation, and not a list, a run or a sentence."""
        scenario, filled = self._scenario, [cell for cell in cells if cell]
        if scenario and not scenario.numeric and not scenario.open_vocabulary:
            return sum(scenario.alphabet.find(cell) is not None for cell in filled) * 2 > len(filled)
        if holds_numbers(filled):
            several = [re.search("[ ,]", cell) or (cell.isdecimal() and len(cell) > _LONGEST_NAME) for cell in filled]
            return sum(map(bool, several)) * 2 < len(filled)
        short = all(len(cell) <= _LONGEST_NAME and cell.count(" ") <= 1 and "," not in cell for cell in filled)
        return short and len(set(filled)) * 4 <= len(filled) * 3

    def _read_plain(self, text: str) -> Dataset:
        scenario, unit = self._scenario, self._options.unit
        self.unit = unit or "letter"
        if scenario and scenario.open_vocabulary:
            self.unit = unit or "word"
        elif scenario and self.transform in (None, "none"):
            names = () if scenario.numeric else scenario.alphabet.names
            letters = bool(names) and all(len(name) == 1 or name in prose.SPACES for name in names)
            spaced = letters and not set(prose.SPACES).isdisjoint(names)
            if not (letters and (unit == "letter" or (spaced and unit is None))):
                self.unit = "letter" if letters else "word"
                return lists.read_for_model(text, scenario)
        elif found := lists.read_list(text, self.opening, unit):
            self.unit = unit or ("letter" if found.symbols and max(map(len, found.symbols)) == 1 else "word")
            return found
        elif self._source.is_table and unit is None:
            raise InputError(_("There is no table in it. To read it as running text, choose a unit (--unit)."))
        if self.unit == "letter":
            return _noted(prose.read_letters(text, scenario), _("running text, by letter"))
        return _noted(prose.read_words(text, scenario), _("running text, by word"))


def _noted(dataset: Dataset, note: str) -> Dataset:
    return replace(dataset, notes=(*dataset.notes, note))
