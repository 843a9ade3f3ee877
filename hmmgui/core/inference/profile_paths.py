"""Viterbi for many sequences against one profile, with a batch of them side by side so that it vectorises.

Tables have a row for each of M, D and I in each column, the beginning being M0, and an entry for each sequence.
"""

from collections.abc import Iterator

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, Mask, quiet
from hmmgui.core.inference.arguments import RECENTRE_BELOW
from hmmgui.core.inference.sparse.batches import BATCH, Batch, in_batches
from hmmgui.core.inference.viterbi import ViterbiPass
from hmmgui.core.kernels.jit import Kernel, helper
from hmmgui.core.kernels.rows import padded
from hmmgui.core.model import HMM
from hmmgui.core.profile import DELETE, INSERT, MATCH, successors
from hmmgui.core.sequences import Sequences

# The three arrows into each row and into the end; the emissions; and which rows emit as the one a column before.
Logs = tuple[Floats, Floats, Mask]

_MOST_CELLS = 1_000_000  # Of one trellis, since a batch holds the pointers of all its own.


@helper
def _best_of_three(into: Floats, pointers: Array, table: Floats, first: int, log_a: Floats, log_b: Floats) -> None:
    """From the three states of a column, the first of which is row `first`. Of equals the lowest wins."""
    match, delete, insert = table[first], table[first + 1], table[first + 2]
    a, b, c = log_a[MATCH], log_a[DELETE], log_a[INSERT]
    for w in range(BATCH):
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
                    for w in range(BATCH):
                        own[w] = log_emitted[seen[w]]
                _best_of_three(into, pointers[t, row], before, row - kind - 3 * (kind != INSERT), log_a[row], own)
                for w in range(BATCH):
                    top[w] = into[w] if into[w] > top[w] else top[w]
        # Recentred as a single sequence is, so that both round alike and take the same one of tied paths.
        for w in range(BATCH):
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
    batched = len(data) >= BATCH and lengths.max() * model.n_states <= _MOST_CELLS
    if batched and (logs := _logs(model)) and (paths := _batched_paths(logs, data)):
        return np.concatenate(paths, dtype=np.intp), np.cumsum([0, *map(len, paths)])
    recursion = ViterbiPass(model, data)
    return recursion.paths(), recursion.bounds


def _batched_paths(logs: Logs, data: Sequences) -> list[Array] | None:
    (rows, n_letters), lengths = logs[1].shape, np.diff(data.bounds)
    kernel, found = _viterbi.for_job(len(data.values) * rows * 2e-6), dict[int, Array]()

    def run(batches: Iterator[Batch]) -> None:
        pointers = np.empty((lengths.max() + 1, rows, BATCH), np.uint8)
        tables = padded(2 * rows, BATCH).reshape(2, rows, BATCH)
        scratch = tables, padded(4, BATCH), pointers
        for members, letters in batches:
            tables.fill(-np.inf)
            paths, firsts = np.empty((BATCH, len(letters) + rows // 3), np.uint16), np.full(BATCH, -1, np.intp)
            kernel(logs, (letters, lengths[members]), scratch, paths, firsts)
            found.update((int(members[w]), paths[w, firsts[w] :]) for w in np.flatnonzero(firsts >= 0))

    in_batches(run, data, np.arange(len(data)), n_letters)
    return [found[index] for index in range(len(data))] if len(found) == len(data) else None
