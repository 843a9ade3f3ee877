"""Observations that are real numbers, normally distributed in each state."""

import math
from functools import cached_property
from typing import Self

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.emissions.base import Emission, Evidence, as_floats, row_for_each
from hmmgui.core.kernels.jit import Kernel
from hmmgui.core.kernels.rows import Number, Padded, new_row, rowwise
from hmmgui.errors import InputError
from hmmgui.i18n import _

# Squares of larger values overflow.
_LARGEST = 1e150
_FLOOR_SHARE = 1e-6
_SPREAD_SAMPLE = 20_000


class Gaussian(Emission):
    """The statistics have three columns: weight, weighted mean, and weighted sum of squares about that mean."""

    family = "gaussian"
    keys = ("means", "variances")
    means: Floats
    variances: Floats

    def __init__(self, means: Values, variances: Values) -> None:
        means, variances = checks.parameter(means, "means", 1), checks.parameter(variances, "variances", 1)
        if len(means) != len(variances):
            message = _("The number of means ({means}) differs from the number of variances ({variances}).")
            raise InputError(message.format(means=len(means), variances=len(variances)))
        checks.require(variances > 0, variances, "variances", _("{place} is {value}, but a variance is above 0."))
        vars(self).update(means=means, variances=variances)

    @staticmethod
    @quiet
    def variance_floor(values: Values) -> float:
        """The least variance that training gives a state: a millionth of the data's squared spread.

        The spread is measured where the distinct values lie densest, so that no outlier, wide gap or broad regime lifts
        the floor above the real variance of a narrow one.
        """
        values = checks.series(values)
        for sample in (values[:: 1 + len(values) // _SPREAD_SAMPLE], values):
            distinct = np.unique(sample[~np.isnan(sample)]).astype(np.float64)
            if len(distinct) > 1:
                span = max(len(distinct) // 50, min(len(distinct) // 4, 5), 1)
                spread = (distinct[span:] - distinct[:-span]).min() * len(distinct) / span / 3
                break
        else:
            spread = np.abs(distinct).sum() or 1.0
        return max(_FLOOR_SHARE * float(spread) ** 2, 1e-305)

    def check(self, values: Array) -> None:
        checks.require_range(
            values,
            -_LARGEST,
            _LARGEST,
            whole=False,
            message=lambda: _("Step {time} is {value}, but a finite number no larger than {most} is needed."),
        )

    @cached_property
    def _constants(self) -> tuple[Floats, Floats]:
        return math.sqrt(0.5) / np.sqrt(self.variances), -0.5 * (math.log(2 * math.pi) + np.log(self.variances))

    @quiet
    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        logs, shifts = np.empty((len(values), self.n_states)), np.empty(len(values))
        kernel = _log_densities.for_job(len(values) * 6e-6, self.n_states)
        kernel(as_floats(values), self.means, *self._constants, logs, shifts)
        densities = logs
        if scaled:
            densities = np.empty_like(logs)
            _exponentiate_all.for_job(1e-5 + logs.size * 1e-8)(densities.ravel(), logs.ravel())
        return Evidence(row_for_each(len(values)), logs, densities, shifts)

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        return self.means[states] + np.sqrt(self.variances)[states] * random.standard_normal(len(states))

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 3))

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        _add_moments.for_job(weights.size * 9e-7)(statistics, as_floats(values), weights)

    def fit_floor(self, values: Array) -> float:
        return self.variance_floor(values)

    @quiet
    def refit(self, statistics: Floats, floor: float, pseudocount: float, locked: Mask | None) -> Self:
        weight, centre, squares = statistics.T
        keep_mean = keep_variance = weight < 1e-300
        if locked is not None:
            keep_mean, keep_variance = keep_mean | locked[:, 0], keep_variance | locked[:, 1]
        means = np.where(keep_mean, self.means, centre)
        # Lifting a variance that began below the floor could lower the likelihood.
        variances = np.maximum(squares / weight + (centre - means) ** 2, np.minimum(floor, self.variances))
        return self._unchecked(means, np.where(keep_variance, self.variances, variances))

    @quiet
    def movement(self, before: Self) -> float:
        drift = np.abs(self.means - before.means) / np.sqrt(before.variances)
        return float(max(drift.max(), np.abs(self.variances / before.variances - 1).max()))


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
def _store_exp(out: Floats, logs: Floats) -> None:
    out[:] = np.exp(logs)


@Kernel
def _exponentiate_all(out: Floats, logs: Floats) -> None:
    """NumPy's own exp is several times slower on most processors, and on all where the result underflows."""
    _store_exp(out, logs)


@Kernel
def _add_moments(statistics: Floats, values: Floats, weights: Floats) -> None:
    """Two passes, so that squares are taken about the mean; then Chan's rule joins them to the earlier data's."""
    for j in range(len(statistics)):
        weight = total = residue = squares = 0.0
        for t in range(len(values)):
            if not math.isnan(values[t]):
                weight += weights[t, j]
                total += weights[t, j] * values[t]
        if weight > 0:
            mean = total / weight
            for t in range(len(values)):
                if not math.isnan(values[t]):
                    residue += weights[t, j] * (values[t] - mean)
                    squares += weights[t, j] * (values[t] - mean) ** 2
            squares -= residue * (residue / weight)
            mean += residue / weight
            earlier, gap = statistics[j, 0], mean - statistics[j, 1]
            share = weight / (earlier + weight)
            statistics[j, 0] += weight
            statistics[j, 1] = (
                mean - gap * (earlier / (earlier + weight)) if share > 0.5 else statistics[j, 1] + gap * share
            )
            statistics[j, 2] += squares + earlier * share * gap * gap
