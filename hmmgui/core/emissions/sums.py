"""The weighted sums from which an explanation works out a family's update."""

from collections.abc import Sequence

import numpy as np

from hmmgui.core.arrays import Array, Floats, quiet
from hmmgui.core.emissions.base import Emission
from hmmgui.core.emissions.evidence import as_floats
from hmmgui.core.emissions.working import Sum


@quiet
def terms_of(emission: Emission, summed: Sum, values: Array, state: int) -> Floats:
    """For each step; NaN where it does not count."""
    terms, present = np.full(len(values), np.nan), emission.form.present(values)
    if present.any():
        terms[present] = summed.values(as_floats(values[present]), state)
    return terms


@quiet
def weighted_sums(emission: Emission, sums: Sequence[Sum], values: Array, weights: Floats) -> Floats:
    """One row a state. A symbol's sum is its expected count, and needs no declaring."""
    if emission.form.symbolic:
        emission.accumulate(counts := emission.empty_statistics(), values, weights)
        return counts
    totals = np.zeros((emission.n_states, len(sums)))
    present = emission.form.present(values)
    values, weights = as_floats(values[present]), weights[present]
    for state, column in np.ndindex(totals.shape) if len(values) else ():
        totals[state, column] = np.nansum(weights[:, state] * sums[column].values(values, state))
    return totals
