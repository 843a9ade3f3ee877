"""Arrays, lists, data frames and scenarios in the public functions."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hmmgui
from hmmgui import InputError, core
from hmmgui.scenario import Cell
from hmmgui.scenario.edits.values import set_locked
from hmmgui.scenario.examples import example

RANDOM = np.random.default_rng(0)
X = np.concatenate([RANDOM.normal(0, 1, (30, 2)), RANDOM.normal(5, 1, (30, 2))])
NAMES = [*"aabab" * 6, *"ccbcc" * 6]
MODEL = hmmgui.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], hmmgui.Gaussian([0, 5], [1, 1]))
ONE_COLUMN = {
    "list": X[:, 0].tolist(),
    "column array": X[:, :1],
    "list of single values": X[:, :1].tolist(),
    "list of one sequence": [X[:, 0]],
    "pandas series": pd.Series(X[:, 0], index=range(5, 65)),
    "pandas frame": pd.DataFrame({"day": pd.date_range("2024", periods=60), "x": X[:, 0]}),
    "polars frame": pl.DataFrame({"x": X[:, 0]}),
}
DATA = {
    **ONE_COLUMN,
    "two columns": X,
    "two sequences": [X[:25, 0], X[25:, 0].tolist()],
    "two sequences of two columns": [X[:25], X[25:].tolist()],
    "two frames": [pd.DataFrame({"x": X[:30, 0], "k": NAMES[:30]}), pd.DataFrame({"k": NAMES[30:], "x": X[30:, 0]})],
    "names": NAMES,
    "a string": "".join(NAMES),
    "names with gaps": np.array([*NAMES, None, np.nan], object),
    "a frame of names and numbers": pl.DataFrame({"kind": [*NAMES[1:], None], "x": X[:, 0]}),
    "rows of names and numbers": np.array(list(zip(NAMES, X[:, 0], strict=True)), object),
    "labels from 1": [ord(name) - 96 for name in NAMES],
    "labels with -1": np.array([ord(name) - 98 for name in NAMES]),
    "signs": [1 if name == "a" else -1 for name in NAMES],
    "truth values": np.array(NAMES) == "a",
}


@pytest.mark.parametrize("data", ONE_COLUMN.values(), ids=ONE_COLUMN)
def test_a_column_is_one_sequence_in_every_function(data):
    seen = X[:, 0]
    assert hmmgui.log_likelihood(MODEL, data) == core.log_likelihood(MODEL, seen)
    assert hmmgui.log_likelihoods(MODEL, data).tolist() == [core.log_likelihood(MODEL, seen)]
    assert hmmgui.viterbi(MODEL, data).path.tolist() == [0] * 30 + [1] * 30
    assert [each.shape for each in hmmgui.posterior_many(MODEL, data)] == [hmmgui.posterior(MODEL, data).shape]
    assert hmmgui.baum_welch(MODEL, data, 3, 0).model == core.baum_welch(MODEL, [seen], 3, 0).model


@pytest.mark.parametrize("data", DATA.values(), ids=DATA)
def test_a_fits_data_scores_the_same_or_is_refused(data):
    found = hmmgui.fit(data, 2, restarts=2)
    assert found.dataset.length in (60, 62)
    assert hmmgui.log_likelihood(found.scenario, data) == pytest.approx(found.log_likelihood)
    assert hmmgui.log_likelihood(found.scenario, found.dataset) == pytest.approx(found.log_likelihood)
    try:
        bare = hmmgui.log_likelihood(found.model, data)
    except InputError:
        assert any(found.scenario.alphabets)
    else:
        assert bare == pytest.approx(found.log_likelihood)


@pytest.mark.parametrize("name", ["labels with -1", "signs"])
def test_minus_one_is_a_label_like_any_other(name):
    found = hmmgui.fit(DATA[name], 2, "categorical", restarts=2)
    assert ("-1" in found.scenario.symbols, found.dataset.missing) == (True, 0)
    assert hmmgui.log_likelihood(found.scenario, DATA[name]) == pytest.approx(found.log_likelihood)
    with pytest.raises(InputError, match="scenario"):
        hmmgui.log_likelihood(found.model, DATA[name])


def test_indices_from_zero_are_the_fitted_models_own():
    found = hmmgui.fit(seen := [0, 3, 3, None, 0, 1] * 5, 2, "categorical", restarts=2)
    assert found.scenario.symbols == ("0", "1", "2", "3")
    assert hmmgui.log_likelihood(found.model, seen) == pytest.approx(found.log_likelihood)


def test_a_scenario_takes_names_or_indices():
    trip, names = example().load(), ["no shopping", "shopping", "shopping"]
    for seen in (names, [1, 0, 0], pd.Series(names), trip.sequences[0]):
        assert np.exp(hmmgui.log_likelihood(trip, seen)) == pytest.approx(0.09944, abs=1e-5)
    best = hmmgui.path_log_probability(trip, names, ["The Bund", "Disneyland", "Disneyland"])
    assert best == pytest.approx(hmmgui.viterbi(trip, names).log_probability)
    assert hmmgui.viterbi(trip, names, {2: "The Bund"}).path[2] == 2
    with pytest.raises(InputError, match="“skiing” is not one of"):
        hmmgui.posterior(trip, ["shopping", "skiing"])


def test_numbers_are_names_where_the_symbols_are_numerals():
    casino = example("dishonest-casino").load()
    assert hmmgui.log_likelihood(casino, [6, 6, 1]) == hmmgui.log_likelihood(casino.model, [5, 5, 0])
    for indices in (casino.sequences[0].observations[3:6], hmmgui.sample(casino, 3, seed=1).observations):
        assert hmmgui.log_likelihood(casino, indices) == hmmgui.log_likelihood(casino.model, indices.tolist())


def test_a_scenario_brings_its_locks_and_chooses_a_frames_columns():
    trip = set_locked(example().load(), [Cell("transition", 0, 0)], True)
    assert hmmgui.baum_welch(trip, trip.sequences, 2).model.transition[0, 0] == 0.8
    frame = pd.DataFrame(X, columns=["x", "y"])
    found = hmmgui.fit(frame, 2, restarts=2)
    reordered = frame.assign(z=1)[["z", "y", "x"]]
    assert hmmgui.log_likelihood(found.scenario, reordered) == pytest.approx(found.log_likelihood)
    assert hmmgui.log_likelihood(found.model, X.tolist()) == pytest.approx(found.log_likelihood)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: hmmgui.log_likelihoods(MODEL, X), r"list\(array\)"),
        (lambda: hmmgui.viterbi(MODEL, [[1, 2], [3, 4]]), "one sequence"),
        (lambda: hmmgui.log_likelihood(MODEL, pd.Series(NAMES)), "scenario"),
        (lambda: hmmgui.log_likelihood("model.json", [1]), "not str"),
        (lambda: hmmgui.fit([X, X[:, 0]]), "Sequence 2.*1 variables"),
        (lambda: hmmgui.fit(np.zeros((3, 1000))), r"list\(array\)"),
        (lambda: hmmgui.fit([1.5, np.inf]), "Step 2"),
    ],
)
def test_what_cannot_be_meant_is_refused(call, words):
    with pytest.raises(InputError, match=words):
        call()
