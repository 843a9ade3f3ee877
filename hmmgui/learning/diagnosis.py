"""What happened in training, in plain words."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from hmmgui.core import HMM, Sequences, Training, expected_counts
from hmmgui.core.arrays import Floats, Indices, Mask
from hmmgui.core.emissions.coordinates import points_of, reach_of, spreads_of
from hmmgui.i18n import _, ngettext
from hmmgui.scenario import Scenario
from hmmgui.text.numerals import format_number

Kind = Literal[
    "converged", "stopped", "cancelled", "counted", "symmetric", "merged", "unused", "collapsed", "set-aside",
    "no-sound-fit", "agreement", "disagreement", "little-data", "excerpt", "choice", "at-limit", "ambiguous",
    "family", "trend", "spike", "wrong-family",
]  # fmt: skip

_NOT_WARNINGS = ("converged", "counted", "agreement", "disagreement", "excerpt", "choice", "family")
_MOST_OF_A_KIND = 3
_VALUES_PER_PARAMETER = 5
_SAME = 1e-9
_ALIKE = 0.02


class Diagnosis(NamedTuple):
    kind: Kind
    text: str

    @property
    def warning(self) -> bool:
        return self.kind not in _NOT_WARNINGS


def free_parameters(model: HMM) -> int:
    n = model.n_states
    moves = n - 1 + n * (model.topology.n_targets - 1)
    return moves + (0 if model.emission is None else model.emission.free_parameters // n * (n - len(model.silent)))


def collapsed_states(model: HMM, data: Sequences, occupancy: Floats) -> Mask:
    """States that owe their likelihood to a spike: on one repeated value, or on a handful that happen to lie close."""
    return np.asarray(model.emitter.collapsed(occupancy * model.emits, data.floors).any(axis=1))


def spike_value(model: HMM, data: Sequences, occupancy: Floats, state: int) -> str:
    """The value on which a state has collapsed; "" if it is onto a line or a plane."""
    collapsed = model.emitter.collapsed(occupancy * model.emits, data.floors)[state]
    values = model.emitter.spike_locations(occupancy * model.emits, data.floors)[state, collapsed]
    return next(map(format_number, values[~np.isnan(values)].tolist()), "")


def diagnose(
    training: Training, data: Sequences, states: Sequence[str], start: HMM | None = None, parameters: int | None = None
) -> list[Diagnosis]:
    """How the run ended, then whatever is wrong with its model. `start` is the model that it began from.

    `parameters` is the number of free ones, where not all are.
    """
    model = training.model
    occupancy = expected_counts(model, data).occupancy
    identical = [] if start is None else _identical_pairs(start, model, data, occupancy)
    found = [_ending(training)]
    for kind in (_symmetric(identical, states), _unused(occupancy, states), _collapsed(model, data, occupancy, states)):
        found += list(kind)[:_MOST_OF_A_KIND]
    if not identical and len(training.log_likelihoods) > 1:
        found += list(_merged(model, data, occupancy, states))[:_MOST_OF_A_KIND]
    return found + _too_little_data(model, data, parameters)


def diagnose_counts(scenario: Scenario, data: Sequences, states: Indices) -> list[Diagnosis]:
    """For a model that was counted from these true states."""
    occupancy = np.bincount(states[states >= 0], minlength=len(scenario.states)).astype(np.float64)
    text = _("Counted from the true states of {count:,} observations.")
    found = [Diagnosis("counted", text.format(count=int(occupancy.sum())))]
    if scenario.open_vocabulary:
        text = _("A word that the data does not hold is tagged by its shape and ending.")
        if scenario.alphabet.by_character:
            text = _("A character that the data does not hold is taken to behave like those that it holds once.")
        return [*found, Diagnosis("counted", text)]
    occupancy[list(scenario.silent_states)] = 1  # True states do not tell whether these are used.
    for kind in (_unused(occupancy, scenario.states), _collapsed(scenario.model, data, occupancy, scenario.states)):
        found += list(kind)[:_MOST_OF_A_KIND]
    return found + _too_little_data(scenario.model, data)


def _too_little_data(model: HMM, data: Sequences, parameters: int | None = None) -> list[Diagnosis]:
    count = int(model.emitter.form.present(data.values).sum())
    parameters = free_parameters(model) if parameters is None else parameters
    if count * model.emitter.form.width >= _VALUES_PER_PARAMETER * parameters:
        return []
    text = ngettext(
        "Too little data: {count:,} observation for {parameters:,} free parameters. The model may just memorise it.",
        "Too little data: {count:,} observations for {parameters:,} free parameters. The model may just memorise them.",
        count,
    )
    return [Diagnosis("little-data", text.format(count=count, parameters=parameters))]


def _ending(training: Training) -> Diagnosis:
    curve = training.log_likelihoods
    count = len(curve) - 1
    if training.stop_reason == "converged":
        text = ngettext("Converged after {count} iteration.", "Converged after {count} iterations.", count)
        return Diagnosis("converged", text.format(count=count))
    if training.stop_reason == "cancelled":
        text = ngettext(
            "Cancelled after {count} iteration. This is the best so far.",
            "Cancelled after {count} iterations. This is the best so far.",
            count,
        )
        return Diagnosis("cancelled", text.format(count=count))
    if not count:
        return Diagnosis("stopped", _("No iteration was run."))
    text = ngettext(
        "Stopped at the limit of {count} iteration, which changed the log-likelihood by {gain}. It may not have "
        "converged.",
        "Stopped at the limit of {count} iterations; the last changed the log-likelihood by {gain}. It may not have "
        "converged.",
        count,
    )
    return Diagnosis("stopped", text.format(count=count, gain=format_number(curve[-1] - curve[-2], 2) + " (ln)"))


def _close_pairs(model: HMM, data: Sequences, used: Mask, within: float) -> Iterator[tuple[int, int]]:
    """Pairs of used states whose emissions are that close, each state with its first such partner."""
    if model.emission is None or not model.emission.table.size:
        return
    spreads, used = spreads_of(data.floors), used & model.emits
    # A state is judged against its own width, however far off the others lie.
    points = points_of(model.emission, spreads)
    reach = within * np.linalg.norm(reach_of(model.emission, spreads), axis=1)
    # Close points stay close on any one axis, which spares comparing every pair in full.
    axis = np.random.default_rng(0).standard_normal(points.shape[1])
    along = points @ (axis / np.linalg.norm(axis))
    for second in np.flatnonzero(used).tolist():
        for first in np.flatnonzero(used[:second] & (abs(along[:second] - along[second]) <= reach[second])).tolist():
            if np.linalg.norm(points[first] - points[second]) <= reach[second]:
                yield first, second
                break


def _identical_pairs(start: HMM, end: HMM, data: Sequences, occupancy: Floats) -> list[tuple[int, int]]:
    if start is end:
        return []
    used = occupancy > 0
    still = set(_close_pairs(end, data, used, _SAME))
    return [pair for pair in _close_pairs(start, data, used, _SAME) if pair in still]


def _symmetric(identical: list[tuple[int, int]], states: Sequence[str]) -> Iterator[Diagnosis]:
    text = _(
        "“{first}” and “{second}” start out alike, so every iteration treats them alike and they can never part. "
        "Change an emission of one of them a little."
    )
    for first, second in identical:
        yield Diagnosis("symmetric", text.format(first=states[first], second=states[second]))


def _merged(model: HMM, data: Sequences, occupancy: Floats, states: Sequence[str]) -> Iterator[Diagnosis]:
    text = _("“{first}” and “{second}” have become one: they emit alike. Fewer states may do as well.")
    for first, second in _close_pairs(model, data, occupancy >= 0.5, _ALIKE):
        yield Diagnosis("merged", text.format(first=states[first], second=states[second]))


def _unused(occupancy: Floats, states: Sequence[str]) -> Iterator[Diagnosis]:
    for state in np.flatnonzero(occupancy < 0.05).tolist():
        text = _("“{state}” is never used, so the data says nothing about its numbers.")
        yield Diagnosis("unused", text.format(state=states[state]))


def _collapsed(model: HMM, data: Sequences, occupancy: Floats, states: Sequence[str]) -> Iterator[Diagnosis]:
    text = _(
        "The variance of “{state}” has collapsed on the value {value}. Such a spike can reach any likelihood, "
        "so the figure means little. Unless that value really is a state of its own, try fewer states."
    )
    flat = _(
        "The covariance of “{state}” has collapsed onto a line or a plane. That can reach any likelihood, so the "
        "figure means little. Leave out a variable that the others determine, or try fewer states."
    )
    for state in np.flatnonzero(collapsed_states(model, data, occupancy)).tolist():
        value = spike_value(model, data, occupancy, state)
        yield Diagnosis("collapsed", (text if value else flat).format(state=states[state], value=value))
