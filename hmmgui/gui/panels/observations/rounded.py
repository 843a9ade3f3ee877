"""Computed observations, such as log returns, are shown rounded and stored in full."""

from collections import Counter
from dataclasses import replace

import numpy as np

from hmmgui.scenario import Series

_FEWEST_DIGITS = 6
_MOST_TYPED = 12  # A number with more digits than this was computed.


class Rounded:
    """`shown` is the sequence to print. In each of its columns a number stands for just one stored value."""

    def __init__(self, series: Series | None) -> None:
        self.shown = series
        self._stored: list[dict[float, float]] = []
        if series and series.observations.dtype.kind == "f":
            short = [_shortened(column) for column in _columns(series)]
            self._stored = [{rounded: value for value, rounded in own.items()} for own in short]
            self.shown = _exchanged(series, short)

    def restored(self, typed: Series) -> Series:
        """With the stored value wherever a number is still as it was shown."""
        fits = typed.observations.dtype.kind == "f" and typed.observations.size == len(typed) * len(self._stored)
        return _exchanged(typed, self._stored) if fits and typed and any(self._stored) else typed


def _shortened(column: list[float]) -> dict[float, float]:
    """Each computed value, to as few digits as tell it from all the others."""
    values = {value for value in column if value == value}
    left = {value for value in values if value % 1 and float(f"{value:.{_MOST_TYPED}g}") != value}
    short: dict[float, float] = {}
    for digits in range(_FEWEST_DIGITS, _MOST_TYPED + 1):
        if not left:
            break
        rounded = {value: float(f"{value:.{digits}g}") for value in values}
        counts = Counter(rounded.values())
        short |= {value: rounded[value] for value in left if counts[rounded[value]] == 1 and rounded[value] % 1}
        left -= short.keys()
    return short


def _columns(series: Series) -> list[list[float]]:
    columns: list[list[float]] = series.observations.reshape(len(series), -1).T.tolist()
    return columns


def _exchanged(series: Series, changes: list[dict[float, float]]) -> Series:
    columns = [list(map(own.get, column, column)) for own, column in zip(changes, _columns(series), strict=True)]
    return replace(series, observations=np.array(columns).T.reshape(series.observations.shape))
