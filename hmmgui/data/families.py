"""Which emission family suits a data set, and the step between numbers and symbols."""

import numpy as np

from hmmgui import limits
from hmmgui.core import MISSING
from hmmgui.data.dataset import Dataset
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.text.numerals import exact_text, parse_number

_MOST_CODES = 12
_LARGEST_COUNT = 1000
_MOST_DISPERSION = 2.0


def suggest_family(dataset: Dataset) -> str:
    if dataset.symbols is not None:
        return "categorical"
    pooled = dataset.pooled()
    values = pooled[~np.isnan(pooled)]
    if not len(values) or (values % 1).any():
        return "gaussian"
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= 2 < len(values):
        return "categorical"
    # Codes are few. Unlike small counts they have no thin tail, or no zero, though their mean is low.
    if len(distinct) <= _MOST_CODES and -1 <= distinct[0] <= 1 and distinct[-1] <= _MOST_CODES:
        no_tail = counts[-1] * 3 * len(distinct) >= len(values) and counts[-1] > 1
        if no_tail or (distinct[0] == 1 and distinct[-1] <= 6):
            return "categorical"
    if distinct[0] < 0 or values.mean() > _LARGEST_COUNT:
        return "gaussian"
    # Within a state, Poisson counts vary as much as their mean. Neighbours mostly share a state, and for a
    # normal difference the median square is 0.455 of the variance.
    sums, steps = values[1:] + values[:-1], np.diff(values)
    ratios = steps[sums > 0] ** 2 / sums[sums > 0]
    dispersion = np.median(ratios) / 0.455 if len(ratios) else 1.0
    small = np.median(values) <= 30
    return "poisson" if small or 0.5 <= dispersion <= _MOST_DISPERSION else "gaussian"


def as_family(dataset: Dataset, family: str | None) -> Dataset:
    """As symbols for a categorical model or a visible chain (None); as numbers for any other."""
    if family in (None, "categorical"):
        return dataset if dataset.symbols is not None else _as_symbols(dataset)
    numbers = dataset if dataset.symbols is None else _as_numbers(dataset, dataset.symbols)
    if family == "poisson":
        pooled = numbers.pooled()
        wrong = np.flatnonzero((pooled < 0) | (pooled % 1 > 0))
        if len(wrong):
            with naming(place_of(numbers, int(wrong[0]))):
                text = _("{value} is not a count. A Poisson model takes whole numbers from 0 up.")
                raise InputError(text.format(value=exact_text(pooled[wrong[0]])))
    return numbers


def place_of(dataset: Dataset, index: int) -> str:
    """Where an observation stands, given its index among all of them."""
    ends = np.cumsum([len(series) for series in dataset.sequences])
    number = int(np.searchsorted(ends, index, side="right"))
    series = dataset.sequences[number]
    name = series.name or _("Sequence {number}").format(number=number + 1)
    return _("{sequence}, position {position}").format(sequence=name, position=index - ends[number] + len(series) + 1)


def _as_symbols(dataset: Dataset) -> Dataset:
    pooled = dataset.pooled()
    known = ~np.isnan(pooled)
    distinct = np.unique(pooled[known])
    limits.SYMBOLS.check(len(distinct))
    codes = np.where(known, np.searchsorted(distinct, pooled), MISSING).astype(np.int32)
    return dataset.recoded(codes, tuple(map(exact_text, distinct.tolist())))


def _as_numbers(dataset: Dataset, symbols: tuple[str, ...]) -> Dataset:
    pooled = dataset.pooled()
    values = np.full(len(symbols) + 1, np.nan)
    used, firsts = np.unique(pooled, return_index=True)
    for first, code in sorted(zip(firsts.tolist(), used.tolist(), strict=True)):
        if code != MISSING:
            try:
                values[code] = parse_number(symbols[code])
            except InputError:
                with naming(place_of(dataset, first)):
                    raise
    return dataset.recoded(values[pooled], None)
