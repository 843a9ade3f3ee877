"""The forward algorithm: α_t(j) = b_j(o_t) Σ_i α_{t−1}(i) a_ij.

A step is done in scaled arithmetic if that loses nothing that could matter later, and otherwise in logs.
docs/numerics.md gives the argument.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core.arrays import Floats, Indices, Mask, Values, log, shares
from hmmgui.core.dynamics import Dynamics
from hmmgui.core.emissions import Emission
from hmmgui.core.jit import Kernel, chunks, helper, recursion_seconds
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare, single

# Underflow costs a scaled step less than 1e-280 / LEAST_TOTAL, which no predicted mass above LEAST_MASS can feel.
LEAST_MASS = 1e-200
LEAST_TOTAL = 1e-60
RESCALE_BELOW = 1e-20
LOG_AMPLE_MASS = math.log(1e-170)
NEVER = -1


class Trellis(NamedTuple):
    """What the forward pass leaves for the backward pass, one row a step. A step's two rows share one scale."""

    alpha: Floats  # At a sequence's last step, times the end probabilities.
    ahead: Floats  # alpha · transition
    in_logs: Mask
    log_scales: Floats

    @classmethod
    def empty(cls, n_steps: int, n_states: int, *, scales: bool = False) -> "Trellis":
        limits.TRELLIS_CELLS.check(n_steps * n_states)
        shape = n_steps, n_states
        return cls(np.empty(shape), np.empty(shape), np.empty(n_steps, np.bool_), np.empty(n_steps * scales))


_NO_TRELLIS = Trellis.empty(0, 0)


@helper
def _log_dot(logs: Floats, log_moves: Floats, j: int, sources: Indices, first: int, last: int) -> float:
    top = -np.inf
    for edge in range(first, last):
        top = max(top, logs[sources[edge]] + log_moves[sources[edge], j])
    total = 0.0
    for edge in range(first, last):
        term = logs[sources[edge]] + log_moves[sources[edge], j]
        if term > top - 45:
            total += math.exp(term - top)
    return top + math.log(total) if total > 1 else top


@Kernel
def _forward(
    moves: Floats,
    log_moves: Floats,
    sources: Indices,
    offsets: Indices,
    rows: Indices,
    log_b: Floats,
    b: Floats,
    shifts: Floats,
    bounds: Indices,
    s: int,
    first: int,
    in_logs: bool,
    work: Floats,
    totals: Floats,
    deaths: Indices,
    kept_from: int,
    kept_alpha: Floats,
    kept_ahead: Floats,
    kept_in_logs: Mask,
    kept_scales: Floats,
) -> bool:
    n = len(offsets) - 1
    predicted, alpha, ahead = work[0], work[1], work[2]
    log_scale = 0.0
    for step in range(first, first + len(rows)):
        row = rows[step - first]
        last = step + 1 == bounds[s + 1]
        if step == bounds[s]:
            in_logs = False
            for j in range(n):
                predicted[j] = moves[n, j]
        if not in_logs:
            total = 0.0
            for j in range(n):
                alpha[j] = predicted[j] * b[row, j] * (moves[n + 1, j] if last else 1.0)
                total += alpha[j]
            in_logs = total < LEAST_TOTAL
            factor = 1.0
            if not in_logs and (last or total < RESCALE_BELOW):
                factor = total
                for j in range(n):
                    alpha[j] /= total
            if not in_logs and not last:
                for j in range(n):
                    ahead[j] = 0.0
                for i in range(n):
                    for j in range(n):
                        ahead[j] += alpha[i] * moves[i, j]
                for j in range(n):
                    if ahead[j] < LEAST_MASS:
                        for edge in range(offsets[j], offsets[j + 1]):
                            if predicted[sources[edge]] > 0 and log_b[row, sources[edge]] > -np.inf:
                                in_logs = True
            if in_logs:
                for j in range(n):
                    predicted[j] = np.log(predicted[j])
            elif factor != 1:
                log_scale += math.log(factor)
        if in_logs:
            top = alive = -np.inf
            for j in range(n):
                alpha[j] = predicted[j] + log_b[row, j]
                alive = max(alive, alpha[j])
                if last:
                    alpha[j] += log_moves[n + 1, j]
                top = max(top, alpha[j])
            log_scale += top
            if top > -np.inf:
                for j in range(n):
                    alpha[j] -= top
            elif deaths[s] == NEVER:
                deaths[s] = step - bounds[s] + int(alive > -np.inf)
            if last:
                total = 0.0
                for j in range(n):
                    total += math.exp(alpha[j])
                log_scale += np.log(total)
            else:
                for j in range(n):
                    ahead[j] = _log_dot(alpha, log_moves, j, sources, offsets[j], offsets[j + 1])
        log_scale += shifts[row]
        if len(kept_alpha):
            kept_in_logs[step - kept_from] = in_logs
            for j in range(n):
                kept_alpha[step - kept_from, j] = alpha[j]
                kept_ahead[step - kept_from, j] = ahead[j]
            if len(kept_scales):
                kept_scales[step - kept_from] = totals[s] + log_scale
        if last:
            totals[s] += log_scale
            log_scale = 0.0
            s += 1
            continue
        ample = in_logs
        for j in range(n):
            predicted[j] = ahead[j]
            if in_logs and -np.inf < ahead[j] < LOG_AMPLE_MASS:
                ample = False
        if ample:
            in_logs = False
            for j in range(n):
                predicted[j] = math.exp(predicted[j])
    if s < len(totals):
        totals[s] += log_scale
    return in_logs


class ForwardPass:
    """Runs over whole sequences, and collects their log-likelihoods and the steps at which they become impossible."""

    def __init__(self, dynamics: Dynamics, emission: Emission, data: Sequences) -> None:
        self.dynamics, self.emission, self.data = dynamics, emission, data
        self.totals = np.zeros(len(data))
        self.deaths = np.full(len(data), NEVER, np.intp)

    def run(self, first: int, last: int, trellis: Trellis = _NO_TRELLIS) -> "ForwardPass":
        dynamics, data, n = self.dynamics, self.data, self.dynamics.n_states
        kernel = _forward.for_job(recursion_seconds(n, len(data.values) - first))
        work, in_logs = np.zeros((3, n)), False
        for start, stop in chunks(first, last, n):
            in_logs = kernel(
                *(dynamics.moves, dynamics.log_moves, dynamics.sources, dynamics.offsets),
                *self.emission.evidence(data.values[start:stop]),
                *(data.bounds, data.containing(start), start, in_logs, work, self.totals, self.deaths, first),
                *trellis,
            )
        return self

    def require_possible(self) -> None:
        sequence = int((self.deaths != NEVER).argmax())
        if self.deaths[sequence] != NEVER:
            raise self.data.impossible(sequence, int(self.deaths[sequence]))


def score(model: HMM, data: Sequences) -> ForwardPass:
    return ForwardPass(model.dynamics, model.emitter, data).run(0, len(data.values))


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
    trellis = Trellis.empty(length, dynamics.n_states, scales=True)
    forward = ForwardPass(dynamics, emission, data).run(0, length, trellis)
    logs = trellis.alpha
    logs[0] = dynamics.log_start
    logs[1:] = np.where(trellis.in_logs[:-1, None], trellis.ahead[:-1], log(trellis.ahead[:-1]))
    return logs, np.append(0.0, trellis.log_scales[:-1]), forward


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
