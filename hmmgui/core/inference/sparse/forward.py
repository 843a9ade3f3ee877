"""α_t(j) = b_j(o_t) Σ_i α_{t−1}(i) a_ij if state j emits, and Σ_i α_t(i) a_ij if it is silent.

A run of silent states can span more than a float's range within one column, so each cell has a scale of its own:
column[j] is (mantissa, scale), and 0 is (0, −inf).
"""

import math

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.arrows import SCALE_STEP, ArrowArrays
from hmmgui.core.inference.arguments import ALPHA, NEVER, PREDICTED, Chunk, EvidenceArrays, TrellisArrays
from hmmgui.core.kernels.jit import Kernel, helper

_LEAST_MANTISSA, _MOST_MANTISSA = 1e-100, 1e100
_LEAST_FACTOR = math.exp(-SCALE_STEP / 2)


@helper
def _sum_into(j: int, column: Floats, arrows: ArrowArrays) -> tuple[float, float]:
    """Σ_i column(i) a_ij"""
    _emitting, _silent, firsts, sources, _log_weights, weights = arrows
    total, top = 0.0, -np.inf
    for d in range(firsts[j], firsts[j + 1]):
        term, scale = column[sources[d], 0] * weights[d, 0], column[sources[d], 1] + weights[d, 1]
        if scale == top:
            total += term
        elif scale > top:
            total, top = term + total * math.exp(top - scale) if total > 0 else term, scale
        elif term > 0:
            total += term * math.exp(scale - top)
    return total, top


@helper
def _from_log(log: float) -> tuple[float, float]:
    if log == -np.inf:
        return 0.0, log
    scale = SCALE_STEP * np.rint(log / SCALE_STEP)
    return math.exp(log - scale), scale


@helper
def _set(column: Floats, j: int, mantissa: float, scale: float) -> None:
    if mantissa > 0 and not _LEAST_MANTISSA < mantissa < _MOST_MANTISSA:
        shift = SCALE_STEP * np.rint(math.log(mantissa) / SCALE_STEP)
        mantissa, scale = mantissa * math.exp(-shift), scale + shift
    column[j, 0], column[j, 1] = mantissa, scale


@helper
def _pass_silent(column: Floats, arrows: ArrowArrays) -> None:
    _emitting, silent, _firsts, _sources, _log_weights, _weights = arrows
    for j in silent:
        mantissa, scale = _sum_into(j, column, arrows)
        _set(column, j, mantissa, scale)


@helper
def _begin(column: Floats, arrows: ArrowArrays) -> None:
    for j in range(len(column)):
        column[j, 0], column[j, 1] = 0.0, -np.inf
    column[-1, 0], column[-1, 1] = 1.0, 0.0
    _pass_silent(column, arrows)


@helper
def _keep(row: Floats, column: Floats) -> float:
    """Writes the column's logs, less the scale that it returns."""
    top = -np.inf
    for j in range(len(column)):
        if column[j, 1] > top:
            top = column[j, 1]
    top = top if top > -np.inf else 0.0
    for j in range(len(row)):
        row[j] = np.log(column[j, 0]) + (column[j, 1] - top)
    return top


@Kernel
def forward(
    arrows: ArrowArrays,
    evidence: EvidenceArrays,
    chunk: Chunk,
    columns: Floats,
    totals: Floats,
    impossible_at: Indices,
    trellis: TrellisArrays,
) -> None:
    """Adds to each sequence's total. The two `columns` take turns, and pass to the next chunk."""
    observed, log_b, b, shifts = evidence
    first, stop, s, bounds = chunk
    keep, kept_from, kept, kept_in_logs, kept_scales = trellis
    emitting, _silent, _firsts, _sources, _log_weights, _weights = arrows
    n, top = b.shape[1], 0.0
    for t in range(first, stop):
        o, before, alpha = observed[t - first], columns[t & 1], columns[1 - (t & 1)]
        if t == bounds[s]:
            _begin(before, arrows)
        if keep == PREDICTED:
            top = _keep(kept[t], before)
            kept_in_logs[t], kept_scales[t] = True, totals[s] + top

        possible = False
        for j in emitting:
            mantissa, scale = _sum_into(j, before, arrows)
            if keep == PREDICTED:
                kept[t, j] = np.log(mantissa) + (scale - top)
            factor, shift = (b[o, j], 0.0) if b[o, j] > _LEAST_FACTOR else _from_log(log_b[o, j])
            _set(alpha, j, mantissa * factor, scale + shift)
            possible |= scale + shift > -np.inf
        alpha[n, 0], alpha[n, 1] = 0.0, -np.inf
        _pass_silent(alpha, arrows)
        totals[s] += shifts[o]

        if not possible and impossible_at[s] == NEVER:
            impossible_at[s] = t - bounds[s]
        if keep == ALPHA:
            _keep(kept[t - kept_from], alpha)
        if t + 1 == bounds[s + 1]:
            if keep == PREDICTED:
                kept_in_logs[t + 1], kept_scales[t + 1] = True, totals[s] + _keep(kept[t + 1], alpha)
            mantissa, scale = _sum_into(n, alpha, arrows)
            totals[s] += np.log(mantissa) + scale
            if mantissa == 0 and impossible_at[s] == NEVER:
                impossible_at[s] = t + 1 - bounds[s]
            s += 1
