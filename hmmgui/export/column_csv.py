"""Columns as delimited text, by polars. Importing this module imports polars."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hmmgui.columns import LARGEST_LOG, SURE_DIGITS, Coded, Column, Entry, Probabilities, entries_of
from hmmgui.core.arrays import Array, Floats, quiet
from hmmgui.export.column_text import aligned_lines

_CLOCKS = {"m": "%H:%M", "s": "%H:%M:%S", "ms": "%H:%M:%S%.3f", "us": "%H:%M:%S%.6f"}
_INFINITIES = {"inf": "∞", "-inf": "−∞"}


def csv_lines(columns: Sequence[Column], delimiter: str, cell: Callable[[Entry], str]) -> bytes:
    """`cell` writes whatever is not a number or a date."""
    return _written([_series(column, cell) for column in columns], separator=delimiter)


@quiet
def json_rows(values: Floats, as_logs: bool) -> bytes:
    """A matrix's rows as JSON lists, with commas between. What is not finite is null, but the log of 0 gives 0."""
    columns = [_exponentials(column) if as_logs else _finite(column) for column in np.ascontiguousarray(values.T)]
    return b"[" + _written(columns, null_value="null", line_terminator="], [", quote_style="never")[:-3]


def _finite(values: Floats) -> pl.Series:
    return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True)


def _exponentials(logs: Floats) -> pl.Series:
    far = np.isfinite(logs) & (np.abs(logs) >= LARGEST_LOG)
    if not far.any():
        return _finite(np.exp(logs))
    tens = logs[far] / np.log(10)
    exponents = np.floor(tens)
    powers = exponents.astype(np.int64) if np.abs(exponents).max() < 2**63 else [str(int(each)) for each in exponents]
    parts = pl.DataFrame({"mantissa": np.exp((tens - exponents) * np.log(10)).round(11), "power": powers})
    return _patched(
        lambda: _finite(np.exp(logs)), far, parts.select(pl.concat_str(pl.all(), separator="e")).to_series()
    )


def _written(columns: list[pl.Series], **options: str) -> bytes:
    text = io.BytesIO()
    frame = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    frame.write_csv(text, include_header=False, **options)  # type: ignore[call-overload]
    return text.getvalue()


def _series(column: Column, cell: Callable[[Entry], str]) -> pl.Series:
    if isinstance(column, Coded):
        codes, entries = column.used()
        texts = [text if text.isascii() else text.encode("utf-8", "replace").decode() for text in map(cell, entries)]
        return pl.Series([text or None for text in texts], dtype=pl.String).gather(codes)
    if isinstance(column, Probabilities):
        return _probabilities(column)
    if column.dtype.kind == "M":
        unit = np.datetime_data(column.dtype)[0]
        if unit in _CLOCKS:
            return pl.Series(column.astype("M8[us]")).dt.to_string(f"%Y-%m-%d {_CLOCKS[unit]}")
        return pl.Series(column) if unit == "D" else _series(Coded.of(entries_of(column)), cell)
    return _floats(np.ascontiguousarray(column)) if column.dtype.kind == "f" else pl.Series(column)


def _floats(values: Floats) -> pl.Series:
    series = pl.Series(values, nan_to_null=True)
    if (values == np.rint(values)).any():
        series = series.cast(pl.String).str.strip_suffix(".0")
    return series.replace(_INFINITIES) if np.isinf(values).any() else series


@quiet
def _probabilities(column: Probabilities) -> pl.Series:
    logs = column.logs
    near = (np.abs(logs) < LARGEST_LOG) & column.as_numbers
    far, numbers = np.isfinite(logs) & ~near, np.where(np.isnan(logs), np.nan, 0)
    if near.any():
        numbers[near] = _to_sure_digits(np.exp(logs[near]))
    if not far.any():
        return _floats(numbers)
    lines = aligned_lines([replace(column, logs=logs[far])], int(far.sum()), [0], column.digits)
    return _patched(lambda: _floats(numbers), far, pl.read_csv(lines, has_header=False, infer_schema=False).to_series())


def _to_sure_digits(values: Floats) -> Floats:
    places = SURE_DIGITS - 1 - np.floor(np.log10(values))
    halves = 10.0 ** (places // 2), 10.0 ** (places - places // 2)
    mantissas = np.rint(values * halves[0] * halves[1])
    numbers: Floats = mantissas / halves[0] / halves[1]
    exact = (places >= 0) & (places <= 22)  # No higher power of ten is a float, so the others go through text.
    numbers[exact] = mantissas[exact] / 10.0 ** places[exact]
    digits, powers = (pl.Series(each[~exact].astype(np.int64)).cast(pl.String) for each in (mantissas, -places))
    numbers[~exact] = (digits + "e" + powers).cast(pl.Float64).to_numpy()
    return numbers


def _patched(others: Callable[[], pl.Series], where: Array, texts: pl.Series) -> pl.Series:
    return texts if where.all() else others().cast(pl.String).scatter(np.flatnonzero(where), texts)
