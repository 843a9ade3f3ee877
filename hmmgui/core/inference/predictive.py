"""What a model expects of an observation, given a belief about its state: a mixture of the states' distributions."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from hmmgui.core.arrays import Floats, quiet, shares
from hmmgui.core.emissions import Emission
from hmmgui.core.emissions.parameters import wrapped
from hmmgui.core.inference.forward import log_predictions
from hmmgui.core.kernels.jit import chunks
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences

_DIRECTIONS = 3600


def log_predicted(model: HMM, data: Sequences) -> Floats:
    """T × N: log P(state at t | the sequence's earlier observations), each row on a scale of its own."""
    logs, _scales, forward = log_predictions(model.dynamics, model.emitter, data)
    forward.require_possible()
    logs[:, list(model.silent)] = -np.inf
    return logs[: len(data.values)]


def predicted_states(model: HMM, data: Sequences) -> Floats:
    """The same as probabilities. Where the model can stop, they assume that the sequence goes on to t."""
    rows = log_predicted(model, data)
    for first, last in chunks(0, len(rows), model.n_states):
        rows[first:last] = shares(rows[first:last])
    return rows


@quiet
def mixture_cdf(emission: Emission, beliefs: Floats, values: Floats, variable: int, *, above: bool = False) -> Floats:
    """P(X ≤ value), or P(X > value), for each row of beliefs and its value."""
    found = np.empty(len(values))
    for first, last in chunks(0, len(values), emission.n_states):
        piece, places = values[first:last], slice(None)
        if emission.form.supports[variable].whole:
            piece, places = np.unique(piece, return_inverse=True)  # type: ignore[assignment]
        table = emission.cdf(piece, variable, above=above)[places]
        found[first:last] = np.einsum("tn,tn->t", beliefs[first:last], table)
    return found


def mixture_means(emission: Emission, beliefs: Floats) -> Floats:
    """T × D. An angle has its mean direction; NaN where there is no mean."""
    means = emission.moments()[0]
    found: Floats = beliefs @ np.nan_to_num(means)
    found[(beliefs > 0) @ np.isnan(means)] = np.nan
    for variable, support in enumerate(emission.form.supports):
        if support.circular:
            edges = np.linspace(-math.pi, math.pi, _DIRECTIONS + 1)
            points = np.exp(0.5j * (edges[1:] + edges[:-1])) @ np.diff(emission.cdf(edges, variable), axis=0)
            found[:, variable] = np.angle(beliefs @ points)
    return found


def mixture_quantiles(emission: Emission, beliefs: Floats, levels: Sequence[float]) -> Floats:
    """T × D × levels: the least x with P(X ≤ x) ≥ level; NaN for symbols.

    Angles are counted from the direction opposite their mean, so their quantiles may pass ±π.
    """
    distinct, places = np.unique(beliefs.round(13), axis=0, return_inverse=True)  # Far forecasts are all alike.
    rows, wanted = distinct.repeat(len(levels), axis=0), np.tile(levels, len(distinct))
    found = np.full((emission.form.width, len(rows)), np.nan)
    for variable, support in enumerate(emission.form.supports):
        if not support.symbolic:
            found[variable] = variable_quantiles(emission, rows, wanted, variable)
    by_row: Floats = found.reshape(len(found), len(distinct), len(levels)).swapaxes(0, 1)[places.ravel()]
    return by_row


def variable_quantiles(emission: Emission, beliefs: Floats, levels: Floats, variable: int) -> Floats:
    """One for each row of beliefs and its level."""
    support = emission.form.supports[variable]

    def cdf(values: Floats) -> Floats:
        return mixture_cdf(emission, beliefs, values, variable)

    if support.circular:
        cuts = mixture_means(emission, beliefs)[:, variable] - math.pi
        before = cdf(wrapped(cuts)) - (cuts <= -math.pi)
        return _least(
            lambda x: cdf(wrapped(x)) + (x > math.pi) - (x <= -math.pi) - before >= levels, cuts, cuts + math.tau
        )
    bounds = (np.full(len(levels), float(bound)) for bound in (support.least, support.most))
    found = _least(lambda x: cdf(x) >= levels, *bounds)
    rounding = 1e-14 * emission.location_scale()[1][:, variable].min() * (support.least < 0)
    return np.where(np.abs(found) < rounding, 0.0, found)


def _least(reached: Callable[[Floats], np.ndarray], lows: Floats, highs: Floats) -> Floats:
    """Bisection over the floats in their order, which needs no scale and lands exactly on a count."""

    def floats(ranks: np.ndarray) -> Floats:
        values: Floats = np.copysign(np.abs(ranks).view(np.float64), ranks)
        return values

    low, high = (np.abs(each).view(np.int64) * np.where(each < 0, -1, 1) for each in (lows, highs))
    while (low < high).any():
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        enough = reached(floats(middle)) | (low == high)
        low, high = np.where(enough, low, middle + 1), np.where(enough, middle, high)
    return floats(high)
