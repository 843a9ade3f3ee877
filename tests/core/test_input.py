import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hmmgui import core, limits
from hmmgui.core import HMM, Categorical, Gaussian, Poisson
from hmmgui.errors import InputError

HALVES, STICKY = [0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]]
SYMBOLS, NUMBERS, COUNTS = (
    HMM(HALVES, STICKY, emission) for emission in (Categorical(STICKY), Gaussian([0, 1], [1, 2]), Poisson([0, 3]))
)
models = pytest.mark.parametrize("model", [SYMBOLS, NUMBERS, COUNTS, HMM(HALVES, STICKY)])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: HMM([0.5, 0.6], STICKY), "“start” sums to 1.1"),
        (lambda: HMM(HALVES, np.transpose(STICKY)), "transpose"),
        (lambda: HMM(HALVES, [[0.9, 0.1], [0.3, 0.8]]), "Row 2 of “transition” sums to 1.1"),
        (lambda: HMM(HALVES, [[0.9, 0.1], [0.3, 0.8]], partial=True), "Row 2"),
        (lambda: HMM(HALVES, [[1, 0], [-0.1, 1.1]]), "Row 2, column 1 of “transition” is -0.1"),
        (lambda: HMM(HALVES, [[1, 0], [1]]), "must be a matrix"),
        (lambda: HMM([], []), "must be a list"),
        (lambda: HMM([1], STICKY), "2 × 2"),
        (lambda: HMM([np.nan, 1], STICKY), "Entry 1 of “start” is nan"),
        (lambda: HMM(HALVES, STICKY, end=[0.1, 0]), "Row 1 of “transition” and its end"),
        (lambda: HMM(HALVES, STICKY, Poisson([1, 2, 3])), "3 and 2"),
        (lambda: HMM(HALVES, STICKY, STICKY), "emission families"),
        (lambda: HMM(HALVES, STICKY, Categorical([[0.5, 0.4], HALVES])), "Row 1 of “probabilities” sums to 0.9"),
        (lambda: Gaussian([0, 1], [1, 0]), "Entry 2 of “variances” is 0"),
        (lambda: Gaussian([0, 1], [1]), "differ in their number"),
        (lambda: Poisson([-1]), "Entry 1 of “rates” is -1"),
        (lambda: Poisson(np.ones(limits.STATES.most + 1)), "Too many states"),
        (lambda: core.sample(HMM([0.5], [[0.5]], partial=True), 3), "partial"),
        (lambda: core.sample(SYMBOLS, 0), "length"),
        (lambda: core.sample(SYMBOLS, 10**12), "Too many observations"),
        (lambda: core.sample(SYMBOLS, 3, seed=-1), "seed"),
        (lambda: core.forecast(SYMBOLS, [0], 10**12), "Too many"),
        (lambda: core.baum_welch(SYMBOLS, [[0]], iterations=-1), "iterations"),
        (lambda: core.baum_welch(SYMBOLS, [[0]], tolerance=np.nan), "tolerance"),
        (lambda: core.baum_welch(SYMBOLS, [0, 1, 0]), "list of sequences"),
        (lambda: core.baum_welch(SYMBOLS, []), "no sequences"),
        (lambda: core.baum_welch(SYMBOLS, [np.array([0]), np.array([], int)]), "Sequence 2: The sequence is empty"),
        (lambda: core.log_likelihoods(SYMBOLS, [[0, 1], [0, 0, 5]]), "Sequence 2: Step 3 is 5"),
        (lambda: core.viterbi(SYMBOLS, [0], pins={1: 0}), "outside"),
        (lambda: core.path_log_probability(SYMBOLS, [0, 1], [0]), "length 1"),
    ],
)
def test_refusals_name_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize(
    ("model", "wrong"),
    [(SYMBOLS, value) for value in (2, -2, 0.5, np.inf, "a", 2**63)]
    + [(NUMBERS, value) for value in (np.inf, -np.inf, 1e200, "a", 1j)]
    + [(COUNTS, value) for value in (-1, 1.5, np.inf)],
)
def test_a_bad_observation_is_placed(model, wrong):
    for job in (core.log_likelihood, core.viterbi, core.posterior, core.log_beta):
        with pytest.raises(InputError, match="Step 3 is"):
            job(model, [0, 1, wrong, 1])


@models
def test_every_form_of_a_sequence_gives_the_same_answer(model, either_way):
    plain = np.array([0, 1, 1, 0, 1])
    forms = [plain.astype(kind) for kind in ("u1", "i1", ">i4", "u8", "f2", "f4", "?", object)]
    forms += [plain.tolist(), tuple(plain), plain[:, None], plain.repeat(2)[::2], core.arrays.read_only(plain.copy())]
    for form in forms:
        assert core.log_likelihood(model, form) == core.log_likelihood(model, plain)
        assert core.baum_welch(model, [form, form], 1).model == core.baum_welch(model, [plain, plain], 1).model
        assert_allclose(core.forecast(model, form, 1).states, core.forecast(model, plain, 1).states)
    assert plain.flags.writeable


@models
def test_every_form_of_a_missing_observation(model):
    forms = [[None, 1, None], [np.nan, 1, np.nan], np.ma.array([7, 1, 7], mask=[True, False, True])]
    expected = np.log(model.start @ model.transition @ np.exp(model.log_emissions([1])[0]))
    assert_allclose(core.log_likelihoods(model, forms), expected)
    assert core.log_likelihood(model, [None, None]) == pytest.approx(0)


def test_prepared_sequences_are_checked_again_for_another_alphabet():
    prepared = core.prepare(HMM([1], [[1]], Categorical([[0.2, 0.3, 0.5]])), [[0, 2]])
    with pytest.raises(InputError, match="Step 2 is 2"):
        core.log_likelihoods(SYMBOLS, prepared)


@models
def test_models_are_frozen_values(model):
    assert pickle.loads(pickle.dumps(model)) == copy.deepcopy(model) == model
    with pytest.raises(AttributeError):
        model.start = None
    with pytest.raises(ValueError, match="read-only"):
        model.emitter.table[0, 0] = 1


def test_a_partial_model_is_used_as_it_stands():
    model = HMM([0.2, 0.1], [[0.3, 0.1], [0, 0.5]], Categorical([[0.1], [0.01]]), partial=True)
    assert np.exp(core.log_likelihood(model, [0, 0])) == pytest.approx(0.02 * 0.031 + 0.001 * 0.005)
