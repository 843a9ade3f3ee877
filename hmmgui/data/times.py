"""Whether a table's times run forwards or backwards."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_PART = rf"(\d{{1,4}}|{_MONTH})"
_DATE = re.compile(rf"{_PART}[-/. 年]{{1,2}}{_PART}[-/., 月]{{1,2}}(\d{{1,4}})日?(?:[ T](.*))?", re.IGNORECASE)
_YEAR_MONTH = re.compile(r"(\d{4})(?:[-/年]|-?Q)(\d{1,2})月?")
_PROBES = 60


def is_date(cell: str) -> bool:
    return bool(
        (_DATE.fullmatch(cell) and not re.fullmatch(r"\d+(?:[. ]\d{3})+.*", cell)) or _YEAR_MONTH.fullmatch(cell)
    )


def direction(times: NDArray[Any]) -> tuple[int, int]:
    """1 forwards, −1 backwards, or 0 with the index of a time that is out of order. Unknown text goes forwards."""
    if times.dtype != object:
        known = np.flatnonzero(~np.isnan(times))
        steps = np.diff(times[known])
        if (steps >= 0).all() or (steps <= 0).all():
            return 1 if (steps >= 0).all() else -1, 0
        wrong = steps < 0 if (steps > 0).sum() >= (steps < 0).sum() else steps > 0
        return 0, int(known[wrong.argmax() + 1])
    probes = np.unique(np.linspace(0, len(times) - 1, min(_PROBES, len(times))).astype(int)).tolist()
    probes = [index for index in probes if times[index]]
    readings = list(_readings([times[index] for index in probes]))
    if not readings or any(keys == sorted(keys) for keys in readings):
        return 1, 0
    if any(keys == sorted(keys, reverse=True) for keys in readings):
        return -1, 0
    return 0, next(index for index, (a, b) in zip(probes[1:], pairwise(readings[0]), strict=True) if a > b)


def _readings(cells: list[str]) -> Iterator[list[tuple[int, ...]]]:
    """Sort keys under each order of year, month and day that fits every cell."""
    months = [_YEAR_MONTH.fullmatch(cell) for cell in cells]
    if all(months):
        yield [(int(month[1]), int(month[2])) for month in months if month]
    dates = [date for cell in cells if (date := _DATE.fullmatch(cell))]
    if not dates or len(dates) < len(cells):
        return
    parts = [[_number(part) for part in date.groups()[:3]] for date in dates]
    if all(part == parts[0] for part in parts):  # Within one day; across days the clock may be put back.
        if all(re.fullmatch(r"\d\d:[\d:.]{2,20}Z?", date[4] or "") for date in dates):
            yield [tuple(map(int, re.findall(r"\d\d?", date[4]))) for date in dates]
        return
    for year, month, day in ((0, 1, 2), (2, 1, 0), (2, 0, 1)):
        if all(part[month] <= 12 and part[day] <= 31 for part in parts):
            yield [(part[year], part[month], part[day]) for part in parts]
            yield [((part[year] + 50) % 100, part[month], part[day]) for part in parts]  # From 99 on to 00.


def _number(part: str) -> int:
    return int(part) if part.isdecimal() else _MONTHS.index(part[:3].casefold()) + 1
