"""Many independent Gaussians at once, by matrix products about a centre that the states share.

Those sums cancel where a state lies far from the centre for its width. Each method then declines, as it does for a
missing value, and the variables are taken one at a time.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from hmmgui.core.arrays import Array, Floats, quiet
from hmmgui.core.emissions.gaussian import Gaussian

FURTHEST = 100  # Standard deviations from the centre, within which 12 digits are left.
_PIECE_CELLS = 1 << 15


class Diagonal:
    """Values are T × D."""

    @quiet
    def __init__(self, variables: Sequence[Gaussian]) -> None:
        means, variances = (np.array([getattr(each, key) for each in variables]).T for key in ("means", "variances"))
        self._centre = means.mean(axis=0)
        self._offsets, self._halves = means - self._centre, 0.5 / variances
        squares = self._offsets**2 / variances
        self._near = bool((squares < FURTHEST**2).all())
        self._constants = -(squares + np.log(variances) + math.log(math.tau)).sum(axis=1, keepdims=True) / 2

    def _pieces(self, values: Array) -> Iterator[tuple[slice, Floats]]:
        size = _PIECE_CELLS // len(self._centre)
        for first in range(0, len(values), size):
            yield (piece := slice(first, first + size)), values[piece] - self._centre

    @quiet
    def log_density(self, values: Array) -> Floats | None:
        if not self._near:
            return None
        logs, slopes = np.empty((len(self._offsets), len(values))), 2 * self._halves * self._offsets
        for piece, gaps in self._pieces(values):
            linear = slopes @ gaps.T + self._constants
            np.subtract(linear, self._halves @ np.square(gaps, out=gaps).T, out=logs[:, piece])
        return logs.T if np.isfinite(logs).all() else None

    @quiet
    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> bool:
        """Into each Gaussian's own statistics, side by side. False if it has added nothing."""
        weight, mean, squares = statistics[:, 0::3], statistics[:, 1::3], statistics[:, 2::3]
        # The earlier data's sums about the centre, to which these are added.
        first = weight * (mean - self._centre)
        second = squares + first * (mean - self._centre)
        for piece, gaps in self._pieces(values):
            first += weights[piece].T @ gaps
            second += weights[piece].T @ np.square(gaps, out=gaps)
        total = weight + (np.ones(len(weights)) @ weights)[:, None]
        shift = np.where(total > 0, first / total, 0)
        about_mean = second - first * shift
        if not (about_mean * FURTHEST**2 >= second).all():
            return False
        weight[:], mean[:], squares[:] = total, self._centre + shift, about_mean
        return True
