"""Emissions as points, in the coordinates that their parameters declare. Each array has a row a state."""

import numpy as np

from hmmgui.core.arrays import Floats, quiet
from hmmgui.core.emissions.base import Emission, Form
from hmmgui.core.emissions.support import FLOOR_SHARE


def spreads_of(floors: Floats) -> Floats:
    """The data's spread in each variable, from which its floor was taken; 1 for whole numbers."""
    return np.where(floors > 0, np.sqrt(floors / FLOOR_SHARE), 1.0)


def points_of(emission: Emission, spreads: Floats) -> Floats:
    points = emission.table.copy()
    for block in emission.form.blocks:
        points[:, block.slice] = block.parameter.constraint.to_point(points[:, block.slice], spreads[block.variables])
    return points


def emission_at(points: Floats, form: Form, spreads: Floats) -> Emission:
    table = np.empty_like(points)
    for block in form.blocks:
        table[:, block.slice] = block.parameter.constraint.from_point(points[:, block.slice], spreads[block.variables])
    return form.emission(table)


def reach_of(emission: Emission, spreads: Floats) -> Floats:
    """How far each coordinate must move to make a state clearly another."""
    reach, widths = points_of(emission, spreads), emission.location_scale()[1] / spreads
    for block in emission.form.blocks:
        reach[:, block.slice] = block.parameter.constraint.reach(reach[:, block.slice], widths[:, block.variables])
    return reach


@quiet
def distances(before: Emission, after: Emission) -> Floats:
    """How far each parameter has moved: a probability in itself, any other as a share of its reach."""
    units = np.ones(before.form.width)
    moved: Floats = np.abs(points_of(after, units) - points_of(before, units)) / reach_of(before, units)
    for block in before.form.blocks:
        if block.parameter.is_probability:
            moved[:, block.slice] = np.abs(after.table[:, block.slice] - before.table[:, block.slice])
    return moved


@quiet
def movement(before: Emission, after: Emission) -> float:
    """The greatest change in a parameter. One that may vanish goes by its growth, since a tiny one can multiply."""
    vanishing = [block.parameter.constraint.may_vanish for block in before.form.blocks]
    moved = np.empty(before.table.shape) if all(vanishing) else distances(before, after)
    for block, by_growth in zip(before.form.blocks, vanishing, strict=True):
        if by_growth:
            moved[:, block.slice] = after.table[:, block.slice] / before.table[:, block.slice] - 1
    return float(np.fmax.reduce(moved, axis=None, initial=0))
