"""Posteriors, by a backward sweep over the forward trellis.

ξ_t(i, j) = γ_{t+1}(j) · α_t(i) a_ij / Σ_k α_t(k) a_kj   and   γ_t(i) = Σ_j ξ_t(i, j).

This equals α β / P, but every quantity in it is a probability, so it needs neither scaling nor the observations.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from hmmgui.core.arrays import Floats, Indices, Values, log_sum
from hmmgui.core.dynamics import Moves
from hmmgui.core.errors import impossible
from hmmgui.core.inference.arguments import ALPHA, Chunk, TrellisArrays
from hmmgui.core.inference.forward import ForwardPass, Trellis, impossible_at
from hmmgui.core.inference.sparse.smoothing import smooth as sparse_smooth
from hmmgui.core.kernels.jit import Kernel, chunk_steps, chunks, helper, recursion_seconds, run_in_threads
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
    # The reciprocal does not depend on γ, so the processor can work it out while the step before is finishing.
    out[:] = gamma * np.where(ahead > 0.0, 1.0 / ahead, 0.0)


@rowwise
def _accumulate(sums: Padded, row: Padded, factor: float) -> None:
    sums[:] = sums + row * factor


@rowwise
def _weigh(out: Padded, row: Padded, weights: Padded) -> Number:
    out[:] = products = row * weights
    return products.sum()


@helper
def _scaled_step(gamma: Padded, ratio: Padded, alpha: Padded, a: Padded, a_transposed: Padded) -> Number:
    """Turns γ_{t+1} into γ_t, and returns its sum. Then ξ_t(i, j) = α(i) a_ij ratio(j)."""
    product(ratio, alpha, a)
    _divide(ratio, gamma, ratio)
    product(gamma, ratio, a_transposed)
    return _weigh(gamma, alpha, gamma)


@helper
def _log_step(gamma: Padded, log_alpha: Floats, moves: Moves, counting: bool, counts: Floats) -> Number:
    """The same where α is in logs: each γ_{t+1}(j) is shared among the transitions into j."""
    _moves, _log_moves, sources, log_weights = moves
    n = len(gamma)
    # Copies, because a row that is indexed cannot stay in a register.
    later, earlier, terms = new_row(n), new_row(n), new_row(n)
    copy(later, gamma)
    for i in range(n):
        earlier[i] = 0.0
    for j in range(n):
        if later[j] > 0:
            top, total = -np.inf, 0.0
            for d in range(len(sources)):
                terms[d] = log_alpha[sources[d, j]] + log_weights[d, j]
                if terms[d] > top:
                    top = terms[d]
            for d in range(len(sources)):
                terms[d] = math.exp(terms[d] - top) if terms[d] - top > -745 else 0.0
                total += terms[d]
            for d in range(len(sources)):
                xi = later[j] * (terms[d] / total)
                earlier[sources[d, j]] += xi
                if counting:
                    counts[sources[d, j], j] += xi
    copy(gamma, earlier)
    return _total(gamma)


@Kernel
def _smooth(
    moves: Moves,
    transposed: Floats,
    trellis: TrellisArrays,
    chunk: Chunk,
    carried: Floats,
    gammas: Floats,
    sums: tuple[bool, Floats, Floats],
) -> None:
    """Backwards through the chunk, writing a row of `gammas` a step. γ passes to the chunk before in `carried`.

    Scaled steps leave the factor a_ij out of ξ and sum the rest in `unweighted`. All else is summed in `counts`.
    """
    plain, _log_moves, _sources, _log_weights = moves
    _holds, kept_from, alphas, in_logs, _log_scales = trellis
    first, stop, s, bounds = chunk
    counting, counts, unweighted = sums
    n = alphas.shape[1]
    a, a_transposed = plain[:n, :n], transposed[:, :n]
    gamma, alpha, ratio = new_row(n), new_row(n), new_row(n)
    load(gamma, carried)
    for t in range(stop - 1, first - 1, -1):
        last = t + 1 == bounds[s + 1]
        load(alpha, alphas[t - kept_from])
        if last:
            if in_logs[t - kept_from]:
                exponentiate(alpha, alpha)
            copy(gamma, alpha)
            total = _total(gamma)
        elif in_logs[t - kept_from]:
            total = _log_step(gamma, alphas[t - kept_from], moves, counting, counts)
        else:
            total = _scaled_step(gamma, ratio, alpha, a, a_transposed)
            if counting:
                add_outer(unweighted[:, :n], alpha, ratio)
        store(gammas[t - first], gamma, 1 / total)
        if last or t == first:
            scale(gamma, 1 / total)
            total = 1.0
        if last and counting:
            _accumulate(counts[n + 1, :n], gamma, 1.0)
        if t == bounds[s]:
            s -= 1
            if counting:
                _accumulate(counts[n, :n], gamma, 1 / total)
    store(carried, gamma, 1.0)


class Smoother:
    """Forward and backward over some sequences. With `counting`, it also sums ξ, and γ at each start and end."""

    def __init__(self, model: HMM, data: Sequences, *, counting: bool = False) -> None:
        n = model.n_states
        self.model, self.data = model, data
        self.forward = ForwardPass(model.dynamics, model.emitter, data)
        if arrows := model.dynamics.arrows:
            self._rows, self._arrow_sums = np.zeros((4, n + 1)), np.zeros((2, len(arrows.sources)))
            self._rows[0, :n] = model.dynamics.log_before
            return
        memory = padded(n + 1 + counting * (2 * n + 2), n)
        self._transposed, self._carried = memory[:n], memory[n, :n]
        self._transposed[:, :n] = model.transition.T
        self._sums = (counting, memory[2 * n + 1 :], memory[n + 1 : 2 * n + 1])

    def sweep(self, trellis: Trellis, first: int, last: int) -> Iterator[tuple[int, Floats]]:
        """γ for the whole sequences in steps first … last, latest chunk first, as (first step, rows).

        The rows are a buffer that the next chunk overwrites.
        """
        data, n = self.data, self.model.n_states
        self.forward.run(first, last, trellis)
        if self.forward.totals[data.containing(first) : data.containing(last)].min() == -np.inf:
            self.forward.require_possible()
        dynamics, left = self.model.dynamics, len(data.values) - first
        buffer = np.empty((min(last - first, chunk_steps(n)), n))
        for near, far in chunks(0, last - first, n):
            chunk = last - far, last - near, data.containing(last - near - 1), data.bounds
            if arrows := dynamics.arrows:
                sparse = sparse_smooth.for_job(arrows.seconds(left))
                sparse(arrows.arrays, trellis[:], chunk, self._rows, buffer, self._arrow_sums)
            else:
                dense = _smooth.for_job(recursion_seconds(n, left), n)
                dense(dynamics.arrays, self._transposed, trellis[:], chunk, self._carried, buffer, self._sums)
            yield last - far, buffer[: far - near]

    def pieces(self) -> Iterator[tuple[int, Floats]]:
        """γ as `sweep` gives it, in no more memory than the longest sequence needs."""
        batches = self.data.batches(chunk_steps(self.model.n_states), 0, len(self.data.values))
        buffer = Trellis.empty(ALPHA, max(last - first for first, last in batches), self.model.n_states)
        for first, last in batches:
            yield from self.sweep(buffer._replace(first=first) if first else buffer, first, last)

    def move_counts(self) -> Floats:
        """The expected transitions, then a row for the starts and one for the ends."""
        n = self.model.n_states
        if arrows := self.model.dynamics.arrows:
            moves = np.zeros((n + 1, n + 1))
            moves[arrows.sources, arrows.targets] = self._arrow_sums[0]
            return np.vstack([moves[:, :n], moves[:n, n]])
        _counting, counts, unweighted = self._sums
        counts = counts[:, :n].copy()
        counts[:n] += unweighted[:, :n] * self.model.transition
        return counts


def _table(model: HMM, data: Sequences) -> Floats:
    """γ for every step, written over α."""
    trellis = Trellis.empty(ALPHA, len(data.values), model.n_states)

    def fill(start: int, stop: int) -> None:
        smoother = Smoother(model, data)
        for first, last in data.batches(chunk_steps(model.n_states), start, stop):
            for step, gammas in smoother.sweep(trellis, first, last):
                trellis.rows[step : step + len(gammas)] = gammas

    run_in_threads(fill, data.halves(model.n_states))
    return trellis.rows


def posterior(model: HMM, observations: Values) -> Floats:
    """T × N: γ_t(i) = P(state i emits observation t | all observations), which is 0 if it is silent."""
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
    """N × N: log ξ_t(i, j) = log P(state i at t, state j at t + 1 | all observations), from the two tables.

    A move into a silent state j stays at t.
    """
    if not 0 <= t < len(log_alpha) - 1:
        raise InputError(_("No transition follows step {time}.").format(time=t + 1))
    later = model.log_emissions(observations[t + 1 : t + 2])[0] + log_beta[t + 1]
    later = np.where(model.emits, later, log_beta[t])
    logs: Floats = log_alpha[t][:, None] + model.dynamics.log_transition + later
    total = log_sum(logs[:, model.emits])
    if total == -np.inf:
        raise impossible(impossible_at(model, observations) or 0, len(log_alpha))
    return logs - total
