"""Whether a document's numbers make a model, said in terms of its states and rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgui.core.checks import MOST_ROUNDING
from hmmgui.core.topology import SilentLoop, silence_problem, silent_order
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.edits.reshaping import picked, transposed
from hmmgui.scenario.grid import Grid, TableName
from hmmgui.scenario.parameters import Parameters
from hmmgui.scenario.variables import Part
from hmmgui.text.numerals import format_number

EXACT = 1e-12
UNNOTICEABLE = 1e-6  # Single-precision output is off by this much.


@dataclass(frozen=True)
class Finding:
    """About one row. The start distribution counts as row 0 of its table; `end` belongs to the transition row."""

    message: str
    table: TableName
    row: int
    total: float | None = None  # Where the sum is what is off.
    transposed: bool = False  # The columns sum to 1.
    column: int = 0  # Of the emission table: the first that it is about, or −1 if there is none.


@dataclass(frozen=True)
class Review:
    problems: tuple[Finding, ...]  # No model can be made while there are any.
    notices: tuple[Finding, ...]  # Rows that are scaled, being off by their printed rounding.
    divisors: dict[TableName, NDArray[np.float64]]  # With one column, or one for each of the table's.

    def scaled(self, table: TableName, grid: Grid) -> NDArray[np.float64]:
        divisor = self.divisors.get("transition" if table == "end" else table)
        return grid.values if divisor is None else grid.values / divisor


class _Distributions(NamedTuple):
    """A grid whose rows must sum to 1."""

    table: TableName
    grid: Grid
    names: Sequence[str]  # Of its columns.
    first: int = 0  # The table's column at which they begin.


def review(scenario: Parameters) -> Review:
    if not scenario.states:
        return Review((Finding(_("The model has no states yet."), "start", 0),), (), {})
    problems: list[Finding] = []
    notices: list[Finding] = []
    divisors: dict[TableName, NDArray[np.float64]] = {}
    for each in _distributions(scenario):
        table, grid, names, first = each
        problems += _out_of_range(scenario, each)
        totals = grid.row_sums
        gaps = np.maximum(totals - 1, 0) if scenario.partial else np.abs(totals - 1)
        if table == "emission":
            gaps[list(scenario.silent_states)] = 0
        for row in np.flatnonzero(gaps > EXACT).tolist() if scenario.partial else ():
            if _passes_by_rounding(grid, row, float(totals[row])):
                gaps[row] = 0
        if (gaps > EXACT).any():
            divisor = np.where(gaps > EXACT, totals, 1)[:, None]
            if table == "emission" and scenario.numeric:
                whole = divisors.setdefault(table, np.ones(scenario.grids[table].values.shape))
                whole[:, first : first + len(names)] = divisor
            else:
                divisors[table] = divisor
        off = np.flatnonzero(gaps > UNNOTICEABLE).tolist()
        transposable = table == "emission" or (table == "transition" and len(names) == len(totals))
        flipped = bool(off) and transposable and _columns_sum_to_one(grid)
        for row in off:
            total = float(totals[row])
            words = {"row": _row_name(scenario, each, row), "total": format_number(total, 7)}
            if _only_rounded(grid, row, total):
                text = _("{row} sum to {total}, which looks like rounding, so they are scaled to sum to 1.")
                notices.append(Finding(text.format(**words), table, row, total, column=first))
            elif flipped:
                text = _("{row} sum to {total}, but the columns sum to 1. Transpose the matrix: each state has a row.")
                problems.append(Finding(text.format(**words), table, row, total, transposed=True, column=first))
            else:
                problems.append(
                    Finding(_("{row} sum to {total}, not 1.").format(**words), table, row, total, column=first)
                )
    for part in scenario.parts:
        if not part.form.symbolic:
            problems += _bad_parameters(scenario, part)
        elif not part.variable.symbols:
            text = _("The model has no symbols yet.")
            if scenario.variables[1:]:
                text = _("Variable {name} has no symbols yet.").format(name=_variable_label(part))
            problems.append(Finding(text, "emission", 0, column=-1))
    if scenario.start_before and scenario.end is not None:
        text = _("A start before the first observation cannot be combined with an end state.")
        problems.append(Finding(text, "start", 0))
    if scenario.silent:
        problems += _silent_problems(scenario)
    return Review(tuple(problems), tuple(notices), divisors)


def _silent_problems(scenario: Parameters) -> Iterator[Finding]:
    silent = scenario.silent_states
    if problem := silence_problem(len(silent), len(scenario.states), hidden=scenario.hidden):
        yield Finding(problem, "transition", silent[0])
    if scenario.start_before:
        text = _("A start before the first observation cannot be combined with silent states.")
        yield Finding(text, "start", 0)
    try:
        silent_order(scenario.transition.values, silent)
    except SilentLoop as loop:
        yield Finding(str(SilentLoop(loop.states, scenario.states)), "transition", loop.states[0])


def _distributions(scenario: Parameters) -> Iterator[_Distributions]:
    yield _Distributions("start", transposed(scenario.start), scenario.states)
    yield _Distributions("transition", scenario.moves, scenario.targets)
    for part in scenario.parts:
        for block in part.form.distributions:
            columns = part.columns[block.slice]
            if columns:
                grid = picked(scenario.grids["emission"], range(len(scenario.states)), columns)
                names = part.variable.symbols or [str(number + 1) for number in range(len(columns))]
                yield _Distributions("emission", grid, names, columns.start)


def _row_name(scenario: Parameters, distributions: _Distributions, row: int) -> str:
    if distributions.table == "start":
        return _("The start probabilities")
    if distributions.table == "emission":
        part = scenario.part_at(distributions.first)
        text = _("The emissions of “{state}”") if part.form.symbolic else _("The weights of “{state}”")
        return text.format(state=scenario.states[row]) + _variable_note(scenario, part)
    if scenario.end is None:
        return _("The transitions from “{state}”").format(state=scenario.states[row])
    return _("The transitions from “{state}” and its end probability").format(state=scenario.states[row])


def _variable_note(scenario: Parameters, part: Part) -> str:
    return f" ({part.variable.names[0] or part.number + 1})" if len(scenario.variables) > 1 else ""


def _variable_label(part: Part) -> str:
    return f"“{part.variable.names[0]}”" if part.variable.names[0] else str(part.number + 1)


def _out_of_range(scenario: Parameters, each: _Distributions) -> Iterator[Finding]:
    for row in np.flatnonzero(each.grid.values.min(axis=1) < 0).tolist():
        if each.table != "emission" or scenario.emits(row):
            column = int(each.grid.values[row].argmin())
            message = _("{row} include {value} for “{column}”, but a probability lies between 0 and 1.").format(
                row=_row_name(scenario, each, row), value=each.grid.label(row, column), column=each.names[column]
            )
            yield Finding(message, each.table, row, column=each.first)


def _columns_sum_to_one(grid: Grid) -> bool:
    columns = Grid(grid.values.T)
    return all(
        abs(total - 1) <= UNNOTICEABLE or _only_rounded(columns, index, total)
        for index, total in enumerate(columns.row_sums.tolist())
    )


def _passes_by_rounding(grid: Grid, row: int, total: float) -> bool:
    return bool(grid.values[row].max() <= 1) and (total - 1 <= UNNOTICEABLE or _only_rounded(grid, row, total))


def _only_rounded(grid: Grid, row: int, total: float) -> bool:
    """Whether some row that sums to 1 prints as this one, to its decimal places or its significant digits."""
    if not abs(total - 1) <= MOST_ROUNDING:
        return False
    printed = [
        Decimal(f"{value:.15g}").normalize()
        for column, value in enumerate(grid.values[row].tolist())
        if value and "/" not in grid.typed.get((row, column), "")
    ]
    digits = max((len(number.as_tuple().digits) for number in printed), default=0)
    places = max((-int(number.as_tuple().exponent) for number in printed), default=0)
    # Nobody rounds to one place: 0.2, 0.6, 0.3 is a slip.
    slack = sum(0.5 * 10.0 ** -max(2, min(places, digits - 1 - number.adjusted())) for number in printed)
    return abs(total - 1) <= slack + EXACT


def _bad_parameters(scenario: Parameters, part: Part) -> Iterator[Finding]:
    """Each family knows its own ranges; asking it a row at a time finds the state."""
    values = scenario.grids["emission"].values[:, part.columns].copy()
    if scenario.silent:
        values[list(scenario.silent_states)] = part.form.neutral(1).table
    for block in part.form.distributions:  # Their sums and ranges are reported above.
        values[:, block.slice] = block.neutral()
    try:
        part.form.emission(values)
    except InputError:
        for row, state in enumerate(scenario.states):
            try:
                part.form.emission(values[: row + 1])
            except InputError as error:
                place = f"“{state}”" + _variable_note(scenario, part)
                message = _("{place}: {problem}").format(place=place, problem=error)
                yield Finding(message, "emission", row, column=part.columns.start)
                return
