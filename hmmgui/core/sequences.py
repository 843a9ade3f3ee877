"""Sequences that have been checked and joined end to end, so that one kernel call serves them all."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Indices, Values, read_only
from hmmgui.core.emissions import Emission
from hmmgui.core.errors import ImpossibleSequence, impossible, in_sequence
from hmmgui.core.model import HMM
from hmmgui.errors import InputError
from hmmgui.i18n import _


class Sequences:
    """Sequence s is values[bounds[s] : bounds[s + 1]]. `prepare` makes these."""

    def __init__(self, emission: Emission, values: Array, bounds: Indices) -> None:
        self.domain = emission.domain
        self.values = values
        self.bounds = bounds
        self._floor: float | None = None

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[Array]:
        return iter(self.split(self.values))

    def split(self, joined: Array) -> list[Array]:
        """An array with one entry for each step, cut into one for each sequence."""
        return [joined[first:last] for first, last in pairwise(self.bounds.tolist())]

    def containing(self, step: int) -> int:
        return int(self.bounds.searchsorted(step, side="right")) - 1 if step else 0

    def fit_floor(self, emission: Emission) -> float:
        if self._floor is None:
            self._floor = emission.fit_floor(self.values)
        return self._floor

    def impossible(self, sequence: int, time: int) -> ImpossibleSequence:
        return impossible(time, int(self.bounds[sequence + 1] - self.bounds[sequence]), sequence, len(self))


def single(model: HMM, observations: Values) -> Sequences:
    values = model.emitter.check(checks.series(observations))
    return Sequences(model.emitter, values, np.array((0, len(values)), np.intp))


def prepare(model: HMM, sequences: Iterable[Values]) -> Sequences:
    """Check and join sequences once. The result stands for the list wherever one is taken, with any model."""
    emission = model.emitter
    if isinstance(sequences, Sequences) and sequences.domain == emission.domain:
        return sequences
    listed = list(sequences) if isinstance(sequences, Iterable) else [sequences]
    if not listed:
        raise InputError(_("There are no sequences."))
    if listed[0] is None or np.isscalar(listed[0]):
        raise InputError(_("A list of sequences is needed. Put a single sequence in a list of its own."))
    limits.SEQUENCES.check(len(listed))
    try:
        values, bounds = _join(listed)
        return Sequences(emission, read_only(emission.check(values)), bounds)
    except InputError:
        # Go through them one at a time, to name the place.
        for index, observations in enumerate(listed):
            try:
                emission.check(checks.series(observations))
            except InputError as error:
                raise InputError(in_sequence(str(error), index, len(listed))) from None
        raise


def _join(listed: list[Values]) -> tuple[Array, Indices]:
    if not all(type(item) is np.ndarray and item.ndim == 1 and item.size for item in listed):
        listed = [checks.series(item) for item in listed]
    bounds = np.zeros(len(listed) + 1, np.intp)
    np.cumsum(np.fromiter(map(len, listed), np.intp, len(listed)), out=bounds[1:])
    limits.OBSERVATIONS.check(int(bounds[-1]))
    return checks.series(np.concatenate(listed)), bounds


def state_paths(model: HMM, paths: Iterable[Values], data: Sequences) -> Indices:
    """One path for each sequence, checked and joined."""
    listed = [checks.series(path) for path in paths]
    if len(listed) != len(data):
        message = _("The number of paths ({paths}) differs from the number of sequences ({sequences}).")
        raise InputError(message.format(paths=len(listed), sequences=len(data)))
    for index, (path, length) in enumerate(zip(listed, np.diff(data.bounds), strict=True)):
        if len(path) != length:
            message = _("The path has length {path}, but the sequence has length {length}.")
            raise InputError(in_sequence(message.format(path=len(path), length=length), index, len(data)))
    states = np.concatenate(listed)
    wrong = ~((states >= 0) & (states < model.n_states) & (states == np.floor(states)))
    if wrong.any():
        step = int(wrong.argmax())
        index = data.containing(step)
        message = _("Step {time} of the path is {value}, but a state's index from 0 to {most} is needed.")
        message = message.format(time=step - data.bounds[index] + 1, value=states[step], most=model.n_states - 1)
        raise InputError(in_sequence(message, index, len(data)))
    return states.astype(np.intp, copy=False)
