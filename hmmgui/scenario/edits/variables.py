"""Edits of one variable among several. Any edit of a document that has one variable can serve as one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hmmgui import limits
from hmmgui.core import MISSING
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.reshaping import picked
from hmmgui.scenario.grid import Grid


def only_variable(scenario: Scenario, number: int) -> Scenario:
    """The document as if this were its only variable."""
    if len(scenario.variables) == 1:
        return scenario
    part = scenario.parts[number]
    columns = (part.values(series.observations) for series in scenario.sequences)
    if part.form.symbolic:
        columns = (np.nan_to_num(column, nan=MISSING).astype(np.int32) for column in columns)
    return replace(
        scenario,
        variables=(part.variable,),
        emission=picked(scenario.grids["emission"], range(len(scenario.states)), part.columns),
        sequences=tuple(replace(s, observations=c) for s, c in zip(scenario.sequences, columns, strict=True)),
        models=(),
    )


def joined_variables(scenario: Scenario, singles: Sequence[Scenario]) -> Scenario:
    """The document with the variables of these, which have its states and its steps."""
    limits.VARIABLES.check(sum(single.form.width for single in singles))
    sequences = []
    for index, series in enumerate(scenario.sequences):
        columns = [single.sequences[index].observations for single in singles]
        floats = (c if s.numeric else np.where(c == MISSING, np.nan, c) for s, c in zip(singles, columns, strict=True))
        sequences.append(replace(series, observations=np.column_stack([*floats]) if singles[1:] else columns[0]))
    return replace(
        scenario,
        variables=tuple(variable for single in singles for variable in single.variables),
        emission=Grid.side_by_side([single.grids["emission"] for single in singles]),
        sequences=tuple(sequences),
    )


def edit_variable(scenario: Scenario, number: int, edit: Callable[[Scenario], Scenario]) -> Scenario:
    """In a sequence that the edit drops, the variable becomes missing; the others stay."""
    if len(scenario.variables) == 1:
        return edit(scenario)
    singles = [only_variable(scenario, each) for each in range(len(scenario.variables))]
    numbered = tuple(replace(series, name=str(index)) for index, series in enumerate(singles[number].sequences))
    after = edit(replace(singles[number], sequences=numbered))
    kept = {series.name: series for series in after.sequences}
    sequences = (kept.get(s.name, replace(s, observations=after.form.unseen(len(s)))) for s in numbered)
    singles[number] = replace(after, sequences=tuple(sequences))
    return joined_variables(scenario, singles)
