"""Covariance matrices: their factors, their floor, and the likeliest that keeps some entries. Arrays are N × D × D."""

import math

import numpy as np

from hmmgui.core.arrays import Array, Floats, Mask
from hmmgui.core.emissions.parameters import REAL, Constraint
from hmmgui.core.emissions.support import FLOOR_SHARE

_LEAST_PIVOT = 1e-7  # Of a correlation matrix. Its square is near the rounding of the entries.
_CONDITION = 1e-10  # The floor as a share of each variance, which keeps a matrix clear of that.
_SCORING_STEPS = 25
_HALVINGS = 40


def variances_of(matrices: Array) -> Floats:
    return matrices.diagonal(axis1=-2, axis2=-1)


def _outer(vectors: Floats) -> Floats:
    return vectors[..., :, None] * vectors[..., None, :]


def is_covariance(matrices: Floats) -> bool:
    """Whether they are all positive definite, in any units."""
    if not (variances_of(matrices) > 0).all():
        return False
    try:
        factors = np.linalg.cholesky(matrices / _outer(np.sqrt(variances_of(matrices))))
    except np.linalg.LinAlgError:
        return False
    return bool((variances_of(factors) > _LEAST_PIVOT).all())


def whitening(matrices: Floats) -> tuple[Floats, Floats]:
    """The W for which W (x − μ) is standard normal, and its log determinant."""
    scales = np.sqrt(variances_of(matrices))
    factors = np.linalg.cholesky(matrices / _outer(scales))
    return np.linalg.inv(factors) / scales[..., None, :], -np.log(variances_of(factors) * scales).sum(axis=-1)


def score(matrices: Floats, scatter: Floats) -> Floats:
    """The mean log density, up to a constant, of data with this scatter about the mean."""
    white, logs = whitening(matrices)
    return np.asarray(logs - (white @ scatter * white).sum(axis=(-2, -1)) / 2)


def over_floor(matrices: Floats, floors: Floats) -> tuple[Floats, Floats, Floats]:
    """The variance along each principal axis as a multiple of the floor, least first; the axes; the floor's root."""
    units = np.sqrt(np.maximum(floors, _CONDITION * variances_of(matrices)))
    multiples, axes = np.linalg.eigh(matrices / _outer(units))
    return multiples, axes, units


def floored(matrices: Floats, floors: Floats) -> Floats:
    """Each lifted to the floor along the axes where it lies below, which is the likeliest matrix that does not."""
    if is_covariance(
        matrices - np.maximum(floors, _CONDITION * variances_of(matrices))[..., None] * np.eye(len(floors))
    ):
        return matrices.copy()  # Much quicker than finding the axes.
    multiples, axes, units = over_floor(matrices, floors)
    lift = axes * np.maximum(1 - multiples, 0)[..., None, :] @ axes.mT
    return matrices + (lift + lift.mT) / 2 * _outer(units)


def likeliest_with(matrix: Floats, locked: Mask, scatter: Floats, floors: Floats) -> Floats:
    """One matrix, with its locked entries kept: Fisher's scoring, each step halved until it gains."""
    from scipy.sparse.linalg import LinearOperator, cg

    least = min(over_floor(matrix, floors)[0][0], 1)

    def direction(matrix: Floats) -> Floats:
        units = _outer(np.sqrt(variances_of(matrix)))
        precision = np.linalg.inv(matrix / units)

        def information(change: Floats) -> Floats:
            return np.where(locked, 0, precision @ change.reshape(matrix.shape) @ precision).ravel()

        operator = LinearOperator((matrix.size,) * 2, information, dtype=float)
        change = cg(operator, information((scatter - matrix) / units), maxiter=200)[0].reshape(matrix.shape)
        return np.asarray((change + change.T) / 2 * units)

    for _step in range(_SCORING_STEPS):
        change, now = direction(matrix), score(matrix, scatter)
        for trial in (matrix + change * 0.5**halving for halving in range(_HALVINGS)):
            if is_covariance(trial) and over_floor(trial, floors)[0][0] >= least and score(trial, scatter) >= now:
                break
        else:
            break
        matrix = trial
        if score(matrix, scatter) < now + 1e-13:
            break
    return matrix


def _to_point(entries: Floats, spreads: Floats) -> Floats:
    """The upper Cholesky factor, in the data's spreads."""
    rows, columns = np.triu_indices(len(spreads))
    matrices = np.empty((len(entries), len(spreads), len(spreads)))
    matrices[:, rows, columns] = matrices[:, columns, rows] = entries
    return np.linalg.cholesky(matrices)[:, columns, rows] / spreads[columns]


def _from_point(points: Floats, spreads: Floats) -> Floats:
    rows, columns = np.triu_indices(len(spreads))
    factors = np.zeros((len(points), len(spreads), len(spreads)))
    factors[:, rows, columns] = points * spreads[columns]
    matrices = factors.mT @ factors
    return (floored(matrices, FLOOR_SHARE * spreads**2) if np.isfinite(matrices).all() else matrices)[:, rows, columns]


def _reach(points: Floats, widths: Floats) -> Floats:
    rows, columns = np.triu_indices(widths.shape[1])
    return np.asarray(0.5 * points[:, rows == columns][:, columns] / np.sqrt(columns + 1))


COVARIANCE = Constraint(-math.inf, math.inf, REAL.refusal, _to_point, _from_point, _reach)
