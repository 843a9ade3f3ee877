"""Paths other than the best: a named one, the runners-up, and whether one is as good as the best."""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Values, quiet
from hmmgui.core.arrows import Arrows
from hmmgui.core.emissions import of_symbols
from hmmgui.core.inference.factors import Path, factor_pairs
from hmmgui.core.inference.forward import log_likelihood
from hmmgui.core.inference.viterbi import ViterbiPass, ViterbiResult
from hmmgui.core.kernels.jit import chunk_steps, chunks
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare, single, state_paths
from hmmgui.progress import check_cancelled

_ROUNDING = 4 * np.finfo(float).eps
_RIVALS_COMPARED = 16


def path_log_probability(model: HMM, observations: Values, path: Values) -> float:
    """log P(path, observations)."""
    return sum(path_log_parts(model, observations, path))


@quiet
def path_log_parts(model: HMM, observations: Values, path: Values) -> tuple[float, float]:
    """log P(path) and log P(observations | path)."""
    data = single(model, observations)
    named = Path(model, state_paths(model, [path], data)[0])
    return float(named.move_logs(named.moves).sum()), float(named.emission_logs(data.values, named.times).sum())


def log_path_count(model: HMM, observations: Array) -> float:
    """The log of the number of paths that are possible: the likelihood, were every possible factor 1."""
    topology, possible = model.topology, model.log_emissions(observations) > -np.inf
    _bits, firsts, symbols = np.unique(np.packbits(possible, axis=1), axis=0, return_index=True, return_inverse=True)
    patterns = possible[firsts]
    ones = model._reestimated(np.sign(topology.start), np.sign(topology.moves), of_symbols(patterns.T.astype(float)))
    return log_likelihood(ones, symbols.ravel())


class _Detours:
    """Every path, as the best one with some detours.

    Going backwards, a detour at step t takes another state than the backpointer's (or, at the last step, than the
    best final state) and follows the backpointers from there. What it loses can be read off δ.
    """

    def __init__(self, model: HMM, observations: Values) -> None:
        self.model = model
        self.recursion = ViterbiPass(model, single(model, observations), keep=True)
        self.best = self.recursion.paths()
        self.past_the_last = len(self.best)

    @cached_property
    def _into(self) -> Floats:
        return _logs_into(self.model)

    @quiet
    def cheapest(self, path: Indices, before: int, count: int) -> list[tuple[float, int, int]]:
        """The possible detours from `path` at steps before `before` that lose least, as (loss, step, state)."""
        n = self.model.n_states
        following = np.append(path[1:], n)
        found: list[tuple[float, int, int]] = []
        for first, last in chunks(0, before, n):
            scores = self.recursion.delta[first:last] + self._into[following[first:last]]
            taken = np.arange(last - first), path[first:last]
            losses = scores[taken][:, None] - scores
            losses[taken] = np.inf
            flat = losses.ravel()
            cells = np.flatnonzero(flat < (found[-1][0] if len(found) == count else np.inf))
            if len(cells) > count:
                cells = cells[np.argpartition(flat[cells], count)[:count]]
            found = sorted(found + [(float(flat[cell]), first + cell // n, cell % n) for cell in cells.tolist()])[
                :count
            ]
        return found

    def take(self, path: Indices, step: int, state: int) -> Indices:
        return np.concatenate([self.recursion.path_to(step, state), path[step + 1 :]])


class _SparseDetours(_Detours):
    """Paths differ in length, so steps count back from the last state, which is −1, to the start before the first."""

    def __init__(self, model: HMM, observations: Values, arrows: Arrows) -> None:
        super().__init__(model, observations)
        self._arrows, self.past_the_last = arrows, 0

    def _with_start(self, path: Indices) -> tuple[Indices, Indices]:
        """The states, and their rows of δ."""
        return np.append(self.model.n_states, path), np.append(0, self.model.emits[path].cumsum())

    def cheapest(self, path: Indices, before: int, count: int) -> list[tuple[float, int, int]]:
        (states, rows), arrows = self._with_start(path), self._arrows
        following = np.append(path, self.model.n_states)
        found: list[tuple[float, int, int]] = []
        for first, last in chunks(0, len(states) + before, arrows.most_into):
            into, places = arrows.into(following[first:last])
            sources, steps = arrows.sources[into], places + first
            scores = self.recursion.delta[rows[steps], sources] + arrows.log_weights[into]
            taken = sources == states[steps]
            losses = np.where(taken, np.inf, scores[taken][places] - scores)
            least = np.argsort(losses, kind="stable")[:count]
            least = least[losses[least] < np.inf]
            detours = losses[least].tolist(), (steps[least] - len(states)).tolist(), sources[least].tolist()
            found = sorted([*found, *zip(*detours, strict=True)])[:count]
        return found

    def take(self, path: Indices, step: int, state: int) -> Indices:
        row = int(self._with_start(path)[1][step])
        return np.concatenate([self.recursion.path_to(row, state), path[len(path) + step + 1 :]])


def _detours(model: HMM, observations: Values) -> _Detours:
    arrows = model.dynamics.arrows
    return _SparseDetours(model, observations, arrows) if arrows else _Detours(model, observations)


def best_paths(model: HMM, observations: Values, k: int) -> list[ViterbiResult]:
    """The k likeliest paths, best first; fewer if fewer are possible."""
    k = checks.whole_number(k, "k", 1)
    detours = _detours(model, observations)
    path, log_probability = detours.best, float(detours.recursion.totals[0])
    step, most = detours.past_the_last, k if model.silent else model.n_states ** min(len(path), 64)
    limits.TRELLIS_CELLS.check(min(k, most) * len(path))
    results = [ViterbiResult(path, log_probability)]
    waiting: list[tuple[float, int, Indices, int, int]] = []
    order = itertools.count()
    while len(results) < k:
        check_cancelled()
        # Each further detour lies before the last one taken, so no path is reached twice.
        for loss, time, state in detours.cheapest(path, step, k - len(results)):
            heapq.heappush(waiting, (loss - log_probability, next(order), path, time, state))
        if not waiting:
            break
        cost, _order, parent, step, state = heapq.heappop(waiting)
        path, log_probability = detours.take(parent, step, state), -cost
        results.append(ViterbiResult(path, log_probability))
    return results


def viterbi_tied(model: HMM, observations: Values) -> bool:
    """Whether another path is as likely as the best, to within the rounding of the factors in which they differ."""
    return _tied(_detours(model, observations))


def viterbi_and_ties(model: HMM, sequences: Sequence[Array]) -> Iterator[tuple[ViterbiResult, bool]]:
    """`viterbi` and `viterbi_tied` of each sequence in turn. An impossible one raises its error in its turn."""
    ends = itertools.accumulate(map(len, sequences))
    steps = chunk_steps(model.n_states)
    for _block, members in itertools.groupby(sequences, lambda _each: next(ends) // steps):
        first, *short = members  # All end within one block of steps, so only the first can be long.
        clear = _clear_winners(model, prepare(model, short)) if short and not model.silent else [None] * len(short)
        for observations, best in zip([first, *short], [None, *clear], strict=True):
            if best:
                yield best, False
            else:
                detours = _detours(model, observations)
                yield ViterbiResult(detours.best, float(detours.recursion.totals[0])), _tied(detours)


@quiet
def _clear_winners(model: HMM, data: Sequences) -> list[ViterbiResult | None]:
    """The best paths in one pass, with None where a detour loses so little that it might be a tie."""
    recursion = ViterbiPass(model, data, keep=True)
    if recursion.totals.min() == -np.inf:
        return [None] * len(data)
    paths = recursion.paths()
    following = np.roll(paths, -1)
    following[data.bounds[1:] - 1] = model.n_states
    scores = recursion.delta + _logs_into(model)[following]
    close = scores >= scores.max(axis=1, keepdims=True) - 2 * _rounding(recursion.delta, np.diff(data.bounds).max())
    doubtful = np.logical_or.reduceat(close.sum(axis=1) > 1, data.bounds[:-1])
    found = zip(data.split(paths), recursion.totals.tolist(), doubtful.tolist(), strict=True)
    return [None if doubt else ViterbiResult(path, log) for path, log, doubt in found]


def _logs_into(model: HMM) -> Floats:
    """Row j has the log of each move into state j, and a last row that of ending."""
    return np.vstack([model.dynamics.log_transition.T, model.dynamics.log_end])


def _rounding(delta: Floats, length: int) -> float:
    """The most that builds up in δ along a sequence."""
    return float(_ROUNDING * length * (1024 - delta.min(where=delta > -np.inf, initial=0)))


def _tied(detours: _Detours) -> bool:
    best, values = detours.best, detours.recursion.data.values
    # Rounding builds up in δ along a sequence, so δ only picks the rivals, which are then compared exactly.
    rounding = _rounding(detours.recursion.delta, len(best))
    for loss, step, state in detours.cheapest(best, detours.past_the_last, _RIVALS_COMPARED):
        if loss > rounding:
            break
        ours, theirs = np.hstack(factor_pairs(detours.model, values, best, detours.take(best, step, state)))
        differ = ours != theirs
        terms = np.concatenate([ours[differ], -theirs[differ]])
        if math.fsum(terms) <= _ROUNDING * (np.abs(terms) + 1).sum():
            return True
    return False
