"""The model unrolled in time as a Bayesian network, with the joint probability's factors on its arrows."""

from collections.abc import Iterator

from hmmgui.figures.drawing import Curve, Drawing, Run, Shape, Text, elide
from hmmgui.figures.graph.edges import point
from hmmgui.figures.graph.geometry import Frame
from hmmgui.figures.graph.nodes import circle
from hmmgui.figures.palette import Palette
from hmmgui.i18n import _
from hmmgui.scenario import Part, Scenario, Series
from hmmgui.scenario.labels import part_name
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.highlight import Highlight
from hmmgui.text.names import visible
from hmmgui.text.numerals import format_number

Runs = tuple[Run, ...]
_COLUMN, _OUTPUT = 105, 60  # The least widths of a time step, and of each node in it where there are several.
_MOST_OUTPUTS = 3


def unrolled_drawing(
    scenario: Scenario,
    series: Series | None,
    frame: Frame,
    palette: Palette,
    notation: Notation,
    highlight: Highlight | None = None,
    time: int | None = None,
) -> Drawing:
    """As many time steps as fit, around `time`. The factors that a step uses there are highlighted."""
    network = _Network(scenario, series, frame, palette, notation, highlight or Highlight(), time)
    return Drawing(frame.width, frame.height, palette.paper, [*network.columns(), *network.product()])


class _Network:
    def __init__(
        self,
        scenario: Scenario,
        series: Series | None,
        frame: Frame,
        palette: Palette,
        notation: Notation,
        highlight: Highlight,
        time: int | None,
    ) -> None:
        self._scenario, self._series, self._frame, self._palette = scenario, series, frame, palette
        self._notation, self._time = notation, time
        self._unit = unit = min(frame.unit, frame.width / 340, frame.height / 250)
        self._lit = {cell.table for cell in highlight.parameters}
        self._length = len(series) if series else None
        # With too many variables for a node each, None stands for those in the middle.
        parts = scenario.parts
        self._outputs: list[Part | None] = [*parts] if len(parts) <= _MOST_OUTPUTS else [parts[0], None, parts[-1]]
        self._emitting = {cell.column for cell in highlight.parameters if cell.table == "emission"}
        self._several = len(parts) > 1
        column = _OUTPUT * len(self._outputs) + 20 if self._several else _COLUMN
        room = max(2, int((frame.width - 40 * unit) / (column * unit)))
        count = min(room, self._length or room)
        first = max(0, min((time or 0) - count // 2, (self._length or count) - count))
        self._times = range(first, first + count)
        self._pitch = min((frame.width - 130 * unit) / max(1, count - 1), 150 * unit)
        if self._several:
            self._pitch = min(frame.width / count, 1.4 * column * unit)
        self._radius = 20 * unit
        self._foot = 13 * unit * self._several  # For the variables' names.
        self._drop = min(frame.height - 165 * unit - self._foot, 115 * unit) if scenario.hidden else 0
        self._top = (frame.height - self._drop - self._foot - 150 * unit) / 2 + 50 * unit

    def columns(self) -> Iterator[Shape]:
        hidden, radius, unit = self._scenario.hidden, self._radius, self._unit
        for time in self._times:
            centre = self._centre(time)
            if time:
                yield from self._transition(time)
            else:
                lit = "start" in self._lit
                yield self._arrow(centre - radius - 34 * unit, centre - radius, lit)
                yield self._factor(centre - radius - 18 * unit - 30j * unit, self._given(self._state(0)), lit)
            yield from self._node(centre, self._state(time), time, observed=not hidden)
            if self._several:
                yield from self._variables(time)
            elif hidden:
                below, lit = centre + 1j * self._drop, "emission" in self._lit and time == self._time
                yield self._arrow(centre + 1j * radius, below - 1j * radius, lit)
                yield self._factor((centre + below) / 2, self._given(self._output(time), self._state(time)), lit)
                yield from self._node(below, self._output(time), time, observed=True)
        last = self._times[-1]
        after = self._centre(last) + radius
        if last + 1 != self._length:
            yield self._arrow(after, after + 22 * unit, False)
            yield Text(*point(after + 33 * unit), "⋯", self._palette.muted, 15 * unit)
        elif self._scenario.end is not None:
            yield self._arrow(after, after + 30 * unit, "end" in self._lit)
            stop = self._given((Run(_("end")),), self._state(last))
            yield self._factor(after + 8 * unit - 30j * unit, stop, "end" in self._lit)

    def product(self) -> Iterator[Shape]:
        state, before, output = self._state("t"), self._state("t−1"), self._output("t")
        factors = [*self._given(self._state(0)), Run(" ∏"), Run(f"t>{self._notation.first_time}", "sub"), Run(" ")]
        factors += self._given(state, before)
        if self._several:
            factors += [Run(" ∏"), Run("t,k", "sub"), Run(" "), *self._given(self._output("t", "k"), state)]
        elif self._scenario.hidden:
            factors += [Run(" ∏"), Run("t", "sub"), Run(" "), *self._given(output, state)]
        if self._scenario.end is not None:
            factors += [
                Run(" "),
                *self._given((Run(_("end")),), self._state("T" if self._notation.first_time else "T−1")),
            ]
        x, y = self._frame.width / 2, self._top + self._drop + self._foot + 66 * self._unit
        text = _("The joint probability is the product of the arrows:")
        if self._scenario.silent:
            text = _("Each move sums over the silent states on its way:")
        caption = elide(text, self._frame.width, 12 * self._unit)
        yield Text(x, y, caption, self._palette.muted, 12 * self._unit)
        wide = Text(0, 0, tuple(factors), "", 100).bounds.width * 1.15
        size = min(14 * self._unit, 100 * self._frame.width / wide)
        yield Text(x, y + 22 * self._unit, tuple(factors), self._palette.ink, size, serif=True)

    def _transition(self, time: int) -> Iterator[Shape]:
        end, unit = self._centre(time) - self._radius, self._unit
        lit = "transition" in self._lit and time == self._time
        if time == self._times[0]:
            yield Text(*point(end - 33 * unit), "⋯", self._palette.muted, 15 * unit)
            yield self._arrow(end - 22 * unit, end, lit)
        else:
            start = self._centre(time - 1) + self._radius
            yield self._arrow(start, end, lit)
            yield self._factor(
                (start + end) / 2 - 14j * unit, self._given(self._state(time), self._state(time - 1)), lit
            )

    def _variables(self, time: int) -> Iterator[Shape]:
        """A node for each, with its value and its name beneath."""
        scenario, palette, unit, count = self._scenario, self._palette, self._unit, len(self._outputs)
        centre, spacing, radius = self._centre(time), (self._pitch - 8 * unit) / count, 17 * unit
        factors = []
        for place, part in enumerate(self._outputs):
            below = centre + (place - (count - 1) / 2) * spacing + 1j * self._drop
            if part is None:
                yield Text(*point(below), "⋯", palette.muted, 15 * unit)
                continue
            lit = time == self._time and any(column in part.columns for column in self._emitting)
            along, name = (below - centre) / abs(below - centre), self._output(time, str(part.number + 1))
            yield self._arrow(centre + along * self._radius, below - along * radius, lit)
            # The middle one of three stands lower, clear of its neighbours.
            share = 0.66 if 2 * place + 1 == count else 0.42 if count == 3 else 0.5
            spot = complex(centre.real + 0.88 * (below - centre).real, centre.imag + share * self._drop)
            factors.append(self._factor(spot, self._given(name, self._state(time)), lit))
            value, words = self._value(part, time), part_name(scenario, part)
            fill, tip = palette.faint if value != "?" else palette.paper, f"{words} = {value}" if value else words
            yield circle(below, radius, fill, palette.accent if lit else palette.muted, 2.4 if lit else 1.6, tip=tip)
            yield Text(*point(below), name, palette.ink, 14 * unit * (1 if time < 99 else 0.65), serif=True)
            for line, (text, colour) in enumerate(((value, palette.ink), (words, palette.muted))):
                spot = below + 1j * (radius + (10 + 14 * line) * unit)
                yield Text(*point(spot), elide(text, spacing - 3, 11 * unit), colour, 11 * unit, tip=tip)
        yield from factors

    def _value(self, part: Part, time: int) -> str:
        if not self._series:
            return ""
        values = self._scenario.observed_columns(self._series.observations[time : time + 1])[part.observed]
        texts = ("?" if x is None else x if isinstance(x, str) else format_number(x) for (x,) in values)
        return visible(", ".join(texts))

    def _node(self, centre: complex, name: Runs, time: int, *, observed: bool) -> Iterator[Shape]:
        palette, unit = self._palette, self._unit
        fill, tip = (palette.faint, _("Observed")) if observed else (palette.paper, _("Hidden"))
        now = time == self._time
        yield circle(centre, self._radius, fill, palette.accent if now else palette.muted, 2.4 if now else 1.6, tip=tip)
        yield Text(*point(centre), name, palette.ink, 15 * unit * (1 if time < 999 else 0.65), serif=True)
        if observed and self._series:
            text = elide(visible(self._scenario.observation_text(self._series, time)), self._pitch - 8, 12 * unit)
            yield Text(*point(centre + 1j * (self._radius + 12 * unit)), text, palette.ink, 12 * unit)

    def _centre(self, time: int) -> complex:
        return complex(self._frame.width / 2 + (time - (self._times[0] + self._times[-1]) / 2) * self._pitch, self._top)

    def _arrow(self, start: complex, end: complex, lit: bool) -> Curve:
        return Curve(
            [point(start), point(end)], self._palette.accent if lit else self._palette.line, 2.2 if lit else 1.6, True
        )

    def _factor(self, spot: complex, runs: Runs, lit: bool) -> Text:
        colour = self._palette.accent if lit else self._palette.ink
        return Text(*point(spot), runs, colour, 12 * self._unit, serif=True, backing=self._palette.paper)

    def _state(self, time: int | str) -> Runs:
        return self._variable(BOOKS[self._notation.book].state[0], time)

    def _output(self, time: int | str, variable: str = "") -> Runs:
        letter, index = self._variable(BOOKS[self._notation.book].observation[0], time)
        return letter, Run(f"{index.text},{variable}", "sub") if variable else index

    def _variable(self, letter: str, time: int | str) -> Runs:
        return Run(letter), Run(time if isinstance(time, str) else str(time + self._notation.first_time), "sub")

    @staticmethod
    def _given(event: Runs, condition: Runs = ()) -> Runs:
        return Run("P("), *event, *((Run(" | "), *condition) if condition else ()), Run(")")
