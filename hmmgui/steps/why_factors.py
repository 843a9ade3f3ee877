"""The factors of one path's probability, and the parameters that they come from."""

from hmmgui.core.arrays import Indices
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.steps.formula import Span
from hmmgui.steps.writer import Writer


def move_cell(path: Indices, time: int) -> Cell:
    """The parameter by which a path enters this step; one past its last step, the one by which it stops."""
    if time == 0:
        return Cell("start", int(path[0]))
    if time == len(path):
        return Cell("end", int(path[-1]))
    return Cell("transition", int(path[time - 1]), int(path[time]))


def move_factor(scenario: Scenario, path: Indices, time: int, writer: Writer, *, accent: bool = False) -> Span:
    cell = move_cell(path, time)
    name = parameter_name(scenario, cell)
    if time == 0 and scenario.start_before:  # The first state's probability is then in no table.
        return writer.probability(scenario.model.dynamics.log_start[cell.row], name=name)
    return writer.parameter(scenario, cell, accent=accent, name=name)


def parameter_name(scenario: Scenario, cell: Cell) -> str:
    state = scenario.states[cell.row]
    if cell.table == "start":
        return _("P(start at {state})").format(state=state)
    if cell.table == "end":
        return _("P(stop after {state})").format(state=state)
    if cell.table == "transition":
        return f"P({state} → {scenario.states[cell.column]})"
    return f"P({scenario.symbols[cell.column]} | {state})"
