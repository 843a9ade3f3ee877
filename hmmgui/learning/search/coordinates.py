"""Models as points, in coordinates where a straight line or a distance makes statistical sense.

Probabilities and rates go by their square roots, so any point maps back to valid ones. Means and standard deviations
are in units of the data's spread, so the unit of measurement changes nothing.
"""

import numpy as np

from hmmgui.core import HMM, Categorical, Emission, Gaussian, Sequences
from hmmgui.core.arrays import Floats, Mask

_TINY = 1e-30  # EM can never leave an exact zero.


def observed(model: HMM, data: Sequences) -> Mask:
    """Which steps are not missing."""
    present: Mask = data.values >= 0 if isinstance(model.emitter, Categorical) else ~np.isnan(data.values)
    return present


def emission_coordinates(emission: Emission, data: Sequences) -> Floats:
    """One row a state."""
    if isinstance(emission, Gaussian):
        scaled: Floats = np.column_stack([emission.means, np.sqrt(emission.variances)]) / _spread(emission, data)
        return scaled
    roots: Floats = np.sqrt(emission.table)
    return roots


def emission_at(points: Floats, like: Emission, data: Sequences) -> Emission:
    if isinstance(like, Gaussian):
        means, deviations = points.T * _spread(like, data)
        return Gaussian(means, np.maximum(deviations**2, data.fit_floor(like)))
    return like.from_table(normalised(points**2) if isinstance(like, Categorical) else points**2 + _TINY)


def model_coordinates(model: HMM, data: Sequences) -> Floats:
    """One row a state: its start, its transitions and its emission. For hidden models with no end state."""
    return np.column_stack([np.sqrt(model.start), np.sqrt(model.transition), emission_coordinates(model.emitter, data)])


def model_at(points: Floats, like: HMM, data: Sequences) -> HMM:
    edge = like.n_states + 1
    emission = emission_at(points[:, edge:], like.emitter, data)
    return HMM(normalised(points[:, 0] ** 2), normalised(points[:, 1:edge] ** 2), emission)


def normalised(weights: Floats) -> Floats:
    weights = weights + _TINY
    rows: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return rows


def _spread(emission: Gaussian, data: Sequences) -> float:
    # The floor is a millionth of the squared spread, and the sequences remember it.
    return float(np.sqrt(data.fit_floor(emission))) * 1e3
