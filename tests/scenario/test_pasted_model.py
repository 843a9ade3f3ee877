import pytest

from hmmgui.errors import InputError
from hmmgui.scenario import Cell, templates
from hmmgui.scenario.edits.pasted_matrix import paste_matrix
from hmmgui.scenario.edits.pasted_model import paste_model
from hmmgui.scenario.examples import example

MOVES = "\tA\tB\nA\t0.911\t0.089\nB\t0.228\t0.772"
EMITS = "\tx\ty\tz\nA\t0.356\t0.191\t0.453 \nB\t0.04\t0.467\t0.493"


def pasted(*texts):
    scenario = templates.blank()
    for text in texts:
        scenario = paste_model(scenario, text).scenario
    return scenario


@pytest.mark.parametrize(
    "text",
    [
        "N V end\n<s> 0.75 0.25 0\nN 0.1 0.6 0.3\nV 0.5 0 0.5",
        "N V </s>\n< s > 0.75 0.25\nN 0.1 0.6 0.3\nV 0.5 0 0.5",
        "\tV\tN\tSTOP\r\nN\t.6\t.1\t.3\r\nV\t\t.5\t.5\r\nStart\t1/4\t3/4\t\r\n",
        ",start,N,V,end\nN,.75,.1,.6,.3\nV,.25,.5,0,.5",
        ",<s>,N,V,</s>\n<s>,0,.75,.25,0\nN,0,.1,.6,.3\nV,0,.5,0,.5\n</s>,0,0,0,1",
        "| | N | V | End |\n|-|-|-|-|\n| π | .75 | .25 | 0 |\n| N | .1 | .6 | .3 |\n| V | 1-0.5 | 0 | .5 |",
    ],
)
def test_a_start_row_and_an_end_column_are_understood(text):
    for scenario in (pasted(text), paste_matrix(templates.fully_connected(2, 2), text, Cell("transition", 0))):
        model = scenario.model
        assert scenario.states == ("N", "V")
        assert (model.start.tolist(), model.end.tolist()) == ([0.75, 0.25], [0.3, 0.5])
        assert model.transition.tolist() == [[0.1, 0.6], [0.5, 0]]


def test_states_that_are_called_start_and_end_stay_states():
    assert pasted(",start,end\nstart,.5,.5\nend,0,1").states == ("start", "end")


def test_an_empty_sequence_cannot_be_given_a_probability():
    with pytest.raises(InputError, match="straight to the end"):
        pasted("N end\n<s> 0.5 0.5\nN 0.5 0.5")


@pytest.mark.parametrize(
    ("text", "states"),
    [("  0 1\n0 1 0\n1 1/3 2/3", ("0", "1")), ("[[1, 0],\n\n [1/3, 2/3]]", ("S1", "S2")), ("a 1 0\nb 1/3 2/3", "ab")],
)
def test_transitions_alone_make_a_visible_chain(text, states):
    scenario = pasted(text)
    assert scenario.states == tuple(states) and scenario.model.emission is None
    assert scenario.transition.text(1, 0) == "1/3"


def test_the_matrices_may_come_in_any_order_or_together():
    turned = "A B\nx 0.356 0.04\ny 0.191 0.467\nz 0.453 0.493"
    scenario = pasted(MOVES, EMITS)
    assert (scenario.states, scenario.symbols) == (("A", "B"), ("x", "y", "z"))
    assert scenario == pasted(EMITS, MOVES) == pasted(f"{MOVES}\n\n{EMITS}") == pasted(MOVES, turned)


def test_a_whole_rosalind_problem():
    text = "\n--------\n".join(["10", "zyxxz", "x y z", "BBABA", "A B", MOVES, EMITS])
    scenario, notes = paste_model(templates.blank(), text)
    assert scenario.model == pasted(MOVES, EMITS).model
    (series,) = scenario.sequences
    assert (scenario.observed(series), series.states.tolist()) == (list("zyxxz"), [1, 1, 0, 1, 0])
    assert notes[-2:] == ["Every state is equally likely to start.", "“10” was passed over."]


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n3 4",
        "H T T H",
        "0.1\n0.4\n0.2",
        "day,a,b\n2024-01-01,0.1,0.2\n2024-01-02,0.3,0.1",
        "name,x,y\nann,3,4\nbob,5,1",
        "the DT\ncat NN\n\na DT\ndog NN",
    ],
)
def test_data_is_left_for_the_import(text):
    assert paste_model(templates.blank(), text) is None
    assert paste_model(example().load(), text) is None


def test_rows_of_likelihoods_and_another_models_matrix_are_not_taken():
    assert paste_model(pasted(MOVES), "A B\n0.9 0.1\n0.2 0.8") is None
    assert paste_model(example().load(), MOVES) is None
