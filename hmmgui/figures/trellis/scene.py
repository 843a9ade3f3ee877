"""All that one picture of the trellis shows."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.core import HMM
from hmmgui.core.inference.factors import Path
from hmmgui.steps.board import Board
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.marks import Marks


@dataclass(frozen=True, eq=False)
class PathLine:
    """The states in turn, from time 0. A negative one leaves a gap."""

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
            for number, place in path_cells(self.board.solution.model, path, times):
                asked = place.time == self.marks.time and (
                    number == known.start or not self.board.solution.model.silent
                )
                if number in known and not (self.marks.hidden and asked):
                    yield place


def path_cells(model: HMM, states: Sequence[int] | NDArray[Any], times: range) -> Iterator[tuple[int, Place]]:
    """The cells that a path passes in these columns, each with its number in the path."""
    columns = Path(model, np.asarray(states)).columns if model.silent else range(len(states))
    for number in range(bisect_left(columns, times.start), bisect_left(columns, times.stop)):
        yield number, Place(int(columns[number]), int(states[number]))
