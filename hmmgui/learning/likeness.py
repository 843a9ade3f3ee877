"""An order of paths in which neighbours are alike."""

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices

_COLUMNS = 96
_DIMENSIONS = 48
_MOST_CLUSTERS = 1000


def likeness_order(paths: Array) -> Indices:
    """Of rows of small codes. Two rows differ by the number of columns in which they do.

    Each row becomes a point by a random projection, which keeps those distances roughly. The points are sorted along
    their principal axis and divided at the mean, and so on within each part.
    """
    paths = paths[:, :: -(-paths.shape[1] // _COLUMNS)]
    distinct, inverse = np.unique(paths, axis=0, return_inverse=True)
    random, points = np.random.default_rng(0), np.zeros((len(distinct), _DIMENSIONS))
    for column in distinct.T:
        points += random.standard_normal((int(paths.max()) + 1, _DIMENSIONS))[column]
    order = np.arange(len(points))
    _sort(points, order, 0, len(order), max(3, len(order) // _MOST_CLUSTERS))
    return np.argsort(np.argsort(order)[inverse.ravel()], kind="stable")


def _sort(points: Floats, order: Indices, start: int, end: int, smallest: int) -> None:
    part = points[order[start:end]]
    part -= part.mean(axis=0)
    axis = np.linalg.eigh(part.T @ part)[1][:, -1]
    # The part runs from its neighbour before towards its neighbour after.
    onward = points[order[min(end, len(order) - 1)]] - points[order[max(start - 1, 0)]]
    along = part @ (axis if axis @ onward >= 0 else -axis)
    order[start:end] = order[start:end][np.argsort(along, kind="stable")]
    if (size := end - start) > smallest:
        middle = start + int(np.clip(np.count_nonzero(along < 0), 1 + size // 16, size - 1 - size // 16))
        for first, last in ((start, middle), (middle, end)):
            if last - first > 1:
                _sort(points, order, first, last, smallest)
