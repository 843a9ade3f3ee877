"""The states of the graph, what they emit, and the small notes beside them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from hmmgui.figures.drawing import SMALLEST_TEXT, Box, Curve, Shape, Text, elide, text_width
from hmmgui.figures.graph.edges import Edges, point
from hmmgui.figures.graph.geometry import MOST_PARAMETERS, NAME_SIZE, Geometry, is_loop
from hmmgui.figures.graph.marks import End, Marks, State, Symbol, WrongSum
from hmmgui.figures.graph.room import FreeSpace
from hmmgui.figures.graph.wording import cell_label, cell_tip, fitted_name
from hmmgui.figures.palette import Palette
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.labels import column_symbol, variable_name
from hmmgui.text.names import visible
from hmmgui.text.numerals import format_number, shorten

_MOST_NOTES = 12
_MOST_NAMED_BESIDE = 30


def circle(
    centre: complex,
    radius: float,
    fill: str | None,
    stroke: str | None,
    weight: float = 1,
    target: object = None,
    tip: str = "",
) -> Box:
    left, top = point(centre - radius * (1 + 1j))
    return Box(left, top, 2 * radius, 2 * radius, radius, fill, stroke, weight, target=target, tip=tip)


def pill(centre: complex, size: complex, fill: str, stroke: str, target: object = None, tip: str = "") -> Box:
    return Box(*point(centre - size / 2), *point(size), min(size.imag, 26) / 2, fill, stroke, target=target, tip=tip)


class Nodes:
    def __init__(self, scenario: Scenario, geometry: Geometry, palette: Palette, marks: Marks, digits: int) -> None:
        self._scenario, self._geometry, self._palette, self._marks = scenario, geometry, palette, marks
        self._digits, self._unit = digits, geometry.frame.unit
        self._shown = [state for state in geometry.visible if state < geometry.n]
        self._named_beside = len(self._shown) <= _MOST_NAMED_BESIDE and not all(map(self._holds_name, self._shown))
        alone = len(marks.selected) == 1 and not geometry.arrows.dense
        self._asked_for = [marks.chosen, marks.pointed, *(Cell("start", state) for state in marks.selected if alone)]

    def states(self) -> Iterator[Shape]:
        geometry, palette, marks = self._geometry, self._palette, self._marks
        outline = min(2.0, max(1.0, geometry.radius / 10))
        for state in geometry.visible:
            centre, radius = complex(geometry.centres[state]), geometry.radius_of(state)
            if state == geometry.n:
                yield from self._end(centre, radius)
                continue
            colour, name, lit = palette.state(state), self._scenario.states[state], state in marks.highlight.states
            if state in marks.selected:
                yield circle(centre, radius + 2.5 * outline, palette.tint(colour, 0.35), palette.ink)
            fill = palette.tint(colour, 0.13 if not lit else 0.24 if radius > 12 else 0.7)
            extra = 0.9 * outline * lit
            outwards = 0 if self._named_beside else extra / 2  # A thicker rim keeps clear of the name.
            node = circle(centre, radius + outwards, fill, colour, outline + extra, State(state), shorten(name, 200))
            if not self._scenario.emits(state):
                tip = _("{state} is silent: it emits nothing.").format(state=node.tip)
                node = replace(node, fill=fill if lit else palette.paper, dashed=radius > 6, tip=tip)
            yield node
            if not self._named_beside:
                yield from self._name(name, centre, radius, palette.ink, node)

    def outputs(self) -> Iterator[Shape]:
        geometry, palette, scenario = self._geometry, self._palette, self._scenario
        size = 12 * self._unit
        lit = {cell.column for cell in self._marks.highlight.parameters if cell.table == "emission"}
        for key, centre in geometry.outputs.items():
            if scenario.numeric:
                yield from self._distribution(key, centre)
                continue
            name = elide(visible(scenario.symbols[key]), geometry.output_width - 14, size)
            room = complex(min(geometry.output_width - 4, text_width(name, size) + 24), geometry.output_height)
            colours = (
                (palette.tint(palette.accent, 0.1), palette.accent) if key in lit else (palette.ground, palette.line)
            )
            yield pill(centre, room, *colours, Symbol(key), visible(scenario.symbols[key], 200))
            yield Text(*point(centre), name, palette.ink, size)

    def names_beside(self, edges: Edges) -> list[Text]:
        """Where the states are too small to hold their names."""
        if not self._named_beside:
            return []
        room, size = FreeSpace(self._geometry), SMALLEST_TEXT * self._unit
        names = {state: shorten(self._scenario.states[state], 12) for state in self._shown}
        sizes = {state: complex(text_width(name, size, True), size) for state, name in names.items()}
        spots = {state: spot for state in names if (spot := room.beside(state, sizes[state])) is not None}
        # Only a name that meets a loop or its number moves, so that the others stay still from step to step.
        loops = FreeSpace(self._geometry, edges.loops())
        for cell in filter(is_loop, edges.labels.spots):
            loops.take(edges.labels.spots[cell], edges.labels.sizes[cell])
        moving = [state for state, spot in spots.items() if loops.is_taken(spot, sizes[state])]
        for state in spots.keys() - moving:
            loops.take(spots[state], sizes[state])
        for state in moving:
            spots[state] = loops.beside(state, sizes[state], needed=True) or spots[state]
        texts = []
        for state, spot in spots.items():
            text = Text(*point(spot), names[state], self._palette.state(state), size, bold=True, target=State(state))
            texts.append(replace(text, backing=self._palette.paper) if state in moving else text)
        return texts

    def notes(self, edges: Edges, names: list[Text]) -> Iterator[Shape]:
        """Highlighted numbers that have no arrow, wrong sums, and names too long for a small state."""
        size, shown, named = 11 * self._unit, set(self._shown), {name.target for name in names}
        notes = [*islice((note for note in self._notes() if note[0] in shown and note[3] not in named), _MOST_NOTES)]
        if not notes:
            return
        room = FreeSpace(self._geometry, edges.routes())
        for cell, place in edges.labels.spots.items():
            room.take(place, edges.labels.sizes[cell])
        for name in names:
            room.take(complex(name.x, name.y), complex(name.bounds.width, name.size))
        for state, content, colour, target, tip in notes:
            extent = complex(text_width(content, size, True) + 10, 1.5 * size)
            # The tables also highlight a step's numbers, so these may be left out.
            needed = not isinstance(target, Cell) or target in self._asked_for
            if (spot := room.beside(state, extent, needed=needed)) is not None:
                yield pill(spot, extent, self._palette.paper, colour, target, tip)
                yield Text(*point(spot), content, colour, size, bold=True, target=target, tip=tip)

    def _notes(self) -> Iterator[tuple[int, str, str, object, str]]:
        scenario, geometry, palette, marks = self._scenario, self._geometry, self._palette, self._marks
        lit = sorted(cell for cell in marks.highlight.parameters if cell.table in ("start", "emission"))
        if scenario.form.width > 1:  # Several numbers for each variable would crowd the graph.
            lit = [cell for cell in lit if cell.table == "start" or scenario.part_at(cell.column).form.symbolic]
        for cell in dict.fromkeys([*self._asked_for, *(lit if len(lit) <= 6 else [])]):
            if (
                cell
                and not scenario.is_unused(cell)
                and not geometry.has_arrow(cell)
                and (cell.table == "start" or not self._has_distribution(cell.row))
            ):
                colour = palette.accent if cell in marks.highlight.parameters else palette.ink
                yield cell.row, self._worded(cell), colour, cell, cell_tip(scenario, marks.before, cell)
        for state in sorted(marks.selected | marks.highlight.states)[:3]:
            if self._named_beside or not self._holds_name(state):
                yield state, shorten(scenario.states[state], 24), palette.state(state), State(state), ""
        for problem in scenario.review.problems:
            if problem.total is not None and (
                problem.table == "transition" or (problem.table == "emission" and geometry.emitting)
            ):
                text = _("sum {total}").format(total=format_number(problem.total, 7))
                tip = _("{problem} Click to scale them.").format(problem=problem.message)
                yield problem.row, text, palette.bad, WrongSum(problem.table, problem.row), tip

    def _holds_name(self, state: int) -> bool:
        return bool(
            fitted_name(self._scenario.states[state], self._geometry.radius_of(state), NAME_SIZE * self._unit)[0]
        )

    def _has_distribution(self, state: int) -> bool:
        return self._scenario.numeric and state in self._geometry.outputs

    def _worded(self, cell: Cell) -> str:
        scenario = self._scenario
        value = cell_label(scenario, self._marks.before, cell, self._digits)
        if cell.table == "start":
            return _("start {value}").format(value=value)
        name = visible(column_symbol(scenario, cell.column), 14)
        if scenario.part_at(cell.column).form.symbolic:
            return _("{name}: {value}").format(name=name, value=value)
        if scenario.form.width > 1:
            variable = variable_name(scenario, scenario.form.block_at(cell.column).variables_of(cell.column)[0])
            name = _("{name}: {value}").format(name=visible(variable, 12), value=name)
        return f"{name} = {value}"

    def _summary(self, state: int) -> list[Cell]:
        """Every parameter of a lone variable. Of several: each one's location, or its symbol in use or likeliest."""
        scenario = self._scenario
        if scenario.form.width == 1:
            return [Cell("emission", state, column) for column in range(scenario.form.n_columns)]
        lit = [cell.column for cell in sorted(self._marks.highlight.parameters) if cell[:2] == ("emission", state)]
        columns: list[int] = []
        for part in scenario.parts[: MOST_PARAMETERS + 2]:
            if part.form.symbolic and part.columns:
                likeliest = part.columns[int(scenario.grids["emission"].values[state, part.columns].argmax())]
                columns.append(next((column for column in lit if column in part.columns), likeliest))
            elif part.columns:
                block = next((each for each in part.form.blocks if each.parameter.location), part.form.blocks[0])
                columns += part.columns[block.slice][: part.form.width]
        return [Cell("emission", state, column) for column in columns]

    def _distribution(self, state: int, centre: complex) -> Iterator[Shape]:
        geometry, palette, marks = self._geometry, self._palette, self._marks
        cells = self._summary(state)
        more = len(cells) > MOST_PARAMETERS + 1
        cells = cells[:MOST_PARAMETERS] if more else cells
        widest = max(text_width(self._worded(cell), 1, True) for cell in cells)
        size = max(8.0, min(12 * self._unit, (geometry.output_width - 12) / widest))
        colour = palette.accent if marks.highlight.parameters.intersection(cells) else palette.state(state)
        yield Curve([point(place) for place in geometry.route_to_output(state, state)], colour, 1.4, True, True)
        room = complex(min(geometry.output_width - 4, widest * size + 18), geometry.output_height)
        yield pill(centre, room, palette.tint(colour, 0.08), colour)
        if more:
            yield Text(*point(centre + 7.5j * self._unit * len(cells)), "⋯", palette.muted, size)
        for line, cell in enumerate(cells):
            lit = cell in marks.highlight.parameters
            yield Text(
                *point(centre + 15j * self._unit * (line - (len(cells) + more - 1) / 2)),
                elide(self._worded(cell), room.real, size),
                palette.accent if lit else palette.ink,
                size,
                bold=lit or cell in (marks.pointed, marks.chosen),
                target=cell,
                tip=cell_tip(self._scenario, marks.before, cell),
            )

    def _end(self, centre: complex, radius: float) -> Iterator[Shape]:
        palette = self._palette
        yield circle(centre, radius, palette.paper, palette.muted, 1.4, End(), _("The end state"))
        yield (inner := circle(centre, 0.84 * radius, palette.ground, palette.muted))
        yield from self._name(_("End"), centre, 0.84 * radius, palette.muted, inner)

    def _name(self, name: str, centre: complex, radius: float, colour: str, node: Box) -> Iterator[Shape]:
        lines, size, bold = fitted_name(name, radius, NAME_SIZE * self._unit)
        width = max((text_width(line, size, bold) for line in lines), default=0)
        if width > 2 * radius and radius >= 17:  # A plate under the name keeps the rim from crossing it.
            room = complex(width + 4, 1.15 * size * len(lines) + 3)
            yield Box(*point(centre - room / 2), *point(room), 4, node.fill, node.stroke)
        for number, line in enumerate(lines):
            yield Text(*point(centre + 1.15j * size * (number - (len(lines) - 1) / 2)), line, colour, size, bold=bold)
