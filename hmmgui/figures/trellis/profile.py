"""A profile's trellis as a matrix: positions by the profile's columns, with M, D and I in each cell."""

from collections.abc import Iterator

from hmmgui.core.profile import INSERT, MATCH, column_and_kind
from hmmgui.figures.drawing import Box, Shape, Text
from hmmgui.figures.palette import Palette
from hmmgui.figures.profile import kind_colour
from hmmgui.figures.trellis.layout import Layout
from hmmgui.figures.trellis.scene import Scene
from hmmgui.i18n import _
from hmmgui.scenario.profile import consensus
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.formula.writer import FULL_DIGITS


def matrix_frames(scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    """Each of the profile's columns is named by its number and its likeliest letter."""
    scenario, rows, scale = scene.board.solution.scenario, layout.states, layout.scale
    likeliest = consensus(scenario)
    for column in range(column_and_kind(rows[0])[0], column_and_kind(rows[-1])[0] + 1):
        first, last = max(3 * column - 2, rows[0]), min(3 * column, rows[-1])
        top, bottom = layout.y(first - 0.5) + 1, layout.y(last + 0.5) - 1
        name = f"{column}  {scenario.symbols[likeliest[column - 1]]}" if column else "0"
        tip = _("Column {number} of the profile, and its likeliest letter").format(number=column) if column else ""
        yield Text(2, (top + bottom) / 2, name, palette.ink, 13 * scale, "start", bold=True, tip=tip)
        for time in layout.times:
            left = layout.x(time) - layout.cell_width / 2
            yield Box(left, top, layout.cell_width, bottom - top, 4, palette.field, palette.line)


def matrix_entry(place: Place, on_path: bool, scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    board, marks, (time, state) = scene.board, scene.marks, place[:2]
    current, kind, colour = place == marks.cell, column_and_kind(state)[1], kind_colour(state, palette)
    secret = current and marks.hidden and not marks.value_known
    text = board.layer.text(time, state) if board.filled(time, state) and not secret else ""
    pointed = scene.pointed is not None and scene.pointed[:2] == (time, state)
    stroke = colour if place in marks.lit or (board.lit and board.lit(time, state)) else None
    stroke = palette.bad if place in marks.dead else palette.accent if current or on_path else stroke
    stroke = palette.ink if pointed else scene.overlay.cells.get(place, stroke)
    fill = palette.tint(colour, 0.06 + 0.35 * board.layer.share(time, state)) if text else None
    x, y, width, height = layout.x(time), layout.y(state), layout.cell_width - 3, layout.row_pitch - 2
    y += 1.5 * ((kind == MATCH) - (kind == INSERT))
    name = board.solution.scenario.states[state]
    tip = f"{name}: {board.layer.text(time, state, FULL_DIGITS)}" if text else name
    yield Box(x - width / 2, y - height / 2, width, height, 3, fill, stroke, 2, target=place, tip=tip)
    size = min(13 * layout.scale, 0.74 * layout.row_pitch)
    yield Text(x - width / 2 + 9 * layout.scale, y, name[0], colour, size, bold=True)
    yield Text(x + width / 2 - 4, y, "?" if secret else text, palette.ink, size, "end", bold=current or on_path)


def alignment_strip(scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    """The path so far as an alignment of the sequence with the profile's likeliest letters."""
    board, scale, solution = scene.board, layout.scale, scene.board.solution
    if board.path is None or scene.marks.hidden or not solution.scenario.profile_length:
        return
    known, path = board.path_times or range(len(board.path)), board.path
    pitch = min(22 * scale, max(11 * scale, layout.across / len(path)))
    first = max(0, min(known.start, len(path) - int(layout.across / pitch)))
    rows = [layout.height - (2 - row - 0.4) * 17 * scale for row in range(2)]
    for y, label in zip(rows, (_("profile"), _("sequence")), strict=True):
        yield Text(2, y, label, palette.muted, 12 * scale, "start")
    likeliest, time = consensus(solution.scenario), int(solution.model.emits[path[:first]].sum())
    stop = min(len(path), first + int(layout.across / pitch))
    for number in range(first, stop):
        state = int(path[number])
        (column, kind), emits = column_and_kind(state), bool(solution.model.emits[state])
        above = "·" if kind == INSERT else solution.scenario.symbols[likeliest[column - 1]]
        below = board.observation(time) if emits else "–"
        time += emits
        if number == stop - 1 < len(path) - 1:
            above = below = "…"
        x, tip = layout.left + (number - first + 0.5) * pitch, solution.scenario.states[state]
        for y, text in zip(rows, (above, below.lower() if kind == INSERT else below), strict=True):
            if number in known:
                yield Text(x, y, text, kind_colour(state, palette), 13 * scale, bold=y == rows[1], tip=tip)
