"""A model's numbers as tables with headings."""

from hmmgui.core import FAMILIES
from hmmgui.i18n import N_, _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.grid import Grid
from hmmgui.table import Entry, Table

_PARAMETER_NAMES = {"means": N_("mean"), "variances": N_("variance"), "rates": N_("rate")}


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


def emission_columns(scenario: Scenario) -> tuple[str, ...]:
    """The symbols, or the names of a numeric family's parameters."""
    if scenario.family is None or not scenario.numeric:
        return scenario.symbols
    return tuple(_(_PARAMETER_NAMES.get(key, key)) for key in FAMILIES[scenario.family].keys)
