"""Sequences that have been checked and joined end to end, so that one kernel call serves them all."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from itertools import pairwise

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Values, read_only
from hmmgui.core.emissions import Emission
from hmmgui.core.errors import ImpossibleSequence, impossible, in_sequence
from hmmgui.core.model import HMM
from hmmgui.errors import InputError
from hmmgui.i18n import _

_WORTH_A_THREAD = 500_000  # About the nanoseconds of one compiled pass.


class Sequences:
    """Sequence s is values[bounds[s] : bounds[s + 1]]. `prepare` makes these."""

    def __init__(self, emission: Emission, values: Array, bounds: Indices) -> None:
        self.supports = emission.form.supports
        self.values = values
        self.bounds = bounds

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[Array]:
        return iter(self.split(self.values))

    def split(self, joined: Array) -> list[Array]:
        """An array with one entry for each step, cut into one for each sequence."""
        return split(joined, self.bounds)

    def containing(self, step: int) -> int:
        if not step or len(self.bounds) == 2:  # A search would be a tenth of a call on a short sequence.
            return int(step >= len(self.values))
        return int(self.bounds.searchsorted(step, side="right")) - 1

    def batches(self, n_steps: int, first: int, last: int) -> list[tuple[int, int]]:
        """The whole sequences in steps first … last, in runs: each at most `n_steps` long, or a single sequence."""
        cuts = [first]
        while last - cuts[-1] > n_steps:
            cuts.append(int(self.bounds[max(self.containing(cuts[-1] + n_steps), self.containing(cuts[-1]) + 1)]))
        return list(pairwise(cuts if cuts[-1] == last else [*cuts, last]))

    def only(self, first: int, last: int) -> "Sequences":
        """These steps, as one sequence."""
        part = copy(self)
        part.values, part.bounds = self.values[first:last], np.array((0, last - first), np.intp)
        return part

    def reversed(self) -> "Sequences":
        """A single sequence, from its end."""
        backwards = copy(self)
        backwards.values = self.values[::-1]
        return backwards

    def halves(self, model: HMM) -> list[tuple[int, int]]:
        """Two runs of whole sequences for two threads, or one if that would not pay."""
        length = len(self.values)
        worth = len(self.bounds) > 2 and worth_dividing(model, length)
        middle = int(self.bounds[self.containing(length // 2)]) if worth else 0
        return [(0, middle), (middle, length)] if middle > length // 4 else [(0, length)]

    @cached_property
    def floors(self) -> Floats:
        """For each variable, the least variance that training gives a state."""
        columns = self.values.reshape(len(self.values), -1).T
        return np.array([support.variance_floor(x) for support, x in zip(self.supports, columns, strict=True)])

    def impossible(self, sequence: int, time: int) -> ImpossibleSequence:
        return impossible(time, int(self.bounds[sequence + 1] - self.bounds[sequence]), sequence, len(self))


def worth_dividing(model: HMM, length: int) -> bool:
    """Whether so many steps repay a second thread.

    Work is divided in two or not at all, so that neither memory nor the last digits depend on the machine's cores.
    """
    n, form = len(model.start), model.emitter.form
    looked_up = form.supports[0].whole and not form.children
    each = 0.1 if looked_up else 2 + form.size + form.n_columns / 10
    return length > 8 and length * (5 + n * (n / 24 + each)) > _WORTH_A_THREAD


def split(joined: Array, bounds: Indices) -> list[Array]:
    count = len(bounds) - 1
    if count > 100 and (np.diff(bounds) == bounds[1]).all():  # Twice as quick.
        return list(joined[: bounds[-1]].reshape(count, bounds[1], *joined.shape[1:]))
    return [joined[first:last] for first, last in pairwise(bounds.tolist())]


def single(model: HMM, observations: Values) -> Sequences:
    form = model.emitter.form
    values = checks.series(observations, form.width)
    form.check(values)
    return Sequences(model.emitter, values, np.array((0, len(values)), np.intp))


def prepare(model: HMM, sequences: Iterable[Values]) -> Sequences:
    """Check and join sequences once. The result stands for the list wherever one is taken, with any model."""
    emission = model.emitter
    if isinstance(sequences, Sequences) and sequences.supports == emission.form.supports:
        return sequences
    listed = list(sequences) if isinstance(sequences, Iterable) else [sequences]
    if not listed:
        raise InputError(_("There are no sequences."))
    if listed[0] is None or np.isscalar(listed[0]):
        raise InputError(_("A list of sequences is needed. Put a single sequence in a list of its own."))
    limits.SEQUENCES.check(len(listed))
    try:
        values, bounds = _join(listed, emission.form.width)
        emission.form.check(values)
        return Sequences(emission, read_only(emission.compact(values)), bounds)
    except InputError:
        # Go through them one at a time, to name the place.
        for index, observations in enumerate(listed):
            try:
                single(model, observations)
            except InputError as error:
                raise InputError(in_sequence(str(error), index, len(listed))) from None
        raise


def _join(listed: list[Values], width: int) -> tuple[Array, Indices]:
    # Looking at thousands of short sequences one by one takes longer than scoring them, so plain ones are spared that.
    if set(map(type, listed)) == {np.ndarray}:
        with suppress(TypeError, ValueError, InputError):
            return _concatenate(listed, width)
    return _concatenate([checks.series(item, width) for item in listed], width)


def _concatenate(listed: list[Array], width: int) -> tuple[Array, Indices]:
    lengths = np.fromiter(map(len, listed), np.intp, len(listed))
    if not lengths.all():
        raise InputError(_("The sequence is empty."))
    bounds = np.zeros(len(listed) + 1, np.intp)
    limits.OBSERVATIONS.check(int(np.cumsum(lengths, out=bounds[1:])[-1]))
    return checks.series(np.concatenate(listed), width), bounds


def state_paths(model: HMM, paths: Iterable[Values], data: Sequences) -> tuple[Indices, Indices]:
    """One path for each sequence, checked and joined, and their bounds."""
    listed = [checks.series(path) for path in paths]
    if len(listed) != len(data):
        message = _("The number of paths ({paths}) differs from the number of sequences ({sequences}).")
        raise InputError(message.format(paths=len(listed), sequences=len(data)))
    states, bounds = np.concatenate(listed), np.cumsum([0, *map(len, listed)])
    wrong = ~((states >= 0) & (states < model.n_states) & (states == np.floor(states)))
    if wrong.any():
        step = int(wrong.argmax())
        index = int(bounds.searchsorted(step, side="right")) - 1
        message = _("Step {time} of the path is {value}, but a state's index from 0 to {most} is needed.")
        message = message.format(time=step - bounds[index] + 1, value=states[step], most=model.n_states - 1)
        raise InputError(in_sequence(message, index, len(data)))
    states = states.astype(np.intp, copy=False)
    for index, (path, length) in enumerate(zip(split(states, bounds), np.diff(data.bounds), strict=True)):
        if problem := path_problem(model, path, length):
            raise InputError(in_sequence(problem, index, len(data)))
    return states, bounds


def path_problem(model: HMM, path: Indices, length: int) -> str:
    """Why these states are no path for so many observations, if they are not."""
    if (count := len(model.emitting(path))) != length:
        if model.silent:
            message = _("The path has {path} states that emit, but the sequence has length {length}.")
        else:
            message = _("The path has length {path}, but the sequence has length {length}.")
        return message.format(path=count, length=length)
    if model.silent and model.end is None and not model.emits[path[-1]]:
        return _("Without an end state, a path stops at the state that emits the last observation.")
    return ""
