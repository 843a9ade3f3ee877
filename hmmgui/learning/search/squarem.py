"""One restart of a search: EM that leaps ahead along its own path.

The leap is SQUAREM (Varadhan and Roland, 2008). One that lands lower is thrown away, so the curve never falls.
"""

from dataclasses import dataclass, replace

import numpy as np

from hmmgui.core import HMM, Counts, Locks, Sequences, baum_welch, expected_counts
from hmmgui.core.arrays import Floats
from hmmgui.core.counts import reestimate
from hmmgui.errors import InputError
from hmmgui.learning.diagnosis import collapsed_states
from hmmgui.learning.search.coordinates import model_at, model_coordinates

_CALM_CYCLES = 3
_NO_LOCKS = Locks()


@dataclass(frozen=True, eq=False)
class Restart:
    model: HMM
    curve: tuple[float, ...]  # The log-likelihood after each pass over the data; the last is the model's.
    occupancy: Floats
    settled: bool = False
    collapsed: int = 0  # How many of its states are spikes.

    @property
    def log_likelihood(self) -> float:
        return self.curve[-1]

    @property
    def merit(self) -> tuple[int, float]:
        """A spike can reach any likelihood, so it counts against a fit before the likelihood counts for it."""
        return -self.collapsed, self.log_likelihood


@dataclass(frozen=True)
class Climber:
    data: Sequences
    pseudocount: float = 0.0
    viterbi: bool = False

    def begin(self, model: HMM, passes: int, tolerance: float) -> Restart:
        return self.climb(Restart(model, (), np.zeros(0)), passes, tolerance)

    def climb(self, restart: Restart, passes: int, tolerance: float) -> Restart:
        """Go on for about so many passes, or until the gains have stayed below the tolerance."""
        # What these two raise is not the likelihood, which therefore cannot judge a leap.
        go = self._walk if self.viterbi or self.pseudocount else self._leap
        model, curve, counts, settled = go(restart.model, passes, tolerance)
        collapsed = int(collapsed_states(model, self.data, counts.occupancy).sum())
        curve = [*restart.curve[:-1], *curve]
        return replace(
            restart, model=model, curve=tuple(curve), occupancy=counts.occupancy, settled=settled, collapsed=collapsed
        )

    def _walk(self, model: HMM, passes: int, tolerance: float) -> tuple[HMM, list[float], Counts, bool]:
        run = baum_welch(model, self.data, passes, tolerance, pseudocount=self.pseudocount, hard=self.viterbi)
        return run.model, run.log_likelihoods, expected_counts(run.model, self.data), run.stop_reason == "converged"

    def _leap(self, model: HMM, passes: int, tolerance: float) -> tuple[HMM, list[float], Counts, bool]:
        counts = expected_counts(model, self.data)
        curve, longest, calm, earlier_gain = [counts.log_likelihood], 4.0, 0, np.inf
        while len(curve) <= passes and calm < _CALM_CYCLES:
            height = curve[-1]
            once = self._next(model, counts)
            counts = expected_counts(once, self.data)
            curve.append(counts.log_likelihood)
            twice = self._next(once, counts)
            try:
                landing, stride = self._extrapolated(model, once, twice, longest)
                landing = self._next(landing, expected_counts(landing, self.data))
                counts = expected_counts(landing, self.data)
            except InputError:  # It left the space of models that can explain the data.
                higher = False
            else:
                higher = counts.log_likelihood >= curve[-1]
            curve.append(curve[-1])
            if higher:
                model, longest = landing, max(longest, 4 * stride)
            else:
                model, counts, longest = twice, expected_counts(twice, self.data), max(longest / 8, 2)
            curve.append(counts.log_likelihood)
            # On a plateau the gains are small too, but they grow.
            gain, noise = curve[-1] - height, 1e-12 * abs(height)
            calm = calm + 1 if gain <= noise or gain <= min(tolerance, 1.5 * earlier_gain) else 0
            earlier_gain = gain if higher else earlier_gain
        return model, curve, counts, calm >= _CALM_CYCLES

    def _next(self, model: HMM, counts: Counts) -> HMM:
        return reestimate(model, counts, self.data, 0.0, _NO_LOCKS)

    def _extrapolated(self, model: HMM, once: HMM, twice: HMM, longest: float) -> tuple[HMM, float]:
        origin, first, second = (model_coordinates(each, self.data) for each in (model, once, twice))
        velocity, bend = first - origin, second - 2 * first + origin
        # The start column swings widely on little evidence, so it has no say in the stride.
        speed, turn = float(np.linalg.norm(velocity[:, 1:])), float(np.linalg.norm(bend[:, 1:]))
        stride = min(max(speed / max(turn, 1e-100), 1.0), longest)
        point = origin + 2 * stride * velocity + stride**2 * bend
        point[:, 0] = second[:, 0]
        return model_at(point, model, self.data), stride
