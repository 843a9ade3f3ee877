"""Plain lists and arrays as a data set."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hmmgui import limits
from hmmgui.core import MISSING, prepare
from hmmgui.data import Dataset
from hmmgui.data.dataset import coded, split
from hmmgui.data.families import ANY_NUMBERS, Families, takes_symbols
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.search.guesses import blank_model
from hmmgui.scenario import Series


def dataset_of(data: Any, family: Families) -> Dataset:
    """One sequence or several, of numbers or of names. None and NaN are missing.

    For a family of symbols, whole numbers from 0 are symbol indices, as everywhere in the Python interface.
    """
    items = data if isinstance(data, np.ndarray) else list(data) if isinstance(data, Iterable) else []
    if not np.ndim(items[:1]) or not len(items):
        raise InputError(_("There are no observations to learn from."))
    column = isinstance(items, np.ndarray) and items.shape[1:] == (1,)
    sequences = [np.ravel(items)] if column else list(items) if np.ndim(items[0]) else [items]
    if isinstance(next((item for sequence in sequences for item in sequence if item is not None), None), str):
        codes, names = coded(None if item is None or item != item else str(item) for s in sequences for item in s)
        return Dataset.of_symbols(map(Series, split(codes, map(len, sequences))), names).sorted()
    checked = prepare(blank_model(ANY_NUMBERS, 1), sequences)
    numbers = Dataset(tuple(map(Series, checked.split(checked.values.astype(np.float64)))))
    pooled = np.nan_to_num(numbers.pooled(), nan=MISSING)
    if not takes_symbols(family) or (pooled < MISSING).any() or (pooled % 1).any():
        return numbers
    limits.SYMBOLS.check(int(pooled.max()) + 1)
    return numbers.recoded(pooled.astype(np.int32), tuple(map(str, range(int(pooled.max()) + 1))))
