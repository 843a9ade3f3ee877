import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hmmgui import core
from hmmgui.core import HMM, Categorical, Gaussian, Poisson

MOVES = np.array([[0.5, 0, 0.4, 0.1], [0.3, 0.6, 0.1, 0], [0, 0.5, 0.2, 0.3]])
EMISSIONS = [
    Categorical([[0, 0.3, 0.7], [0.5, 0, 0.5], [0.9, 0.1, 0]]),
    Gaussian([-1, 0, 3], [0.25, 1, 2]),
    Poisson([0, 1, 4]),
]


def model_with(emission):
    return HMM([0.7, 0, 0.3], MOVES[:, :3], emission, MOVES[:, 3])


@pytest.mark.parametrize("emission", EMISSIONS, ids=lambda emission: emission.family)
def test_counting_samples_recovers_the_model(emission):
    model = model_with(emission)
    states, observations = zip(*core.sample_many(model, 10**9, 20_000, seed=0), strict=True)
    counted = core.count_model(model, observations, states)
    for name in ("start", "transition", "end"):
        assert_allclose(getattr(counted, name), getattr(model, name), rtol=0.04)
    assert_allclose(counted.emission.table, emission.table, atol=0.04)
    assert core.log_likelihoods(model, observations).min() > -np.inf


@pytest.mark.parametrize("emission", [*EMISSIONS, None])
def test_a_seed_gives_the_same_sample_compiled_or_not(emission):
    samples = []
    for way, seed in [(core.interpreted, 5), (core.compiled, np.random.default_rng(5))]:
        with way():
            samples.append(np.hstack(core.sample_many(model_with(emission), 6, 40, seed)))
    assert_array_equal(*samples)


def test_length_is_exact_without_an_end_and_the_most_with_one():
    cycle = core.sample(HMM([1, 0], [[0, 1], [1, 0]]), 70_001, seed=0)
    assert_array_equal(cycle.observations, np.arange(70_001) % 2)
    assert {len(drawn.states) for drawn in core.sample_many(model_with(None), 3, 200, seed=0)} == {1, 2, 3}
