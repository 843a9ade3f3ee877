"""Profile HMMs by counting an alignment (Durbin and others, section 5.3). The states are I0, M1, D1, I1, M2, …"""

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, Mask
from hmmgui.core.topology import count_moves

GAP = -2  # In an alignment's codes, where −1 is a letter that is not known.
MATCH, DELETE, INSERT = 0, 1, 2


def state_at(column: int, kind: int) -> int:
    """The match state of column 0 is the beginning, which is no state."""
    return 3 * column - 2 + kind


def column_and_kind(state: int) -> tuple[int, int]:
    return divmod(state + 2, 3)


def successors(state: int, n_states: int) -> range:
    """Its own column's I, then the next column's M and D; or the end, which is N. State −1 is the beginning."""
    insert = state_at(column_and_kind(state)[0], INSERT)
    return range(insert, min(insert + 3, n_states + 1))


def match_columns(codes: Array, threshold: float) -> Mask:
    return np.asarray((codes == GAP).sum(axis=0) / len(codes) < threshold)


class ProfileCounts:
    """`moves` has a row for each state and a last for the beginning, and a column for each state and for the end."""

    def __init__(self, codes: Array, matches: Mask, n_symbols: int) -> None:
        self.codes, self.matches = codes, matches
        self.length = int(matches.sum())
        n = self.n_states = 3 * self.length + 1
        gaps, inserts = codes == GAP, (3 * matches.cumsum()).astype(np.int16)
        # The state of each letter and gap; −1 for a gap among inserts, which is in no path.
        self.states = np.where(matches, inserts - 2 + gaps, np.where(gaps, -1, inserts))
        passed = self.states >= 0
        start, transition, end = count_moves(
            self.states[passed].astype(np.intp), np.append(0, passed.sum(axis=1).cumsum()), n
        )
        self.moves = np.block([[transition, end[:, None]], [start, 0]])
        cells = self.states[codes >= 0].astype(np.intp) * n_symbols + codes[codes >= 0]
        self.emissions = np.bincount(cells, minlength=n * n_symbols).reshape(n, n_symbols).astype(np.float64)

    def path(self, row: int) -> Indices:
        return np.asarray(self.states[row][self.states[row] >= 0], np.intp)

    @cached_property
    def allowed(self) -> Mask:
        allowed = np.zeros(self.moves.shape, np.bool_)
        for state in range(-1, self.n_states):
            allowed[state, successors(state, self.n_states)] = True
        return allowed

    def weights(self, pseudocount: float, *, to_shares: bool = False) -> tuple[Floats, Floats]:
        """The moves and the emissions with their pseudocounts. `to_shares` first divides each row by its sum."""
        moves, emissions = (shares(table) if to_shares else table for table in (self.moves, self.emissions))
        return moves + pseudocount * self.allowed, emissions + pseudocount


def shares(weights: Floats) -> Floats:
    """A row of zeros stays so."""
    totals = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(totals > 0, totals, 1))


def aligned(paths: Indices, bounds: Indices, letters: Array, length: int) -> Array:
    """Joined paths and their joined letters, as rows of character codes with a column for each M and each insert.

    Inserts are in lower case and padded with dots, and a delete is a dash.
    """
    n_rows = len(bounds) - 1
    column_of, kind_of = np.divmod(np.arange(3 * length + 1) + 2, 3)
    kinds = kind_of.astype(np.uint8).take(paths)
    inserted = np.flatnonzero(kinds == INSERT)
    columns = column_of[paths[inserted]]
    runs = bounds.searchsorted(inserted, "right") * (length + 1) + columns
    within = np.arange(len(runs)) - runs.searchsorted(runs)
    widths = np.zeros(length + 1, np.intp)
    np.maximum.at(widths, columns, within + 1)
    table = np.full((n_rows, length + int(widths.sum())), ord("."), np.uint8)
    places = (np.arange(length + 1) + widths.cumsum() - widths - 1)[column_of].take(paths)
    places += (np.arange(n_rows) * table.shape[1]).repeat(np.diff(bounds))
    places[inserted] += within + 1
    characters = np.full(len(paths), ord("-"), np.uint8)
    characters[kinds != DELETE] = letters
    characters[inserted] |= 0x20
    table.ravel()[places] = characters
    return table
