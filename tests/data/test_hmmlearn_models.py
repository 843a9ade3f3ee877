from importlib import import_module

import numpy as np
import pytest

import hmmgui
from hmmgui import HMM, Categorical, Gaussian, InputError, Poisson

START, TRANSITION = [0.3, 0.7], [[0.8, 0.2], [0.4, 0.6]]


@pytest.fixture(autouse=True)
def hmm(require):
    require("hmmlearn")
    return import_module("hmmlearn.hmm")


@pytest.mark.parametrize("emission", [Categorical([[0.1, 0.9], [0.6, 0.4]]), Gaussian([0, 2], [1, 3]), Poisson([1, 4])])
def test_a_model_goes_there_and_back_and_scores_alike(emission):
    model, observations = HMM(START, TRANSITION, emission), np.array([0, 1, 1, 0, 1])
    theirs = hmmgui.to_hmmlearn(model)
    assert hmmgui.from_hmmlearn(theirs) == model
    assert theirs.score(observations[:, None]) == pytest.approx(hmmgui.log_likelihood(model, observations))


@pytest.mark.parametrize("covariance", ["diag", "full", "spherical", "tied"])
def test_every_kind_of_covariance(hmm, covariance):
    values = hmmgui.sample(HMM(START, TRANSITION, Gaussian([0, 5], [1, 3])), 100, seed=0).observations
    theirs = hmm.GaussianHMM(2, covariance, n_iter=3, random_state=0, init_params="stc")
    theirs.means_ = np.array([[0.0], [4.0]])
    theirs.fit(values[:, None])
    assert hmmgui.log_likelihood(hmmgui.from_hmmlearn(theirs), values) == pytest.approx(theirs.score(values[:, None]))


def test_what_the_other_side_cannot_express_is_refused(hmm):
    wide = hmm.PoissonHMM(2)
    wide.lambdas_ = np.ones((2, 3))
    for theirs, message in ((wide, "3 numbers"), (hmm.GMMHMM(2), "GMMHMM"), (hmm.GaussianHMM(2), "no parameters")):
        with pytest.raises(InputError, match=message):
            hmmgui.from_hmmlearn(theirs)
    with pytest.raises(InputError, match="end"):
        hmmgui.to_hmmlearn(HMM([1], [[0.5]], Poisson([1]), end=[0.5]))
    with pytest.raises(InputError, match="excerpt"):
        hmmgui.to_hmmlearn(HMM([1], [[0.5]], Poisson([1]), partial=True))
