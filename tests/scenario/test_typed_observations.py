import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmgui.scenario import Series
from hmmgui.scenario.edits import structure
from hmmgui.scenario.examples import example
from hmmgui.scenario.series import Alphabet
from hmmgui.scenario.typed.observations import UnreadableText, names_text, parse_names, parse_series, series_text

TRIP = ["shopping", "no shopping"]
GAUSSIAN, POISSON = (structure.set_family(example().load(), family) for family in ("gaussian", "poisson"))
WORDS = Alphabet(["do", "n't", "it", ".", ",", "?", "U.S.", "-", "l'", "北京", "我", "爱", "‹?›"], open_vocabulary=True)


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (TRIP, "no shopping, shopping,shopping", ["no shopping", "shopping", "shopping"]),
        (TRIP, "No  Shopping shopping no shopping", ["no shopping", "shopping", "no shopping"]),
        (TRIP, "shopping → ? -> no shopping", ["shopping", None, "no shopping"]),
        (TRIP, "['shopping', None, \"no shopping\"]", ["shopping", None, "no shopping"]),
        (TRIP, "no shopping × 2, shopping x3", ["no shopping"] * 2 + ["shopping"] * 3),
        (TRIP, "shopping\r\nNA\r\n\r\nshopping\r\n", ["shopping", None, "shopping"]),
        ("HT", "HTTH", "HTTH"),
        ("HT", "h-t-t h", "HTTH"),
        ("HT", "HT?H", ["H", "T", None, "H"]),
        ("HT", "(H T) * 2, T", "HTHTT"),
        ("HT", "'HTT'", "HTT"),
        ("123456", "315116", "315116"),
        ("123456", "315 116 24", "31511624"),
        ("123456", "３，１、５。", "315"),
        ("123456", "array([3, 1, 5])", "315"),
        ("123456", "3.0, 1.0", "31"),
        ("红白", "O = （红，白，红）", "红白红"),
        ("红白", "红白红", "红白红"),
        (["晴天", "下雨"], "晴天下雨晴天", ["晴天", "下雨", "晴天"]),
        (["1", "2", "12"], "12 1 2", ["12", "1", "2"]),
        (["x", "1", "2"], "1 x 2 x1", "1x2x1"),
        (["a, b", "c"], "a, b, c", ["a, b", "c"]),
        (["a, b", "a", "b"], 'a, b, "a, b"', ["a", "b", "a, b"]),
        (["\"x'", "<s>", "=1+1", "a_b & 50%"], "\"x' <s>, =1+1 a_b & 50%", ["\"x'", "<s>", "=1+1", "a_b & 50%"]),
        (["?", "a"], '? "?"', [None, "?"]),
        ("ab ", "ab ba", "ab ba"),
        ("ab ", "a, b", "ab"),
        ("+-", "+--+", "+--+"),
        ("()", "(())", "(())"),
        (["-1", "1"], "1 -1, -1", ["1", "-1", "-1"]),
        ("HT", "  ", ""),
    ],
)
def test_names_as_people_type_them(names, text, expected):
    assert parse_names(text, Alphabet(list(names))) == list(expected)


@pytest.mark.parametrize(
    ("names", "text", "marked", "unknown"),
    [
        (TRIP, "shopping, window shopping, eating", "window shopping", ["window shopping", "eating"]),
        (TRIP, "shopping, no", "no", ["no"]),
        ("HT", "HTXHY", "X", ["X", "Y"]),
        ("HT", "H, T, edge", "edge", ["edge"]),
        ("123456", "3, 1, 12", "12", ["12"]),
        ("123456", "1.5", "1.5", ["1.5"]),
        ("123456", "3157", "7", ["7"]),
        ("红白", "红白黑", "黑", ["黑"]),
        ([], "rain sun rain", "rain", ["rain", "sun"]),
        (["1", "2", "11", "12"], "1112", "1112", []),
        ("HT", "× 3", "× 3", []),
        ("HT", "H × 99999999999999999999", "× 99999999999999999999", []),
    ],
)
def test_bad_text_is_located(names, text, marked, unknown):
    with pytest.raises(UnreadableText) as caught:
        parse_names(text, Alphabet(list(names)))
    assert (text[slice(*caught.value.span)], list(caught.value.unknown)) == (marked, unknown)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't do it, Zoë.", "Do n't do it , Zoë ."),
        ("Is the U.S. well-known?", "Is the U.S. well - known ?"),
        ('"Pay $3.50 (now)..."', '" Pay $ 3.50 ( now ) ... "'),
        ("l'eau", "l' eau"),
        ("我爱北京。", "我 爱 北京 。"),
        ("हिन्दी भाषा।", "हिन्दी भाषा ।"),
    ],
)
def test_a_sentence_is_split_as_the_vocabulary_has_it(text, words):
    assert parse_names(text, WORDS) == words.split()


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1.5, -2 ? 3e2", [1.5, -2, math.nan, 300]),
        ("1,5 2,25", [1.5, 2.25]),
        ("1,5\n2\n0,25\n", [1.5, 2, 0.25]),
        ("1,5; NA; 2", [1.5, math.nan, 2]),
        ("1,5,2", [1, 5, 2]),
        ("1,5,2 7,1,3", [1, 5, 2, 7, 1, 3]),
        ("1.5,2.5, 3", [1.5, 2.5, 3]),
        ("[1. 2.5 nan]", [1, 2.5, math.nan]),
        ("−１．５，2 × 2", [-1.5, 2, 2]),
    ],
)
def test_numbers_as_people_type_them(text, numbers):
    np.testing.assert_array_equal(parse_series(text, GAUSSIAN).observations, numbers)


@pytest.mark.parametrize(
    ("scenario", "text", "marked"),
    [
        (GAUSSIAN, "1 inf", "inf"),
        (GAUSSIAN, "1 1e999999999", "1e999999999"),
        (GAUSSIAN, "963 1,120", "1,120"),
        (GAUSSIAN, "1,5, 2,5", "1,5"),
        (POISSON, "3 2.5", "2.5"),
        (POISSON, "3 -1", "-1"),
    ],
)
def test_bad_numbers_are_located(scenario, text, marked):
    with pytest.raises(UnreadableText) as caught:
        parse_series(text, scenario)
    assert text[slice(*caught.value.span)] == marked


def test_the_text_is_the_plain_one():
    assert names_text(["no shopping", None, "shopping"], Alphabet(TRIP)) == "no shopping, ?, shopping"
    assert names_text(list("HT" * 10), Alphabet("HT")) == "HT" * 10
    assert names_text(["a, b", "a"], Alphabet(["a", "b", "a, b"])) == '"a, b", a'
    assert names_text(["Do", "n't", "?"], WORDS) == "Do n't ?"


AWKWARD = st.text("aAx1 ,?\"'\\()[]×*->=\n红", min_size=1, max_size=4)


@settings(max_examples=300)
@given(st.lists(AWKWARD, min_size=1, max_size=5, unique=True), st.booleans(), st.data())
def test_any_names_read_back(names, open_vocabulary, data):
    alphabet = Alphabet(names, open_vocabulary)
    sequence = data.draw(st.lists(st.sampled_from([*names, None]), max_size=15))
    assert parse_names(names_text(sequence, alphabet), alphabet) == sequence


@given(st.lists(st.floats(-1e150, 1e150) | st.just(np.nan), max_size=8))
def test_any_numbers_read_back(numbers):
    series = Series(np.array(numbers, dtype=float))
    assert parse_series(series_text(series, GAUSSIAN), GAUSSIAN) == series


def test_a_long_run_is_read_whole():
    assert parse_names("ACGT" * 40_000, Alphabet("ACGT")) == list("ACGT" * 40_000)
    assert parse_names("ab " * 40_000, Alphabet("ab ")) == list("ab " * 40_000)
