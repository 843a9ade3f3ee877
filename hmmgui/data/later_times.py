"""The times that follow a sequence's own: the next years, months, working days or minutes."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.data.readers.dates import CLOCK, DAY, is_compact_date, is_date
from hmmgui.scenario.series import listed

_RECENT = 60  # The times whose spacing goes on.
_FIRST_DAY = np.datetime64("0000-12-31", "s")  # From which `date_readings` counts.


def later_times(times: NDArray[Any], steps: int) -> list[Any]:
    """Numbers, or dates as ISO writes them. Times that show no way on are followed by “+1”, “+2”, …"""
    recent, ahead = times[-_RECENT:], np.arange(1, steps + 1)
    found = _numbers(recent.astype(np.float64), ahead) if times.dtype.kind in "fiu" else _texts(recent, ahead)
    return found or [f"+{step}" for step in ahead]


def _usual(gaps: NDArray[Any]) -> Any:
    return np.sort(gaps)[(len(gaps) - 1) // 2]


def _numbers(recent: NDArray[Any], ahead: NDArray[Any]) -> list[Any]:
    gaps = np.diff(recent)
    if not len(gaps) or not (gaps >= 0).all() or not (gap := _usual(gaps)) > 0:
        return []
    if np.allclose(gaps, gap, rtol=0.2):  # Such as 1998.646, 1998.650, 1998.654, 1998.657.
        gap = gaps.mean()
    digits = next((digits for digits in range(15) if np.allclose(recent.round(digits), recent, 1e-14, 0)), 15)
    return listed((recent[-1] + gap * ahead).round(digits))


def _texts(recent: NDArray[Any], ahead: NDArray[Any]) -> list[Any]:
    import polars as pl

    from hmmgui.data.readers.columns import date_and_clock_readings

    texts = [str(time).strip() for time in recent]
    readings = date_and_clock_readings(pl.Series(texts)) if all(map(_is_dated, texts)) else []
    rising = [each for each in readings if len(each[0]) > 1 and (np.diff(each[0]) > 0).all()]
    if not rising:
        return _counted(texts, ahead)
    # Of day-first and month-first, the one whose spacing is the more even.
    seconds, period = min(rising, key=lambda each: np.diff(each[0]).std() / np.diff(each[0]).mean())
    moments = _FIRST_DAY + seconds.round().astype(np.int64)
    if (seconds % DAY).any() or period == DAY:
        later = np.datetime_as_string(
            moments[-1] + _usual(np.diff(moments)) * ahead, "s" if (seconds % 60).any() else "m"
        )
    else:
        later = _dates(moments.astype("datetime64[D]"), ahead, texts[-1])
    zone = " UTC" * bool((clock := re.search(CLOCK, texts[-1])) and clock[6])
    return [text[11 if period == DAY else 5 if period else 0 :].replace("T", " ") + zone for text in later.tolist()]


def _is_dated(text: str) -> bool:
    return is_date(text) or is_compact_date(text)


def _names_days(text: str) -> bool:
    return len(re.findall(r"\d+|[^\W\d年月日第季度]{3,}", text)) > 2 or bool(re.search(r"\d{8}", text))


def _dates(days: NDArray[Any], ahead: NDArray[Any], written: str) -> Any:
    months, gap = days.astype("datetime64[M]"), _usual(np.diff(days))
    month_ends = ((days + 4).astype("datetime64[M]") != months).all() and np.ptp(days - months)
    four_weekly = gap == np.timedelta64(28, "D") and not np.ptp(np.diff(days)) and np.ptp(days - months)
    if gap >= np.timedelta64(28, "D") and not np.ptp(np.diff(months)) and not four_weekly:
        later = months[-1] + (months[-1] - months[-2]) * ahead
        lasts = (later + 1).astype("datetime64[D]") - 1
        if re.search(r"(?i)q|季度", written):
            return np.array([f"{month.year}-Q{(month.month + 2) // 3}" for month in later.tolist()])
        if month_ends:
            return np.datetime_as_string(lasts)
        return np.datetime_as_string(
            np.minimum(later + (days[-1] - months[-1]), lasts), "D" if _names_days(written) else "M"
        )
    if gap == np.timedelta64(1, "D") and np.is_busday(days).all() and np.ptp(days) > np.timedelta64(5, "D"):
        return np.datetime_as_string(np.busday_offset(days[-1], ahead))
    return np.datetime_as_string(days[-1] + gap * ahead)


def _counted(texts: list[str], ahead: NDArray[Any]) -> list[Any]:
    """Such as Week 1, Week 2."""
    parts = [match.groups() for text in texts if (match := re.fullmatch(r"(\D*)(\d{1,15})(\D*)", text))]
    if len(parts) < len(texts) or any(one[::2] != other[::2] for one, other in pairwise(parts)):
        return []
    before, _last, after = parts[-1]
    return [f"{before}{number}{after}" for number in _numbers(np.array([float(each[1]) for each in parts]), ahead)]
