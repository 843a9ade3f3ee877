"""Whether the values are distributed as the model says."""

import math

import numpy as np

from hmmgui.core.inference.predictive import mixture_cdf
from hmmgui.learning.checking.findings import binomial_p, normal_p
from hmmgui.learning.checking.residuals import Residuals

_NOTICEABLE = 0.03  # Long data shows any departure, however slight.
_FAR = 3.0
_MOST_STEPS = 50_000  # For the test of the range.


def shape_p(residuals: Residuals, variable: int) -> float:
    """The chance of residuals as far from normal: in their bulk (Neyman's smooth test), their tails or their range."""
    from scipy.special import ndtr

    scores = residuals.scores(variable)
    seen = np.flatnonzero(~np.isnan(scores))
    if not (count := len(seen)):
        return 1.0
    moments = np.polynomial.legendre.legvander(2 * ndtr(scores[seen]) - 1, 4).mean(axis=0) * np.sqrt([1, 3, 5, 7, 9])
    chances = [normal_p(each * math.sqrt(count)) for each in moments[1:] if abs(each) > _NOTICEABLE]
    far, expected = np.count_nonzero(np.abs(scores) > _FAR), count * normal_p(_FAR)
    circular = residuals.supports[variable].circular  # A circle has neither tails nor a range.
    if far > 1.5 * expected and not circular:
        chances.append(float(binomial_p(np.array(far), np.array(expected), np.array(count))))
    if not circular:  # As when a model expects negative lengths.
        steps = seen[:_MOST_STEPS]
        least = np.full(len(steps), residuals.values(variable)[steps].min())
        support = residuals.supports[variable]
        if least[0] > support.least:
            below = mixture_cdf(residuals.emission, residuals.beliefs[steps], least - support.whole, variable).sum()
            chances += [math.exp(-below)] * bool(below > 0.002 * len(steps))
    return min(6 * min(chances, default=1), 1.0)
