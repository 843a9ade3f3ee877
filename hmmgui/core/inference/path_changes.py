"""The values of one parameter at which the best path changes.

No grid can promise to find them all: a path may be best on a sliver between two of its points. But every path's log
probability is linear in the logs of the model's numbers, so the models under which one path is best form a convex set.
As the parameter moves a little, those logs trace a short arc. If the path is best at both ends of the arc, and at a
point far enough beyond its bulge that the three enclose it, then it is best all along the arc.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, log, quiet
from hmmgui.core.emissions import of_symbols
from hmmgui.core.errors import ImpossibleSequence
from hmmgui.core.inference.factors import factor_pairs
from hmmgui.core.inference.viterbi import viterbi
from hmmgui.core.model import HMM

_TIE = 1e-8  # A lead, in logs, that is no more than the rounding of the rebalanced row.
_CLEAR = 10 * _TIE
_POINT = 1e-7  # Positions this close count as one.
_MOST_ITERATIONS = 100


class Change(NamedTuple):
    position: float
    path: Indices  # The best from here on, in the direction of the sweep.


class Sweep:
    """`model_at` takes a position on a scale where an arc between neighbouring knots is close to a parabola."""

    def __init__(self, model_at: Callable[[float], HMM], observations: Array) -> None:
        self._model_at, self._observations = lru_cache(4)(model_at), observations
        self.best_at = lru_cache(4)(lambda position: viterbi(self._model_at(position), observations).path)

    def changes(self, knots: Sequence[float], path: Indices) -> Iterator[Change]:
        """From the first knot, where `path` is best, to the last. Several at one position count as one change."""
        held: Change | None = None
        for change in self._crossings(knots, path):
            if held and abs(change.position - held.position) > _POINT:
                yield held
            held = change
        if held:
            yield held

    def _crossings(self, knots: Sequence[float], path: Indices) -> Iterator[Change]:
        here, ahead = knots[0], list(knots[:0:-1])
        while ahead:
            rival = self.best_at(ahead[-1])
            overtaken = self._lead_at(ahead[-1], rival, path) > _CLEAR
            there = self._crossing(rival, path, here, ahead[-1]) if overtaken else ahead[-1]
            apart = abs(there - here) > _POINT
            if overtaken and apart and there != ahead[-1] and self._lead_at(there, self.best_at(there), path) > _CLEAR:
                ahead.append(there)
            elif apart and not self._stays_best(path, here, there):
                ahead.append((here + there) / 2)
            elif overtaken:
                here, path = there, rival
                yield Change(here, path)
            else:
                here = ahead.pop()

    def _lead_at(self, position: float, rival: Indices, path: Indices) -> float:
        return _lead(self._model_at(position), self._observations, rival, path)

    def _crossing(self, rival: Indices, path: Indices, behind: float, ahead: float) -> float:
        """Where the rival takes the lead, by the Illinois form of false position."""
        low, high = (self._lead_at(position, rival, path) - _TIE for position in (behind, ahead))
        position, last_side = behind, 0
        for _iteration in range(_MOST_ITERATIONS if low < 0 else 0):
            position = (behind * high - ahead * low) / (high - low)
            lead = self._lead_at(position, rival, path) - _TIE
            if abs(lead) < _TIE / 2:
                break
            if lead > 0:
                ahead, high, low, last_side = position, lead, low / 2 if last_side > 0 else low, 1
            else:
                behind, low, high, last_side = position, lead, high / 2 if last_side < 0 else high, -1
        return position

    def _stays_best(self, path: Indices, here: float, there: float) -> bool:
        arc = [self._model_at(position) for position in (here, (here + there) / 2, there)]
        model, observations = self._beyond(arc)
        try:
            return not _lead(model, observations, viterbi(model, observations).path, path) > 10 * _CLEAR
        except ImpossibleSequence:  # Densities too far apart for a table of probabilities to hold.
            return not self._lead_at((here + there) / 2, self.best_at((here + there) / 2), path) > _CLEAR

    def _beyond(self, arc: Sequence[HMM]) -> tuple[HMM, Array]:
        """The model three times as far from the chord as the middle of the arc, and the observations for it."""
        start = _extrapolated([model.dynamics.log_start[None] for model in arc])[0]
        moves, arrows = np.zeros(arc[1].topology.moves.shape), np.flatnonzero(arc[1].topology.arrows)
        logs = [log(model.topology.moves.take(arrows))[None] for model in arc]
        moves.put(arrows, _extrapolated(logs, scaled=not arc[0].silent))
        emission, observations = arc[0].emission, self._observations
        if emission != arc[2].emission:  # No family has such likelihoods, so each distinct value becomes a symbol.
            values, observations = self._distinct
            emission = of_symbols(_extrapolated([model.log_emissions(values).T for model in arc], by_column=True))
        return arc[0]._reestimated(start, moves, emission), observations

    @cached_property
    def _distinct(self) -> tuple[Array, Array]:
        if self._observations.ndim > 1:
            return self._observations, np.arange(len(self._observations))
        return np.unique(self._observations, return_inverse=True)


@quiet
def _extrapolated(logs: Sequence[Floats], *, by_column: bool = False, scaled: bool = True) -> Floats:
    """Scaled so that no row sums to more than a half. No path gains by that, if all take as many factors."""
    beyond = np.nan_to_num(3 * logs[1] - logs[0] - logs[2], nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
    if scaled:
        beyond -= beyond.max(axis=0 if by_column else None) + np.log(2 * beyond.shape[1])
    table: Floats = np.exp(beyond)
    return table


@quiet
def _lead(model: HMM, observations: Array, rival: Indices, path: Indices) -> float:
    """log P(rival) − log P(path)."""
    ahead, behind = np.hstack(factor_pairs(model, observations, rival, path))
    return float((ahead - behind).sum())
