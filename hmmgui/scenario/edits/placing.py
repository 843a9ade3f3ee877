"""Moving and stretching one state's distribution."""

import numpy as np

from hmmgui.core import Emission
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.values import is_locked, set_entries
from hmmgui.scenario.grid import Cell
from hmmgui.scenario.variables import Part


def emission_of(scenario: Scenario, part: Part, states: list[int]) -> Emission:
    """One variable's in these states, though the rest of the model be unfinished. Raises InputError if it is too."""
    values = scenario.review.scaled("emission", scenario.grids["emission"])
    return part.form.emission(values[np.ix_(states, part.columns)])


def place(scenario: Scenario, part: Part, state: int, index: int, location: float, scale: float) -> Scenario:
    """`index` counts the variable's own columns of the observations. Locked parameters stay."""
    before = emission_of(scenario, part, [state])
    locations, scales = (each.copy() for each in before.location_scale())
    locations[0, index], scales[0, index] = location, scale
    after = before.placed(locations, scales).table[0]
    moved = np.flatnonzero(~np.isclose(after, before.table[0], rtol=1e-11, atol=0)).tolist()
    entries = {Cell("emission", state, part.columns[column]): float(f"{after[column]:.12g}") for column in moved}
    free = {cell: value for cell, value in entries.items() if not is_locked(scenario, cell)}
    if entries and not free:
        raise InputError(_("This value is locked. Unlock it, or type a new one."))
    placed = set_entries(scenario, free)
    emission_of(placed, part, [state])  # Some parameters may have moved where the locked ones do not allow.
    return placed
