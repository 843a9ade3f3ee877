"""The Viterbi algorithm: δ_t(j) = b_j(o_t) max_i δ_{t−1}(i) a_ij, in logs, and the backtracking."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Values, quiet
from hmmgui.core.emissions.evidence import Evidence, row_for_each
from hmmgui.core.errors import ImpossibleSequence
from hmmgui.core.inference.forward import Chunk, EvidenceArrays, score
from hmmgui.core.kernels.jit import Kernel, chunks, helper, recursion_seconds
from hmmgui.core.kernels.rows import add, best_product, load, new_row, store, subtract
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare, single
from hmmgui.errors import InputError
from hmmgui.i18n import _

# δ is kept near 0, where floats are finest: its differences decide the path.
RECENTRE_BELOW = -256.0


class ViterbiResult(NamedTuple):
    path: Indices
    log_probability: float

    @property
    def probability(self) -> float:
        return float(quiet(np.exp)(self.log_probability))


class ViterbiTable(NamedTuple):
    """backpointers[t, j] is the best state at t − 1 on the way to state j at t. The first row is 0."""

    log_delta: Floats
    backpointers: Indices


@helper
def _backtrack(pointers: Array, state: int, path: Indices) -> None:
    """Fill `path` backwards from `state` at its last step."""
    for t in range(len(path) - 1, -1, -1):
        path[t] = state
        state = pointers[t, state]


@Kernel
def _backtrack_kernel(pointers: Array, state: int, path: Indices) -> None:
    _backtrack(pointers, state, path)


@Kernel
def _viterbi(
    log_moves: Floats,
    evidence: EvidenceArrays,
    chunk: Chunk,
    carried: Floats,
    totals: Floats,
    pointers: Array,
    paths: Indices,
    table: tuple[bool, Floats, Floats],
) -> None:
    """Adds to each sequence's total, and writes its path when it ends. δ passes to the next chunk in `carried`."""
    observed, log_b, _b, shifts = evidence
    first, stop, s, bounds = chunk
    keep, kept, kept_scales = table
    n = log_b.shape[1]
    log_a, log_start, log_end = log_moves[:n, :n], log_moves[n, :n], log_moves[n + 1, :n]
    delta, best = new_row(n), new_row(n)
    load(delta, carried)
    t = first
    while t < stop:
        begin, following, log_total = bounds[s], bounds[s + 1], 0.0
        while t < following and t < stop:
            o = observed[t - first]
            if t == begin:
                load(best, log_start)
            else:
                best_product(best, pointers[t - begin], delta, log_a)
            top = add(delta, best, log_b[o])
            log_total += shifts[o]
            if -np.inf < top < RECENTRE_BELOW:
                subtract(delta, top)
                log_total += top
            if keep:
                store(kept[t], delta, 1.0)
                kept_scales[t] = totals[s] + log_total
            t += 1
        if t == following:
            top, final_state = add(best, delta, log_end), 0
            store(carried, best, 1.0)
            while carried[final_state] < top:
                final_state += 1
            log_total += top
            _backtrack(pointers, final_state, paths[begin:following])
        totals[s] += log_total
        s += 1
    store(carried, delta, 1.0)


class ViterbiPass:
    """The recursion over some sequences. With `keep`, for a single one, log δ_t is delta[t] + log_scales[t]."""

    def __init__(
        self, model: HMM, data: Sequences, *, keep: bool = False, pins: Mapping[int, int] | None = None
    ) -> None:
        n, length = model.n_states, len(data.values)
        longest = length if len(data) == 1 else int(np.diff(data.bounds).max())
        limits.TRELLIS_CELLS.check(longest * n)
        self.model, self.data = model, data
        self.totals, self._paths = np.zeros(len(data)), np.empty(length, np.intp)
        self.pointers = np.empty((longest, n), np.uint16)
        self.pointers[0] = 0
        self.delta, self.log_scales = np.empty((length * keep, n)), np.empty(length * keep)
        table = keep, self.delta, self.log_scales
        kernel, carried = _viterbi.for_job(recursion_seconds(n, length), n), np.zeros(n)
        for start, stop in chunks(0, length, n):
            evidence = model.emitter.evidence(data.values[start:stop], scaled=False)
            if pins:
                evidence = _pinned(evidence, pins, start)
            chunk = start, stop, data.containing(start), data.bounds
            kernel(
                model.dynamics.log_moves, evidence[:], chunk, carried, self.totals, self.pointers, self._paths, table
            )

    def paths(self) -> Indices:
        """The best paths, joined as the sequences are."""
        if self.totals[self.totals.argmin()] == -np.inf:
            score(self.model, self.data).require_possible()
            raise ImpossibleSequence(_("The best path is too improbable to be computed."))
        return self._paths

    def path_to(self, step: int, state: int) -> Indices:
        """The best path of a single sequence up to this cell."""
        path = np.empty(step + 1, np.intp)
        _backtrack_kernel.for_job(len(path) * 3e-7)(self.pointers, state, path)
        return path


def _pinned(evidence: Evidence, pins: Mapping[int, int], first: int) -> Evidence:
    """The evidence, with every state but the pinned one ruled out at each pinned step."""
    logs = evidence.logs[evidence.rows]
    for time, state in pins.items():
        if first <= time < first + len(logs):
            logs[time - first, np.arange(logs.shape[1]) != state] = -np.inf
    return Evidence(row_for_each(len(logs)), logs, logs, evidence.shifts[evidence.rows])


def viterbi(model: HMM, observations: Values, pins: Mapping[int, int] | None = None) -> ViterbiResult:
    """The likeliest path and log P(that path, observations). With `pins`, {step: state}, the best through those."""
    data = single(model, observations)
    if pins:
        pins = {checks.whole_number(t, "pins", 0): checks.whole_number(i, "pins", 0) for t, i in pins.items()}
        for time, state in pins.items():
            if time >= len(data.values) or state >= model.n_states:
                message = _("The pin at step {time}, state {state}, lies outside the trellis.")
                raise InputError(message.format(time=time + 1, state=state + 1))
    recursion = ViterbiPass(model, data, pins=pins)
    if pins and recursion.totals[0] == -np.inf:
        score(model, data).require_possible()
        reached = ViterbiPass(model, data, keep=True, pins=pins).delta.max(axis=1) > -np.inf
        raise ImpossibleSequence(_("No possible path goes through the pinned states."), int(reached.sum()))
    return ViterbiResult(recursion.paths(), float(recursion.totals[0]))


def viterbi_many(model: HMM, sequences: Iterable[Values]) -> list[ViterbiResult]:
    data = prepare(model, sequences)
    recursion = ViterbiPass(model, data)
    return list(map(ViterbiResult, data.split(recursion.paths()), recursion.totals.tolist()))


def viterbi_table(model: HMM, observations: Values) -> ViterbiTable:
    """T × N: log δ, without the end probabilities, and the backpointers. Of equals the lowest state wins."""
    recursion = ViterbiPass(model, single(model, observations), keep=True)
    return ViterbiTable(recursion.delta + recursion.log_scales[:, None], recursion.pointers.astype(np.intp))
