"""A profile as Durbin and others draw it: circles, diamonds and squares in columns, above a logo."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from hmmgui.core.profile import DELETE, INSERT, column_and_kind
from hmmgui.figures.drawing import SMALLEST_TEXT, Box, Drawing, Polyline, Shape, Text, text_width
from hmmgui.figures.graph import routes
from hmmgui.figures.graph.arrows import Arrows
from hmmgui.figures.graph.camera import Camera
from hmmgui.figures.graph.edges import Edges, point
from hmmgui.figures.graph.geometry import Frame, Geometry, is_loop
from hmmgui.figures.graph.layout import SPACING, Places
from hmmgui.figures.graph.marks import End, Marks, State
from hmmgui.figures.palette import Palette
from hmmgui.figures.profile import kind_colour
from hmmgui.figures.profile.logo import Logo
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario

_LEAST_PITCH, _MOST_PITCH = 68, 120
_LOGO_SHARE = 0.22


class _ProfileArrows(Arrows):
    """However few, they are labelled only when a step uses them, or their state is selected, or on zooming in."""

    @property
    def crowded(self) -> bool:
        return True


def profile_arrows(scenario: Scenario) -> Arrows:
    n = len(scenario.states)
    cells = [Cell("start", state) for state in np.flatnonzero(scenario.start.values).tolist()]
    cells += [Cell.move(origin, target, n) for origin, target in np.argwhere(scenario.moves.values).tolist()]
    return _ProfileArrows(tuple(cells), len(cells), ())


class ProfileGeometry(Geometry):
    """With no camera it shows as many columns as are legible, around the state `focus`."""

    def __init__(
        self,
        scenario: Scenario,
        places: Places,
        arrows: Arrows,
        frame: Frame,
        camera: Camera | None = None,
        carried: Mapping[int, complex] | None = None,
        focus: int = 0,
    ) -> None:
        begin, end = places[0] + 1j * SPACING, places[-3] + SPACING
        camera = camera or _camera(np.append(places, [begin, end]), frame, places[min(focus, len(places) - 1)])
        super().__init__(scenario, places, arrows, frame, camera, carried)
        self.begin, self.centres[-1] = camera.to_screen(np.array([begin, end]))
        self.radius = min(0.23 * SPACING * camera.across, 0.29 * SPACING * camera.down, 24 * frame.unit)
        self.logo_height = _LOGO_SHARE * frame.height * min(1.0, camera.zoom)
        self.emitting, self.foot, self._room = False, 0, frame.size

    def radius_of(self, node: int) -> float:
        return self.radius * (1.2 if node < self.n and column_and_kind(node)[1] == INSERT else 1)

    def has_arrow(self, cell: Cell) -> bool:
        return cell.table != "emission"

    def _find_route(self, cell: Cell) -> routes.Route:
        if is_loop(cell):
            return routes.loop(self.centres[cell.row] - 0.2 * self.radius, 0.72 * self.radius, -1)
        origin, target = (None, cell.row) if cell.table == "start" else (cell.row, cell.target(self.n))
        source, goal = self.begin if origin is None else self.centres[origin], self.centres[target]
        way = (goal - source) / (abs(goal - source) or 1) or 1
        return routes.arc(source, goal, self._to_edge(origin, way), self._to_edge(target, way), 0)

    def _to_edge(self, node: int | None, way: complex) -> float:
        kind = None if node is None or node == self.n else column_and_kind(node)[1]
        if kind == INSERT:
            return 1.2 * self.radius / (abs(way.real) + abs(way.imag))
        return self.radius if kind == DELETE else self.radius / max(abs(way.real), abs(way.imag))


def _camera(places: Places, frame: Frame, focus: complex) -> Camera:
    left, top, unit = float(places.real.min()), float(places.imag.min()), frame.text_scale
    width, height = max(float(np.ptp(places.real)), SPACING), max(float(np.ptp(places.imag)), SPACING)
    side, above = 34 * unit, min(26 * unit, 0.1 * frame.height)
    down = max(frame.height * (1 - _LOGO_SHARE) - 2 * above - 6, 20) / height
    across = min(max((frame.width - 2 * side) / width, _LEAST_PITCH * unit / SPACING), _MOST_PITCH * unit / SPACING)
    spare = frame.width - width * across
    x = frame.width / 2 - (focus.real - left) * across
    x = spare / 2 if spare >= 2 * side - 1 else min(side, max(x, spare - side))
    return Camera(across, down, complex(x - left * across, above - top * down))


def profile_drawing(
    scenario: Scenario, geometry: ProfileGeometry, palette: Palette, marks: Marks, digits: int
) -> Drawing:
    frame, seen = geometry.frame, set(geometry.visible)
    lit = frozenset(cell for cell in marks.highlight.parameters if cell.row in seen)
    edges = Edges(
        scenario, geometry, palette, replace(marks, highlight=replace(marks.highlight, parameters=lit)), digits
    )
    shapes = [*edges.behind(), *edges.in_front()]
    shapes += _square(geometry.begin, geometry.radius, _("Begin"), palette, None)
    logo, width = Logo(scenario), min(0.6 * SPACING * geometry.camera.across, 44 * frame.unit)
    for state in geometry.visible:
        centre = complex(geometry.centres[state])
        if state == geometry.n:
            shapes += _square(centre, geometry.radius, _("End"), palette, End())
            continue
        shapes += _node(scenario, state, centre, geometry.radius_of(state), palette, marks)
        if state % 3 == 1:
            room = Box(centre.real - width / 2, centre.imag + geometry.radius + 8, width, geometry.logo_height)
            shapes += logo.stack(column_and_kind(state)[0], room, palette)
    return Drawing(frame.width, frame.height, palette.paper, [*shapes, *edges.texts()])


def _named(centre: complex, name: str, room: float, colour: str) -> Iterator[Shape]:
    if (size := min(13, room / text_width(name, 1, bold=True))) >= 7:
        yield Text(*point(centre), name, colour, max(size, SMALLEST_TEXT), bold=True)


def _square(centre: complex, radius: float, name: str, palette: Palette, target: object) -> Iterator[Shape]:
    left, top = point(centre - radius * (1 + 1j))
    yield Box(left, top, 2 * radius, 2 * radius, 2, palette.ground, palette.muted, target=target, tip=name)
    yield from _named(centre, name, 1.85 * radius, palette.muted)


def _node(
    scenario: Scenario, state: int, centre: complex, radius: float, palette: Palette, marks: Marks
) -> Iterator[Shape]:
    kind, colour, name = column_and_kind(state)[1], kind_colour(state, palette), scenario.states[state]
    lit, selected = state in marks.highlight.states, state in marks.selected
    wrong = [each.message for each in scenario.review.problems if each.total is not None and each.row == state]
    fill = palette.tint(colour, 0.32 if lit or selected else 0.1)
    stroke, weight = palette.bad if wrong else palette.ink if selected else colour, 2.8 if lit or selected else 1.4
    left, top = point(centre - radius * (1 + 1j))
    box = Box(left, top, 2 * radius, 2 * radius, 2, target=State(state), tip=wrong[0] if wrong else name)
    if kind == INSERT:
        yield Polyline([point(centre + radius * corner) for corner in (1, 1j, -1, -1j)], stroke, weight, fill=fill)
        yield replace(box, radius=radius)
    else:
        yield replace(box, radius=radius if kind == DELETE else 2, fill=fill, stroke=stroke, weight=weight)
    yield from _named(centre, name, min(radius * (1.35 if kind == INSERT else 1.8), 8 * len(name)), palette.ink)
