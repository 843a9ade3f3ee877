"""The one rule by which arrays and lists from Python are one sequence or several."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hmmgui.core.arrays import Values

_LISTS = (list, tuple)


def as_sequences(data: Values, width: int = 1) -> list[Values]:
    """An array or a data frame is one sequence, with a row a step. A list of sequences is several.

    A list is one sequence if its items are single values, each hold one value, or are the rows of `width` variables.
    """
    if isinstance(data, np.ndarray):
        ragged = data.dtype == object and data.ndim == 1 and len(data) and not _is_value(data[0])
        return as_sequences(list(data), width) if ragged or data.ndim == 3 else [data]
    if hasattr(data, "__array__") or not isinstance(data, Iterable):
        return [data]
    items = data if isinstance(data, list) else list(data)
    first: Any = next((item for item in items if item is not None), None)
    if _is_value(first):
        return [items]
    if _is_row(first) and width > 1 and len(first) > 1:
        return [items]
    if _is_row(first) and all(item is None or (_is_row(item) and len(item) == 1) for item in items):
        return [[None if item is None else item[0] for item in items]]
    return items


def _is_value(item: object) -> bool:
    return isinstance(item, str | np.generic) or not hasattr(item, "__len__")


def _is_row(item: Any) -> bool:
    if isinstance(item, np.ndarray):
        return item.ndim == 1
    return isinstance(item, _LISTS) and _is_value(next((value for value in item if value is not None), None))
