"""Posteriors: going backwards, each cell's γ is shared among the arrows into it, as they contributed to its α."""

import math

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.core.arrows import ArrowArrays
from hmmgui.core.inference.arguments import Chunk, TrellisArrays
from hmmgui.core.kernels.jit import Kernel, helper


@helper
def _share(j: int, mass: float, log_alpha: Floats, gamma: Floats, arrows: ArrowArrays, sums: Floats) -> None:
    """Adds ξ(i, j) to γ(i), and to its arrow's count in sums[0]. sums[1] is room to work in."""
    _emitting, _silent, firsts, sources, log_weights, _weights = arrows
    if mass > 0:
        top, total = -np.inf, 0.0
        for d in range(firsts[j], firsts[j + 1]):
            sums[1, d] = log_alpha[sources[d]] + log_weights[d]
            if sums[1, d] > top:
                top = sums[1, d]
        for d in range(firsts[j], firsts[j + 1]):
            sums[1, d] = math.exp(sums[1, d] - top)
            total += sums[1, d]
        for d in range(firsts[j], firsts[j + 1]):
            xi = mass * (sums[1, d] / total)
            gamma[sources[d]] += xi
            sums[0, d] += xi


@helper
def _step(later: Floats, last: bool, log_alpha: Floats, gamma: Floats, arrows: ArrowArrays, sums: Floats) -> None:
    """γ of a column, from that of the emitting states in the next."""
    emitting, silent, _firsts, _sources, _log_weights, _weights = arrows
    n = len(gamma) - 1
    for j in range(n + 1):
        gamma[j] = 0.0
    if last:
        _share(n, 1.0, log_alpha, gamma, arrows, sums)
    else:
        for j in emitting:
            _share(j, later[j], log_alpha, gamma, arrows, sums)
    for k in range(len(silent) - 1, -1, -1):
        _share(silent[k], gamma[silent[k]], log_alpha, gamma, arrows, sums)


@Kernel
def smooth(
    arrows: ArrowArrays, trellis: TrellisArrays, chunk: Chunk, rows: Floats, gammas: Floats, sums: Floats
) -> None:
    """Backwards through the chunk, writing a row of `gammas` a step, with 0 for the silent states.

    `rows` are log α before the first observation, the γ that passes to the chunk before, and two to work in.
    """
    _holds, kept_from, alphas, _in_logs, _log_scales = trellis
    first, stop, s, bounds = chunk
    log_before, later, log_alpha, gamma = rows[0], rows[1], rows[2], rows[3]
    emitting, _silent, _firsts, _sources, _log_weights, _weights = arrows
    n = alphas.shape[1]
    log_alpha[n] = -np.inf
    for t in range(stop - 1, first - 1, -1):
        for j in range(n):
            log_alpha[j], gammas[t - first, j] = alphas[t - kept_from, j], 0.0
        _step(later, t + 1 == bounds[s + 1], log_alpha, gamma, arrows, sums)
        total = 0.0
        for j in emitting:
            total += gamma[j]
        for j in emitting:
            gammas[t - first, j] = later[j] = gamma[j] / total
        if t == bounds[s]:
            _step(later, False, log_before, gamma, arrows, sums)
            s -= 1
