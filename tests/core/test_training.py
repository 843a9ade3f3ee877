import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from hmmgui import core
from hmmgui.core import HMM, Categorical, Gaussian, Locks, Poisson, baum_welch
from hmmgui.core.emissions.support import REALS
from hmmgui.core.kernels import jit
from hmmgui.errors import InputError
from hmmgui.progress import Progress
from tests.core.oracle import Textbook, extreme_case

STICKY = [[0.9, 0.1], [0.2, 0.8]]
EMISSIONS = [Categorical([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]]), Gaussian([0, 4], [1, 2]), Poisson([2, 9])]
families = pytest.mark.parametrize("emission", EMISSIONS, ids=lambda emission: emission.family)


def sticky(emission):
    return HMM([0.5, 0.5], STICKY, emission)


def drawn(emission, length=60):
    return core.sample(sticky(emission), length, seed=1).observations


def assert_never_falls(log_likelihoods):
    assert np.isfinite(log_likelihoods).all()
    assert (np.diff(log_likelihoods) >= -1e-9 * (1 + np.abs(log_likelihoods[1:]))).all()


@families
def test_one_iteration_is_the_weighted_fit(emission, either_way, monkeypatch):
    monkeypatch.setattr(jit, "CHUNK_CELLS", 14)
    values = drawn(emission).astype(float)
    values[[0, 7, 8]] = np.nan
    book, seen = Textbook(sticky(emission), values), ~np.isnan(values)
    weights, x = book.gamma[seen] / book.gamma[seen].sum(axis=0), values[seen]
    means = x @ weights
    expected = {
        "categorical": weights.T @ (x[:, None] == np.arange(3)),
        "gaussian": np.column_stack([means, (weights * (x[:, None] - means) ** 2).sum(axis=0)]),
        "poisson": means[:, None],
    }
    model = baum_welch(sticky(emission), [values], 1, 0).model
    assert_allclose(model.emission.table, expected[emission.family])
    assert_allclose(model.transition, book.moves / book.moves.sum(axis=1, keepdims=True))
    assert_allclose(model.start, book.gamma[0])


@given(st.integers(0, 10_000))
def test_training_extreme_models_never_falls_and_keeps_zeros(seed):
    model, values = extreme_case(seed, 2 + seed % 4, 30)
    sequences = [piece for piece in np.split(values, [1, 12]) if core.impossible_at(model, piece) is None]
    if sequences:
        with core.compiled():
            trained, history, _reason = baum_welch(model, sequences, 12, 0)
            assert history[-1] == pytest.approx(core.log_likelihoods(trained, sequences).sum())
        assert_never_falls(history)
        assert not trained.transition[model.transition == 0].any()
        assert trained == HMM(
            trained.start, trained.transition, model.emission.form.emission(trained.emission.table), trained.end
        )


@families
def test_an_unvisited_state_keeps_its_parameters(emission):
    model = HMM([1, 0], [[1, 0], [0.3, 0.7]], emission)
    trained = baum_welch(model, [drawn(emission)], 2, 0).model
    assert_array_equal(trained.transition, model.transition)
    assert_array_equal(trained.emission.table[1], emission.table[1])


@pytest.mark.parametrize(("origin", "unit"), [(1e9, 1), (0, 1e-12), (0, 1e100), (-3e-7, 1e-12)])
def test_gaussian_training_ignores_origin_and_unit(origin, unit, either_way):
    values = drawn(EMISSIONS[1])
    plain = baum_welch(sticky(EMISSIONS[1]), [values], 5, 0).model.emission
    moved = Gaussian(origin + unit * EMISSIONS[1].means, unit**2 * EMISSIONS[1].variances)
    trained = baum_welch(sticky(moved), [origin + unit * values], 5, 0).model.emission
    assert_allclose((trained.means - origin) / unit, plain.means, atol=1e-5)
    assert_allclose(trained.variances / unit**2, plain.variances, rtol=1e-5)


def test_a_first_guess_far_from_the_data():
    values = 1e9 + np.random.default_rng(0).normal(size=200)
    trained = baum_welch(HMM([1], [[1]], Gaussian([0], [1])), [values], 1, 0).model.emission
    assert trained.variances[0] == pytest.approx(values.var(), rel=1e-9)


@pytest.mark.parametrize("variance", [1, 1e-30])
def test_a_collapsing_variance_stops_at_the_floor(variance):
    values = [0] * 12 + [5.15, 4.9, 6.83, 5.72, 7.48, 4.85] + [0] * 8
    result = baum_welch(sticky(Gaussian([0, 5], [variance, 4])), [values], 30, 0)
    assert_never_falls(result.log_likelihoods)
    assert result.model.emission.variances[0] == min(variance, REALS.variance_floor(np.array(values)))


def test_the_floor_is_not_lifted_by_gaps_outliers_or_a_broad_regime():
    noise = np.random.default_rng(0).normal(size=400)
    for values in (noise, np.append(noise, 1e9), noise + 1e7 * (np.arange(400) % 2)):
        assert 1e-8 < REALS.variance_floor(values) < 1e-4
    assert REALS.variance_floor(np.append(1e5 * noise, noise[:30])) < 1e-2
    for constant in ([0, 0], [7.5, None], [None]):
        assert REALS.variance_floor(np.array(constant, float)) > 0


def test_locked_entries_stay_and_the_rest_share_what_is_left():
    model = HMM([0.5, 0.5], [[0.7, 0.2], [0.3, 0.4]], EMISSIONS[0], [0.1, 0.3])
    sequences = [drawn(EMISSIONS[0], length) for length in (9, 30)]
    locks = Locks(start=[True, False], end=[True, False], emission=[[False, True, False], [True] * 3])
    free, held = (baum_welch(model, sequences, 1, 0, locks=given).model for given in (None, locks))
    assert_array_equal([held.start[0], held.end[0], *held.emission.table[1]], [0.5, 0.1, 0.1, 0.2, 0.7])
    assert_allclose(held.transition[0], 0.9 * free.transition[0] / free.transition[0].sum())
    assert_allclose(held.emission.table[0, ::2], 0.8 * free.emission.table[0, ::2] / free.emission.table[0, ::2].sum())
    assert_never_falls(baum_welch(model, sequences, 10, 0, locks=locks).log_likelihoods)
    with pytest.raises(InputError, match="transition"):
        baum_welch(model, sequences, locks=Locks(transition=[True, False]))


def test_a_variance_is_taken_about_a_locked_mean():
    model = HMM([1], [[1]], Gaussian([1], [1]))
    trained = baum_welch(model, [[2, 4]], 1, 0, locks=Locks(emission=[[True, False]])).model
    assert_allclose(trained.emission.table, [[1, 5]])


def test_counting_from_known_states():
    template = HMM([0.5, 0.5], [[0.4, 0.4], [0, 0.8]], Categorical([[0.5, 0.5]] * 2), [0.2, 0.2])
    data = [[0, 0, 1], [None, 1]], [[0, 0, 1], [0, 1]]
    counted, smoothed = core.count_model(template, *data), core.count_model(template, *data, pseudocount=1)
    assert_allclose(np.column_stack([counted.transition, counted.end]), [[1 / 3, 2 / 3, 0], [0, 0, 1]])
    assert_allclose(counted.emission.table, np.eye(2))
    assert_allclose(np.column_stack([smoothed.transition, smoothed.end]), [[2 / 6, 3 / 6, 1 / 6], [0, 1 / 4, 3 / 4]])
    assert_allclose(smoothed.start, [3 / 4, 1 / 4])
    with pytest.raises(InputError, match=r"Sequence 2: Step 2 of the path is 2"):
        core.count_model(template, data[0], [[0, 0, 1], [0, 2]])


@families
def test_viterbi_training_ends_at_a_model_counted_from_its_own_paths(emission):
    values = drawn(emission)
    model, history, reason = baum_welch(sticky(emission), [values], hard=True)
    recounted = core.count_model(model, [values], [core.viterbi(model, values).path])
    assert reason == "converged"
    assert_allclose(recounted.emission.table, model.emission.table)
    assert history[-1] == pytest.approx(core.log_likelihood(model, values))


def test_a_visible_chain_learns_its_transition_frequencies():
    result = baum_welch(HMM([0.5, 0.5], STICKY), [[0, 0, 1, 0, 1, 1, 1]])
    assert_allclose(result.model.transition, [[1 / 3, 2 / 3], [1 / 3, 2 / 3]])
    assert result.stop_reason == "converged"


@pytest.mark.parametrize(
    "start",
    [
        HMM([2 / 3, 1 / 3], STICKY, Gaussian([2, 2 + 1e-6], [5, 5])),
        HMM([1, 0], [[1 - 1e-40, 1e-40], [0.2, 0.8]], Gaussian([2, 4], [5, 2])),
    ],
    ids=["nearly symmetric", "a tiny transition"],
)
def test_a_plateau_is_not_taken_for_the_top(start):
    values = drawn(EMISSIONS[1], 200)
    with core.compiled():
        patient, result = baum_welch(start, [values], 500, 0), baum_welch(start, [values], 500)
    gains = np.diff(patient.log_likelihoods)
    assert gains[np.argmax(gains < 1e-6) :].sum() > 10
    assert result.stop_reason == "converged"
    assert result.log_likelihoods[-1] == pytest.approx(patient.log_likelihoods[-1], abs=1e-5)


def test_cancelling_keeps_the_last_iteration():
    progress, seen = Progress(), []

    def note(index, model, log_likelihood):
        seen.append((model, log_likelihood))
        progress.cancelled = index == 3

    result = baum_welch(sticky(EMISSIONS[0]), [drawn(EMISSIONS[0])], 50, 0, progress=progress, on_iteration=note)
    assert (result.stop_reason, result.model) == ("cancelled", seen[3][0])
    assert result.log_likelihoods == [log_likelihood for _model, log_likelihood in seen]


def test_an_impossible_sequence_is_named():
    model = sticky(Categorical([[1, 0], [1, 0]]))
    for job in (baum_welch, core.viterbi_many, core.posterior_many):
        with pytest.raises(core.ImpossibleSequence, match=r"Sequence 2: .* step 3") as refusal:
            job(model, [[0], [0, 0, 1], [1]])
        assert (refusal.value.sequence, refusal.value.time) == (1, 2)
