"""The Viterbi algorithm: δ_t(j) = b_j(o_t) max_i δ_{t−1}(i) a_ij, in logs, and the backtracking."""

from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Values, quiet
from hmmgui.core.arrows import Arrows
from hmmgui.core.emissions import of_symbols
from hmmgui.core.emissions.evidence import Evidence, row_for_each
from hmmgui.core.errors import ImpossibleSequence
from hmmgui.core.inference.arguments import RECENTRE_BELOW, Chunk, EvidenceArrays
from hmmgui.core.inference.forward import score
from hmmgui.core.inference.sparse import viterbi as sparse
from hmmgui.core.kernels.jit import (
    Kernel,
    chunk_steps,
    chunks,
    has_spare_core,
    helper,
    recursion_seconds,
    run_in_threads,
)
from hmmgui.core.kernels.rows import add, best_product, load, new_row, store, subtract
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare, single, split, worth_dividing
from hmmgui.errors import InputError
from hmmgui.i18n import _

_FAINTEST = 1e-320
# From this step on, δ is also recentred at every eighth, which lets it forget its past to the last bit.
_FORGETTING_FROM = 1024
_RUN_UP = 512  # Steps.


class ViterbiResult(NamedTuple):
    """The path names the silent states that it passes; `model.emitting(path)` has one state an observation."""

    path: Indices
    log_probability: float

    @property
    def probability(self) -> float:
        return float(quiet(np.exp)(self.log_probability))


class ViterbiTable(NamedTuple):
    """backpointers[t, j] is the best state at t − 1 on the way to state j at t. The first row is 0.

    With silent states, a silent j's is a state at t, and in the first row N stands for the start.
    """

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
    log_least: float,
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
    t, top = first, -np.inf
    while t < stop:
        begin, following, log_total = bounds[s], bounds[s + 1], 0.0
        while t < following and t < stop:
            o = observed[t - first]
            if t == begin:
                load(best, log_start)
            else:
                # A state further below the best than the least transition cannot win anywhere.
                best_product(best, pointers[t - begin], delta, log_a, top + log_least - 1)
            top = add(delta, best, log_b[o])
            log_total += shifts[o]
            due = (t - begin) & 7 == 0 and t - begin >= _FORGETTING_FROM
            if top > -np.inf and (due or top < RECENTRE_BELOW):
                subtract(delta, top)
                log_total, top = log_total + top, 0.0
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
    """The recursion over some sequences. With `keep`, for a single one, log δ_t is delta[t] + log_scales[t].

    With silent states those and `pointers` begin with the column before the first observation, and δ has the start
    as a last state.
    """

    def __init__(
        self, model: HMM, data: Sequences, *, keep: bool = False, pins: Mapping[int, int] | None = None
    ) -> None:
        n, length, arrows = model.n_states, len(data.values), model.dynamics.arrows
        longest, more = length if len(data) == 1 else int(np.diff(data.bounds).max()), int(bool(arrows))
        limits.TRELLIS_CELLS.check(longest * n)
        self.model, self.data, self._pins = model, data, pins
        self.totals, self.bounds = np.zeros(len(data)), data.bounds  # The bounds are those of the joined paths.
        self.pointers = np.empty((longest + more, n), np.uint16)
        self.pointers[0] = 0
        self.delta, self.log_scales = np.empty(((length + more) * keep, n + more)), np.zeros((length + more) * keep)
        self._table = keep, self.delta, self.log_scales
        self._paths = self._run_sparse(arrows) if arrows else self._run()

    def _chunk(self, first: int, last: int) -> tuple[EvidenceArrays, Chunk]:
        data = self.data
        evidence = self.model.emitter.evidence(data.values[first:last], scaled=False)
        if self._pins:
            evidence = _pinned(evidence, self._pins, first)
        return evidence[:], (first, last, data.containing(first), data.bounds)

    def _run(self) -> Indices:
        n, data, dynamics = self.model.n_states, self.data, self.model.dynamics
        length, halves, moves = len(data.values), data.halves(self.model), (dynamics.log_moves, dynamics.log_least)
        kernel, paths = _viterbi.for_job(recursion_seconds(n, length), n), np.empty(length, np.intp)

        def run(first: int, last: int, delta: Floats, totals: Floats, pointers: Array) -> None:
            for steps in chunks(first, last, n):
                kernel(*moves, *self._chunk(*steps), delta, totals, pointers, paths, self._table)

        if len(halves) > 1:
            pointers = zip(halves, (self.pointers, np.empty_like(self.pointers)), strict=True)
            run_in_threads(run, [(*half, np.zeros(n), self.totals, own) for half, own in pointers])
        elif (
            length > 2 * _FORGETTING_FROM + _RUN_UP
            and len(data) == 1
            and worth_dividing(self.model, length)
            and not self._table[0]
            and has_spare_core()
        ):
            self._run_in_halves(run)
        else:
            run(0, length, np.zeros(n), self.totals, self.pointers)
        return paths

    def _run_in_halves(self, run: Callable[[int, int, Floats, Floats, Array], None]) -> None:
        """The second half starts early, from a flat δ. It stands if at the middle its δ is the first's, bit for bit."""
        n, length = self.model.n_states, len(self.data.values)
        middle, delta, guess, later_total = length // 2, np.zeros(n), np.zeros(n), np.zeros(1)
        run(middle - min(_RUN_UP, length // 16), middle, guess, np.zeros(1), self.pointers)
        later = guess.copy()
        halves = [(0, middle, delta, self.totals), (middle, length - 1, later, later_total)]
        run_in_threads(run, [(*half, self.pointers) for half in halves])
        if np.array_equal(delta, guess):
            self.totals += later_total
            run(length - 1, length, later, self.totals, self.pointers)
        else:
            run(middle, length, delta, self.totals, self.pointers)

    def _run_sparse(self, arrows: Arrows) -> Indices:
        n, data = arrows.n_states, self.data
        kernel = sparse.viterbi.for_job(arrows.seconds(len(data.values)))
        lengths, halves = np.zeros(len(data), np.intp), data.halves(self.model)
        pieces: dict[int, list[Array]] = {first: [] for first, _last in halves}

        def run(first: int, last: int) -> None:
            pointers, columns = np.empty_like(self.pointers) if first else self.pointers, np.empty((2, n + 1))
            # A path may pass every silent state before its first observation, and after each.
            states = np.empty((len(pointers) + 2 * chunk_steps(n)) * (len(self.model.silent) + 1), np.uint16)
            paths = self.model.emits, states, lengths
            for steps in chunks(first, last, n):
                written = kernel(
                    arrows.arrays, *self._chunk(*steps), columns, self.totals, pointers, paths, self._table
                )
                pieces[first].append(states[:written].copy())

        run_in_threads(run, halves)
        self.bounds = np.append(0, lengths.cumsum())
        return np.concatenate([piece for half in pieces.values() for piece in half], dtype=np.intp)

    def paths(self) -> Indices:
        """The best paths, joined."""
        if self.totals[self.totals.argmin()] == -np.inf:
            score(self.model, self.data).require_possible()
            raise ImpossibleSequence(_("The best path is too improbable to be computed."))
        return self._paths

    def path_to(self, row: int, state: int) -> Indices:
        """The best path of a single sequence up to this cell of `pointers`."""
        if self.model.silent:
            states = np.empty((row + 1) * (len(self.model.silent) + 1), np.uint16)
            length = sparse.backtrack.for_job(row * 1e-6)(self.pointers, self.model.emits, row, state, states)
            return states[:length].astype(np.intp)
        path = np.empty(row + 1, np.intp)
        _backtrack_kernel.for_job(len(path) * 3e-7)(self.pointers, state, path)
        return path

    def table(self) -> ViterbiTable:
        log_delta = self.delta[:, : self.model.n_states] + self.log_scales[:, None]
        return ViterbiTable(log_delta, self.pointers.astype(np.intp))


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
        reached = ViterbiPass(model, data, keep=True, pins=pins).delta[-len(data.values) :].max(axis=1) > -np.inf
        raise ImpossibleSequence(_("No possible path goes through the pinned states."), int(reached.sum()))
    return ViterbiResult(recursion.paths(), float(recursion.totals[0]))


def viterbi_many(model: HMM, sequences: Iterable[Values]) -> list[ViterbiResult]:
    data = prepare(model, sequences)
    recursion = ViterbiPass(model, data)
    pairs = zip(split(recursion.paths(), recursion.bounds), recursion.totals.tolist(), strict=True)
    return list(map(tuple.__new__, repeat(ViterbiResult), pairs))  # Its own constructor takes as long as the decoding.


def decoded_states(model: HMM, sequences: Iterable[Values]) -> list[Indices]:
    """For each observation, the state that emits it on its sequence's best path."""
    data = prepare(model, sequences)
    return data.split(model.emitting(ViterbiPass(model, data).paths()))


def viterbi_table(model: HMM, observations: Values) -> ViterbiTable:
    """T × N: log δ, without the end probabilities, and the backpointers. Of equals the lowest state wins."""
    table, first = ViterbiPass(model, single(model, observations), keep=True).table(), bool(model.silent)
    return ViterbiTable(table.log_delta[first:], table.backpointers[first:])


def connected(model: HMM, states: Indices) -> Indices:
    """These emitting states with the likeliest silent states around them, and none where no way leads through."""
    if not model.silent:
        return states
    visible = HMM.on(model.topology, of_symbols(np.eye(model.n_states)), model.partial)
    data = single(visible, states)
    recursion = ViterbiPass(visible, data)
    if recursion.totals[0] == -np.inf:
        start, moves = model.start.copy(), model.topology.moves.copy()
        # Arrows too faint to be taken where there is another way.
        start[states[0]] += _FAINTEST
        moves[states[:-1], states[1:]] += _FAINTEST
        moves[states[-1], model.n_states :] += _FAINTEST
        recursion = ViterbiPass(visible._reestimated(start, moves, visible.emission), data)
    return recursion.paths()
