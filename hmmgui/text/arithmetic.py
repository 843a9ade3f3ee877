"""Arithmetic as people type it, such as 0.7*0.8 + 0.3*0.3. The text is parsed here, and is never run as code."""

import math
import re
from collections.abc import Callable
from decimal import Context, Decimal, DivisionByZero, InvalidOperation, Overflow, Underflow, localcontext
from functools import lru_cache

from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.text.numerals import is_one_number, parse_number, plain_digits, shorten

LONGEST, DEEPEST = 400, 30
# In decimal, 0.1 + 0.2 is 0.3. The exponents are wide because a long sequence's probability is below any float.
_CONTEXT = Context(40, Emin=-(10**12), Emax=10**12, traps=[DivisionByZero, InvalidOperation, Overflow, Underflow])
_SIGNS = str.maketrans("×·⋅∗÷–[]【】", "****/-()()")
_RAISED, _LOWERED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"
_TOKEN = r"(?:\d+(?:[{marks}]\d+|\.)?|\.\d+)(?:e[-+]?\d+)?|log2|log10|[a-z]+|\*\*|\S"
_FRACTION = re.compile("[0-9]+/[0-9]+")  # The commonest spelling, which every repaint asks about.
_ALIASES = {"**": "^", "x": "*", ";": ","}
_FUNCTIONS: dict[str, Callable[[Decimal], Decimal]] = {
    "ln": Decimal.ln,
    "log2": lambda x: x.ln() / Decimal(2).ln(),
    "log10": Decimal.log10,
    "exp": Decimal.exp,
    "sqrt": Decimal.sqrt,
}


@lru_cache(1024)  # A counted model has the same few fractions in thousands of cells.
def parse_value(text: str) -> float:
    """A number as `parse_number` reads it, or arithmetic."""
    if not is_arithmetic(text):
        return parse_number(text)
    exact = calculate(text)
    value = float(exact)
    if not math.isfinite(value) or (exact and not value):
        raise InputError(_("“{text}” is too large or too small to compute with.").format(text=shorten(text)))
    return value + 0.0


def is_arithmetic(text: str) -> bool:
    """Whether it is meant as more than one number, well formed or not."""
    if len(text) <= LONGEST and (_FRACTION.fullmatch(text) or is_one_number(text)):
        return False
    start = plain_digits(text[:LONGEST]).translate(_SIGNS)
    return bool(re.search(r"\d", start) and re.search(rf"[-+*/^(=xX{_RAISED}]", start))


def calculate(text: str) -> Decimal:
    """With + − × ÷ ^ %, brackets, max, ln, log2, log10, exp and sqrt. Raises InputError."""
    if len(text) > LONGEST:
        raise InputError(_("Arithmetic can be at most {most} characters long.").format(most=LONGEST))
    try:
        with localcontext(_CONTEXT):
            return _Parser(text).whole()
    except ZeroDivisionError:
        problem = _("“{text}” divides by zero.")
    except (Overflow, Underflow):
        problem = _("“{text}” is too large or too small to compute with.")
    except InvalidOperation:
        problem = _("“{text}” has no value that is a real number.")
    raise InputError(problem.format(text=shorten(text)))


def _tokens(text: str) -> list[str]:
    text = plain_digits(re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", text)).lower().translate(_SIGNS).removeprefix("=")
    text = re.sub(f"[{_RAISED}]+", lambda power: f"^({power[0].translate(str.maketrans(_RAISED, _LOWERED))})", text)
    commas_separate = "max" in text and ";" not in text
    found = re.findall(_TOKEN.format(marks="." if commas_separate else ".,"), text, re.ASCII)
    return [_ALIASES.get(token, token) for token in found]


class _Parser:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(self, text: str) -> None:
        self._text, self._rest, self._depth = text, _tokens(text)[::-1], 0

    def whole(self) -> Decimal:
        value = self._sum()
        if self._rest:
            raise self._unexpected()
        return value

    def _sum(self) -> Decimal:
        value = self._product()
        while sign := self._take("+", "-"):
            value = value + self._product() if sign == "+" else value - self._product()
        return value

    def _product(self) -> Decimal:
        value = self._signed_power()
        while sign := self._take("*", "/"):
            value = value * self._signed_power() if sign == "*" else value / self._signed_power()
        return value

    def _signed_power(self) -> Decimal:
        self._depth += 1
        if self._depth > DEEPEST:
            raise InputError(_("Arithmetic can be nested at most {most} deep.").format(most=DEEPEST))
        if sign := self._take("+", "-"):
            value = self._signed_power() if sign == "+" else -self._signed_power()
        else:
            value = self._atom()
            value = value / 100 if self._take("%") else value
            value = value ** self._signed_power() if self._take("^") else value
        self._depth -= 1
        return value

    def _atom(self) -> Decimal:
        if self._rest and re.match(r"\.?[0-9]", self._rest[-1]):
            number = self._rest.pop()
            parse_number(number.partition("e")[0])  # It refuses 1,000, which can be read in two ways.
            return +Decimal(number.replace(",", "."))
        name = self._take("max", *_FUNCTIONS)
        if not self._take("("):
            raise self._unexpected()
        value = self._sum()
        while name == "max" and self._take(","):
            value = max(value, self._sum())
        if not self._take(")"):
            raise self._unexpected()
        return _FUNCTIONS[name](value) if name in _FUNCTIONS else value

    def _take(self, *wanted: str) -> str:
        return self._rest.pop() if self._rest and self._rest[-1] in wanted else ""

    def _unexpected(self) -> InputError:
        if not self._rest:
            problem = _("“{text}” is unfinished: a number or a closing bracket is missing.")
            return InputError(problem.format(text=shorten(self._text)))
        problem = _("“{text}” cannot be read at “{place}”. Write arithmetic like 0.7*0.8 + 0.3*0.3.")
        return InputError(problem.format(text=shorten(self._text), place=shorten(self._rest[-1], 20)))
