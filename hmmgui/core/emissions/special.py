"""Pieces of log densities, written so that large terms do not cancel."""

import math

import numpy as np

from hmmgui.core.arrays import Floats, quiet

_STIRLING_FROM = 64


@quiet
def log_gamma_excess(k: Floats) -> Floats:
    """k ln k − k − ln Γ(k)."""
    excess: Floats = 0.5 * np.log(k / math.tau) - (1 / 12 - (1 / 360 - 1 / (1260 * k * k)) / (k * k)) / k
    small = k < _STIRLING_FROM
    excess[small] = [x * math.log(x) - x - math.lgamma(x) for x in k[small].tolist()]
    return excess


@quiet
def log_ratio_excess(top: Floats, bottom: Floats) -> Floats:
    """ln r − (r − 1), for r = top / bottom."""
    change = (top - bottom) / bottom
    near = (change > -0.5) & (change < 1e300)
    excess: Floats = np.where(near, np.log1p(change), np.log(top) - np.log(bottom)) - change
    return excess
