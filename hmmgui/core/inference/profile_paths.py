"""Viterbi for many sequences against one profile, with a batch of them side by side so that it vectorises.

Tables have a row for each of M, D and I in each column, the beginning being M0, and an entry for each sequence.
"""

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, Mask, quiet
from hmmgui.core.inference.arguments import RECENTRE_BELOW
from hmmgui.core.inference.viterbi import ViterbiPass
from hmmgui.core.kernels.jit import Kernel, helper, run_in_threads
from hmmgui.core.kernels.rows import padded
from hmmgui.core.model import HMM
from hmmgui.core.profile import DELETE, INSERT, MATCH, successors
from hmmgui.core.sequences import Sequences
from hmmgui.progress import check_cancelled

# The three arrows into each row and into the end; the emissions; and which rows emit as the one a column before.
Logs = tuple[Floats, Floats, Mask]

_BATCH = 64
_MOST_CELLS = 1_000_000  # Of one trellis, since a batch holds the pointers of all its own.


@helper
def _best_of_three(into: Floats, pointers: Array, table: Floats, first: int, log_a: Floats, log_b: Floats) -> None:
    """From the three states of a column, the first of which is row `first`. Of equals the lowest wins."""
    match, delete, insert = table[first], table[first + 1], table[first + 2]
    a, b, c = log_a[MATCH], log_a[DELETE], log_a[INSERT]
    for w in range(_BATCH):
        by_match, by_delete, by_insert = match[w] + a, delete[w] + b, insert[w] + c
        best = by_delete if by_delete > by_match else by_match
        pointers[w] = INSERT if by_insert > best else DELETE if by_delete > by_match else MATCH
        into[w] = (by_insert if by_insert > best else best) + log_b[w]


@helper
def _trace(pointers: Array, w: int, time: int, row: int, path: Array) -> int:
    """Writes the states from the end of `path` backwards, and returns where they begin."""
    place = len(path)
    while row:
        place -= 1
        path[place], kind = row - 2, row % 3
        row = row - kind - 3 * (kind != INSERT) + int(pointers[time, row, w])
        time -= kind != DELETE
    return place


@Kernel
def _viterbi(
    logs: Logs,
    batch: tuple[Array, Indices],
    scratch: tuple[Floats, Floats, Array],
    paths: Array,
    firsts: Indices,
) -> None:
    """Leaves `firsts` at −1 for a sequence that is impossible."""
    (log_a, log_b, repeats), (letters, lengths), (tables, emitted, pointers) = logs, batch, scratch
    rows, none, top = tables.shape[1], emitted[DELETE], emitted[3]
    for t in range(len(letters)):
        before, now, seen = tables[1 - (t & 1)], tables[t & 1], letters[t]
        for w in range(len(lengths)):
            now[0, w], now[1, w] = -np.inf if t else 0.0, -np.inf
            top[w] = -np.inf
        for row in range(2, rows):
            kind, log_emitted, into = row % 3, log_b[row], now[row]
            if kind != DELETE:
                own = emitted[kind]
                if not repeats[row]:
                    for w in range(_BATCH):
                        own[w] = log_emitted[seen[w]]
                _best_of_three(into, pointers[t, row], before, row - kind - 3 * (kind != INSERT), log_a[row], own)
                for w in range(_BATCH):
                    top[w] = into[w] if into[w] > top[w] else top[w]
        # Recentred as a single sequence is, so that both round alike and take the same one of tied paths.
        for w in range(_BATCH):
            if -np.inf < top[w] < RECENTRE_BELOW:
                for row in range(2, rows):
                    now[row, w] -= top[w]
        for row in range(3 + DELETE, rows, 3):
            _best_of_three(now[row], pointers[t, row], now, row - DELETE - 3, log_a[row], none)
        _best_of_three(top, pointers[t, 0], now, rows - 3, log_a[rows], none)
        for w in range(len(lengths)):
            if lengths[w] == t and top[w] > -np.inf:
                firsts[w] = _trace(pointers, w, t, rows - 3 + int(pointers[t, 0, w]), paths[w])


@quiet
def _logs(model: HMM) -> Logs | None:
    """None if the model has any arrow that a profile lacks."""
    n = model.n_states
    moves, into = np.vstack([model.topology.moves, np.append(model.start, 0)]), np.zeros((n + 3, 3))
    for state in range(-1, n):
        for target in successors(state, n):
            into[target + 2, (state + 2) % 3 if state >= 0 else MATCH] = moves[state, target]
    emissions = np.pad(model.emitter.table, ((2, 0), (0, 1)), constant_values=1)  # The last is for a missing letter.
    repeats = np.append([False] * 5, (emissions[5:] == emissions[2:-3]).all(axis=1))
    return (np.log(into), np.log(emissions), repeats) if np.count_nonzero(into) == np.count_nonzero(moves) else None


def profile_paths(model: HMM, data: Sequences) -> tuple[Indices, Indices]:
    """The best paths, joined, and their bounds."""
    lengths = np.diff(data.bounds)
    batched = len(data) >= _BATCH and lengths.max() * model.n_states <= _MOST_CELLS
    if batched and (logs := _logs(model)) and (paths := _in_batches(logs, data)):
        return np.concatenate(paths, dtype=np.intp), np.cumsum([0, *map(len, paths)])
    recursion = ViterbiPass(model, data)
    return recursion.paths(), recursion.bounds


def _in_batches(logs: Logs, data: Sequences) -> list[Array] | None:
    (rows, n_letters), lengths = logs[1].shape, np.diff(data.bounds)
    order, longest = np.argsort(lengths, kind="stable"), int(lengths.max())
    kernel, found = _viterbi.for_job(len(data.values) * rows * 2e-6), dict[int, Array]()

    def run(offset: int, stride: int) -> None:
        pointers = np.empty((longest + 1, rows, _BATCH), np.uint8)
        tables = padded(2 * rows, _BATCH).reshape(2, rows, _BATCH)
        scratch = tables, padded(4, _BATCH), pointers
        for first in range(offset, len(order), stride):
            check_cancelled()
            members = np.resize(order[first : first + _BATCH], _BATCH)
            steps = data.bounds[members] + np.arange(-1, lengths[members].max())[:, None]
            letters = (data.values.take(steps, mode="clip") % n_letters).astype(np.uint8)
            tables.fill(-np.inf)
            paths, firsts = np.empty((_BATCH, len(steps) + rows // 3), np.uint16), np.full(_BATCH, -1, np.intp)
            kernel(logs, (letters, lengths[members]), scratch, paths, firsts)
            found.update((int(members[w]), paths[w, firsts[w] :]) for w in np.flatnonzero(firsts >= 0))

    run_in_threads(run, [(0, 2 * _BATCH), (_BATCH, 2 * _BATCH)])
    return [found[index] for index in range(len(data))] if len(found) == len(data) else None
