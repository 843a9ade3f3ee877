from dataclasses import replace

import numpy as np
import pytest

from hmmgui import core
from hmmgui.errors import InputError
from hmmgui.learning import training
from hmmgui.learning.training import History, TrainSettings
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.scenario.edits.values import set_locked
from hmmgui.scenario.examples import example

EVEN = [[0.5, 0.5], [0.5, 0.5]]


def document(model, *sequences):
    return replace(Scenario.of(model), sequences=tuple(Series(np.array(each)) for each in sequences))


def said(scenario, **settings):
    return dict(History(scenario, TrainSettings(**settings)).diagnoses)


def test_locked_parameters_stay_as_typed():
    trip = set_locked(example().load(), [Cell("start", 0), Cell("transition", 1, 2), Cell("emission", 2, 0)], True)
    trained = History(trip, TrainSettings(5)).trained
    assert trained.start.text(0, 0) == "1/3"
    assert (trained.transition.values[1, 2], trained.emission.values[2, 0]) == (0.3, 0.3)
    assert trained.transition.values[1, 1] != 0.6
    assert not trained.review.problems


def test_iterations_that_were_not_kept_are_trained_again(monkeypatch):
    trip, settings = example().load(), TrainSettings(20, 0)
    full = History(trip, settings)
    monkeypatch.setattr(training, "_KEPT_BYTES", 8000)
    thin = History(trip, settings)
    assert not thin.at_hand(13)
    for iteration in range(21):
        for got, wanted in zip(thin.around(iteration), full.around(iteration), strict=True):
            assert got.transition.values == pytest.approx(wanted.transition.values)


def test_says_whether_it_converged_or_only_stopped():
    assert "limit of 3 iterations" in said(example().load(), iterations=3)["stopped"]
    assert {"converged", "merged", "little-data"} == said(example().load()).keys()


def test_a_symmetric_start_is_named():
    model = core.HMM([0.5, 0.5], EVEN, core.Categorical(EVEN))
    assert "“S1” and “S2” start out alike" in said(document(model, [0, 0, 0, 1] * 10))["symmetric"]


def test_equal_emissions_that_can_part_are_not_called_symmetric():
    model = core.HMM([1, 0], [[0.9, 0.1], [0, 1]], core.Categorical(EVEN))
    assert said(document(model, [0] * 20 + [1] * 20)).keys() == {"converged"}


def test_an_unused_state_is_named():
    model = core.HMM([1, 0], [[1, 0], [0.5, 0.5]], core.Poisson([1, 5]))
    assert "“S2” is never used" in said(document(model, [1.0, 2, 0]))["unused"]


def test_a_collapsing_variance_is_named_with_its_value():
    model = core.HMM([0.5, 0.5], EVEN, core.Gaussian([4, 2], [0.01, 3]))
    text = said(document(model, [4, 1.2, 4, 2.9, 4, 0.3, 4, 2.2, 4, 5.5]))["collapsed"]
    assert "“S1” has collapsed on the value 4" in text


def test_empty_sequences_are_passed_over_and_a_refusal_names_the_right_one():
    model = core.HMM([1, 0], EVEN, core.Categorical([[1, 0], [0, 1]]))
    assert History(document(model, [], [0, 1]), TrainSettings(1)).log_likelihoods == pytest.approx([np.log(0.5), 0])
    with pytest.raises(InputError, match="Sequence 3"):
        History(document(model, [], [0], [1]), TrainSettings())
