from dataclasses import replace

import numpy as np
import pytest

from hmmgui.core import MISSING
from hmmgui.data import Dataset, attach, for_families, foreign_states, true_states
from hmmgui.errors import InputError
from hmmgui.scenario import Series
from hmmgui.scenario.file.writing import to_json


def as_family(dataset, family):
    return for_families(dataset, family)[0]


def numbers(values):
    return Dataset((Series(np.array(values, dtype=float)),))


def test_numbers_become_symbols_and_back(observed):
    symbols = as_family(numbers([10, 2, np.nan, 2]), "categorical")
    assert (symbols.symbols, observed(symbols)) == (("2", "10"), [["10", "2", None, "2"]])
    assert observed(as_family(symbols, "poisson")) == [[10, 2, None, 2]]


def test_what_a_family_cannot_take_is_refused_with_its_place(read):
    with pytest.raises(InputError, match=r"Step 2 is 2\.5, but a count"):
        as_family(numbers([1, 2.5]), "poisson")
    with pytest.raises(InputError, match="position 1: “H” is not a number"):
        as_family(read("HTTH", "a.txt"), "gaussian")


def test_symbols_are_matched_by_name(read, model_of):
    assert attach(model_of("t", "h"), read("HTTH?", "a.txt")).sequences[0].observations.tolist() == [
        1,
        0,
        0,
        1,
        MISSING,
    ]
    assert attach(model_of("02", "01"), numbers([1, 2])).sequences[0].observations.tolist() == [1, 0]
    with pytest.raises(InputError, match="b, position 2: “G” is not one of"):
        attach(model_of("A", "C"), read(">a\nAC\n>b\nAGC\n", "a.fa"))


def test_a_state_that_the_model_lacks_is_kept_for_judging(read, model_of):
    scenario, dataset = model_of(), read("state,x\nCold,1.5\nmild,2\n,3\nhot,4\n")
    assert attach(scenario, dataset).sequences[0].states.tolist() == [1, MISSING, MISSING, 0]
    names, (states,) = true_states(scenario, dataset)
    assert (names, states.tolist()) == (("hot", "cold", "mild"), [1, 2, MISSING, 0])
    assert foreign_states(scenario, dataset) == ("mild",)


def test_an_open_vocabulary_keeps_the_words_through_a_saved_file(read, observed, labelled, model_of):
    tagger = model_of("the", "‹?›")
    tagger = replace(tagger, variables=(replace(tagger.variables[0], open_vocabulary=True),))
    tagged = attach(tagger, read("The/hot zebra/cold", "a.txt"))
    assert tagged.sequences[0].observations.tolist() == [0, 1]
    again = read(to_json(tagged), "tagger.json")
    assert (observed(again), labelled(again), again.words) == ([["The", "zebra"]], [["hot", "cold"]], True)


def test_a_number_that_could_not_be_saved_is_refused(read, model_of):
    with pytest.raises(InputError, match="Step 2"):
        attach(model_of(), read("value\n1.5\n1e200\n"))
