"""Models to and from hmmlearn, which is needed only here and only when these are called."""

from typing import Any

import numpy as np

from hmmgui.core import HMM, Emission
from hmmgui.core.arrays import Floats
from hmmgui.core.emissions import Categorical, Gaussian, Independent, Mixture, MultivariateGaussian, Poisson
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario


def from_hmmlearn(model: Any) -> HMM:
    """A CategoricalHMM, GaussianHMM, GMMHMM or PoissonHMM."""
    try:
        emission = _emission(model)
        return HMM(model.startprob_, model.transmat_, emission)
    except AttributeError as error:
        raise InputError(_("This hmmlearn model has no parameters yet. Fit it, or set them.")) from error


def to_hmmlearn(model: HMM | Scenario) -> Any:
    """Ready to score, decode and sample. Its `fit` goes on from these parameters."""
    model = model.model if isinstance(model, Scenario) else model
    if model.end is not None:
        raise InputError(_("hmmlearn has no end probabilities. Remove the end state first."))
    if model.silent:
        raise InputError(_("hmmlearn has no silent states."))
    if model.partial:
        raise InputError(_("hmmlearn needs rows that sum to 1, and this model is an excerpt."))
    try:
        from hmmlearn import hmm
    except ImportError as error:
        raise InputError(_("hmmlearn is not installed. Install it with: pip install hmmlearn")) from error
    kind, options, parameters = estimator_for(model.emitter)
    made = getattr(hmm, kind)(n_components=model.n_states, init_params="", **options)
    made.n_features = options.get("n_features", model.emitter.form.width)
    for name, values in (parameters | {"startprob_": model.start, "transmat_": model.transition}).items():
        setattr(made, name, values.copy())
    return made


def estimator_for(emission: Emission) -> tuple[str, dict[str, Any], dict[str, Floats]]:
    """The name of hmmlearn's class for an emission, its options, and its attributes."""
    if isinstance(emission, Categorical):
        return "CategoricalHMM", {"n_features": emission.n_symbols}, {"emissionprob_": emission.table}
    if all(isinstance(part, Poisson) for part in emission.parts):
        return "PoissonHMM", {}, {"lambdas_": emission.table}
    if isinstance(emission, Mixture):
        kinds, means, covariances = zip(*map(_as_gaussian, emission.components), strict=True)
        parameters = {"weights_": emission.weights, "means_": np.stack(means, 1), "covars_": np.stack(covariances, 1)}
        return "GMMHMM", {"n_mix": len(kinds), "covariance_type": kinds[0]}, parameters
    kind, centres, matrices = _as_gaussian(emission)
    # Without its default prior, a step of hmmlearn's training is plain Baum-Welch.
    return "GaussianHMM", {"covariance_type": kind, "covars_prior": 0}, {"means_": centres, "covars_": matrices}


def _as_gaussian(emission: Emission) -> tuple[str, Floats, Floats]:
    """The covariance type, the means and the covariances."""
    if not all(isinstance(part, Gaussian | MultivariateGaussian) for part in emission.parts):
        text = _("hmmlearn has no model with these emissions: {families}.")
        raise InputError(text.format(families=", ".join(dict.fromkeys(part.family for part in emission.parts))))
    means, variances = emission.moments()
    if all(isinstance(part, Gaussian) for part in emission.parts):
        return "diag", means, variances
    matrices, first = variances[:, None] * np.eye(emission.form.width), 0
    for part in emission.parts:
        own, first = slice(first, first + part.form.width), first + part.form.width
        if isinstance(part, MultivariateGaussian):
            matrices[:, own, own] = part.covariances
    return "full", means, matrices


def _emission(model: Any) -> Emission:
    kinds = {kind.__name__ for kind in type(model).__mro__}
    if "CategoricalHMM" in kinds or ("MultinomialHMM" in kinds and np.all(getattr(model, "n_trials", None) == 1)):
        return Categorical(model.emissionprob_)
    if "PoissonHMM" in kinds:
        return _together([Poisson(rates) for rates in np.reshape(model.lambdas_, (len(model.lambdas_), -1)).T])
    if "GaussianHMM" in kinds:
        # The public `covars_` fails on parameters that were set by hand, until the model has been used.
        return _gaussian(model.covariance_type, model.means_, model._covars_)
    if "GMMHMM" in kinds:
        kind, means, covariances = model.covariance_type, np.asarray(model.means_), np.asarray(model.covars_)
        own = (covariances if kind == "tied" else covariances[:, k] for k in range(means.shape[1]))
        return Mixture(model.weights_, [_gaussian(kind, means[:, k], each) for k, each in enumerate(own)])
    text = _("A {kind} cannot be imported. CategoricalHMM, GaussianHMM, GMMHMM and PoissonHMM can.")
    raise InputError(text.format(kind=type(model).__name__))


def _gaussian(kind: str, means: Any, covariances: Any) -> Emission:
    """What is tied or spherical is copied to each state or variable."""
    means = np.reshape(means, (len(means), -1))
    if kind in ("full", "tied") and means.shape[1] > 1:
        return MultivariateGaussian(means, np.broadcast_to(covariances, (*means.shape, means.shape[1])))
    variances = np.reshape(covariances, (len(covariances), -1))[:, : None if kind == "diag" else 1]
    return _together(list(map(Gaussian, means.T, np.broadcast_to(variances, means.shape).T)))


def _together(variables: list[Emission]) -> Emission:
    return Independent(variables) if variables[1:] else variables[0]
