"""Edits of one variable among several. Any edit of a document that has one variable can serve as one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import is_

import numpy as np

from hmmgui import limits
from hmmgui.core import MISSING
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.reshaping import picked
from hmmgui.scenario.grid import Grid
from hmmgui.text.numerals import shorten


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


def each_variable(scenario: Scenario) -> list[Scenario]:
    return [only_variable(scenario, number) for number in range(len(scenario.variables))]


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
    """In a sequence that the edit drops, the variable becomes missing; the others stay.

    Rivals with the same layout follow a change of symbols, as they do where there is one variable.
    """
    if len(scenario.variables) == 1:
        return edit(scenario)
    single = only_variable(scenario, number)
    numbered = tuple(replace(series, name=str(index)) for index, series in enumerate(single.sequences))
    alike = {k: only_variable(rival, number) for k, rival in enumerate(scenario.models) if _alike(rival, scenario)}
    after = edit(replace(single, sequences=numbered, models=tuple(alike.values())))
    kept = {series.name: series for series in after.sequences}
    sequences = [
        kept[s.name] if s.name in kept else replace(s, observations=after.form.unseen(len(s))) for s in numbered
    ]
    followed = dict(zip(alike, after.models, strict=False))
    models = (_with(rival, number, followed[k]) if k in followed else rival for k, rival in enumerate(scenario.models))
    if all(map(is_, sequences, numbered)):  # The observations need not be copied.
        edited = replace(_with(replace(scenario, sequences=()), number, after), sequences=scenario.sequences)
    else:
        edited = _with(scenario, number, replace(after, sequences=tuple(sequences)))
    return replace(edited, models=tuple(models))


def pick_variables(scenario: Scenario, numbers: Sequence[int]) -> Scenario:
    """With these of its variables, in this order. A rival that divides its observations otherwise cannot follow."""
    if list(numbers) == list(range(len(scenario.variables))):
        return scenario
    if not numbers:
        raise InputError(_("The last variable cannot be removed. For a visible chain, choose no emissions."))
    models = tuple(pick_variables(rival, numbers) for rival in scenario.models if _alike(rival, scenario))
    return replace(joined_variables(scenario, [only_variable(scenario, number) for number in numbers]), models=models)


def remove_variable(scenario: Scenario, number: int) -> Scenario:
    return pick_variables(scenario, [other for other in range(len(scenario.variables)) if other != number])


def move_variable(scenario: Scenario, number: int, to: int) -> Scenario:
    order = list(range(len(scenario.variables)))
    order.insert(max(0, to), order.pop(number))
    return pick_variables(scenario, order)


def rename_variable(scenario: Scenario, number: int, names: Sequence[str]) -> Scenario:
    """A name for each of its columns. Rivals that used the old names take the new."""
    old, variables = scenario.variables[number], list(scenario.variables)
    names = [" ".join(name.split()) for name in names]
    if not all(names):
        raise InputError(_("A name cannot be empty."))
    if len(names) != len(old.names):
        raise InputError(_("Give {count} names, with commas between them.").format(count=len(old.names)))
    variables[number] = replace(old, names=tuple(names))
    renamed = replace(scenario, variables=tuple(variables))
    for name in names:
        if renamed.variable_names.count(name) > 1:
            raise InputError(_("The name “{name}” is taken. Each name must differ.").format(name=shorten(name)))
    models = (
        rival.with_variable_names(renamed.variable_names) if rival.variable_names == scenario.variable_names else rival
        for rival in scenario.models
    )
    return replace(renamed, models=tuple(models))


def _with(scenario: Scenario, number: int, single: Scenario) -> Scenario:
    singles = each_variable(scenario)
    singles[number] = single
    return joined_variables(scenario, singles)


def _alike(one: Scenario, other: Scenario) -> bool:
    return [part.observed for part in one.parts] == [part.observed for part in other.parts]
