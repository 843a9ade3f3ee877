"""Emission families. Each supplies likelihoods, a sampler and a weighted fit."""

from hmmgui.core.emissions.base import Emission
from hmmgui.core.emissions.categorical import Categorical
from hmmgui.core.emissions.gaussian import Gaussian
from hmmgui.core.emissions.poisson import Poisson

FAMILIES: dict[str, type[Emission]] = {family.family: family for family in (Categorical, Gaussian, Poisson)}

__all__ = ["FAMILIES", "Categorical", "Emission", "Gaussian", "Poisson"]
