"""Decoded sequences as tables: one row a segment, or one row a step."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.columns import Coded, Column, column_of
from hmmgui.core import MISSING, ImpossibleSequence, log_likelihoods, posterior_many, prepare
from hmmgui.core.inference.viterbi import decoded_states
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.labels import variable_name
from hmmgui.scenario.observed import variable_columns
from hmmgui.scenario.series import listed
from hmmgui.table import Table


@dataclass(frozen=True, eq=False)
class Decoded:
    """One of a scenario's sequences, with its Viterbi path and its posteriors: by state, and by group of states."""

    scenario: Scenario
    index: int
    states: NDArray[Any]
    state_posterior: NDArray[np.float64]

    @property
    def series(self) -> Series:
        return self.scenario.sequences[self.index]

    @property
    def names(self) -> tuple[str, ...]:
        """What `path` indexes. A state in no group stands for itself."""
        return self.scenario.grouping.names

    @cached_property
    def path(self) -> NDArray[Any]:
        grouping = self.scenario.grouping
        return grouping.of_state.take(self.states) if grouping.merges else self.states

    @cached_property
    def posterior(self) -> NDArray[np.float64]:
        return self.scenario.grouping.summed(self.state_posterior)

    @cached_property
    def bounds(self) -> NDArray[Any]:
        """Segment k is bounds[k] : bounds[k + 1]."""
        return np.concatenate(([0], np.flatnonzero(self.path[1:] != self.path[:-1]) + 1, [len(self.path)]))

    @property
    def n_segments(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def summaries(self) -> NDArray[np.float64]:
        """For each segment: the mean of each of `averaged`, and the mean posterior of its group."""
        path, starts = self.path, self.bounds[:-1]
        values = self.series.observations.reshape(len(path), -1)
        columns = [*(values[:, index] for index in averaged(self.scenario)), self.posterior[np.arange(len(path)), path]]
        means = np.empty((len(starts), len(columns)))
        for place, column in enumerate(columns):
            known = ~np.isnan(column)
            with np.errstate(invalid="ignore"):
                totals = np.add.reduceat(np.where(known, column, 0), starts)
                means[:, place] = totals / np.add.reduceat(known, starts, dtype=np.intp)
        return means


def decode(scenario: Scenario, indices: Sequence[int] | None = None) -> list[Decoded]:
    """The sequences with these indices, or all of them."""
    indices = range(len(scenario.sequences)) if indices is None else indices
    with scenario.naming_impossible(indices):
        return _decode(scenario, indices)


def decode_possible(scenario: Scenario) -> list[Decoded]:
    """For figures of all sequences, which say how many they show. The empty and the impossible are left out."""
    indices = [index for index, series in enumerate(scenario.sequences) if len(series)]
    if not indices:
        raise InputError(_("Type some observations above, or sample or import them."))
    limits.TRELLIS_CELLS.check(sum(map(len, scenario.sequences)) * len(scenario.states))
    try:
        return _decode(scenario, indices)
    except ImpossibleSequence:
        logs = log_likelihoods(scenario.model, [scenario.sequences[index].observations for index in indices])
        return decode(scenario, np.array(indices)[logs > -np.inf].tolist() or indices)


def _decode(scenario: Scenario, indices: Sequence[int]) -> list[Decoded]:
    data = prepare(scenario.model, [scenario.sequences[index].observations for index in indices])
    paths, posteriors = decoded_states(scenario.model, data), posterior_many(scenario.model, data)
    return [
        Decoded(scenario, index, path, posterior)
        for index, path, posterior in zip(indices, paths, posteriors, strict=True)
    ]


def averaged(scenario: Scenario) -> list[int]:
    """The variables that have an arithmetic mean."""
    return [index for index, each in enumerate(scenario.form.supports) if not (each.symbolic or each.circular)]


def coordinate_names(scenario: Scenario) -> list[str]:
    names = scenario.transform.columns if scenario.transform else ()
    return list(names) if len(names) == 2 and all(names) else ["x", "y"]


def segments_table(decoded: Sequence[Decoded], first_time: int = 1) -> Table:
    """A segment's ends are both within it."""
    rows = _Rows(decoded, [each.n_segments for each in decoded])
    scenario = decoded[0].scenario
    mean = _("mean") if scenario.form.width == 1 else _("mean of {name}")
    kind = _("group") if scenario.groups else _("state")
    header = [kind, _("first t"), _("last t"), *([_("from"), _("to")] if rows.timed else []), _("length")]
    header += [*(mean.format(name=variable_name(scenario, index)) for index in averaged(scenario)), _("mean posterior")]

    def columns(first: int, last: int) -> list[Column]:
        block = rows.block(first, last)
        starts = block.joined(lambda each, part: each.bounds[:-1][part])
        ends = block.joined(lambda each, part: each.bounds[1:][part])
        return [
            *block.names(named=False),
            Coded(block.joined(lambda each, part: each.path[each.bounds[:-1][part]]), scenario.grouping.names),
            starts + first_time,
            ends + (first_time - 1),
            *block.times(lambda each, part: each.bounds[:-1][part]),
            *block.times(lambda each, part: each.bounds[1:][part] - 1),
            ends - starts,
            *block.joined(lambda each, part: each.summaries[part]).T,
        ]

    return Table.of_columns(_("Segments"), [*rows.name_heading, *header], rows.length, columns)


def steps_table(decoded: Sequence[Decoded], first_time: int = 1) -> Table:
    """Each step's observation, Viterbi state, posterior of every state or group, and any position."""
    rows = _Rows(decoded, [len(each.path) for each in decoded])
    scenario = decoded[0].scenario
    labelled = any(each.series.states is not None for each in decoded)
    observed = [variable_name(scenario, index) for index in range(scenario.form.width)]
    header = [*rows.name_heading, "t", *([_("time")] if rows.timed else []), *observed, _("state")]
    header += [_("group")] if scenario.groups else []
    header += [*([_("true state")] if labelled else []), *(f"P({name})" for name in scenario.grouping.names)]
    located = any(each.series.coordinates is not None for each in decoded)
    header += coordinate_names(scenario) if located else []

    def positions(each: Decoded, part: slice) -> NDArray[Any]:
        known = each.series.coordinates
        return np.full((part.stop - part.start, 2), np.nan) if known is None else known[part]

    def true_states(each: Decoded, part: slice) -> NDArray[Any]:
        return np.full(part.stop - part.start, MISSING) if each.series.states is None else each.series.states[part]

    def words(each: Decoded, part: slice) -> NDArray[Any]:
        seen, written = each.series.observations[part], each.series.words
        found = np.array(scenario.alphabet.decode(seen) if written is None else written[part], object)
        found[seen == MISSING] = None
        return found

    def columns(first: int, last: int) -> list[Column]:
        block = rows.block(first, last)
        steps, states = (
            block.joined(lambda _each, part: np.arange(part.start, part.stop)),
            block.joined(lambda each, part: each.states[part]),
        )
        if scenario.open_vocabulary:
            seen: list[Column] = [Coded.of(block.joined(words).tolist(), named=True)]
        else:
            seen = variable_columns(scenario, block.joined(lambda each, part: each.series.observations[part]))
        grouping, name = scenario.grouping, scenario.state_alphabet.column
        return [
            *block.names(named=True),
            steps + first_time,
            *block.times(lambda _each, part: part),
            *seen,
            name(states),
            *([Coded(grouping.of_state[states], grouping.names, named=True)] if scenario.groups else []),
            *([name(block.joined(true_states))] if labelled else []),
            *block.joined(lambda each, part: each.posterior[part]).T,
            *(block.joined(positions).T if located else []),
        ]

    return Table.of_columns(_("Steps"), header, rows.length, columns)


class _Rows:
    """The rows of several sequences, one after another."""

    def __init__(self, decoded: Sequence[Decoded], counts: list[int]) -> None:
        self._decoded = decoded
        self._starts = [0, *accumulate(counts)]
        self.length = self._starts[-1]
        self.timed = any(each.series.times is not None for each in decoded)
        self.name_heading = [_("sequence")] if len(decoded) > 1 else []

    def block(self, first: int, last: int) -> "_Block":
        starts = self._starts
        indices = range(bisect_right(starts, first) - 1, bisect_left(starts, last))
        parts = [
            (self._decoded[k], slice(max(first - starts[k], 0), min(last, starts[k + 1]) - starts[k])) for k in indices
        ]
        return _Block(parts, bool(self.name_heading), self.timed)


@dataclass(frozen=True)
class _Block:
    """Some of those rows, as a part of each sequence; and the columns that only some data needs."""

    parts: list[tuple[Decoded, slice]]
    several: bool
    timed: bool

    def joined(self, take: Callable[[Decoded, slice], NDArray[Any]]) -> NDArray[Any]:
        return take(*self.parts[0]) if len(self.parts) == 1 else np.concatenate([take(*each) for each in self.parts])

    def names(self, *, named: bool) -> list[Column]:
        if not self.several:
            return []
        codes = np.arange(len(self.parts)).repeat([part.stop - part.start for _each, part in self.parts])
        return [Coded(codes, [each.scenario.sequence_name(each.index) for each, _part in self.parts], named)]

    def times(self, steps: Callable[[Decoded, slice], slice | NDArray[Any]]) -> list[Column]:
        if not self.timed:
            return []
        times = [
            np.full(part.stop - part.start, None) if each.series.times is None else each.series.times[steps(each, part)]
            for each, part in self.parts
        ]
        if len({each.dtype for each in times}) > 1:
            return [Coded.of(time for each in times for time in listed(each))]
        return [column_of(np.concatenate(times))]
