"""From one emission family to another, keeping what can be kept of the parameters and the observations."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.core import FAMILIES, MISSING, Emission, Form
from hmmgui.core.emissions import Likelihoods
from hmmgui.errors import InputError
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.reshaping import even_rows
from hmmgui.scenario.edits.variables import edit_variable, only_variable
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.series import Series
from hmmgui.scenario.variables import Variable
from hmmgui.text.numerals import exact_text, parse_number

Array = NDArray[np.float64]
# What a variable can be changed to.
CHOICES: dict[str, type[Emission]] = {**FAMILIES, Likelihoods.family: Likelihoods}


def family_of(scenario: Scenario, variable: int = 0) -> str | None:
    """As `set_family` takes it."""
    return scenario.variables[variable].form.family.family if scenario.hidden else None


def set_family(scenario: Scenario, family: str | None, variable: int = 0) -> Scenario:
    """None makes a visible chain. Observations that cannot be converted go: ask `lost_sequences` first."""
    if family == family_of(scenario, variable):
        return scenario
    models = scenario.models if keeps_rivals(scenario, family, variable) else ()
    if family is not None and len(scenario.variables) > 1:
        return replace(edit_variable(scenario, variable, lambda single: set_family(single, family)), models=models)
    name = scenario.variable_names[0] if scenario.form.width == 1 else ""
    bare = replace(scenario, emission=None, variables=(Variable.of_symbols((), name),), models=models)
    if family is not None and CHOICES[family].by_state:
        width = max(len(scenario.states), 1)
        given, none = Variable(Form(CHOICES[family], width), ("",) * width), Grid(np.zeros((len(scenario.states), 0)))
        return replace(bare, variables=(given,), emission=none, sequences=())
    if _takes_symbols(family) and _is_unreadable(scenario, family):
        return replace(bare, emission=Grid(np.zeros((len(scenario.states), 0))), sequences=())
    if _takes_symbols(family):
        return _with_symbols_for_values(scenario, bare) if scenario.numeric else _with_symbols(bare, bare.states)
    sequences = tuple(series for series in _converted(scenario, family) if series is not None)
    if family is None:
        return replace(bare, sequences=sequences, silent=frozenset())
    locations, scales = locations_and_scales(scenario)
    width = 1 if _is_unreadable(scenario, family) else scenario.form.width
    no_steps = np.empty((0, width) if width > 1 else 0)
    form = CHOICES[family].form_for(np.concatenate([no_steps, *(series.observations for series in sequences)]))
    changed = Variable(form, scenario.variable_names if width > 1 else (name,))
    table = placed_table(form, locations[:, :width], scales[:, :width])
    return replace(bare, variables=(changed,), emission=table, sequences=sequences)


def lost_sequences(scenario: Scenario, family: str | None, variable: int = 0) -> list[int]:
    """Those whose observations of this variable the family cannot read."""
    if family == family_of(scenario, variable):
        return []
    scenario = scenario if family is None else only_variable(scenario, variable)
    if _takes_symbols(family) and not _is_unreadable(scenario, family):
        return []
    numbers = _numbers(scenario)
    return [
        index
        for index, series in enumerate(scenario.sequences)
        if len(series) and _as_observed(scenario, series, family, numbers) is None
    ]


def keeps_rivals(scenario: Scenario, family: str | None, variable: int = 0) -> bool:
    """Whether the further models can still read the observations."""
    if not scenario.hidden:
        return _takes_symbols(family)
    if _is_unreadable(only_variable(scenario, variable), family):
        return False
    return family is not None and not _takes_symbols(family) and not scenario.variables[variable].form.symbolic


def further_state(form: Form, others: Array) -> Grid:
    """One more row of a variable's table: even over its symbols, or beyond the other states and as wide as they are."""
    if form.symbolic:
        return even_rows(1, form.size)
    try:
        emission = form.emission(others)
    except InputError:  # There are none yet, or they are being typed.
        return Grid.of(form.neutral(1).table)
    locations, scales = (each.max(axis=0, keepdims=True) for each in emission.location_scale())
    scales = np.where(scales > 0, scales, 1)
    return Grid(_tidy(emission.of_states([-1]).placed(np.minimum(locations + 2 * scales, 1e300), scales).table))


def placed_table(form: Form, locations: Array, scales: Array) -> Grid:
    """A variable's table, with a row for each of theirs."""
    if not len(locations):
        return Grid(np.zeros((0, form.n_columns)))
    return Grid(_tidy(form.neutral(len(locations)).placed(locations, scales).table))


def _takes_symbols(family: str | None) -> bool:
    return family is not None and Form(CHOICES[family]).symbolic


def _is_unreadable(single: Scenario, family: str | None) -> bool:
    """Whether no observation of this document, whatever its value, is one of the family's."""
    if single.form.family.by_state or (family is not None and CHOICES[family].by_state):
        return True
    return single.form.width > 1 and (family is None or not CHOICES[family].joint)


def _tidy(table: Array) -> Array:
    return np.array([float(f"{value:.12g}") for value in table.flat]).reshape(table.shape)


def locations_and_scales(scenario: Scenario) -> tuple[Array, Array]:
    """Each state's, as columns, where what it emits are numbers; else 1, 2, 3… with a scale of 1."""
    n, numbers = len(scenario.states), _numbers(scenario)
    scales = np.ones((n, scenario.form.width))
    locations = scales.cumsum(axis=0)
    if scenario.form.family.by_state:
        return locations, scales
    if scenario.numeric:
        with suppress(InputError):
            locations, scales = scenario.form.emission(scenario.grids["emission"].values).location_scale()
    elif len(numbers) and (np.abs(numbers) < 1e100).all() and not scenario.review.problems:
        weights = np.eye(n) if scenario.emission is None else scenario.emission.values
        locations = weights @ numbers[:, None]
        scales = np.sqrt((weights * (numbers - locations) ** 2).sum(axis=1, keepdims=True))
    return locations, np.where(scales > 0, scales, 1)


def _numbers(scenario: Scenario) -> Array:
    """What each name of the alphabet is as a number; NaN if none."""

    def number(name: str) -> float:
        try:
            return parse_number(name)
        except InputError:
            return math.nan

    return np.array([number(name) for name in scenario.alphabet.names])


def _converted(scenario: Scenario, family: str | None) -> list[Series | None]:
    converted: list[Series | None] = []
    numbers = _numbers(scenario)
    for series in scenario.sequences:
        observations = _as_observed(scenario, series, family, numbers)
        if observations is None and family is None:
            observations = series.states  # What was hidden is now seen.
        converted.append(None if observations is None else replace(series, observations=observations, words=None))
    return converted


def _as_observed(scenario: Scenario, series: Series, family: str | None, numbers: Array) -> NDArray[Any] | None:
    """The same observations as numbers, or as states; None if any of them is not one."""
    observations = series.observations
    if _is_unreadable(scenario, family):
        return None
    if family is None and scenario.numeric:
        distinct, places = np.unique(observations, return_inverse=True)
        names = scenario.observed(Series(distinct[: len(scenario.states) + 2]))
        codes = [MISSING if name is None else scenario.state_alphabet.find(str(name)) for name in names]
        return None if None in codes or len(codes) < len(distinct) else np.array(codes, np.int32)[places]
    if family is None:
        found = [scenario.state_alphabet.find(name) for name in scenario.symbols]
        converted = np.array([*(MISSING if code is None else code for code in found), MISSING], np.int32)[observations]
        return None if ((converted == MISSING) & (observations != MISSING)).any() else converted
    values = observations if scenario.numeric else np.append(numbers, math.nan)[observations]
    known = values[~np.isnan(values)] if scenario.numeric else values[observations != MISSING]
    misfit = np.isnan(known) | CHOICES[family].support.excludes(known)
    return None if misfit.any() else values


def _with_symbols(bare: Scenario, symbols: Sequence[str], table: Array | None = None) -> Scenario:
    emission = Grid(np.eye(len(symbols)) if table is None else table)
    return replace(bare, variables=(bare.variables[0].with_symbols(symbols),), emission=emission)


def _with_symbols_for_values(scenario: Scenario, bare: Scenario) -> Scenario:
    """Each value observed becomes a symbol, as likely as a bell curve with the state's mean and variance makes it."""
    values = np.unique(np.concatenate([np.empty(0), *(series.observations for series in scenario.sequences)]))
    values = values[~np.isnan(values)]
    limits.SYMBOLS.check(len(values))
    limits.EMISSION_CELLS.check(len(values) * len(scenario.states))
    locations, scales = locations_and_scales(scenario)
    with np.errstate(all="ignore"):
        squares = np.nan_to_num(((values - locations) / scales) ** 2)
    weights = np.exp(np.maximum(squares.min(axis=1, keepdims=True, initial=np.inf) - squares, -60) / 2)
    sequences = (
        replace(s, observations=np.where(np.isnan(s), MISSING, np.searchsorted(values, s)).astype(np.int32))
        for s in scenario.sequences
    )
    symbols = [exact_text(value + 0.0) for value in values]
    return _with_symbols(
        replace(bare, sequences=tuple(sequences)), symbols, weights / weights.sum(axis=1, keepdims=True)
    )
