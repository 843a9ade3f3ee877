"""How an interval is written."""

import math

from hmmgui.text.numerals import format_number

_NEGLIGIBLE = 0.01  # Of the last place.


def interval_text(low: float, high: float, digits: int = 2) -> str:
    """Rounded outwards. With two digits, its width is from 3 to 30 units of the last place.

    An end takes more places rather than be rounded to 0 or 1, since a reader asks whether those are inside.
    """
    width = high - low if high < math.inf else abs(low) or 1
    unit = 10.0 ** (math.floor(math.log10(width / 3)) - digits + 2)
    ends = []
    for rounded, value in ((math.floor, low), (math.ceil, high)):
        if value == math.inf:
            ends.append("∞")
            continue
        end = rounded(value / unit) * unit
        if end in (0, 1) and (gap := abs(value - end)) > _NEGLIGIBLE * min(unit, 0.1):
            finer = 10.0 ** math.floor(math.log10(gap))
            end = rounded(value / finer) * finer
        ends.append(format_number(end, 12))
    return (" … " if low < 0 or "×" in "".join(ends) else "–").join(ends)
