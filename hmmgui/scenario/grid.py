"""A table of parameters that remembers how its numbers were typed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hmmgui.caching import cached_property
from hmmgui.text.arithmetic import is_arithmetic, parse_value
from hmmgui.text.numerals import exact_text, format_probability, plain_digits

TableName = Literal["start", "transition", "end", "emission"]
Index = tuple[int, int]


class Cell(NamedTuple):
    """The address of one parameter. Every table has one row a state; start and end have a single column."""

    table: TableName
    row: int
    column: int = 0

    @classmethod
    def move(cls, origin: int, target: int, n_states: int) -> "Cell":
        """Target N is the end, as in a topology."""
        return cls("end", origin) if target == n_states else cls("transition", origin, target)

    def target(self, n_states: int) -> int:
        return n_states if self.table == "end" else self.column

    @property
    def summed_in(self) -> TableName:
        """The table whose row this helps to sum to 1."""
        return "transition" if self.table == "end" else self.table


@dataclass(frozen=True, eq=False)
class Grid:
    values: NDArray[np.float64]
    typed: Mapping[Index, str] = field(default_factory=dict)  # Fractions, percentages and arithmetic only.
    locked: frozenset[Index] = frozenset()

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    @classmethod
    def of(cls, values: ArrayLike) -> "Grid":
        """A copy of a matrix, or of a vector as one column."""
        array = np.array(values, dtype=np.float64)
        return cls(array[:, None] if array.ndim == 1 else array)

    @classmethod
    def side_by_side(cls, grids: Sequence["Grid"]) -> "Grid":
        if len(grids) == 1:
            return grids[0]
        shifts = list(zip(grids, accumulate((grid.values.shape[1] for grid in grids), initial=0), strict=False))
        return cls(
            np.hstack([grid.values for grid in grids]),
            {(i, j + shift): text for grid, shift in shifts for (i, j), text in grid.typed.items()},
            frozenset((i, j + shift) for grid, shift in shifts for i, j in grid.locked),
        )

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Grid)
            and (self.typed, self.locked) == (other.typed, other.locked)
            and np.array_equal(self.values, other.values)
        )

    @cached_property
    def row_sums(self) -> NDArray[np.float64]:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(self.values.sum(axis=1))

    def text(self, row: int, column: int) -> str:
        """In full, for editing."""
        return self.typed.get((row, column)) or exact_text(self.values[row, column])

    def label(self, row: int, column: int, digits: int = 4) -> str:
        """For showing. Arithmetic gives way to its value, as in a spreadsheet."""
        typed = self.typed.get((row, column))
        return typed if typed and not is_arithmetic(typed) else format_probability(self.values[row, column], digits)

    def with_entries(self, entries: Mapping[Index, float | str]) -> "Grid":
        """Text is parsed, and kept where it is a fraction, a percentage or arithmetic."""
        values, typed = self.values.copy(), dict(self.typed)
        for index, entry in entries.items():
            typed.pop(index, None)
            values[index] = parse_value(entry) if isinstance(entry, str) else entry
            if isinstance(entry, str) and (spelling := kept_spelling(entry)):
                typed[index] = spelling
        return replace(self, values=values, typed=typed)


def kept_spelling(text: str) -> str | None:
    if is_arithmetic(text):
        return " ".join(text.split())
    spelling = "".join(plain_digits(text).split())
    return spelling if "/" in spelling or "%" in spelling else None
