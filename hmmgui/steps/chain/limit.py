"""Where a chain is in the long run, found three ways: by walking, by π ← πA, and as an eigenvector."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from hmmgui.core import HMM, analyse_chain, n_step, sample
from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.checks import SUM_TOLERANCE
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits.values import set_entries
from hmmgui.table import Table

_DECADES = 6
ONE_BY_ONE = 20
# The number of steps taken at each stop of the player.
STOPS = (*range(ONE_BY_ONE + 1), 50, *(digit * 10**k for k in range(2, _DECADES) for digit in (1, 2, 5)), 10**_DECADES)
_PLOTTED_TIMES = np.array([*range(100), *(d * 10**k for k in range(2, _DECADES) for d in range(1, 10)), STOPS[-1]])
_MOST_PLOTTED = 8
_MOST_EXACT_STATES = 30
_LARGEST_DENOMINATOR = 100_000


class LongRun:
    """The eigenvector and the iteration, from one state or (with no `origin`) from the start distribution."""

    def __init__(self, scenario: Scenario, origin: int | None = None) -> None:
        self.scenario, self.model = scenario, scenario.model
        self.analysis = analyse_chain(self.model.transition, self.model.end)
        self.first = self.model.start if origin is None else np.eye(1, self.model.n_states, origin)[0]
        self.stationary = self._stationary()
        self.fractions = None if self.stationary is None else _exactly(self.stationary, self.model.transition)
        self._iterates = self._iterate()
        last, before = self._iterates[STOPS[-1]], self._iterates[STOPS[-1] - 1]
        self.oscillates = max(self.analysis.periods, default=1) > 1 and bool(np.abs(last - before).max() > 1e-7)
        importance = self._iterates[ONE_BY_ONE] + (0 if self.stationary is None else self.stationary)
        self.plotted = sorted(np.argsort(-importance, kind="stable")[:_MOST_PLOTTED].tolist())

    def _stationary(self) -> Floats | None:
        """Of several, the mixture that this start leads to."""
        analysis = self.analysis
        if not analysis.closed:
            return None
        weights = np.array([self.first[list(states)].sum() for states in analysis.closed])
        weights += self.first[list(analysis.transient)] @ analysis.absorption
        return np.asarray(weights / weights.sum() @ analysis.stationary if weights.any() else analysis.stationary[0])

    def _iterate(self) -> dict[int, Floats]:
        powers = [self.model.transition]
        while len(powers) < _DECADES:
            powers.append(n_step(powers[-1], 10))
        times = {*_PLOTTED_TIMES.tolist(), *(max(0, stop - back) for stop in STOPS for back in range(ONE_BY_ONE + 1))}
        iterates, now, vector = {}, 0, self.first
        for time in sorted(times):
            for decade in reversed(range(_DECADES)):
                while now + 10**decade <= time:
                    now, vector = now + 10**decade, vector @ powers[decade]
            iterates[time] = vector
        return iterates

    def after(self, steps: int) -> Floats:
        """πAⁿ, at one of STOPS or the step before it."""
        return self._iterates[steps]

    def curves(self, steps: int) -> tuple[Indices, Floats]:
        """Times, and each plotted state's probability then. An oscillation shows only in consecutive steps."""
        recent = np.arange(max(0, steps - ONE_BY_ONE), steps + 1)
        times = recent if self.oscillates else _PLOTTED_TIMES[steps >= _PLOTTED_TIMES]
        return times, np.array([self._iterates[time][self.plotted] for time in times.tolist()])

    @cached_property
    def starts_stationary(self) -> bool:
        start = self.model.start
        return bool(np.allclose(start @ self.model.transition, start, rtol=0, atol=1e-12))

    def made_the_start(self, scenario: Scenario) -> Scenario:
        assert self.stationary is not None
        entries: list[str | float] = list(map(str, self.fractions)) if self.fractions else self.stationary.tolist()
        return set_entries(scenario, {Cell("start", state): entry for state, entry in enumerate(entries)})


class Walk:
    """One random walk. With the same seed, a longer walk begins as the shorter did."""

    def __init__(self, run: LongRun, seed: int, reach: int) -> None:
        self.seed, self.reach = seed, reach
        transition, first = run.model.transition, run.first if run.first.any() else np.ones_like(run.first)
        leaks = 1 - transition.sum(axis=1)
        leaks[leaks <= SUM_TOLERANCE] = 0
        chain = HMM(first / first.sum(), transition, end=leaks if leaks.any() else None)
        self.states = sample(chain, reach + 1, seed).states
        self.length = len(self.states) - 1  # Short of `reach` where the chain leaks.
        self._arrivals = [np.flatnonzero(self.states[1:] == state) + 1 for state in run.plotted]
        self._n_states = len(first)

    def state_after(self, steps: int) -> int:
        return int(self.states[min(steps, self.length)])

    def visits(self, steps: int) -> Indices:
        """How many of the first so many steps arrived at each state."""
        return np.bincount(self.states[1 : steps + 1], minlength=self._n_states)

    def curves(self, steps: int) -> tuple[Indices, Floats]:
        """Times, and each plotted state's share of the steps until then."""
        last = min(steps, self.length)
        spread = np.geomspace(1, last, 150).round() if last > 100 else np.arange(1, last + 1)
        times = np.unique(spread).astype(np.intp)
        return times, np.column_stack([times_at.searchsorted(times, "right") / times for times_at in self._arrivals])


def three_ways_table(run: LongRun, walk: Walk, steps: int) -> Table:
    shares, iterate = walk.visits(steps) / max(1, min(steps, walk.length)), run.after(steps)
    return Table(
        _("Stationary distribution after {steps:,} steps").format(steps=steps),
        [_("State"), _("Random walk"), "π ← πA", _("Eigenvector"), _("As a fraction")],
        run.model.n_states,
        lambda state: [
            run.scenario.states[state],
            float(shares[state]),
            float(iterate[state]),
            None if run.stationary is None else float(run.stationary[state]),
            str(run.fractions[state]) if run.fractions else None,
        ],
    )


def _exactly(stationary: Floats, transition: Floats) -> tuple[Fraction, ...] | None:
    """The nearest simple fractions, if in exact arithmetic they satisfy π = πA."""
    support = np.flatnonzero(stationary)
    if len(support) > _MOST_EXACT_STATES:
        return None
    values = np.vstack([stationary[support], transition[np.ix_(support, support)]])
    simple = np.array([[Fraction(x).limit_denominator(_LARGEST_DENOMINATOR) for x in row] for row in values.tolist()])
    shares, matrix = simple[0], simple[1:]
    if not np.allclose(simple.astype(float), values, rtol=1e-12, atol=0):
        return None
    if shares.sum() != 1 or (shares @ matrix != shares).any():
        return None
    found = dict(zip(support.tolist(), shares, strict=True))
    return tuple(found.get(state, Fraction(0)) for state in range(len(stationary)))
