"""Observations that come with names: data frames, data sets, and anything that is put to a scenario."""

from dataclasses import replace
from typing import Any

import numpy as np

from hmmgui.core.arrays import Values
from hmmgui.core.emissions.support import Support
from hmmgui.core.shapes import as_sequences
from hmmgui.data import Dataset, attach
from hmmgui.data.frames import is_frame
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.arrays import as_dataset, dataset_of
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.series import Alphabet, SymbolIndices
from hmmgui.text.matrices import number_in


def by_name(scenario: Scenario, data: Values) -> list[Values]:
    """Names are looked up. Numbers are indices, unless the variable's symbols are numerals: then they are names too."""
    if isinstance(data, Scenario | Dataset):
        return _observations(attach(scenario, as_dataset(data)))
    given = as_sequences(data, scenario.form.width)
    return given if _are_indices(scenario, given) else _observations(attach(scenario, _named(scenario, given)))


def named_dataset(scenario: Scenario, data: Values) -> Dataset:
    """The data by the same rule, with its names, times and classes."""
    if isinstance(data, Scenario | Dataset):
        return as_dataset(data)
    if not _are_indices(scenario, given := as_sequences(data, scenario.form.width)):
        return _named(scenario, given)
    sequences = tuple(each if isinstance(each, Series) else Series(np.array(each)) for each in given)
    if scenario.open_vocabulary:
        sequences = tuple(scenario.series(scenario.observed(series)) for series in sequences)
    return Dataset.of(replace(scenario, sequences=sequences))


def _are_indices(scenario: Scenario, given: list[Values]) -> bool:
    return all(isinstance(each, Series | SymbolIndices) for each in given) or _are_its_own(scenario, given)


def _named(scenario: Scenario, given: list[Values]) -> Dataset:
    dataset = dataset_of(given if len(given) > 1 else given[0], names=scenario.variable_names)
    if len(dataset.variables) == scenario.form.width:
        singles = map(dataset.variable, range(scenario.form.width))
        dataset = Dataset.joined(list(map(_indices_as_names, singles, scenario.alphabets, scenario.form.supports)))
    return dataset


def without_names(sequences: list[Any], width: int) -> list[Values]:
    """For a model that has no names, and so can take only numbers."""
    first = sequences[0]
    if isinstance(first, Scenario | Dataset):
        dataset = first if isinstance(first, Dataset) else Dataset.of(first)
    elif is_frame(first):
        dataset = dataset_of(sequences if len(sequences) > 1 else first)
    else:
        return sequences
    if any(variable.symbols is not None for variable in dataset.variables):
        raise InputError(_("The data holds names, and a model has none. Pass its scenario in its place."))
    return _observations(dataset)


def _observations(holder: Scenario | Dataset) -> list[Values]:
    return [series.observations for series in holder.sequences if len(series)]


def _are_its_own(scenario: Scenario, given: list[Values]) -> bool:
    """Whether these are the scenario's own arrays of indices, or slices of them."""
    if not all(isinstance(each, np.ndarray) for each in given):
        return False
    owners = {id(_owner(series.observations)) for series in scenario.sequences}
    return all(id(_owner(each)) in owners for each in given)


def _owner(array: Any) -> object:
    return array if array.base is None else array.base


def _indices_as_names(single: Dataset, alphabet: Alphabet | None, support: Support) -> Dataset:
    if alphabet is None or single.symbols is not None:
        return single
    if not alphabet.open_vocabulary and any(number_in(name) is not None for name in alphabet.names):
        return single
    support.check(pooled := single.pooled())
    return single.recoded(np.nan_to_num(pooled, nan=-1).astype(np.int32), tuple(alphabet.names))
