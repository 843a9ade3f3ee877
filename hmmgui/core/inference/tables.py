"""One sequence's tables, each computed on first use, and single columns of them as logs."""

import math
from bisect import bisect_left

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Array, Floats, Indices, log, log_sum, quiet, shares
from hmmgui.core.inference.backward import log_beta_rows
from hmmgui.core.inference.forward import filtered, log_alpha, log_filtered
from hmmgui.core.inference.smoothing import posterior
from hmmgui.core.inference.viterbi import ViterbiPass, ViterbiResult, ViterbiTable, viterbi
from hmmgui.core.kernels.jit import interpreted
from hmmgui.core.model import HMM
from hmmgui.core.sequences import single

_NEAR_UNDERFLOW = 1e-250


class SequenceTables:
    """Time −1 is the column before the first observation. `first` is −1 if a path can pass a silent state there."""

    def __init__(self, model: HMM, observations: Array) -> None:
        self.model, self.observations = model, observations
        self.length, self.n_states = len(observations), model.n_states
        self.first = -int(model.start[list(model.silent)].any())

    def has_cell(self, time: int, state: int) -> bool:
        """Whether a path could be here at all: without an end, none goes on after the last observation."""
        if self.model.emits[state]:
            return time >= 0
        return self.first <= time < self.length - (self.model.end is None)

    def column(self, table: str, time: int) -> Floats:
        """Of "alpha", "beta" or "delta"."""
        if table == "alpha":
            return self.alpha[time] if time >= 0 else self.model.dynamics.log_before
        rows = self._beta_rows if table == "beta" else self._viterbi_rows.log_delta
        row: Floats = rows[time + bool(self.model.silent)]
        return row

    def pointers(self, time: int) -> Indices:
        """Viterbi's, as in a ViterbiTable."""
        row: Indices = self._viterbi_rows.backpointers[time + bool(self.model.silent)]
        return row

    @cached_property
    def alpha(self) -> Floats:
        return log_alpha(self.model, self.observations)

    @cached_property
    def _beta_rows(self) -> Floats:
        return log_beta_rows(self.model, self.observations)

    @cached_property
    def beta(self) -> Floats:
        return self._beta_rows[-self.length :]

    @cached_property
    def _viterbi_rows(self) -> ViterbiTable:
        return ViterbiPass(self.model, single(self.model, self.observations), keep=True).table()

    @cached_property
    def viterbi(self) -> ViterbiTable:
        log_delta, pointers = self._viterbi_rows
        return ViterbiTable(log_delta[-self.length :], pointers[-self.length :])

    @cached_property
    def best(self) -> ViterbiResult:
        return viterbi(self.model, self.observations)

    @cached_property
    def posterior(self) -> Floats:
        return posterior(self.model, self.observations)

    @cached_property
    def filter_logs(self) -> Floats:
        """log α with each row scaled separately, for the times before `impossible_at`."""
        return (
            log_filtered(self.model, self.observations[: self.impossible_at])
            if self.impossible_at != 0
            else self.alpha[:0]
        )

    @cached_property
    def log_total(self) -> float:
        return log_sum(self.alpha[-1] + self.model.dynamics.log_end)

    @cached_property
    def impossible_at(self) -> int | None:
        """The first time that no path reaches; the length if only stopping is impossible; else None."""
        if self.log_total > -math.inf:
            return None
        return bisect_left(range(self.length), True, key=lambda time: bool(self.alpha[time].max() == -math.inf))

    def log_emissions(self, time: int) -> Floats:
        """−inf for the silent states."""
        if time < 0:
            return np.full(self.n_states, -np.inf)
        with interpreted():
            return np.where(self.model.emits, self.model.log_emissions(self.observations[time : time + 1])[0], -np.inf)

    def filtered(self, time: int) -> Floats:
        """The logs of P(state | the observations so far); for a silent state, that it is passed before the next."""
        if time < 0:
            return self.model.dynamics.log_before
        if time >= len(self.filter_logs):
            return np.full(self.n_states, -np.inf)
        return self.model.dynamics.with_silent(self.filter_logs[time] - log_sum(self.filter_logs[time]))

    @quiet
    def predicted(self, time: int) -> Floats:
        """The logs of P(state emits now | the observations before this one)."""
        dynamics = self.model.dynamics
        before = self.filtered(time - 1)
        masses = np.exp(before) @ self.model.transition
        logs = log(masses)
        tiny, possible = np.flatnonzero((masses < _NEAR_UNDERFLOW) & self.model.emits), np.flatnonzero(before > -np.inf)
        terms = before[possible, None] + dynamics.log_transition[np.ix_(possible, tiny)]
        logs[tiny] = np.logaddexp.reduce(terms, axis=0, initial=-np.inf)
        return np.where(self.model.emits, logs if time else np.logaddexp(logs, dynamics.log_start), -np.inf)

    def smoothed(self, time: int | slice) -> Floats:
        """log γ. `posterior` is the more exact, so α and β are used only where it would underflow.

        For a silent state it is the probability that the path passes it in this column.
        """
        if time == -1:
            return self.column("alpha", -1) + self.column("beta", -1) - self.log_total
        logs, tiny = log(self.posterior[time]), self.posterior[time] < _NEAR_UNDERFLOW
        if tiny.any():
            logs[tiny] = (self.alpha[time] + self.beta[time])[tiny] - self.log_total
        return logs

    def onward(self, time: int) -> Floats:
        """For each state, log P(what is left to see | a move from this column leads to it)."""
        later = self.log_emissions(time + 1) + self.beta[time + 1] if time + 1 < self.length else -np.inf
        return np.where(self.model.emits, later, self.column("beta", time) if self.model.silent else 0.0)

    def pair(self, time: int, origin: int) -> Floats:
        """log ξ from one state to each. A move to a silent state stays in the column."""
        dynamics = self.model.dynamics
        onward = dynamics.log_transition[origin] + self.onward(time)
        total = log_sum(np.append(onward, dynamics.log_end[origin] if time + 1 == self.length else -np.inf))
        row: Floats = onward if total == -math.inf else onward - total + self.smoothed(time)[origin]
        return row

    def beliefs(self) -> Floats:
        """The posterior; for an impossible sequence, the filtered probabilities before `impossible_at`."""
        return self.posterior if self.impossible_at is None else shares(self.filter_logs)


def log_filtered_shares(model: HMM, observations: Array) -> Floats:
    """T × N: the logs of `filtered`, also where that underflows."""
    rows = filtered(model, observations)
    logs, tiny = log(rows), rows < _NEAR_UNDERFLOW
    if tiny.any():
        scaled = log_filtered(model, observations)
        logs[tiny] = (scaled - np.logaddexp.reduce(scaled, axis=1, keepdims=True))[tiny]
    return logs
