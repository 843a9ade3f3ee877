"""What the pointer does between a press and its release. Points are in pixels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from hmmgui.figures.drawing import Box, Curve, Shape
from hmmgui.figures.graph import routes
from hmmgui.figures.graph.edges import point
from hmmgui.figures.graph.geometry import Geometry
from hmmgui.figures.graph.nodes import circle
from hmmgui.figures.palette import Palette
from hmmgui.gui.panels.graph.commands import Commands
from hmmgui.gui.panels.graph.picture import Picture
from hmmgui.scenario import Cell, Scenario

RIM = 8  # How far outside a state its rim can be caught.
_PIXELS_A_NOTCH = 2.5


@dataclass
class Drag:
    picture: Picture
    commands: Commands
    start: complex

    def click(self) -> None:
        """Released where it was pressed."""

    def move(self, at: complex) -> None:
        pass

    def drop(self) -> None:
        pass

    def end(self) -> None:
        """Comes last, whether it was dropped or given up."""

    def shapes(self, palette: Palette) -> Iterator[Shape]:
        return iter(())


@dataclass
class Pan(Drag):
    def move(self, at: complex) -> None:
        self.picture.pan(at - self.start)
        self.start = at


@dataclass
class Band(Drag):
    kept: frozenset[int]
    corner: complex | None = None

    def move(self, at: complex) -> None:
        self.corner, geometry = at, self.picture.geometry
        off, half = geometry.centres[: geometry.n] - (self.start + at) / 2, (at - self.start) / 2
        caught = (abs(off.real) <= abs(half.real)) & (abs(off.imag) <= abs(half.imag))
        self.picture.select(self.kept.union(caught.nonzero()[0].tolist()))

    def shapes(self, palette: Palette) -> Iterator[Shape]:
        if self.corner is not None:
            size = self.corner - self.start
            left, top = min(self.start.real, self.corner.real), min(self.start.imag, self.corner.imag)
            yield Box(left, top, abs(size.real), abs(size.imag), stroke=palette.muted, dashed=True)


@dataclass
class Scrub(Drag):
    """Rightwards or upwards raises the value."""

    cell: Cell
    before: Scenario

    def __post_init__(self) -> None:
        self._gesture = object()

    def click(self) -> None:
        self.commands.type_value(self.cell)

    def move(self, at: complex) -> None:
        self.turn_to(((at - self.start).real - (at - self.start).imag) / _PIXELS_A_NOTCH)

    def within_reach(self, notches: float) -> float:
        """Notches turned past 0 or 1 need not be turned back."""
        if not self.before.is_probability(self.cell):
            return notches
        now = 100 * self.before.value(self.cell)
        return min(max(notches, math.floor(-now)), math.ceil(100 - now))

    def turn_to(self, notches: float) -> None:
        self.picture.hold(True)
        self.commands.nudge(self.before, self.cell, notches, self._gesture)

    def end(self) -> None:
        self.picture.hold(False)


@dataclass
class Link(Drag):
    """A new arrow on its way from a state."""

    source: int

    def __post_init__(self) -> None:
        self._home = self.picture.geometry
        self.cell: Cell | None = None
        self._at: complex | None = None
        self._has_left = False

    def move(self, at: complex) -> None:
        self._at = at
        self._has_left |= abs(at - self._home.centres[self.source]) > self._home.radius + RIM
        self.cell = cell_towards(self._home, self.source, at, RIM)
        if self.cell == Cell("transition", self.source, self.source) and not self._has_left:
            self.cell = self.cell if abs(at - self.start) > self._home.radius / 2 else None

    def drop(self) -> None:
        if self.cell is not None:
            self.commands.draw_arrow(self.cell)

    def shapes(self, palette: Palette) -> Iterator[Shape]:
        home, colour = self._home, palette.state(self.source)
        if self.cell is not None:
            route = home.route(self.cell)
            if self.cell.table != "emission":
                target = self.cell.target(home.n)
                yield circle(home.centres[target], home.radius_of(target) + 4, None, colour, 3)
        elif self._at is not None and abs(self._at - home.centres[self.source]) > home.radius + 4:
            route = routes.arc(home.centres[self.source], self._at, home.radius, 0, 0)
        else:
            return
        yield Curve([point(place) for place in route], colour, 2.5, arrow=True, dashed=self.cell is None)


@dataclass
class Carry(Link):
    """Moves the selected states. Nobody means to put one state on top of another, so that draws an arrow instead."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._shifts: dict[int, complex] = {}

    def click(self) -> None:
        self.picture.select([self.source])

    def move(self, at: complex) -> None:
        home, states = self._home, self.picture.selected
        self._has_left |= abs(at - home.centres[self.source]) > home.radius
        self.cell = cell_towards(home, self.source, at, 0) if self._has_left and len(states) == 1 else None
        if self.cell == Cell("transition", self.source, self.source) and abs(at - self.start) > home.radius / 2:
            self.cell = None
        self._shifts = {} if self.cell else dict.fromkeys(states, at - self.start)
        self.picture.carry(self._shifts)

    def drop(self) -> None:
        self.picture.carry({})
        if self._shifts:
            self.commands.move_states(self._shifts)
        super().drop()

    def end(self) -> None:
        self.picture.carry({})


def cell_towards(geometry: Geometry, source: int, at: complex, slack: float) -> Cell | None:
    node = geometry.node_at(at, slack)
    if node is not None:
        return Cell.move(source, node, geometry.n)
    for symbol in geometry.arrows.symbols:
        off = at - geometry.outputs[symbol]
        if abs(off.real) < min(45, geometry.output_width / 2) and abs(off.imag) < geometry.output_height / 2 + slack:
            return cell if geometry.has_arrow(cell := Cell("emission", source, symbol)) else None
    return None
