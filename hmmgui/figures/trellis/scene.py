"""All that one picture of the trellis shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from hmmgui.steps.board import Board
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.marks import Marks


@dataclass(frozen=True, eq=False)
class PathLine:
    """One state for each time from 0. A negative one leaves a gap."""

    states: Sequence[int] | NDArray[Any]
    colour: str
    weight: float = 3
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Overlay:
    """Drawn over any trellis. Paths that share an arrow run side by side."""

    paths: Sequence[PathLine] = ()
    cells: Mapping[Place, str] = field(default_factory=dict)  # Ringed, in these colours.


@dataclass(frozen=True, eq=False)
class Scene:
    board: Board
    marks: Marks = field(default_factory=Marks)
    overlay: Overlay = field(default_factory=Overlay)
    pointed: Place | None = None  # The source of the number under the mouse.

    def on_path(self, times: range) -> Iterator[Place]:
        """The board's own path, as far as it is computed and not hidden for practice."""
        path, known = self.board.path, self.board.path_times
        if path is not None:
            known = range(len(path)) if known is None else known
            for time in range(max(times.start, known.start), min(times.stop, known.stop)):
                if not (self.marks.hidden and time == self.marks.time):
                    yield Place(time, int(path[time]))
