"""The forward algorithm: α_t(j) = b_j(o_t) Σ_i α_{t−1}(i) a_ij.

A step is done in scaled arithmetic if that loses nothing that could matter later, and otherwise in logs.
docs/numerics.md gives the argument.
"""

import math
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core.arrays import Floats, Indices, Mask, Values, log, log_sum, quiet, shares
from hmmgui.core.arrows import Arrows
from hmmgui.core.dynamics import Dynamics, Moves
from hmmgui.core.emissions import Emission
from hmmgui.core.inference.arguments import ALPHA, NEVER, NOTHING, PREDICTED, Chunk, EvidenceArrays, TrellisArrays
from hmmgui.core.inference.sparse.batches import batched_log_likelihoods
from hmmgui.core.inference.sparse.forward import forward as sparse_forward
from hmmgui.core.kernels.jit import Kernel, chunks, helper, recursion_seconds, run_in_threads
from hmmgui.core.kernels.rows import (
    Padded,
    Truth,
    add,
    any_between,
    copy,
    exponentiate,
    load,
    log_product,
    multiply,
    new_row,
    product,
    rowwise,
    scale,
    store,
    subtract,
    take_logs,
)
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare, single, worth_dividing

# Underflow costs a scaled step less than 1e-280 / LEAST_TOTAL, which no predicted mass above LEAST_MASS can feel.
LEAST_MASS = 1e-200
LEAST_TOTAL = 1e-60
RESCALE_BELOW = 1e-20
LOG_SCALED_AGAIN_ABOVE = math.log(1e-170)


class Trellis(NamedTuple):
    """A row for each step from `first` on, each on a scale of its own, and in logs where `in_logs` says so.

    Smoothing needs ALPHA: α, times the end probabilities at a sequence's last step. The tables that people read need
    PREDICTED: α before the step's evidence, which underflow never touches, and its `log_scales`.
    """

    holds: int
    first: int
    rows: Floats
    in_logs: Mask
    log_scales: Floats

    @classmethod
    def empty(cls, holds: int, n_steps: int, n_states: int) -> "Trellis":
        limits.TRELLIS_CELLS.check(n_steps * n_states)
        log_scales = np.empty(n_steps if holds == PREDICTED else 0)
        return cls(holds, 0, np.empty((n_steps, n_states)), np.empty(n_steps, np.bool_), log_scales)


_NO_TRELLIS = Trellis.empty(NOTHING, 0, 0)


@rowwise
def _mark_possible(out: Padded, predicted: Padded, log_b: Floats) -> None:
    out[:] = np.where((predicted > 0.0) & (log_b > -np.inf), 1.0, 0.0)


@rowwise
def _any_too_small(ahead: Padded, reachable: Padded) -> Truth:
    return ((ahead < LEAST_MASS) & (reachable > 0.0)).any()


@helper
def _scaled_step(
    alpha: Padded,
    ahead: Padded,
    predicted: Padded,
    b: Floats,
    log_b: Floats,
    a: Padded,
    end: Floats,
    negligible: float,
    last: bool,
) -> tuple[bool, float]:
    """α(j) = predicted(j) b(j), and ahead(j) = Σ_i α(i) a_ij.

    Returns whether underflow did no harm, and the log of what α was divided by.
    """
    total, log_scale = multiply(alpha, predicted, b), 0.0
    if last:
        total = multiply(alpha, alpha, end)
    if total < LEAST_TOTAL:
        return False, 0.0
    if last or total < RESCALE_BELOW:
        scale(alpha, 1 / total)
        total, log_scale = 1.0, math.log(total)
    if not last:
        product(ahead, alpha, a, total * negligible)
        if any_between(ahead, -1.0, LEAST_MASS):
            # A mass that is truly 0 is no reason to leave scaled arithmetic.
            possible, reachable = new_row(len(a)), new_row(len(a))
            _mark_possible(possible, predicted, log_b)
            product(reachable, possible, a, 0.0)
            return not _any_too_small(ahead, reachable), log_scale
    return True, log_scale


@helper
def _log_step(alpha: Padded, ahead: Padded, predicted: Padded, log_b: Floats, moves: Moves, last: bool) -> float:
    """The same with every row in logs. The log that it returns is −inf if no path is left."""
    _moves, log_moves, sources, log_weights, _negligible = moves
    n = len(alpha)
    log_scale: float = add(alpha, predicted, log_b)
    if last:
        log_scale = add(alpha, alpha, log_moves[n + 1, :n])
    if log_scale > -np.inf:
        subtract(alpha, log_scale)
        if last:
            return log_scale + math.log(exponentiate(ahead, alpha))
    log_product(ahead, alpha, sources, log_weights[:, :n])
    return log_scale


@Kernel
def _forward(
    moves: Moves,
    evidence: EvidenceArrays,
    chunk: Chunk,
    carried: Floats,
    in_logs: bool,
    totals: Floats,
    impossible_at: Indices,
    trellis: TrellisArrays,
    way: int,
) -> bool:
    """Adds to each sequence's total. The prediction passes to the next chunk in `carried`; returns if it is in logs."""
    plain, _log_moves, _sources, _log_weights, negligible = moves
    observed, log_b, b, shifts = evidence
    first, stop, s, bounds = chunk
    keep, kept_from, kept, kept_in_logs, kept_scales = trellis
    n = b.shape[1]
    a, start, end = plain[:n, :n], plain[n, :n], plain[n + 1, :n]
    predicted, alpha, ahead = new_row(n), new_row(n), new_row(n)
    load(predicted, carried)
    begin, following, log_total = bounds[s], bounds[s + 1], 0.0
    for t in range(first, stop):
        if t == following:
            totals[s] += log_total
            s += 1
            begin, following, log_total = following, bounds[s + 1], 0.0
        o, last = observed[t - first], t + 1 == following
        if t == begin:
            load(predicted, start)
            in_logs = False
        if keep == PREDICTED:
            store(kept[t], predicted, 1.0)
            kept_in_logs[t], kept_scales[t] = in_logs, totals[s] + log_total

        if not in_logs:
            exact, log_scale = _scaled_step(alpha, ahead, predicted, b[o], log_b[o], a, end, negligible, last)
            if not exact:
                take_logs(predicted)
                in_logs = True
        if in_logs:
            log_scale = _log_step(alpha, ahead, predicted, log_b[o], moves, last)
            if log_scale == -np.inf and impossible_at[s] == NEVER:
                only_stopping = add(predicted, predicted, log_b[o]) > -np.inf
                impossible_at[s] = t - begin + only_stopping
        log_total += log_scale + shifts[o]

        if keep == ALPHA:
            row = way * (t - kept_from)
            store(kept[row], alpha, 1.0)
            kept_in_logs[row] = in_logs
        if last:
            continue
        if in_logs and not any_between(ahead, -np.inf, LOG_SCALED_AGAIN_ABOVE):
            exponentiate(predicted, ahead)
            in_logs = False
        else:
            copy(predicted, ahead)
    totals[s] += log_total
    store(carried, predicted, 1.0)
    return in_logs


class ForwardPass:
    """Runs over sequences, and collects their log-likelihoods and the steps at which they become impossible.

    If `way` is −1, the rows of a trellis are filled downwards from the one that its `first` names.
    """

    def __init__(self, dynamics: Dynamics, emission: Emission, data: Sequences, way: int = 1) -> None:
        self.dynamics, self.emission, self.data, self.way = dynamics, emission, data, way
        self.totals = np.zeros(len(data.bounds) - 1)
        self.impossible_at = np.empty(len(self.totals), np.intp)
        self.impossible_at.fill(NEVER)

    def run(self, first: int, last: int, trellis: Trellis = _NO_TRELLIS) -> "ForwardPass":
        if self.dynamics.arrows:
            return self._run_sparse(self.dynamics.arrows, first, last, trellis)
        data, moves, n = self.data, self.dynamics.arrays, self.dynamics.n_states
        kernel = _forward.for_job(recursion_seconds(n, len(data.values) - first), n)
        carried, in_logs = np.zeros(n), False
        for start, stop in chunks(first, last, n):
            evidence = self.emission.evidence(data.values[start:stop])
            chunk = start, stop, data.containing(start), data.bounds
            totals, impossible = self.totals, self.impossible_at
            in_logs = kernel(moves, evidence[:], chunk, carried, in_logs, totals, impossible, trellis[:], self.way)
            del evidence  # So that the next chunk's can take its memory.
        self._prediction = carried, in_logs
        return self

    def log_prediction(self) -> Floats:
        """For the next step, where `run` has stopped within a sequence."""
        carried, in_logs = self._prediction
        return carried if in_logs else log(carried)

    def _run_sparse(self, arrows: Arrows, first: int, last: int, trellis: Trellis) -> "ForwardPass":
        data, columns = self.data, np.empty((2, arrows.n_states + 1, 2))
        kernel = sparse_forward.for_job(arrows.seconds(len(data.values) - first))
        for start, stop in chunks(first, last, arrows.n_states):
            evidence = self.emission.evidence(data.values[start:stop])
            chunk = start, stop, data.containing(start), data.bounds
            kernel(arrows.arrays, evidence[:], chunk, columns, self.totals, self.impossible_at, trellis[:])
        return self

    def require_possible(self) -> None:
        sequence = int((self.impossible_at != NEVER).argmax())
        if self.impossible_at[sequence] != NEVER:
            raise self.data.impossible(sequence, int(self.impossible_at[sequence]))


class Meeting:
    """One sequence from both ends at once: α up to the middle step, and β, by the reversed model, down to it."""

    def __init__(self, model: HMM, data: Sequences, trellis: Trellis = _NO_TRELLIS) -> None:
        """The trellis is given α before the middle, and b β after it."""
        length, emission = len(data.values), model.emitter
        self.middle = middle = length // 2
        from_start = ForwardPass(model.dynamics, emission, data)
        from_end = ForwardPass(model.dynamics.reversed, emission, data.reversed(), way=-1)
        self.sides = [
            (from_start, middle, trellis),
            (from_end, length - 1 - middle, trellis._replace(first=length - 1 - trellis.first)),
        ]
        run_in_threads(ForwardPass.run, [(forward, 0, steps, kept) for forward, steps, kept in self.sides])
        evidence = emission.evidence(data.values[middle : middle + 1], scaled=False)
        # log γ of the middle step, but for a constant.
        self.logs = from_start.log_prediction() + evidence.logs[evidence.rows[0]] + from_end.log_prediction()
        scales = from_start.totals[0] + evidence.shifts[evidence.rows[0]] + from_end.totals[0]
        self.total = float(scales + log_sum(self.logs)) if scales > -np.inf else -np.inf


def score(model: HMM, data: Sequences) -> ForwardPass:
    forward = ForwardPass(model.dynamics, model.emitter, data)
    if not worth_dividing(model, len(data.values)):
        return forward.run(0, len(data.values))
    # Only a pass from the start finds the first step that no path explains.
    if len(data) == 1 and not model.silent and (total := Meeting(model, data).total) > -np.inf:
        forward.totals[0] = total
        return forward
    run_in_threads(forward.run, data.halves(model))
    return forward


def log_likelihood(model: HMM, observations: Values) -> float:
    """log P(observations), which is −inf for an impossible sequence."""
    return float(score(model, single(model, observations)).totals[0])


def log_likelihoods(model: HMM, sequences: Iterable[Values]) -> Floats:
    data = prepare(model, sequences)
    if not model.silent:
        return score(model, data).totals
    logs = batched_log_likelihoods(model, data)
    if (left := np.isnan(logs)).any():
        logs[left] = score(model, data if left.all() else prepare(model, compress(data, left))).totals
    return logs


def impossible_at(model: HMM, observations: Values) -> int | None:
    """The first step that no path explains; the sequence's length if only stopping is impossible; else None."""
    time = int(score(model, single(model, observations)).impossible_at[0])
    return None if time == NEVER else time


def log_predictions(dynamics: Dynamics, emission: Emission, data: Sequences) -> tuple[Floats, Floats, ForwardPass]:
    """For one sequence, log α_t before the evidence of step t: as scaled rows, and the log of each row's scale.

    Silent states come between the steps: row t has their α after step t − 1, and so there is one row more.
    """
    length = len(data.values)
    trellis = Trellis.empty(PREDICTED, length + bool(dynamics.arrows), dynamics.n_states)
    forward = ForwardPass(dynamics, emission, data).run(0, length, trellis)
    quiet(np.log)(trellis.rows, out=trellis.rows, where=~trellis.in_logs[:, None])
    return trellis.rows, trellis.log_scales, forward


def log_alpha(model: HMM, observations: Values) -> Floats:
    """T × N: log P(observations up to t, state at t). A silent state is at t if it comes after observation t."""
    data, silent = single(model, observations), list(model.silent)
    rows, log_scales, _forward_pass = log_predictions(model.dynamics, model.emitter, data)
    rows += log_scales[:, None]
    logs, passed = rows[: len(data.values)], rows[1:, silent]
    logs += model.log_emissions(data.values)
    if silent:
        logs[:, silent] = passed
    return logs


def _log_filtered(model: HMM, observations: Values, *, stopping: bool) -> Floats:
    data = single(model, observations)
    rows, _log_scales, forward = log_predictions(model.dynamics, model.emitter, data)
    logs = rows[: len(data.values)]
    if stopping or forward.impossible_at[0] < len(logs):
        forward.require_possible()
    evidence = model.emitter.evidence(data.values, scaled=False)
    logs += evidence.logs[evidence.rows]
    logs[:, list(model.silent)] = -np.inf
    return logs


def log_filtered(model: HMM, observations: Values) -> Floats:
    """T × N: log α of the emitting states, each row on a scale of its own. Whether it can stop is not asked."""
    return _log_filtered(model, observations, stopping=False)


def filtered(model: HMM, observations: Values) -> Floats:
    """T × N: P(state emits observation t | observations up to t)."""
    return shares(_log_filtered(model, observations, stopping=True))
