"""The Viterbi algorithm: δ_t(j) = b_j(o_t) max_i δ_{t−1}(i) a_ij, in logs, and the backtracking."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Values, quiet
from hmmgui.core.emissions.base import Evidence, as_rows
from hmmgui.core.errors import ImpossibleSequence
from hmmgui.core.forward import score
from hmmgui.core.jit import Kernel, chunks, recursion_seconds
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


@Kernel
def _viterbi(
    log_moves: Floats,
    rows: Indices,
    log_b: Floats,
    shifts: Floats,
    bounds: Indices,
    s: int,
    first: int,
    work: Floats,
    totals: Floats,
    finals: Indices,
    pointers: Array,
    kept_delta: Floats,
    kept_scales: Floats,
) -> None:
    n = log_b.shape[1]
    delta, best = work[0], work[1]
    log_scale = 0.0
    for step in range(first, first + len(rows)):
        row = rows[step - first]
        for j in range(n):
            winner = 0
            if step == bounds[s]:
                top = log_moves[n, j]
            else:
                top = -np.inf
                for i in range(n):
                    if delta[i] + log_moves[i, j] > top:
                        top, winner = delta[i] + log_moves[i, j], i
            best[j] = top
            pointers[step, j] = winner
        top = -np.inf
        for j in range(n):
            delta[j] = best[j] + log_b[row, j]
            top = max(top, delta[j])
        log_scale += shifts[row]
        if -np.inf < top < RECENTRE_BELOW:
            log_scale += top
            for j in range(n):
                delta[j] -= top
        if len(kept_delta):
            kept_scales[step] = totals[s] + log_scale
            for j in range(n):
                kept_delta[step, j] = delta[j]
        if step + 1 == bounds[s + 1]:
            top = -np.inf
            for j in range(n):
                if delta[j] + log_moves[n + 1, j] > top:
                    top, finals[s] = delta[j] + log_moves[n + 1, j], j
            totals[s] += log_scale + top
            log_scale = 0.0
            s += 1
    if s < len(totals):
        totals[s] += log_scale


@Kernel
def _backtrack(pointers: Array, bounds: Indices, finals: Indices, path: Indices) -> None:
    for s in range(len(finals)):
        state = finals[s]
        for step in range(bounds[s + 1] - 1, bounds[s] - 1, -1):
            path[step] = state
            state = pointers[step, state]


class ViterbiPass:
    """The recursion over some sequences. With `keep`, log δ_t is delta[t] + log_scales[t]."""

    def __init__(
        self, model: HMM, data: Sequences, *, keep: bool = False, pins: Mapping[int, int] | None = None
    ) -> None:
        n, length = model.n_states, len(data.values)
        limits.TRELLIS_CELLS.check(length * n)
        self.model, self.data = model, data
        self.totals, self.finals = np.zeros(len(data)), np.zeros(len(data), np.intp)
        self.pointers = np.empty((length, n), np.uint16)
        self.delta, self.log_scales = np.empty((length * keep, n)), np.empty(length * keep)
        kernel = _viterbi.for_job(recursion_seconds(n, length))
        work = np.zeros((2, n))
        for start, stop in chunks(0, length, n):
            evidence = model.emitter.evidence(data.values[start:stop], scaled=False)
            if pins:
                evidence = _pinned(evidence, pins, start)
            kernel(
                *(model.dynamics.log_moves, evidence.rows, evidence.logs, evidence.shifts),
                *(data.bounds, data.containing(start), start, work),
                *(self.totals, self.finals, self.pointers, self.delta, self.log_scales),
            )

    def paths(self) -> Indices:
        """The best paths, joined as the sequences are."""
        if self.totals.min() == -np.inf:
            score(self.model, self.data).require_possible()
            raise ImpossibleSequence(_("No possible path goes through the pinned states."))
        return self.trace(self.data.bounds, self.finals)

    def trace(self, bounds: Indices, finals: Indices) -> Indices:
        path = np.empty(bounds[-1], np.intp)
        _backtrack.for_job(len(path) * 1e-6)(self.pointers, bounds, finals, path)
        return path


def _pinned(evidence: Evidence, pins: Mapping[int, int], first: int) -> Evidence:
    """The evidence, with every state but the pinned one ruled out at each pinned step."""
    logs = evidence.logs[evidence.rows]
    for time, state in pins.items():
        if first <= time < first + len(logs):
            logs[time - first, np.arange(logs.shape[1]) != state] = -np.inf
    return Evidence(as_rows(np.arange(len(logs))), logs, logs, evidence.shifts[evidence.rows])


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
        alive = ViterbiPass(model, data, keep=True, pins=pins).delta.max(axis=1) > -np.inf
        raise ImpossibleSequence(_("No possible path goes through the pinned states."), int(alive.sum()))
    return ViterbiResult(recursion.paths(), float(recursion.totals[0]))


def viterbi_many(model: HMM, sequences: Iterable[Values]) -> list[ViterbiResult]:
    data = prepare(model, sequences)
    recursion = ViterbiPass(model, data)
    return list(map(ViterbiResult, data.split(recursion.paths()), recursion.totals.tolist()))


def viterbi_table(model: HMM, observations: Values) -> ViterbiTable:
    """T × N: log δ, without the end probabilities, and the backpointers. Of equals the lowest state wins."""
    recursion = ViterbiPass(model, single(model, observations), keep=True)
    return ViterbiTable(recursion.delta + recursion.log_scales[:, None], recursion.pointers.astype(np.intp))
