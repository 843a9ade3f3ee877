"""Making states silent, and letting them emit again."""

from collections.abc import Collection
from dataclasses import replace

from hmmgui.core.topology import silence_problem
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.arrows import disconnect
from hmmgui.scenario.edits.values import set_entries
from hmmgui.scenario.grid import Cell


def set_silent(scenario: Scenario, states: Collection[int], silent: bool) -> Scenario:
    """A state keeps its emissions, unused, while it is silent. It loses its loop, which no silent state may have."""
    names = {scenario.states[state] for state in states}
    if not silent:
        return replace(scenario, silent=scenario.silent - names)
    if problem := silence_problem(len(scenario.silent | names), len(scenario.states), hidden=scenario.hidden):
        raise InputError(problem)
    if scenario.start_before:
        raise InputError(_("A start before the first observation cannot be combined with silent states."))
    for loop in loops_of(scenario, states):
        scenario = set_entries(disconnect(scenario, loop), {loop: 0})
    return replace(scenario, silent=scenario.silent | names)


def loops_of(scenario: Scenario, states: Collection[int]) -> list[Cell]:
    return [cell for state in states if scenario.value(cell := Cell("transition", state, state))]
