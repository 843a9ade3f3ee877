"""Pieces of log densities, written so that large terms do not cancel."""

import math

import numpy as np

from hmmgui.core.arrays import Floats, quiet

_STIRLING_FROM = 64
_FEW = 200  # So many values do not repay importing SciPy.


@quiet
def log_gamma_excess(k: Floats) -> Floats:
    """k ln k − k − ln Γ(k)."""
    excess: Floats = 0.5 * np.log(k / math.tau) - (1 / 12 - (1 / 360 - 1 / (1260 * k * k)) / (k * k)) / k
    small = k < _STIRLING_FROM
    if len(x := k[small]) > _FEW:
        from scipy.special import gammaln

        excess[small] = x * np.log(x) - x - gammaln(x)
    else:
        excess[small] = [x * math.log(x) - x - math.lgamma(x) for x in x.tolist()]
    return excess


@quiet
def log_ratio_excess(top: Floats, bottom: Floats) -> Floats:
    """ln r − (r − 1), for r = top / bottom."""
    change = (top - bottom) / bottom
    near = (change > -0.5) & (change < 1e300)
    excess: Floats = np.where(near, np.log1p(change), np.log(top) - np.log(bottom)) - change
    return excess


@quiet
def normal_cdf(values: Floats, means: Floats, variances: Floats, above: bool) -> Floats:
    from scipy.special import ndtr

    z = (values[:, None] - means) / np.sqrt(variances)
    return np.asarray(ndtr(-z if above else z))
