"""Putting a data set to a model, name by name."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.core import MISSING
from hmmgui.data.dataset import Dataset, renumbered, split
from hmmgui.data.families import as_support, place_of
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.edits.reshaping import NEW, picked
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.series import Alphabet
from hmmgui.scenario.variables import Variable
from hmmgui.text.numerals import parse_number, shorten

_UNKNOWN = -2


def attach(scenario: Scenario, dataset: Dataset) -> Scenario:
    """The scenario with the data set's sequences in place of its own.

    A true state that the model lacks is left unknown; `true_states` keeps it, for judging a decoding.
    """
    if len(dataset.variables) != scenario.form.width:
        text = _("The model observes {model} values a step, and the data has {data}.")
        raise InputError(text.format(model=scenario.form.width, data=len(dataset.variables)))
    scenario, lengths = with_rival_symbols(scenario, dataset), [len(series) for series in dataset.sequences]
    words: Sequence[NDArray[Any] | None] = [None] * len(lengths)
    columns = []
    for index, (support, alphabet) in enumerate(zip(scenario.form.supports, scenario.alphabets, strict=True)):
        single = as_support(dataset.variable(index), support)
        column = single.pooled()
        if scenario.open_vocabulary:
            words = split(np.array([*(single.symbols or ()), None], dtype=object)[column], lengths)
        if alphabet is not None and alphabet.by_character:  # A character's symbol may depend on the one before.
            column = np.concatenate([column[:0], *(alphabet.encode(each) for each in words if each is not None)])
        elif alphabet is not None:
            column = _as_model_symbols(alphabet, single, column)
        columns.append(np.where(column == MISSING, np.nan, column) if alphabet and scenario.numeric else column)
    pooled = columns[0] if len(columns) == 1 else np.column_stack(columns)
    known = np.maximum(_matched(scenario.state_alphabet, dataset.states), MISSING)
    any_known = (known != MISSING).any()
    sequences = tuple(
        replace(
            series,
            observations=part,
            states=_renamed(series, known) if any_known else None,
            words=written,
        )
        for series, part, written in zip(dataset.sequences, split(pooled, lengths), words, strict=True)
    )
    attached = replace(scenario, sequences=sequences, transform=dataset.transform or scenario.transform)
    return attached.with_variable_names(each.name for each in dataset.variables)


def as_hidden(scenario: Scenario) -> Scenario:
    """A visible chain as the hidden model whose states emit their own names, which can take its rivals' symbols."""
    if scenario.hidden:
        return scenario
    variables = (Variable.of_symbols(scenario.states, scenario.variable_names[0]),)
    return replace(scenario, variables=variables, emission=Grid(np.eye(len(scenario.states))))


def with_rival_symbols(scenario: Scenario, dataset: Dataset | None = None) -> Scenario:
    """With the symbols that only its rivals have, at probability 0: all of them, or those of a data set."""
    if scenario.models and not scenario.hidden:
        widened = with_rival_symbols(as_hidden(scenario), dataset)
        return widened if len(widened.symbols) > len(scenario.states) else scenario
    for part in reversed(scenario.parts) if scenario.models and not scenario.open_vocabulary else ():
        if not part.form.symbolic:
            continue
        place, variable, emission = part.observed.start, part.variable, scenario.grids["emission"]
        alphabets = [each for rival in scenario.models for each in rival.alphabets[place : place + 1] if each]
        names = list(dict.fromkeys(name for each in alphabets if not each.open_vocabulary for name in each.names))
        wanted = _matched(variable.alphabet, names) == _UNKNOWN
        if dataset is not None and wanted.any():
            held = as_support(dataset.variable(place), part.form.supports[0]).symbols or ()
            wanted &= np.isin(np.arange(len(names)), _matched(Alphabet(names), held))
        if new := list(compress(names, wanted)):
            columns = list(range(emission.values.shape[1]))
            columns[part.columns.stop : part.columns.stop] = [NEW] * len(new)
            variables = list(scenario.variables)
            variables[part.number] = variable.with_symbols([*variable.symbols, *new])
            emission = picked(emission, range(len(scenario.states)), columns)
            scenario = replace(scenario, variables=tuple(variables), emission=emission)
    return scenario


def for_classifier(scenario: Scenario, dataset: Dataset) -> Dataset:
    """With models of classes, a symbol that no class showed is missing: it says nothing of which class this is."""
    if not scenario.models or not any(series.label for series in scenario.sequences):
        return dataset
    if len(dataset.variables) != scenario.form.width or not any(scenario.alphabets):
        return dataset
    singles = []
    strays: list[str] = []
    for index, (support, alphabet) in enumerate(zip(scenario.form.supports, scenario.alphabets, strict=True)):
        single = as_support(dataset.variable(index), support)
        symbols = single.symbols or ()
        if alphabet and 0 < (known := _matched(alphabet, symbols) != _UNKNOWN).sum() < len(symbols):
            strays += compress(symbols, ~known)
            codes = renumbered(single.pooled(), np.where(known, np.cumsum(known) - 1, MISSING))
            single = single.recoded(codes, tuple(compress(symbols, known)))
        singles.append(single)
    note = _("taken as missing, since no class has them: {names}").format(names=shorten(", ".join(strays), 60))
    return replace(Dataset.joined(singles), notes=(*dataset.notes, note)) if strays else dataset


def true_states(scenario: Scenario, dataset: Dataset) -> tuple[tuple[str, ...], list[NDArray[np.int32] | None]]:
    """The model's states, then those that only the data has; and each sequence's true states as indices of these."""
    codes = _matched(scenario.state_alphabet, dataset.states)
    foreign = np.flatnonzero(codes == _UNKNOWN)
    codes[foreign] = len(scenario.states) + np.arange(len(foreign))
    names = scenario.states + tuple(dataset.states[index] for index in foreign)
    return names, [_renamed(series, codes) for series in dataset.sequences]


def foreign_states(scenario: Scenario, dataset: Dataset) -> tuple[str, ...]:
    """The data's true states that the model does not have."""
    return true_states(scenario, replace(dataset, sequences=()))[0][len(scenario.states) :]


def _renamed(series: Series, codes: NDArray[Any]) -> NDArray[np.int32] | None:
    return None if series.states is None else renumbered(series.states, codes)


def _as_model_symbols(alphabet: Alphabet, dataset: Dataset, pooled: NDArray[Any]) -> NDArray[np.int32]:
    symbols = dataset.symbols or ()
    codes = renumbered(pooled, _matched(alphabet, symbols))
    if len(codes) and codes.min() == _UNKNOWN:
        first = int(codes.argmin())
        with naming(place_of(dataset, first)):
            known = shorten(", ".join(alphabet.names[:50]), 120)
            text = _("“{name}” is not one of the model's symbols: {known}.")
            raise InputError(text.format(name=shorten(symbols[pooled[first]]), known=known))
    return codes


def _matched(alphabet: Alphabet, names: Sequence[str]) -> NDArray[np.int32]:
    """By name; else by value, as a spreadsheet turns 01 into 1."""
    codes = [alphabet.find(name) for name in names]
    if None in codes:
        by_value: dict[float | None, int | None] = {}
        for index, value in enumerate(map(_value, alphabet.names)):
            by_value[value] = None if value is None or value in by_value else index
        codes = [by_value.get(_value(name)) if code is None else code for name, code in zip(names, codes, strict=True)]
    return np.array([_UNKNOWN if code is None else code for code in codes], dtype=np.int32)


def _value(name: str) -> float | None:
    with suppress(InputError):
        return parse_number(name) if name[-1:].isdigit() else None
    return None
