from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from hmmgui import core
from hmmgui.figures.drawing import Box, Curve, Text
from hmmgui.figures.graph import graph_drawing, layout
from hmmgui.figures.graph.marks import Arrow, State
from hmmgui.figures.palette import LIGHT
from hmmgui.scenario import Cell, Grid, Scenario, templates
from hmmgui.scenario.edits import structure
from hmmgui.scenario.examples import example, examples
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.highlight import Highlight

WIDTH, HEIGHT = 386, 312


def draw(scenario, mode="states", **options):
    return graph_drawing(scenario, LIGHT, WIDTH, HEIGHT, mode, **options)


def shapes(drawing, kind, target):
    return [shape for shape in drawing.shapes if isinstance(shape, kind) and isinstance(shape.target, target)]


def words(drawing):
    return ["".join(run.text for run in shape.runs) for shape in drawing.shapes if isinstance(shape, Text)]


def assert_every_arrow_is_labelled_legibly(scenario):
    drawing = draw(scenario)
    labels = shapes(drawing, Text, Cell)
    assert {label.target for label in labels} == {arrow.target.cell for arrow in shapes(drawing, Curve, Arrow)}
    assert len([label for label in labels if label.target.table == "transition"]) == np.count_nonzero(
        scenario.transition.values
    )
    boxes = [label.bounds for label in labels]
    for one, other in combinations(boxes, 2):
        across = min(one.left + one.width, other.left + other.width) - max(one.left, other.left)
        down = min(one.top + one.height, other.top + other.height) - max(one.top, other.top)
        assert min(across, down) < 1e-6
    states = shapes(drawing, Box, State)
    assert not any(state.contains((label.x, label.y)) for state in states for label in labels)
    for box in boxes + states:
        assert -2 <= box.left <= WIDTH + 2 - box.width
        assert 0 <= box.top <= HEIGHT - box.height


@pytest.mark.parametrize("n", range(1, 7))
@pytest.mark.parametrize("seed", range(4))
def test_labels_do_not_collide_up_to_six_states(n, seed):
    rows = np.random.default_rng(seed).dirichlet(np.ones(n), n)
    assert_every_arrow_is_labelled_legibly(replace(templates.random(n, seed=seed), transition=Grid(rows)))


@pytest.mark.parametrize("shipped", examples(), ids=lambda shipped: shipped.path.stem)
def test_small_examples_are_labelled_in_full(shipped):
    scenario = shipped.load()
    if scenario.profile_length:  # It shows as many columns as are legible.
        assert len(shapes(draw(scenario), Box, State)) > 12
    elif len(scenario.states) > 6:
        assert len(shapes(draw(scenario), Box, State)) == len(scenario.states)
    else:
        assert_every_arrow_is_labelled_legibly(scenario)


def test_a_likelier_arrow_is_wider_and_a_used_one_has_the_accent():
    trip, used = example().load(), Cell("transition", 2, 0)
    resting = sorted(shapes(draw(trip), Curve, Arrow), key=lambda arrow: trip.value(arrow.target.cell))
    assert [arrow.weight for arrow in resting] == sorted(arrow.weight for arrow in resting)
    assert resting[0].weight < resting[-1].weight / 2
    lit = draw(trip, highlight=Highlight(frozenset({used, Cell("emission", 0, 1), Cell("start", 1)})))
    assert [arrow.target.cell for arrow in shapes(lit, Curve, Arrow) if arrow.stroke == LIGHT.accent] == [used]
    assert {text.content for text in shapes(lit, Text, Cell) if text.colour == LIGHT.accent} == {
        "0.1",
        "no shopping: 0.9",
        "start 1/3",
    }


def test_emissions_are_dashed_arrows_to_symbols():
    drawing = draw(example().load(), "emissions")
    dashed = [arrow.target.cell for arrow in shapes(drawing, Curve, Arrow) if arrow.dashed]
    assert sorted(dashed) == [Cell("emission", state, symbol) for state in range(3) for symbol in range(2)]
    assert {"shopping", "no shopping"} <= set(words(drawing))


def test_the_unrolled_network_has_the_joint_probabilitys_factors():
    trip = example().load()
    factors = {"P(q1)", "P(q2 | q1)", "P(q3 | q2)", "P(o1 | q1)", "P(o2 | q2)", "P(o3 | q3)"}
    assert factors | {"no shopping"} <= set(words(draw(trip, "unrolled")))
    assert "P(end | q3)" in words(draw(structure.set_end(trip, True), "unrolled"))
    assert "P(x0 | π0)" in words(draw(trip, "unrolled", notation=Notation(book="durbin", first_time=0)))


@pytest.mark.parametrize("name", layout.LAYOUTS)
@pytest.mark.parametrize("n", [1, 2, 3, 7, 30, 520])
@pytest.mark.parametrize("make", [templates.fully_connected, templates.left_to_right])
def test_no_layout_puts_states_on_each_other(name, n, make):
    places = layout.LAYOUTS[name](make(n))
    assert len(places) == n
    assert all(gap > layout.SPACING / 3 for gap in np.abs(places[:, None] - places)[np.triu_indices(n, 1)][:5000])


def test_left_to_right_follows_the_arrows_and_not_the_order_of_the_states():
    places = layout.left_to_right(structure.move_state(templates.left_to_right(4), 0, 2))
    assert np.argsort(places.real).tolist() == [2, 0, 1, 3]


@pytest.mark.parametrize(
    "points", [[(0, 0)] * 3, [(0, 0), (0, 0), (5, 5)], [(0, 0), (1, 0), (0, 1)], [(-1e6, 0), (1e6, 1), (0, 0)]]
)
def test_any_saved_positions_are_brought_into_view(points):
    trip = structure.set_end(example().load(), True)
    states = shapes(draw(replace(trip, positions=dict(zip(trip.states, points, strict=True)))), Box, State)
    assert len(states) == 3
    assert all(0 <= state.left < WIDTH and 0 <= state.top < HEIGHT for state in states)


@pytest.mark.parametrize("state", range(3))
def test_a_steps_badges_cover_no_state_and_no_arrow(state):
    lit = Highlight(frozenset({Cell("start", state), Cell("emission", state, 1)}))
    drawing = draw(example("shanghai-trip").load(), highlight=lit)
    badges = shapes(drawing, Box, Cell)
    assert badges
    for badge in badges:
        points = [curve.at(share / 40) for curve in shapes(drawing, Curve, Arrow) for share in range(41)]
        assert not any(map(badge.contains, points))
        edge = [(badge.left + badge.width * share / 20, badge.top + badge.height / 2) for share in range(21)]
        assert not any(node.contains(point) for node in shapes(drawing, Box, State) for point in edge)


def test_states_too_small_for_their_names_have_them_alongside():
    names = tuple(f"TAG{number:02}" for number in range(17))
    model = core.HMM(np.full(17, 1 / 17), np.full((17, 17), 1 / 17), None)
    assert set(names) <= set(words(draw(Scenario.of(model, names))))
