"""The particle filter, as courses work it by hand: move, weigh, resample."""

import math

import numpy as np

from hmmgui import limits
from hmmgui.core.arrays import Array, Floats, Indices, log, quiet
from hmmgui.core.inference.tables import SequenceTables
from hmmgui.core.kernels.jit import Kernel, chunks, helper
from hmmgui.core.model import HMM

# Shares and random numbers are compared as whole multiples of this, so that 0.1 + 0.2 does not exceed 0.3.
_UNITS = 10**12


def check_size(count: int, length: int) -> None:
    limits.PARTICLES.check(count)
    limits.PARTICLE_STEPS.check(count * length)


@helper
def _drawn(cumulative: Indices, random: float) -> int:
    """The first state whose cumulative share exceeds the random number."""
    units, low, high = min(np.rint(random * _UNITS), _UNITS - 1), 0, len(cumulative) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if cumulative[middle] > units else (middle + 1, high)
    return low


@Kernel
def _filter(
    first: int,
    placed: bool,
    model: tuple[Indices, Floats, Floats],
    randoms: Floats,
    particles: tuple[Array, Floats, Array],
    scratch: tuple[Floats, Indices],
) -> None:
    """`moves` holds cumulative rows, the last of which is the start. `emissions` begins at time `first`."""
    (moves, log_kept, emissions), (moved, log_weights, resampled), (sums, shares) = model, particles, scratch
    n, count = len(sums), moved.shape[1]
    for t in range(first, first + len(emissions)):
        top = -np.inf
        for k in range(count):
            before = int(resampled[t - 1, k]) if t else n
            if t or not placed:
                moved[t, k] = _drawn(moves[before], randoms[t, 0, k])
            log_weights[t, k] = emissions[t - first, moved[t, k]] + log_kept[before]
            top = max(top, log_weights[t, k])
        if top > -np.inf:
            for j in range(n):
                sums[j] = 0.0
            for k in range(count):
                sums[moved[t, k]] += math.exp(log_weights[t, k] - top)
            for j in range(1, n):
                sums[j] += sums[j - 1]
            for j in range(n):
                shares[j] = np.rint(sums[j] / sums[n - 1] * _UNITS)
        for k in range(count):
            resampled[t, k] = _drawn(shares if top > -np.inf else moves[n], randoms[t, 1, k])


class ParticleFilter:
    """`randoms` are used in turn, one a draw. `initial` places the particles at the first time, with no draw.

    Particles stand only in states that emit. Where a row of moves sums to less than 1, as with an end state, a
    particle moves by the row's shares and its weight takes the row's sum. If every weight is 0, all the particles are
    drawn again from the start distribution.
    """

    def __init__(
        self, model: HMM, observations: Array, count: int, randoms: Floats, initial: Indices | None = None
    ) -> None:
        length, n = len(observations), model.n_states
        self.model, self.observations, self.count, self.placed = model, observations, count, initial is not None
        self.start = np.exp(SequenceTables(model, observations).predicted(0))
        self.moves = model.topology.between_emitting()[:, :n]
        self._log_kept = log(self.moves.sum(axis=1)) if model.partial or model.topology.stops else np.zeros(n)
        self.randoms = np.zeros((length, 2, count))  # By time, those for moving and those for resampling.
        self.randoms.reshape(-1)[count * self.placed :][: len(randoms)] = randoms[: self.draws(length, count, initial)]
        self.moved, self.resampled = np.empty((2, length, count), np.int16)
        self.log_weights = np.empty((length, count))
        self._run(initial)

    @staticmethod
    def draws(length: int, count: int, initial: Indices | None) -> int:
        """How many random numbers a run uses."""
        return (2 * length - (initial is not None)) * count

    def _run(self, initial: Indices | None) -> None:
        n, length = self.model.n_states, len(self.observations)
        # A particle with no move stays, with weight 0.
        moves = _cumulative(np.vstack([self.moves + np.diag(self.moves.sum(axis=1) == 0), self.start]))
        if initial is not None:
            self.moved[0] = initial
        log_kept, scratch = np.append(self._log_kept, 0), (np.empty(n), np.empty(n, np.int64))
        run, particles = (
            _filter.for_job(length * (8 * self.count + 2 * n) * 1e-6),
            (self.moved, self.log_weights, self.resampled),
        )
        for first, last in chunks(0, length, n + self.count):
            emissions = np.array(self.model.log_emissions(self.observations[first:last]), order="C")
            run(first, self.placed, (moves, log_kept, emissions), self.randoms, particles, scratch)

    @quiet
    def log_totals(self, time: int) -> Floats:
        """Each state's total weight."""
        logs = self.log_weights[time]
        top = logs.max() if logs.max() > -np.inf else 0.0
        weights = np.bincount(self.moved[time], np.exp(logs - top), self.model.n_states)
        totals: Floats = log(weights.astype(np.float64)) + top
        return totals

    def restarts(self, time: int) -> bool:
        return bool(self.log_weights[time].max() == -np.inf)

    def shares(self, time: int) -> Floats:
        """What the particles are drawn again from."""
        logs = self.log_totals(time)
        weights = self.start if logs.max() == -np.inf else np.exp(logs - logs.max())
        shares: Floats = weights / weights.sum()
        return shares

    def estimate(self, time: int) -> Floats:
        """Each state's share of the resampled particles."""
        row: Floats = self.estimates(slice(time, time + 1))[0]
        return row

    def estimates(self, times: slice) -> Floats:
        states, n = self.resampled[times], self.model.n_states
        cells = states + n * np.arange(len(states))[:, None]
        return np.bincount(cells.ravel(), minlength=n * len(states)).reshape(-1, n) / self.count


@quiet
def _cumulative(rows: Floats) -> Indices:
    sums = rows.cumsum(axis=-1)
    units: Indices = np.rint(sums / sums[..., -1:] * _UNITS).astype(np.int64)
    return units
