"""Drawing an index from a row of probabilities."""

import numpy as np

from hmmgui.core.arrays import Floats, Indices, quiet
from hmmgui.core.kernels.jit import Kernel, helper


@quiet
def cumulative(rows: Floats) -> Floats:
    """Running sums that end at exactly 1, so that rounding never picks an entry of probability zero."""
    sums = np.cumsum(rows, axis=1)
    sums /= sums[:, -1:].copy()
    return sums


@helper
def pick(sums: Floats, row: int, uniform: float) -> int:
    """The first index whose running sum exceeds `uniform`: a bisection with no branch to mispredict."""
    low, size = 0, sums.shape[1]
    while size > 1:
        half = size >> 1
        low += half * int(sums[row, low + half - 1] <= uniform)
        size -= half
    return low


@Kernel
def _pick_each(sums: Floats, rows: Indices, uniforms: Floats, picked: Indices) -> None:
    for t in range(len(rows)):
        picked[t] = pick(sums, rows[t], uniforms[t])


def draw_from_rows(sums: Floats, rows: Indices, random: np.random.Generator) -> Indices:
    picked = np.empty(len(rows), np.intp)
    _pick_each.for_job(len(rows) * 2e-6)(sums, rows, random.random(len(rows)), picked)
    return picked
