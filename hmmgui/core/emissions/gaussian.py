"""Observations that are real numbers, normally distributed in each state."""

import math
from typing import Self

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.emissions.base import Emission, kept
from hmmgui.core.emissions.evidence import Evidence, as_floats, by_step
from hmmgui.core.emissions.parameters import REAL, VARIANCE, Parameter
from hmmgui.core.emissions.special import normal_cdf
from hmmgui.core.emissions.support import REALS
from hmmgui.core.emissions.working import AVERAGE, TOTAL, WEIGHT, Sum, Update, Working
from hmmgui.core.kernels.jit import Kernel
from hmmgui.core.kernels.rows import Number, Padded, new_row, rowwise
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
    def _constants(self) -> tuple[Floats, Floats]:
        return math.sqrt(0.5) / np.sqrt(self.variances), -0.5 * (math.log(2 * math.pi) + np.log(self.variances))

    @quiet
    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        logs, shifts = np.empty((len(values), self.n_states)), np.empty(len(values))
        kernel = _log_densities.for_job(len(values) * 6e-6, self.n_states)
        kernel(as_floats(values), self.means, *self._constants, logs, shifts)
        return by_step(logs, shifts, scaled)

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
        _add_moments.for_job(weights.size * 9e-7, self.n_states)(
            statistics, as_floats(values), np.ascontiguousarray(weights)
        )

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


@rowwise
def _log_density(out: Padded, means: Floats, slopes: Floats, peaks: Floats, value: float) -> Number:
    distance = (means - value) * slopes
    out[:] = logs = np.where(np.isnan(distance), 0.0, peaks - distance * distance)
    return logs.max()


@rowwise
def _store_shifted(out: Floats, logs: Padded, shift: float) -> None:
    out[:] = logs - shift


@Kernel
def _log_densities(values: Floats, means: Floats, slopes: Floats, peaks: Floats, logs: Floats, shifts: Floats) -> None:
    row = new_row(len(means))
    for t in range(len(values)):
        top = _log_density(row, means, slopes, peaks, values[t])
        shifts[t] = shift = top if top > -np.inf else 0.0
        _store_shifted(logs[t], row, shift)


@rowwise
def _add_sums(weight: Padded, total: Padded, weights: Floats, value: float) -> None:
    weight[:] = weight + weights
    total[:] = total + weights * value


@rowwise
def _add_squares(residue: Padded, squares: Padded, means: Padded, weights: Floats, value: float) -> None:
    weighted = weights * (means - value)
    residue[:] = residue + weighted
    squares[:] = squares + weighted * (means - value)


@Kernel
def _add_moments(statistics: Floats, values: Floats, weights: Floats) -> None:
    """Two passes, so that squares are taken about the mean; then Chan's rule joins them to the earlier data's."""
    n = len(statistics)
    sums, means, residues, all_squares = new_row(n), new_row(n), new_row(n), new_row(n)
    for j in range(n):
        sums[j] = means[j] = residues[j] = all_squares[j] = 0.0
    for t in range(len(values)):
        if not math.isnan(values[t]):
            _add_sums(sums, means, weights[t], values[t])
    for j in range(n):
        means[j] = means[j] / sums[j] if sums[j] > 0 else 0.0
    for t in range(len(values)):
        if not math.isnan(values[t]):
            _add_squares(residues, all_squares, means, weights[t], values[t])
    for j in range(n):
        weight, residue = sums[j], residues[j]
        if weight > 0:
            mean, squares = means[j] - residue / weight, all_squares[j] - residue * (residue / weight)
            earlier, gap = statistics[j, 0], mean - statistics[j, 1]
            share = weight / (earlier + weight)
            statistics[j, 0] += weight
            statistics[j, 1] = (
                mean - gap * (earlier / (earlier + weight)) if share > 0.5 else statistics[j, 1] + gap * share
            )
            statistics[j, 2] += squares + earlier * share * gap * gap
