"""The data set that a plan makes of a table's cells."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.data import headings
from hmmgui.data.dataset import Dataset, DataVariable, split
from hmmgui.data.options import KEEP_EXTREMES
from hmmgui.data.plan.ordering import by_sequence, direction
from hmmgui.data.plan.roles import Plan, Question
from hmmgui.data.readers.columns import Column
from hmmgui.data.readers.dates import LEAP_YEAR, date_readings, is_date
from hmmgui.data.readers.sheet import Sheet, listing
from hmmgui.data.readers.tagged import is_vocabulary
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.series import Alphabet
from hmmgui.text.cells import looks_numeric, tidy, unguarded
from hmmgui.text.numerals import exact_text, shorten

_SENTINEL = re.compile(r"(?:-|-?9+)99(?:\.9+)?|-[67]999|-32768|-?[\d.]+e\+?3\d")


def read_table(plan: Plan, scenario: Scenario | None, alphabets: list[Alphabet | None], missing: list[str]) -> Dataset:
    """`alphabets` has the symbols of each variable that is expected, or None for numbers. It may be empty."""
    sheet = plan.sheet
    notes: list[str] = []
    if plan.wide:
        columns, rows, names, times = _wide(sheet, plan, notes)
    else:
        columns, rows, names, times = plan.column, *_long(plan, notes)
    columns = _with_missing(plan, columns, missing, notes)
    states = None
    state_names: tuple[str, ...] = ()
    for column in plan.state_column:
        known = scenario.state_alphabet if scenario else None
        states, state_names, _merged = column.names(known, exact=plan.own or plan.column[0].key in headings.WORDS)
        notes.append(_("true states from “{name}”").format(name=shorten(column.name)))
    labels = [""] * len(names)
    for column in plan.by:
        labels = _classes(column, [slice(row, row + 1) for row in range(len(rows))] if plan.wide else rows, notes)
    parts = []
    for index, column in enumerate(columns):
        expected = alphabets[index : index + 1] if len(alphabets) == len(columns) else []
        values, variable, words = _variable(column, expected, plan.own, notes)
        sequences = tuple(
            Series(
                values[each],
                name,
                states[each] if states is not None and state_names else None,
                None if times is None else times[each],
                label=label,
            )
            for name, label, each in zip(names, labels, rows, strict=True)
        )
        parts.append(Dataset(sequences, (variable,), state_names, words=words).sorted())
    if unused := plan.unused:
        notes.append(_("not used: {columns}").format(columns=listing(unused, 6)))
    return replace(Dataset.joined(parts), notes=(*notes, *sheet.notes))


def _classes(column: Column, rows: list[Any], notes: list[str]) -> list[str]:
    """Each sequence's class, from any of its rows; "" where all are empty."""
    # A minus sign names a class here, and is no mark for a missing value.
    codes, names, _merged = column.names(Alphabet(("+", "-", "−")), exact=False)
    if not any(names):
        raise InputError(_("The column “{name}” is empty.").format(name=shorten(column.name)))
    limits.CLASSES.check(len(names))
    notes.append(_("classes from “{name}”").format(name=shorten(column.name)))
    named = np.array([*names, ""], object)
    return [named[codes[each].max(initial=-1)] for each in rows]


def _variable(
    column: Column, expected: list[Alphabet | None], own: bool, notes: list[str]
) -> tuple[NDArray[Any], DataVariable, bool]:
    alphabet = expected[0] if expected else None
    words = alphabet.open_vocabulary if alphabet else not expected and column.key in headings.WORDS
    if column.kind == "empty" and not (
        words or own or (alphabet and not set(alphabet.names).isdisjoint(column.coded[1]))
    ):
        raise InputError(_("The column “{name}” is empty.").format(name=shorten(column.name)))
    numeric = all(map(looks_numeric, filter(None, column.coded[1]))) if own and not expected else column.kind != "names"
    if column.kind == "dates" and column.sample[0][0].isalpha() and not column.all_differ:
        numeric = False  # Q1 and May are names too.
    name = "" if column.heading == headings.SAMPLED[1] else column.heading
    with naming(_("column “{name}”").format(name=shorten(column.heading or str(column.index + 1)))):
        if alphabet is None and (expected or (numeric and not words)):
            return column.numbers(), DataVariable(name), False
        codes, symbols, merged = column.names(alphabet, exact=own or words)
    if merged:
        notes.append(_("spellings joined: {names}").format(names=shorten(", ".join(merged))))
    return codes, DataVariable(name, symbols), words and is_vocabulary(len(symbols), len(codes))


def _with_missing(plan: Plan, columns: list[Column], missing: list[str], notes: list[str]) -> list[Column]:
    """With the cells emptied that are said to be missing."""
    marks = [mark.strip() for mark in missing if mark != KEEP_EXTREMES]
    numbers = pl.Series(marks, dtype=pl.String).cast(pl.Float64, strict=False).to_numpy()
    extremes = sorted({value for column in columns if not plan.own for value in _extremes(column)})
    plan.extremes = tuple(map(exact_text, extremes))
    if KEEP_EXTREMES not in missing and (doubtful := [exact_text(each) for each in extremes if each not in numbers]):
        text = _("{value} lies far from the rest. It may be missing (--missing {value}) or a number (--missing none).")
        raise Question(text.format(value=doubtful[0]), "missing", [])
    if not marks:
        return columns
    notes.append(_("taken as missing: {values}").format(values=shorten(", ".join(marks))))
    emptied = (c.raw.set(c.cells.is_in(marks) | pl.Series(np.isin(c.values, numbers)), "") for c in columns)
    return [Column(c.table, c.index, [c.heading], raw, c.lines) for c, raw in zip(columns, emptied, strict=True)]


def _extremes(column: Column) -> list[float]:
    """Instruments write −999 for no reading. It is suspect only far outside all the rest."""
    found = []
    for farthest, beyond in ((np.fmin, np.less), (np.fmax, np.greater)) if column.kind == "numbers" else ():
        values, marks = column.values, []
        while np.isfinite(end := float(farthest.reduce(values, initial=np.nan))) and _SENTINEL.fullmatch(
            exact_text(end)
        ):
            marks.append(end)
            values = values[beyond(end, values)]
        found += [mark for mark in marks if beyond(mark / 10, end) and beyond(mark, 0)]
    return found


def _long(plan: Plan, notes: list[str]) -> tuple[list[Any], list[str], NDArray[Any] | None]:
    """Each sequence's rows, its name, and every row's time."""
    groups = plan.groups()
    sizes = np.bincount(groups) if plan.sequence_column or plan.by else np.array([len(groups)])
    limits.SEQUENCES.check(int(np.count_nonzero(sizes)))
    rows: list[Any] = [slice(None, None, -1 if plan.order == "reversed" else 1)]
    firsts = np.zeros(1, int)
    if len(sizes) > 1 or plan.keys is not None:
        order = by_sequence(groups) if plan.keys is None else np.lexsort((plan.keys, groups))
        parts = split(order, sizes[sizes > 0].tolist())
        firsts = np.minimum.reduceat(order, np.cumsum(sizes[sizes > 0]) - sizes[sizes > 0])
        rows = [part[rows[0]] for part in parts]
    naming_columns = [column for column in plan.sequence_column if column not in plan.time_column]
    if plan.sequence_column and len(rows) > 1:
        notes.append(_("sequences by {columns}").format(columns=_quoted(naming_columns or plan.sequence_column)))
    orders = {
        "unknown": _("in the file’s order, as the times in {columns} cannot be read"),
        "kept": _("in the order of {columns}"),
        "reversed": _("turned round, oldest first by {columns}"),
        "sorted": _("sorted by {columns}"),
    }
    time = next(iter(plan.time_column), None)
    if time and not plan.own and (time.heading or time.kind == "dates" or plan.order != "kept"):
        notes.append(
            orders["unknown" if plan.order == "kept" and not time.legible else plan.order].format(
                columns=_quoted(plan.time_column)
            )
        )
    if plan.ties:
        notes.append(_("rows that repeat a time: {count:,}").format(count=plan.ties))
    return rows, _names(naming_columns, firsts), _times(plan.time_column[-1:] if plan.own else plan.time_column)


def _wide(sheet: Sheet, plan: Plan, notes: list[str]) -> tuple[list[Column], list[Any], list[str], NDArray[Any] | None]:
    """The steps' cells as one column, a row after another. A row ends at its last filled cell."""
    steps, height = plan.column, len(sheet.lines)
    limits.SEQUENCES.check(height)
    titles = [column.heading for column in steps]
    dated = all(is_date(title) or title.isdecimal() for title in titles)
    readings = date_readings(titles) if dated else {}
    orders = {  # With no year, they can only be turned round.
        tuple(
            np.argsort(times, kind="stable")
            if "y" in form
            else range(len(times))[:: direction(np.diff(times), LEAP_YEAR)]
        )
        for form, times in readings.items()
    }
    if len(orders) == 1:
        (by_date,) = orders
        steps, titles = [steps[index] for index in by_date], [titles[index] for index in by_date]
    order = np.arange(height * len(steps)).reshape(len(steps), height).T.ravel()
    cells = pl.concat([column.raw for column in steps]).gather(order)
    column = Column(steps[0].table, steps[0].index, [""], cells, np.repeat(sheet.lines, len(steps)))
    filled = (column.cells != "").to_numpy().reshape(height, len(steps))
    lengths = (filled * np.arange(1, len(steps) + 1)).max(axis=1).tolist()
    rows = [slice(row * len(steps), row * len(steps) + length) for row, length in enumerate(lengths)]
    text = _("a row for each sequence, from “{first}” to “{last}”")
    notes.append(text.format(first=shorten(steps[0].name), last=shorten(steps[-1].name)))
    times = np.tile(np.array(titles, object), height) if dated else None
    return [column], rows, _names(plan.sequence_column, np.arange(height)), times


def _names(columns: list[Column], rows: NDArray[Any]) -> list[str]:
    cells = [column.cells.replace("", None).forward_fill().fill_null("").gather(rows).to_list() for column in columns]
    return [" ".join(unguarded(cell) or tidy(cell) for cell in row) for row in zip(*cells, strict=True)] or [""] * len(
        rows
    )


def _times(columns: list[Column]) -> NDArray[Any] | None:
    """Numbers if they are, dates if they are written as ISO has them, and else text."""
    if len(columns) == 1 and (moments := columns[0].moments) is not None:
        return moments.astype({10: "M8[D]", 16: "M8[m]"}.get(len(columns[0].sample[0]), "M8[s]"))
    if len(columns) == 1:
        return (
            columns[0].values
            if columns[0].kind == "numbers" and not np.isnan(columns[0].values).all()
            else columns[0].raw.to_numpy()
        )
    separator = "-" if columns and columns[0].kind == "numbers" else " "
    return (
        pl.select(pl.concat_str([c.cells for c in columns], separator=separator)).to_series().to_numpy()
        if columns
        else None
    )


def _quoted(columns: list[Column]) -> str:
    return ", ".join(f"“{shorten(column.name)}”" for column in columns)
