"""Larger and longer models than can be enumerated, against the textbook's recursions in logs."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hmmgui import core
from hmmgui.core import HMM, Categorical, Gaussian, Poisson
from hmmgui.core.inference.paths import viterbi_and_ties
from hmmgui.core.kernels import jit
from tests.core.oracle import Textbook, extreme_case
from tests.families.samples import SAMPLES


def check_against_textbook(model, values, logs=None):
    book = Textbook(model, values, logs)
    close = {"rtol": 1e-11, "atol": 1e-9}
    assert_allclose(core.log_likelihood(model, values), book.total, **close)
    assert_allclose(core.log_alpha(model, values), book.alpha, **close)
    assert_allclose(core.log_beta(model, values), book.beta, **close)
    assert_allclose(core.viterbi_table(model, values).log_delta, book.delta, **close)
    if book.total > -np.inf:
        assert_allclose(core.posterior(model, values), book.gamma, rtol=1e-7, atol=1e-20)
        assert_allclose(core.expected_counts(model, [values]).transition, book.moves, rtol=1e-7, atol=1e-20)
        best = core.viterbi(model, values)
        assert_allclose([best.log_probability, core.path_log_probability(model, values, best.path)], book.best, **close)


@pytest.mark.parametrize("n", [1, 2, 3, 7, 8, 9, 16, 17, 25, 32, 33, 50, 64, 65, 67])
def test_every_width_of_row(n, either_way, monkeypatch):
    monkeypatch.setattr(jit, "CHUNK_CELLS", 7 * n)
    for seed in range(6):
        check_against_textbook(*extreme_case(6 * n + seed, n, 24))


@pytest.mark.parametrize("least", [1e-3, 1e-30, 1e-150])
def test_states_too_unlikely_to_matter_are_left_out_without_loss(least):
    """The values leap about, so that the rarest transitions are needed."""
    random, n = np.random.default_rng(0), 101
    moves = np.eye(n) + least ** random.random((n, n))
    model = HMM(np.full(n, 1 / n), moves / moves.sum(axis=1)[:, None], Gaussian(2 * random.permutation(n), np.ones(n)))
    with core.compiled():
        check_against_textbook(model, random.uniform(0, 2 * n, 80))


@pytest.mark.parametrize("name", SAMPLES)
def test_every_family_on_a_long_sequence(name, monkeypatch):
    """Far longer than a product of probabilities survives, with a move of 1e-250 and a chunk's edge every 50 steps."""
    monkeypatch.setattr(jit, "CHUNK_CELLS", 100)
    sample = SAMPLES[name]
    scenario = sample.scenario(transition=[[1, 1e-250], [0.3, 0.7]])
    steps = np.random.default_rng(0).integers(len(sample.observations), size=3000)
    with core.compiled():
        check_against_textbook(scenario.model, scenario.sequences[0].observations[steps], sample.log_table()[steps])


def test_four_hundred_extreme_models():
    with core.compiled():
        for seed in range(400):
            check_against_textbook(*extreme_case(seed, 2 + seed % 5, 40))


@pytest.mark.parametrize("n", [2, 5, 17, 300])
def test_compiled_equals_interpreted(n):
    for seed in range(3):
        model, values = extreme_case(seed, n, 20)
        answers = []
        for way in (core.interpreted, core.compiled):
            with way():
                answers.append((*core.viterbi_table(model, values), core.log_alpha(model, values)))
        assert_array_equal(answers[0][0], answers[1][0])
        assert_array_equal(answers[0][1], answers[1][1])
        assert_allclose(answers[0][2], answers[1][2], rtol=1e-13, atol=1e-13)


@pytest.mark.parametrize("cells", [3, 20, 1 << 15])
def test_many_sequences_equal_each_alone(cells, either_way, monkeypatch):
    for seed in range(6):
        model, values = extreme_case(seed, 3, 60)
        pieces = np.split(values, [1, 2, 9, 12, 40, 41, 47])
        possible = [piece for piece in pieces if core.impossible_at(model, piece) is None]
        books = [Textbook(model, piece) for piece in possible]
        monkeypatch.setattr(jit, "CHUNK_CELLS", cells)
        assert_allclose(core.log_likelihoods(model, pieces), [Textbook(model, p).total for p in pieces], atol=1e-12)
        if possible:
            gamma = np.vstack([book.gamma for book in books])
            assert_allclose(np.vstack(core.posterior_many(model, possible)), gamma, atol=1e-9)
            counts = core.expected_counts(model, possible)
            assert_allclose(counts.transition, sum(book.moves for book in books), atol=1e-8)
            assert_allclose(counts.start, sum(book.gamma[0] for book in books), atol=1e-8)
            for result, piece, book in zip(core.viterbi_many(model, possible), possible, books, strict=True):
                scores = [result.log_probability, core.path_log_probability(model, piece, result.path)]
                assert_allclose(scores, book.best, atol=1e-12)


def test_a_state_whose_share_underflows_is_not_lost(either_way):
    model = HMM([0.5, 0.5], np.eye(2), Categorical([[1, 0], [0.01, 0.99]]))
    observations = [0] * 500 + [1]
    assert core.log_likelihood(model, observations) == pytest.approx(math.log(0.495) + 500 * math.log(0.01), rel=1e-13)
    assert_array_equal(core.posterior(model, observations), [[0, 1]] * 501)


def test_a_wild_outlier_leaves_the_other_steps_sharp(either_way):
    model = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], Gaussian([0, 5], [1, 1]))
    mild, wild = ([0.2, outlier, 5.3, 0.1, 2.4, 0.3] for outlier in (99, 1e12))
    assert list(core.viterbi(model, wild).path) == [0, 1, 1, 0, 0, 0]
    assert not core.viterbi_tied(model, wild)
    assert_allclose(core.posterior(model, wild), core.posterior(model, mild), atol=1e-14)
    assert_allclose(core.filtered(model, wild), core.filtered(model, mild), atol=1e-14)


def test_poisson_keeps_its_digits_for_large_counts():
    logs = Poisson([1e12, 0]).log_likelihoods([10**12, 0, None])
    assert_allclose(logs, [[-0.5 * math.log(2 * math.pi * 1e12), -np.inf], [-1e12, 0], [0, 0]], rtol=1e-13)


def test_a_million_steps():
    model = HMM([0.6, 0.4], [[0.9, 0.1], [0.25, 0.75]], Categorical([[0.3, 0.7], [0.3, 0.7]]))
    observations = np.arange(1_000_000) % 2
    assert core.log_likelihood(model, observations) == pytest.approx(500_000 * math.log(0.21), rel=1e-12)
    assert_allclose(core.posterior(model, observations)[[0, -1]], [[0.6, 0.4], [5 / 7, 2 / 7]], rtol=1e-12)


@pytest.mark.parametrize(("tilt", "tied"), [(0, True), (1e-7, False)])
def test_a_tie_between_paths_that_differ_for_a_million_steps(tilt, tied):
    model = HMM([0.5 + tilt, 0.5 - tilt], np.eye(2), Categorical([[0.3, 0.7], [0.7, 0.3]]))
    assert core.viterbi_tied(model, np.arange(1_000_000) // 500_000) == tied


def test_a_near_tie_deep_in_a_long_sequence():
    observations = np.zeros(1_000_000)
    observations[700_000:] = 10
    model = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], Gaussian([0, 10], [1, 1]))
    for middle, tied in [(5, True), (5 + 1e-11, False)]:
        observations[700_000] = middle
        assert core.viterbi_tied(model, observations) == tied


@pytest.mark.parametrize("end", [None, [0.2, 0.2, 0.1]])
def test_ties_of_many_sequences_are_those_of_each_alone(end, monkeypatch):
    monkeypatch.setattr(jit, "CHUNK_CELLS", 300)
    moves = np.array([[0.5, 0.25, 0.25], [0.25, 0.5, 0.25], [0.1, 0.2, 0.7]]) * (1 - np.array(end or [0]))[:, None]
    emission = Categorical([[0.6, 0.3, 0.1, 0], [0.3, 0.6, 0.1, 0], [0.1, 0.2, 0.7, 0]])
    model, random = HMM([0.4, 0.4, 0.2], moves, emission, end), np.random.default_rng(0)
    sequences = [random.integers(3, size=length) for length in random.permutation([*range(1, 9)] * 25 + [250])]
    found = viterbi_and_ties(model, [*sequences, np.array([0, 0, 3])])
    ties = []
    for observations, (best, tied) in zip(sequences, found, strict=False):
        alone = core.viterbi(model, observations)
        assert_array_equal(best.path, alone.path)
        assert best.log_probability == pytest.approx(alone.log_probability, rel=1e-13)
        assert tied == core.viterbi_tied(model, observations)
        ties.append(tied)
    assert 10 < sum(ties) < 150
    with pytest.raises(core.ImpossibleSequence) as refusal:
        next(found)
    assert refusal.value.time == 2
