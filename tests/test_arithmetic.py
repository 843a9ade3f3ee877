import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmgui.errors import InputError
from hmmgui.scenario import Cell
from hmmgui.scenario.edits.values import set_entries
from hmmgui.scenario.examples import example
from hmmgui.scenario.file.reading import load
from hmmgui.scenario.file.writing import save
from hmmgui.text.arithmetic import parse_value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.7*0.8+0.3*0.3", 0.65),
        ("= 1 − 0.7", 0.3),
        ("0,1 + 0,2", 0.3),
        ("（０.５＋０.１）×５０％", 0.3),
        ("1-0.5-0.25", 0.25),
        ("1/2/4", 0.125),
        ("1/½", 2),
        ("-2^2", -4),
        ("2**3^2", 512),
        ("0.5² x 2⁻¹", 0.125),
        ("3.2 × 10^-5", 3.2e-5),
        ("max [ 0.3 × 0.05,  0.2 × 0.4 ] × 0.8", 0.064),
        ("max(0,1; 0,2)", 0.2),
        ("log₂(1/8) + log10(100) + sqrt(4) * exp(ln(3))", 5),
        ("1e-400 * 1e399", 0.1),
    ],
)
def test_arithmetic_gives_the_nearest_float(text, value):
    assert parse_value(text) == value


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("0.5*", "unfinished"),
        ("(1-0.5", "unfinished"),
        ("0.5(1+1)", r"at “\(”"),
        ("1½ + 1", "cannot be read"),
        ("1 + 2 3", "at “3”"),
        ("1,000 * 2", "could be"),
        ("1/(1-1)", "zero"),
        ("sqrt(-1)", "no value"),
        ("ln(0)", "too large"),
        ("9^9^9^9", "too large"),
        ("0.1^400", "too small"),
        ("abs(-1)", "at “abs”"),
        ("(" * 100 + "1" + ")" * 100, "nested"),
        ("1+" * 10**6 + "1", "400 characters"),
        ("abc", "not a number"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_cause(text, reason):
    with pytest.raises(InputError, match=reason):
        parse_value(text)


@given(st.lists(st.sampled_from([*"019.,e+-*/^()%²½ ", "ln(", "exp(", "max(", "99999999999999999999"]), max_size=14))
def test_any_text_gives_a_finite_number_or_a_refusal(pieces):
    with suppress(InputError):
        assert math.isfinite(parse_value("".join(pieces)))


def test_a_cell_shows_the_value_and_keeps_the_text_through_a_file(tmp_path):
    typed = {Cell("emission", 0, 0): "0.7*0.8 + 0.3*0.3", Cell("emission", 0, 1): "1-0.65", Cell("start", 0): "1-2/3"}
    scenario = set_entries(example().load(), typed)
    save(scenario, tmp_path / "model.json")
    again = load(tmp_path / "model.json")
    assert again == scenario and again.model.emission.table[0].tolist() == [0.65, 0.35]
    assert (again.emission.text(0, 0), again.emission.label(0, 0)) == ("0.7*0.8 + 0.3*0.3", "0.65")
