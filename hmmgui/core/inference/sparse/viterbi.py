"""δ_t(j) = b_j(o_t) max_i δ_{t−1}(i) a_ij if state j emits, and max_i δ_t(i) a_ij if it is silent; in logs."""

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, Mask
from hmmgui.core.arrows import ArrowArrays
from hmmgui.core.inference.arguments import RECENTRE_BELOW, Chunk, EvidenceArrays
from hmmgui.core.kernels.jit import Kernel, helper


@helper
def _best_into(j: int, column: Floats, arrows: ArrowArrays) -> tuple[float, int]:
    """max_i column(i) + log a_ij, and the lowest i that reaches it."""
    _emitting, _silent, firsts, sources, log_weights, _weights = arrows
    best, winner = -np.inf, 0
    for d in range(firsts[j], firsts[j + 1]):
        term, source = column[sources[d]] + log_weights[d], sources[d]
        winner = source if term > best else winner
        best = term if term > best else best
    return best, winner


@helper
def _pass_silent(column: Floats, pointers: Array, arrows: ArrowArrays) -> None:
    _emitting, silent, _firsts, _sources, _log_weights, _weights = arrows
    for j in silent:
        column[j], pointers[j] = _best_into(j, column, arrows)


@helper
def _backtrack(pointers: Array, emits: Mask, row: int, state: int, path: Array) -> int:
    """Writes the best path up to this cell, and returns its length."""
    length = 0
    while state < len(emits):
        path[length] = state
        length += 1
        row, state = row - int(emits[state]), pointers[row, state]
    for k in range(length // 2):
        path[k], path[length - 1 - k] = path[length - 1 - k], path[k]
    return length


@Kernel
def backtrack(pointers: Array, emits: Mask, row: int, state: int, path: Array) -> int:
    return _backtrack(pointers, emits, row, state, path)


@Kernel
def viterbi(
    arrows: ArrowArrays,
    evidence: EvidenceArrays,
    chunk: Chunk,
    columns: Floats,
    totals: Floats,
    pointers: Array,
    paths: tuple[Mask, Array, Indices],
    table: tuple[bool, Floats, Floats],
) -> int:
    """Adds to each sequence's total, writes the paths of those that end, and returns how many states that is.

    Row 0 of `pointers` and of the table is the column before the first observation. The two `columns` take turns.
    """
    observed, log_b, _b, shifts = evidence
    first, stop, s, bounds = chunk
    emits, states, lengths = paths
    keep, kept, kept_scales = table
    emitting, _silent, _firsts, _sources, _log_weights, _weights = arrows
    n, written = len(emits), 0
    for t in range(first, stop):
        o, row, before, delta = observed[t - first], t - bounds[s] + 1, columns[t & 1], columns[1 - (t & 1)]
        if row == 1:
            for j in range(n):
                before[j] = -np.inf
            before[n] = 0.0
            _pass_silent(before, pointers[0], arrows)
            for j in range(keep * (n + 1)):
                kept[0, j] = before[j]

        top = delta[n] = -np.inf
        for j in emitting:
            best, pointers[row, j] = _best_into(j, before, arrows)
            delta[j] = best = best + log_b[o, j]
            top = best if best > top else top
        totals[s] += shifts[o]
        if -np.inf < top < RECENTRE_BELOW:
            for j in emitting:
                delta[j] -= top
            totals[s] += top
        _pass_silent(delta, pointers[row], arrows)

        if keep:
            kept_scales[row] = totals[s]
            for j in range(n + 1):
                kept[row, j] = delta[j]
        if t + 1 == bounds[s + 1]:
            best, final_state = _best_into(n, delta, arrows)
            totals[s] += best
            if best > -np.inf:
                lengths[s] = _backtrack(pointers, emits, row, final_state, states[written:])
                written += lengths[s]
            s += 1
    return written
