"""Whole models as points, in coordinates where a straight line or a distance makes statistical sense."""

import numpy as np

from hmmgui.core import HMM, Sequences
from hmmgui.core.arrays import Floats, normalised
from hmmgui.core.emissions.coordinates import emission_at, points_of, spreads_of


def model_coordinates(model: HMM, data: Sequences) -> Floats:
    """One row a state: its start, its transitions and its emission. For hidden models with no end state."""
    emission = points_of(model.emitter, spreads_of(data.floors))
    return np.column_stack([np.sqrt(model.start), np.sqrt(model.transition), emission])


def model_at(points: Floats, like: HMM, data: Sequences) -> HMM:
    edge = like.n_states + 1
    emission = emission_at(points[:, edge:], like.emitter.form, spreads_of(data.floors))
    return HMM(normalised(points[:, 0] ** 2), normalised(points[:, 1:edge] ** 2), emission)
