"""An alignment while its profile is built. Only the rows and columns in view are laid out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hmmgui.core.profile import GAP
from hmmgui.figures.drawing import Box, Drawing, Shape, Text, elide, text_width
from hmmgui.figures.palette import Palette
from hmmgui.figures.profile import kind_colour
from hmmgui.i18n import _
from hmmgui.scenario.alignment import Alignment
from hmmgui.scenario.document import profile_states
from hmmgui.steps.profile.building import Focus
from hmmgui.text.numerals import format_share


@dataclass(frozen=True)
class Column:
    index: int


@dataclass(frozen=True)
class Row:
    index: int


class AlignmentLayout:
    def __init__(self, alignment: Alignment, width: float, height: float, scale: float, *, traced: bool) -> None:
        """Once rows are `traced`, each letter has its state beneath it."""
        self.alignment, self.width, self.height, self.scale = alignment, width, height, scale
        names = [_("gaps"), *alignment.names[:50]]
        self.left = min(0.25 * width, max(text_width(name[:20], 12 * scale) for name in names) + 10)
        self.top = 38 * scale
        self.pitch = min(46 * scale, max((width - self.left) / alignment.width, self._least_pitch))
        self.lift = 6 * scale * traced
        least_row = (30 if traced else 16) * scale
        self.row_pitch = min(40 * scale, max((height - self.top - 2) / len(alignment.rows), least_row))
        self.columns = max(1, min(alignment.width, int((width - self.left) / self.pitch + 1e-6)))
        self.rows = max(1, min(len(alignment.rows), int((height - self.top) / self.row_pitch)))

    @property
    def _least_pitch(self) -> float:
        return (31 if self.alignment.width < 100 else 36) * self.scale

    def following(self, focus: Focus, first: int, top: int) -> tuple[int, int]:
        """The first column and the top row, scrolled as little as shows the step."""
        column = focus.column
        if focus.state is not None:
            decided = self.alignment.counts.matches.cumsum()
            column = min(int(decided.searchsorted((focus.state + 2) // 3)) + 1, self.alignment.width - 1)
            first = min(first, max(0, column - 1))
        if column is not None:
            first = min(max(first, column - self.columns + 1), column)
        if focus.row is not None:
            top = min(max(top, focus.row - self.rows + 1), focus.row)
        return first, top


def alignment_drawing(layout: AlignmentLayout, focus: Focus, first: int, top: int, palette: Palette) -> Drawing:
    alignment, scale = layout.alignment, layout.scale
    columns = range(first, min(alignment.width, first + layout.columns))
    rows = range(top, min(len(alignment.rows), top + layout.rows))
    shapes: list[Shape] = [Text(2, 27 * scale, _("gaps"), palette.muted, 11 * scale, "start")]
    for row in rows:
        name, y = alignment.names[row], layout.top + (row - top + 0.5) * layout.row_pitch - layout.lift
        colour, text = palette.accent if row == focus.row else palette.muted, elide(name, layout.left - 6, 12 * scale)
        shapes.append(Text(2, y, text, colour, 12 * scale, "start", target=Row(row), tip=name[:200]))
    for column in columns:
        shapes += _column(layout, focus, column, layout.left + (column - first) * layout.pitch, rows, palette)
    return Drawing(layout.width, layout.height, palette.paper, shapes)


def _column(
    layout: AlignmentLayout, focus: Focus, column: int, left: float, rows: range, palette: Palette
) -> Iterator[Shape]:
    alignment, scale, counts = layout.alignment, layout.scale, layout.alignment.counts
    x, decided, names = left + layout.pitch / 2, column < focus.decided, profile_states(counts.length)
    k, match = int(counts.matches[: column + 1].sum()), bool(counts.matches[column])
    own = 3 * k - 2 * match
    colour, current = kind_colour(own, palette), column == focus.column
    if decided:
        height = layout.top + len(rows) * layout.row_pitch - 2
        fill, stroke = palette.tint(colour, 0.11) if match else palette.paper, palette.accent if current else None
        yield Box(left + 1, 1, layout.pitch - 2, height, 5, fill, stroke, 2, target=Column(column))
        gaps = np.count_nonzero(counts.codes[:, column] == GAP) / len(alignment.rows)
        yield Text(x, 27 * scale, format_share(gaps, 0), palette.muted, 11 * scale)
    heading = names[own] if decided else str(column + 1)
    yield Text(
        x, 11 * scale, heading, colour if decided else palette.muted, 11 * scale, bold=decided, target=Column(column)
    )
    for row in rows:
        top, state = layout.top + (row - rows.start) * layout.row_pitch, int(counts.states[row, column])
        letter, traced = alignment.rows[row][column].replace("-", "–"), row < focus.traced and state >= 0
        if traced and (row == focus.row or state == focus.state):
            fill = palette.tint(palette.accent, 0.12)
            yield Box(left + 2, top, layout.pitch - 4, layout.row_pitch - 2, 4, fill, palette.accent, 1.4)
        middle = top + layout.row_pitch / 2 - 1
        ink = palette.line if decided and state < 0 else palette.ink
        yield Text(x, middle - layout.lift, letter, ink, 13 * scale, bold=True, target=Row(row))
        if traced:
            yield Text(x, middle + 7 * scale, names[state], kind_colour(state, palette), 11 * scale)
