"""Exports from the window. The dialogs are slow to import, so they wait until they are asked for."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Chart
from hmmgui.steps.trace import Trace
from hmmgui.table import Table

if TYPE_CHECKING:
    from hmmgui.export.exportable import Tick
    from hmmgui.learning.lab import LabResult


Figures = Mapping[str, Callable[[Palette], Drawing | Chart]]


class OnScreen(NamedTuple):
    title: str  # The page's.
    observed: bool  # Whether the page depends on the sequence.
    model_figures: Figures
    model_tables: list[Table]
    record: "Callable[[range | None, Tick], bytes]"  # As a web page: these steps of the page, or else the lesson.
    own_figures: Figures = MappingProxyType({})
    own_tables: Sequence[Table] = ()
    trace: Trace | None = None
    step: int = 0
    steps: int = 0  # How many the page has.
    lab: "LabResult | None" = None
