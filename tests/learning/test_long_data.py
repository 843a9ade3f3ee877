"""Long data is searched on a part of it, and the fit is no worse for that."""

import numpy as np
import pytest

import hmmgui
from hmmgui import core
from hmmgui.data import ReadOptions, read_dataset
from hmmgui.learning import fit
from hmmgui.learning.search import excerpts, optimum, rare_states
from hmmgui.learning.search.structure import Structure
from hmmgui.progress import Progress
from tests.learning.test_fit import drawn, kinds


def switching(random, n_states, length, stay):
    return np.repeat(random.integers(n_states, size=length), random.geometric(1 / stay, length))[:length]


def from_true_states(emission, values, states):
    """The log-likelihood that EM reaches when it is told where the states are."""
    n = emission.n_states
    counted = core.count_model(core.HMM(np.ones(n) / n, np.ones((n, n)) / n, emission), [values], [states], 0.01)
    return core.baum_welch(counted, [values], 50).log_likelihoods[-1]


def test_a_rare_state_that_the_sample_of_long_data_misses_is_found():
    values = drawn(length=45_000)
    values[1000:1030] = np.random.default_rng(0).normal(14, 0.5, 30)  # Between two pieces of the sample.
    assert fit(values, 4).model.emission.means == pytest.approx([0, 4, 9, 14], abs=0.3)


def test_one_short_stretch_of_a_state_is_found_among_long_data_of_the_same_symbols():
    random = np.random.default_rng(3)
    states = np.repeat(random.integers(3, size=15_000), random.geometric(1 / 4, 15_000))[:45_000]
    states[1000:1060] = 3
    values = core.Categorical(random.dirichlet(np.full(8, 0.4), 4)).draw(states, random)
    gamma = core.posterior(fit(values, 4, "categorical").model, values)
    assert gamma[1010:1050, gamma.sum(axis=0).argmin()].mean() > 0.9


@pytest.mark.parametrize("most", [20_000, 250_000])
def test_long_data_that_is_mostly_missing_is_fitted_from_what_there_is(most, monkeypatch):
    monkeypatch.setattr(excerpts, "_MOST_STEPS", most)
    values = np.full(100_000, np.nan)
    values[300:900] = drawn(length=600)  # Between two evenly spread pieces.
    assert fit(values, 3).model.emission.means == pytest.approx([0, 4, 9], abs=0.3)


def test_an_excerpt_of_whole_sequences_passes_over_those_that_are_all_missing():
    like = core.HMM([1, 0], [[0.5, 0.5], [0, 1]], core.Gaussian([0, 1], [1, 1]))
    data = core.prepare(like, [[np.nan, np.nan], [0, 1]] * 50)
    assert excerpts.excerpt(Structure(like), data, 100, 10).values.tolist() == [0, 1] * 25


def test_long_data_is_raced_on_an_excerpt_and_finished_on_all(monkeypatch):
    monkeypatch.setattr(excerpts, "_MOST_STEPS", 2000)
    true = core.HMM([1, 0], [[0.95, 0.05], [0.1, 0.9]], core.Categorical([[0.9, 0.1], [0.2, 0.8]]))
    values = drawn(true, 9000)
    values[50] = 2  # Between two pieces of the excerpt.
    found = fit(values, 2, "categorical", restarts=6)
    assert found.model.transition == pytest.approx(true.transition, abs=0.03)
    assert np.isfinite(found.other(found.search, found.search.best ^ 1).log_likelihood)
    assert "excerpt" in kinds(found)


@pytest.mark.parametrize("seed", [13, 14])
def test_a_rare_state_whose_symbols_are_each_usual_is_found(seed):
    random = np.random.default_rng(seed)
    emission, states = core.Categorical(random.dirichlet(np.full(8, 0.4), 4)), switching(random, 3, 45_000, 3)
    for first in (3_000, 18_700, 43_300):
        states[first : first + 40] = 3
    values = emission.draw(states, random)
    assert fit(values, 4, "categorical").log_likelihood > from_true_states(emission, values, states) - 0.5


@pytest.mark.parametrize(
    "emission",
    [
        core.Gaussian([0, 6, 3], [1, 1, 0.5]),
        core.Poisson([2, 30, 12]),
        core.Categorical([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]),
        core.Gamma([4, 4, 40], [0.25, 5, 0.15]),
        core.MultivariateGaussian([[0, 0], [5, 5], [0, 5]], [np.eye(2)] * 3),
    ],
    ids=lambda emission: emission.family,
)
def test_a_rare_state_outside_the_excerpt_is_found(emission, monkeypatch):
    monkeypatch.setattr(excerpts, "_MOST_STEPS", 3000)
    monkeypatch.setattr(rare_states, "_PIECE_CELLS", 10_000)
    random = np.random.default_rng(1)
    states = switching(random, 2, 30_000, 30)
    states[15_200:15_260] = 2  # Between two pieces.
    values = emission.draw(states, random).astype(float)
    values[3000:7000] = values[::97] = np.nan
    found = fit(values, 3, emission.family)
    assert found.log_likelihood > from_true_states(emission, values, states) - 0.5 and "excerpt" in kinds(found)


def test_a_rare_state_is_found_in_one_of_many_sequences_that_end(monkeypatch):
    monkeypatch.setattr(excerpts, "_MOST_STEPS", 3000)
    monkeypatch.setattr(rare_states, "_PIECE_CELLS", 10_000)
    sequences = list(drawn(length=30_000).reshape(600, 50).copy())
    sequences[303][10:40] = np.random.default_rng(0).normal(-6, 0.5, 30)
    like = core.HMM([0.25] * 4, [[0.2] * 4] * 4, core.Gaussian([0, 1, 2, 3], [1] * 4), [0.2] * 4)
    assert np.sort(hmmgui.fit(sequences, like=like).model.emission.means) == pytest.approx([-6, 0, 4, 9], abs=0.3)


def test_cancelling_the_search_for_rare_states_keeps_the_fit(monkeypatch):
    monkeypatch.setattr(excerpts, "_MOST_STEPS", 3000)
    progress, values = Progress(), drawn(length=20_000)

    def cancelling(*arguments):
        progress.cancelled = True
        return rare_states.rare_state_guesses(*arguments)

    monkeypatch.setattr(optimum, "rare_state_guesses", cancelling)
    found = fit(values, 3, progress=progress)
    assert found.search.cancelled and found.model.emission.means == pytest.approx([0, 4, 9], abs=0.1)
    assert found.log_likelihood == pytest.approx(core.log_likelihood(found.model, values))


@pytest.mark.parametrize(("states", "seed", "best"), [(3, 1, -352_919.2), (5, 0, -328_027.0), (5, 2, -328_027.0)])
def test_optima_that_a_sample_cannot_rank_are_ranked_on_all_the_data(shared, states, seed, best):
    """The next best are 73 and 46 lower."""
    letters = read_dataset(shared / "data" / "alice_in_wonderland.txt", ReadOptions(unit="letter"))
    assert fit(letters, states, seed=seed).log_likelihood > best - 2
