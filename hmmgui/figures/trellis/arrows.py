"""The lines between the cells of a trellis."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from hmmgui.figures.drawing import Curve, Point, Shape, Text, text_width
from hmmgui.figures.palette import Palette
from hmmgui.figures.trellis.layout import Layout, is_matrix
from hmmgui.figures.trellis.scene import Scene, path_cells
from hmmgui.steps.marks import Arrow

_MOST_FAINT_LINES = 200
_LEAST_STRAIGHT = 18


def arrow_shapes(scene: Scene, layout: Layout, palette: Palette) -> list[Shape]:
    arrows = list(scene.marks.arrows)
    if scene.board.arrows:
        arrows += [arrow for time in layout.times for arrow in scene.board.arrows(time)]
    arrows = [arrow for arrow in arrows if _in_view(layout, arrow)]
    return [
        *(() if is_matrix(scene.board) else _mesh(layout, palette)),
        *_pointers(scene, layout, palette),
        *_paths(scene, layout, palette),
        *_step_arrows(arrows, scene, layout, palette),
        *(_labels(arrows, layout, palette) if layout.mode == "numbers" else ()),
    ]


def _in_view(layout: Layout, arrow: Arrow) -> bool:
    """Whether the columns of both its ends are."""
    return arrow.time in layout.times and layout.board.solution.target_time(arrow.time, arrow.target) in layout.times


def _within_column(layout: Layout, arrow: Arrow) -> bool:
    return not layout.board.solution.model.emits[arrow.target]


def _arc(layout: Layout, arrow: Arrow, lift: float = 0) -> tuple[Point, ...]:
    """A move to a silent state: straight to a neighbour where there is room, and else round the right of the column."""
    x, rows = layout.x(arrow.time), arrow.target - arrow.origin
    y0, y1 = (min(max(layout.y(state), layout.body_top), layout.body_bottom) for state in arrow[1:3])
    inset = math.copysign(layout.cell_height / 2, rows)
    if abs(rows) == 1 and layout.row_pitch - layout.cell_height >= _LEAST_STRAIGHT * layout.scale:
        y0, y1 = (
            y + side * inset * (state in layout.states)
            for y, side, state in ((y0, 1, arrow.origin), (y1, -1, arrow.target))
        )
        return (x + lift, y0), (x + lift, y1)
    edge = x + layout.cell_width / 2
    reach = min((16 + 5 * abs(rows)) * layout.scale, 0.6 * (layout.pitch - layout.cell_width)) + lift
    y0, y1 = y0 + 0.4 * inset, y1 - 0.4 * inset
    return (edge, y0), (edge + reach, y0 + 0.15 * (y1 - y0)), (edge + reach, y1 - 0.15 * (y1 - y0)), (edge, y1)


def _ends(layout: Layout, time: int, origin: int, target: int, lift: float = 0) -> tuple[Point, Point]:
    half = layout.cell_width / 2 + 2
    spread = 0.18 * layout.cell_height * ((origin > target) - (origin < target))
    return (layout.x(time) + half, layout.y(origin) + lift), (
        layout.x(time + 1) - half,
        layout.y(target) + spread + lift,
    )


def _line(
    layout: Layout, arrow: Arrow, colour: str, weight: float, *, dashed: bool = False, lift: float = 0
) -> Iterator[Curve]:
    """Cut off where it leaves the rows in view."""
    (x0, y0), (x1, y1) = _ends(layout, arrow.time, arrow.origin, arrow.target, lift)
    top, bottom = layout.body_top, layout.body_bottom
    if max(y0, y1) <= top or min(y0, y1) >= bottom:
        return
    if _within_column(layout, arrow):
        headed = arrow.target in layout.states and layout.mode == "numbers"
        yield Curve(_arc(layout, arrow, lift), colour, weight * layout.scale, headed, dashed)
        return

    def inside(x: float, y: float) -> Point:
        kept = min(max(y, top), bottom)
        return (x, y) if kept == y else (x0 + (x1 - x0) * (kept - y0) / (y1 - y0), kept)

    headed = arrow.target in layout.states and x1 - x0 > 24 and layout.mode == "numbers"
    yield Curve((inside(x0, y0), inside(x1, y1)), colour, weight * layout.scale, headed, dashed)


def _mesh(layout: Layout, palette: Palette) -> Iterator[Shape]:
    board, rows = layout.board, slice(layout.states.start, layout.states.stop)
    moves = np.argwhere(board.solution.model.transition[rows, rows]) + rows.start
    if len(moves) * (len(layout.times) - 1) <= _MOST_FAINT_LINES:
        colour = palette.tint(palette.faint, 0.8)
        for origin, target in moves.tolist():
            for arrow in (Arrow(time, origin, target) for time in layout.times):
                if _in_view(layout, arrow) and board.has_cell(arrow.time, origin):
                    if not _within_column(layout, arrow):
                        yield Curve(_ends(layout, *arrow[:3]), colour)
                    elif board.has_cell(arrow.time, target):
                        yield Curve(_arc(layout, arrow), colour)


def _pointers(scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    board, marks = scene.board, scene.marks
    if board.pointers is None:
        return
    colour = palette.muted if board.path is None and len(layout.states) <= 5 else palette.line
    weight = 0.8 if is_matrix(board) else 1.5
    busy = marks.cell[:2] if marks.cell and board.path is None else None
    for time in layout.times:
        for state in layout.states:
            origin = board.pointer(time, state) if board.filled(time, state) and (time, state) != busy else None
            if origin is not None and origin < board.solution.n_states:
                arrow = Arrow(board.solution.source_time(time, state), origin, state)
                yield from _line(layout, arrow, colour, weight) if _in_view(layout, arrow) else ()


def _paths(scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    for before, after in pairwise(scene.on_path(layout.times)):
        yield from _line(layout, Arrow(before.time, before.state, after.state), palette.accent, 3)
    paths = scene.overlay.paths
    for number, path in enumerate(paths):
        lift = (number - (len(paths) - 1) / 2) * min(6 * layout.scale, 0.6 * layout.cell_height / len(paths))
        for (_number, before), (_next, after) in pairwise(
            path_cells(scene.board.solution.model, path.states, layout.times)
        ):
            arrow = Arrow(before.time, before.state, after.state)
            if arrow.origin >= 0 and arrow.target >= 0:
                yield from _line(layout, arrow, path.colour, path.weight, dashed=path.dashed, lift=lift)


def _step_arrows(arrows: list[Arrow], scene: Scene, layout: Layout, palette: Palette) -> Iterator[Shape]:
    pointed = scene.pointed
    if pointed and pointed.onward is not None and pointed.time in layout.times:
        arrow = Arrow(pointed.time, pointed.state, pointed.onward)
        yield from _line(layout, arrow, palette.ink, 5) if _in_view(layout, arrow) else ()
    alone = len({arrow[1:3] for arrow in arrows if arrow.kind == "used"}) == 1
    for arrow in sorted(arrows, key=lambda arrow: arrow.kind == "used"):
        if arrow.kind == "used":
            yield from _line(layout, arrow, palette.accent, 3 if alone else 2)
        else:
            colour = palette.bad if arrow.kind == "dead" else palette.tint(palette.accent, 0.55)
            yield from _line(layout, arrow, colour, 1.4, dashed=True)


def _labels(arrows: list[Arrow], layout: Layout, palette: Palette) -> Iterator[Shape]:
    """Each label is nearer the end where the arrows are furthest apart."""
    size, room = 12 * layout.scale, layout.pitch - layout.cell_width - 10 * layout.scale
    arrows = [
        arrow
        for arrow in arrows
        if (arrow.label or arrow.result) and arrow.origin in layout.states and arrow.target in layout.states
    ]
    origins, targets = len({arrow.origin for arrow in arrows}), len({arrow.target for arrow in arrows})
    texts = [" = ".join(filter(None, (arrow.label, arrow.result))) for arrow in arrows]
    if any(text_width(text, size, bold=True) > room for text in texts):
        texts = [arrow.label or arrow.result for arrow in arrows]
    taken: list[Point] = []
    for arrow, text in sorted(zip(arrows, texts, strict=True), key=lambda pair: pair[0].kind != "used"):
        width = text_width(text, size, bold=True)
        (x0, y0), (x1, y1) = _ends(layout, arrow.time, arrow.origin, arrow.target)
        edge = min(0.5, max(0.36, (width / 2 + 3) / max(1.0, x1 - x0)))
        share = edge if origins > targets else 1 - edge if targets > origins else 0.5
        x, y = x0 + (x1 - x0) * share, y0 + (y1 - y0) * share
        y -= 0.95 * size if arrow.origin == arrow.target and layout.row_pitch > 3.6 * size else 0
        if _within_column(layout, arrow):
            arc = Curve(_arc(layout, arrow), palette.ink)
            x, y = arc.at(0.5 if len(arc.points) == 2 or origins == targets else 0.3 if origins > targets else 0.7)
            next_column = arc.points[0][0] + layout.pitch - layout.cell_width
            x = min(x + width / 2 + 7, min(next_column + 3, layout.width - 1) - width / 2)
        crowded = any(abs(x - other[0]) < width and abs(y - other[1]) < size for other in taken)
        if width <= room + 8 and not crowded:
            taken.append((x, y))
            colour = {"used": palette.accent, "rival": palette.muted, "dead": palette.bad}[arrow.kind]
            yield Text(x, y, text, colour, size, bold=arrow.kind != "rival", backing=palette.paper)
