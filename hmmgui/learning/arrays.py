"""Lists, arrays and data frames from Python as a data set."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.core import MISSING, checks
from hmmgui.core.emissions.support import REALS
from hmmgui.core.errors import in_sequence
from hmmgui.core.shapes import as_sequences
from hmmgui.data.dataset import Dataset, DataVariable, coded, split
from hmmgui.data.families import Families, takes_symbols
from hmmgui.data.frames import is_frame, read_frame
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.text.numerals import exact_text


def dataset_of(data: Any, family: Families = None, names: Sequence[str] = ()) -> Dataset:
    """Numbers or names, with None and NaN for the missing. `names` are those of a model's variables, if there is one.

    For a family of symbols, whole numbers from 0 are the symbols 0, 1, 2…, so they are the model's indices too.
    """
    width = len(names) or (1 if family is None or isinstance(family, str) else len(family))
    given = as_sequences(data, width)
    limits.SEQUENCES.check(len(given))
    dataset = _of_frames(given, names) if is_frame(given[0]) else _of_arrays(given)
    if not takes_symbols(family) or dataset.symbols is not None or dataset.variables[1:]:
        return dataset
    pooled = dataset.pooled()
    if (pooled < 0).any() or (pooled % 1 > 0).any() or np.isnan(pooled).all():
        return dataset
    limits.SYMBOLS.check(count := int(np.nanmax(pooled)) + 1)
    return dataset.recoded(np.nan_to_num(pooled, nan=MISSING).astype(np.int32), tuple(map(str, range(count))))


def as_dataset(data: Any, family: Families = None) -> Dataset:
    if isinstance(data, Scenario):
        return Dataset.of(data)
    return data if isinstance(data, Dataset) else dataset_of(data, family)


def with_classes(dataset: Dataset, classes: Iterable[object] | None) -> Dataset:
    """`classes` has one for each sequence; with None they keep their own."""
    if classes is None:
        return dataset
    labels = [_name(each) or "" for each in classes]
    if len(labels) != len(dataset.sequences):
        text = _("There are {classes:,} classes for {sequences:,} sequences. Give one for each.")
        raise InputError(text.format(classes=len(labels), sequences=len(dataset.sequences)))
    pairs = zip(dataset.sequences, labels, strict=True)
    return replace(dataset, sequences=tuple(replace(series, label=label) for series, label in pairs))


def _of_frames(frames: list[Any], names: Sequence[str]) -> Dataset:
    first = read_frame(frames[0], names)
    if len(frames) == 1:
        return first
    names = [variable.name for variable in first.variables]
    read = [first, *(read_frame(frame, names) for frame in frames[1:])]
    arrays = [np.column_stack([_written(each.variable(k)) for k in range(len(each.variables))]) for each in read]
    dataset = _of_arrays(arrays)
    return replace(
        dataset,
        sequences=tuple(
            replace(s, times=each.sequences[0].times) for s, each in zip(dataset.sequences, read, strict=True)
        ),
        variables=tuple(replace(variable, name=name) for variable, name in zip(dataset.variables, names, strict=True)),
    )


def _written(single: Dataset) -> NDArray[Any]:
    return single.pooled() if single.symbols is None else np.array([*single.symbols, None], object)[single.pooled()]


def _of_arrays(given: list[Any]) -> Dataset:
    arrays = []
    for index, sequence in enumerate(given):
        try:
            arrays.append(_rows(sequence))
            if arrays[-1].shape[1] != arrays[0].shape[1]:
                text = _("It has {count} variables, and the first sequence has {first}.")
                raise InputError(text.format(count=arrays[-1].shape[1], first=arrays[0].shape[1]))
        except InputError as error:
            raise InputError(in_sequence(str(error), index, len(given))) from None
    if arrays[0].shape[1] > limits.VARIABLES.most:
        text = _("An array has a row a step, so this has {count:,} variables. For a sequence a row, pass list(array).")
        raise InputError(text.format(count=arrays[0].shape[1]))
    limits.OBSERVATIONS.check(sum(array.size for array in arrays))
    lengths = list(map(len, arrays))
    return Dataset.joined([_variable(column, lengths) for column in np.concatenate(arrays).T])


def _rows(sequence: Any) -> NDArray[Any]:
    """T × D: floats, or objects where any is a name."""
    if isinstance(sequence, np.ma.MaskedArray):
        sequence = sequence.tolist()
    if isinstance(sequence, str):
        sequence = list(sequence)
    if isinstance(sequence, list | tuple):
        row = next((item for item in sequence if isinstance(item, list | tuple)), None)
        sequence = np.array(
            sequence if row is None else [[None] * len(row) if s is None else s for s in sequence], object
        )
    array = np.asarray(sequence)
    if not array.size or not array.ndim:
        raise InputError(_("There are no observations in it."))
    if array.ndim > 2:
        raise InputError(_("A sequence must have a row for each time step, and a column for each variable."))
    return array.astype(np.float64 if array.dtype.kind in "biuf" else object, copy=False).reshape(len(array), -1)


def _variable(column: NDArray[Any], lengths: list[int]) -> Dataset:
    if column.dtype == object and any(isinstance(item, str) for item in column):
        codes, symbols = coded(map(_name, column))
        return Dataset.of_symbols(map(Series, split(codes, lengths)), symbols).sorted()
    numbers = checks.series(column).astype(np.float64)
    if np.isinf(numbers).any():
        REALS.check(numbers)
    return Dataset(tuple(map(Series, split(numbers, lengths))), (DataVariable(),))


def _name(item: Any) -> str | None:
    if item is None or item != item:
        return None
    return exact_text(float(item)) if isinstance(item, Real) else str(item)
