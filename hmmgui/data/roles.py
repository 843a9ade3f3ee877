"""Which of a table's columns holds the observations, the true states, the sequence and the time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from hmmgui.data import headings
from hmmgui.data.cells import holds_numbers, is_missing
from hmmgui.data.options import NO_COLUMN, ReadOptions
from hmmgui.data.sheet import Column
from hmmgui.data.times import is_date
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.series import Alphabet
from hmmgui.text.numerals import shorten


@dataclass(frozen=True)
class Roles:
    candidates: Sequence[Column]  # For the observations: one, unless the table leaves it open.
    state: Column | None
    sequence: Column | None
    time: Column | None

    @property
    def observation(self) -> Column:
        if not self.candidates:
            raise InputError(_("No column is left for the observations."))
        if len(self.candidates) > 1:
            text = _("Several columns could hold the observations: {known}. Choose one (--column).")
            raise InputError(text.format(known=_listed(self.candidates)))
        return self.candidates[0]


def assign_roles(columns: Sequence[Column], options: ReadOptions, scenario: Scenario | None) -> Roles:
    choices = (options.column, options.state_column, options.sequence_column, options.time_column)
    observation, state, sequence, time = (_named(columns, choice) if choice else None for choice in choices)
    free = [column for column in columns if column not in (observation, state, sequence, time) and any(column.sample)]

    def take(choice: str | None, *tests: Callable[[Column], bool]) -> Column | None:
        """The first free column to pass a test, as long as one stays for the observations."""
        found = next((column for test in tests for column in free if test(column)), None)
        if choice == NO_COLUMN or found is None or (observation is None and len(free) == 1):
            return None
        free.remove(found)
        return found

    sampled = tuple(column.heading for column in columns) == headings.SAMPLED  # Each sequence may be one step long.
    sequence = sequence or take(options.sequence_column, _groups_rows, lambda column: sampled and column.index == 0)
    time = time or take(options.time_column, _holds_dates, _is_named_time, _counts_rows)
    if scenario is None or scenario.family is not None or observation:
        state = state or take(
            options.state_column,
            lambda column: column.key in headings.TRUE_STATES,
            lambda column: column.key in headings.STATES,
            lambda column: scenario is not None and _holds_states(column, scenario),
        )
    if time and (options.time_column is None) and _is_split_date(time, free):
        time = None
    candidates = [observation] if observation else _likeliest(free, scenario)
    if not observation:  # A column that begins empty is still the one that was meant.
        empty = [column for column in columns if not any(column.sample) and column not in (state, sequence, time)]
        only_times = all(_counts_rows(column) or _holds_dates(column) for column in candidates)
        candidates = [column for column in empty if only_times or column.key in headings.OBSERVATIONS] or candidates
    return Roles(candidates, state, sequence, time)


def _named(columns: Sequence[Column], choice: str) -> Column:
    """By heading; else by number, so that a column headed 2 is found as such."""
    tests: list[Callable[[Column], bool]] = [
        lambda column: column.reference == choice,
        lambda column: column.heading == choice.strip(),
        lambda column: str(column.index + 1) == choice.strip(),
        lambda column: column.heading.casefold() == choice.strip().casefold(),
        lambda column: bool(column.key) and column.key == headings.key(choice),
        lambda column: headings.key(choice) in filter(None, map(headings.key, column.aliases)),
    ]
    for test in tests:
        found = [column for column in columns if test(column)]
        if len(found) > 1:
            text = _("Several columns are called “{name}”. Choose one by its number: {known}.")
            raise InputError(text.format(name=shorten(choice), known=", ".join(str(c.index + 1) for c in found[:20])))
        if found:
            return found[0]
    text = _("There is no column “{name}”. The columns are: {known}.")
    raise InputError(text.format(name=shorten(choice), known=_listed(columns)))


def _likeliest(columns: list[Column], scenario: Scenario | None) -> list[Column]:
    """Each test narrows the choice, if any column passes it."""
    posteriors = [column for column in columns if column.heading.startswith("P(")]  # As in an exported decoding.
    tests: list[Callable[[Column], bool]] = [
        lambda column: scenario is not None and column.heading == scenario.quantity != "",
        lambda column: len(posteriors) < 2 or (column not in posteriors and column.key not in headings.STATES),
        lambda column: not _holds_dates(column) and not _counts_rows(column),
        lambda column: column.key not in headings.TIMES | headings.COUNTERS | headings.SEQUENCES,
        lambda column: scenario is not None and _suits(column, scenario),
        lambda column: len(set(column.sample) - {""}) > 1,
        lambda column: column.key in headings.OBSERVATIONS,
        lambda column: holds_numbers(column.sample),
        lambda column: not column.heading or holds_numbers(column.sample) or not _all_differ(column),
    ]
    for test in tests:
        columns = [column for column in columns if test(column)] or columns
    return columns


def _listed(columns: Sequence[Column]) -> str:
    return shorten(", ".join(column.heading or str(column.index + 1) for column in columns[:100]), 200)


def _all_differ(column: Column) -> bool:
    return len(set(column.sample)) == len(column.sample)


def _groups_rows(column: Column) -> bool:
    return column.key in headings.SEQUENCES and not _all_differ(column)


def _holds_dates(column: Column) -> bool:
    return sum(map(is_date, column.sample[:20])) * 2 > len(column.sample[:20])


def _is_named_time(column: Column) -> bool:
    if column.key in headings.COUNTERS:
        return _rises(column) or (_all_differ(column) and not holds_numbers(column.sample))
    return column.key in headings.TIMES


def _is_split_date(time: Column, others: list[Column]) -> bool:
    """A year beside a month is no axis by itself."""
    repeats = any(a == b for a, b in pairwise(time.sample))
    return repeats and not _holds_dates(time) and any(column.key in headings.COUNTERS for column in others)


def _whole_numbers(column: Column) -> list[int]:
    whole = all(cell.isdecimal() and len(cell) < 19 for cell in column.sample)
    return [int(cell) for cell in column.sample] if whole else []


def _rises(column: Column) -> bool:
    numbers = _whole_numbers(column)
    return bool(numbers) and all(a < b for a, b in pairwise(numbers))


def _counts_rows(column: Column) -> bool:
    steps = [b - a for a, b in pairwise(_whole_numbers(column))]
    if column.key in headings.OBSERVATIONS or len(set(steps)) != 1 or not steps[0]:
        return False
    return len(steps) >= 9 or (column.index == 0 and abs(steps[0]) == 1)


def _all_in(column: Column, alphabet: Alphabet) -> bool:
    names = [cell for cell in set(column.sample) if not is_missing(cell)]
    return bool(names) and all(alphabet.find(name) is not None for name in names)


def _holds_states(column: Column, scenario: Scenario) -> bool:
    return _all_in(column, scenario.state_alphabet) and not _suits(column, scenario)


def _suits(column: Column, scenario: Scenario) -> bool:
    if scenario.numeric or scenario.open_vocabulary:
        return holds_numbers(column.sample) == scenario.numeric
    return _all_in(column, scenario.alphabet)
