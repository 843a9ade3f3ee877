"""A plan for a table, role by role."""

import re
from collections.abc import Callable
from itertools import groupby

from hmmgui.data import headings
from hmmgui.data.options import ROLES, ReadOptions
from hmmgui.data.plan import ordering, sequences, times
from hmmgui.data.plan.roles import Plan, Question, option_for
from hmmgui.data.readers.columns import Column
from hmmgui.data.readers.dates import is_date
from hmmgui.data.readers.sheet import listing
from hmmgui.data.readers.source import at_line
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.series import Alphabet


def propose(plan: Plan, options: ReadOptions, scenario: Scenario | None, wanted: list[str]) -> None:
    """Fill in the plan, as far as any question. `wanted` has the heading of each column that a model observes."""
    sheet, plan.needed = plan.sheet, max(1, len(wanted))
    for role in ROLES:
        setattr(plan, role, sheet.named(getattr(options, role)))
    for option, columns in (("--state-column", plan.state_column), ("--by", plan.by)):
        if len(columns) > 1:
            raise InputError(_("{option} can be given only once.").format(option=option))
    if stray := set(plan.by) & {*plan.column, *plan.state_column}:
        raise InputError(_("“{name}” cannot be both the class and something else.").format(name=stray.pop().name))
    if len(set(plan.column)) < len(plan.column):
        raise InputError(_("The same column is chosen twice."))
    if options.wide is not None:
        _make_wide(plan, _span(plan, options.wide), options)
        return
    if _take_own(plan, options, wanted):
        return
    by_heading = {column.heading.casefold(): column for column in reversed(sheet.columns) if column.heading}
    named = [by_heading.get(name.casefold()) for name in wanted]
    if None not in named and set(plan.column) in (set(), set(named)):
        plan.column = list(filter(None, named))
    if options.by is None and scenario and scenario.models and plan.column:
        plan.by = _class_columns(plan, scenario)
    if options.sequence_column is None:
        sequences.find_headed_sequences(plan)
    run = [] if plan.column or plan.sequence_column or plan.needed > 1 else _numbered_run(plan.unused)
    if options.time_column is None:
        times.find_time(plan)
    if run and not any(map(times.is_headed_time, plan.time_column)) and not options.given & ({*ROLES} - {"by"}):
        title, stem = run[0].heading, re.sub(r"\d", "", run[0].key)
        if is_date(title) or times.is_year(title) or (stem in headings.TIME_STEMS and len(run) < len(sheet.columns)):
            plan.time_column = []
            _make_wide(plan, run, options)
            return
    if options.sequence_column is None:
        sequences.find_sequences(plan, _state_columns(plan, scenario), options.time_column is not None)
    if options.state_column is None and (scenario is None or scenario.hidden or plan.column):
        plan.state_column = _state_columns(plan, scenario)[:1]
    times.find_order(plan, options)
    plan.column = plan.column or _find_observed(plan, scenario, wanted, run)
    # A row with nothing but a missing observation would look like this.
    if len(sheet.gaps) and not (
        plan.time_column or plan.sequence_column or any(c.kind == "names" for c in plan.unused)
    ):
        problem = _("An empty line may or may not be a missing observation. Write NA there, or delete the line.")
        raise at_line(sheet.gaps[0], problem)


def _take_own(plan: Plan, options: ReadOptions, wanted: list[str]) -> bool:
    """The roles in a table that `sample` wrote, or in a decoding's exported steps."""
    columns = plan.sheet.columns
    names = [column.heading for column in columns]
    posteriors = [bool(re.fullmatch(r"P\(.*\)", name)) for name in names]
    if posteriors[-3:] == [True, False, False]:  # A track's positions come last.
        del posteriors[-2:]
    end = max((index for index, posterior in enumerate(posteriors) if not posterior), default=0) + 1
    if "t" in names[:2] and names.index("t") + 2 < end < len(names):
        step = names.index("t") + 1
        sequence, time, (*rest, state) = columns[:step], columns[step - 1 : step], columns[step:end]
        rest = rest[:-1] if state.key in headings.TRUE_STATES else rest
        time += [rest.pop(0)] if len(rest) > plan.needed and rest[0].key in ("time", "时间") else []
    elif len(names) > 2 and (names[0], names[-1]) == headings.SAMPLED[::2] and columns[0].whole:
        sequence, time, rest, state = columns[:1], [], columns[1:-1], columns[-1]
        several = len(rest) > 1 and (
            len(rest) == len(wanted) or not (wanted or any(map(times.is_headed_time, rest[:1])))
        )
        if tuple(names) != headings.SAMPLED and not several:
            return False
    else:
        return False
    plan.own = True
    if options.given & set(ROLES[1:]):
        return False
    plan.sequence_column, plan.time_column, plan.column = sequence, time, plan.column or rest
    plan.state_column = [] if state in plan.column else [state]
    return True


def _span(plan: Plan, choice: str) -> list[Column]:
    columns, problem = plan.sheet.columns, InputError(_("Give --wide two columns, as in FIRST:LAST."))
    for colon in re.finditer("(?<=.):(?=.)", choice):  # A heading may hold one too.
        try:
            first, last = map(columns.index, plan.sheet.named([choice[: colon.start()], choice[colon.end() :]]))
        except InputError as error:
            problem = error
        else:
            return columns[first : last + 1] if first <= last else columns[last : first + 1][::-1]
    raise problem


def _make_wide(plan: Plan, steps: list[Column], options: ReadOptions) -> None:
    plan.wide, plan.column = True, steps
    if options.sequence_column is None:
        naming = (c for c in plan.unused if sequences.is_identifier(c) or c.kind == "names")
        plan.sequence_column = [column for column in naming if column.all_differ][:1]


def _numbered_run(columns: list[Column]) -> list[Column]:
    """The most columns side by side that are headed like steps: y1, y2, y3, or dates."""

    def stem(column: Column) -> str | int:
        numbered = re.fullmatch(r"(\D*)\d+(\D*)", column.heading)
        return "" if is_date(column.heading) else "#".join(numbered.groups()) if numbered else column.index

    run = max((list(run) for _stem, run in groupby(columns, stem)), key=len, default=[])
    if run and stem(run[0]):
        run.sort(key=lambda column: int(re.sub(r"\D", "", column.heading)[:18] or 0))
    return run if len(run) > 2 else []


def _state_columns(plan: Plan, scenario: Scenario | None) -> list[Column]:
    tests: list[Callable[[Column], bool]] = [
        lambda column: column.key in headings.TRUE_STATES,
        lambda column: column.key in headings.STATES,
        lambda column: bool(scenario and _all_in(column, scenario.state_alphabet) and not _suits(column, scenario)),
    ]
    return [column for test in tests for column in plan.spare if test(column)]


def _class_columns(plan: Plan, scenario: Scenario) -> list[Column]:
    """The one column, if there is only one, whose values are just the names of the models."""
    titles = {model.title for model in (scenario, *scenario.models)}
    able = (column for column in plan.spare if set(column.sample) <= titles and not sequences.is_identifier(column))
    found = [column for column in able if set(column.coded[1]) == titles]
    return found if len(found) == 1 else []


def _find_observed(plan: Plan, scenario: Scenario | None, wanted: list[str], run: list[Column]) -> list[Column]:
    """Each test narrows the choice, if enough columns pass it."""
    sheet, columns, groups = plan.sheet, plan.unused, plan.groups()
    if len(wanted) > 1 and all(wanted) and sheet.headed:
        return sheet.named(wanted)
    tests: list[Callable[[Column], bool]] = [
        lambda column: bool(column.heading) or not sheet.headed or column.index > 0,  # Row names have no heading.
        lambda column: column.kind != "dates" and not times.counts_rows(column, groups),
        lambda column: column.key not in headings.CALENDAR | headings.REMARKS,
        lambda column: not (column.key in headings.ROW_LABELS and column.whole and column.all_differ),
        lambda column: (
            not (sequences.is_identifier(column) and (column.all_differ or sequences.labels_series(column, 1)))
        ),
        lambda column: column.kind != "empty",
        lambda column: scenario is not None and plan.needed == 1 and _suits(column, scenario),
        lambda column: (
            len(set(column.sample)) > 1
            if not groups.any()
            else bool(ordering.differences(column.coded[0], groups).any())
        ),
        lambda column: column.key in headings.OBSERVATIONS,
        lambda column: not sequences.labels_series(column),
        lambda column: column.kind != "names" or not column.heading or len(set(column.sample)) < len(column.sample),
    ]
    for test in tests:
        if len(columns) > plan.needed and len(passed := list(filter(test, columns))) >= plan.needed:
            columns = passed
    if not columns:
        raise InputError(_("No column is left for the observations."))
    if run and not plan.time_column and columns[0].key not in headings.OBSERVATIONS:
        columns = sorted({*columns, *run}, key=lambda column: column.index)
    if len(columns) <= plan.needed:
        return columns
    if plan.by and plan.sequence_column and not wanted and len(_numbered_run(columns)) == len(columns):
        return columns  # Numbered features, as c0, c1, c2; they are not steps, since a sequence has many rows.
    text = _("Several columns could hold the observations: {known}. Choose one or more (--column).")
    text = text.format(known=listing(columns))
    if steps := run or (columns if not sheet.headed and len(columns) > 2 else []):
        wide = _("If each row is a sequence, give its steps (--wide {first}:{last}).")
        text += " " + wide.format(first=option_for(steps[0]), last=option_for(steps[-1]))
    raise Question(text, "column", columns)


def _suits(column: Column, scenario: Scenario) -> bool:
    if scenario.numeric or scenario.open_vocabulary:
        return (column.kind == "numbers") == scenario.numeric
    return _all_in(column, scenario.alphabet)


def _all_in(column: Column, alphabet: Alphabet) -> bool:
    return bool(column.sample) and all(alphabet.find(name) is not None for name in set(column.sample))
