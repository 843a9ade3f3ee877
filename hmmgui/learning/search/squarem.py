"""EM sped up by extrapolation: SQUAREM (Varadhan and Roland, 2008).

An extrapolation that lowers the likelihood is discarded, so the curve never falls.
"""

import numpy as np

from hmmgui.core import HMM, Counts, Sequences, Training, expected_counts
from hmmgui.core.arrays import Floats, normalised
from hmmgui.core.baum_welch import Convergence
from hmmgui.core.emissions.coordinates import emission_at, points_of, spreads_of
from hmmgui.errors import InputError
from hmmgui.learning.search.structure import Structure

_PATIENCE = 3  # Cycles, of three passes each.


def squarem(
    structure: Structure, model: HMM, data: Sequences, passes: int, tolerance: float
) -> tuple[Training, Floats]:
    """The run, and its last model's occupancy."""

    def maximised(model: HMM, counts: Counts) -> HMM:
        return structure.reestimate(model, counts, data, 0.0)

    counts, convergence = expected_counts(model, data), Convergence(tolerance, _PATIENCE)
    curve, longest = [counts.log_likelihood], 4.0
    while len(curve) <= passes:
        before, once = curve[-1], maximised(model, counts)
        counts = expected_counts(once, data)
        curve += [counts.log_likelihood] * 2
        twice = maximised(once, counts)
        try:
            model, length = _extrapolated(structure, (model, once, twice), spreads_of(data.floors), longest)
            model = maximised(model, expected_counts(model, data))
            counts = expected_counts(model, data)
            accepted = counts.log_likelihood >= curve[-1]
        except InputError:  # The extrapolated model is invalid, or cannot explain the data.
            accepted = False
        if accepted:
            longest = max(longest, 4 * length)
        else:
            model, counts, longest = twice, expected_counts(twice, data), max(longest / 8, 2)
        curve.append(counts.log_likelihood)
        if convergence.reached(before, curve[-1]):
            return Training(model, curve, "converged"), counts.occupancy
    return Training(model, curve, "iterations"), counts.occupancy


def _extrapolated(structure: Structure, models: tuple[HMM, ...], spreads: Floats, longest: float) -> tuple[HMM, float]:
    """From three successive models; and the step's length. The start varies widely on little evidence, so it stays."""
    origin, first, second = (np.hstack([np.sqrt(m.topology.moves), points_of(m.emitter, spreads)]) for m in models)
    velocity, bend = first - origin, second - 2 * first + origin
    length = min(max(float(np.linalg.norm(velocity)) / max(float(np.linalg.norm(bend)), 1e-100), 1.0), longest)
    last = models[-1].topology
    roots, points = np.hsplit(origin + 2 * length * velocity + length**2 * bend, [last.n_targets])
    topology = last._replace(start=normalised(last.start), moves=normalised(roots**2))
    return structure.imposed(topology, emission_at(points, structure.form, spreads)), length
