"""Which columns say what sequence a row is in."""

from itertools import combinations

import numpy as np

from hmmgui.data import headings
from hmmgui.data.plan import ordering
from hmmgui.data.plan.roles import Plan, Question, option_for
from hmmgui.data.plan.times import FEW_TIES, is_headed_time, is_year, names_times
from hmmgui.data.readers.columns import Column, in_order
from hmmgui.data.readers.sheet import listing
from hmmgui.i18n import _
from hmmgui.text.numerals import shorten


def find_headed_sequences(plan: Plan) -> None:
    """A second such column divides the first one's, as sessions do a subject's."""
    headed = [column for column in plan.spare if headings.SEQUENCES.fullmatch(column.key) and can_label(column)]
    for column in sorted(headed, key=lambda column: not ordering.in_blocks(plan.groups(column))):
        groups, finer = plan.groups(), plan.groups(column)
        divides = ordering.count(groups) < ordering.count(finer) <= len(finer) / 2 and ordering.in_blocks(finer, groups)
        if plan.spare and (not plan.sequence_column or divides):
            plan.sequence_column.append(column)


def find_sequences(plan: Plan, states: list[Column], time_chosen: bool) -> None:
    """The columns that explain why times repeat. Any other that labels sets of rows is in doubt."""
    able = [c for c in plan.spare if c.key not in headings.CALENDAR and c.kind != "dates" and can_label(c)]
    timed = bool(plan.time_column and plan.time_column[0].readings)
    if timed and able:
        explaining = _explaining(plan, able)
        if explaining and not time_chosen and _could_swap(explaining[-1], plan.time_column[0]):
            raise _which([explaining[-1], plan.time_column[0]])
        plan.sequence_column += explaining
    if plan.sequence_column:
        return
    if timed and is_headed_time(plan.time_column[0]):
        able = [column for column in able if _may_label(column, plan)]
    able = [c for c in able if c not in states and c.key not in headings.OBSERVATIONS | headings.REMARKS]
    plan.sequence_column = [column for column in able if is_identifier(column) and labels_series(column, 1)][:1]
    doubtful = (c for c in able if labels_series(c) or (timed and _names_things(c, plan) and len(c.coded[1]) > 1))
    for column in () if plan.sequence_column else doubtful:
        text = _(
            "“{name}” labels {count:,} sets of rows. They may be separate sequences "
            "(--sequence-column {option}) or one (--sequence-column '')."
        ).format(name=shorten(column.name), count=len(column.coded[1]), option=option_for(column))
        raise Question(text, "sequence_column", [column])


def is_identifier(column: Column) -> bool:
    return bool(
        headings.SEQUENCES.fullmatch(column.key) or headings.words(column.heading) & {"id", "identifier", "编号"}
    )


def _may_label(column: Column, plan: Plan) -> bool:
    """Beside a time. Names after it are things that change with it, unless they take turns."""
    if column.kind != "names" or _names_things(column, plan):
        return _names_things(column, plan)
    return column.index < plan.time_column[0].index or not ordering.in_blocks(column.coded[0])


def _names_things(column: Column, plan: Plan) -> bool:
    """As bird_id does, or a symbol beside prices, whose rows may be mixed in any way."""
    measured = any(each.kind == "numbers" and not each.whole for each in (*plan.column, *plan.unused))
    return measured and (is_identifier(column) or (column.key == "symbol" and plan.time_column[0].kind == "dates"))


def can_label(column: Column) -> bool:
    """Names or whole numbers, which repeat."""
    if column.kind == "numbers" and not column.whole:
        return False
    size, length = len(column.coded[1]), len(column.lines)
    return size < length and (length < 20 or size <= 0.9 * length)


def labels_series(column: Column, shortest: int = 3) -> bool:
    """Whether each of its values has a block of rows, or they take turns."""
    if not can_label(column):
        return False
    codes = ordering.labels([column], len(column.lines))
    size = ordering.count(codes)
    if not 1 < size <= len(codes) / shortest:
        return False
    listed = column.kind != "numbers" or in_order(np.diff(column.values[:size]))
    return ordering.in_blocks(codes) or bool(listed and (codes[size:] == codes[:-size]).all())


def _could_swap(label: Column, time: Column) -> bool:
    """Whether the time may be what tells the sequences apart, and the label their time."""
    if is_identifier(label) or is_headed_time(time) or headings.words(time.heading) & headings.TIMES:
        return False
    numbered = label.kind == "numbers" or names_times(label)
    return numbered and can_label(time) and not (names_times(time) or all(map(is_year, time.sample)))


def _which(columns: list[Column]) -> Question:
    text = _("Several columns could tell the sequences apart: {known}. Choose one (--sequence-column).")
    return Question(text.format(known=listing(columns)), "sequence_column", columns)


def _explaining(plan: Plan, able: list[Column]) -> list[Column]:
    """The column, or else the pair, with the fewest values within which the times neither repeat nor start again."""
    keys = ordering.time_keys(plan.time_column)[0]
    ties = ordering.repeats(keys, plan.groups())
    if not ties and in_order(
        ordering.differences(ordering.time_keys(plan.time_column, plan.groups())[0], plan.groups())
    ):
        return []
    # A measurement may tell the repeats apart by chance, but has far more values than any time has rows.
    most = 2 * np.unique(keys, return_counts=True)[1].max() * (ties > FEW_TIES * len(keys))
    for size in (1, 2) if plan.column or len(plan.unused) > plan.needed + 1 else (1,):
        found = []
        for columns in combinations(able if size == 1 else able[:8], size):
            codes, named = plan.groups(*columns), is_identifier(columns[0])
            count = ordering.count(codes)
            likely = count * 2 <= len(keys) + 1 and (count <= most or named or ordering.in_blocks(codes))
            if likely and (
                ordering.repeats(keys, codes) <= FEW_TIES * ties
                if ties
                else in_order(ordering.differences(keys, codes))
            ):
                found.append(((not named, columns[0].kind != "names", count), list(columns), codes))
        if found:
            merit, best, codes = min(found, key=lambda each: each[0])
            if rivals := [each[1][-1] for each in found if each[0] == merit and (each[2] != codes).any()]:
                raise _which(best + rivals)
            return best
    return []
