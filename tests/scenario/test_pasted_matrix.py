import numpy as np
import pytest

from hmmgui.errors import InputError
from hmmgui.export.tables import to_tsv
from hmmgui.scenario import Cell, templates
from hmmgui.scenario.edits import structure
from hmmgui.scenario.edits.pasted_matrix import paste_matrix
from hmmgui.scenario.examples import example
from hmmgui.scenario.parameter_tables import parameter_tables

TRIP = example().load()
A = np.array([[0.5, 0.25, 0.25], [0, 1, 0], [0.1, 0.2, 0.7]])
B = np.array([[0.25, 0.75], [1, 0], [0.4, 0.6]])
TRANSITIONS, EMISSIONS = Cell("transition", 1, 1), Cell("emission", 0, 0)
DIE = templates.fully_connected(2, 6)
for face in range(6):
    DIE = structure.rename_symbol(DIE, face, str(face + 1))


@pytest.mark.parametrize(
    "text",
    [
        "0.5\t0.25\t0.25\r\n0\t1\t0\r\n0.1\t0.2\t0.7\r\n",
        "0,5\t25%\t1/4\n\t1\t\n\n0,1\t0,2\t0,7",
        "0,5 0,25 0,25\n0 1 0\n0,1 0,2 0,7",
        "0,5;0,25;0,25\n0;1;0\n0,1;0,2;0,7",
        "0.5,0.25,0.25\n0,1,0\n0.1,0.2,0.7",
        "Table 2 (transitions)\n\tHappy Valley\tDisneyland\tThe Bund\nHappy Valley\t.5\t.25\t.25\n"
        "Disneyland\t0\t1\t0\nThe Bund\t.1\t.2\t.7\nSource: a guess",
        "from,the bund,Happy Valley,Disneyland\nDisneyland,0,0,1\nThe Bund,.7,.1,.2\nHappy Valley,.25,.5,.25",
        "Happy Valley 0.5 0.25 0.25\nDisneyland 0 1 0\nThe Bund 0.1 0.2 0.7",
        "| | a | b | c |\n|--|--|--|--|\n| a | .5 | .25 | .25 |\n| b | 0 | 1 | 0 |\n| c | .1 | .2 | .7 |",
        repr(A),
        "\t\t\t\t\n\t.5\t\t.25\t.25\n\t0\t\t1\t0\n\t.1\t\t.2\t.7",
        ",a,b,c,Sum\na,.5,.25,.25,1\nb,0,1,0,1\nc,.1,.2,.7,1\nTotal,.6,1.45,.95,3",
        "0,1,0,Disneyland\n.5,.25,.25,Happy Valley\n.1,.2,.7,The Bund",
        "Out[3]: " + repr(A),
        "a (1) 1/2 1/4 1/4\nb (2) 0 1 0\nc (3) 1/10 2/10 7/10",
        str(A),
        f"model.transmat_ = np.array({A.tolist()}, dtype=np.float64)",
        "A = [[1/2, 1/4, 1/4],  # from 1\n [0,1,0],\n [1e-1, 2e-1, 7e-1]]",
        "     0     1     2\n0  0.5  0.25  0.25\n1  0.0  1.00  0.00\n2  0.1  0.20  0.70",
        "TRANS = [0.5 0.25 0.25; 0 1 0; 0.1, 0.2, 0.7];",
        "[0.5 0.25 ...\n 0.25 % first\n 0 1 0\n 0.1 0.2 0.7]",
        "0.5 0.25 0.25; 0 1 0; 0.1 0.2 0.7",
        "A =\n\n    0.5000    0.2500    0.2500\n         0    1.0000         0\n    0.1000    0.2000    0.7000\n",
        "     [,1] [,2] [,3]\n[1,]  0.5 0.25 0.25\n[2,]  0.0 1.00 0.00\n[3,]  0.1 0.20 0.70",
        r"A = \begin{bmatrix} \frac{1}{2} & \tfrac14 & 25\% \\ 0 & 1 & 0 \\[2pt]"
        r" 0{,}1 & 2 \times 10^{-1} & .7 \end{bmatrix}",
        r"\left(\begin{array}{c|ccc} & \text{a} & b & c \\ \hline"
        r" a & $.5$ & .25 & .25\\ b&0&1&0\\ c&.1&.2&.7\\ \end{array}\right)",
        "［［0.5，0.25，0.25］，［0，1，0］，［0.1，0.2，0.7］］",
    ],
)
def test_a_matrix_from_anywhere(text):
    pasted = paste_matrix(TRIP, text, TRANSITIONS)
    assert pasted.transition.values.tolist() == A.tolist()
    assert (pasted.states, pasted.start) == (TRIP.states, TRIP.start)


def test_an_empty_first_column_is_one_of_zeros():
    pasted = paste_matrix(TRIP, "\t1\t\n\t\t1\n\t\t1", Cell("transition", 0, 0))
    assert pasted.transition.values.tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1]]


def test_fractions_keep_their_spelling():
    pasted = paste_matrix(TRIP, r"\frac{1}{3} & 2/3", Cell("emission", 1, 0))
    assert [pasted.emission.text(1, column) for column in (0, 1)] == ["1/3", "2/3"]


def test_columns_that_sum_to_one_are_left_for_the_offer_to_transpose():
    assert paste_matrix(TRIP, str(A.T), TRANSITIONS).review.problems[0].transposed


def test_emissions_that_fit_only_on_their_side_are_turned():
    assert paste_matrix(TRIP, str(B.T), EMISSIONS).emission.values.tolist() == B.tolist()


@pytest.mark.parametrize("text", ["[0.5, 0.25, 0.25]", "0.5\n0.25\n0.25", "0,5\n0,25\n0,25", "[1] 0.50 0.25 0.25"])
def test_a_vector_at_the_start_column(text):
    pasted = paste_matrix(TRIP, text, Cell("start", 0))
    assert (pasted.start.values[:, 0].tolist(), pasted.transition) == ([0.5, 0.25, 0.25], TRIP.transition)


def test_a_row_and_a_block_go_where_they_are_pasted():
    assert paste_matrix(TRIP, "0 1 0", TRANSITIONS).transition.values[:, 1].tolist() == [0.05, 1, 0.4]
    assert paste_matrix(TRIP, "1 0\n0 1", TRANSITIONS).transition.values[1:].tolist() == [[0.1, 1, 0], [0.1, 0, 1]]


@pytest.mark.parametrize("corner", ["", "\t", "state\t"])
def test_numbers_as_headings(corner):
    labels = ("S1\t", "S2\t") if corner else ("", "")
    text = corner + "1\t2\t3\t4\t5\t6\n" + labels[0] + "\t".join(["1/6"] * 6) + "\n" + labels[1] + "0.1\t" * 5 + "0.5"
    assert paste_matrix(DIE, text, EMISSIONS).emission.values.tolist() == [[1 / 6] * 6, [0.1] * 5 + [0.5]]


def test_a_new_model_grows_and_takes_its_names_from_the_headings():
    scenario = templates.fully_connected(2, 1)
    for table, at in zip(parameter_tables(TRIP)[1:], (TRANSITIONS, EMISSIONS), strict=True):
        scenario = paste_matrix(scenario, to_tsv(table), at)
    assert (scenario.states, scenario.symbols) == (TRIP.states, TRIP.symbols)
    assert (scenario.transition, scenario.emission) == (TRIP.transition, TRIP.emission)


@pytest.mark.parametrize("names", [("=1+1", "\"x'", "a_b & 50%"), ("1", "2", "3"), ("end", "start", "外滩 (1)")])
def test_what_is_copied_pastes_back(names):
    source = structure.set_end(TRIP, True)
    for index, name in enumerate(names):
        source = structure.rename_state(source, index, name)
    spoiled = paste_matrix(source, "0 0 0 1\n" * 3, TRANSITIONS)
    assert paste_matrix(spoiled, to_tsv(parameter_tables(source)[1]), TRANSITIONS) == source


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no numbers"),
        ("0.5 0.5 0\n1 0\n0 0 1", "Row 2 .* has 2 entries"),
        ("0.5\tabc\t0\n1\t0\t0\n0\t0\t1", "Row 1, column 2.*abc"),
        ("0.5 0.5 0\n1 0 1/0\n0 0 1", "Row 2, column 3.*zero"),
        ("0.5 0.5 0\n1 0 -1\n0 0 1", "between 0 and 1"),
        ("0.2 " * 5, "1 × 5"),
        (repr(np.eye(40)), "in full"),
        ("[[0.5, 0.5, 0], [1, 0", "brackets"),
        ("[1 0 0; 0 1 0; 0 1 0]'", "calculation"),
        ("   1.0e-03 *\n 1 2 3\n 1 2 3\n 1 2 3", "factor"),
        ("The Bund\t1\t0\t0\nPudong\t0\t1\t0\nDisneyland\t0\t0\t1", "Pudong"),
    ],
)
def test_refusals_name_the_cause(text, reason):
    with pytest.raises(InputError, match=reason):
        paste_matrix(TRIP, text, TRANSITIONS)
