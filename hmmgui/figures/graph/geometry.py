"""The state graph in pixels. It depends on which arrows there are, and not on their numbers or colours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from hmmgui.caching import cached_property
from hmmgui.figures.drawing import SMALLEST_TEXT, text_width
from hmmgui.figures.graph import routes
from hmmgui.figures.graph.arrows import Arrows
from hmmgui.figures.graph.camera import Camera, StateSize, fitted, loop_directions, loop_length
from hmmgui.figures.graph.layout import Places, free_spot
from hmmgui.scenario import Cell, Scenario

Widths = Mapping[int, Sequence[float]]  # Of each label in ems, by the number of digits shown.

MOST_PARAMETERS = 3  # In the label of a state's distribution. A further line says that there are more.
NAME_SIZE = 12
SMALLEST_LABELLED = 11  # The radius below which only the arrows in focus have loops and labels.
_MOST_AVOIDED = 30


@dataclass(frozen=True)
class Frame:
    """The room for the picture."""

    width: float
    height: float
    text_scale: float = 1
    with_emissions: bool = False

    @property
    def size(self) -> complex:
        return complex(self.width, self.height)

    @property
    def unit(self) -> float:
        """The scale of text, which grows with the picture up to a limit."""
        return max(self.text_scale, min(1.4, self.width / 420, self.height / 340))


@dataclass(frozen=True)
class Labels:
    spots: Mapping[Cell, complex]
    sizes: Mapping[Cell, complex]
    type_size: float
    digits: int


class Geometry:
    """Its centres are the states', and then the end state's if there is one."""

    def __init__(
        self,
        scenario: Scenario,
        places: Places,
        arrows: Arrows,
        frame: Frame,
        camera: Camera | None = None,
        carried: Mapping[int, complex] | None = None,
    ) -> None:
        """With no camera, everything fits. `carried` shifts states that are being dragged, by pixels."""
        self.arrows, self.frame, self.n = arrows, frame, len(scenario.states)
        unit = frame.unit
        self.emitting = frame.with_emissions and scenario.hidden and (scenario.symbolic or scenario.form.n_columns > 0)
        if scenario.end is not None and self.n:
            places = np.append(places, free_spot(places, places[scenario.end.values[:, 0] > 0]))
        widest = max((text_width(name[:40], NAME_SIZE, True) for name in scenario.states[:100]), default=0)
        largest = unit * min(32 if self.emitting and self.n > 2 else 40, max(28, widest / 2 + 4))
        words = (word for name in scenario.states[:100] for word in name[:40].split())
        named = max((text_width(word, SMALLEST_TEXT) for word in words), default=0) / 2 + 4
        state_size = StateSize(largest, arrows.dense and self.n > 3, named)
        self.foot = 16 * unit if arrows.incomplete or arrows.unlinked else 0  # Room for a sentence.
        below = min(0.27 * frame.height, 100 * unit) if self.emitting else 0
        self._room = complex(frame.width, max(20, frame.height - self.foot - below))
        self.camera = camera or fitted(places, self.n, self._room, state_size, unit, above_symbols=self.emitting)
        self.centres = self.camera.to_screen(places)
        self.radius = state_size.radius(self.centres)
        self._silent_radii = {state: self._silent_radius(scenario.states[state]) for state in scenario.silent_states}
        for state, shift in (carried or {}).items():
            self.centres[state] += shift
        self._pinned = camera is not None and camera.zoom == 1
        self._drawn = set(arrows.cells)
        self._routes: dict[Cell, routes.Route] = {}
        self._labels: dict[object, tuple[Widths, Labels]] = {}
        self.held = False  # Labels keep their places though their widths change.

        outputs = list(arrows.symbols)
        if self.emitting and scenario.numeric:
            outputs = np.argsort(self.centres[: self.n].real, kind="stable").tolist() if self.n <= 8 else []
            outputs = list(filter(scenario.emits, outputs))
        self.output_width = frame.width / max(1, len(outputs))
        listed = scenario.form.width if scenario.form.width > 1 else scenario.form.n_columns
        lines = min(listed, MOST_PARAMETERS + 1) if scenario.numeric else 1
        self.output_height = max(26, 8 + 15 * lines) * unit
        y = frame.height - self.foot - self.output_height / 2 - 3
        # Symbols by index or, where emissions are numbers, each state's distribution by state.
        self.outputs = {key: complex((place + 0.5) * self.output_width, y) for place, key in enumerate(outputs)}

    def radius_of(self, node: int) -> float:
        return self._silent_radii.get(node, self.radius) if node < self.n else min(self.radius, 21 * self.frame.unit)

    def _silent_radius(self, name: str) -> float:
        """Smaller, as far as its name allows."""
        return min(self.radius, max(0.62 * self.radius, text_width(name[:40], 11 * self.frame.unit, True) / 2 + 4))

    @cached_property
    def visible(self) -> list[int]:
        return [int(node) for node in np.flatnonzero(self.inside(3 * self.radius))]

    def node_at(self, point: complex, slack: float = 0) -> int | None:
        if not len(self.centres):
            return None
        node = int(np.abs(self.centres - point).argmin())
        return node if abs(self.centres[node] - point) <= self.radius_of(node) + slack else None

    def has_arrow(self, cell: Cell) -> bool:
        """Whether this parameter could be drawn as one."""
        return cell.summed_in == "transition" or (
            cell.table == "emission" and cell.column in self.arrows.symbols and cell.row not in self._silent_radii
        )

    def route(self, cell: Cell) -> routes.Route:
        if cell not in self._routes:
            self._routes[cell] = self._find_route(cell)
        return self._routes[cell]

    def route_to_output(self, state: int, output: int) -> routes.Route:
        source, top = self.centres[state], self.outputs[output] - 0.5j * self.output_height
        lean = (source - top).real / self.frame.width * min(self.output_width, 30)
        return self._arc(state, None, top + lean, 0)

    def labels(self, cells: Sequence[Cell], widths: Widths, urgent: int = 0) -> Labels:
        """In the largest type, and with the most digits, that leave room for all."""
        key = tuple(cells), urgent
        if key not in self._labels or (self._labels[key][0] != widths and not self.held):
            if len(self._labels) > 200:
                self._labels.clear()
            self._labels[key] = widths, self._find_labels(cells, widths, urgent)
        return self._labels[key][1]

    def _find_labels(self, cells: Sequence[Cell], widths: Widths, urgent: int) -> Labels:
        if not cells:
            return Labels({}, {}, 0, 0)
        full, brief = max(widths), min(widths)
        roomy = self.radius >= SMALLEST_LABELLED
        tries = [(13, full)] * (len(cells) <= 16 and roomy) + [(11, full)] * (sum(widths[full]) <= 90) + [(11, brief)]
        lines = [self.route(cell) for cell in cells]
        # Among many tiny states there is no free spot, so a label may cover some.
        centres = self.centres[self.visible if roomy or len(self.visible) <= _MOST_AVOIDED else []]
        room = self.frame.size - 1j * (self.foot + (self.output_height + 4 if self.outputs else 0))
        for points, digits in dict.fromkeys(tries):
            type_size = points * self.frame.unit
            sizes = {
                cell: complex(width * type_size + 4, 1.3 * type_size)
                for cell, width in zip(cells, widths[digits], strict=True)
            }
            spots = np.array([self._spots(cell, size) for cell, size in sizes.items()])
            found = routes.place_labels(spots, lines, np.array([*sizes.values()]), centres, self.radius, room, urgent)
            middles = routes.along(lines, np.array([0.5]))[:, 0].tolist()
            in_view = (0 <= middle.real <= room.real and 0 <= middle.imag <= room.imag for middle in middles)
            if None not in compress(found, in_view):
                break
        placed = {cell: spot for cell, spot in zip(cells, found, strict=True) if spot is not None}
        return Labels(placed, sizes, type_size, digits)

    def _spots(self, cell: Cell, size: complex) -> Places:
        if is_loop(cell):
            return routes.spots_around(self.route(cell), size)
        # Arrows that fan out from one state are furthest apart near their heads.
        return routes.spots_along(
            self.route(cell), size, 0.7 if self.arrows.crowded or cell.table == "emission" else 0.5
        )

    def inside(self, slack: float) -> NDArray[np.bool_]:
        off = self.centres - self._room / 2
        return (np.abs(off.real) <= self._room.real / 2 + slack) & (np.abs(off.imag) <= self._room.imag / 2 + slack)

    @cached_property
    def _loop_directions(self) -> Places:
        reach = self.radius + loop_length(self.radius) + 14 * self.frame.unit
        within = self._room if self._pinned else 0
        # In the document's proportions, as when the room for them was measured.
        unstretched = Camera(1 / self.camera.across, 1 / self.camera.down).to_screen(self.centres)
        return loop_directions(
            unstretched, above_symbols=self.emitting, screen=self.centres, within=within, reach=reach
        )

    def _find_route(self, cell: Cell) -> routes.Route:
        if is_loop(cell):
            return routes.loop(self.centres[cell.row], self.radius_of(cell.row), self._loop_directions[cell.row])
        if cell.table == "emission":
            return self.route_to_output(cell.row, cell.column)
        target = cell.target(self.n)
        two_way = cell.table == "transition" and (
            self.arrows.crowded or Cell("transition", target, cell.row) in self._drawn
        )
        length = max(1.0, abs(self.centres[target] - self.centres[cell.row]))
        swing = (30 if self.n <= 3 else 19) * self.frame.unit
        return self._arc(cell.row, target, self.centres[target], min(0.2, swing / length) if two_way else 0)

    def _arc(self, source: int, target: int | None, goal: complex, bend: float) -> routes.Route:
        ends = [source] if target is None else [source, target]
        others = (
            np.delete(self.centres, ends) if self.n <= _MOST_AVOIDED and not self.arrows.crowded else self.centres[:0]
        )
        arrive = 0 if target is None else self.radius_of(target)
        return routes.arc_around(
            self.centres[source], goal, self.radius_of(source), arrive, bend, others, self.radius + 7
        )


def is_loop(cell: Cell) -> bool:
    return cell.table == "transition" and cell.row == cell.column
