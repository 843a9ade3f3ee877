"""Many short sequences of symbols, a batch of them side by side so that each step vectorises."""

from collections.abc import Callable, Iterator

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, quiet
from hmmgui.core.arrows import ArrowArrays
from hmmgui.core.kernels.jit import Kernel, helper, run_in_threads
from hmmgui.core.kernels.rows import padded
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences
from hmmgui.progress import check_cancelled

BATCH = 64
# The sequences' indices, and their letters: a row a step, after a row that stands for the time before the first.
Batch = tuple[Indices, Array]

_MOST_LETTERS = 256  # They are held as bytes.
_LONGEST = 2_000  # The probability of a longer sequence is seldom in range.
_MOST_MOVES = 20_000_000  # Arrows × steps, between two chances to cancel.
# α starts at 2¹⁰⁰⁰, and no factor exceeds 1. So each underflow takes at most 5e-324 from the total, and all of them
# together cannot reach the last digit of one above _LEAST_TOTAL.
_START_POWER, _LEAST_TOTAL = 1000, 1e-290


def in_batches(work: Callable[[Iterator[Batch]], None], data: Sequences, chosen: Indices, n_letters: int) -> None:
    """Two threads take every other batch. The last is filled with repeats, and a missing letter is the last letter."""
    lengths = np.diff(data.bounds)
    order = chosen[np.argsort(lengths[chosen], kind="stable")]

    def batches(offset: int) -> Iterator[Batch]:
        for first in range(offset, len(order), 2 * BATCH):
            check_cancelled()
            members = np.resize(order[first : first + BATCH], BATCH)
            steps = data.bounds[members] + np.arange(-1, lengths[members].max())[:, None]
            yield members, (data.values.take(steps, mode="clip") % n_letters).astype(np.uint8)

    run_in_threads(work, [(batches(0),), (batches(BATCH),)])


@helper
def _sum_into(into: Floats, j: int, column: Floats, arrows: ArrowArrays, weights: Floats) -> None:
    """Σ_i column(i) a_ij"""
    _emitting, _silent, firsts, sources, _log_weights, _weights = arrows
    for w in range(BATCH):
        into[w] = 0.0
    for d in range(firsts[j], firsts[j + 1]):
        source, weight = column[sources[d]], weights[d]
        for w in range(BATCH):
            into[w] += source[w] * weight


@Kernel
def _forward(
    arrows: ArrowArrays, weights: Floats, b: Floats, batch: tuple[Array, Indices], columns: Floats, totals: Floats
) -> None:
    """The two `columns` take turns. Their row N is the start, and the one after it the end."""
    (emitting, silent, _firsts, _sources, _log_weights, _weights), (letters, lengths), n = arrows, batch, len(b)
    for t in range(len(letters)):
        before, alpha, seen = columns[1 - (t & 1)], columns[t & 1], letters[t]
        for j in emitting:
            into, emitted = alpha[j], b[j]
            _sum_into(into, j, before, arrows, weights)
            for w in range(BATCH):
                into[w] *= emitted[seen[w]]
        for w in range(BATCH):
            alpha[n, w] = 0.0 if t else 2.0**_START_POWER
        for j in silent:
            _sum_into(alpha[j], j, alpha, arrows, weights)
        _sum_into(alpha[n + 1], n, alpha, arrows, weights)
        for w in range(BATCH):
            if lengths[w] == t:
                totals[w] = alpha[n + 1, w]


@quiet
def batched_log_likelihoods(model: HMM, data: Sequences) -> Floats:
    """For a model with silent states. NaN for each sequence that is left to the recursion with scales."""
    arrows, form, lengths = model.dynamics.arrows, model.emitter.form, np.diff(data.bounds)
    assert arrows
    logs = np.full(len(data), np.nan)
    chosen = np.flatnonzero(lengths <= min(_LONGEST, _MOST_MOVES // max(len(arrows.weights), 1)))
    too_few = lengths[chosen].sum() < BATCH * lengths[chosen].max(initial=1)
    if too_few or model.partial or not form.symbolic or form.size >= _MOST_LETTERS:
        return logs
    b = np.pad(model.emitter.table * model.emits[:, None], ((0, 0), (0, 1)), constant_values=1)
    # Each letter's probabilities are doubled as often as leaves them below 1.
    powers = np.minimum(np.frexp(b.max(axis=0))[1], 0)
    b, kernel = np.ldexp(b, -powers), _forward.for_job(arrows.seconds(len(data.values)))

    @quiet
    def run(batches: Iterator[Batch]) -> None:
        columns, totals = padded(2 * len(b) + 4, BATCH).reshape(2, -1, BATCH), np.empty(BATCH)
        for members, letters in batches:
            columns.fill(0)
            kernel(arrows.arrays, arrows.weights, b, (letters, lengths[members]), columns, totals)
            mantissas, twos = np.frexp(np.where(totals > _LEAST_TOTAL, totals, np.nan))
            doublings = powers[letters[1:]].cumsum(axis=0)[lengths[members] - 1, np.arange(BATCH)]
            logs[members] = np.log(mantissas) + (twos + doublings - _START_POWER) * np.log(2)

    in_batches(run, data, chosen, b.shape[1])
    return logs
