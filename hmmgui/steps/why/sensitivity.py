"""What if one parameter were different? The likelihood as it moves, and the ranges over which each path is best."""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core import HMM, ImpossibleSequence, log_likelihood, viterbi
from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.inference.factors import differences, stretches
from hmmgui.core.inference.path_changes import Sweep
from hmmgui.i18n import _, ngettext
from hmmgui.progress import Progress
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits.values import drag_value
from hmmgui.scenario.labels import emission_columns, parameter_name
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.why.words import path_text, stretches_text
from hmmgui.table import Entry, Table
from hmmgui.text.names import sentences, visible
from hmmgui.text.numerals import format_number

MOST_CHANGES = 40  # On each side of the present value.
LONGEST_SWEPT = limits.SYMBOLS.most  # The sweep may need a symbol for each observation.
_PLOTTED = 61
_WIDEST_ARC = 1.5
_EDGE = 1e-6  # How near to 0 and 1 a probability is followed.


def column_names(scenario: Scenario, table: str) -> list[str]:
    return list(map(visible, {"transition": scenario.states, "emission": emission_columns(scenario)}.get(table, ())))


class _Axis:
    """A parameter's range and the scale it is swept on: log-odds for a probability, log if positive, else linear."""

    def __init__(self, scenario: Scenario, index: int, cell: Cell) -> None:
        self._scenario, self._cell, now = scenario, cell, scenario.value(cell)
        self.bounded, self._linear = scenario.is_probability(cell), False
        if self.bounded:
            self._room = drag_value(scenario, cell, 1).value(cell) or 1.0
            self.low, self.high = min(_EDGE * self._room, now / 1000 or 1), self._room * (1 - _EDGE)
        else:
            block = scenario.form.block_at(cell.column)
            self._linear = block.parameter.constraint.least < 0
            ends = (now - (abs(now) or 1), now + (abs(now) or 1)) if self._linear else (now / 10 or 0.01, now * 4 or 4)
            if block.parameter.location:
                observations = scenario.sequences[index].observations.reshape(-1, scenario.form.width)
                seen = np.append(observations[:, block.variables_of(cell.column)], now)
                low, high = float(np.nanmin(seen)), float(np.nanmax(seen))
                margin = (high - low or abs(now) or 1.0) / 10
                ends = low - margin if self._linear else min((high + margin) / 1000, now / 2 or 1), high + margin
            self.low, self.high = (self._valid_towards(end) for end in ends)
            self._room = self.high - self.low
        self.now = min(max(now, self.low), self.high)

    def _valid_towards(self, end: float) -> float:
        """The other parameters may leave less room, as variances do for a covariance."""
        now = self._scenario.value(self._cell)
        while drag_value(self._scenario, self._cell, end).review.problems and not math.isclose(end, now):
            end = (end + now) / 2
        return end

    def position(self, value: float) -> float:
        if self._linear:
            return (value - self.low) / self._room
        return math.log(value) - (math.log(self._room - value) if self.bounded else 0)

    def value(self, position: float) -> float:
        if self._linear:
            return self.low + position * self._room
        return self._room * math.exp(position) / (1 + math.exp(position)) if self.bounded else math.exp(position)

    def model(self, value: float) -> HMM:
        return drag_value(self._scenario, self._cell, value).model

    def knots(self, limit: float) -> list[float]:
        first, last = self.position(self.now), self.position(limit)
        return list(np.linspace(first, last, 2 + int(abs(last - first) / _WIDEST_ARC)).tolist())


class Interval(NamedTuple):
    """Values over which one path is best."""

    low: float
    high: float
    path: str
    differs: Indices  # Its first few stretches away from the present best path.
    steps: int  # How many steps those are in all.


@dataclass(frozen=True, eq=False)
class Sensitivity:
    name: str
    now: float
    values: Floats
    log_likelihoods: Floats
    best_logs: Floats
    spans: tuple[Interval, ...]  # In order; none for a sequence too long to sweep.
    present: int  # The span of the present best path.
    complete: bool  # Whether they cover the whole range.
    changes: tuple[float, ...]

    def span_at(self, value: float) -> int | None:
        return next((index for index, span in enumerate(self.spans) if span.low <= value <= span.high), None)

    def summary(self, notation: Notation) -> str:
        if not self.spans:
            text = _("Changes of the best path are marked for sequences of up to {most:,} observations.")
            return text.format(most=LONGEST_SWEPT)
        if not self.changes:
            return _("The best path stays the same over this whole range.")
        span = self.spans[self.present]
        kept = _("The present best path stays best while {name} is between {low} and {high}.").format(
            name=self.name, low=format_number(span.low, notation.digits), high=format_number(span.high, notation.digits)
        )
        count = len(self.changes)
        marked = (
            ngettext("The best path changes at {count} value.", "The best path changes at {count} values.", count)
            if self.complete
            else _("The best path changes at many values; the nearest {count} are marked.")
        )
        return sentences(kept, marked.format(count=count))

    def spans_table(self, notation: Notation) -> Table:
        def row(span: Interval) -> list[Entry]:
            differs = stretches_text(span.differs, span.steps, notation) if span.steps else _("the present path")
            return [span.low, span.high, differs, span.path]

        header = [_("From"), _("To"), _("Differs at"), _("Best path")]
        return Table.of(_("Best path as {name} moves").format(name=self.name), header, list(map(row, self.spans)))

    def likelihood_table(self) -> Table:
        rows = np.column_stack([self.values, self.log_likelihoods, self.best_logs]).tolist()
        header = [self.name, "ln P(O)", _("ln P(best path, O)")]
        return Table.of(_("Likelihood as {name} moves").format(name=self.name), header, rows)


def sensitivity(scenario: Scenario, index: int, cell: Cell, progress: Progress | None = None) -> Sensitivity:
    """The unlocked rest of the parameter's row makes room in proportion, as when the value is dragged."""
    progress = progress or Progress()
    scenario.require_used(cell)
    if not scenario.review.problems:  # Rounded rows are swept as they are used, scaled to sum to 1.
        scaled: dict[str, Any] = {t: replace(g, values=scenario.review.scaled(t, g)) for t, g in scenario.grids.items()}
        scenario = replace(scenario, **scaled)
    axis, observations = _Axis(scenario, index, cell), scenario.sequences[index].observations
    with scenario.naming_impossible([index]):
        swept = _spans(scenario, index, axis, progress) if len(observations) <= LONGEST_SWEPT else ((), 0, False, ())
        values = np.union1d(np.linspace(axis.low, axis.high, _PLOTTED), [axis.now, *swept[3]])
        logs = np.empty((2, len(values)))
        for number, value in enumerate(values.tolist()):
            progress.check()
            progress.fraction = (1 + number / len(values)) / 2
            model = axis.model(value)
            logs[:, number] = log_likelihood(model, observations), viterbi(model, observations).log_probability
    return Sensitivity(parameter_name(scenario, cell), scenario.value(cell), values, logs[0], logs[1], *swept)


def _spans(
    scenario: Scenario, index: int, axis: _Axis, progress: Progress
) -> tuple[tuple[Interval, ...], int, bool, tuple[float, ...]]:
    def model_at(position: float) -> HMM:
        progress.check()
        return axis.model(axis.value(position))

    def described(path: Indices) -> tuple[str, Indices, int]:
        differs = differences(sweep_model, path, present)[1]
        return path_text(scenario, path), stretches(differs)[:8].copy(), len(differs)

    observations = scenario.sequences[index].observations
    sweep, sweep_model = Sweep(model_at, observations), axis.model(axis.now)
    try:
        present = viterbi(scenario.model, observations).path
    except ImpossibleSequence:  # Perhaps only because this very parameter is 0.
        present = sweep.best_at(axis.position(axis.now))
    sides = []
    for limit in (axis.low, axis.high):
        progress.fraction += 1 / 6
        found = islice(sweep.changes(axis.knots(limit), present), MOST_CHANGES if limit != axis.now else 0)
        sides.append([(axis.value(position), described(path)) for position, path in found])
    below, above = sides
    changes = [value for value, _path in [*below[::-1], *above]]
    paths = [*(path for _value, path in below[::-1]), described(present), *(path for _value, path in above)]
    ends = (0.0, round(axis.high / (1 - _EDGE), 12)) if axis.bounded else (axis.low, axis.high)
    edges = [ends[0], *changes, ends[1]]
    spans = [Interval(low, high, *path) for low, high, path in zip(edges, edges[1:], paths, strict=False)]
    # Past the last change that was looked for, nothing is known.
    known = spans[len(below) == MOST_CHANGES : len(spans) - (len(above) == MOST_CHANGES)]
    return tuple(known), len(below) - (len(below) == MOST_CHANGES), len(known) == len(spans), tuple(changes)
