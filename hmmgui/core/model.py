"""The model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core import checks
from hmmgui.core.arrays import Floats, Indices, Mask, Values, read_only
from hmmgui.core.checks import MOST_ROUNDING, SUM_TOLERANCE
from hmmgui.core.dynamics import Dynamics
from hmmgui.core.emissions import Emission, of_symbols
from hmmgui.core.topology import Topology, silence_problem, silent_order
from hmmgui.displayed import Displayed
from hmmgui.errors import InputError
from hmmgui.i18n import _


@dataclass(frozen=True, init=False, eq=False)
class HMM(Displayed):
    """A hidden Markov model, or with no emission a visible chain whose observations are state indices.

    transition[i, j] is P(next state j | state i). With `end`, P(stop | state i), each row and its end sum to 1.
    A `partial` model's rows are used as they stand. They may sum to less than 1, or pass it by their rounding.
    `silent` lists the states that emit nothing. The emission may leave them out; its rows for them are not used.
    """

    start: Floats
    transition: Floats
    emission: Emission | None
    end: Floats | None
    partial: bool
    silent: tuple[int, ...]
    minus_one_is_label = False  # Its document has a symbol “-1”, which a caller's −1 may mean in place of MISSING.

    def __init__(
        self,
        start: Values,
        transition: Values,
        emission: Emission | None = None,
        end: Values | None = None,
        partial: bool = False,
        *,
        silent: Iterable[int] = (),
    ) -> None:
        vars(self).update(
            start=checks.probabilities(start, "start", 1),
            transition=checks.probabilities(transition, "transition", 2),
            emission=emission,
            end=None if end is None else checks.probabilities(end, "end", 1),
            partial=bool(partial),
        )
        self._set_silent(silent)
        self._check_shapes()
        self._check_sums()
        if self.silent:
            silent_order(self.transition, self.silent)

    @classmethod
    def on(cls, topology: Topology, emission: Emission | None, partial: bool = False) -> Self:
        return cls(topology.start, topology.transition, emission, topology.end, partial, silent=topology.silent)

    def _reestimated(self, start: Floats, moves: Floats, emission: Emission | None) -> Self:
        """Without the checks: an M-step's result is valid, and searches make many thousands."""
        model, topology = object.__new__(type(self)), Topology(read_only(start), read_only(moves), self.silent)
        vars(model).update(start=start, transition=topology.transition, end=topology.end, topology=topology)
        vars(model).update(emission=emission, partial=self.partial, silent=self.silent)
        return model

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return self.on, (self.topology, self.emission, self.partial)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, HMM)
            and (self.emission, self.partial, self.silent) == (other.emission, other.partial, other.silent)
            and all(np.array_equal(getattr(self, key), getattr(other, key)) for key in ("start", "transition", "end"))
        )

    def __hash__(self) -> int:
        return hash((self.n_states, self.emission))

    @property
    def n_states(self) -> int:
        return len(self.start)

    @cached_property
    def emitter(self) -> Emission:
        """The emission; in a visible chain, each state emits its own index."""
        return of_symbols(np.eye(self.n_states)) if self.emission is None else self.emission

    @cached_property
    def topology(self) -> Topology:
        return Topology.of(self.start, self.transition, self.end, self.silent)

    @cached_property
    def dynamics(self) -> Dynamics:
        return Dynamics(self.start, self.transition, self.end, self.silent)

    @cached_property
    def emits(self) -> Mask:
        emits = np.ones(self.n_states, np.bool_)
        emits[list(self.silent)] = False
        return read_only(emits)

    def emitting(self, path: Indices) -> Indices:
        """A path without its silent states, which leaves one state for each observation."""
        return path[self.emits[path]] if self.silent else path

    def log_emissions(self, observations: Values) -> Floats:
        """T × N: log P(observation t | state), and 0 where it is missing."""
        return self.emitter.log_likelihoods(observations)

    def _set_silent(self, silent: Iterable[int]) -> None:
        if isinstance(silent, str) or not isinstance(silent, Iterable):
            raise InputError(_("“silent” must be a list of the indices of states."))
        listed = list(silent)
        if any(isinstance(state, bool | np.bool_) for state in listed):
            raise InputError(_("“silent” must be a list of the indices of states."))
        states = vars(self)["silent"] = tuple(sorted({checks.whole_number(state, "silent", 0) for state in listed}))
        if not states:
            return
        if states[-1] >= self.n_states:
            message = _("“silent” has {state}, but a state's index from 0 to {most} is needed.")
            raise InputError(message.format(state=states[-1], most=self.n_states - 1))
        if problem := silence_problem(len(states), self.n_states, hidden=self.emission is not None):
            raise InputError(problem)
        if isinstance(self.emission, Emission) and self.emission.n_states == self.n_states - len(states):
            vars(self)["emission"] = self.emission.of_states(np.maximum(self.emits.cumsum() - 1, 0))

    def _check_shapes(self) -> None:
        n = self.n_states
        if self.transition.shape != (n, n):
            message = _("“transition” is {rows} × {columns}, but “start” calls for {states} × {states}.")
            raise InputError(message.format(rows=len(self.transition), columns=self.transition.shape[1], states=n))
        if self.emission is not None and not isinstance(self.emission, Emission):
            raise InputError(_("“emission” must be None, or made by one of hmmgui's emission families."))
        sizes = {
            "end": n if self.end is None else len(self.end),
            "emission": n if self.emission is None else self.emission.n_states,
        }
        for name, size in sizes.items():
            if size != n:
                message = _("“{name}” and “start” differ in their number of states: {size} and {states}.")
                raise InputError(message.format(name=name, size=size, states=n))

    def _check_sums(self) -> None:
        total = self.start.sum()
        if self._wrong(total):
            raise InputError(_("“start” sums to {total:.10g}, not 1.").format(total=total))
        self._check_rows("transition", self.topology.moves, with_end=self.topology.stops)
        if self.emission is not None:
            for block in self.emission.form.distributions:
                rows = self.emission.table[:, block.slice]
                if self.silent:
                    rows = np.where(self.emits[:, None], rows, block.neutral())
                self._check_rows(block.parameter.key, rows)

    def _wrong(self, totals: Values) -> Values:
        return (totals - 1 - MOST_ROUNDING if self.partial else abs(totals - 1)) > SUM_TOLERANCE

    def _check_rows(self, name: str, matrix: Floats, *, with_end: bool = False) -> None:
        totals = matrix.sum(axis=1)
        wrong = self._wrong(totals)
        if not wrong.any():
            return
        row = int(wrong.argmax())
        if with_end:
            message = _("Row {row} of “{name}” and its end probability sum to {total:.10g}, not 1.")
        elif np.allclose(matrix.sum(axis=0), 1):
            message = _("Row {row} of “{name}” sums to {total:.10g}, not 1. Its columns sum to 1, so transpose it.")
        else:
            message = _("Row {row} of “{name}” sums to {total:.10g}, not 1.")
        raise InputError(message.format(row=row + 1, name=name, total=totals[row]))
