"""The core's tables for one sequence, each computed when first asked for and then kept."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from hmmgui import core
from hmmgui.core.arrays import Floats, log, log_sum, quiet, shares
from hmmgui.core.inference.forward import log_filtered
from hmmgui.errors import InputError
from hmmgui.scenario import Scenario, Series
from hmmgui.steps.formula.routes import Route
from hmmgui.text.numerals import format_number

T = TypeVar("T")
_SAFELY_ABOVE_UNDERFLOW = 1e-250


class Impossible(InputError):
    """The sequence on show has probability 0, so there is nothing to condition on."""


class Solution:
    """Independent of the notation, so that a change of notation computes nothing anew.

    `series` replaces the scenario's sequence; only its first `known` columns are data. An `open_ended` sequence may
    go on, so the model's end probabilities play no part.
    """

    def __init__(
        self,
        scenario: Scenario,
        index: int,
        series: Series | None = None,
        *,
        known: int | None = None,
        open_ended: bool = False,
    ) -> None:
        self.scenario, self.index = scenario, index
        self.series = scenario.sequences[index] if series is None else series
        self.observations = self.series.observations
        self.length, self.n_states = len(self.series), len(scenario.states)
        self.known = self.length if known is None else known
        self.model = model = scenario.model
        if open_ended and model.end is not None:
            self.model = core.HMM(model.start, model.transition, model.emission, partial=True)
        self._kept: dict[object, Any] = {}

    @classmethod
    def extended(cls, scenario: Scenario, index: int, more: Series) -> "Solution":
        """A sequence with further observations after its own."""
        series = scenario.sequences[index]
        words = None
        if series.words is not None:
            words = np.concatenate([series.words, np.full(len(more), None) if more.words is None else more.words])
        whole = Series(np.concatenate([series.observations, more.observations]), words=words)
        return cls(scenario, index, whole, known=len(series), open_ended=True)

    def need(self, *tables: str) -> None:
        """Compute these now, so that no step has to wait for them."""
        for table in tables:
            getattr(self, table)

    def keep(self, make: Callable[["Solution"], T]) -> T:
        """Whatever else is worked out from these tables, once."""
        if make not in self._kept:
            self._kept[make] = make(self)
        kept: T = self._kept[make]
        return kept

    @cached_property
    def alpha(self) -> Floats:
        return core.log_alpha(self.model, self.observations)

    @cached_property
    def beta(self) -> Floats:
        return core.log_beta(self.model, self.observations)

    @cached_property
    def viterbi(self) -> core.ViterbiTable:
        return core.viterbi_table(self.model, self.observations)

    @cached_property
    def best(self) -> core.ViterbiResult:
        return core.viterbi(self.model, self.observations)

    @cached_property
    def posterior(self) -> Floats:
        return core.posterior(self.model, self.observations)

    @cached_property
    def filter_logs(self) -> Floats:
        """Each row on a scale of its own, up to the last step that some path reaches."""
        return log_filtered(self.model, self.observations[: self.death]) if self.death != 0 else self.alpha[:0]

    @cached_property
    def log_total(self) -> float:
        return log_sum(self.alpha[-1] + self.model.dynamics.log_end)

    @cached_property
    def death(self) -> int | None:
        """As core.impossible_at, read off α."""
        if self.log_total > -math.inf:
            return None
        return bisect_left(range(self.length), True, key=lambda time: bool(self.alpha[time].max() == -math.inf))

    @cached_property
    def best_route(self) -> Route:
        return Route(self.best.path)

    @cached_property
    def posterior_route(self) -> Route:
        return Route(core.likeliest_states(self.posterior))

    def require_possible(self, before: int | None = None) -> None:
        if self.death is not None and (before is None or self.death < before):
            raise Impossible(self.scenario.why_impossible(self.index, self.death))

    def missing(self, time: int) -> bool:
        value = self.observations[time]
        return bool(np.isnan(value) if self.scenario.numeric else value == core.MISSING)

    def observation(self, time: int) -> str:
        """As typed, unless it is a number with more digits than anyone would type."""
        text = self.scenario.observation_text(self.series, time)
        return format_number(float(text), 6) if self.scenario.numeric and len(text) > 12 else text

    def log_emissions(self, time: int) -> Floats:
        with core.interpreted():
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
        faint, alive = np.flatnonzero(masses < _SAFELY_ABOVE_UNDERFLOW), np.flatnonzero(before > -np.inf)
        terms = before[alive, None] + dynamics.log_transition[np.ix_(alive, faint)]
        logs[faint] = np.logaddexp.reduce(terms, axis=0, initial=-np.inf)
        return logs

    def smoothed(self, time: int) -> Floats:
        """log γ. The core's posterior is the more exact, but it stops at the smallest float."""
        gamma = self.posterior[time]
        return np.where(
            gamma > _SAFELY_ABOVE_UNDERFLOW, log(gamma), self.alpha[time] + self.beta[time] - self.log_total
        )

    def pair(self, time: int, origin: int) -> Floats:
        """log ξ from one state to each."""
        onward = self.model.dynamics.log_transition[origin] + self.log_emissions(time + 1) + self.beta[time + 1]
        total = log_sum(onward)
        row: Floats = onward if total == -math.inf else onward - total + self.smoothed(time)[origin]
        return row

    def beliefs(self) -> Floats:
        """The posterior; for an impossible sequence, what filtering believes until every path has died."""
        return self.posterior if self.death is None else shares(self.filter_logs)
