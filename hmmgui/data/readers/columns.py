"""One column of a table's cells, as numbers, names or times."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.data import headings
from hmmgui.data.dataset import Codebook, renumbered
from hmmgui.data.readers import dates
from hmmgui.data.readers.source import at_line
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.series import Alphabet
from hmmgui.text import cells as text
from hmmgui.text.numerals import shorten

Floats = NDArray[np.float64]
_SAMPLE = 400
_ISO = {10: "%Y-%m-%d", 16: "%Y-%m-%d %H:%M", 19: "%Y-%m-%d %H:%M:%S"}  # By length.
# Numbers that may be dates: 31012024 or 310124, 2024.1 and 01.2024.
_PACKED = (r"^(\d\d?)(\d\d)((?:19|20)\d\d)$", r"^(\d\d)(\d\d)(\d\d)$", r"^(\d{4})\.(\d\d?)$", r"^(\d\d?)\.(\d{4})$")


@dataclass
class Table:
    """What a column needs to know of its table, to tell whether 1.120 is a decimal."""

    mark: str | None = None  # The decimal mark, if it was chosen.
    semicolons: bool = False  # They divide the cells where a point may group thousands.
    columns: list["Column"] = field(default_factory=list)


class Column:
    def __init__(self, table: Table, index: int, names: list[str], raw: pl.Series, lines: NDArray[Any]) -> None:
        self.table, self.index, self.raw, self.lines = table, index, raw.fill_null(""), lines
        self.heading, *self.aliases = names  # The heading may be empty. Aliases are from a header's other rows.
        self.key = headings.key(self.heading)
        self.name = self.heading or _("Column {number}").format(number=index + 1)
        self.reference = f"#{index + 1}"  # How an option names it beyond doubt.

    @cached_property
    def cells(self) -> pl.Series:
        return self.raw.str.strip_chars()

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that are not missing, however many are."""
        for cells in (self.raw.head(_SAMPLE), self.raw):
            cells = cells.str.strip_chars()
            if len(found := cells.filter(~cells.is_in(list(text.MISSING_NAMES)))) * 2 > len(cells):
                break
        return found.head(_SAMPLE).to_list()

    @cached_property
    def kind(self) -> Literal["empty", "dates", "numbers", "names"]:
        few = self.sample[:20]
        if not few:
            return "empty"
        if sum(map(dates.is_date, few)) * 2 > len(few):
            return "dates"
        if all(map(dates.is_compact_date, self.sample)) and (len(few) > 5 or len(few[0]) > 6):
            return "dates"
        return "numbers" if text.holds_numbers(self.sample) else "names"

    @cached_property
    def coded(self) -> tuple[NDArray[np.int32], list[str]]:
        codes, cells = coded(self.raw)
        return (codes, cells) if cells == [cell.strip() for cell in cells] else coded(self.cells)

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        """A code for each name, however it is spelled; MISSING for an empty cell."""
        codes, cells = self.coded
        return renumbered(
            codes, Codebook(limits.OBSERVATIONS).encode(text.spelling_key(cell) or None for cell in cells)
        )

    @property
    def all_differ(self) -> bool:
        return len(set(self.sample)) == len(self.sample) and len(self.coded[1]) == len(self.lines)

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark, as this column shows it, or else the others."""
        if self.table.mark:
            return self.table.mark
        for column in (self, *self.table.columns[:50]):
            if (column is self or column.kind == "numbers") and (mark := text.shown_mark(column.sample)):
                return mark
        later = self.cells.filter(self.cells.str.contains(r"[.,](?:\d\d?|\d{4,})$")).head(10).to_list()
        return text.shown_mark(later) or (None if self.table.semicolons else text.likely_mark(self.sample))

    @cached_property
    def _parsed(self) -> tuple[Floats, InputError | None]:
        """polars reads the plain cells, and `cell_number` each distinct one of the rest."""
        plain = self.raw
        if self.mark != ".":
            plain = plain.set(plain.str.contains(".", literal=True), None).str.replace(",", (self.mark and ".") or ",")
        values = plain.cast(pl.Float64, strict=False).to_numpy() + 0.0  # Never −0.
        if not len(rows := np.flatnonzero(~np.isfinite(values))):
            return values, None
        codes, rest = coded(self.raw.gather(rows).str.strip_chars())
        numbers, problem = np.full(len(rest), np.nan), None
        for code, cell in enumerate(rest):
            try:
                numbers[code] = text.cell_number(text.unguarded(cell) or cell, self.mark)
            except InputError as error:
                doubt = self.mark is None and re.search(r"\d[.,]\d{3}\b", cell)
                advice = " " + _("Or say which mark is decimal (--decimal).") if doubt else ""
                problem = problem or at_line(self.lines[rows[np.argmax(codes == code)]], f"{error}{advice}")
                if self.kind != "numbers" or code > _SAMPLE:
                    break
        values[rows] = numbers[codes]
        return values, problem

    @property
    def values(self) -> Floats:
        """With NaN for whatever is not a number."""
        return self._parsed[0]

    @cached_property
    def whole(self) -> bool:
        return self.kind == "numbers" and not any(
            (np.floor(part) < part).any() for part in (self.values[:20], self.values)
        )

    def numbers(self) -> Floats:
        if problem := self._parsed[1]:
            raise problem
        return self.values

    def names(self, known: Alphabet | None, *, exact: bool) -> tuple[NDArray[np.int32], tuple[str, ...], list[str]]:
        """Codes, their names, and the spellings that were taken for another. Running words are never missing marks."""
        codes, cells = coded(self.raw)
        limits.SYMBOLS.check(len(cells) - len(text.MISSING_NAMES))
        own = known.names if known and not known.open_vocabulary else ()
        kept, tidied = set(own), [re.sub(r'^="(.*)"$', r"\1", text.tidy(cell)) for cell in cells]
        certain = [
            text.unguarded(name) or (cell if cell in kept else name if exact or name in kept else None)
            for cell, name in zip(cells, tidied, strict=True)
        ]
        ranked = sorted(zip(np.bincount(codes).tolist(), tidied, strict=True), key=_commonest_first)
        usual = [*own, *(name for _count, name in ranked if name not in text.MISSING_NAMES)] if not exact else []
        spellings = {text.spelling_key(name): name for name in reversed(usual)}
        names = [
            sure or (None if name in text.MISSING_NAMES else spellings[text.spelling_key(name)])
            for sure, name in zip(certain, tidied, strict=True)
        ]
        merged = [
            f"{was} → {now}"
            for was, now, sure in zip(tidied, names, certain, strict=True)
            if now and not sure and was != now
        ]
        book = Codebook()
        return renumbered(codes, book.encode(names)), book.names, merged

    @cached_property
    def moments(self) -> NDArray[np.datetime64] | None:
        """The quick way, where all are written alike, as 2024-01-31 or 2024-01-31 09:30:00."""
        first = self.sample[0] if self.sample else ""
        if not re.match(r"\d{4}-", first) or not (form := _ISO.get(len(first))):
            return None
        runs = self.raw.rle().struct.unnest() if self.sample[:5].count(first) == 5 else None  # As in a panel.
        cells = self.raw if runs is None else runs["value"]
        times = cells.str.to_datetime(form.replace(" ", first[10:11]), time_unit="ms", strict=False, cache=False)
        if times.has_nulls():
            return None
        return times.to_numpy() if runs is None else np.repeat(times.to_numpy(), runs["len"].to_numpy())

    @cached_property
    def readings(self) -> list[tuple[Floats, float]]:
        """As times: each way to read it, with the period after which it starts again, or 0. NaN is no time."""
        if self.legible or not re.search(r"\d", "".join(self.sample[:1])):
            return self._as_times
        ranks = dates.digit_ranks(self.coded[1])
        return [(np.array(ranks, float)[self.coded[0]], 0)] if ranks else []

    @property
    def legible(self) -> bool:
        """As times. If not, `readings` goes by the digits in its labels."""
        return self.kind == "dates" or bool(self._as_times)

    @cached_property
    def _as_times(self) -> list[tuple[Floats, float]]:
        period = next((period for names, period in headings.PARTS if self.key in names), 0)
        first = self.sample[0] if self.sample else ""
        if (
            self.kind != "dates"
            and (stem := re.fullmatch(r"(\D*)\d[\d.]*(\D*)", first))
            and any(map(str.isalpha, first))
        ):
            numbers = self.cells.str.strip_prefix(stem[1]).str.strip_suffix(stem[2]).cast(pl.Float64, strict=False)
            if not numbers.has_nulls():
                return [(numbers.to_numpy(), period)]  # Week 1, Week 2.
        if self.kind == "dates":
            iso = self.moments
            return date_and_clock_readings(self.cells) if iso is None else [(iso.view(np.int64) / 1000, 0)]
        if self.kind != "numbers" or all("/" in cell for cell in self.sample) or np.isnan(self.values).all():
            return []  # 01/25 is no fraction here.
        as_dates = []
        for packed in _PACKED:
            if all(re.match(packed, cell) for cell in self.sample):
                as_dates = date_and_clock_readings(self.cells.str.replace(packed, "${1}/${2}/${3}"))
        either = [*as_dates, (self.values, period)]
        ordered = (each for each in either if in_order(np.diff(each[0])))
        return (list(ordered) or as_dates) if as_dates else either

    def check_times(self) -> None:
        """Words among the times mark a row that is not data, such as a subtotal."""
        unread = self.kind == "numbers" and self._parsed[1] and not np.isnan(self.values).all()
        if (self.readings and not unread) or not self.legible:
            return
        codes, cells = self.coded
        is_time = dates.is_date if self.kind == "dates" else text.looks_numeric
        for code, cell in enumerate(cells):
            if not (is_time(cell) or text.lacks_number(cell) or dates.is_compact_date(cell)):
                problem = _("“{text}” stands among the times. Correct or delete the row.").format(text=shorten(cell))
                raise at_line(self.lines[np.argmax(codes == code)], problem)
        if self.kind == "numbers":
            self.numbers()
        raise InputError(_("The dates in “{name}” are not all written one way.").format(name=shorten(self.name)))


def coded(cells: pl.Series) -> tuple[NDArray[np.int32], list[str]]:
    """Each cell's place among the distinct ones, which are in the order in which they first come."""
    distinct = cells.unique(maintain_order=True)
    return cells.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32), distinct.to_list()


def in_order(changes: NDArray[Any]) -> bool:
    return bool((changes >= 0).all() or (changes <= 0).all())


def _commonest_first(counted: tuple[int, str]) -> tuple[int, int, bool]:
    return -counted[0], len(counted[1].encode()), counted[1].isupper()


def date_and_clock_readings(cells: pl.Series) -> list[tuple[Floats, float]]:
    """Seconds, in each way that they can be read, with the period after which they start again, or 0."""
    cells = cells.set(cells.is_in(list(text.MISSING_NAMES)), "")
    codes, days = coded(cells.str.replace(dates.CLOCK, "${7}").str.strip_chars())
    clock = _clock_seconds(cells)
    if not any(days):
        return [] if np.isnan(clock).all() else [(clock, dates.DAY)]
    readings = []
    for order, seconds in dates.date_readings(list(filter(None, days))).items():
        starts = np.insert(seconds * np.ones(1), days.index(""), np.nan) if "" in days else np.array(seconds)
        readings.append((starts[codes] + np.nan_to_num(clock), 0.0 if "y" in order else dates.LEAP_YEAR))
    return readings


def _clock_seconds(cells: pl.Series) -> Floats:
    half, hours, minutes, seconds, meridiem, zone = (pl.col(str(group)) for group in range(1, 7))
    hours, half = hours.cast(pl.Float64, strict=False), pl.coalesce(half, meridiem.str.to_lowercase())
    hours = pl.when(half.is_null()).then(hours).otherwise(hours % 12 + 12 * half.is_in(["p", "下午"]))
    offset = zone.str.replace(":", "").str.pad_end(5, "0").cast(pl.Float64, strict=False).fill_null(0)
    minutes = minutes.cast(pl.Float64, strict=False) - offset.sign() * (offset.abs() // 100 * 60 + offset.abs() % 100)
    total = hours * 3600 + minutes * 60 + seconds.str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    return cells.str.extract_groups(dates.CLOCK).struct.unnest().select(total).to_series().to_numpy()
