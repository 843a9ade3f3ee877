"""Which columns hold the time, and what order they give the rows."""

import re

import numpy as np

from hmmgui.data import headings
from hmmgui.data.options import ReadOptions
from hmmgui.data.plan import ordering
from hmmgui.data.plan.roles import Plan, Question, option_for
from hmmgui.data.readers.columns import Column, in_order
from hmmgui.data.readers.dates import DAY, YEAR
from hmmgui.data.readers.source import at_line
from hmmgui.i18n import _
from hmmgui.text.numerals import shorten

FEW_TIES = 0.05  # Of the rows.
# Claims to be the time, weakest first.
_NONE, _DOUBTFUL, _UNREADABLE, _COUNTER, _SHUFFLED, _DATES, _HEADED, _DATES_IN_ORDER = range(8)


def find_time(plan: Plan) -> None:
    """The column with the best claim, and any that tell its repeats apart, as months do a year's."""
    groups = plan.groups()
    claims = {column: _claim(column, groups) for column in plan.spare}
    ranked = sorted(claims, key=lambda column: (-claims[column], _is_clock(column), _part(column, 0.5)))
    if not ranked or claims[time := ranked[0]] == _NONE:
        return
    if claims[time] == _DOUBTFUL:
        text = _(
            "“{name}” is not in order. Either the rows are to be sorted by it (--time-column {option}), "
            "or it is no time (--time-column '')."
        )
        raise Question(text.format(name=shorten(time.name), option=option_for(time)), "time_column", [time])
    plan.time_column = [time]
    time.check_times()
    twins = [column for column in ranked[1:] if column.heading == time.heading != "" and claims[column] >= _DATES]
    if twins := [column for column in twins if (column.cells != time.cells).any()]:  # Tables side by side.
        text = _("Several columns could hold the times: {known}. Choose one (--time-column).")
        known = ", ".join(str(column.index + 1) for column in (time, *twins[:20]))
        raise Question(text.format(known=known), "time_column", [time, *twins])
    coarsest = _part(time, headings.DAY_PART if time.kind == "dates" else len(headings.PARTS))
    finer = sorted((column for column in ranked if _part(column, 0) > coarsest), key=lambda column: _part(column, 0))
    finer += [column for column in ranked if claims[column] >= _SHUFFLED or _is_clock(column)]
    for column in finer if time.readings else ():
        straddles = _part(column, 0) == headings.WEEK_PART and len(plan.time_column) > 1  # A week lies in two months.
        if column in plan.spare and column.readings and not straddles:
            ties = ordering.repeats(ordering.time_keys(plan.time_column)[0], groups)
            if ties and ordering.repeats(ordering.time_keys([*plan.time_column, column])[0], groups) < ties:
                plan.time_column.append(column)


def find_order(plan: Plan, options: ReadOptions) -> None:
    groups = plan.groups()
    for column in plan.time_column:
        column.check_times()
    if not (readings := ordering.time_keys(plan.time_column, groups) if plan.time_column else []):
        return
    time = plan.time_column[0]
    if len(readings) > 1:
        readings = [keys for keys in readings if in_order(ordering.differences(keys, groups))] or readings
    keys, name = readings[0], shorten(time.name)
    if any((np.lexsort((keys, groups)) != np.lexsort((other, groups))).any() for other in readings[1:]):
        text = _("The dates in “{name}” may have the day or the month first. Write them as 2024-01-31.")
        raise Question(text.format(name=name), "time_column", [time])
    changes = ordering.differences(keys, groups)
    plan.ties = ordering.repeats(keys, groups, changes)
    plan.order = "kept" if (changes >= 0).all() else "reversed" if (changes <= 0).all() else "sorted"
    if not time.legible and plan.order != "kept" and (options.time_column is None or plan.order == "sorted"):
        text = _(
            "The times in “{name}” cannot be read, and seem not to be oldest first. Write them as 2024-01-31, "
            "or take the rows as they stand (--time-column '')."
        )
        if plan.order == "reversed":
            text += " " + _("If they are newest first, turn them round (--time-column {option}).")
        raise Question(text.format(name=name, option=option_for(time)), "time_column", [time])
    if plan.order == "sorted" and plan.ties and time.kind == "dates":
        back = changes < 0  # Clocks are put back by an hour, early in the morning.
        if (
            (changes[back] > -3600) & (keys[ordering.next_rows(groups)[back]] % DAY <= 3 * 3600)
        ).all() and back.mean() < 0.2:
            plan.order = "kept"
            return
    plan.keys = keys if plan.order == "sorted" else None
    chosen = options.time_column is not None, options.sequence_column is not None
    doubt = plan.ties or (plan.order == "sorted" and ordering.starts_again(keys, groups))
    if doubt and not all(chosen) and (plan.order == "sorted" or not (any(chosen) or _are_events(plan, changes))):
        text = _(
            "The times in “{name}” repeat or start again. Choose the column that tells the sequences apart "
            "(--sequence-column), begin a sequence each time (--sequence-column {option} --time-column {option}), "
            "or take the rows as they stand (--time-column '')."
        ).format(name=name, option=option_for(time))
        line = time.lines[ordering.next_rows(groups)[np.argmax(changes * ordering.direction(changes) <= 0)]]
        raise Question(at_line(line, text), "time_column", [time])
    if plan.order == "sorted" and options.time_column is None and _may_wrap(plan.time_column, changes):
        text = _(
            "The times in “{name}” run in order but for some jumps, as a fiscal year or a 12-hour clock does. Sort the "
            "rows by them ({options}), or take the rows as they stand (--time-column '')."
        )
        sorting = " ".join(f"--time-column {option_for(column)}" for column in plan.time_column)
        raise Question(text.format(name=name, options=sorting), "time_column", plan.time_column)


def _may_wrap(columns: list[Column], changes: np.ndarray) -> bool:
    """Whether rows that are mostly in order may be wholly so, under a year or a day that begins elsewhere."""
    onward = changes * ordering.direction(changes)
    back, forward = -onward[onward < 0], onward[onward > 0]
    if len(back) > 0.3 * len(changes):
        return False
    if len(columns) > 1 and columns[0].kind != "dates":
        return bool(np.mean(forward < 1.2 * forward.min()) > 0.7)
    return columns[0].kind == "dates" and bool(((back >= DAY / 4) & (back < DAY / 2)).all())


def counts_rows(column: Column, groups: ordering.Codes) -> bool:
    """In even steps, perhaps starting again."""
    if column.kind != "numbers" or column.key in headings.OBSERVATIONS or len(values := column.values) < 2:
        return False
    if len(values) > 20 and not groups.any() and len(set(np.diff(values[:20]).round(6))) > 10:
        return False
    changes, rows = ordering.differences(values, groups), ordering.next_rows(groups)
    if not len(changes) or not changes[0]:
        return False
    even = np.isclose(changes, changes[0], 1e-6, 0)
    if not (even | ((values[rows] == values[0]) & (changes[0] == 1))).all() or even.mean() < 0.6:
        return False
    again = not even.all() or bool(groups.any())
    by_ones = abs(changes[0]) == 1 and (column.index == 0 or (again and values[0] in (0, 1) and even.sum() > 3))
    return bool(by_ones or even.sum() >= 9)


def is_year(text: str) -> bool:
    return bool(YEAR.fullmatch(text.removeprefix("X")))  # R puts X before a heading that is a number.


def is_headed_time(column: Column) -> bool:
    return column.kind == "dates" or column.key in headings.TIMES | headings.CALENDAR | headings.STEPS


def names_times(column: Column) -> bool:
    """Whether its cells are labels such as “2023 IV” or “week 3”."""
    few = column.sample[:20]
    stems = {re.sub(r"\d", "", headings.key(cell)) for cell in few}
    worded = bool(few) and not any(re.fullmatch(r"[-+]?[\d.,]+", cell) for cell in few)
    return worded and (all(map(YEAR.search, few)) or (len(stems) == 1 and stems <= headings.TIME_STEMS))


def _claim(column: Column, groups: ordering.Codes) -> int:
    words = headings.words(column.heading)
    since_1970 = column.kind == "numbers" and "time" in words and column.values[0] > 1e8
    named = column.key in headings.TIMES or _part(column, -1) == 0 or bool(words & headings.DATE_WORDS) or since_1970
    if not (named or is_headed_time(column)):
        return _unheaded_claim(column, groups)
    if not column.readings or not column.legible:
        labels = named or names_times(column) or (column.kind != "empty" and column.all_differ)
        return _DATES if column.kind == "dates" else _UNREADABLE if labels else _NONE
    readings = [ordering.differences(keys, groups) for keys in ordering.time_keys([column], groups)]
    if not (moves := np.count_nonzero(readings[0])):
        return _NONE if len(readings[0]) else _UNREADABLE
    share = max(np.count_nonzero(way) for changes in readings for way in (changes > 0, changes < 0)) / moves
    values, period = column.readings[0]
    if column.kind == "dates" and not period:
        return _DATES_IN_ORDER if share >= 0.75 else _DATES
    # A few measurements may fall in order by chance.
    whole = column.whole or values is not column.values or named
    if (share == 1 and (whole or moves > 5 or readings[0][0] > 0)) or (share >= 0.75 and moves > 20):
        return _HEADED
    if (
        _part(column, -1) == 0
        or (column.whole and _part(column, 0))
        or _is_grid(values, groups, 2 if column.whole else 10)
    ):
        return _HEADED if share >= 0.75 or _part(column, -1) == 0 else _SHUFFLED
    stacked = share >= 0.65 and ordering.repeats(values, groups) and whole
    return _HEADED if stacked and moves > 5 else _DOUBTFUL if named or column.kind == "dates" else _NONE


def _unheaded_claim(column: Column, groups: ordering.Codes) -> int:
    """Of a column whose heading is at most a hint: labels in order, a count of the rows, or numbers that only rise."""
    counted = column.key.removesuffix("s") in headings.COUNTED
    if (names_times(column) or (counted and column.kind == "names")) and column.readings:
        changes = ordering.differences(column.readings[0][0], groups)
        return _UNREADABLE if changes.all() and len(changes) and in_order(changes) else _NONE
    counts, hinted = counts_rows(column, groups), bool(headings.words(column.heading) & headings.TIMES)
    if not counts and not (column.kind == "numbers" and (hinted or column.key in headings.AGES)):
        return _NONE
    changes = ordering.differences(column.values, groups)
    if counts:
        since_1970 = changes[0] < -1 and re.fullmatch(r"1\d{9}(?:\d{3})*(?:\.\d+)?", column.sample[0])
        if changes[0] > 0 or counted or since_1970 or all(map(is_year, column.sample)):
            return _COUNTER
        return _DOUBTFUL if hinted or groups.any() else _NONE
    if len(changes) > 5 and (changes < 0).all():
        return _DOUBTFUL
    return _HEADED if hinted and len(changes) > 2 and (changes > 0).all() else _NONE


def _part(column: Column, otherwise: float) -> float:
    """Its place among year, quarter, month and so on."""
    return next((place for place, (names, _period) in enumerate(headings.PARTS) if column.key in names), otherwise)


def _is_clock(column: Column) -> bool:
    return column.kind == "dates" and bool(column.readings) and column.readings[0][1] == DAY


def _is_grid(values: np.ndarray, groups: ordering.Codes, fewest: int) -> bool:
    """Evenly spaced values in any order, each once in a sequence, or most as often as any."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    gaps = np.diff(distinct)
    even = len(distinct) >= fewest and np.isclose(gaps, gaps.min()).mean() >= 0.7
    return bool(even and (not ordering.repeats(values, groups) or (counts == counts.max()).mean() >= 0.7))


def _are_events(plan: Plan, changes: np.ndarray) -> bool:
    """Whether rows in order that share a time are surely steps of one sequence, not of several that take turns."""
    if plan.ties <= max(1, FEW_TIES * len(changes)) or any(column.key in headings.CALENDAR for column in plan.unused):
        return True
    runs = np.diff(np.flatnonzero(changes), prepend=-1, append=len(changes))
    labelled = not plan.sequence_column and any(column.kind == "names" for column in plan.spare)
    return (not labelled and (runs == np.bincount(runs).argmax()).mean() < 0.7) or (
        bool(plan.sequence_column) and runs.min() == 1
    )
