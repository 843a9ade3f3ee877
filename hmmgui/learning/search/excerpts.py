"""Parts of long data that stand for the whole."""

from itertools import compress

import numpy as np

from hmmgui.core import Sequences, prepare
from hmmgui.core.arrays import Indices
from hmmgui.learning.search.structure import Structure

_MOST_STEPS = 250_000  # Of longer data, the restarts see an excerpt.
_PIECES = 100


def excerpt(structure: Structure, data: Sequences, most: int | None = None, pieces: int = _PIECES) -> Sequences:
    """Pieces of data that is too long to try many restarts on, spread evenly over the steps that are not missing."""
    length, most = len(data.values), most or _MOST_STEPS
    if length <= most:
        return data
    present = structure.form.present(data.values)
    if not present.any():
        return data
    if structure.ordered:  # A piece might begin or end where the model cannot.
        stride, observed = -(-length // most), np.logical_or.reduceat(present, data.bounds[:-1])
        kept = list(compress(data, observed))[::stride]
        return data if len(kept) < pieces else prepare(structure.like, kept)
    size = most // pieces
    present = np.append(present[: length - size], present[length - size :].any())
    firsts = np.flatnonzero(present)[evenly_spread(int(present.sum()), pieces, pieces)]
    steps = np.unique(firsts[:, None] + np.arange(size))
    begins = np.isin(steps, data.bounds) | (np.diff(steps, prepend=-2) != 1)
    return Sequences(structure.like.emitter, data.values[steps], np.append(np.flatnonzero(begins), len(steps)))


def evenly_spread(length: int, most: int, pieces: int) -> Indices:
    """At most so many of the steps, in pieces of equal length."""
    if length <= most:
        return np.arange(length)
    size = most // pieces
    return (np.linspace(0, length - size, pieces).astype(np.intp)[:, None] + np.arange(size)).ravel()
