import math
from decimal import ROUND_HALF_UP, Context, Decimal

import pytest

from hmmgui import InputError
from hmmgui.text.numerals import format_exp, format_number, parse_number


@pytest.mark.parametrize("text", ["0.25", ".25", "1/4", " 1 / 4 ", "25%", "0,25", "2.5e-1", "０．２５", "¼", "+0.25"])
def test_a_quarter_as_people_type_it(text):
    assert parse_number(text) == 0.25


@pytest.mark.parametrize(
    "text", ["", "1/0", "nan", "inf", "1e999999999", "1e-999", "1,250", "1½", "10²", "1_0", "0.2.5"]
)
def test_what_is_no_number_or_could_be_two_is_refused(text):
    with pytest.raises(InputError):
        parse_number(text)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.3, "0.3"), (0.0999996, "0.1"), (0.012345, "0.01235"), (-66678.07, "−66678"), (1.2e-7, "1.2 × 10⁻⁷"), (0, "0")],
)
def test_four_digits_rounded_as_on_paper(value, text):
    assert format_number(value) == text


def test_a_probability_below_the_smallest_float_is_written_out():
    assert format_exp(math.log(3.1) - 456 * math.log(10)) == "3.1 × 10⁻⁴⁵⁶"
    assert format_exp(math.log(9.99999) - 456 * math.log(10)) == "1 × 10⁻⁴⁵⁵"
    assert format_exp(-math.inf) == "0"


@pytest.mark.parametrize("digits", [1, 4, 6])
def test_every_short_decimal_rounds_half_up(digits):
    for whole in range(5, 2_000_000, 1995):
        number = Decimal(whole).scaleb(-7 + whole % 2)
        expected = Context(prec=digits, rounding=ROUND_HALF_UP).plus(number)
        if number >= Decimal("0.0001"):
            assert format_number(-float(number), digits) == f"−{expected.normalize():f}"


def test_a_large_density_has_only_the_digits_asked_for():
    assert format_exp(math.log(432173669426)) == "4.322 × 10¹¹"
    assert format_exp(math.log(999_999)) == "1 × 10⁶" and format_exp(math.log(4321.7)) == "4322"


def test_a_long_run_of_zeros_is_written_as_a_power():
    assert [format_number(value) for value in (1e7, 1e8, 123456789)] == ["10000000", "1 × 10⁸", "123456789"]
