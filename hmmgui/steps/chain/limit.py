"""Where a chain is in the long run, found three ways: by walking, by π ← πA, and as an eigenvector."""

import numpy as np

from hmmgui.core import analyse_chain
from hmmgui.core.arrays import Floats, Indices, Mask
from hmmgui.core.long_run import as_chain, distributions_after, exact_fractions, limit_from, random_walk
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits.values import set_entries
from hmmgui.steps.formula.writer import start_values
from hmmgui.table import Table

_DECADES = 6
ONE_BY_ONE = 20
# The number of steps taken at each stop of the player.
STOPS = (*range(ONE_BY_ONE + 1), 50, *(digit * 10**k for k in range(2, _DECADES) for digit in (1, 2, 5)), 10**_DECADES)
_PLOTTED_TIMES = np.array([*range(100), *(d * 10**k for k in range(2, _DECADES) for d in range(1, 10)), STOPS[-1]])
_MOST_PLOTTED = 8


def absorbing_states(scenario: Scenario) -> Mask:
    return np.asarray(scenario.model.transition.diagonal() == 1)


def first_origin(scenario: Scenario) -> int | None:
    """None for the start distribution. If π ← πA has nothing to show from there, the first state that can be left."""
    start, leavable = start_values(scenario), np.flatnonzero(~absorbing_states(scenario))
    stationary = np.allclose(start @ scenario.model.transition, start, rtol=0, atol=1e-12)
    return int(leavable[0]) if stationary and len(leavable) else None


class LongRun:
    """The eigenvector and the iteration, from one state or (with no `origin`) from the start distribution."""

    def __init__(self, scenario: Scenario, origin: int | None = None) -> None:
        self.scenario, self.model = scenario, as_chain(scenario.model)
        self.analysis = analyse_chain(self.model.transition, self.model.end)
        self.first = start_values(scenario) if origin is None else np.eye(1, self.model.n_states, origin)[0]
        self.stationary = limit_from(self.first, self.analysis)
        self.fractions = None if self.stationary is None else exact_fractions(self.stationary, self.model.transition)
        times = {*_PLOTTED_TIMES.tolist(), *(max(0, stop - back) for stop in STOPS for back in range(ONE_BY_ONE + 1))}
        self._iterates = distributions_after(self.first, self.model.transition, self.analysis.leaks, times)
        last, before = self._iterates[STOPS[-1]], self._iterates[STOPS[-1] - 1]
        self.oscillates = max(self.analysis.periods, default=1) > 1 and bool(np.abs(last - before).max() > 1e-7)
        importance = self._iterates[ONE_BY_ONE] + (0 if self.stationary is None else self.stationary)
        self.plotted = sorted(np.argsort(-importance, kind="stable")[:_MOST_PLOTTED].tolist())

    def after(self, steps: int) -> Floats:
        """πAⁿ, at one of STOPS or the step before it."""
        return self._iterates[steps]

    def curves(self, steps: int) -> tuple[Indices, Floats]:
        """Times, and each plotted state's probability then. An oscillation shows only in consecutive steps."""
        recent = np.arange(max(0, steps - ONE_BY_ONE), steps + 1)
        times = recent if self.oscillates else _PLOTTED_TIMES[steps >= _PLOTTED_TIMES]
        return times, np.array([self._iterates[time][self.plotted] for time in times.tolist()])

    def made_the_start(self, scenario: Scenario) -> Scenario:
        assert self.stationary is not None
        entries: list[str | float] = list(map(str, self.fractions)) if self.fractions else self.stationary.tolist()
        return set_entries(scenario, {Cell("start", state): entry for state, entry in enumerate(entries)})


class Walk:
    """One random walk. With the same seed, a longer walk begins as the shorter did."""

    def __init__(self, run: LongRun, seed: int, reach: int) -> None:
        self.seed, self.reach = seed, reach
        self.states = random_walk(run.first, run.model.transition, run.analysis.leaks, reach, seed)
        self.length = len(self.states) - 1  # Short of `reach` where the chain leaks.
        self._arrivals = [np.flatnonzero(self.states[1:] == state) + 1 for state in run.plotted]
        self._n_states = len(run.first)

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
