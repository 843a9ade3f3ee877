"""The arrows of the state graph and their labels, with their numbers and colours."""

import heapq
from collections.abc import Sequence

from hmmgui.figures.drawing import Curve, Point, Shape, Text, text_width
from hmmgui.figures.graph.arrows import arrows_of
from hmmgui.figures.graph.geometry import SMALLEST_LABELLED, Geometry, Labels, is_loop
from hmmgui.figures.graph.marks import Arrow, Marks
from hmmgui.figures.graph.routes import Route
from hmmgui.figures.graph.wording import cell_label, cell_tip, trend
from hmmgui.figures.palette import Palette
from hmmgui.scenario import Cell, Scenario

_MOST_AT_REST = 240
_MOST_LIT = 40
_MOST_LABELLED = 90
_MOST_PRESENTED = 24  # With more arrows, large type labels only those that the step or the pointer touches.
_MOST_URGENT = 26
_MOST_IN_FOCUS = 3  # Selected states whose arrows stand out.


def point(place: complex) -> Point:
    return float(place.real), float(place.imag)


class Edges:
    def __init__(self, scenario: Scenario, geometry: Geometry, palette: Palette, marks: Marks, digits: int) -> None:
        self._scenario, self._geometry, self._palette, self._marks = scenario, geometry, palette, marks
        self._singled = {cell for cell in (marks.pointed, marks.chosen) if cell and geometry.has_arrow(cell)}
        states = marks.selected if len(marks.selected) <= _MOST_IN_FOCUS else ()
        own = arrows_of(scenario, states, geometry.arrows.symbols)
        if geometry.radius < SMALLEST_LABELLED:  # Only the first few get a label.
            own.sort(key=lambda cell: (cell.row not in states, -scenario.value(cell)))
        self._own = set(own)
        self._dimming = bool(own) and geometry.arrows.dense
        lit = self._strongest(marks.highlight.parameters) + self._strongest(marks.highlight.rivals)
        self._focus = list(dict.fromkeys([*own, *lit]))
        self._front = dict.fromkeys([*sorted(self._singled), *self._focus])
        roomy = geometry.radius >= SMALLEST_LABELLED
        seen = set(geometry.visible)
        self._back = [
            cell
            for cell in geometry.arrows.cells
            if (roomy or not is_loop(cell)) and (cell.row in seen or cell.column in seen)
        ][:_MOST_AT_REST]
        self.labels = self._place_labels(roomy, digits)

    def behind(self) -> list[Shape]:
        return [self._curve(cell) for cell in self._back if cell not in self._front]

    def in_front(self) -> list[Shape]:
        return [self._curve(cell) for cell in reversed(self._front)]

    def routes(self) -> list[Route]:
        return [self._geometry.route(cell) for cell in (*self._back, *self._front)]

    def loops(self) -> list[Route]:
        return [self._geometry.route(cell) for cell in (*self._back, *self._front) if is_loop(cell)]

    def texts(self) -> list[Text]:
        return [self._label(cell, spot) for cell, spot in self.labels.spots.items()]

    def _strongest(self, cells: frozenset[Cell]) -> list[Cell]:
        grids = self._scenario.grids
        drawn = [(-grids[cell.table].values.item(cell[1:]), cell) for cell in cells if self._geometry.has_arrow(cell)]
        return [cell for negated, cell in heapq.nsmallest(_MOST_LIT, drawn) if negated]

    def _place_labels(self, roomy: bool, digits: int) -> Labels:
        """Labels keep their places from step to step, unless one that this step uses had no room."""
        arrows, zoomed = self._geometry.arrows, self._geometry.camera.zoom > 1
        crowded = arrows.crowded or (self._geometry.frame.unit > 1 and arrows.total > _MOST_PRESENTED)
        resting = self._back if roomy and (not crowded or (zoomed and len(self._back) <= _MOST_LABELLED)) else []
        labels = self._labels_of(resting, digits)
        if all(cell in labels.spots for cell in self._front):
            return labels
        most = _MOST_URGENT if roomy else _MOST_URGENT // 3
        for urgent in (self._focus[:most], list(self._front)[:most]):
            labels = self._labels_of(list(dict.fromkeys([*urgent, *resting])), digits, len(urgent))
            if self._singled <= labels.spots.keys():
                break
        return labels

    def _labels_of(self, cells: Sequence[Cell], digits: int, urgent: int = 0) -> Labels:
        widths = {}
        for count in {digits, 2}:
            own = [text_width(self._text(cell, count), 1) for cell in cells]
            # Short labels get the usual room too, so that they need not move as their numbers change.
            usual = min(max(own, default=0), text_width("0." + "0" * count, 1))
            widths[count] = [max(width, usual) for width in own]
        return self._geometry.labels(cells, widths, urgent)

    def _text(self, cell: Cell, digits: int) -> str:
        return cell_label(self._scenario, self._marks.before, cell, digits)

    def _in_state_colour(self, cell: Cell) -> bool:
        arrows = self._geometry.arrows
        return not arrows.crowded and (arrows.dense or cell.table == "emission")

    def _curve(self, cell: Cell) -> Curve:
        geometry, palette, highlight = self._geometry, self._palette, self._marks.highlight
        value, crowded, in_front = self._scenario.value(cell), geometry.arrows.crowded, cell in self._front
        boldness = min(1.0, max(0.45, geometry.radius / 30)) * geometry.frame.unit
        weight = (1 + 2.6 * min(1.0, max(0.0, value))) * boldness
        if cell in highlight.parameters:
            colour, weight = palette.accent, weight + 0.6 * boldness
        elif cell in self._singled:
            colour, weight = palette.ink, weight + 0.6
        elif cell in self._own:
            colour = palette.state(cell.row) if cell.row in self._marks.selected else palette.muted
            weight += 0.7 * (crowded and cell.row in self._marks.selected)
        elif cell in highlight.rivals:
            colour = palette.muted
        elif self._dimming or (crowded and self._front):
            colour = palette.faint
        elif self._in_state_colour(cell):
            colour = palette.tint(palette.state(cell.row), 0.5)
        else:
            colour = palette.tint(palette.line, 0.7 + value) if crowded else palette.line
        pointable = in_front or not crowded
        return Curve(
            [point(place) for place in geometry.route(cell)],
            colour,
            round(weight, 1),
            arrow=geometry.radius >= (12 if self._dimming else 7) or cell in self._singled or cell in self._own,
            dashed=cell.table == "emission" or not value,
            target=Arrow(cell) if pointable else None,
            tip=cell_tip(self._scenario, self._marks.before, cell) if pointable else "",
        )

    def _label(self, cell: Cell, spot: complex) -> Text:
        palette, before, lit = self._palette, self._marks.before, cell in self._marks.highlight.parameters
        if lit:
            colour = palette.accent
        elif not 0 <= self._scenario.value(cell) <= 1:
            colour = palette.bad
        elif cell in self._front:
            colour = palette.ink
        elif self._dimming or (before and not trend(self._scenario, before, cell)):
            colour = palette.muted
        else:
            colour = palette.state(cell.row) if self._in_state_colour(cell) else palette.ink
        return Text(
            *point(spot),
            self._text(cell, self.labels.digits),
            colour,
            self.labels.type_size,
            bold=lit or cell in self._singled,
            backing=palette.faint if cell in self._singled else palette.paper,
            target=cell,
            tip=cell_tip(self._scenario, before, cell),
        )
