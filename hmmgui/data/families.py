"""Which emission family suits a data set, and the step between numbers and symbols."""

from collections.abc import Sequence

import numpy as np

from hmmgui import limits
from hmmgui.core import MISSING, Form
from hmmgui.core.emissions import family_named
from hmmgui.core.emissions.independent import joint_form
from hmmgui.core.emissions.support import Support
from hmmgui.data.dataset import Dataset
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.text.numerals import exact_text, parse_number

Families = str | Sequence[str] | None  # One for all the variables, one for each, or those that suit them.
_MOST_CODES = 12
_LARGEST_COUNT = 1000
_MOST_DISPERSION = 2.0


def suggest_family(dataset: Dataset) -> str:
    """For a data set of one variable."""
    if dataset.variables[0].family:
        return dataset.variables[0].family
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


def takes_symbols(family: Families) -> bool:
    return isinstance(family, str) and Form(family_named(family)).symbolic


def for_families(dataset: Dataset, families: Families) -> tuple[Dataset, Form]:
    """The data as these families take it, and the form of their emission."""
    singles = [dataset.variable(index) for index in range(len(dataset.variables))]
    names = [families] if isinstance(families, str) else list(families or map(suggest_family, singles))
    if len(names) not in (1, len(singles)):
        text = _("There are {families} families for {variables} variables. Give one for all, or one for each.")
        raise InputError(text.format(families=len(names), variables=len(singles)))
    forms = []
    for index, family in enumerate(map(family_named, names * (len(singles) // len(names)))):
        single = singles[index] = as_support(singles[index], Form(family).supports[0])
        forms.append(family.form_for(single.pooled(), len(single.symbols or ())))
    return Dataset.joined(singles), joint_form(forms)


def as_support(dataset: Dataset, support: Support) -> Dataset:
    """A data set of one variable as symbols, or as numbers that the support holds."""
    if support.symbolic:
        return dataset if dataset.symbols is not None else _as_symbols(dataset)
    numbers = dataset if dataset.symbols is None else _as_numbers(dataset, dataset.symbols)
    if support.excludes(numbers.pooled()).any():
        name = dataset.variables[0].name
        for index, series in enumerate(numbers.sequences):
            place = series.name or _("Sequence {number}").format(number=index + 1)
            with naming(f"“{name}”, {place}" if name else place):
                support.check(series.observations)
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
