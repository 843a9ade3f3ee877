"""The arithmetic of several jointly normal variables, over many steps. Values are T × D."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.emissions.base import NO_WEIGHT
from hmmgui.core.emissions.evidence import Densities
from hmmgui.core.emissions.moments import totals
from hmmgui.core.kernels.jit import Kernel, helper
from hmmgui.core.kernels.rows import LANES, Padded, add_products, padded, rowwise, scale
from hmmgui.core.kernels.tables import TableArrays, normal_logs, tabulated, weigh_gaps
from hmmgui.progress import check_cancelled

LOG_ROOT_TAU = math.log(math.tau) / 2
_STEPS_AT_ONCE = 48
_FACTORISED_CELLS = 1 << 28  # Between chances to cancel.


_log_density = tabulated(normal_logs)


@Kernel
def _log_densities(arrays: TableArrays) -> bool:
    return bool(_log_density(*arrays))


def normal_densities(means: Floats, covariances: Floats, white: Floats, log_determinants: Floats) -> Densities:
    """`white` has the matrices that whiten each state's values."""
    peaks, rows = log_determinants - means.shape[1] * LOG_ROOT_TAU, np.tril(white).reshape(len(means), -1)
    parameters = np.column_stack([peaks, means, rows * math.sqrt(0.5)])
    return Densities(_log_densities, np.ascontiguousarray(parameters), partial(_with_gaps, means, covariances))


def _with_gaps(means: Floats, covariances: Floats, values: Floats) -> Floats:
    gaps, logs = Gaps(values), np.empty((len(values), len(means)))
    for state in range(len(means)):
        logs[gaps.steps, state] = gaps.filled_in(means[state], covariances[state])[0]
    return logs


@Kernel
def _sum_products(products: Floats, values: Floats, weights: Floats, centres: Floats, room: Floats) -> None:
    """Only the upper triangles are whole."""
    width = values.shape[1]
    for first in range(0, len(values), _STEPS_AT_ONCE):
        x = values[first : first + _STEPS_AT_ONCE]
        gaps, weighted = room[: len(x), :width], room[_STEPS_AT_ONCE : _STEPS_AT_ONCE + len(x), :width]
        for j in range(len(centres)):
            weigh_gaps(gaps, weighted, x, centres[j], weights[first : first + len(x), j : j + 1])
            for column in range(0, width, LANES):
                last = column + LANES if column + LANES < width else width
                add_products(
                    products[j * width : j * width + last, column:last], gaps[:, :last], weighted[:, column:last]
                )


class Moments(NamedTuple):
    """For each state: the weight, the weighted mean, and the weighted products about that mean."""

    weight: Floats
    means: Floats
    products: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> "Moments":
        n, width, sums = weights.shape[1], values.shape[1], totals(values, weights)
        means = np.ascontiguousarray((sums[1::2] / np.maximum(sums[0], NO_WEIGHT)).T)
        products, room = padded(n * width, width), padded(2 * _STEPS_AT_ONCE, width)
        kernel = _sum_products.for_job(n * (1e-5 + values.size * 3e-8))
        kernel(products, values, np.ascontiguousarray(weights), means, room)
        upper = products[:, :width].reshape(n, width, width)
        return cls(sums[0], means, np.where(np.tri(width, dtype=np.bool_), upper.mT, upper))

    def join(self, more: "Moments") -> None:
        """By Chan's rule, in place."""
        weight, means, products = self
        total = np.maximum(weight + more.weight, NO_WEIGHT)
        share, apart = (more.weight / total)[:, None], more.means - means
        products += more.products + (weight[:, None] * share * apart)[:, None] * apart[:, :, None]
        means[:] = np.where(share > 0.5, more.means - apart * (weight / total)[:, None], means + apart * share)
        weight += more.weight


@rowwise
def _subtract_multiple(out: Padded, row: Padded, factor: float) -> None:
    out[:] = out - row * factor


@helper
def _factorise(step: Floats, correlations: Floats, order: Indices, factor: Floats) -> int:
    """Cholesky's elimination of the variables that the step has, which `order` lists first. Returns their number.

    The upper triangle of `factor` then holds the factor's rows, and below them the covariance that is left.
    """
    width, seen, unseen = len(step), 0, len(step)
    for d in range(width):
        if math.isnan(step[d]):
            unseen -= 1
            order[unseen] = d
        else:
            order[seen] = d
            seen += 1
    for i in range(width):
        for k in range(i - i % LANES, width):
            factor[i, k] = correlations[order[i], order[k]]
    for k in range(seen):
        scale(factor[k, k - k % LANES : width], 1 / math.sqrt(factor[k, k]))
        for i in range(k + 1, width):
            first = i - i % LANES
            _subtract_multiple(factor[i, first:width], factor[k, first:width], factor[k, i])
    return seen


@Kernel
def _fill_in(
    values: Floats,
    changes: Indices,
    weights: Floats,
    state: tuple[Floats, Floats, Floats],
    room: tuple[Indices, Floats],
    results: tuple[Floats, Floats, Floats],
) -> None:
    """For one state, over steps that lack the same variables from each of `changes` to the next."""
    (means, scales, correlations), (order, factor), (logs, filled, left) = state, room, results
    width = len(means)
    gaps = factor[width]
    for run in range(len(changes) - 1):
        seen = _factorise(values[changes[run]], correlations, order, factor)
        peak = weight = 0.0
        for k in range(seen):
            peak -= math.log(factor[k, k] * scales[order[k]]) + LOG_ROOT_TAU
        for t in range(changes[run], changes[run + 1]):
            for k in range(width):
                filled[t, order[k]] = values[t, order[k]]
                gaps[k] = (values[t, order[k]] - means[order[k]]) / scales[order[k]] if k < seen else 0.0
            logs[t] = peak
            for k in range(seen):
                z, first = gaps[k] * (1 / factor[k, k]), k - k % LANES
                logs[t] -= z * z / 2
                _subtract_multiple(gaps[first:width], factor[k, first:width], z)
            for k in range(seen, width):
                filled[t, order[k]] = means[order[k]] - gaps[k] * scales[order[k]]
            weight += weights[t]
        for i in range(seen, width):
            for k in range(seen, width):
                entry = factor[i, k] if i < k else factor[k, i]
                left[order[i], order[k]] += weight * entry * scales[order[i]] * scales[order[k]]


class Gaps:
    """The steps that lack a variable, sorted so that those which lack the same ones are together."""

    def __init__(self, values: Floats) -> None:
        missing = np.isnan(values)
        steps = np.flatnonzero(missing.any(axis=1))
        keys = np.packbits(missing[steps], axis=1)
        order = np.lexsort(keys.T)
        self.steps = steps[order]
        self.values = np.ascontiguousarray(values[self.steps])
        changes = np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1
        self.changes = np.concatenate([[0], changes, [len(steps)] * bool(len(steps))]).astype(np.intp)

    def filled_in(
        self, means: Floats, covariance: Floats, weights: Floats | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """For one state: the log density of what is seen, the steps with the expectations of what is not, and the
        weighted sum of the covariances that are left of those.
        """
        (length, width), scales = self.values.shape, np.sqrt(covariance.diagonal())
        results = np.empty(length), np.empty((length, width)), np.zeros((width, width))
        state = means.copy(), scales, covariance / np.outer(scales, scales)
        room = np.empty(width, np.intp), padded(width + 1, width)
        weights = np.zeros(length) if weights is None else np.array(weights)
        kernel = _fill_in.for_job((len(self.changes) * width / 2 + length) * width * 4e-6)
        size = max(_FACTORISED_CELLS // width**3, 1)
        for first in range(0, len(self.changes) - 1, size):
            check_cancelled()
            kernel(self.values, self.changes[first : first + size + 1], weights, state, room, results)
        np.fmax(results[0], -np.inf, out=results[0])  # An overflow may have left inf − inf.
        return results
