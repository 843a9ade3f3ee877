"""Seeded damage to good input: each result is read, or refused in a sentence. FUZZ_RUNS makes the run longer."""

import math
import os
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from hmmgui.errors import InputError
from hmmgui.scenario import Cell, Variable, templates
from hmmgui.scenario.edits import structure
from hmmgui.scenario.edits.pasted_matrix import paste_matrix
from hmmgui.scenario.examples import example
from hmmgui.scenario.typed.observations import UnreadableText, parse_series, series_text
from hmmgui.text.numerals import exact_text, parse_number

RUNS = int(os.environ.get("FUZZ_RUNS", "1000"))
PIECES = [
    *"0123456789.,;/%-+eE \t\n\r?\"'\\[](){}&|×*x，。→０½²٣\0\ud800😀İß",
    *["1/0", "1e999999999", "1e-999", "1e308", "nan", "inf", "...", "\\\\", "\\frac", "\\begin{a}", "\\end{a}"],
    *["[" * 300, "9" * 500, " " * 300, "× 1000", "start", "shopping", "The Bund"],
]
TRIP = example().load()


def with_symbols(*names, open_vocabulary=False):
    scenario = templates.fully_connected(2, len(names))
    return replace(scenario, variables=(replace(Variable.of_symbols(names), open_vocabulary=open_vocabulary),))


def damaged(text, chance):
    for _edit in range(chance.randint(1, 4)):
        start = chance.randint(0, len(text))
        end = min(len(text), start + chance.choice([0, 0, 1, 1, 3, 1000]))
        text = text[:start] + chance.choice([chance.choice(PIECES), "", text[start:end] * 2]) + text[end:]
    return text


def number(text, _chance):
    value = parse_number(text)
    assert math.isfinite(value) and parse_number(exact_text(value)) == value


READERS = [
    TRIP,
    with_symbols(*"123456"),
    with_symbols(*"ab ,"),
    with_symbols("a, b", "a", "(x)", "11", "1"),
    with_symbols("it", "n't", "?", "‹?›", open_vocabulary=True),
    structure.set_family(TRIP, "gaussian"),
    structure.set_family(TRIP, "poisson"),
]


def observations(text, chance):
    scenario = chance.choice(READERS)
    try:
        series = parse_series(text, scenario)
    except UnreadableText as error:
        assert 0 <= error.span[0] < error.span[1] <= len(text)
        raise
    assert len(series) > 5000 or parse_series(series_text(series, scenario), scenario) == series


TARGETS = [TRIP, structure.set_end(TRIP, True), READERS[1], READERS[5], templates.fully_connected(1, 1)]


def matrix(text, chance):
    scenario = chance.choice(TARGETS)
    table, grid = chance.choice(list(scenario.grids.items()))
    pasted = paste_matrix(scenario, text, Cell(table, *map(chance.randrange, grid.values.shape)))
    for grid in pasted.grids.values():
        assert np.isfinite(grid.values).all() and len(grid.values) == len(pasted.states)
        assert all(parse_number(text) == grid.values[index] for index, text in grid.typed.items())
    assert pasted.review.problems or pasted.model.n_states == len(pasted.states)


SEEDS = {
    number: ["0.25", "1/4", "25%", "0,25", "-2.5e-1"],
    observations: [
        "no shopping, shopping × 2, ?",
        "315116 24",
        "1,5 2,5",
        '["a", ?]',
        "Isn't it?",
        "(1, 1) * 3",
        "ab a",
    ],
    matrix: [
        "\tHappy Valley\tDisneyland\nHappy Valley\t1/2\t50%\nDisneyland\t0\t1",
        "array([[0.5, 0.25, 0.25],\n [0., 1., 0.],\n [0.1, 0.2, 0.7]])",
        "A = [0.5 0.5; 0 1; 1 0];",
        r"\begin{pmatrix} \frac{1}{2} & .5 \\ 0 & 1 \end{pmatrix}",
        "state,1,2\na,0.5,0.5\nb,1,0",
        "0,5 0,5\n1 0",
    ],
}


@pytest.mark.parametrize("read", SEEDS, ids=lambda read: read.__name__)
def test_damaged_text_is_read_or_refused_in_a_sentence(read):
    chance, outcomes = random.Random(8), Counter()
    for _run in range(RUNS):
        text = damaged(chance.choice(SEEDS[read]), chance)
        try:
            read(text, chance)
            outcomes["read"] += 1
        except InputError as error:
            assert str(error).endswith(".") and len(str(error)) < 400, text
            outcomes["refused"] += 1
        except Exception as error:
            error.add_note(ascii(text))
            raise
    print(read.__name__, dict(outcomes))
    assert outcomes["read"] and outcomes["refused"]
