"""A data set as its emission families take it: as numbers or as symbols."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

import numpy as np

from hmmgui import limits
from hmmgui.core import MISSING, Form, checks
from hmmgui.core.emissions import family_named
from hmmgui.core.emissions.independent import joint_form
from hmmgui.core.emissions.mixture import mixture_form
from hmmgui.core.emissions.support import Support
from hmmgui.data.dataset import Dataset
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.text.numerals import exact_text, parse_number

Families = str | Sequence[str | None] | None  # One for all the variables, or one for each. None is not yet chosen.


def takes_symbols(family: Families) -> bool:
    return isinstance(family, str) and Form(family_named(family)).symbolic


def one_each(families: Families, count: int) -> list[str | None]:
    names: list[str | None] = [families] if isinstance(families, str) else list(families or [None])
    if len(names) not in (1, count):
        text = _("There are {families} families for {variables} variables. Give one for all, or one for each.")
        raise InputError(text.format(families=len(names), variables=count))
    return names * (count // len(names))


def for_families(dataset: Dataset, families: str | Sequence[str]) -> tuple[Dataset, Form]:
    """The data as these families take it, and the form of their emission.

    Neighbouring variables of one joint family are observed together.
    """
    named = list(map(family_named, one_each(families, len(dataset.variables))))
    singles = [as_support(dataset.variable(k), Form(family).supports[0]) for k, family in enumerate(named)]
    forms = []
    for family, run in groupby(range(len(named)), named.__getitem__):
        own = [singles[index] for index in run]
        for part in [Dataset.joined(own)] if family.joint else own:
            forms.append(family.form_for(part.pooled(), len(part.symbols or ())))
    return Dataset.joined(singles), joint_form(forms)


def with_components(form: Form, count: int | None, earlier: Form | None = None) -> Form:
    """With so many components in each mixture; if it has none, the whole form becomes the component of one.

    A joint family that stands where the `earlier` form had it keeps that form's variables and components.
    """
    parts = [own for first, part in _placed(form) for own in _parts_at(earlier or form, first, part)]
    if count is None:
        return joint_form(parts)
    count = checks.whole_number(count, "components", 1)
    if not any(part.children for part in parts):
        return mixture_form(form, count)
    return joint_form([mixture_form(part.children[0], count) if part.children else part for part in parts])


def _placed(form: Form) -> Iterator[tuple[int, Form]]:
    """Each part, with its first column."""
    return zip(accumulate((part.width for part in form.parts), initial=0), form.parts, strict=False)


def _parts_at(earlier: Form, first: int, part: Form) -> list[Form]:
    """The earlier parts that have just these columns and this joint family; or else the part itself."""
    old = [each for start, each in _placed(earlier) if first <= start <= first + part.width - each.width]
    same = sum(each.width for each in old) == part.width and all(each.family is part.family for each in old)
    return old if same and part.family.joint and not part.family.by_state else [part]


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
