"""Edits of what a document observes: a further variable, variables joined or parted, a family's options."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from hmmgui.core import FAMILIES, Emission, Form
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.families import locations_and_scales, placed_table, set_family
from hmmgui.scenario.edits.reshaping import picked, scaled
from hmmgui.scenario.edits.variables import each_variable, edit_variable, joined_variables, pick_variables
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.labels import variable_name
from hmmgui.scenario.variables import Variable


def add_variable(scenario: Scenario, family: str) -> Scenario:
    """It is missing at every step, so no result changes. Rivals get it too."""
    if not scenario.hidden:
        return set_family(scenario, family)
    if _stands_alone(scenario):
        raise InputError(_("An open vocabulary, or given likelihoods, must be the only variable."))
    variable = Variable.of_symbols()
    unseen = tuple(replace(series, observations=variable.form.unseen(len(series))) for series in scenario.sequences)
    empty = Grid(np.zeros((len(scenario.states), 0)))
    new = set_family(replace(scenario, variables=(variable,), emission=empty, sequences=unseen, models=()), family)
    models = (add_variable(rival, family) for rival in scenario.models if rival.hidden and not _stands_alone(rival))
    return replace(joined_variables(scenario, [*each_variable(scenario), new]), models=tuple(models))


def is_multivariate(family: type[Emission]) -> bool:
    return any(parameter.shape == "vector" for parameter in family.parameters)


def may_join(form: Form) -> bool:
    """Whether it observes numbers on a line, which a multivariate family can read."""
    return form.n_columns > 0 and not any(support.symbolic or support.circular for support in form.supports)


def join_variables(scenario: Scenario, numbers: Collection[int], family: str) -> Scenario:
    """One multivariate variable in the place of the first. Those that were apart start uncorrelated."""
    first, count = min(numbers), len(numbers)
    others = [number for number in range(len(scenario.variables)) if number not in numbers]
    if any(name for number in numbers for name in scenario.variables[number].names):  # A file names all, or none.
        scenario = scenario.with_variable_names(
            variable_name(scenario, index) if part.number in numbers else ""
            for part in scenario.parts
            for index in range(part.observed.start, part.observed.stop)
        )
    scenario = pick_variables(scenario, [*others[:first], *sorted(numbers), *others[first:]])
    singles = each_variable(scenario)
    members = singles[first : first + count]
    together = joined_variables(scenario, members)
    form = Form(FAMILIES[family], together.form.width)
    table = placed_table(form, *map(np.hstack, zip(*map(locations_and_scales, members), strict=True)))
    singles[first : first + count] = [_reformed(together, Variable(form, together.variable_names), table)]
    return joined_variables(scenario, singles)


def part_variable(scenario: Scenario, number: int) -> Scenario:
    """Each of its columns becomes a variable, with the same location and scale in every state."""
    singles = each_variable(scenario)
    whole = singles[number]
    forms = (Form(family) for family in FAMILIES.values() if not is_multivariate(family) and not family.children_key)
    form = next(form for form in forms if form.supports[0] == whole.form.supports[0])
    locations, scales = locations_and_scales(whole)
    singles[number : number + 1] = [
        replace(
            whole,
            variables=(Variable(form, (name,)),),
            emission=placed_table(form, locations[:, [index]], scales[:, [index]]),
            sequences=tuple(replace(series, observations=series.observations[:, index]) for series in whole.sequences),
        )
        for index, name in enumerate(whole.variable_names)
    ]
    return joined_variables(scenario, singles)


def set_optional(scenario: Scenario, number: int, key: str, on: bool) -> Scenario:
    """With or without a parameter that its family can do without."""

    def switched(single: Scenario) -> Scenario:
        form = replace(single.form, omitted=single.form.omitted - {key} if on else single.form.omitted | {key})
        table = Grid(form.neutral(1).table.repeat(len(single.states), axis=0))
        return _reformed(single, replace(single.variables[0], form=form), table)

    return edit_variable(scenario, number, switched)


def set_components(scenario: Scenario, number: int, count: int) -> Scenario:
    """The last components go, or further ones come beyond the last. The weights are scaled to sum to 1."""

    def resized(single: Scenario) -> Scenario:
        old, n = single.form, len(single.states)
        form = replace(old, size=count, children=old.children[:1] * count)
        last = _component(single, -1)
        locations, scales = locations_and_scales(last)
        beyond = (locations + 2 * scales * max(0, index + 1 - old.size) for index in range(count))
        grids = [Grid(np.full((n, count), 1 / old.size)), *(placed_table(last.form, each, scales) for each in beyond)]
        after = _reformed(single, replace(single.variables[0], form=form), Grid.side_by_side(grids))
        grid = after.grids["emission"]
        weights = scaled(picked(grid, range(n), range(count)), np.ones(n, bool))
        return replace(
            after, emission=Grid.side_by_side([weights, picked(grid, range(n), range(count, form.n_columns))])
        )

    return edit_variable(scenario, number, resized)


def component_families(form: Form) -> list[str]:
    """Those that a mixture's components can be given."""
    return [
        key
        for key, family in FAMILIES.items()
        if not (family.children_key or Form(family).symbolic) and is_multivariate(family) == (form.width > 1)
    ]


def set_component_family(scenario: Scenario, number: int, family: str) -> Scenario:
    """Each component keeps its weight, and as nearly as it can its location and scale."""

    def changed(single: Scenario) -> Scenario:
        old, kind = single.form, FAMILIES[family]
        if old.children[0].family is kind:
            return single
        values = [series.observations for series in single.sequences]
        try:
            for each in values:
                kind.support.check(each)
        except InputError as error:
            text = _("{family} components cannot give these observations. {reason}")
            raise InputError(text.format(family=_(kind.title), reason=error)) from None
        child = kind.form_for(np.concatenate([old.unseen(0), *values]))
        weights = picked(single.grids["emission"], range(len(single.states)), range(old.size))
        tables = (placed_table(child, *locations_and_scales(_component(single, k))) for k in range(old.size))
        variable = replace(single.variables[0], form=replace(old, children=(child,) * old.size))
        return replace(single, variables=(variable,), emission=Grid.side_by_side([weights, *tables]))

    return edit_variable(scenario, number, changed)


def _component(single: Scenario, index: int) -> Scenario:
    """As if its mixture had this component alone."""
    form = single.form
    return replace(
        single,
        variables=(replace(single.variables[0], form=form.children[index]),),
        emission=Grid(single.grids["emission"].values[:, form.places[index][0]]),
    )


def _stands_alone(scenario: Scenario) -> bool:
    return scenario.open_vocabulary or scenario.form.family.by_state


def _reformed(scenario: Scenario, variable: Variable, table: Grid) -> Scenario:
    """With this one variable. Parameters that it had before keep their values, spellings and locks."""
    old, rows = scenario.grids["emission"], range(len(scenario.states))
    former = {meaning: column for column, meaning in enumerate(_meanings(scenario.form))}
    sources = [
        former.get(meaning, scenario.form.n_columns + column) for column, meaning in enumerate(_meanings(variable.form))
    ]
    return replace(scenario, variables=(variable,), emission=picked(Grid.side_by_side([old, table]), rows, sources))


def _meanings(form: Form) -> Iterator[object]:
    """For each column of the table, what tells it from any other."""
    for block in form.blocks:
        for place, column in enumerate(block.columns):
            entry = place if block.parameter.shape == "distribution" else block.variables_of(column)
            yield block.parameter, block.component, entry
