"""Models to and from hmmlearn, which is needed only here and only when these are called."""

from typing import Any

import numpy as np

from hmmgui.core import HMM, Emission
from hmmgui.core.arrays import Floats
from hmmgui.core.emissions import Categorical, Gaussian, Poisson
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario


def from_hmmlearn(model: Any) -> HMM:
    """A CategoricalHMM, or a GaussianHMM or PoissonHMM of one feature."""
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
    if isinstance(emission, Gaussian):
        # Without its default prior, a step of hmmlearn's training is plain Baum-Welch.
        parameters = {"means_": emission.means[:, None], "covars_": emission.variances[:, None]}
        return "GaussianHMM", {"covariance_type": "diag", "covars_prior": 0}, parameters
    if isinstance(emission, Poisson):
        return "PoissonHMM", {}, {"lambdas_": emission.table}
    if isinstance(emission, Categorical):
        return "CategoricalHMM", {"n_features": emission.n_symbols}, {"emissionprob_": emission.table}
    raise InputError(_("hmmlearn has no {family} emissions.").format(family=emission.family))


def _emission(model: Any) -> Emission:
    kinds = {kind.__name__ for kind in type(model).__mro__}
    if "CategoricalHMM" in kinds or ("MultinomialHMM" in kinds and np.all(getattr(model, "n_trials", None) == 1)):
        return Categorical(model.emissionprob_)
    if "PoissonHMM" in kinds:
        return Poisson(_one_feature(model.lambdas_))
    if "GaussianHMM" in kinds:
        means = _one_feature(model.means_)
        # The public `covars_` fails on parameters that were set by hand, until the model has been used.
        variances = np.asarray(model._covars_)
        return Gaussian(means, np.broadcast_to(variances.reshape(len(variances), -1)[:, 0], means.shape))
    text = _("A {kind} cannot be imported. CategoricalHMM, GaussianHMM and PoissonHMM can.")
    raise InputError(text.format(kind=type(model).__name__))


def _one_feature(parameters: Any) -> Any:
    table = np.asarray(parameters).reshape(len(parameters), -1)
    if table.shape[1] != 1:
        text = _("This model observes {count} numbers at each step, and hmmgui's models observe one.")
        raise InputError(text.format(count=table.shape[1]))
    return table[:, 0]
