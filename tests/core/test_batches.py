"""Many sequences scored side by side, against each scored alone."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hmmgui
from hmmgui import core
from hmmgui.core import HMM, Categorical
from hmmgui.core.inference.sparse.batches import batched_log_likelihoods


def left_over(model, sequences):
    """Checks every score, and returns which sequences the batches could not score."""
    alone = [core.log_likelihood(model, each) for each in sequences]
    assert_allclose(core.log_likelihoods(model, sequences), alone, rtol=1e-13, atol=1e-13)
    return np.flatnonzero(np.isnan(batched_log_likelihoods(model, core.prepare(model, sequences)))).tolist()


@pytest.mark.parametrize("stops", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_any_model_with_silent_states(either_way, stops, seed):
    random = np.random.default_rng(seed)
    moves = random.random((5, 5 + stops))
    moves[[0, 0, 3], [0, 3, 3]] = 0  # Silent 3 leads to silent 0, against the model's order.
    moves /= moves.sum(axis=1, keepdims=True)
    emission = Categorical(random.dirichlet(np.ones(9), 5))
    model = HMM(random.dirichlet(np.ones(5)), moves[:, :5], emission, moves[:, 5] if stops else None, silent=[0, 3])
    assert left_over(model, [random.integers(-1, 9, random.integers(1, 7)) for _each in range(150)]) == []


def test_what_floats_cannot_hold_is_scored_alone():
    emission = Categorical([[1, 1e-200, 0], [1e-200, 1, 0], [1, 0, 0]])
    model = HMM([0, 0, 1], [[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]], emission, silent=[2])
    # In the last two, the state that falls out of range first wins in the end.
    odd = [[0, 2], [0] * 2001, [0, 0, 1, 1, 1], [0] * 4 + [1] * 5]
    with core.compiled():
        assert left_over(model, [np.array(each) for each in odd + [[0] * 9] * 100]) == [0, 1, 3]
    assert core.log_likelihoods(model, [odd[3]] * 64) == pytest.approx(math.log(0.5) - 800 * math.log(10))


def test_a_profile():
    random = np.random.default_rng(0)
    model = hmmgui.profile(["".join(row) for row in random.choice(list("ACGT-"), (6, 60))]).model
    with core.compiled():
        assert left_over(model, [random.integers(4, size=random.integers(1, 90)) for _each in range(200)]) == []
