"""A model's numbers as tables with headings."""

from collections.abc import Sequence

from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.labels import emission_columns
from hmmgui.table import Entry, Table


def parameter_tables(scenario: Scenario) -> list[Table]:
    """The start, the transitions (with the end), and the emissions if there are any; each has a row a state."""

    def table(title: str, columns: Sequence[str], grid: Grid) -> Table:
        def row(index: int) -> list[Entry]:
            return [scenario.states[index], *grid.values[index].tolist()]

        return Table(title, [_("state"), *columns], len(scenario.states), row)

    tables = [
        table(_("Start"), [_("start")], scenario.start),
        table(_("Transitions"), scenario.targets, scenario.moves),
    ]
    if scenario.emission is not None:
        tables.append(table(_("Emissions"), emission_columns(scenario), scenario.emission))
    return tables
