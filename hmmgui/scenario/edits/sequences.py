"""Edits of a document's sequences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.core import MISSING, sample_many
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.series import Series


def unobserved(scenario: Scenario, length: int) -> Series:
    """So many missing observations."""
    width = scenario.form.width
    return Series(np.full((length, width) if width > 1 else length, np.nan if scenario.numeric else MISSING))


def add_sequences(scenario: Scenario, new: Sequence[Series]) -> Scenario:
    return _with_sequences(scenario, (*scenario.sequences, *new))


def put_sequence(scenario: Scenario, index: int, series: Series) -> Scenario:
    """In place of the one at `index`, or as the first."""
    return _with_sequences(scenario, (*scenario.sequences[:index], series, *scenario.sequences[index + 1 :]))


def typed_over(scenario: Scenario, index: int, series: Series) -> tuple[int, Series]:
    """Where a typed sequence goes, and as what. A tagged sentence is training data, so it stays as it is."""
    old = scenario.sequences[index] if scenario.sequences else None
    if scenario.open_vocabulary and old is not None and old.states is not None and series != old:
        return len(scenario.sequences), Series(series.observations, words=series.words)
    return index, series


def rename_sequence(scenario: Scenario, index: int, name: str) -> Scenario:
    return put_sequence(scenario, index, replace(scenario.sequences[index], name=" ".join(name.split())))


def remove_sequence(scenario: Scenario, index: int) -> Scenario:
    return replace(scenario, sequences=scenario.sequences[:index] + scenario.sequences[index + 1 :])


def keep_only(scenario: Scenario, index: int) -> Scenario:
    return replace(scenario, sequences=(scenario.sequences[index],))


def sampled(scenario: Scenario, length: int, count: int, seed: int, progress: Progress) -> list[Series]:
    """With their true states, and named after their seed."""
    name = _("Sample {seed}") if count == 1 else _("Sample {seed}.{number}")
    drawn = []
    for number, each in enumerate(sample_many(scenario.model, length, count, seed), 1):
        progress.check()
        observations = each.observations.astype(np.float64 if scenario.numeric else np.int32)
        drawn.append(Series(observations, name.format(seed=seed, number=number), each.states.astype(np.int32)))
    return drawn


def retyped(old: Series | None, new: Series) -> Series:
    """New observations under the old name. True states, class and times stay with the observations that stayed."""
    if old is None:
        return new
    new = replace(new, name=old.name)
    if (old.states is None and old.times is None and not old.label) or not len(new):
        return new
    sources = _sources(old, new)
    kept = sources >= 0
    if 2 * kept.sum() < min(len(old), len(new)):  # Another sequence altogether, alike in places by chance.
        return new
    states = None if old.states is None else np.where(kept, old.states[sources], MISSING).astype(old.states.dtype)
    times = None if old.times is None else _times(old.times, sources)
    return replace(new, states=states, times=times, label=old.label)


def _sources(old: Series, new: Series) -> NDArray[np.intp]:
    """Each observation's former place, or −1: what is the same from the front, and from the back."""
    before, after = (series.observations if series.words is None else series.words for series in (old, new))
    shorter = min(len(before), len(after))
    front = _run_of_equals(before[:shorter], after[:shorter])
    back = _run_of_equals(before[::-1][: shorter - front], after[::-1][: shorter - front])
    sources = np.full(len(after), -1)
    sources[:front] = np.arange(front)
    sources[len(after) - back :] = np.arange(len(before) - back, len(before))
    if len(before) == len(after):  # A few corrections, far apart.
        equal = _equal(before, after)
        if equal.mean() >= 0.9:
            return np.where(equal, np.arange(len(after)), -1)
    return sources


def _equal(left: NDArray[Any], right: NDArray[Any]) -> NDArray[np.bool_]:
    same = (left == right) | ((left != left) & (right != right))
    return np.asarray(same if same.ndim == 1 else same.all(axis=1))


def _run_of_equals(left: NDArray[Any], right: NDArray[Any]) -> int:
    return int(np.append(_equal(left, right), False).argmin())


def _times(times: NDArray[Any], sources: NDArray[np.intp]) -> NDArray[Any] | None:
    """A corrected value keeps its time, and an even axis goes on. No other time is made up."""
    if len(sources) == len(times):
        return times
    if (sources >= 0).all():
        return np.asarray(times[sources])
    appended = len(sources) > len(times) > 1 and (sources[: len(times)] == np.arange(len(times))).all()
    if appended and times.dtype.kind in "fi" and np.ptp(np.diff(times)) == 0:
        return np.append(times, times[-1] + (times[1] - times[0]) * np.arange(1, len(sources) - len(times) + 1))
    return None


def _with_sequences(scenario: Scenario, sequences: tuple[Series, ...]) -> Scenario:
    limits.SEQUENCES.check(len(sequences))
    limits.OBSERVATIONS.check(sum(map(len, sequences)))
    return replace(scenario, sequences=sequences)
