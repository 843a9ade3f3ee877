"""Seeded damage to good input: each result is read, or refused in a sentence. FUZZ_RUNS makes the run longer."""

import math
import os
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import hmmgui
from hmmgui.data import ReadOptions, read_dataset
from hmmgui.data.readers.alignments import alignment_text, read_alignment
from hmmgui.errors import InputError
from hmmgui.scenario import Cell, Variable, templates
from hmmgui.scenario.edits import structure
from hmmgui.scenario.edits.pasted_matrix import paste_matrix
from hmmgui.scenario.edits.pasted_model import paste_model
from hmmgui.scenario.examples import example
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from hmmgui.scenario.profile import build_profile
from hmmgui.scenario.typed.observations import UnreadableText, parse_series, series_text
from hmmgui.scenario.typed.particles import parse_initial, parse_randoms, run_particles
from hmmgui.scenario.typed.paths import parse_path, typed_path
from hmmgui.text.arithmetic import parse_value
from hmmgui.text.numerals import exact_text, parse_number
from tests.families.samples import SAMPLES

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
    *(SAMPLES[name].scenario() for name in ("two sensors", "mixed", "multivariate-gaussian", "track", "von-mises")),
    example("chinese-words").load(),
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


def arithmetic(text, _chance):
    assert math.isfinite(parse_value(text))


def model(text, chance):
    if not (pasted := paste_model(chance.choice([templates.blank(), *TARGETS]), text)):
        raise InputError("It is left for the import.")
    assert from_json(to_json(pasted.scenario), drafts=True) == pasted.scenario


def path(text, _chance):
    states = parse_path(text, TRIP)
    assert len(states) > 5000 or parse_path(typed_path(states, TRIP), TRIP).tolist() == states.tolist()


def particles(text, _chance):
    initial, _bar, randoms = text.partition("|")
    states = parse_initial(initial, TRIP)
    run_particles(TRIP, 0, 3 if states is None else len(states), states, parse_randoms(randoms), 0)


def alignment(text, _chance):
    read = read_alignment(text)
    assert read_alignment(alignment_text(read)).rows == read.rows
    profile = build_profile(read)
    assert all(math.isfinite(hmmgui.log_likelihood(profile, series)) for series in profile.sequences if len(series))


def data_file(text, chance):
    options = chance.choice(
        [{}, {}, {}, {"by": "kind"}, {"transform": "log-returns"}, {"transform": "track"}, {"unit": "segment"}]
    )
    with TemporaryDirectory() as folder:
        file = Path(folder, chance.choice(["data.csv", "data.txt"]))
        file.write_bytes(text.encode("utf-8", "replace"))
        assert sum(map(len, read_dataset(file, ReadOptions(**options)).sequences))


SEEDS = {
    arithmetic: ["1 - 0.3", "(1/3)^2 × 50%", "max(0.1, exp(-2)) ÷ sqrt(4)", "-log2(ln(3))"],
    model: [
        "N V end\n<s> 0.75 0.25 0\nN 0.1 0.6 0.3\nV 0.5 0 0.5",
        "zyx\n--------\nx y z\n--------\nA B\n--------\n\tA\tB\nA\t0.9\t0.1\nB\t0.2\t0.8\n--------\n"
        "\tx\ty\tz\nA\t.5\t.2\t.3\nB\t0\t.5\t.5",
        "[[1, 0],\n [1/3, 2/3]]",
    ],
    path: ["The Bund, Disneyland × 2", "Disneyland → The Bund → The Bund"],
    particles: ["The Bund, Disneyland × 2|", "|" + " 0.1 0.52 0.9" * 6],
    alignment: [
        ">a\nAC-GT\n>b\nA--GT\n>c\nACTG.",
        "# STOCKHOLM 1.0\na VGA--HAGEY\nb V----NVDEV\n#=GC RF xxx..xxxxx\n//",
        "CLUSTAL W\n\na  ACG-T 4\nb  AC-AT 4\n   **  *",
    ],
    data_file: [
        "date,close\n2024-01-02,10.5\n2024-01-03,10.25\n2024-01-04,NA\n2024-01-05,11",
        "id;kind;x;y\n1;a;0,5;2\n1;a;1,5;3\n1;a;2;5\n2;b;7;1\n2;b;8;0\n2;b;9,5;4",
        "Sales\n\nyear\tunits\tstate\n2001\t3\tlow\n2002\t9\thigh\nTotal\t12\t",
        ">one kind=a\nACGTN\n>two kind=b\nGGCA",
        "1\tThe\tthe\tDET\t_\t_\t2\tdet\t_\t_\n2\tdog\tdog\tNOUN\t_\t_\t0\troot\t_\t_\n",
        "我们 喜欢 学习\n今天 天气 好",
    ],
    number: ["0.25", "1/4", "25%", "0,25", "-2.5e-1"],
    observations: [
        "no shopping, shopping × 2, ?",
        "315116 24",
        "1,5 2,5",
        '["a", ?]',
        "Isn't it?",
        "(1, 1) * 3",
        "ab a",
        "(a, d), (?, b c), ?",
        "(0.5, d, -1) × 2",
        "1 0.5 2\n3 ? 4",
        "今天天气很好",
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
            longest = 400 + 3 * len(text) * (read is data_file)  # An option to copy has its column's whole heading.
            assert str(error).endswith((".", "?")) and len(str(error)) < longest, text
            outcomes["refused"] += 1
        except Exception as error:
            error.add_note(ascii(text))
            raise
    print(read.__name__, dict(outcomes))
    assert outcomes["read"] and outcomes["refused"]
