"""The model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Floats, Values, read_only
from hmmgui.core.checks import SUM_TOLERANCE
from hmmgui.core.dynamics import Dynamics
from hmmgui.core.emissions import Emission, of_symbols
from hmmgui.core.topology import Topology
from hmmgui.errors import InputError
from hmmgui.i18n import _


@dataclass(frozen=True, init=False, eq=False)
class HMM:
    """A hidden Markov model, or with no emission a visible chain whose observations are state indices.

    transition[i, j] is P(next state j | state i). With `end`, P(stop | state i), each row and its end sum to 1.
    A `partial` model is an excerpt of a larger one: its rows may sum to less than 1 and are used as they stand.
    """

    start: Floats
    transition: Floats
    emission: Emission | None
    end: Floats | None
    partial: bool
    minus_one_is_label = False  # Its document has a symbol “-1”, which a caller's −1 may mean in place of MISSING.

    def __init__(
        self,
        start: Values,
        transition: Values,
        emission: Emission | None = None,
        end: Values | None = None,
        partial: bool = False,
    ) -> None:
        vars(self).update(
            start=checks.probabilities(start, "start", 1),
            transition=checks.probabilities(transition, "transition", 2),
            emission=emission,
            end=None if end is None else checks.probabilities(end, "end", 1),
            partial=bool(partial),
        )
        self._check_shapes()
        self._check_sums()

    @classmethod
    def on(cls, topology: Topology, emission: Emission | None, partial: bool = False) -> Self:
        return cls(topology.start, topology.transition, emission, topology.end, partial)

    def _reestimated(self, start: Floats, moves: Floats, emission: Emission | None) -> Self:
        """Without the checks: an M-step's result is valid, and searches make many thousands."""
        model, topology = object.__new__(type(self)), Topology(read_only(start), read_only(moves))
        vars(model).update(start=start, transition=topology.transition, end=topology.end, topology=topology)
        vars(model).update(emission=emission, partial=self.partial)
        return model

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.start, self.transition, self.emission, self.end, self.partial)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, HMM)
            and (self.emission, self.partial) == (other.emission, other.partial)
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
        return Topology.of(self.start, self.transition, self.end)

    @cached_property
    def dynamics(self) -> Dynamics:
        return Dynamics(self.start, self.transition, self.end)

    def log_emissions(self, observations: Values) -> Floats:
        """T × N: log P(observation t | state), and 0 where it is missing."""
        return self.emitter.log_likelihoods(observations)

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
                self._check_rows(block.parameter.key, self.emission.table[:, block.slice])

    def _wrong(self, totals: Values) -> Values:
        return (totals - 1 if self.partial else abs(totals - 1)) > SUM_TOLERANCE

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
