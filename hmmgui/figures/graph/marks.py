"""What a click in the graph can mean, and what is highlighted in it. A label's target is its Cell."""

from dataclasses import dataclass, field

from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.grid import TableName
from hmmgui.steps.highlight import Highlight


@dataclass(frozen=True)
class State:
    index: int


@dataclass(frozen=True)
class Symbol:
    index: int


@dataclass(frozen=True)
class End:
    pass


@dataclass(frozen=True)
class Arrow:
    cell: Cell


@dataclass(frozen=True)
class WrongSum:
    table: TableName
    row: int


@dataclass(frozen=True)
class Marks:
    highlight: Highlight = field(default_factory=Highlight)
    pointed: Cell | None = None
    before: Scenario | None = None  # Numbers that differ from these are marked.
    selected: frozenset[int] = frozenset()
    chosen: Cell | None = None  # The selected arrow or label. It is drawn even at zero.
