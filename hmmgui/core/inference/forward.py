"""The forward algorithm: α_t(j) = b_j(o_t) Σ_i α_{t−1}(i) a_ij.

A step is done in scaled arithmetic if that loses nothing that could matter later, and otherwise in logs.
docs/numerics.md gives the argument.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core.arrays import Floats, Indices, Mask, Values, quiet, shares
from hmmgui.core.dynamics import Dynamics
from hmmgui.core.emissions import Emission
from hmmgui.core.kernels.jit import Kernel, chunks, recursion_seconds, side_by_side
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
from hmmgui.core.sequences import Sequences, prepare, single

# Underflow costs a scaled step less than 1e-280 / LEAST_TOTAL, which no predicted mass above LEAST_MASS can feel.
LEAST_MASS = 1e-200
LEAST_TOTAL = 1e-60
RESCALE_BELOW = 1e-20
LOG_AMPLE_MASS = math.log(1e-170)
NEVER = -1


class Trellis(NamedTuple):
    """One row a step, each on a scale of its own, and in logs where `in_logs` says so.

    For the backward pass the rows are α, times the end probabilities at a sequence's last step. For the tables that
    people read they are α before the step's evidence, which underflow never touches, and there are `log_scales`.
    """

    rows: Floats
    in_logs: Mask
    log_scales: Floats

    @classmethod
    def empty(cls, n_steps: int, n_states: int, *, before_evidence: bool = False) -> "Trellis":
        limits.TRELLIS_CELLS.check(n_steps * n_states)
        return cls(np.empty((n_steps, n_states)), np.empty(n_steps, np.bool_), np.empty(n_steps * before_evidence))


_NO_TRELLIS = Trellis.empty(0, 0)


@rowwise
def _mark_possible(out: Padded, predicted: Padded, log_b: Floats) -> None:
    out[:] = np.where((predicted > 0.0) & (log_b > -np.inf), 1.0, 0.0)


@rowwise
def _any_fading(ahead: Padded, reachable: Padded) -> Truth:
    return ((ahead < LEAST_MASS) & (reachable > 0.0)).any()


@Kernel
def _forward(
    moves: Floats,
    log_moves: Floats,
    sources: Indices,
    log_weights: Floats,
    rows: Indices,
    log_b: Floats,
    b: Floats,
    shifts: Floats,
    bounds: Indices,
    s: int,
    first: int,
    in_logs: bool,
    carried: Floats,
    totals: Floats,
    deaths: Indices,
    kept_from: int,
    kept: Floats,
    kept_in_logs: Mask,
    kept_scales: Floats,
) -> bool:
    """Steps first … first + len(rows) of the joined sequences, which begin within sequence s."""
    n = b.shape[1]
    transition, start, end, log_end = moves[:n, :n], moves[n, :n], moves[n + 1, :n], log_moves[n + 1, :n]
    predicted, ahead, alpha, possible, reachable = new_row(n), new_row(n), new_row(n), new_row(n), new_row(n)
    load(predicted, carried)
    begin, stop, log_scale = bounds[s], bounds[s + 1], 0.0
    for step in range(first, first + len(rows)):
        if step == stop:
            totals[s] += log_scale
            s += 1
            begin, stop, log_scale = stop, bounds[s + 1], 0.0
        row, last = rows[step - first], step + 1 == stop
        if step == begin:
            in_logs = False
            load(predicted, start)
        if len(kept_scales):
            store(kept[step], predicted, 1.0)
            kept_in_logs[step], kept_scales[step] = in_logs, totals[s] + log_scale
        if not in_logs:
            total = multiply(alpha, predicted, b[row])
            if last:
                total = multiply(alpha, alpha, end)
            in_logs = total < LEAST_TOTAL
            rescale = not in_logs and (last or total < RESCALE_BELOW)
            if rescale:
                scale(alpha, 1 / total)
            if not (in_logs or last):
                product(ahead, alpha, transition)
                if any_between(ahead, -1.0, LEAST_MASS):
                    # A mass that is truly 0 is no reason to leave scaled arithmetic.
                    _mark_possible(possible, predicted, log_b[row])
                    product(reachable, possible, transition)
                    in_logs = _any_fading(ahead, reachable)
            if in_logs:
                take_logs(predicted)
            elif rescale:
                log_scale += math.log(total)
        if in_logs:
            alive = add(alpha, predicted, log_b[row])
            top = add(alpha, alpha, log_end) if last else alive
            log_scale += top
            if top > -np.inf:
                subtract(alpha, top)
                if last:
                    log_scale += math.log(exponentiate(ahead, alpha))
            elif deaths[s] == NEVER:
                deaths[s] = step - begin + (1 if alive > -np.inf else 0)
            if not last:
                log_product(ahead, alpha, sources, log_weights[:, :n])
        log_scale += shifts[row]
        if len(kept) and not len(kept_scales):
            store(kept[step - kept_from], alpha, 1.0)
            kept_in_logs[step - kept_from] = in_logs
        if last:
            continue
        if in_logs and not any_between(ahead, -np.inf, LOG_AMPLE_MASS):
            in_logs = False
            exponentiate(predicted, ahead)
        else:
            copy(predicted, ahead)
    totals[s] += log_scale
    store(carried, predicted, 1.0)
    return in_logs


class ForwardPass:
    """Runs over whole sequences, and collects their log-likelihoods and the steps at which they become impossible."""

    def __init__(self, dynamics: Dynamics, emission: Emission, data: Sequences) -> None:
        self.dynamics, self.emission, self.data = dynamics, emission, data
        self.totals = np.zeros(len(data))
        self.deaths = np.empty(len(data), np.intp)
        self.deaths.fill(NEVER)

    def run(self, first: int, last: int, trellis: Trellis = _NO_TRELLIS) -> "ForwardPass":
        dynamics, data, n = self.dynamics, self.data, self.dynamics.n_states
        kernel = _forward.for_job(recursion_seconds(n, len(data.values) - first), n)
        carried, in_logs = np.zeros(n), False
        for start, stop in chunks(first, last, n):
            in_logs = kernel(
                dynamics.moves, dynamics.log_moves, dynamics.sources, dynamics.log_weights,
                *self.emission.evidence(data.values[start:stop]),
                data.bounds, data.containing(start), start, bool(in_logs), carried, self.totals, self.deaths, first,
                *trellis,
            )  # fmt: skip
        return self

    def require_possible(self) -> None:
        sequence = int((self.deaths != NEVER).argmax())
        if self.deaths[sequence] != NEVER:
            raise self.data.impossible(sequence, int(self.deaths[sequence]))


def score(model: HMM, data: Sequences) -> ForwardPass:
    forward = ForwardPass(model.dynamics, model.emitter, data)
    side_by_side(forward.run, data.halves(model.n_states))
    return forward


def log_likelihood(model: HMM, observations: Values) -> float:
    """log P(observations), which is −inf for an impossible sequence."""
    return float(score(model, single(model, observations)).totals[0])


def log_likelihoods(model: HMM, sequences: Iterable[Values]) -> Floats:
    return score(model, prepare(model, sequences)).totals


def impossible_at(model: HMM, observations: Values) -> int | None:
    """The first step that no path explains; the sequence's length if only stopping is impossible; else None."""
    time = int(score(model, single(model, observations)).deaths[0])
    return None if time == NEVER else time


def log_predictions(dynamics: Dynamics, emission: Emission, data: Sequences) -> tuple[Floats, Floats, ForwardPass]:
    """For one sequence, log α_t before the evidence of step t: as scaled rows, and the log of each row's scale."""
    length = len(data.values)
    trellis = Trellis.empty(length, dynamics.n_states, before_evidence=True)
    forward = ForwardPass(dynamics, emission, data).run(0, length, trellis)
    quiet(np.log)(trellis.rows, out=trellis.rows, where=~trellis.in_logs[:, None])
    return trellis.rows, trellis.log_scales, forward


def log_alpha(model: HMM, observations: Values) -> Floats:
    """T × N: log P(observations up to t, state at t)."""
    data = single(model, observations)
    logs, log_scales, _forward_pass = log_predictions(model.dynamics, model.emitter, data)
    logs += model.log_emissions(data.values)
    logs += log_scales[:, None]
    return logs


def log_filtered(model: HMM, observations: Values) -> Floats:
    """T × N: log α, with each row on a scale of its own. Whether the sequence can stop is not asked."""
    data = single(model, observations)
    logs, _log_scales, forward = log_predictions(model.dynamics, model.emitter, data)
    if forward.deaths[0] < len(logs):
        forward.require_possible()
    evidence = model.emitter.evidence(data.values, scaled=False)
    logs += evidence.logs[evidence.rows]
    return logs


def filtered(model: HMM, observations: Values) -> Floats:
    """T × N: P(state at t | observations up to t)."""
    logs = log_filtered(model, observations)
    if (logs[-1] + model.dynamics.log_end).max() == -np.inf:
        raise single(model, observations).impossible(0, len(logs))
    return shares(logs)
