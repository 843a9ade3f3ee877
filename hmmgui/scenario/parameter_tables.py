"""A model's numbers as tables with headings."""

from collections.abc import Container, Sequence

from hmmgui.core.arrays import Floats
from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.labels import emission_columns, part_columns, part_title
from hmmgui.scenario.variables import Part
from hmmgui.table import Entry, Table


def parameter_tables(scenario: Scenario) -> list[Table]:
    """The start, the transitions (with the end), and the emissions if there are any; each has a row a state."""
    tables = [
        _table(scenario, _("Start"), [_("start")], scenario.start.values),
        _table(scenario, _("Transitions"), scenario.targets, scenario.moves.values),
    ]
    if scenario.emission is not None:
        tables.append(
            _table(scenario, _("Emissions"), emission_columns(scenario), scenario.emission.values, scenario.silent)
        )
    return tables


def tables_by_variable(scenario: Scenario) -> list[Table]:
    """The same for reading, where each of several variables has a table of its own."""
    tables = parameter_tables(scenario)
    if len(scenario.variables) == 1:
        return tables
    return tables[:2] + [variable_table(scenario, part) for part in scenario.parts if part.columns]


def variable_table(scenario: Scenario, part: Part) -> Table:
    values = scenario.grids["emission"].values[:, part.columns.start : part.columns.stop]
    return _table(scenario, part_title(scenario, part), part_columns(scenario, part), values, scenario.silent)


def _table(scenario: Scenario, title: str, columns: Sequence[str], values: Floats, blank: Container[str] = ()) -> Table:
    def row(index: int) -> list[Entry]:
        state = scenario.states[index]
        return [state, *([None] * len(columns) if state in blank else values[index].tolist())]

    return Table(title, [_("state"), *columns], len(scenario.states), row)
