"""Numbers as people type them and as we show them."""

import math
import re
import unicodedata
from decimal import ROUND_HALF_UP, Context, Decimal

from hmmgui.errors import InputError
from hmmgui.i18n import _

_DECIMAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_NUMBER = re.compile(rf"([-+]?{_DECIMAL})\s*(?:/\s*({_DECIMAL})|(%))?", re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_PLAIN_SIGNS = str.maketrans("−⁄。", "-/.")
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST = 400
SUM_NOISE = 1e-9  # A long sum of probabilities may miss 1 by this much.


def plain_digits(text: str) -> str:
    """Full-width digits, ½ and the like in ASCII. NFKC would turn 10² into 102, so powers stay as they are."""
    if text.isascii():
        return text.strip()
    folded = (
        c if unicodedata.name(c, "").startswith("SUPERSCRIPT") else unicodedata.normalize("NFKC", c) for c in text
    )
    return "".join(folded).translate(_PLAIN_SIGNS).strip()


def is_one_number(text: str) -> bool:
    """Whether it has a form that `parse_number` knows."""
    return bool(_NUMBER.fullmatch(plain_digits(text)))


def parse_number(text: str) -> float:
    """Read 0.25, .25, 0,25, 1/4, 25% or 2.5e-1."""
    match = _NUMBER.fullmatch(plain_digits(text)) if len(text) <= _LONGEST else None
    if not match or re.search(r"\d[¼-¾⅐-⅞]", text):
        raise InputError(_("“{text}” is not a number. Write it like 0.25, 1/4 or 25%.").format(text=shorten(text)))
    top, bottom, percent = match.groups()
    if _THOUSANDS.fullmatch(top):
        raise InputError(
            _("“{text}” could be {decimal} or {whole}. Write it one of those ways.").format(
                text=text, decimal=top.replace(",", "."), whole=top.replace(",", "")
            )
        )
    numerator = float(top.replace(",", "."))
    denominator = float(bottom.replace(",", ".")) if bottom else 1.0
    if denominator == 0:
        raise InputError(_("“{text}” divides by zero.").format(text=shorten(text)))
    # In decimal, so that 7% is exactly the float 0.07.
    value = float(Decimal(repr(numerator)) / 100) if percent else numerator / denominator
    if not math.isfinite(value) or (value == 0 and re.match(r"[^eE]*[1-9]", top)):
        raise InputError(_("“{text}” is too large or too small to compute with.").format(text=shorten(text)))
    return value + 0.0


def exact_text(value: float) -> str:
    """The shortest text that reads back as this very float."""
    return repr(float(value)).removesuffix(".0")


def typed_or_rounded(value: float) -> str:
    """As typed, unless it has more digits than anyone would type."""
    return text if len(text := exact_text(value)) <= 12 else format_number(value, 6)


def format_number(value: float, digits: int = 4) -> str:
    """To so many significant digits, halves rounded up as on paper; whole digits are never dropped."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if math.isnan(value):
        return "?"
    # Twelve digits first: 0.074649999999999 is 0.07465 with rounding noise.
    twelve = f"{value:.{max(12, digits) - 1}e}"
    # Unless a half is to be rounded, Python's own rounding agrees, and is several times quicker.
    if 1e-4 <= abs(value) < 10 ** (digits - 1) and twelve[digits + 1 + (value < 0)] != "5":
        return f"{value:.{digits}g}".replace("-", "−")
    return _format_decimal(Decimal(twelve), digits)


def format_exp(log_value: float, digits: int = 4) -> str:
    """e to the power given, written out even where no float can hold it: 3.1 × 10⁻⁴⁵⁶."""
    if max(digits, 4) * math.log(10) <= log_value < 700:  # A product of densities, whose whole digits mean nothing.
        rounded = Decimal(f"{math.exp(log_value):.{max(12, digits) - 1}e}").normalize(Context(digits, ROUND_HALF_UP))
        return _scientific(f"{rounded.scaleb(-rounded.adjusted()):f}", rounded.adjusted())
    if abs(log_value) < 700 or not math.isfinite(log_value):
        return format_number(math.exp(log_value), digits)
    exponent, fraction = divmod(log_value / math.log(10), 1)
    known_digits = 15 - len(str(int(abs(exponent))))
    if known_digits < 1:
        return f"exp({format_number(log_value, digits)})"
    mantissa = format_number(10**fraction, min(digits, known_digits))
    return _scientific("1", int(exponent) + 1) if mantissa == "10" else _scientific(mantissa, int(exponent))


def format_probability(value: float, digits: int = 4) -> str:
    """Or a ratio. With as many more digits as it takes to tell it from 1."""
    while (text := format_number(value, digits)) == "1" and abs(value - 1) > SUM_NOISE:
        digits += 1
    return text


def format_log_probability(log_value: float, digits: int = 4) -> str:
    """The same, from its natural log."""
    return format_probability(math.exp(log_value), digits) if abs(log_value) < 1 else format_exp(log_value, digits)


def without_long_nines(text: str, digits: int) -> str:
    """For a cell or a label that has room for only one digit more than those asked for."""
    return "≈ 1" if len(text) > digits + 3 and re.fullmatch(r"(0\.9+|1\.0+)\d", text) else text


def format_share(share: float, places: int, kind: str = "%") -> str:
    """As a percentage or, with "f", a decimal. It has more places if it would be rounded to none or all."""
    while 0 < share < 1 and places < 12 and f"{share:.{places}{kind}}" in (f"{x:.{places}{kind}}" for x in (0, 1)):
        places += 1
    return f"{share:.{places}{kind}}"


def _format_decimal(value: Decimal, digits: int) -> str:
    if not value:
        return "0"
    if 0 <= value.adjusted() < 12:
        digits = max(digits, value.adjusted() + 1)
    rounded = value.normalize(Context(prec=digits, rounding=ROUND_HALF_UP))
    exponent = rounded.adjusted()
    plain = -5 < exponent < (12 if len(rounded.as_tuple().digits) > 1 else 8)  # Nobody can count eight zeros.
    text = f"{rounded:f}" if plain else _scientific(f"{rounded.scaleb(-exponent):f}", exponent)
    return text.replace("-", "−")


def _scientific(mantissa: str, exponent: int) -> str:
    return f"{mantissa} × 10{str(exponent).translate(_SUPERSCRIPT)}"


def shorten(text: str, most: int = 60) -> str:
    """For quoting input in a message."""
    return text if len(text) <= most else text[: most - 1] + "…"
