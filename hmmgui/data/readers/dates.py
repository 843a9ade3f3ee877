"""Dates and clock times as people write them."""

import datetime
import re
from collections.abc import Sequence

DAY = 86_400
LEAP_YEAR = 366 * DAY
YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
# Both Python and polars run this. Its groups: the half of the day, hours, minutes, seconds, a.m. or p.m., the zone,
# and a year that follows.
CLOCK = (
    r"(?i)T?(上午|下午)? ?(\d{1,3})[:时](\d\d)分?(?::?(\d\d(?:[.,]\d+)?)秒?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:[a-z]{1,4})?([-+]\d\d(?::?\d\d)?)?( \d{4})?$"
)
_MONTHS = [  # In English, German, French and Spanish.
    "jan(?:uary?|v|vier)?|ene(?:ro)?", "f[eé](?:b|bruary?|brero|vr?|vrier)", "m[aä]r(?:ch|zo?|s)?|mrz",
    "a[pbv]r(?:il)?", "ma(?:yo?|i)", "jun(?:e|io?)?|juin", "jul(?:y|io?)?|juil(?:let)?", "aug(?:ust)?|août|ago(?:sto)?",
    "sep(?:t|tember|tembre|tiembre)?", "o[ck]t(?:ober|obre|ubre)?", "nov(?:ember|i?embre)?",
    "d[eéi][cz](?:ember|i?embre)?",
]  # fmt: skip
_MONTH = re.compile("|".join(f"({names})" for names in _MONTHS))
_IGNORED = re.compile(
    r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:星期|周)[一二三四五六日天]|(?<=\d)(?:st|nd|rd|th)\b|份"
    r"|^fy|\[yr\d+\]|(?<=年)第?1-(?=\d+[月季])"  # A fiscal year, the World Bank's code, and a year to date.
)
_CHINESE = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
_COMPACT = re.compile(r"((?:18|19|20)\d\d)(\d\d)(\d\d)?(?:(?<=\d{8})[T_ ](?=\d))?([0-2]\d(?:[0-5]\d){0,2})?")
_PERIODS = {"q": 3, "季度": 3, "h": 6, "m": 1, "月": 1}  # Their months.
# Each form has a letter for each part: Y is a year, n a smaller number, M a month or a longer period, W a week.
_FORMS = {
    "Ynn": ["ymd"], "nnY": ["dmy", "mdy"], "nnn": ["ymd", "dmy", "mdy"], "Yn": ["ym"], "nY": ["my"], "Y": ["y"],
    "YMn": ["ymd"], "nMY": ["dmy"], "MnY": ["mdy"], "nMn": ["dmy", "ymd"], "Mnn": ["mdy"], "YM": ["ym"], "MY": ["my"],
    "Mn": ["md", "my"], "nM": ["dm", "ym"], "M": ["m"], "YW": ["yw"],
}  # fmt: skip


def is_date(cell: str) -> bool:
    """A date, a clock time or both; not a plain number, though 20240131 may be a date."""
    if len(cell) > 60 or re.fullmatch(r"[-+]?\d*(?:[.,]\d*)?|\d{1,3}(?:[., ]\d{3})+(?:[.,]\d*)?", cell):
        return False
    date = re.sub(CLOCK, r"\7", cell).strip()
    return not date or bool(date_readings([date]))


def is_compact_date(cell: str) -> bool:
    return bool(_COMPACT.fullmatch(cell) and date_readings([cell]))


def digit_ranks(labels: Sequence[str]) -> list[int]:
    """The places in time of distinct labels that cannot be read, going by their digits, a year's first.

    Labels with the same digits, as 2023 IV and 2023 III, run the way the rest do. Empty if the digits do not tell.
    """
    digits = [[*map(int, YEAR.findall(label)[:1] + re.findall(r"\d{1,18}", label))] for label in labels]
    if not all(digits) or digits[0] == digits[-1]:
        return []
    order = sorted(range(len(labels))[:: 1 if digits[0] < digits[-1] else -1], key=digits.__getitem__)
    return sorted(range(len(labels)), key=order.__getitem__)


def date_readings(dates: Sequence[str]) -> dict[str, list[float]]:
    """Seconds from year 1, under each order of year, month and day that fits all. The key is such an order, as dmy."""
    parsed = [_parts(date) for date in dates]
    choices = [_FORMS.get(form, []) for form, _numbers in parsed]
    readings = {}
    for order in max(choices, key=len, default=[]):
        # A date with only one reading, such as 2024-01-31, may stand among those of another form.
        orders = [order if order in each or len(each) != 1 else each[0] for each in choices]
        if all(each in allowed for each, allowed in zip(orders, choices, strict=True)):
            found = [
                dict(zip(each + "s", numbers, strict=False)) for each, (_, numbers) in zip(orders, parsed, strict=True)
            ]
            first = _first_year({parts["y"] for parts in found if parts.get("y", 100) < 100})
            try:
                readings[order] = [_seconds(parts, first) for parts in found]
            except ValueError:
                continue
    return readings


def _parts(date: str) -> tuple[str, list[int]]:
    # A period, such as 2024-01-01/2024-01-07 or the season 2023–24, is taken at its beginning.
    date = re.sub(r"^(\d{4}-\d\d-\d\d)/\d{4}-.*|^(\d{4})[-–/](?:\d{4}|1[3-9]|[2-9]\d|00)$", r"\1\2", date)
    if compact := _COMPACT.fullmatch(date):
        clock = (compact[4] or "").ljust(6, "0")
        seconds = int(clock[:2]) * 3600 + int(clock[2:4]) * 60 + int(clock[4:])
        return "Ynn", [int(compact[1]), int(compact[2]), int(compact[3] or 1), seconds]
    form, numbers = "", []
    text = _IGNORED.sub("", date.casefold())
    text = re.sub(f"({'|'.join(_CHINESE)})(?=[月季])", lambda found: str(_CHINESE.index(found[1]) + 1), text)
    text = re.sub(r"第?(\d+)(月|季度)|\b([1-4])\.? ?(q)(?:uarter|uartal)?", r" \2\4\1\3 ", text)
    for mark, digits, word in re.findall(r"(?:(?<![a-z])([qhmw]|月|季度))?(\d{1,9})|([^-\d/.,年日号 ']+)", text):
        if word and not (month := _MONTH.fullmatch(word)):
            return "", []
        form += "M" if word or mark in _PERIODS else "W" if mark else "Y" if len(digits) == 4 else "n"
        numbers.append((month and month.lastindex) or 0 if word else int(digits) * _PERIODS.get(mark, 1))
    return form, numbers


def _first_year(years: set[int]) -> int:
    """Years of two digits begin after the longest gap among them: 98, 99, 00."""
    rising = sorted(years)
    gaps = {year: (year - rising[index - 1]) % 100 for index, year in enumerate(rising)}
    return max(gaps, key=gaps.__getitem__, default=0)


def _seconds(parts: dict[str, int], first_year: int) -> float:
    year = parts.get("y", 2000)
    year += 0 if year >= 100 else 1900 if year >= first_year > 30 else 2000
    if "w" in parts:
        return datetime.date.fromisocalendar(year, parts["w"], 1).toordinal() * DAY
    return datetime.date(year, parts.get("m", 1), parts.get("d", 1)).toordinal() * DAY + parts.get("s", 0)
