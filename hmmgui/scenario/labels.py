"""What parameters and variables are called, in every table, figure, formula and sentence."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from hmmgui.core import Emission
from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.grid import Cell
from hmmgui.scenario.variables import Part
from hmmgui.text.names import visible
from hmmgui.text.numerals import shorten

_LONGEST = 40
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def parameter_name(scenario: Scenario, cell: Cell) -> str:
    """Such as P(Rain → Sun), P(walk | Rain) or μ(Rain)."""
    state = shorten(scenario.states[cell.row], _LONGEST)
    if cell.table == "start":
        return _("P(start at {state})").format(state=state)
    if cell.table == "end":
        return _("P(stop after {state})").format(state=state)
    if cell.table == "transition":
        return f"P({state} → {shorten(scenario.states[cell.column], _LONGEST)})"
    part, name = scenario.part_at(cell.column), visible(column_symbol(scenario, cell.column), _LONGEST)
    if part.form.symbolic:
        return f"P({part_name(scenario, part)} = {name} | {state})" if scenario.numeric else f"P({name} | {state})"
    return f"{name}({', '.join([state, *_subjects(scenario, cell.column)])})"


def column_symbol(scenario: Scenario, column: int) -> str:
    """A column of the emission table as formulas write it: a symbol's name, or a letter such as μ."""
    return _column_text(scenario, column, short=True)


def component_number(scenario: Scenario, column: int) -> str:
    """That of the mixture's component which a column belongs to, from 1; else nothing."""
    block = scenario.form.block_at(column)
    component = column - block.columns.start if block.parameter.shape == "distribution" else block.component
    return "" if component is None else str(component + 1)


def column_heading(scenario: Scenario, column: int, *, with_variable: bool = True) -> str:
    """The same in words. Leave the variable out where the table is that variable's alone."""
    text = _column_text(scenario, column, short=False)
    if not with_variable and scenario.part_at(column).form.width == 1:
        return text
    subjects = ", ".join(_subjects(scenario, column))
    return _("{name}: {value}").format(name=subjects, value=text) if subjects else text


def emission_columns(scenario: Scenario) -> Sequence[str]:
    """The heading of every column of the emission table."""
    return _Headings(scenario, range(scenario.form.n_columns), True) if scenario.numeric else scenario.symbols


def part_columns(scenario: Scenario, part: Part) -> Sequence[str]:
    """The headings of one variable's own table."""
    return part.variable.symbols if part.form.symbolic else _Headings(scenario, part.columns, False)


def brief_heading(scenario: Scenario, column: int) -> str:
    """For a narrow column of one variable's table: μ or, numbering a multivariate one's names, Σ 1,2."""
    part, symbol = scenario.part_at(column), column_symbol(scenario, column)
    block = scenario.form.block_at(column)
    if block.parameter.shape not in ("vector", "symmetric"):
        return symbol
    return f"{symbol} {','.join(str(index - part.observed.start + 1) for index in block.variables_of(column))}"


def data_name(scenario: Scenario) -> str:
    """What a total log-likelihood is of: one sequence by name, a class, or all of them."""
    if scenario.is_class:
        return _("class “{name}”").format(name=shorten(scenario.title, 30))
    if len(scenario.sequences) == 1:
        return f"“{shorten(scenario.sequence_name(0), 30)}”"
    return _("all {count:,} sequences").format(count=len(scenario.sequences))


def described(family: type[Emission]) -> str:
    """As a menu offers it."""
    return _("{family}, for {data}").format(family=_(family.title), data=_(family.suits))


def variable_name(scenario: Scenario, index: int) -> str:
    """That of one column of the observations."""
    if name := scenario.variable_names[index]:
        return name
    if scenario.form.family.by_state and scenario.states:
        return scenario.states[index]
    return _("observation") if scenario.form.width == 1 else _("variable {number}").format(number=index + 1)


def part_name(scenario: Scenario, part: Part) -> str:
    names = (variable_name(scenario, index) for index in range(part.observed.start, part.observed.stop))
    return visible(", ".join(names), _LONGEST)


def part_title(scenario: Scenario, part: Part) -> str:
    """That of its table. A lone variable with no name goes by its family."""
    family = _(part.form.family.title)
    if part.form.family.by_state:
        return family
    if scenario.form.width == 1 and not part.variable.names[0]:
        return _("{family} emissions").format(family=family)
    return part_name(scenario, part) + ("" if part.form.symbolic else f"  ·  {family}")


def _column_text(scenario: Scenario, column: int, *, short: bool) -> str:
    part = scenario.part_at(column)
    if part.form.symbolic:
        return part.variable.symbols[column - part.columns.start]
    parameter, number = scenario.form.block_at(column).parameter, component_number(scenario, column)
    if not short:
        return f"{_(parameter.label)} {number}".rstrip()
    letter, power, _nothing = parameter.symbol.partition("²")
    return letter + number.translate(_SUBSCRIPT) + power


def _subjects(scenario: Scenario, column: int) -> list[str]:
    """The variables that a column is about, where there are several to tell apart."""
    if scenario.form.width == 1:
        return []
    indices = scenario.form.block_at(column).variables_of(column)
    return [visible(variable_name(scenario, index), _LONGEST) for index in indices[:2]] + ["…"] * (len(indices) > 2)


class _Headings(Sequence[str]):
    """Made when asked for: a covariance matrix can have thousands of columns."""

    def __init__(self, scenario: Scenario, columns: range, with_variable: bool) -> None:
        self._columns, self._heading = columns, partial(column_heading, scenario, with_variable=with_variable)

    def __len__(self) -> int:
        return len(self._columns)

    def __getitem__(self, index: Any) -> Any:
        columns = self._columns[index]
        return list(map(self._heading, columns)) if isinstance(index, slice) else self._heading(columns)
