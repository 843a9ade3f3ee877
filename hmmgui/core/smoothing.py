"""Posteriors, by a backward sweep over the forward trellis.

ξ_t(i, j) = γ_{t+1}(j) · α_t(i) a_ij / Σ_k α_t(k) a_kj   and   γ_t(i) = Σ_j ξ_t(i, j).

This equals α β / P, but every quantity in it is a probability, so it needs neither scaling nor the observations.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from hmmgui.core.arrays import Floats, Indices, Mask, Values, log_sum
from hmmgui.core.errors import impossible
from hmmgui.core.forward import ForwardPass, Trellis, impossible_at
from hmmgui.core.jit import Kernel, chunks, recursion_seconds
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare, single
from hmmgui.errors import InputError
from hmmgui.i18n import _

_NO_COUNTS = np.empty((0, 0, 0))


@Kernel
def _smooth(
    moves: Floats,
    log_moves: Floats,
    sources: Indices,
    offsets: Indices,
    bounds: Indices,
    s: int,
    first: int,
    last: int,
    kept_from: int,
    table: Floats,
    ahead: Floats,
    in_logs: Mask,
    work: Floats,
    counts: Floats,
) -> None:
    n = len(offsets) - 1
    gamma, ratio = work[0], work[1]
    for step in range(last - 1, first - 1, -1):
        t = step - kept_from
        final = step + 1 == bounds[s + 1]
        if final:
            for i in range(n):
                gamma[i] = math.exp(table[t, i]) if in_logs[t] else table[t, i]
        elif in_logs[t]:
            for j in range(n):
                ratio[j] = gamma[j]
                gamma[j] = 0.0
            for j in range(n):
                if ratio[j] > 0:
                    for edge in range(offsets[j], offsets[j + 1]):
                        i = sources[edge]
                        xi = ratio[j] * math.exp(table[t, i] + log_moves[i, j] - ahead[t, j])
                        gamma[i] += xi
                        if len(counts):
                            counts[1, i, j] += xi
        else:
            for j in range(n):
                ratio[j] = gamma[j] / ahead[t, j] if ahead[t, j] > 0 else 0.0
            for i in range(n):
                total = 0.0
                for j in range(n):
                    total += moves[i, j] * ratio[j]
                gamma[i] = table[t, i] * total
                if len(counts):
                    for j in range(n):
                        counts[0, i, j] += table[t, i] * ratio[j]
        total = 0.0
        for i in range(n):
            total += gamma[i]
        for i in range(n):
            gamma[i] /= total
            table[t, i] = gamma[i]
        if len(counts):
            for i in range(n):
                if final:
                    counts[1, n + 1, i] += gamma[i]
                if step == bounds[s]:
                    counts[1, n, i] += gamma[i]
        if step == bounds[s]:
            s -= 1


class Smoother:
    """Forward and backward over some sequences. With `counting`, it also sums ξ, and γ at each start and end."""

    def __init__(self, model: HMM, data: Sequences, *, counting: bool = False) -> None:
        self.model, self.data = model, data
        self.forward = ForwardPass(model.dynamics, model.emitter, data)
        self._counts = np.zeros((2, model.n_states + 2, model.n_states)) if counting else _NO_COUNTS

    def posteriors(self) -> Iterator[tuple[int, Floats]]:
        """γ in pieces, each with its first step."""
        dynamics, data, n = self.model.dynamics, self.data, self.model.n_states
        length = len(data.values)
        trellis = Trellis.empty(length, n)
        self.forward.run(0, length, trellis).require_possible()
        kernel = _smooth.for_job(recursion_seconds(n, length))
        work = np.zeros((2, n))
        for start, stop in chunks(0, length, n):
            first, last = length - stop, length - start
            kernel(
                *(dynamics.moves, dynamics.log_moves, dynamics.sources, dynamics.offsets),
                *(data.bounds, data.containing(last - 1), first, last, 0),
                *(trellis.alpha, trellis.ahead, trellis.in_logs, work, self._counts),
            )
        yield 0, trellis.alpha

    def table(self) -> Floats:
        return next(self.posteriors())[1]

    def move_counts(self) -> Floats:
        """The expected transitions, then a row for the starts and one for the ends."""
        counts: Floats = self._counts[0] * self.model.dynamics.moves + self._counts[1]
        return counts


def posterior(model: HMM, observations: Values) -> Floats:
    """T × N: γ_t(i) = P(state i at t | all observations)."""
    return Smoother(model, single(model, observations)).table()


def posterior_many(model: HMM, sequences: Iterable[Values]) -> list[Floats]:
    data = prepare(model, sequences)
    return data.split(Smoother(model, data).table())


def posterior_path(model: HMM, observations: Values) -> Indices:
    """The likeliest state at each step, the lowest of equals. As a whole this path may be impossible."""
    gamma = posterior(model, observations)
    path: Indices = (gamma >= gamma.max(axis=1, keepdims=True) - 1e-13).argmax(axis=1)
    return path


def log_pair_posterior(model: HMM, observations: Values, log_alpha: Floats, log_beta: Floats, t: int) -> Floats:
    """N × N: log ξ_t(i, j) = log P(state i at t, state j at t + 1 | all observations), from the two tables."""
    if not 0 <= t < len(log_alpha) - 1:
        raise InputError(_("No transition follows step {time}.").format(time=t + 1))
    later = model.log_emissions(observations[t + 1 : t + 2])[0] + log_beta[t + 1]
    logs: Floats = log_alpha[t][:, None] + model.dynamics.log_transition + later
    total = log_sum(logs)
    if total == -np.inf:
        raise impossible(impossible_at(model, observations) or 0, len(log_alpha))
    return logs - total
