"""What the algorithms ask of an emission family."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import ClassVar, NamedTuple, Self

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet, read_only
from hmmgui.core.kernels.jit import CHUNK_CELLS, chunks
from hmmgui.errors import InputError
from hmmgui.i18n import _

_COUNTING = read_only(np.arange(CHUNK_CELLS))


class Evidence(NamedTuple):
    """The likelihoods of some time steps: log P(observation t | state j) = logs[rows[t], j] + shifts[rows[t]].

    No log is above 0. `scaled` is exp(logs), except that it may be 0 where that is below 1e-280.
    """

    rows: Indices
    logs: Floats
    scaled: Floats
    shifts: Floats


@quiet
def shifted_table(logs: Floats) -> tuple[Floats, Floats, Floats]:
    """The tables of Evidence, with the likeliest state of each row at 1."""
    shifts = logs.max(axis=1)
    shifts[shifts == -np.inf] = 0
    logs = logs - shifts[:, None]
    return logs, np.exp(logs), shifts


def as_rows(indices: Array) -> Indices:
    """Whole numbers as indices, with MISSING for NaN."""
    if indices.dtype.kind == "f":
        indices = np.fmax(indices, checks.MISSING)
    # Always read-only, because Numba would compile a kernel once for each kind of array.
    return read_only(np.ascontiguousarray(indices, dtype=np.intp).view())


def row_for_each(n_steps: int) -> Indices:
    return _COUNTING[:n_steps] if n_steps <= len(_COUNTING) else read_only(np.arange(n_steps))


def as_floats(values: Array) -> Floats:
    return read_only(np.ascontiguousarray(values, dtype=np.float64).view())


class Emission(ABC):
    """The distribution of an observation in each state. Frozen."""

    family: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={getattr(self, key)!r}' for key in self.keys)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and np.array_equal(self.table, other.table)

    def __hash__(self) -> int:
        return hash((self.family, self.table.shape))

    def __reduce__(self) -> tuple[type[Self], tuple[Floats, ...]]:
        return type(self), tuple(getattr(self, key) for key in self.keys)

    @classmethod
    def _unchecked(cls, *parameters: Floats) -> Self:
        emission = cls.__new__(cls)
        vars(emission).update(zip(cls.keys, map(read_only, parameters), strict=True))
        return emission

    @property
    def n_states(self) -> int:
        return len(getattr(self, self.keys[0]))

    @property
    def table(self) -> Floats:
        """The parameters, one row a state."""
        return read_only(np.column_stack([getattr(self, key) for key in self.keys]))

    @classmethod
    def from_table(cls, table: Values) -> Self:
        columns = checks.parameter(table, "table", 2).T
        if len(columns) != len(cls.keys):
            raise InputError(_("The table needs one column for each of: {keys}.").format(keys=", ".join(cls.keys)))
        return cls(*columns)

    @property
    def free_parameters(self) -> int:
        return self.table.size

    @property
    def domain(self) -> Hashable:
        """Equal for emissions that accept the same observations."""
        return self.family

    def log_likelihoods(self, observations: Values) -> Floats:
        """T × N: log P(observation t | state), and 0 where it is missing."""
        values = checks.series(observations)
        self.check(values)
        evidence = self.evidence(values, scaled=False)
        logs: Floats = evidence.logs[evidence.rows]
        logs += evidence.shifts[evidence.rows, None]
        return logs

    @abstractmethod
    def check(self, values: Array) -> None:
        """Refuse a series of numbers that this emission cannot have produced, naming the step."""

    def compact(self, values: Array) -> Array:
        """Checked values in the form that is quickest to use many times."""
        return values

    @abstractmethod
    def evidence(self, values: Array, *, scaled: bool = True) -> Evidence:
        """The likelihoods of checked values. Without `scaled`, that table need not be filled."""

    @abstractmethod
    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        """One observation from each of these states."""

    @abstractmethod
    def empty_statistics(self) -> Floats:
        """The statistics of no data, one row a state."""

    @abstractmethod
    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        """Add checked values to the statistics; weights[t, j] is state j's share of value t."""

    def accumulate_known(self, statistics: Floats, values: Array, states: Indices) -> None:
        """The same, where each value belongs wholly to one state."""
        certain = np.eye(self.n_states)
        for first, last in chunks(0, len(values), self.n_states):
            self.accumulate(statistics, values[first:last], certain[states[first:last]])

    def fit_floor(self, values: Array) -> float:
        """What `refit` needs to know of the whole data to keep a state from collapsing."""
        return 0.0

    @abstractmethod
    def refit(self, statistics: Floats, floor: float, pseudocount: float, locked: Mask | None) -> Self:
        """The likeliest parameters for the statistics. A state with no weight keeps its own."""

    @quiet
    def movement(self, before: Self) -> float:
        """The greatest relative growth of a parameter since `before`."""
        return float(np.fmax.reduce(self.table / before.table - 1, axis=None, initial=0))
