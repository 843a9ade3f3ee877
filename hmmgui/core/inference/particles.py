"""The particle filter, as courses work it by hand: move, weigh, resample."""

import numpy as np

from hmmgui import limits
from hmmgui.core.arrays import Array, Floats, Indices, log, quiet
from hmmgui.core.inference.tables import SequenceTables
from hmmgui.core.kernels.jit import chunks
from hmmgui.core.model import HMM
from hmmgui.progress import check_cancelled

# Shares and random numbers are compared as whole multiples of this, so that 0.1 + 0.2 does not exceed 0.3.
_UNITS = 10**12


def check_size(count: int, length: int) -> None:
    limits.PARTICLES.check(count)
    limits.PARTICLE_STEPS.check(count * length)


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
        n = self.model.n_states
        # A particle with no move stays, with weight 0. Offsets put all the rows in one rising list.
        rows = _cumulative(self.moves + np.diag(self.moves.sum(axis=1) == 0))
        moves = (rows + _UNITS * np.arange(n)[:, None]).ravel()
        for first, last in chunks(0, len(self.observations), n):
            for time, emissions in enumerate(self.model.log_emissions(self.observations[first:last]), first):
                check_cancelled()
                to_move, to_resample = _in_units(self.randoms[time])
                if time:
                    before = self.resampled[time - 1].astype(np.int64)
                    moved = moves.searchsorted(to_move + _UNITS * before, "right") - n * before
                    self.log_weights[time] = emissions[moved] + self._log_kept[before]
                else:
                    moved = _cumulative(self.start).searchsorted(to_move, "right") if initial is None else initial
                    self.log_weights[time] = emissions[moved]
                self.moved[time] = moved
                self.resampled[time] = _cumulative(self.shares(time)).searchsorted(to_resample, "right")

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
        return np.bincount(self.resampled[time], minlength=self.model.n_states) / self.count


def _cumulative(rows: Floats) -> Indices:
    sums = rows.cumsum(axis=-1)
    units: Indices = np.rint(sums / sums[..., -1:] * _UNITS).astype(np.int64)
    return units


def _in_units(randoms: Floats) -> Indices:
    return np.minimum(np.rint(randoms * _UNITS).astype(np.int64), _UNITS - 1)
