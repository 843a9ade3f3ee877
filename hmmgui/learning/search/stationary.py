"""The M-step for a chain that starts in its stationary distribution δ.

The start then depends on the transitions, so their counts alone no longer give the maximum of
Σ starts · ln δ + Σ counts · ln A. It has no closed form, and is found by ascent.
"""

import numpy as np

from hmmgui.core import Counts
from hmmgui.core.arrays import TINY, Floats, Mask, quiet, reestimate_rows
from hmmgui.core.chain import stationary_of

_ASCENTS = 4  # For each M-step. EM needs only a rise, and stands still only at the maximum.
_HALVINGS = 8


def stationary_start(transition: Floats, arrows: Mask) -> Floats:
    """Where the arrows join all states. One whose probability has underflowed still counts, so δ is unique."""
    return stationary_of(transition + TINY * arrows)


@quiet
def stationary_transition(
    transition: Floats, counts: Counts, pseudocount: float, arrows: Mask, locked: Mask | None
) -> Floats:
    starts, moves = counts.start + pseudocount, counts.transition + pseudocount * arrows

    def scored(matrix: Floats) -> tuple[float, Floats, Floats]:
        start = stationary_start(matrix, arrows)
        return np.nansum(starts * np.log(start)) + np.nansum(moves * np.log(matrix)), start, matrix

    best = max(scored(transition), scored(reestimate_rows(transition, moves, 0, locked)), key=lambda each: each[0])
    for _ascent in range(_ASCENTS):
        score, start, matrix = best
        # With Z the fundamental matrix, dδ = δ dA Z. A constant may be added to the slopes of a row.
        pull = np.linalg.lstsq(np.eye(len(start)) - matrix + start, starts / (start + TINY))[0]
        slopes = np.outer(start, pull) - (start * (matrix @ pull))[:, None]
        pushes = matrix * slopes
        shortfall = np.where(matrix > 0, -slopes - 0.5 * moves / matrix, 0).max(axis=1, keepdims=True).clip(0)
        step = reestimate_rows(matrix, moves + pushes + shortfall * matrix, 0, locked) - matrix
        tried = (scored(matrix + step / 2**halving) for halving in range(_HALVINGS))
        best = next((each for each in tried if each[0] >= score), best)
        if best[0] - score < 1e-9:
            break
    return best[2]
