"""The plan as data, and the question where none can be made."""

import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hmmgui.data.options import ROLES
from hmmgui.data.plan import ordering
from hmmgui.data.readers.columns import Column, Floats
from hmmgui.data.readers.sheet import Sheet
from hmmgui.errors import InputError


class Question(InputError):
    """Two readings remain. The option `role` settles it, and `columns` are those in doubt."""

    def __init__(self, text: object, role: str, columns: list[Column]) -> None:
        super().__init__(str(text))
        self.role, self.columns = role, columns


@dataclass
class Plan:
    """Each role has the name of the option that sets it."""

    sheet: Sheet
    needed: int = 1  # The fewest columns that must be left to observe.
    column: list[Column] = field(default_factory=list)
    state_column: list[Column] = field(default_factory=list)
    sequence_column: list[Column] = field(default_factory=list)  # A time among these starts again for each sequence.
    time_column: list[Column] = field(default_factory=list)
    by: list[Column] = field(default_factory=list)  # Each sequence's class.
    wide: bool = False  # Each row is a sequence, and `column` has its steps.
    own: bool = False  # We wrote the table, so its names are exact and its numbers are already transformed.
    order: Literal["unknown", "kept", "reversed", "sorted"] = "unknown"
    keys: Floats | None = None  # To sort the rows by.
    ties: int = 0  # Rows that have the time of another in their sequence.
    extremes: tuple[str, ...] = ()  # Observed numbers such as -999, which may stand for a missing value.

    def role(self, column: Column) -> str | None:
        return next((role for role in ROLES if column in getattr(self, role)), None)

    @property
    def unused(self) -> list[Column]:
        taken = {column for role in ROLES for column in getattr(self, role)}
        return [column for column in self.sheet.columns if column not in taken]

    @property
    def spare(self) -> list[Column]:
        """The unused columns that hold anything, if one of them can be given a role and enough still be observed."""
        unused = self.unused
        return [column for column in unused if (self.column or len(unused) > self.needed) and column.kind != "empty"]

    def groups(self, *further: Column) -> ordering.Codes:
        """Each row's sequence, as it would be if these further columns divided them too."""
        labelling = [column for column in self.sequence_column if column not in self.time_column]
        groups = ordering.labels([*labelling, *further], len(self.sheet.lines))
        if self.by:  # A sequence has one class. With no times, each block of rows is a sequence.
            in_blocks = not self.time_column and ordering.in_blocks(groups)
            groups = ordering.labels([*labelling, *further, *self.by], len(self.sheet.lines))
            groups = np.append(0, np.cumsum(np.diff(groups) != 0)) if in_blocks else groups
        for column in set(self.sequence_column) & set(self.time_column):
            for keys in ordering.time_keys([column])[:1]:
                changes, rows = ordering.differences(keys, groups), ordering.next_rows(groups)
                starts = rows[changes * (1 if self.own else ordering.direction(changes)) <= 0]
                groups = ordering.numbered(groups + ordering.count_up(starts, groups).astype(np.int64))
        return groups


def option_for(column: Column) -> str:
    """How to name it on a command line."""
    return column.heading if re.fullmatch(r"[\w.-]+", column.heading) else str(column.index + 1)
