import math
from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.scenario import Cell, Series, templates
from hmmgui.scenario.edits import arrows, families, structure, values
from hmmgui.scenario.examples import example
from hmmgui.scenario.file.reading import from_json, from_tree
from hmmgui.scenario.file.writing import to_json


@pytest.fixture
def trip():
    scenario = example().load()
    first = replace(scenario.sequences[0], states=np.array([2, 1, 0]))
    return replace(scenario, sequences=(first,), positions={"The Bund": (1, 2)}, lesson=())


def likelihood(scenario):
    return hmmgui.log_likelihood(scenario.model, scenario.sequences[0].observations)


def true_states(scenario):
    return scenario.state_alphabet.decode(scenario.sequences[0].states)


def row(scenario, table, index):
    grid = scenario.grids[table]
    return [grid.text(index, column) for column in range(grid.values.shape[1])]


@pytest.mark.parametrize(
    "edit",
    [
        structure.add_state,
        structure.add_symbol,
        lambda scenario: structure.move_state(scenario, 0, 2),
        lambda scenario: structure.move_symbol(scenario, 1, 0),
        lambda scenario: structure.remove_states(structure.add_state(scenario), [3]),
    ],
)
def test_adding_and_reordering_change_no_result(trip, edit):
    edited = edit(trip)
    assert likelihood(edited) == pytest.approx(math.log(0.09944), abs=1e-4)
    assert edited.observed(edited.sequences[0]) == ["no shopping", "shopping", "shopping"]
    assert true_states(edited) == true_states(trip)


def test_a_rename_carries_through_to_sequences_and_positions(trip):
    renamed = structure.rename_symbol(structure.rename_state(trip, 2, " 外滩 "), 0, "<s>")
    assert true_states(renamed) == ["外滩", "Disneyland", "Happy Valley"]
    assert renamed.observed(renamed.sequences[0]) == ["no shopping", "<s>", "<s>"]
    assert renamed.positions == {"外滩": (1, 2)}


@pytest.mark.parametrize(("name", "cause"), [("  ", "empty"), ("Disneyland", "taken")])
def test_a_name_must_be_there_and_differ(trip, name, cause):
    with pytest.raises(InputError, match=cause):
        structure.rename_state(trip, 0, name)


def test_fractions_and_locks_move_with_their_state(trip):
    cell = Cell("transition", 0, 1)
    moved = structure.move_state(values.set_locked(values.set_entries(trip, {cell: "1/20"}), [cell], True), 0, 2)
    assert row(moved, "transition", 2) == ["1/20", "0.15", "0.8"]
    assert moved.transition.locked == {(2, 0)}


def test_removing_a_state_shares_out_what_led_to_it_but_spares_locks(trip):
    assert structure.sequences_with_states(trip, [2]) == [0]
    less = structure.remove_states(values.set_locked(trip, [Cell("transition", 1, 0)], True), [2])
    assert [less.start.text(state, 0) for state in range(2)] == ["1/2", "1/2"]
    assert row(less, "transition", 1) == ["0.1", "0.9"]
    assert true_states(less) == [None, "Disneyland", "Happy Valley"]
    assert not less.positions


def test_a_half_typed_row_is_left_as_it_is(trip):
    less = structure.remove_states(values.set_entries(trip, {Cell("transition", 0, 0): "0.3"}), [2])
    assert row(less, "transition", 0) == ["0.3", "0.05"]


def test_a_removed_symbol_is_missing_where_it_stood(trip):
    less = structure.remove_symbols(trip, [0])
    assert less.observed(less.sequences[0]) == ["no shopping", None, None]
    assert likelihood(less) == pytest.approx(0)


def test_rivals_follow_the_symbols(trip):
    both = replace(trip, models=(replace(trip, sequences=()),))
    edited = structure.rename_symbol(structure.move_symbol(structure.add_symbol(both, "film"), 0, 2), 0, "rest")
    assert edited.models[0].symbols == edited.symbols == ("rest", "film", "shopping")
    assert edited.models[0].emission == edited.emission


def test_words_of_an_open_vocabulary_follow_their_symbols():
    emission = {"family": "categorical", "symbols": ["the", "‹?›"], "probabilities": [[0.5, 0.5]]}
    tree = {"states": ["A"], "start": [1], "transition": [[1]], "emission": emission | {"open_vocabulary": True}}
    tagger = from_tree(tree | {"sequences": [{"observations": ["The", "cat"]}]})
    for edited, words, codes in [
        (structure.add_symbol(tagger, "cat"), ["The", "cat"], [0, 2]),
        (structure.rename_symbol(tagger, 0, "le"), ["le", "cat"], [0, 1]),
        (structure.remove_symbols(tagger, [1]), ["The", None], [0, -1]),
    ]:
        assert (list(edited.sequences[0].words), list(edited.sequences[0].observations)) == (words, codes)
        assert from_json(to_json(edited)) == edited


def test_the_end_state_goes_on_and_off_without_a_trace(trip):
    ending = structure.set_end(trip, True)
    assert row(ending, "transition", 0) == ["0.72", "0.045", "0.135"]
    assert likelihood(ending) == pytest.approx(likelihood(trip) + math.log(0.9 * 0.9 * 0.1))
    assert structure.set_end(ending, False) == trip


def test_the_end_state_takes_what_typed_rows_lack(trip):
    ending = structure.set_end(values.set_entries(trip, {Cell("transition", 0, 0): "0.7"}), True)
    assert ending.end.values[:, 0].tolist() == [0.1, 0, 0]
    assert not ending.review.problems


def test_dice_become_counts_and_come_back():
    casino = example("dishonest-casino").load()
    rolls = casino.observed(casino.sequences[0])
    assert families.lost_sequences(casino, "poisson") == []
    counts = structure.set_family(casino, "poisson")
    assert counts.emission.values[:, 0].tolist() == [3.5, 4.5]
    back = structure.set_family(counts, "categorical")
    assert back.observed(back.sequences[0]) == rolls
    assert not back.review.problems


def test_observations_that_cannot_be_converted_are_named_first(trip):
    assert families.lost_sequences(trip, "gaussian") == [0]
    measured = replace(
        structure.set_family(trip, "gaussian"), sequences=(Series(np.array([1, np.nan])), Series(np.array([1.5])))
    )
    assert families.lost_sequences(measured, "poisson") == [1]
    assert structure.set_family(measured, "poisson").sequences == measured.sequences[:1]


def test_a_chain_and_a_hidden_model_turn_into_each_other(trip):
    chain = structure.set_family(trip, None)
    assert chain.observed(chain.sequences[0]) == true_states(trip)
    assert likelihood(structure.set_family(chain, "categorical")) == pytest.approx(likelihood(chain))


def test_the_limit_on_states_holds(trip, monkeypatch):
    monkeypatch.setattr(limits.STATES, "most", 3)
    with pytest.raises(InputError, match="Too many states"):
        structure.add_state(trip)


@pytest.mark.parametrize("make", [templates.fully_connected, templates.left_to_right, templates.random])
@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (7, 150), (120, 3)])
def test_templates_are_valid(make, shape):
    scenario = make(*shape)
    assert scenario.model.emission.table.shape == shape
    assert not scenario.review.notices


@pytest.mark.parametrize("order", [(1, 2), (2, 1, 0), (0, 1, 2), (1, 0, 2)])
def test_drawing_a_row_in_any_order_ends_with_the_typed_numbers(order):
    scenario = templates.blank()
    for _state in range(3):
        scenario = structure.add_state(scenario)
    typed = ["1/6", "1/3", "0.5"]
    for column in order:
        scenario = arrows.connect(scenario, Cell("transition", 0, column), typed[column])
    assert row(scenario, "transition", 0) == typed


def test_erasing_the_only_arrow_leaves_the_state_where_it_is():
    scenario = values.drag_value(templates.left_to_right(3), Cell("transition", 0, 1), 1)
    assert row(arrows.disconnect(scenario, Cell("transition", 0, 1)), "transition", 0) == ["1", "0", "0"]
