"""What a data file may leave open."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["letter", "word"]
NO_COLUMN = ""


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader. A column is named by its heading or its number from 1, or is NO_COLUMN."""

    column: str | None = None
    state_column: str | None = None
    sequence_column: str | None = None
    time_column: str | None = None
    unit: Unit | None = None
    header: bool | None = None  # Whether a table has a row of headings.
    sheet: str | None = None
    encoding: str | None = None
