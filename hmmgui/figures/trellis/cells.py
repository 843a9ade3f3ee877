"""The trellis zoomed in: observations above, states down the side, and a number in each cell."""

from collections.abc import Iterator
from functools import partial

from hmmgui.figures.drawing import SMALLEST_TEXT, Box, Run, Shape, Text, elide, text_width
from hmmgui.figures.palette import Palette
from hmmgui.figures.profile import states_palette
from hmmgui.figures.trellis.arrows import arrow_shapes
from hmmgui.figures.trellis.layout import NAME_SIZE, NUMBER_SIZE, Layout, caption_text, is_matrix
from hmmgui.figures.trellis.profile import alignment_strip, matrix_entry, matrix_frames
from hmmgui.figures.trellis.scene import Scene
from hmmgui.i18n import _
from hmmgui.steps.board import Board
from hmmgui.steps.formula.tree import WHOLE_COLUMN, Place, spans
from hmmgui.steps.formula.writer import FULL_DIGITS
from hmmgui.table import Entry, entry_text
from hmmgui.text.numerals import format_number, without_long_nines


def cell_shapes(scene: Scene, layout: Layout, palette: Palette) -> list[Shape]:
    path = {*scene.on_path(layout.times)}
    matrix = is_matrix(scene.board) and layout.mode == "numbers"
    cell = matrix_entry if matrix else _cell
    return [
        *_caption(layout, palette),
        *(matrix_frames(scene, layout, palette) if matrix else state_names(layout, palette)),
        *_observations(scene, layout, palette),
        *arrow_shapes(scene, layout, palette),
        *(
            shape
            for time in layout.times
            for state in layout.states
            if scene.board.has_cell(time, state)
            for shape in cell(Place(time, state), Place(time, state) in path, scene, layout, palette)
        ),
        *_footers(scene, layout, palette),
        *alignment_strip(scene, layout, palette),
    ]


def state_names(layout: Layout, palette: Palette) -> Iterator[Shape]:
    """Where the rows are too thin for every name, some of them."""
    size = min(NAME_SIZE * layout.scale, max(SMALLEST_TEXT, 0.85 * layout.row_pitch))
    colours = states_palette(layout.board.solution.scenario, palette)
    every = int(size / layout.row_pitch) + 1
    for state in layout.states[every // 2 :: every]:
        name = layout.board.solution.scenario.states[state]
        text = elide(name, layout.left - 8, size, bold=True)
        yield Text(2, layout.y(state), text, colours.state(state), size, "start", bold=True, tip=name)


def _caption(layout: Layout, palette: Palette) -> Iterator[Shape]:
    board = layout.board
    layers = [layer for layer in (board.beside, board.layer) if layer]
    for row, layer in enumerate(layers):
        runs = tuple(Run(span.text, span.script) for span in spans(layer.caption))
        runs = (Run(board.joint.lstrip()), *runs) if row else runs
        y = (31 - 18 * (len(layers) - 1 - row)) * layout.scale
        width = 1.08 * Text(0, 0, runs, palette.muted, NAME_SIZE).bounds.width
        size = max(SMALLEST_TEXT, NAME_SIZE * min(layout.scale, layout.left / width))
        yield Text(
            2, y, runs, palette.muted, size, "start", serif=any(run.script for run in runs), tip=caption_text(board)
        )


def _observations(scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    board, scale, solution = scene.board, layout.scale, scene.board.solution
    numbered = layout.mode == "numbers"
    first_time, lead = board.layer.notation.first_time, f"{board.layer.notation.symbols.t} = " if numbered else ""
    needed = text_width(f"{layout.times[-1] + 1:,}", 11 * scale) + 8
    every = 1 if numbered else next(n for n in (1, 2, 5, 10, 20) if n * layout.pitch >= needed or n == 20)
    for time in layout.times:
        x, number, text = layout.x(time), time + first_time, board.observation(time)
        if number % every == 0:
            yield Text(x, 8 * scale, f"{lead}{number:,}", palette.muted, 11 * scale)
        if not text:
            continue
        fill, stroke, target, tip = palette.ground, None, None, text
        if time >= solution.known:
            fill, stroke = palette.paper, palette.line
        if time == scene.marks.time:
            fill, stroke = palette.tint(palette.accent, 0.1), palette.accent
        if solution.impossible_at is not None and time == min(solution.impossible_at, solution.length - 1):
            fill, stroke, target = palette.tint(palette.bad, 0.12), palette.bad, Place(time, WHOLE_COLUMN, "impossible")
            tip = _("Every path dies here. Click to see why.")
        room, size = layout.pitch - (18 if numbered else 4) * scale, 13 * scale
        if solution.scenario.form.width > 1 and text.startswith("("):  # The box takes the brackets' place.
            text = text[1:].removesuffix(")")
            size = max(11 * scale, min(size, 0.99 * room / text_width(text, 1)))
            while text_width(text, size) > room and ", " in (whole := text.removesuffix(", …")):
                text = whole[:200].rpartition(", ")[0] + ", …"  # Whole values, since part of a number misleads.
        shown = elide(text, room, size)
        width = min(layout.pitch - 3, max(text_width(shown, size) + 22 * scale, 34 * scale))
        if not numbered and shown != text:
            shown = _rounded(board, time, room, size) if solution.scenario.numeric else text[0]
        box = x - width / 2, 19 * scale, width, 24 * scale, min(width / 2, 12 * scale)
        yield Box(*box, fill, stroke, dashed=time >= solution.known, target=target, tip=tip)
        yield Text(x, 31 * scale, shown, palette.ink, size)


def _rounded(board: Board, time: int, room: float, size: float) -> str:
    """The first variable with fewer digits, if that fits. A number that was cut short would read as another."""
    solution = board.solution
    for digits in (3, 2, 1):
        text = solution.scenario.observation_text(solution.series, time, partial(format_number, digits=digits), 1)
        first = text.removeprefix("(").split(", ")[0]
        if text_width(first, size) <= room:
            return first
    return "…"


def _cell(place: Place, on_path: bool, scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    board, marks, (time, state) = scene.board, scene.marks, place[:2]
    current = place == marks.cell
    secret = current and marks.hidden and not marks.value_known
    filled = board.filled(time, state) and not secret
    text = board.layer.text(time, state) if filled else ""
    earlier = ""
    if board.beside and board.beside_filled(time, state) and not (secret and not board.filled(time, state)):
        earlier = board.beside.text(time, state)
    colour = states_palette(board.solution.scenario, palette).state(state)
    fill, stroke, weight = palette.paper, palette.faint, 1.0
    if text:
        fill, stroke, weight = palette.tint(colour, 0.06 + 0.3 * board.layer.share(time, state)), colour, 1.4
        if layout.mode == "dots":
            fill = palette.tint(colour, 0.06 + 0.9 * board.layer.share(time, state))
    elif earlier:
        stroke = colour
    if place in marks.lit or on_path or (board.lit and board.lit(time, state)):
        stroke, weight = (palette.accent, 2.4) if on_path or not marks.cell or marks.cell.layer else (colour, 2.6)
    if place in marks.dead:
        fill, stroke, weight = palette.tint(palette.bad, 0.1), palette.bad, 2.2
    if current:
        stroke, weight = palette.accent, 3.2
    x, y, width, height = layout.x(time), layout.y(state), layout.cell_width, layout.cell_height
    pointed = scene.pointed
    rings = [scene.overlay.cells.get(place)]
    if pointed and pointed.time == time and pointed.state in (state, WHOLE_COLUMN) and pointed.onward is None:
        rings.append(None if any(footer.place(time) == pointed for footer in board.footers) else palette.ink)
    for number, ring in enumerate(filter(None, rings), 1):
        grown = (2 + 2.5 * number) * layout.scale
        box = x - width / 2 - grown, y - height / 2 - grown, width + 2 * grown, height + 2 * grown
        yield Box(*box, height / 2 + grown, None, ring, 2 * layout.scale)
    tip = ""
    if text:
        tip = board.layer.notation.symbols.lettered(_("{state} at t = {time}")).format(
            state=board.solution.scenario.states[state], time=time + board.layer.notation.first_time
        )
        tip += ": " + board.layer.text(time, state, FULL_DIGITS)
    weight *= layout.scale if layout.mode == "numbers" else 0.75
    yield Box(
        x - width / 2,
        y - height / 2,
        width,
        height,
        min(width, height) / 2,
        fill,
        stroke,
        weight,
        dashed=not board.solution.model.emits[state],
        target=place,
        tip=tip,
    )
    if layout.mode == "numbers":
        yield from _numbers(x, y, earlier, "?" if secret else text, current or on_path, layout, palette)


def _footer_text(entry: Entry, digits: int) -> str:
    text = entry_text(entry, digits)
    return without_long_nines(text, digits) if isinstance(entry, float) else text


def _numbers(
    x: float, y: float, earlier: str, text: str, bold: bool, layout: Layout, palette: Palette
) -> Iterator[Shape]:
    if layout.stacked and earlier:
        size, joint = (NUMBER_SIZE - 1) * layout.scale, layout.board.joint.lstrip()
        yield Text(x, y - 0.62 * size, earlier, palette.ink if bold and not text else palette.muted, size)
        yield Text(x, y + 0.62 * size, joint + text, palette.ink if text else palette.muted, size, bold=bold)
        return
    size = min(NUMBER_SIZE * layout.scale, 0.68 * layout.cell_height)
    lead = earlier + layout.board.joint if earlier else ""
    widths = text_width(lead, size), text_width(text, size, bold)
    shrink = min(1.0, (layout.cell_width - 12) / max(1.0, sum(widths)))
    size *= max(shrink, 0.3)
    if earlier:
        x += (widths[0] - widths[1]) * shrink / 2
        yield Text(x, y, lead, palette.ink if bold and not text else palette.muted, size, "end")
    if text:
        yield Text(x, y, text, palette.ink, size, "start" if earlier else "middle", bold=bold)


def _footers(scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    board, marks, size = scene.board, scene.marks, 12 * layout.scale
    for row, footer in enumerate(board.footers):
        y = layout.footer_y(row)
        yield Text(2, y, elide(footer.label, layout.left - 8, size), palette.muted, size, "start", tip=footer.label)
        for time in layout.times if layout.mode == "numbers" else ():
            if footer.shown(time):
                place, entry = footer.place(time), footer.entry(time)
                secret = marks.hidden and place == marks.cell
                lit = place in (marks.cell, scene.pointed)
                text = "?" if secret else _footer_text(entry, board.layer.notation.digits)
                tip = "" if secret else entry_text(entry, FULL_DIGITS)
                colour = palette.accent if lit else palette.ink
                yield Text(layout.x(time), y, text, colour, size, bold=lit, target=place, tip=tip)
    truth, names = board.truth, board.solution.scenario.states
    if truth is not None:
        y = layout.footer_y(len(board.footers))
        yield Text(2, y, elide(_("true state"), layout.left - 4, size), palette.muted, size, "start")
        for time in layout.times:
            if 0 <= time < len(truth) and (state := int(truth[time])) >= 0:
                text = elide(names[state], layout.pitch - 4, size)
                text = text if layout.mode == "numbers" or text == names[state] else text[0]
                yield Text(layout.x(time), y, text, palette.state(state), size, tip=names[state])
