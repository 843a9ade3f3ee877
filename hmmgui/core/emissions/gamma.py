"""Observations that are positive and skewed, such as lengths and durations, and perhaps exactly 0."""

import math
from typing import Any, Self

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, log, quiet
from hmmgui.core.emissions.base import Emission, Form, kept
from hmmgui.core.emissions.evidence import Densities, as_columns
from hmmgui.core.emissions.parameters import POSITIVE, PROBABILITY, Parameter
from hmmgui.core.emissions.special import log_gamma_excess, log_ratio_excess
from hmmgui.core.emissions.support import POSITIVES
from hmmgui.core.emissions.working import AVERAGE, TOTAL, WEIGHT, Sum, Update, Working
from hmmgui.core.kernels.jit import Kernel, table_seconds
from hmmgui.core.kernels.rows import padded
from hmmgui.core.kernels.tables import TableArrays, summed_over_steps, summed_over_variables
from hmmgui.i18n import N_

_NEWTON_STEPS = 5
_LIFT = 2.0**600
_LEAST = math.ulp(0.0)


class Gamma(Emission):
    """The mean μ and the variance σ² are those of the values above 0; the shape is k = μ² / σ².

    The statistics are the weight of the zeros and, over the other values, the weight, Σ x and Σ ln(x / μ).
    """

    family = "gamma"
    title = N_("Gamma")
    suits = N_("positive amounts")
    law = "Gamma"
    support = POSITIVES
    parameters = (
        Parameter("means", N_("mean"), "μ", POSITIVE, location=True),
        Parameter("variances", N_("variance"), "σ²", POSITIVE),
        Parameter("zeros", N_("share of zeros"), "z", PROBABILITY, optional=True),
    )
    means: Floats
    variances: Floats
    zeros: Floats | None

    def __init__(self, means: Values, variances: Values, zeros: Values = None) -> None:
        self._set(means, variances, zeros)

    @classmethod
    def form_for(cls, values: Array, n_symbols: int = 0) -> Form:
        return Form(cls, omitted=frozenset(() if (values == 0).any() else {"zeros"}))

    @property
    def _shapes(self) -> Floats:
        return _shape(self.means, self.variances)

    @property
    def _zeros(self) -> Floats:
        return np.zeros(self.n_states) if self.zeros is None else self.zeros

    @cached_property
    @quiet
    def densities(self) -> Densities:
        peaks = log_gamma_excess(self._shapes) - np.log(self.means) + np.log1p(-self._zeros)
        constants = np.zeros(self.n_states)  # Zeros and other values have none in common.
        return Densities(
            _log_densities, np.column_stack([constants, self.means, self._shapes, peaks, -log(self._zeros)])
        )

    @quiet
    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        from scipy.special import gammainc, gammaincc

        x, shapes = values[:, None], self._shapes
        positive = (1 - self._zeros) * (gammaincc if above else gammainc)(shapes, x / self.means * shapes)
        return np.where(x < 0, float(above), positive if above else positive + self._zeros)

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        shapes = self._shapes[states]
        # A small shape can give a value that underflows, and 0 has a meaning of its own.
        values = np.maximum(random.gamma(shapes) / shapes * self.means[states], 1e-300)
        return np.where(random.random(len(states)) < self._zeros[states], 0.0, values)

    @quiet
    def moments(self) -> tuple[Floats, Floats]:
        positive = 1 - self._zeros
        return (positive * self.means)[:, None], (positive * (self.variances + self._zeros * self.means**2))[:, None]

    def location_scale(self) -> tuple[Floats, Floats]:
        return self.means[:, None], np.sqrt(self.variances)[:, None]

    def placed(self, locations: Floats, scales: Floats) -> Self:
        return self._with(np.where(locations > 0, locations, scales)[:, 0], scales[:, 0] ** 2, self.zeros)

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 4))

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        columns, sums, n = as_columns(values), padded(4, self.n_states), self.n_states
        kernel = _statistics.for_job(3 * table_seconds(columns, n), n)
        kernel(sums, columns, np.ascontiguousarray(weights), self.means[None].copy())
        statistics += sums[:, :n].T

    @quiet
    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        at_zero, weight, total, logs = statistics.T
        keep_mean, keep_variance, *_ = kept(weight, locked, self.form.n_columns)
        average, mean_log = total / weight, logs / weight

        def shortfall(means: Floats) -> Floats:
            """The mean of x/μ − 1 − ln(x/μ), which is all that the likelihood needs besides the shape."""
            jensen_gap = np.maximum(np.log(average / self.means) - mean_log, 0)
            gap: Floats = jensen_gap - log_ratio_excess(average, means)
            return gap

        def score(means: Floats, variances: Floats) -> Floats:
            shapes = _shape(means, variances)
            return log_gamma_excess(shapes) - shapes * shortfall(means)

        means = np.where(keep_mean, self.means, average)
        variances = np.maximum(means * (means / _likeliest_shape(shortfall(means))), np.minimum(floors, self.variances))
        variances = np.where(keep_variance, self.variances, variances)
        if (searched := keep_variance & ~keep_mean).any():
            # Under a fixed variance the mean has no closed form: narrow a grid of its logs about the best.
            for span in 8 * 0.1 ** np.arange(9):
                grid = means * np.exp(np.linspace(-span, span, 41))[:, None]
                means = np.where(searched, grid[score(grid, variances).argmax(axis=0), range(len(means))], means)
        # The floor can hold a state short of its best, and then it must not get worse.
        worse = ~(score(means, variances) >= score(self.means, self.variances) - 1e-12)
        means, variances = np.where(worse, self.means, means), np.where(worse, self.variances, variances)
        if self.zeros is None:
            return self._with(means, variances, None)
        keep_zeros = kept(at_zero + weight, locked, 3)[2]
        return self._with(means, variances, np.where(keep_zeros, self.zeros, at_zero / (at_zero + weight)))

    def working(self, new: Self) -> Working:
        def positive(values: Floats) -> Floats:
            return np.where(values > 0, values, np.nan)

        logs = Sum(
            "L",
            N_("The weighted sum of the logarithms from {state}"),
            N_("The logarithm of each observation above 0 counts as far as {state} is likely to have given it."),
            "ln($o)",
            lambda values, _state: np.log(positive(values)),
            "ln($o)",
        )
        variance = Update(
            N_("The variance is μ′² / k. No formula gives the shape k, so this equation is solved numerically."),
            formula="ln k − ψ(k) = ln($S / $C) − $L / $C",
            numerical=True,
        )
        if self.zeros is None:
            return Working((WEIGHT, TOTAL, logs), (AVERAGE, variance))
        above = WEIGHT._replace(
            title=N_("Expected observations above 0 from {state}"),
            sentence=N_("Add up the probability of {state} at every time whose observation is above 0."),
            term="[$o > 0]",
            values=lambda values, _state: positive(values) * 0 + 1,
        )
        at_zero = Sum(
            "Z",
            N_("Expected zeros from {state}"),
            N_("Add up the probability of {state} at every time whose observation is exactly 0."),
            "[$o = 0]",
            lambda values, _state: np.where(values == 0, 1, np.nan),
        )
        share = Update(N_("The share of this state’s observations that are exactly 0."), formula="$Z / ($Z + $C)")
        return Working((above, TOTAL, logs, at_zero), (AVERAGE, variance, share))


def _ratios(x: Any, means: Any) -> tuple[Any, Any]:
    """x / μ, kept finite, and its log, also where the ratio underflows."""
    tiny = x < means * 1e-290
    lifted = x * np.where(tiny, _LIFT, 1.0) / (means * np.where(tiny, 1 / _LIFT, 1.0))
    lifted = np.where(lifted < 1e308, lifted, 1e308)
    return np.where(tiny, 0.0, lifted), np.log(lifted) - np.where(tiny, 2 * math.log(_LIFT), 0.0)


@summed_over_variables
def _minus_log_density(x: Any, means: Any, shapes: Any, peaks: Any, at_zero: Any) -> Any:
    ratios, logs = _ratios(x, means)
    positive = np.where(ratios < 1e308, shapes * (ratios - 1.0 - logs) + logs - peaks, np.inf)
    return np.where(x > 0.0, positive, at_zero)


@summed_over_steps
def _add_statistics(x: Any, weights: Any, means: Any) -> Any:
    at_zero = np.where(x < _LEAST, weights, 0.0)
    return at_zero, *(np.where(x > 0.0, term, 0.0) for term in (weights, weights * x, weights * _ratios(x, means)[1]))


@Kernel
def _log_densities(arrays: TableArrays) -> bool:
    return bool(_minus_log_density(*arrays))


@Kernel
def _statistics(sums: Floats, values: Floats, weights: Floats, means: Floats) -> None:
    _add_statistics(sums, values, weights, means)


@quiet
def _shape(means: Floats, variances: Floats) -> Floats:
    shapes: Floats = (means * (means / variances)).clip(1e-300, 1e300)
    return shapes


def _likeliest_shape(gaps: Floats) -> Floats:
    """The k for which ln k − ψ(k) is the gap: Minka's approximation (2002), then Newton's method in 1 / k."""
    from scipy.special import digamma, zeta

    gaps = np.maximum(gaps, 1e-300)
    shapes: Floats = np.where(
        gaps < 1e-5, 0.5 / gaps + 1 / 6, (3 - gaps + np.sqrt((gaps - 3) ** 2 + 24 * gaps)) / (12 * gaps)
    )
    for _step in range(_NEWTON_STEPS):
        slope = shapes - shapes**2 * zeta(2, shapes)
        stepped = 1 / (1 / shapes + (np.log(shapes) - digamma(shapes) - gaps) / slope)
        shapes = np.where(gaps < 1e-5, shapes, stepped)
    return shapes
