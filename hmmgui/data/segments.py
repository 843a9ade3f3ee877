"""Decoded sequences as tables: one row a segment, or one row a step."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core import MISSING, ImpossibleSequence, log_likelihoods, posterior_many, prepare
from hmmgui.core.inference.viterbi import decoded_states
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.labels import variable_name
from hmmgui.scenario.series import listed
from hmmgui.table import Entry, Table, as_name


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


def segments_table(decoded: Sequence[Decoded], first_time: int = 1) -> Table:
    """A segment's ends are both within it."""
    rows = _Rows(decoded, [each.n_segments for each in decoded])
    scenario = decoded[0].scenario
    mean = _("mean") if scenario.form.width == 1 else _("mean of {name}")
    kind = _("group") if scenario.groups else _("state")
    header = [kind, _("first t"), _("last t"), *([_("from"), _("to")] if rows.timed else []), _("length")]
    header += [*(mean.format(name=variable_name(scenario, index)) for index in averaged(scenario)), _("mean posterior")]

    def row(number: int) -> list[Entry]:
        each, segment = rows.find(number)
        start, end = each.bounds[segment : segment + 2].tolist()
        entries: list[Entry] = [
            *rows.named(each),
            each.names[each.path[start]],
            start + first_time,
            end - 1 + first_time,
        ]
        entries += [*rows.time(each, start), *rows.time(each, end - 1), end - start]
        return [*entries, *listed(each.summaries[segment, :-1]), float(each.summaries[segment, -1])]

    return Table(_("Segments"), [*rows.name_heading, *header], rows.length, row)


def steps_table(decoded: Sequence[Decoded], first_time: int = 1) -> Table:
    """Each step's observation, its state on the Viterbi path, and the posterior of every state or group."""
    rows = _Rows(decoded, [len(each.path) for each in decoded])
    scenario = decoded[0].scenario
    labelled = any(each.series.states is not None for each in decoded)
    observed = [variable_name(scenario, index) for index in range(scenario.form.width)]
    header = [*rows.name_heading, "t", *([_("time")] if rows.timed else []), *observed, _("state")]
    header += [_("group")] if scenario.groups else []
    header += [*([_("true state")] if labelled else []), *(f"P({name})" for name in scenario.grouping.names)]

    def row(number: int) -> list[Entry]:
        each, time = rows.find(number)
        series = each.series
        entries: list[Entry]
        if scenario.numeric:
            entries = [column[0] for column in scenario.observed_columns(series.observations[time : time + 1])]
        else:
            entries = [None if series.observations[time] == MISSING else scenario.observation_text(series, time)]
        entries.append(scenario.states[each.states[time]])
        if scenario.groups:
            entries.append(each.names[each.path[time]])
        if labelled:
            true = MISSING if series.states is None else series.states[time]
            entries.append(None if true == MISSING else scenario.states[true])
        place = [*map(as_name, rows.named(each)), time + first_time, *rows.time(each, time)]
        return [*place, *map(as_name, entries), *each.posterior[time].tolist()]

    return Table(_("Steps"), header, rows.length, row)


class _Rows:
    """The rows of several sequences, one after another, and the columns that only some data needs."""

    def __init__(self, decoded: Sequence[Decoded], counts: list[int]) -> None:
        self._decoded = decoded
        self._starts = [0, *accumulate(counts)]
        self.length = self._starts[-1]
        self.timed = any(each.series.times is not None for each in decoded)
        self.name_heading = [_("sequence")] if len(decoded) > 1 else []

    def find(self, number: int) -> tuple[Decoded, int]:
        index = bisect_right(self._starts, number) - 1
        return self._decoded[index], number - self._starts[index]

    def named(self, each: Decoded) -> list[Entry]:
        return [each.scenario.sequence_name(each.index)] if self.name_heading else []

    def time(self, each: Decoded, step: int) -> list[Entry]:
        if not self.timed:
            return []
        return [None if each.series.times is None else _entry(each.series.times, step)]


def _entry(values: NDArray[Any], index: int) -> Entry:
    entry: Entry = listed(values[index : index + 1])[0]
    return entry
