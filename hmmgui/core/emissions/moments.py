"""Weighted sums, means and squares of T × D values, for every state and variable. A missing value is left out."""

from typing import Any

import numpy as np

from hmmgui.core.arrays import Array, Floats
from hmmgui.core.emissions.evidence import as_columns
from hmmgui.core.kernels.jit import Kernel, helper, table_seconds
from hmmgui.core.kernels.rows import padded
from hmmgui.core.kernels.tables import summed_over_steps


@summed_over_steps
def _add_totals(x: Any, weights: Any, _centres: Any) -> Any:
    return np.where(np.isnan(x), 0.0, weights), weights * np.where(np.isnan(x), 0.0, x)


@summed_over_steps
def _add_squares(x: Any, weights: Any, centres: Any) -> Any:
    gaps = np.where(np.isnan(x), 0.0, x - centres)
    return weights * gaps, weights * gaps * gaps


@Kernel
def _totals(sums: Floats, values: Floats, weights: Floats) -> None:
    _add_totals(sums, values, weights, sums)


def totals(values: Array, weights: Floats) -> Floats:
    """2 D × N: for each variable the weight, and the weighted sum."""
    columns, n = as_columns(values), weights.shape[1]
    sums = padded(2 * columns.shape[1], n)
    _totals.for_job(table_seconds(columns, n), n)(sums, columns, np.ascontiguousarray(weights))
    return sums[:, :n]


@helper
def _join(moments: Floats, weight: float, mean: float, squares: float) -> None:
    """Chan's rule, on a weight, a mean and the squares about it."""
    if weight > 0:
        earlier, gap = moments[0], mean - moments[1]
        share = weight / (earlier + weight)
        moments[0] += weight
        moments[1] = mean - gap * (earlier / (earlier + weight)) if share > 0.5 else moments[1] + gap * share
        moments[2] += squares + earlier * share * gap * gap


@Kernel
def _add_moments(statistics: Floats, values: Floats, weights: Floats, room: Floats) -> None:
    width = values.shape[1]
    sums, centres, about = room[: 2 * width], room[2 * width : 3 * width], room[3 * width :]
    _add_totals(sums, values, weights, centres)
    for d in range(width):
        for j in range(len(statistics)):
            centres[d, j] = sums[2 * d + 1, j] / sums[2 * d, j] if sums[2 * d, j] > 0 else 0.0
    _add_squares(about, values, weights, centres)
    for d in range(width):
        for j in range(len(statistics)):
            weight, residue = sums[2 * d, j], about[2 * d, j]
            squares = about[2 * d + 1, j] - residue * (residue / weight)
            _join(statistics[j, 3 * d : 3 * d + 3], weight, centres[d, j] + residue / weight, squares)


def add_moments(statistics: Floats, values: Array, weights: Floats) -> None:
    """Three columns a variable: weight, mean, and squares about that mean. It takes two passes, to keep the digits."""
    columns, n = as_columns(values), len(statistics)
    kernel = _add_moments.for_job(3 * table_seconds(columns, n) + statistics.size * 2e-6, n)
    kernel(statistics, columns, np.ascontiguousarray(weights), padded(5 * columns.shape[1], n))


@Kernel
def _merge(moments: Floats, more: Floats) -> None:
    for k in range(len(moments)):
        _join(moments[k], more[k, 0], more[k, 1], more[k, 2])


def merge_moments(statistics: Floats, more: Floats) -> None:
    moments = np.array(statistics).reshape(-1, 3)
    _merge.for_job(more.size * 1e-6)(moments, np.array(more).reshape(-1, 3))
    statistics[:] = moments.reshape(statistics.shape)
