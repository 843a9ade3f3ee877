"""Observations as the columns of a table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.columns import Coded, Column, column_of
from hmmgui.core import MISSING
from hmmgui.core.emissions.evidence import as_rows
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.series import Series
from hmmgui.text.numerals import exact_text

_WORTH_POLARS = 5_000


def variable_columns(scenario: Scenario, observations: NDArray[Any]) -> list[Column]:
    """One for each variable: its names or its numbers."""
    columns = zip(scenario.alphabets, observations.reshape(len(observations), -1).T, strict=True)
    return [column_of(each) if alphabet is None else alphabet.column(as_rows(each)) for alphabet, each in columns]


def observed_texts(scenario: Scenario, series: Series, times: slice) -> Coded:
    """What `Scenario.observation_text` gives at each of these times."""
    observations = series.observations[times]
    if series.words is not None:
        return Coded.of(np.where(observations == MISSING, "?", series.words[times]).tolist())
    parts = list(map(_texts, variable_columns(scenario, observations)))
    if len(parts) == 1:
        return parts[0]
    by_step = zip(*(np.array(part.entries, object)[part.codes].tolist() for part in parts), strict=True)
    return Coded(np.arange(len(observations)), [f"({', '.join(texts)})" for texts in by_step])


def _texts(column: Column) -> Coded:
    if isinstance(column, Coded):
        codes, names = column.used()
        return Coded(codes, ["?" if name is None else str(name) for name in names])
    assert isinstance(column, np.ndarray)
    if column.dtype.kind != "f":
        values, codes = np.unique(column, return_inverse=True)
        return Coded(codes, list(map(str, values.tolist())))
    texts, unusual = [""] * len(column), np.arange(len(column))
    if len(column) >= _WORTH_POLARS:
        import polars as pl

        texts = pl.Series(column).cast(pl.String).str.strip_suffix(".0").to_list()
        unusual = np.flatnonzero(~(np.abs(column) >= 1e-4) | (np.abs(column) >= 1e15))  # polars has its own exponents.
    for place, value in zip(unusual.tolist(), column[unusual].tolist(), strict=True):
        texts[place] = exact_text(value + 0.0) if value == value else "?"
    return Coded(np.arange(len(column)), texts)
