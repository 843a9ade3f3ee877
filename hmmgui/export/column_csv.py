"""Columns as delimited text, by polars. Importing this module imports polars."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hmmgui.columns import LARGEST_LOG, SURE_DIGITS, Coded, Column, Entry, Probabilities, entries_of
from hmmgui.core.arrays import Floats, Mask, quiet
from hmmgui.export.column_text import inserted

_CLOCKS = {"m": "%H:%M", "s": "%H:%M:%S", "ms": "%H:%M:%S%.3f", "us": "%H:%M:%S%.6f"}
_INFINITIES = {"inf": "∞", "-inf": "−∞"}


def csv_lines(columns: Sequence[Column], delimiter: str, cell: Callable[[Entry], str]) -> bytes:
    """`cell` writes whatever is not a number or a date. The `Probabilities` differ only in their logs."""
    text = _written([_series(column, cell) for column in columns], separator=delimiter)
    far = {k: each for k, each in enumerate(columns) if isinstance(each, Probabilities) and _as_text(each).any()}
    if not far:
        return text
    # polars has left those cells blank. A cell ends at a delimiter or a line break outside quotes.
    letters = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero((letters == ord(delimiter)) | (letters == ord("\n")))
    if b'"' in text:
        ends = ends[np.flatnonzero(letters == ord('"')).searchsorted(ends) % 2 == 0]
    places = ends.reshape(-1, len(columns)).take(list(far), axis=1)
    table = replace(far[min(far)], logs=np.column_stack([column.logs for column in far.values()]))
    blank = _as_text(table)
    return inserted(text, places[blank], replace(table, logs=table.logs[blank]))


@quiet
def json_rows(values: Floats, as_logs: bool) -> bytes:
    """A matrix's rows as JSON lists, with commas between. What is not finite is null, but the log of 0 gives 0."""
    far = as_logs & np.isfinite(values) & (np.abs(values) >= LARGEST_LOG)
    if not far.any():
        numbers = np.ascontiguousarray((np.exp(values) if as_logs else values).T)
        return b"[" + _json_lines(list(map(_finite, numbers)))[:-3]
    # Each cell is written as two, a mantissa and a power of ten. Then the comma between them becomes an e.
    columns = []
    for logs, split in zip(np.ascontiguousarray(values.T), np.ascontiguousarray(far.T), strict=True):
        tens = np.where(split, logs, 0) / np.log(10)
        powers = np.floor(tens)
        mantissas = np.exp((tens - powers) * np.log(10)).round(11)
        mantissas[~split] = np.exp(logs[~split])
        whole = powers.astype(np.int64) if np.abs(powers).max() < 2**63 else [str(int(each)) for each in powers]
        columns += [_finite(mantissas), pl.Series(whole)]
    text = np.frombuffer(bytearray(_json_lines(columns)), np.uint8)
    commas = np.flatnonzero(text == ord(","))[::2]
    text[commas] = ord("e")
    if (needless := commas[~far.ravel()]).size:  # Their power is 0.
        text = np.delete(text, np.append(needless, needless + 1))
    return b"[" + text[:-3].data


def _json_lines(columns: list[pl.Series]) -> bytes:
    return _written(columns, null_value="null", line_terminator="], [", quote_style="never")


def _finite(values: Floats) -> pl.Series:
    return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True)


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


def _as_text(column: Probabilities) -> Mask:
    return np.isfinite(column.logs) & ~((np.abs(column.logs) < LARGEST_LOG) & column.as_numbers)


@quiet
def _probabilities(column: Probabilities) -> pl.Series:
    """Blank where a cell is to be text."""
    logs = column.logs
    near, numbers = np.isfinite(logs) & ~_as_text(column), np.where(np.isinf(logs), 0, np.nan)
    if near.any():
        numbers[near] = _to_sure_digits(np.exp(logs[near]))
    return _floats(numbers)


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
