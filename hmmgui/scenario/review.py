"""Whether a document's numbers make a model, said in terms of its states and rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hmmgui.core import FAMILIES
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.grid import Grid, TableName
from hmmgui.text.numerals import format_number

if TYPE_CHECKING:
    from hmmgui.scenario.document import Scenario

EXACT = 1e-12
UNNOTICEABLE = 1e-6  # Single-precision output is off by this much.
MOST_ROUNDING = 0.045  # However long the row, a larger gap is likelier a slip.


@dataclass(frozen=True)
class Finding:
    """About one row. The start distribution counts as row 0 of its table; `end` belongs to the transition row."""

    message: str
    table: TableName
    row: int
    total: float | None = None  # Where the sum is what is off.
    transposed: bool = False  # The columns sum to 1.


@dataclass(frozen=True)
class Review:
    problems: tuple[Finding, ...]  # No model can be made while there are any.
    notices: tuple[Finding, ...]  # Rows that are scaled, being off by their printed rounding.
    divisors: dict[TableName, NDArray[np.float64]]

    def scaled(self, table: TableName, grid: Grid) -> NDArray[np.float64]:
        divisor = self.divisors.get("transition" if table == "end" else table)
        return grid.values if divisor is None else grid.values / divisor[:, None]


def review(scenario: "Scenario") -> Review:
    if not scenario.states:
        return Review((Finding(_("The model has no states yet."), "start", 0),), (), {})
    problems: list[Finding] = []
    notices: list[Finding] = []
    divisors = {}
    for table, grids in _distributions(scenario):
        problems += _out_of_range(scenario, table, grids)
        totals = np.sum([grid.row_sums for grid in grids], axis=0)
        gaps = np.maximum(totals - 1, 0) if scenario.partial else np.abs(totals - 1)
        if (gaps > EXACT).any():
            divisors[table] = np.where(gaps > EXACT, totals, 1)
        off = np.flatnonzero(gaps > UNNOTICEABLE).tolist()
        transposed = bool(off) and table != "start" and len(grids) == 1 and _columns_sum_to_one(grids[0])
        for row in off:
            total = float(totals[row])
            words = {"row": _row_name(scenario, table, row), "total": format_number(total, 7)}
            if _only_rounded(grids, row, total):
                text = _("{row} sum to {total}, which looks like rounding, so they are scaled to sum to 1.")
                notices.append(Finding(text.format(**words), table, row, total))
            elif transposed:
                text = _("{row} sum to {total}, but the columns sum to 1. Transpose the matrix: each state has a row.")
                problems.append(Finding(text.format(**words), table, row, total, transposed=True))
            else:
                problems.append(Finding(_("{row} sum to {total}, not 1.").format(**words), table, row, total))
    if scenario.family == "categorical" and not scenario.symbols:
        problems.append(Finding(_("The model has no symbols yet."), "emission", 0))
    if scenario.numeric:
        problems += _bad_parameters(scenario)
    if scenario.start_before and scenario.end is not None:
        text = _("A start before the first observation cannot be combined with an end state.")
        problems.append(Finding(text, "start", 0))
    return Review(tuple(problems), tuple(notices), divisors)


def _distributions(scenario: "Scenario") -> Iterator[tuple[TableName, list[Grid]]]:
    """Grids whose rows, side by side, must sum to 1."""
    start = scenario.start
    yield "start", [Grid(start.values.T, {(0, row): text for (row, _column), text in start.typed.items()})]
    yield "transition", [grid for grid in (scenario.transition, scenario.end) if grid is not None]
    if scenario.emission is not None and scenario.symbols:
        yield "emission", [scenario.emission]


def _row_name(scenario: "Scenario", table: TableName, row: int) -> str:
    if table == "start":
        return _("The start probabilities")
    if table == "emission":
        return _("The emissions of “{state}”").format(state=scenario.states[row])
    if scenario.end is None:
        return _("The transitions from “{state}”").format(state=scenario.states[row])
    return _("The transitions from “{state}” and its end probability").format(state=scenario.states[row])


def _out_of_range(scenario: "Scenario", table: TableName, grids: Sequence[Grid]) -> Iterator[Finding]:
    columns = scenario.symbols if table == "emission" else scenario.states
    for grid, names in zip(grids, (columns, [_("end")]), strict=False):
        for row in np.flatnonzero(grid.values.min(axis=1) < 0).tolist():
            column = int(grid.values[row].argmin())
            message = _("{row} include {value} for “{column}”, but a probability lies between 0 and 1.").format(
                row=_row_name(scenario, table, row), value=grid.label(row, column), column=names[column]
            )
            yield Finding(message, table, row)


def _columns_sum_to_one(grid: Grid) -> bool:
    columns = Grid(grid.values.T)
    return all(
        abs(total - 1) <= UNNOTICEABLE or _only_rounded([columns], index, total)
        for index, total in enumerate(columns.row_sums.tolist())
    )


def _only_rounded(grids: Sequence[Grid], row: int, total: float) -> bool:
    """Whether some row that sums to 1 prints as this one, to its decimal places or its significant digits."""
    if not abs(total - 1) <= MOST_ROUNDING:
        return False
    printed = [
        Decimal(f"{value:.15g}").normalize()
        for grid in grids
        for column, value in enumerate(grid.values[row].tolist())
        if value and "/" not in grid.typed.get((row, column), "")
    ]
    digits = max((len(number.as_tuple().digits) for number in printed), default=0)
    places = max((-int(number.as_tuple().exponent) for number in printed), default=0)
    # Nobody rounds to one place: 0.2, 0.6, 0.3 is a slip.
    slack = sum(0.5 * 10.0 ** -max(2, min(places, digits - 1 - number.adjusted())) for number in printed)
    return abs(total - 1) <= slack + EXACT


def _bad_parameters(scenario: "Scenario") -> Iterator[Finding]:
    """Each family knows its own ranges; asking it a row at a time finds the state."""
    assert scenario.family is not None and scenario.emission is not None
    family, values = FAMILIES[scenario.family], scenario.emission.values
    try:
        family.from_table(values)
    except InputError:
        for row, state in enumerate(scenario.states):
            try:
                family.from_table(values[: row + 1])
            except InputError as error:
                yield Finding(_("{place}: {problem}").format(place=f"“{state}”", problem=error), "emission", row)
                return
