"""Several models of one shape, and the E-step of them all in one pass over the data.

A step of a small model leaves most of a vector register empty, and waits for the step before it. Here each model has a
lane of the register instead. Their emissions are one `Emission` with all their states, so any family can be stacked.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from hmmgui.core.arrays import Floats, Indices, Mask, quiet, reestimate_rows
from hmmgui.core.counts import Counts, Locks, expected_counts
from hmmgui.core.emissions import Emission
from hmmgui.core.errors import ImpossibleSequence
from hmmgui.core.inference.arguments import Chunk
from hmmgui.core.kernels.jit import Kernel, at_work
from hmmgui.core.kernels.rows import (
    LANES,
    Padded,
    any_between,
    copy,
    load,
    new_row,
    padded,
    padded_width,
    rowwise,
    store,
)
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences
from hmmgui.progress import check_cancelled

CHUNK_CELLS = 1 << 18  # More than a single model's: each call into Python must be worth taking its lock.
_FEW, _SHORT = 3, 3000  # So few models are quicker one by one, unless the data is so short that the calls count.
_MOST_STATES, _MOST_MODELS, _MOST_NUMBERS = 16, 96, 50_000
# Underflow drops less than 1e-308 of α, and two scaled β may multiply that. While they are below this, it is nothing.
_MOST_BETA = 1e145

# Once glibc has freed a block this large, it keeps smaller ones. Else each pass would fault its tables in afresh.
np.empty(8 * CHUNK_CELLS)

Moves: TypeAlias = tuple[Floats, Floats, Floats]  # Start, transitions and end, with a last axis of lanes.
Trellis: TypeAlias = tuple[Floats, Floats]  # α, and 1 / Σ α, for the steps of a chunk.


class StackCounts(NamedTuple):
    """As `Counts`, laid out as a `Stack` is. A model that cannot explain the data has a log-likelihood of −inf."""

    log_likelihoods: Floats
    start: Floats
    transition: Floats
    end: Floats
    emission: Floats

    def of(self, index: int) -> Counts:
        moves, emission = (
            (self.start[index], self.transition[index], self.end[index]),
            self.emission[index :: len(self.start)],
        )
        return Counts(float(self.log_likelihoods[index]), *moves, emission)


class Stack(NamedTuple):
    """start[m] and moves[m] are model m's, of M. Its state j is state j · M + m of the emission."""

    like: HMM  # Any one of them.
    start: Floats
    moves: Floats
    emission: Emission

    @classmethod
    def of(cls, models: Sequence[HMM]) -> "Stack":
        like, emission = models[0], models[0].emitter
        if models[1:]:
            emission = emission.form.emission(cls.by_state(np.array([model.emitter.table for model in models])))
        return cls(like, np.array([m.start for m in models]), np.array([m.topology.moves for m in models]), emission)

    @property
    def n_models(self) -> int:
        return len(self.start)

    def model(self, index: int) -> HMM:
        emission = self.emission if self.n_models == 1 else self.emission.of_states(slice(index, None, self.n_models))
        return self.like._reestimated(self.start[index], self.moves[index], self.like.emission and emission)

    @staticmethod
    def by_state(tables: Floats) -> Floats:
        """A table for each model, as one with the emission's rows."""
        return tables.swapaxes(0, 1).reshape(tables.shape[0] * tables.shape[1], tables.shape[2])

    def by_model(self, rows: Floats) -> Floats:
        return rows.reshape(self.like.n_states, self.n_models, rows.shape[1]).swapaxes(0, 1)

    def only(self, models: Mask) -> "Stack":
        emission = self.emission.of_states(np.resize(models, self.start.size))
        return Stack(self.like, self.start[models], self.moves[models], emission)

    def taking(self, other: "Stack", models: Mask) -> "Stack":
        """With the other's in the place of these models."""
        if models.all() or not models.any():
            return other if models.all() else self
        table = np.where(np.resize(models, self.start.size)[:, None], other.emission.table, self.emission.table)
        start = np.where(models[:, None], other.start, self.start)
        moves = np.where(models[:, None, None], other.moves, self.moves)
        return Stack(self.like, start, moves, self.emission.form.emission(table))

    def reestimated(self, counts: StackCounts, data: Sequences, pseudocount: float, locks: Locks) -> "Stack":
        """The M-step."""
        topology = self.like.topology
        moved = np.dstack([counts.transition, counts.end]) if topology.stops else counts.transition
        locked = None if locks.emission is None else locks.emission.repeat(self.n_models, axis=0)
        return Stack(
            self.like,
            reestimate_rows(self.start, counts.start, pseudocount, locks.start),
            reestimate_rows(self.moves, moved, pseudocount, locks.on_moves(topology)),
            self.emission.refit(counts.emission, data.floors, pseudocount, locked)
            if self.like.emission
            else self.emission,
        )


def stack_size(like: HMM, data: Sequences, count: int) -> int:
    """How many of `count` models of this shape are best stacked together."""
    n, emission = like.n_states, like.emitter
    if emission.by_state or not _worth_lanes(like, data, count):
        return 1
    fitting = CHUNK_CELLS // (n * len(data.values))
    # Over a sequence that is longer than a chunk the densities are found twice, which only cheap ones repay.
    if emission.form.width > 1 or not emission.exact:
        return max(min(fitting, _MOST_MODELS, _MOST_NUMBERS // emission.table.size), 1)
    return max(min(max(fitting // LANES, 1) * LANES, _MOST_MODELS, _MOST_NUMBERS // emission.table.size), 1)


def _worth_lanes(like: HMM, data: Sequences, count: int) -> bool:
    return not like.silent and like.n_states <= _MOST_STATES and count > (1 if len(data.values) < _SHORT else _FEW)


@quiet
def stack_counts(stack: Stack, data: Sequences) -> StackCounts:
    """The E-step. A model for which scaled arithmetic was not exact is done again by itself, as a single one is."""
    size, n = stack.start.shape
    if _worth_lanes(stack.like, data, size):
        with at_work():
            counts, exact = _Pass(stack, data).counts()
    else:
        statistics = stack.emission.empty_statistics() if stack.like.emission else np.zeros((size * n, 0))
        counts = StackCounts(
            np.empty(size), np.zeros((size, n)), np.zeros((size, n, n)), np.zeros((size, n)), statistics
        )
        exact = np.zeros(size, np.bool_)
    for index in np.flatnonzero(~exact).tolist():
        try:
            own = expected_counts(stack.model(index), data)
        except ImpossibleSequence:
            own = Counts(-np.inf, *(np.zeros_like(part) for part in counts.of(index)[1:]))
        counts.log_likelihoods[index] = own.log_likelihood
        for joint, single in zip(counts.of(index)[1:], own[1:], strict=True):
            joint[:] = single
    return counts


def _lanes(*shape: int) -> Floats:
    """Zeros whose last axis is padded."""
    return padded(int(np.prod(shape[:-1])), shape[-1]).reshape(*shape[:-1], padded_width(shape[-1]))


class _Pass:
    """Of a sequence longer than a chunk, α is kept only where each chunk begins, and found again on the way back."""

    def __init__(self, stack: Stack, data: Sequences) -> None:
        self._stack, self._data = stack, data
        size, n = self._size, self._n = stack.start.shape
        self._steps = max(CHUNK_CELLS // (size * n), 1)
        moves = _lanes(n + 2, n, size)
        moves[:n, :, :size], moves[n, :, :size] = stack.moves[:, :, :n].transpose(1, 2, 0), stack.start.T
        moves[n + 1, :, :size] = stack.moves[:, :, n].T if stack.like.topology.stops else 1
        self._moves: Moves = moves[n], moves[:n], moves[n + 1]
        steps = min(self._steps, len(data.values))
        self._trellis: Trellis = np.empty((steps, n, size)), np.empty((steps, size))
        self._rows, self._sums, self._totals = _lanes(2, 2, n, size), _lanes(n + 2, n, size), _lanes(3, size)

    def _forward(self, first: int, stop: int, totals: Floats) -> tuple[Indices, Floats]:
        check_cancelled()
        evidence = self._stack.emission.evidence(self._data.values[first:stop])
        likelihoods = evidence.rows, evidence.scaled.reshape(-1, self._n, self._size)
        chunk = first, stop, self._data.containing(first), self._data.bounds
        _forward.for_job(1, LANES)(self._moves, likelihoods, chunk, self._rows[0], self._trellis, totals)
        if evidence.shifts.any():
            totals += evidence.shifts.take(evidence.rows).sum()
        return likelihoods

    def counts(self) -> tuple[StackCounts, Mask]:
        """And for each model, whether they are exact."""
        stack, data, n, size = self._stack, self._data, self._n, self._size
        statistics = stack.emission.empty_statistics() if stack.like.emission else np.zeros((size * n, 0))
        totals, betas, unused = self._totals
        for begin, end in data.batches(self._steps, 0, len(data.values)):
            entries = []
            for first in range(begin, end, self._steps):
                entries.append((first, stop := min(first + self._steps, end), self._rows[0].copy()))
                likelihoods = self._forward(first, stop, totals)
            for first, stop, entry in reversed(entries):
                if stop < end:
                    self._rows[0] = entry
                    likelihoods = self._forward(first, stop, unused)
                chunk = first, stop, data.containing(stop - 1), data.bounds
                _backward.for_job(1, LANES)(
                    self._moves, likelihoods, chunk, self._rows[1], self._trellis, self._sums, betas
                )
                if stack.like.emission:
                    gammas = self._trellis[0][: stop - first].reshape(stop - first, -1)
                    stack.emission.accumulate(statistics, data.values[first:stop], gammas)
        sums = self._sums[:, :, :size].transpose(2, 0, 1)
        counts = StackCounts(totals[:size], sums[:, n], sums[:, :n] * stack.moves[:, :, :n], sums[:, n + 1], statistics)
        return counts, (betas[:size] < _MOST_BETA) & np.isfinite(totals[:size])


@rowwise
def _fill(out: Padded, value: float) -> None:
    out[:] = value


@rowwise
def _times(out: Padded, row: Padded, factors: Padded) -> None:
    out[:] = row * factors


@rowwise
def _times_given(out: Padded, factors: Floats) -> None:
    out[:] = out * factors


@rowwise
def _plus(out: Padded, row: Padded) -> None:
    out[:] = out + row


@rowwise
def _add_product(out: Padded, row: Padded, factors: Padded) -> None:
    out[:] = out + row * factors


@rowwise
def _invert(out: Padded, row: Padded) -> None:
    out[:] = 1.0 / row


@rowwise
def _add_logs(out: Padded, row: Padded) -> None:
    out[:] = out + np.log(row)


@Kernel
def _forward(
    moves: Moves, evidence: tuple[Indices, Floats], chunk: Chunk, carried: Floats, trellis: Trellis, totals: Floats
) -> None:
    """α_t is scaled by 1 / Σ α_{t−1}, so that its own sum is P(o_t | those before). Step t is in carried[t % 2]."""
    first, stop, entered_in, bounds = chunk
    observed, all_b = evidence
    all_start, all_a, all_end = moves
    all_alphas, all_inverses = trellis
    n, size = len(all_a), all_b.shape[2]
    for lane in range(0, size, LANES):
        width = min(size - lane, LANES)
        own = slice(lane, lane + width)
        start, a, end, b = all_start[:, own], all_a[:, :, own], all_end[:, own], all_b[:, :, own]
        rows, alphas, inverses = carried[:, :, own], all_alphas[:, :, own], all_inverses[:, own]
        alpha, total, inverse, unlogged = new_row(width), new_row(width), new_row(width), new_row(width)
        _fill(unlogged, 1.0)
        _fill(total, 0.0)
        for i in range(n):
            _plus(total, rows[(first + 1) & 1, i])
        _invert(inverse, total)
        s = entered_in
        for t in range(first, stop):
            if t == bounds[s + 1]:
                s += 1
            o, before, now, begins, ends = (
                observed[t - first],
                rows[(t + 1) & 1],
                rows[t & 1],
                t == bounds[s],
                t + 1 == bounds[s + 1],
            )
            b_t, alpha_t = b[o], alphas[t - first]
            _fill(total, 0.0)
            for j in range(n):
                if begins:
                    copy(alpha, start[j])
                else:
                    _times(alpha, before[0], a[0, j])
                    for i in range(1, n):
                        _add_product(alpha, before[i], a[i, j])
                    _times(alpha, alpha, inverse)
                _times_given(alpha, b_t[j])
                if ends:
                    _times(alpha, alpha, end[j])
                copy(now[j], alpha)
                store(alpha_t[j], alpha, 1.0)
                _plus(total, alpha)
            _invert(inverse, total)
            store(inverses[t - first], inverse, 1.0)
            _times(unlogged, unlogged, total)
            if any_between(unlogged, 0.0, 1e-100) or t + 1 == stop:
                _add_logs(totals[own], unlogged)
                _fill(unlogged, 1.0)


@Kernel
def _backward(
    moves: Moves,
    evidence: tuple[Indices, Floats],
    chunk: Chunk,
    carried: Floats,
    trellis: Trellis,
    sums: Floats,
    betas: Floats,
) -> None:
    """Writes γ over α. β is scaled so that γ = α β, and carried[t % 2] is b β at step t.

    `sums` gets ξ without its factor a_ij, then γ at the starts and at the ends. `betas` gets the sum of every β.
    """
    first, stop, entered_in, bounds = chunk
    observed, all_b = evidence
    _all_start, all_a, all_end = moves
    all_alphas, all_inverses = trellis
    n, size = len(all_a), all_b.shape[2]
    for lane in range(0, size, LANES):
        width = min(size - lane, LANES)
        own = slice(lane, lane + width)
        a, end, b, counts = all_a[:, :, own], all_end[:, own], all_b[:, :, own], sums[:, :, own]
        rows, alphas, inverses = carried[:, :, own], all_alphas[:, :, own], all_inverses[:, own]
        alpha, beta, inverse, total = new_row(width), new_row(width), new_row(width), new_row(width)
        _fill(total, 0.0)
        s = entered_in
        for t in range(stop - 1, first - 1, -1):
            if t < bounds[s]:
                s -= 1
            o, later, now, begins, ends = (
                observed[t - first],
                rows[(t + 1) & 1],
                rows[t & 1],
                t == bounds[s],
                t + 1 == bounds[s + 1],
            )
            b_t, alpha_t = b[o], alphas[t - first]
            load(inverse, inverses[t - first])
            for i in range(n):
                load(alpha, alpha_t[i])
                _times(alpha, alpha, inverse)
                if ends:
                    _plus(counts[n + 1, i], alpha)
                    _times(beta, end[i], inverse)
                else:
                    _fill(beta, 0.0)
                    for j in range(n):
                        _add_product(beta, a[i, j], later[j])
                        _add_product(counts[i, j], alpha, later[j])
                    _times(alpha, alpha, beta)
                    _times(beta, beta, inverse)
                if begins:
                    _plus(counts[n, i], alpha)
                store(alpha_t[i], alpha, 1.0)
                _plus(total, beta)
                _times_given(beta, b_t[i])
                copy(now[i], beta)
        _plus(betas[own], total)
