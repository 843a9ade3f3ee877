"""Emission families, one a file. Nothing outside a family's file asks which family it has."""

from hmmgui.core.arrays import Floats
from hmmgui.core.emissions.base import Emission as Emission
from hmmgui.core.emissions.base import Form as Form
from hmmgui.core.emissions.categorical import Categorical
from hmmgui.core.emissions.gamma import Gamma
from hmmgui.core.emissions.gaussian import Gaussian
from hmmgui.core.emissions.independent import Independent
from hmmgui.core.emissions.likelihoods import Likelihoods
from hmmgui.core.emissions.mixture import Mixture
from hmmgui.core.emissions.multivariate import MultivariateGaussian
from hmmgui.core.emissions.negative_binomial import NegativeBinomial
from hmmgui.core.emissions.poisson import Poisson
from hmmgui.core.emissions.student import StudentT
from hmmgui.core.emissions.von_mises import VonMises
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.text.numerals import shorten

# Those that can be chosen for data, and fitted to it.
FAMILIES: dict[str, type[Emission]] = {
    family.family: family
    for family in (
        Categorical,
        Gaussian,
        Poisson,
        NegativeBinomial,
        Gamma,
        VonMises,
        StudentT,
        MultivariateGaussian,
        Mixture,
    )
}

__all__ = [
    "Categorical",
    "Gamma",
    "Gaussian",
    "Independent",
    "Likelihoods",
    "Mixture",
    "MultivariateGaussian",
    "NegativeBinomial",
    "Poisson",
    "StudentT",
    "VonMises",
]


def family_named(name: object) -> type[Emission]:
    """In any letter case, and with spaces or underscores for hyphens."""
    key = "-".join(str(name).lower().replace("_", " ").split())
    if key == Likelihoods.family:
        return Likelihoods
    if key not in FAMILIES:
        text = _("The family “{family}” is unknown. Use one of: {known}.")
        raise InputError(text.format(family=shorten(str(name)), known=", ".join(FAMILIES)))
    return FAMILIES[key]


def symbols_form(count: int) -> Form:
    """The form of a variable that is one of so many symbols."""
    return Form(Categorical, size=count)


def of_symbols(probabilities: Floats) -> Emission:
    """The emission in which state i gives symbol k with probabilities[i, k]."""
    return Categorical(probabilities)
