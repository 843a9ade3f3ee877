"""Observations that are counts, and vary more than a Poisson's do."""

from typing import Self

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.checks import MISSING
from hmmgui.core.emissions.base import Emission, kept
from hmmgui.core.emissions.evidence import Evidence, as_rows, evidence_of
from hmmgui.core.emissions.gaussian import Gaussian
from hmmgui.core.emissions.line_search import NODES, best_of, trials
from hmmgui.core.emissions.parameters import POSITIVE, RATE, Parameter
from hmmgui.core.emissions.special import log_gamma_excess, log_ratio_excess
from hmmgui.core.emissions.support import COUNTS
from hmmgui.core.emissions.working import AVERAGE, TOTAL, WEIGHT, Update, Working
from hmmgui.i18n import N_

_LEAST_SIZE = 1e-8
_POISSON_LIMIT = 1e8  # A size of so many times the mean is as good as infinite.
_NEARLY_POISSON = 20  # The same for a first guess, which EM must be able to leave quickly.


class NegativeBinomial(Emission):
    """With mean μ and size r, the variance is μ + μ² / r.

    The statistics are the weight, Σ x, and the weighted log-likelihood at each trial size.
    """

    family = "negative-binomial"
    title = N_("Negative binomial")
    suits = N_("counts that vary widely")
    law = "NB"
    support = COUNTS
    parameters = (
        Parameter("means", N_("mean"), "μ", RATE, location=True),
        Parameter("sizes", N_("size"), "r", POSITIVE),
    )
    exact = False
    means: Floats
    sizes: Floats

    def __init__(self, means: Values, sizes: Values) -> None:
        self._set(means, sizes)

    @quiet
    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        counts, rows = _distinct(values)
        return evidence_of(_log_probabilities(counts[:, None], self.means, self.sizes))._replace(rows=rows)

    @quiet
    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        from scipy.special import betainc, betaincc

        counts, total = np.floor(values)[:, None] + 1, self.means + self.sizes
        # Only the smaller of p and 1 − p keeps its digits.
        by_mean = (betainc if above else betaincc)(counts, self.sizes, self.means / total)
        by_size = (betaincc if above else betainc)(self.sizes, counts, self.sizes / total)
        return np.where(counts <= 0, float(above), np.where(self.means < self.sizes, by_mean, by_size))

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        sizes = self.sizes[states]
        rates = np.minimum(random.gamma(sizes) / sizes * self.means[states], COUNTS.most)
        return np.asarray(np.minimum(random.poisson(rates), COUNTS.most))

    @quiet
    def moments(self) -> tuple[Floats, Floats]:
        return self.means[:, None], (self.means + self.means**2 / self.sizes)[:, None]

    @quiet
    def placed(self, locations: Floats, scales: Floats) -> Self:
        means = np.where(locations > 0, np.minimum(locations, RATE.most), 1)[:, 0]
        excess = np.maximum(scales[:, 0] ** 2 / means - 1, 1 / _NEARLY_POISSON)
        return self._with(means, np.maximum(means / excess, _LEAST_SIZE))

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 2 + NODES))

    @quiet
    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        counts, rows = _distinct(values)
        n, seen = self.n_states, counts != MISSING
        shares = np.bincount((rows[:, None] * n + np.arange(n)).ravel(), weights.ravel()).reshape(-1, n)[seen]
        logs = _log_probabilities(counts[seen, None, None], self.means[:, None], trials(self.sizes))
        statistics[:, 0] += shares.sum(axis=0)
        statistics[:, 1] += counts[seen] @ shares
        statistics[:, 2:] += np.einsum("tn,tnk->nk", shares, np.where(shares[:, :, None] > 0, logs, 0))

    @quiet
    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        weight, total, logs = statistics[:, :1], statistics[:, 1:2], statistics[:, 2:]
        keep_mean, keep_size = kept(weight[:, 0], locked, 2)
        means = np.where(keep_mean, self.means, np.minimum(total / weight, RATE.most)[:, 0])
        # The sums were taken at the old mean. This is what the new one adds, less a part that no size changes.
        sizes, old, new = trials(self.sizes), self.means[:, None], means[:, None]
        change = (new - old) / (sizes + old)
        growth = np.where(change > -0.5, np.log1p(change), np.log((sizes + new) / (sizes + old)))
        most = _POISSON_LIMIT * 10 ** np.ceil(np.log10(np.maximum(means, 1)))
        best = best_of(self.sizes, logs - (total + weight * sizes) * growth, _LEAST_SIZE, most)
        return self._with(means, np.where(keep_size | (means == 0), self.sizes, best))

    def fitted(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> Self:
        counts = np.where(values >= 0, values, np.nan)
        means, scales = (
            Gaussian(*(each[:, 0] for each in self.moments())).fitted(counts, states, floors).location_scale()
        )
        return self.placed(np.maximum(means, 1e-3), scales)

    def working(self, new: Self) -> Working:
        size = Update(
            N_(
                "No formula gives the size, so the likeliest is found numerically, within a factor of e of the old "
                "one. It keeps growing if the counts vary no more than a Poisson’s."
            ),
            formula="r′ = arg max_{r} Σ_{$t} [ $gamma · ln NB($o; μ′, r) ]",
            numerical=True,
        )
        return Working((WEIGHT, TOTAL), (AVERAGE, size))


def _distinct(values: Array) -> tuple[Floats, Indices]:
    """The counts that occur, MISSING among them, and each step's place among those."""
    counts = as_rows(values)
    if counts.max() > 4 * len(counts):
        distinct, rows = np.unique(counts, return_inverse=True)
        return distinct.astype(np.float64), as_rows(rows)
    places = counts - MISSING
    occurs = np.bincount(places) > 0
    return (np.flatnonzero(occurs) + MISSING).astype(np.float64), as_rows((np.cumsum(occurs) - 1)[places])


def _log_probabilities(counts: Floats, means: Floats, sizes: Floats) -> Floats:
    """Loader's saddle-point form (2000), in which no large terms cancel, whatever the count or the size."""
    k = np.maximum(counts, 1)
    logs = log_gamma_excess(sizes) - log_gamma_excess(k + sizes) + (log_gamma_excess(k) - np.log(k))
    logs += sizes * log_ratio_excess(k + sizes, means + sizes)
    logs += k * log_ratio_excess(means / (means + sizes) * (k + sizes), k)
    return np.where(counts > 0, logs, np.where(counts == 0, -sizes * np.log1p(means / sizes), 0))
