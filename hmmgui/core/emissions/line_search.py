"""Maximising over a positive parameter that has no sufficient statistics, from one pass over the data.

The pass sums the objective at Chebyshev points of the parameter's logarithm, within a factor of e of its present value.
The polynomial through them is then as good as the objective, and passes through its present value exactly.
"""

import numpy as np

from hmmgui.core.arrays import Floats, quiet

NODES = 9
_POWERS = np.arange(NODES)
_OFFSETS = np.sin(np.pi * (_POWERS - NODES // 2) / (NODES - 1))
_TO_COEFFICIENTS = np.linalg.inv(_OFFSETS[:, None] ** _POWERS).T
_GRID = np.linspace(-1, 1, 33)
_NEWTON_STEPS = 4


def trials(present: Floats) -> Floats:
    """N × NODES: the values at which to sum the objective."""
    return np.outer(present.clip(1e-300, 1e300), np.exp(_OFFSETS))


@quiet
def best_of(present: Floats, objective: Floats, least: float, most: Floats | float) -> Floats:
    """For each state, the value within the bounds whose objective is highest. Beyond them, it moves no further out."""
    gains = objective - objective[:, NODES // 2, None]
    coefficients = gains @ _TO_COEFFICIENTS
    coefficients[:, 0] = 0
    slopes = coefficients[:, 1:] * _POWERS[1:]
    bends = slopes[:, 1:] * _POWERS[1:-1]

    def at(polynomials: Floats, offsets: Floats) -> Floats:
        return np.asarray((polynomials * offsets[:, None] ** _POWERS[: polynomials.shape[1]]).sum(axis=1))

    offsets = _GRID[(coefficients @ (_GRID[:, None] ** _POWERS).T).argmax(axis=1)]
    for _step in range(_NEWTON_STEPS):
        bend = at(bends, offsets)
        offsets = (offsets - np.where(bend < 0, at(slopes, offsets) / bend, 0).clip(-0.1, 0.1)).clip(-1, 1)
    found = (present * np.exp(offsets)).clip(np.minimum(least, present), np.maximum(most, present))
    return np.where(at(coefficients, np.log(found / present)) > 0, found, present)
