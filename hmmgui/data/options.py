"""What a data file may leave open."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal

Unit = Literal["letter", "word", "segment"]  # The last is by character, with the words as true states.
Columns = str | Sequence[str] | None
NO_COLUMN = ""
KEEP_EXTREMES = "none"
ROLES = ("column", "state_column", "time_column", "sequence_column", "by")  # The options that name columns.


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader. A column is named by its heading or its number from 1, or is NO_COLUMN."""

    column: Columns = None
    state_column: Columns = None
    sequence_column: Columns = None
    time_column: Columns = None
    by: Columns = None  # The column of each sequence's class.
    unit: Unit | None = None
    header: bool | None = None  # Whether a table has a row of headings.
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    encoding: str | None = None
    wide: str | None = None  # FIRST:LAST, the columns that are the steps of each row.
    transform: str | None = None  # A key of TRANSFORMS, or "none" to set aside the model's.
    missing: str | Sequence[str] | None = None  # Cells that mean no observation. With KEEP_EXTREMES, -999 is a number.

    @property
    def given(self) -> set[str]:
        return {field.name for field in fields(self) if getattr(self, field.name) is not None}


def listed(choice: Columns) -> list[str]:
    """The columns that an option names."""
    return [name for name in ([choice] if isinstance(choice, str) else choice or ()) if name != NO_COLUMN]
