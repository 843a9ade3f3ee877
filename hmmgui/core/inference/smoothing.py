"""Posteriors, by a backward sweep over the forward trellis.

ξ_t(i, j) = γ_{t+1}(j) · α_t(i) a_ij / Σ_k α_t(k) a_kj   and   γ_t(i) = Σ_j ξ_t(i, j).

This equals α β / P, but every quantity in it is a probability, so it needs neither scaling nor the observations.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from hmmgui.core.arrays import Floats, Indices, Mask, Values, log_sum
from hmmgui.core.errors import impossible
from hmmgui.core.inference.forward import ForwardPass, Trellis, impossible_at
from hmmgui.core.kernels.jit import Kernel, chunk_steps, chunks, helper, recursion_seconds, side_by_side
from hmmgui.core.kernels.rows import (
    Number,
    Padded,
    add_outer,
    copy,
    exponentiate,
    load,
    new_row,
    padded,
    product,
    rowwise,
    scale,
    store,
)
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare, single
from hmmgui.errors import InputError
from hmmgui.i18n import _


@rowwise
def _total(row: Padded) -> Number:
    return row.sum()


@rowwise
def _divide(out: Padded, gamma: Padded, ahead: Padded) -> None:
    # The reciprocal does not wait for γ, which is what each step waits for.
    out[:] = gamma * np.where(ahead > 0.0, 1.0 / ahead, 0.0)


@rowwise
def _accumulate(sums: Padded, row: Padded, factor: float) -> None:
    sums[:] = sums + row * factor


@rowwise
def _weigh(out: Padded, row: Padded, weights: Padded) -> Number:
    out[:] = products = row * weights
    return products.sum()


@helper
def _smooth_in_logs(
    gamma: Floats,
    later: Floats,
    log_alpha: Floats,
    sources: Indices,
    log_weights: Floats,
    parts: Floats,
    counts: Floats,
) -> None:
    for i in range(len(gamma)):
        gamma[i] = 0.0
    for j in range(len(gamma)):
        if later[j] > 0:
            top, total = -np.inf, 0.0
            for d in range(len(sources)):
                parts[d] = log_alpha[sources[d, j]] + log_weights[d, j]
                if parts[d] > top:
                    top = parts[d]
            for d in range(len(sources)):
                parts[d] = math.exp(parts[d] - top) if parts[d] - top > -745 else 0.0
                total += parts[d]
            for d in range(len(sources)):
                xi = later[j] * (parts[d] / total)
                gamma[sources[d, j]] += xi
                if len(counts):
                    counts[sources[d, j], j] += xi


@Kernel
def _smooth(
    moves: Floats,
    reversed_moves: Floats,
    sources: Indices,
    log_weights: Floats,
    bounds: Indices,
    s: int,
    first: int,
    alphas: Floats,
    in_logs: Mask,
    gammas: Floats,
    spare: Floats,
    counts: Floats,
    unweighted: Floats,
) -> None:
    """Backwards through steps first … first + len(alphas), which end within sequence s.

    Scaled steps leave the factor a_ij out of ξ and sum the rest in `unweighted`. All else is summed in `counts`.
    """
    n = alphas.shape[1]
    transition, transposed = moves[:n, :n], reversed_moves[:n, :n]
    gamma, alpha, ahead, ratio, pulled = new_row(n), new_row(n), new_row(n), new_row(n), new_row(n)
    carried = spare[0, :n]
    load(gamma, carried)
    for t in range(len(alphas) - 1, -1, -1):
        last = first + t + 1 == bounds[s + 1]
        load(alpha, alphas[t])
        if last:
            if in_logs[t]:
                exponentiate(alpha, alpha)
            copy(gamma, alpha)
            total = _total(gamma)
        elif in_logs[t]:
            store(carried, gamma, 1.0)
            _smooth_in_logs(spare[1, :n], carried, alphas[t], sources, log_weights, spare[2], counts)
            load(gamma, spare[1, :n])
            total = _total(gamma)
        else:
            product(ahead, alpha, transition)
            _divide(ratio, gamma, ahead)
            product(pulled, ratio, transposed)
            total = _weigh(gamma, alpha, pulled)
            if len(counts):
                add_outer(unweighted[:n, :n], alpha, ratio)
        store(gammas[t], gamma, 1 / total)
        if last or t == 0:
            scale(gamma, 1 / total)
            total = 1.0
        if last and len(counts):
            _accumulate(counts[n + 1, :n], gamma, 1.0)
        if first + t == bounds[s]:
            s -= 1
            if len(counts):
                _accumulate(counts[n, :n], gamma, 1 / total)
    store(carried, gamma, 1.0)


class Smoother:
    """Forward and backward over some sequences. With `counting`, it also sums ξ, and γ at each start and end."""

    def __init__(self, model: HMM, data: Sequences, *, counting: bool = False) -> None:
        n = model.n_states
        self.model, self.data = model, data
        self.forward = ForwardPass(model.dynamics, model.emitter, data)
        memory = padded(n + 3 + counting * (2 * n + 2), n)
        self._transposed, self._spare = memory[:n], memory[n : n + 3]
        self._transposed[:, :n] = model.transition.T
        self._unweighted, self._counts = memory[n + 3 : 2 * n + 3], memory[2 * n + 3 :]

    def sweep(self, first: int, last: int, trellis: Trellis) -> Iterator[tuple[int, Floats]]:
        """γ for the whole sequences in steps first … last: pieces with their first steps, each gone with the next."""
        dynamics, data, n = self.model.dynamics, self.data, self.model.n_states
        self.forward.run(first, last, trellis)
        if self.forward.totals[data.containing(first) : data.containing(last)].min() == -np.inf:
            self.forward.require_possible()
        kernel = _smooth.for_job(recursion_seconds(n, len(data.values) - first), n)
        buffer = np.empty((min(last - first, chunk_steps(n)), n))
        for start, stop in chunks(0, last - first, n):
            piece, gammas = slice(last - first - stop, last - first - start), buffer[: stop - start]
            kernel(
                dynamics.moves, self._transposed, dynamics.sources, dynamics.log_weights,
                data.bounds, data.containing(last - start - 1), last - stop,
                trellis.rows[piece], trellis.in_logs[piece], gammas, self._spare, self._counts, self._unweighted,
            )  # fmt: skip
            yield last - stop, gammas

    def pieces(self) -> Iterator[tuple[int, Floats]]:
        """γ as `sweep` gives it, in no more memory than the longest sequence needs."""
        batches = self.data.batches(chunk_steps(self.model.n_states), 0, len(self.data.values))
        trellis = Trellis.empty(max(last - first for first, last in batches), self.model.n_states)
        for first, last in batches:
            yield from self.sweep(first, last, trellis)

    def move_counts(self) -> Floats:
        """The expected transitions, then a row for the starts and one for the ends."""
        n = self.model.n_states
        counts = self._counts[:, :n].copy()
        counts[:n] += self._unweighted[:, :n] * self.model.transition
        return counts


def _table(model: HMM, data: Sequences) -> Floats:
    """γ for every step, in the memory that held α."""
    table, in_logs, no_scales = Trellis.empty(len(data.values), model.n_states)

    def fill(start: int, stop: int) -> None:
        smoother = Smoother(model, data)
        for first, last in data.batches(chunk_steps(model.n_states), start, stop):
            for step, gammas in smoother.sweep(first, last, Trellis(table[first:last], in_logs[first:last], no_scales)):
                table[step : step + len(gammas)] = gammas

    side_by_side(fill, data.halves(model.n_states))
    return table


def posterior(model: HMM, observations: Values) -> Floats:
    """T × N: γ_t(i) = P(state i at t | all observations)."""
    return _table(model, single(model, observations))


def posterior_many(model: HMM, sequences: Iterable[Values]) -> list[Floats]:
    data = prepare(model, sequences)
    return data.split(_table(model, data))


def posterior_path(model: HMM, observations: Values) -> Indices:
    """The likeliest state at each step, the lowest of equals. As a whole this path may be impossible."""
    return likeliest_states(posterior(model, observations))


def likeliest_states(gamma: Floats) -> Indices:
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
