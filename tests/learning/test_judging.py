"""Evaluation, the lab, and comparing models."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from hmmgui import core
from hmmgui.data import Dataset
from hmmgui.learning import LabSettings, comparison, evaluate, run_lab
from hmmgui.learning.matching import best_pairs
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.examples import example

CLEAR = core.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], core.Categorical([[0.95, 0.05], [0.1, 0.9]]))
PLAIN = Scenario.of(core.HMM([0.5, 0.5], [[0.5, 0.5]] * 2, core.Categorical(np.eye(2))), ("A", "B"), ("a", "b"))
SMALL = LabSettings(sequences=20, length=60, starts=3)


def data(names, states):
    return Dataset.of_symbols((Series(np.array([0, 0, 0, 1, 1]), states=np.array(states)),), ("a", "b"), names)


def test_confusion_has_true_states_in_rows_and_skips_unknown_ones():
    result = evaluate(PLAIN, data(("B", "A"), [1, 1, 0, 0, -1]))
    assert (result.states, result.confusion.tolist(), result.accuracy) == (("A", "B"), [[2, 0], [1, 1]], 0.75)


def test_a_true_state_that_the_model_lacks_counts_as_wrong():
    result = evaluate(PLAIN, data(("A", "C"), [0, 0, 0, 1, 1]))
    assert (result.states, result.accuracy) == (("A", "B", "C"), 0.6)


def test_states_with_other_names_are_matched_up():
    result = evaluate(PLAIN, data(("wet", "dry"), [1, 1, 0, 0, 0]))
    assert (result.matching, result.confusion.tolist()) == ({"A": "dry", "B": "wet"}, [[2, 1], [0, 2]])
    assert evaluate(PLAIN, data(("only",), [0] * 5)).accuracy == 0.6
    swapped = data(("A", "B"), [1, 1, 1, 0, 0])
    assert (evaluate(PLAIN, swapped).accuracy, evaluate(PLAIN, swapped, match=True).accuracy) == (0, 1)


def test_matching_is_the_best_of_all_permutations():
    for agreement in np.random.default_rng(0).integers(0, 4, (30, 4, 4)) ** 3:
        pairs = best_pairs(agreement)
        assert sorted(pairs.values()) == [0, 1, 2, 3]
        best = max(agreement[range(4), order].sum() for order in permutations(range(4)))
        assert sum(agreement[pair] for pair in pairs.items()) == best


@pytest.mark.parametrize("seed", range(3))
def test_the_lab_learns_the_model_back_with_its_states_matched(seed):
    result = run_lab(Scenario.of(CLEAR), replace(SMALL, seed=seed))
    test = [series.observations for series in result.test_sequences]
    assert (len(test), result.evaluation.total) == (4, 240)
    assert result.learned.model.emission.table == pytest.approx(CLEAR.emission.table, abs=0.08)
    assert result.evaluation.accuracy > result.true_evaluation.accuracy - 0.05
    assert result.held_out_curve[-1] == pytest.approx(core.log_likelihoods(result.learned.model, test).sum() / 240)
    assert result.true_held_out == pytest.approx(core.log_likelihoods(CLEAR, test).sum() / 240)
    assert list(result.parameters_table())[3][:2] == ["P(S1 → S2)", 0.1]


def test_the_lab_repeats_with_its_seed():
    first, again, other = (run_lab(Scenario.of(CLEAR), replace(SMALL, seed=seed)) for seed in (1, 1, 2))
    assert first.training_curve == pytest.approx(again.training_curve)
    assert first.training_curve[-1] != pytest.approx(other.training_curve[-1])


@pytest.mark.parametrize(
    "scenario",
    [
        example("ice-cream").load(),
        example("letter-chain").load(),
        Scenario.of(core.HMM(CLEAR.start, CLEAR.transition, core.Gaussian([0, 5], [1, 1]))),
        Scenario.of(core.HMM(CLEAR.start, CLEAR.transition, core.Poisson([0, 5]))),
        Scenario.of(core.HMM([1], [[1]], core.Categorical([[0.01] * 100]))),
    ],
)
@pytest.mark.parametrize("settings", [SMALL, LabSettings(sequences=2, length=1, starts=2)])
def test_the_lab_takes_every_kind_of_model(scenario, settings):
    result = run_lab(scenario, settings)
    assert result.evaluation.total == sum(map(len, result.test_sequences))
    assert all(len(row) == len(table.header) for table in result.tables() for row in table)


def coin(title, heads, symbols=("H", "T")):
    return replace(Scenario.of(core.HMM([1], [[1]], core.Categorical([[heads, 1 - heads]])), (), symbols), title=title)


def coins():
    fair = coin("fair", 0.5)
    scenario = replace(fair, sequences=(fair.series(list("HHH")), fair.series(list("HT"))))
    for rival in (coin("bent", 0.1, ("T", "H")), coin("no tails", 1, ("H", "edge"))):
        scenario = comparison.add_rival(scenario, rival)
    return scenario


def test_rivals_read_the_symbols_by_name():
    result = comparison.compare(coins())
    assert np.exp(result.log_likelihoods) == pytest.approx(np.array([[0.125, 0.729, 1], [0.25, 0.09, 0]]))
    assert result.shares(1) == pytest.approx([25 / 34, 9 / 34, 0])
    assert "“fair” explains “Sequence 2” best: it makes it 2.778 times" in result.verdict(1)


def test_a_copy_ties_and_gets_a_name_of_its_own():
    scenario = comparison.add_rival(coins(), coins())
    assert comparison.compare(scenario).verdict(1) == "“fair” and “fair (2)” explain “Sequence 2” equally well."


def test_swapping_keeps_the_observations():
    swapped = comparison.swap_in(coins(), 0)
    assert comparison.model_names(swapped) == ["bent", "fair", "no tails"]
    assert swapped.observed(swapped.sequences[1]) == ["H", "T"]
    no_tails = comparison.swap_in(coins(), 1)
    assert no_tails.symbols[-1] == "T" and not no_tails.emission.values[:, -1].any()


def test_in_a_large_lab_only_the_best_start_goes_on(monkeypatch):
    monkeypatch.setattr("hmmgui.learning.lab._LONG_SECONDS", 0)
    truth = Scenario.of(core.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], core.Gaussian([0, 2], [1, 1])))
    result = run_lab(truth, LabSettings(sequences=20, iterations=12, starts=3))
    assert len(result.training_curve) == len(result.held_out_curve) == 13 and result.settings.starts == 3
    assert np.diff(result.training_curve).min() > 0
    assert any("each start ran 5 iterations" in each.text for each in result.diagnoses)
