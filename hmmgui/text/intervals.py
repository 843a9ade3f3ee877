"""How an interval is written."""

import math

from hmmgui.text.numerals import format_number


def interval_text(low: float, high: float, digits: int = 2) -> str:
    """Rounded outwards. With two digits, its width is from 3 to 30 units of the last place."""
    unit = 10.0 ** (math.floor(math.log10((high - low) / 3)) - digits + 2)
    ends = (
        format_number(rounded(value / unit) * unit, 12) for rounded, value in ((math.floor, low), (math.ceil, high))
    )
    return (" … " if low < 0 else "–").join(ends)
