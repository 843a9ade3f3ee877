from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmgui.errors import InputError
from hmmgui.scenario import Cell, Grid
from hmmgui.scenario.edits import structure, values
from hmmgui.scenario.examples import example
from hmmgui.scenario.parameter_tables import parameter_tables

TRIP = example().load()
STAY, LEAVE, BUND = (Cell("transition", 0, column) for column in range(3))


def test_entries_are_set_as_typed_and_nothing_else_moves():
    edited = values.set_entries(TRIP, {STAY: "1/4", Cell("emission", 1, 1): "25%", Cell("start", 2): 0.125})
    assert edited.transition.values[0].tolist() == [0.25, 0.05, 0.15]
    assert [edited.transition.text(0, 0), edited.emission.text(1, 1)] == ["1/4", "25%"]
    assert [edited.start.text(row, 0) for row in range(3)] == ["1/3", "1/3", "0.125"]


@pytest.mark.parametrize("text", ["25", "-0.1", "4/3", "1/0", "", "nan"])
def test_what_is_no_probability_is_refused(text):
    with pytest.raises(InputError):
        values.set_entries(TRIP, {STAY: text})


def test_a_mean_may_be_negative_and_a_variance_may_not():
    gaussian = structure.set_family(TRIP, "gaussian")
    assert values.set_entries(gaussian, {Cell("emission", 1, 0): "-40"}).emission.values[1, 0] == -40
    with pytest.raises(InputError, match=r"Disneyland.*variance"):
        values.set_entries(gaussian, {Cell("emission", 1, 1): "0"})


def test_a_drag_rebalances_in_proportion():
    assert values.drag_value(TRIP, STAY, 0.6).transition.values[0].tolist() == [0.6, 0.1, 0.3]
    assert values.drag_value(TRIP, Cell("start", 1), 0.5).start.values[:, 0].tolist() == [0.25, 0.5, 0.25]


def test_a_drag_goes_round_locks():
    locked = values.set_locked(values.set_entries(TRIP, {BUND: "3/20"}), [BUND], True)
    dragged = values.drag_value(locked, STAY, 1)
    assert [dragged.transition.text(0, column) for column in range(3)] == ["0.85", "0", "3/20"]
    with pytest.raises(InputError, match="locked"):
        values.drag_value(locked, BUND, 0.5)
    with pytest.raises(InputError, match="cannot move"):
        values.drag_value(values.set_locked(locked, [LEAVE], True), STAY, 0.5)


def test_a_drag_in_an_excerpt_moves_others_only_to_stay_within_one():
    excerpt = replace(values.set_entries(TRIP, {STAY: 0.2}), partial=True)
    assert values.drag_value(excerpt, STAY, 0.5).transition.values[0].tolist() == [0.5, 0.05, 0.15]
    assert values.drag_value(excerpt, STAY, 0.9).transition.values[0].tolist() == [0.9, 0.025, 0.075]


CELLS = [
    Cell(table, *index)
    for table, grid in structure.set_end(TRIP, True).grids.items()
    for index in np.ndindex(grid.values.shape)
]


@given(st.lists(st.tuples(st.sampled_from(CELLS), st.floats(-0.5, 1.5)), max_size=8))
def test_any_drags_leave_a_valid_model(drags):
    scenario = structure.set_end(TRIP, True)
    for cell, value in drags:
        scenario = values.drag_value(scenario, cell, value)
        assert scenario.value(cell) == pytest.approx(min(1, max(0, value)))
        assert not scenario.review.problems and not scenario.review.notices


def test_counts_normalise_to_fractions_and_good_rows_stay():
    counts = replace(TRIP, transition=Grid.of([[1, 1, 1], [0, -1, 0], [0.1, 0.4, 0.5]]))
    grid = values.normalise(counts, "transition").transition
    assert [[grid.text(i, j) for j in range(3)] for i in range(3)] == [["1/3"] * 3, ["1/3"] * 3, ["0.1", "0.4", "0.5"]]
    assert values.normalise(counts, "transition", 0).transition.values[1].tolist() == [0, -1, 0]


def test_normalising_keeps_locked_values():
    off = values.set_locked(values.set_entries(TRIP, {STAY: 0.6}), [STAY], True)
    assert values.normalise(off, "transition").transition.values[0].tolist() == [0.6, 0.1, 0.3]


def test_the_remainder_is_exact():
    assert values.remainder(values.set_entries(TRIP, {STAY: 0.7}), BUND) == "0.25"
    assert values.remainder(TRIP, Cell("start", 2)) == "1/3"
    assert values.remainder(values.set_entries(TRIP, {STAY: 1}), BUND) is None


def test_transposing_carries_spellings_and_locks():
    marked = values.set_locked(values.set_entries(TRIP, {LEAVE: "1/20"}), [LEAVE], True)
    grid = values.transpose(marked, "transition").transition
    assert (grid.text(1, 0), grid.locked) == ("1/20", {(1, 0)})
    with pytest.raises(InputError, match="square"):
        values.transpose(TRIP, "emission")


def test_parameter_tables():
    start, transitions, emissions = parameter_tables(structure.set_end(TRIP, True))
    assert start.row(0) == ["Happy Valley", 1 / 3]
    assert (transitions.header[-1], transitions.row(0)) == ("end", ["Happy Valley", 0.72, 0.045, 0.135, 0.1])
    assert emissions.header == ["state", "shopping", "no shopping"]
    assert parameter_tables(structure.set_family(TRIP, "gaussian"))[2].header == ["state", "mean", "variance"]
