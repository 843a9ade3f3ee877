"""One sequence's tables, each computed on first use, and single columns of them as logs."""

import math
from bisect import bisect_left
from functools import cached_property

import numpy as np

from hmmgui.core.arrays import Array, Floats, log, log_sum, quiet, shares
from hmmgui.core.inference.backward import log_beta
from hmmgui.core.inference.forward import filtered, log_alpha, log_filtered
from hmmgui.core.inference.smoothing import posterior
from hmmgui.core.inference.viterbi import ViterbiResult, ViterbiTable, viterbi, viterbi_table
from hmmgui.core.kernels.jit import interpreted
from hmmgui.core.model import HMM

_NEAR_UNDERFLOW = 1e-250


class SequenceTables:
    def __init__(self, model: HMM, observations: Array) -> None:
        self.model, self.observations = model, observations
        self.length, self.n_states = len(observations), model.n_states

    @cached_property
    def alpha(self) -> Floats:
        return log_alpha(self.model, self.observations)

    @cached_property
    def beta(self) -> Floats:
        return log_beta(self.model, self.observations)

    @cached_property
    def viterbi(self) -> ViterbiTable:
        return viterbi_table(self.model, self.observations)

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
        with interpreted():
            row: Floats = self.model.log_emissions(self.observations[time : time + 1])[0]
        return row

    def filtered(self, time: int) -> Floats:
        """The logs of P(state | the observations so far)."""
        if time >= len(self.filter_logs):
            return np.full(self.n_states, -np.inf)
        row: Floats = self.filter_logs[time] - log_sum(self.filter_logs[time])
        return row

    @quiet
    def predicted(self, time: int) -> Floats:
        """The logs of P(state | the observations before this one)."""
        dynamics = self.model.dynamics
        if not time:
            return dynamics.log_start
        before = self.filtered(time - 1)
        masses = np.exp(before) @ self.model.transition
        logs = log(masses)
        tiny, possible = np.flatnonzero(masses < _NEAR_UNDERFLOW), np.flatnonzero(before > -np.inf)
        terms = before[possible, None] + dynamics.log_transition[np.ix_(possible, tiny)]
        logs[tiny] = np.logaddexp.reduce(terms, axis=0, initial=-np.inf)
        return logs

    def smoothed(self, time: int | slice) -> Floats:
        """log γ. `posterior` is the more exact, so α and β are used only where it would underflow."""
        logs, tiny = log(self.posterior[time]), self.posterior[time] < _NEAR_UNDERFLOW
        if tiny.any():
            logs[tiny] = (self.alpha[time] + self.beta[time])[tiny] - self.log_total
        return logs

    def pair(self, time: int, origin: int) -> Floats:
        """log ξ from one state to each."""
        onward = self.model.dynamics.log_transition[origin] + self.log_emissions(time + 1) + self.beta[time + 1]
        total = log_sum(onward)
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
