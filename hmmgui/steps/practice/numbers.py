"""A number as a student types it, and whether it is a fair rounding of another."""

import math
import re
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext

from hmmgui.errors import InputError
from hmmgui.steps.formula.notation import Notation
from hmmgui.text.arithmetic import calculate, is_arithmetic
from hmmgui.text.numerals import parse_number, plain_digits

_WIDE = Context(prec=30, Emin=MIN_EMIN, Emax=MAX_EMAX)  # A long sequence's probability is below any float.
_SUPERSCRIPTS = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")
_POWER_OF_TEN = re.compile(
    r"(?:([^/]+?)\s*(?:[eE]|[×xX*·]\s*10\s*(?:\^|\*\*|(?=[⁻⁺⁰¹²³⁴-⁹])))|10\s*\^)\s*[({]?([-+⁻⁺]?[0-9⁰¹²³⁴-⁹]{1,12})[)}]?"
)
_MINUS_INFINITY = ("-∞", "-inf", "-infinity")
_LONGEST = 200
_LEAST_SLACK, _MOST_SLACK = Decimal("0.002"), Decimal("0.06")


@dataclass(frozen=True)
class Typed:
    value: Decimal
    unit: Decimal  # Of its last digit; 0 for a fraction or arithmetic, which are exact.

    @classmethod
    def read(cls, text: str) -> "Typed":
        """0.036, 9/250, 3.6%, 3.6e-2, 3.6 × 10⁻², −∞, or arithmetic. Raises InputError."""
        try:
            return cls._one_number(text)
        except InputError:
            if not is_arithmetic(text):
                raise
        return cls(calculate(text), Decimal(0))

    @classmethod
    def _one_number(cls, text: str) -> "Typed":
        text = plain_digits(text).removeprefix("=").strip()
        if text.lower() in _MINUS_INFINITY:
            return cls(Decimal("-Infinity"), Decimal(0))
        power = _POWER_OF_TEN.fullmatch(text) if len(text) <= _LONGEST else None
        mantissa, exponent = (power[1] or "1", int(power[2].translate(_SUPERSCRIPTS))) if power else (text, 0)
        # Only a logarithm or a density could be meant as thousands, and not to three places.
        value = Decimal(repr(parse_number(mantissa if "." in mantissa else mantissa.replace(",", "."))))
        decimals = re.search(r"[.,](\d*)", mantissa)
        places = (len(decimals[1]) if decimals else 0) + 2 * mantissa.endswith("%")
        unit = Decimal(0 if "/" in mantissa else 1).scaleb(exponent - places, _WIDE)
        return cls(value.scaleb(exponent, _WIDE), unit)

    def distance(self, log: float, notation: Notation) -> float:
        """The gap to a value in this notation, divided by the tolerance: up to 1 is a match.

        The tolerance is the rounding of the typed digits, plus that of the numbers on screen which went into them.
        """
        with localcontext(_WIDE):
            shown = _shown(log, notation)
            if math.isnan(log) or not (shown.is_finite() and self.value.is_finite() and log > -math.inf):
                return 0.0 if shown == self.value else math.inf
            return float(abs(self.value - shown) / (self.unit / 2 + _slack(shown, notation)))

    def between(self, low: float, high: float, notation: Notation) -> bool:
        """Whether it matches some value whose log lies between these."""
        with localcontext(_WIDE):
            inside = _shown(low, notation) <= self.value <= _shown(high, notation)
        return inside or min(self.distance(low, notation), self.distance(high, notation)) <= 1

    def precise(self, log: float, notation: Notation) -> bool:
        """Whether enough digits were typed: two significant ones, a logarithm's first decimal, or all there are."""
        with localcontext(_WIDE):
            shown = _shown(log, notation)
            if log == -math.inf or abs(self.value - shown) <= _slack(shown, notation):
                return True
            return self.unit < 1 if notation.logarithmic else self.unit * 10 <= abs(self.value)


def _shown(log: float, notation: Notation) -> Decimal:
    return Decimal(notation.logarithm(log)) if notation.logarithmic else Decimal(log).exp()


def _slack(shown: Decimal, notation: Notation) -> Decimal:
    last_digit = Decimal("1.5").scaleb(1 - notation.digits)
    if notation.logarithmic:
        return max(_LEAST_SLACK, last_digit.scaleb(shown.adjusted()))
    return abs(shown) * min(max(_LEAST_SLACK, last_digit), _MOST_SLACK)
