from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

import hmmgui
from hmmgui import HMM, Categorical, Gaussian, InputError, Poisson
from hmmgui.export.scripts import hmmlearn_script
from hmmgui.scenario import Series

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


@pytest.mark.parametrize("features", [1, 3])
@pytest.mark.parametrize("components", [0, 2])
@pytest.mark.parametrize("covariance", ["diag", "full", "spherical", "tied"])
def test_every_kind_of_covariance(hmm, covariance, components, features, capsys):
    random = np.random.default_rng(0)
    values = (
        random.normal(size=(200, features)) @ random.normal(size=(features,) * 2) + np.arange(200)[:, None] // 100 * 6
    )
    options = {"covariance_type": covariance, "n_iter": 2, "random_state": 0}
    theirs = (hmm.GMMHMM(2, components, **options) if components else hmm.GaussianHMM(2, **options)).fit(values)
    ours, score = hmmgui.from_hmmlearn(theirs), pytest.approx(theirs.score(values))
    assert hmmgui.log_likelihood(ours, values) == score
    assert hmmgui.to_hmmlearn(ours).score(values) == score
    assert hmmgui.from_hmmlearn(hmmgui.to_hmmlearn(ours)) == ours
    series = Series(values if features > 1 else values[:, 0])
    exec(hmmlearn_script(replace(hmmgui.Scenario.of(ours), sequences=(series,))), {})
    assert float(capsys.readouterr().out.split("log-likelihood:")[1].split()[0]) == score


def test_independent_variables_go_there():
    correlated = hmmgui.MultivariateGaussian([[0, 1], [2, 3]], [[[1, 0.5], [0.5, 2]], [[3, -1], [-1, 1]]])
    values = np.array([[0, 1, 2], [3, 1, 0], [2, 2, 5]])
    for parts in ([Poisson([1, 4]), Poisson([2, 3]), Poisson([5, 1])], [Gaussian([0, 2], [1, 3]), correlated]):
        model = HMM(START, TRANSITION, hmmgui.Independent(parts))
        theirs = hmmgui.to_hmmlearn(model)
        assert theirs.score(values) == pytest.approx(hmmgui.log_likelihood(model, values))
        assert theirs.score(values) == pytest.approx(hmmgui.log_likelihood(hmmgui.from_hmmlearn(theirs), values))


def test_what_the_other_side_cannot_express_is_refused(hmm):
    for theirs, message in ((hmm.MultinomialHMM(2, n_trials=5), "MultinomialHMM"), (hmm.GMMHMM(2), "no parameters")):
        with pytest.raises(InputError, match=message):
            hmmgui.from_hmmlearn(theirs)
    with pytest.raises(InputError, match="poisson, gaussian"):
        hmmgui.to_hmmlearn(HMM([1], [[1]], hmmgui.Independent([Poisson([1]), Gaussian([0], [1])])))
    with pytest.raises(InputError, match="end"):
        hmmgui.to_hmmlearn(HMM([1], [[0.5]], Poisson([1]), end=[0.5]))
    with pytest.raises(InputError, match="excerpt"):
        hmmgui.to_hmmlearn(HMM([1], [[0.5]], Poisson([1]), partial=True))
