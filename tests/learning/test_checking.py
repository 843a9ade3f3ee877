"""Residuals against enumeration, each verdict with its remedy, and silence on a true model."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import hmmgui
from hmmgui import HMM, Categorical, Gamma, Gaussian, Independent, NegativeBinomial, Poisson, StudentT, VonMises, core
from hmmgui.core.inference.path_draws import draw_paths
from hmmgui.data import ReadOptions, read_dataset
from hmmgui.learning.checking.marginal import Marginal
from hmmgui.progress import Cancelled, Progress

MOVES = np.array([[0.93, 0.07], [0.12, 0.88]])
LEVELS = HMM([0.5, 0.5], MOVES, Gaussian([0, 5], [1, 1]))


def kinds(check):
    return [finding.kind for finding in check.findings if finding.warning]


def after(check, remedy=0):
    return hmmgui.check(check.remedied(check.findings[0].remedies[remedy]))


def paths_with_weights(model, observations):
    """Each path through one step more than is observed."""
    logs = model.log_emissions(observations) if len(observations) else []
    for path in itertools.product(range(model.n_states), repeat=len(observations) + 1):
        moves = np.prod(model.transition[path[:-1], path[1:]])
        yield path, model.start[path[0]] * moves * np.exp(sum(row[i] for row, i in zip(logs, path, strict=False)))


def test_an_exact_about_turn_is_no_outlier():
    model = HMM([0.5, 0.5], MOVES, VonMises([3, 0], [1, 1]))
    turns = hmmgui.sample(model, 300, 0).observations
    turns[[40, 90, 200, 250]] = np.pi, -np.pi, np.pi - 1e-12, 3.1415927
    assert np.abs(hmmgui.check(model, turns).residuals[0]).max() < 4


def test_residuals_agree_with_enumeration_given_gaps_sequences_and_an_end():
    emission = Independent([Poisson([1, 6]), Gamma([1, 4], [1, 2], [0.3, 0.1]), Categorical([[0.7, 0.3], [0.2, 0.8]])])
    model = HMM([0.3, 0.7], [[0.6, 0.1], [0.3, 0.65]], emission, [0.3, 0.05])
    data = [
        np.array([[2, 0.5, 0], [np.nan, 0, 1], [np.nan] * 3, [7, 5, np.nan]]),
        np.array([[0, 2, 1], [4, np.nan, 0]]),
    ]
    zeros = np.array([0.3, 0.1])
    for values, found in zip(data, hmmgui.check(model, data).residuals, strict=True):
        for t, (count, amount, _symbol) in enumerate(values):
            belief = np.zeros(2)
            for path, weight in paths_with_weights(model, values[:t]):
                belief[path[-1]] += weight
            counts = stats.poisson.cdf(count, [1, 6]) - stats.poisson.pmf(count, [1, 6]) / 2
            amounts = zeros / 2 if amount == 0 else zeros + (1 - zeros) * stats.gamma.cdf(amount, [1, 8], 0, [1, 0.5])
            expected = stats.norm.ppf(np.array([counts, amounts, [np.nan] * 2]) @ belief / belief.sum())
            np.testing.assert_allclose(found[t], expected, atol=1e-10)


def test_residuals_keep_their_digits_in_both_tails():
    (found,) = hmmgui.check(HMM([1], [[1]], Gaussian([0], [1])), [-20.0, 20.0, 1e6]).residuals
    assert found[:2] == pytest.approx([-20, 20])
    assert 37 < found[2] < 38


def test_drawn_paths_follow_the_posterior():
    model = HMM([0.3, 0.7], [[0.6, 0.1], [0.3, 0.65]], Poisson([1, 3]), [0.3, 0.05])
    exact = {each.path.tobytes(): np.exp(each.log_probability) for each in hmmgui.best_paths(model, [1, 3, 2], 8)}
    drawn = draw_paths(model, core.prepare(model, [[1, 3, 2]] * 12_000), np.random.default_rng(0)).reshape(-1, 3)
    for path, count in zip(*np.unique(drawn, axis=0, return_counts=True), strict=True):
        assert count / len(drawn) == pytest.approx(exact[path.tobytes()] / sum(exact.values()), abs=0.015)


@pytest.mark.parametrize(
    "emission",
    [
        Categorical([[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]]),
        Gaussian([10, 60], [1, 4]),
        Poisson([0.5, 8]),
        NegativeBinomial([2, 15], [3, 5]),
        Gamma([0.5, 5], [0.2, 10], [0.05, 0.01]),
        VonMises([3.1, 0], [2, 4]),
        StudentT([0, 5], [1, 1], [3, 6]),
        Independent([Gaussian([0, 2], [1, 1]), Poisson([2, 5]), Categorical([[0.8, 0.2], [0.3, 0.7]])]),
    ],
    ids=lambda emission: emission.family,
)
def test_at_most_one_check_in_ten_complains_of_the_true_model(emission):
    complaints = 0
    for seed, (count, length, end) in enumerate([(1, 40, 0), (1, 500, 0), (15, 20, 0), (15, 500, 0.05)] * 5):
        model = HMM([0.5, 0.5], MOVES * (1 - end), emission, [end, end] if end else None)
        data = [each.observations.astype(float) for each in hmmgui.sample_many(model, length, count, seed)]
        data[0][1::7] = np.nan
        complaints += not hmmgui.check(model, data).passed
    assert complaints <= 2


def test_silent_states_are_checked_as_the_moves_that_they_stand_for():
    silent = HMM([0, 0, 1], [[0.8, 0, 0.2], [0, 0.7, 0.3], [0.5, 0.5, 0]], LEVELS.emission, silent=[2])
    plain = replace(LEVELS, transition=[[0.9, 0.1], [0.15, 0.85]])
    data = hmmgui.sample(plain, 2000, 1).observations
    check = hmmgui.check(silent, data)
    assert check.passed
    assert check.residuals[0] == pytest.approx(hmmgui.check(plain, data).residuals[0])
    assert hmmgui.forecast(silent, data, 2).quantiles == pytest.approx(hmmgui.forecast(plain, data, 2).quantiles)
    widths = [np.diff(hmmgui.intervals(each, data, samples=80).bounds["emission"][:2]) for each in (silent, plain)]
    assert widths[0] == pytest.approx(widths[1], rel=0.4)
    data[7] = 500
    check = hmmgui.check(hmmgui.fit(data, like=silent, restarts=2))
    assert (kinds(check)[0], after(check).scenario.model.silent) == ("spike", (2,))
    skewed = hmmgui.sample(replace(plain, emission=Gamma([1, 30], [1, 100])), 1000, 0).observations
    check = hmmgui.check(hmmgui.fit(skewed, like=silent, restarts=2))
    assert (kinds(check), after(check).scenario.model.silent) == (["wrong-family"], (2,))


def test_the_marginal_counts_add_up():
    model = HMM([0.5, 0.5], MOVES, Gamma([0.5, 5], [0.2, 10], [0.2, 0.1]))
    marginal = Marginal.of(hmmgui.check(model, hmmgui.sample(model, 20_000, 0).observations).joined, 0)
    assert marginal.seen.sum() == 20_000
    np.testing.assert_allclose(marginal.expected, marginal.seen, rtol=0.1, atol=40)


def test_prices_trend_and_their_returns_do_not(shared):
    prices = read_dataset(shared / "data/eustock.csv", ReadOptions(column=("DAX",)))
    check = hmmgui.check(hmmgui.fit(prices, 6, "gaussian", restarts=2))
    assert kinds(check) == ["trend"]
    returns = after(check)
    assert returns.scenario.transform.name == "log-returns"
    assert len(returns.scenario.sequences[0]) == prices.length - 1
    assert not {"trend", "dependence"} & set(kinds(returns))


def test_a_fit_names_the_cause_and_does_not_ask_for_more_states():
    walk = np.random.default_rng(0).normal(size=500).cumsum()
    diagnoses = hmmgui.fit(walk, most_states=3, restarts=2).diagnoses
    assert (diagnoses[0].kind, diagnoses[0].warning) == ("trend", True)
    assert "Take differences" in diagnoses[0].text
    assert not any("More may fit better" in each.text for each in diagnoses)


def test_a_noisy_line_trends_but_one_change_of_level_does_not():
    noise = np.random.default_rng(0).normal(size=200)
    assert kinds(hmmgui.check(hmmgui.fit(noise + np.arange(200) / 20, 3, restarts=4))) == ["trend"]
    assert hmmgui.check(hmmgui.fit(noise + 30 * (np.arange(200) > 90), 2, restarts=4)).passed


def test_the_elks_steps_are_skewed(shared):
    steps = read_dataset(shared / "data/elk_steps.csv", ReadOptions(column=("step",)))
    check = hmmgui.check(hmmgui.fit(steps, 2, "gaussian"))
    assert kinds(check) == ["wrong-family"]
    assert "skewed. Gamma fits better" in check.findings[0].text
    assert not {"wrong-family", "shape"} & set(kinds(after(check)))


@pytest.mark.parametrize(
    ("emission", "family", "fault"),
    [
        (NegativeBinomial([4, 40], [2, 6]), "poisson", "vary more"),
        (StudentT([0, 9], [1, 1], [4, 4]), "gaussian", "tails"),
    ],
)
def test_the_family_that_made_the_data_is_named(emission, family, fault):
    data = hmmgui.sample(HMM([0.5, 0.5], MOVES, emission), 800, 2).observations
    check = hmmgui.check(hmmgui.fit(data, 2, family, restarts=4))
    assert fault in check.findings[0].text
    mended = after(check)
    assert (mended.scenario.form, kinds(mended)) == (emission.form, [])


@pytest.mark.parametrize(
    ("spike", "effect"), [(150, "takes the variance of “S2” from 1.22 to 103"), (1e4, "nothing else")]
)
@pytest.mark.parametrize("remedy", [0, 1])
def test_a_spike_is_named_and_both_remedies_mend_it(spike, effect, remedy):
    data = hmmgui.sample(replace(LEVELS, transition=[[0.95, 0.05], [0.05, 0.95]]), 400, 1).observations
    data[200] = spike
    check = hmmgui.check(hmmgui.fit(data, 2, "gaussian"))
    assert kinds(check) == ["spike"]
    assert "t = 201" in check.findings[0].text
    assert effect in check.findings[0].text
    mended = after(check, remedy)
    assert mended.scenario.model.emission.location_scale()[1] == pytest.approx(np.ones((2, 1)), abs=0.3)
    assert mended.passed or spike > 150


def test_a_certain_start_is_advice_and_becomes_stationary():
    check = hmmgui.check(hmmgui.fit(hmmgui.sample(LEVELS, 300, 0).observations, 2, restarts=4))
    assert check.passed
    assert [finding.kind for finding in check.findings] == ["start"]
    mended = after(check)
    model = mended.scenario.model
    assert not mended.findings
    assert model.start @ model.transition == pytest.approx(model.start)


def test_a_model_that_is_not_fitted_is_told_so_first():
    check = hmmgui.check(replace(LEVELS, emission=Gaussian([1, 3], [1, 1])), hmmgui.sample(LEVELS, 300, 0).observations)
    assert kinds(check) == ["unfitted"]
    assert after(check).passed


def test_a_certain_start_that_other_sequences_contradict_is_unfitted():
    data = [each.observations for each in hmmgui.sample_many(LEVELS, 10, 30, 0)]
    assert kinds(hmmgui.check(replace(LEVELS, start=[1, 0]), data)) == ["unfitted"]


def test_counts_sampled_with_seed_0_share_no_random_numbers_with_the_check():
    model = replace(LEVELS, emission=Poisson([0.5, 3]))
    assert hmmgui.check(model, hmmgui.sample(model, 30_000, 0).observations).passed


def test_dependence_in_time_between_variables_and_among_symbols():
    noise = np.random.default_rng(0).normal(size=(1001, 2))
    assert "at lag 1" in hmmgui.check(hmmgui.fit(noise[1:, 0] + 0.5 * noise[:-1, 0], 1)).findings[0].text
    together = hmmgui.check(hmmgui.fit(noise @ [[1, 1], [0, 1]], 1, "gaussian"))
    assert "correlation of 0.7" in together.findings[0].text
    assert after(together).passed
    assert "comes 1 step after" in hmmgui.check(hmmgui.fit(list("abc" * 50), 1)).findings[0].text


def test_stays_of_a_fixed_length_are_noticed():
    data = np.tile(np.repeat([0, 6], 12), 25) + np.random.default_rng(0).normal(size=600)
    assert "stays" in kinds(hmmgui.check(hmmgui.fit(data, 2, restarts=4)))


def test_a_cancelled_remedy_changes_nothing():
    check = hmmgui.check(replace(LEVELS, emission=Gaussian([1, 3], [1, 1])), hmmgui.sample(LEVELS, 300, 0).observations)
    with pytest.raises(Cancelled):
        check.remedied(check.findings[0].remedies[0], Progress(cancelled=True))
