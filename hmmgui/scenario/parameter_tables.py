"""A model's numbers as tables with headings."""

from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.labels import emission_columns
from hmmgui.table import Entry, Table


def parameter_tables(scenario: Scenario) -> list[Table]:
    """The start, the transitions (with the end), and the emissions if there are any; each has a row a state."""

    def table(title: str, columns: list[str], *grids: Grid | None) -> Table:
        def row(index: int) -> list[Entry]:
            numbers = (value for grid in grids if grid is not None for value in grid.values[index].tolist())
            return [scenario.states[index], *numbers]

        return Table(title, [_("state"), *columns], len(scenario.states), row)

    end = [] if scenario.end is None else [_("end")]
    tables = [
        table(_("Start"), [_("start")], scenario.start),
        table(_("Transitions"), [*scenario.states, *end], scenario.transition, scenario.end),
    ]
    if scenario.emission is not None:
        tables.append(table(_("Emissions"), list(emission_columns(scenario)), scenario.emission))
    return tables
