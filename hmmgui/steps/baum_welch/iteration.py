"""The core's counts and new parameters for one EM iteration, laid out like the model's own tables."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hmmgui import core
from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.emissions.sums import terms_of, weighted_sums
from hmmgui.core.emissions.working import Sum, Working
from hmmgui.i18n import _
from hmmgui.learning.training import locks_of, naming_impossible, sequences_of
from hmmgui.scenario import Part
from hmmgui.steps.solution import Solution

_MOST_NAMED = 3

Tally = dict[str, Floats]


class PartCounts(NamedTuple):
    """One variable's columns of the emission tally: a count for each symbol, or else its family's sums."""

    part: Part
    emission: core.Emission
    columns: range
    working: Working

    def sum_at(self, column: int) -> Sum:
        return self.working.sums[column - self.columns.start]

    def column_of(self, letter: str) -> int:
        return self.columns[[each.letter for each in self.working.sums].index(letter)]


class Iteration:
    """A tally has "start" (1 × N), "transition" (with a last column for the end, if any) and "emission"."""

    def __init__(self, solution: Solution) -> None:
        scenario, model = solution.scenario, solution.model
        self._solution = solution
        data, self.locks = sequences_of(scenario), locks_of(scenario)
        with naming_impossible(scenario):
            training = core.baum_welch(model, data, 1, 0, locks=self.locks)
        self.model, self.log_likelihoods = training.model, training.log_likelihoods
        self.after = scenario.with_model(training.model)
        self.parts: list[PartCounts] = []
        for part, old, new in zip(scenario.parts, model.emitter.parts, self.model.emitter.parts, strict=False):
            working = Working((), ()) if part.form.symbolic else old.working(new)
            first = self.parts[-1].columns.stop if self.parts else 0
            count = len(part.columns if part.form.symbolic else working.sums)
            self.parts.append(PartCounts(part, old, range(first, first + count), working))
        self.terms = lru_cache(4)(self._terms)
        self.own = self._tally([solution.index])
        rest = [index for index in range(len(scenario.sequences)) if index != solution.index]
        self.other_groups = [[index] for index in rest] if len(rest) <= _MOST_NAMED else [rest]
        self.others = [self._tally(group) for group in self.other_groups]
        self.total = {key: sum((other[key] for other in self.others), own) for key, own in self.own.items()}

    def part_at(self, column: int) -> PartCounts:
        return next(each for each in self.parts if column in each.columns)

    def _terms(self, state: int, column: int) -> tuple[Indices, Floats]:
        """The times of the sequence on show that count towards a column of the emission tally, and what each adds."""
        counts = self.part_at(column)
        values = counts.part.values(self._solution.observations)
        if counts.part.form.symbolic:
            times = np.flatnonzero(values == column - counts.columns.start)
            return times, np.ones(len(times))
        terms = terms_of(counts.emission, counts.sum_at(column), values, state)
        times = np.flatnonzero(~np.isnan(terms))
        return times, terms[times]

    def other_name(self, number: int) -> str:
        group = self.other_groups[number]
        if len(group) == 1:
            return self._solution.scenario.sequence_name(group[0])
        return _("{count:,} other sequences").format(count=len(group))

    def _tally(self, indices: list[int]) -> Tally:
        scenario, model = self._solution.scenario, self._solution.model
        data = core.prepare(model, [scenario.sequences[index].observations for index in indices])
        counts = core.expected_counts(model, data)
        emission = counts.emission
        if scenario.numeric:
            weights = np.concatenate(core.posterior_many(model, data))
            sums = (weighted_sums(p.emission, p.working.sums, p.part.values(data.values), weights) for p in self.parts)
            emission = np.hstack(list(sums))
        moves = model.topology.rows(counts.transition, counts.end)
        return {"start": counts.start[None], "transition": moves, "emission": emission}
