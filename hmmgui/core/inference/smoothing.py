"""Posteriors, by a backward sweep over the forward trellis.

ξ_t(i, j) = γ_{t+1}(j) · α_t(i) a_ij / Σ_k α_t(k) a_kj   and   γ_t(i) = Σ_j ξ_t(i, j).

This equals α β / P, but every quantity in it is a probability, so it needs neither scaling nor the observations.
"""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hmmgui.core.arrays import Floats, Indices, Values, log_sum, shares
from hmmgui.core.dynamics import Dynamics, Moves
from hmmgui.core.errors import impossible
from hmmgui.core.inference.arguments import ALPHA, Chunk, TrellisArrays
from hmmgui.core.inference.forward import ForwardPass, Meeting, Trellis, impossible_at
from hmmgui.core.inference.sparse.smoothing import smooth as sparse_smooth
from hmmgui.core.kernels.jit import Kernel, chunk_steps, chunks, helper, recursion_seconds, run_in_threads
from hmmgui.core.kernels.rows import (
    Number,
    Padded,
    add_products,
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
from hmmgui.core.sequences import Sequences, prepare, single, worth_dividing
from hmmgui.errors import InputError
from hmmgui.i18n import _

_RECENT = 32  # Steps whose ξ are summed by one matrix product.
_LONG = 1 << 18  # Cells. Two such trellises are not held at once.
_NO_ROWS = np.empty((0, 0))

# Takes γ, as (which of two threads, first step, rows). The rows are overwritten afterwards.
Receiver = Callable[[int, int, Floats], object]


@rowwise
def _total(row: Padded) -> Number:
    return row.sum()


@rowwise
def _divide(out: Padded, gamma: Padded, ahead: Padded) -> Number:
    # The reciprocal does not depend on γ, so the processor can work it out while the step before is finishing.
    out[:] = ratios = gamma * np.where(ahead > 0.0, 1.0 / ahead, 0.0)
    return ratios.max()


@rowwise
def _accumulate(sums: Padded, row: Padded, factor: float) -> None:
    sums[:] = sums + row * factor


@rowwise
def _weigh(out: Padded, weights: Padded) -> None:
    out[:] = out * weights


@helper
def _scaled_step(
    gamma: Padded, ratio: Padded, alpha: Padded, a: Padded, a_transposed: Padded, negligible: float
) -> None:
    """Turns γ_{t+1} into γ_t. Then ξ_t(i, j) = α(i) a_ij ratio(j)."""
    product(ratio, alpha, a, _total(alpha) * negligible)
    product(gamma, ratio, a_transposed, _divide(ratio, gamma, ratio) * negligible)
    _weigh(gamma, alpha)


@helper
def _log_step(gamma: Padded, log_alpha: Floats, moves: Moves, counting: bool, counts: Floats) -> None:
    """The same where α is in logs: each γ_{t+1}(j) is shared among the transitions into j."""
    _moves, _log_moves, sources, log_weights, _negligible = moves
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


@Kernel
def _smooth(
    moves: Moves,
    transposed: Floats,
    trellis: TrellisArrays,
    way: int,
    chunk: Chunk,
    carried: Floats,
    gammas: Floats,
    sums: tuple[bool, Floats, Floats, Floats],
) -> None:
    """Backwards through the chunk, writing a row of `gammas` a step. γ passes to the chunk before in `carried`.

    Scaled steps leave the factor a_ij out of ξ and sum the rest in `unweighted`. All else is summed in `counts`.
    """
    plain, _log_moves, _sources, _log_weights, negligible = moves
    _holds, kept_from, alphas, in_logs, _log_scales = trellis
    first, stop, s, bounds = chunk
    counting, counts, unweighted, recent = sums
    n = alphas.shape[1]
    a, a_transposed = plain[:n, :n], transposed[:, :n]
    gamma, alpha, ratio = new_row(n), new_row(n), new_row(n)
    load(gamma, carried)
    waiting = 0
    for t in range(stop - 1, first - 1, -1):
        last, row = t + 1 == bounds[s + 1], way * (t - kept_from)
        load(alpha, alphas[row])
        if last:
            if in_logs[row]:
                exponentiate(alpha, alpha)
            copy(gamma, alpha)
        elif in_logs[row]:
            _log_step(gamma, alphas[row], moves, counting, counts)
        else:
            _scaled_step(gamma, ratio, alpha, a, a_transposed, negligible)
            if counting:
                copy(recent[waiting, :n], alpha)
                copy(recent[_RECENT + waiting, :n], ratio)
                waiting += 1
        if waiting == _RECENT or (waiting and t == first):
            add_products(unweighted[:, :n], recent[:waiting, :n], recent[_RECENT : _RECENT + waiting, :n])
            waiting = 0
        # Rounding lets the sum of γ drift from 1, though too slowly for counts to feel it.
        if last or t & 63 == 0:
            scale(gamma, 1 / _total(gamma))
        if counting:
            store(gammas[t - first if way > 0 else stop - 1 - t], gamma, 1.0)
        else:
            store(gammas[t - first if way > 0 else stop - 1 - t], gamma, 1 / _total(gamma))
        if last and counting:
            _accumulate(counts[n + 1, :n], gamma, 1.0)
        if t == bounds[s]:
            s -= 1
            if counting:
                _accumulate(counts[n, :n], gamma, 1.0)
    store(carried, gamma, 1.0)


class _Sweep:
    """One thread's backward sweeps. With `counting`, it also sums ξ, and γ at each start and end."""

    def __init__(self, dynamics: Dynamics, counting: bool) -> None:
        n, self._dynamics = dynamics.n_states, dynamics
        if arrows := dynamics.arrows:
            self._rows, self._arrow_sums = np.zeros((4, n + 1)), np.zeros((2, len(arrows.sources)))
            self._rows[0, :n] = dynamics.log_before
            return
        memory = padded(2 * n + 2 + 2 * _RECENT, n) if counting else _NO_ROWS
        self._sums = counting, memory[: n + 2], memory[n + 2 : 2 * n + 2], memory[2 * n + 2 :]

    def run(
        self, forward: ForwardPass, trellis: Trellis, first: int, last: int, carried: Floats
    ) -> Iterator[tuple[int, Floats]]:
        """γ for the steps that `forward` has put in the trellis, as (first step, rows), in the sequence's own order."""
        data, dynamics, n = forward.data, self._dynamics, self._dynamics.n_states
        left, buffer = len(data.values) - first, np.empty((min(last - first, chunk_steps(n)), n))
        for near, far in chunks(0, last - first, n):
            chunk = last - far, last - near, data.containing(last - near - 1), data.bounds
            if arrows := dynamics.arrows:
                sparse = sparse_smooth.for_job(arrows.seconds(left))
                sparse(arrows.arrays, trellis[:], chunk, self._rows, buffer, self._arrow_sums)
            else:
                dense = _smooth.for_job(recursion_seconds(n, left), n)
                dense(dynamics.arrays, dynamics.transposed, trellis[:], forward.way, chunk, carried, buffer, self._sums)
            yield last - far if forward.way > 0 else len(data.values) - (last - near), buffer[: far - near]

    def move_counts(self) -> Floats:
        """The expected transitions, then a row for the starts and one for the ends. It can be asked once."""
        n = self._dynamics.n_states
        if arrows := self._dynamics.arrows:
            moves = np.zeros((n + 1, n + 1))
            moves[arrows.sources, arrows.targets] = self._arrow_sums[0]
            return np.vstack([moves[:, :n], moves[:n, n]])
        _counting, counts, unweighted, _recent = self._sums
        unweighted *= self._dynamics.moves[:n]
        counts[:n] += unweighted
        return counts[:, :n]


class Smoother:
    """Forward and backward over some sequences, giving γ to `receive` piece by piece.

    Two threads take half of the sequences each, or each long sequence from both ends. Without a `table` for all the
    steps, it needs about the memory of the longest sequence.
    """

    def __init__(
        self, model: HMM, data: Sequences, receive: Receiver, *, table: Trellis | None = None, counting: bool = False
    ) -> None:
        self._model, self._data, self._receive, self._table, self._counting = model, data, receive, table, counting
        self.forward = ForwardPass(model.dynamics, model.emitter, data)
        self._sweeps = [_Sweep(model.dynamics, counting)]
        self._from_end: _Sweep | None = None
        halves = data.halves(model)
        if len(halves) > 1 and (table or np.diff(data.bounds).max() * model.n_states <= _LONG):
            self._sweeps.append(_Sweep(model.dynamics, counting))
        else:
            halves = [(0, len(data.values))]
        self._meeting = len(halves) == 1 and not model.silent
        run_in_threads(self._run, halves)

    def _run(self, start: int, stop: int) -> None:
        model, data, thread = self._model, self._data, int(start > 0)
        n, batches = model.n_states, data.batches(chunk_steps(model.n_states), start, stop)
        memory = self._table or Trellis.empty(ALPHA, max(last - first for first, last in batches), n)
        for first, last in batches:
            trellis = memory._replace(first=first) if first and not self._table else memory
            sequences = slice(data.containing(first), data.containing(last))
            long = self._meeting and sequences.stop == sequences.start + 1 and worth_dividing(model, last - first)
            if long and self._from_both_ends(first, last, trellis):
                continue
            self.forward.run(first, last, trellis)
            if (totals := self.forward.totals[sequences])[totals.argmin()] == -np.inf:
                self.forward.require_possible()
            for step, gammas in self._sweeps[thread].run(self.forward, trellis, first, last, np.zeros(n)):
                self._receive(thread, step, gammas)

    def _from_both_ends(self, first: int, last: int, trellis: Trellis) -> bool:
        """False, with nothing done, if the sequence is impossible."""
        meeting = Meeting(self._model, self._data.only(first, last), trellis._replace(first=trellis.first - first))
        if meeting.total == -np.inf:
            return False
        self.forward.totals[self._data.containing(first)], gamma = meeting.total, shares(meeting.logs)
        self._from_end = self._from_end or _Sweep(self._model.dynamics.reversed, self._counting)
        self._receive(0, first + meeting.middle, gamma[None])

        def outwards(thread: int, sweep: _Sweep) -> None:
            forward, length, kept = meeting.sides[thread]
            for step, gammas in sweep.run(forward, kept, 0, length, gamma.copy()):
                self._receive(thread, first + step, gammas)

        run_in_threads(outwards, [(0, self._sweeps[0]), (1, self._from_end)])
        return True

    def move_counts(self) -> Floats:
        """The expected transitions, then a row for the starts and one for the ends. It can be asked once."""
        counts = self._sweeps[0].move_counts()
        for sweep in self._sweeps[1:]:
            counts += sweep.move_counts()
        if self._from_end:
            backwards = self._from_end.move_counts()
            counts[:-2] += backwards[:-2].T
            counts[-1] += backwards[-2]
        return np.ascontiguousarray(counts)


def _table(model: HMM, data: Sequences) -> Floats:
    """γ for every step, written over α."""
    table = Trellis.empty(ALPHA, len(data.values), model.n_states)

    def receive(_thread: int, step: int, gammas: Floats) -> None:
        table.rows[step : step + len(gammas)] = gammas

    Smoother(model, data, receive, table=table)
    return table.rows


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
