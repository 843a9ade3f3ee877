"""Observations that are real numbers, normally distributed in each state."""

import math
from typing import Any, Self

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.emissions.base import Emission, kept
from hmmgui.core.emissions.evidence import Densities
from hmmgui.core.emissions.moments import add_moments, merge_moments
from hmmgui.core.emissions.parameters import REAL, VARIANCE, Parameter
from hmmgui.core.emissions.special import normal_cdf
from hmmgui.core.emissions.support import REALS
from hmmgui.core.emissions.working import AVERAGE, TOTAL, WEIGHT, Sum, Update, Working
from hmmgui.core.kernels.jit import Kernel
from hmmgui.core.kernels.tables import TableArrays, summed_over_variables
from hmmgui.i18n import N_


class Gaussian(Emission):
    """The statistics have three columns: weight, weighted mean, and weighted sum of squares about that mean."""

    family = "gaussian"
    title = N_("Gaussian")
    suits = N_("measurements")
    law = "N"
    support = REALS
    parameters = (
        Parameter("means", N_("mean"), "μ", REAL, location=True),
        Parameter("variances", N_("variance"), "σ²", VARIANCE, poolable=True),
    )
    means: Floats
    variances: Floats

    def __init__(self, means: Values, variances: Values) -> None:
        self._set(means, variances)

    @cached_property
    def densities(self) -> Densities:
        slopes, peaks = math.sqrt(0.5) / np.sqrt(self.variances), -0.5 * (math.log(math.tau) + np.log(self.variances))
        return Densities(_log_densities, np.column_stack([peaks, self.means, slopes]))

    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        return normal_cdf(values, self.means, self.variances, above)

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        return self.means[states] + np.sqrt(self.variances)[states] * random.standard_normal(len(states))

    def moments(self) -> tuple[Floats, Floats]:
        return self.means[:, None], self.variances[:, None]

    def placed(self, locations: Floats, scales: Floats) -> Self:
        return self._with(locations[:, 0].copy(), scales[:, 0] ** 2)

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 3))

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        add_moments(statistics, values, weights)

    def merge(self, statistics: Floats, more: Floats) -> None:
        merge_moments(statistics, more)

    @quiet
    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        weight, centre, squares = statistics.T
        keep_mean, keep_variance = kept(weight, locked, 2)
        means = np.where(keep_mean, self.means, centre)
        # Lifting a variance that began below the floor could lower the likelihood.
        variances = np.maximum(squares / weight + (centre - means) ** 2, np.minimum(floors, self.variances))
        return self._with(means, np.where(keep_variance, self.variances, variances))

    def working(self, new: Self) -> Working:
        squares = Sum(
            "Q",
            N_("The weighted squares about the new mean of {state}"),
            N_("Each observation’s squared distance from the new mean μ′ counts as far as {state} is likely."),
            "($o − μ′)^{2}",
            lambda values, state: (values - new.means[state]) ** 2,
            "($o − $means)^{2}",
        )
        variance = Update(N_("The weighted average of the squared distances from the new mean."), "Q", "C")
        return Working((WEIGHT, TOTAL, squares), (AVERAGE, variance))


@summed_over_variables
def _below_peak(x: Any, means: Any, slopes: Any) -> Any:
    distance = (means - x) * slopes
    return distance * distance


@Kernel
def _log_densities(arrays: TableArrays) -> bool:
    return bool(_below_peak(*arrays))
