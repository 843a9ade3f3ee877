"""Two paths on the trellis and, beneath it, the ratio of their factors at each step."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from hmmgui.figures.drawing import Box, Curve, Drawing, Polyline, Shape, Text, text_width
from hmmgui.figures.palette import Palette
from hmmgui.figures.trellis import Layout, Overlay, PathLine, Scene, draw
from hmmgui.i18n import _
from hmmgui.steps.board import Board, Layer
from hmmgui.steps.formula.factors import step_factors
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.marks import Marks
from hmmgui.steps.rendering import formula_text
from hmmgui.steps.why.contrast import Comparison

STRIP_HEIGHT = 58


def why_scene(
    comparison: Comparison, notation: Notation, palette: Palette, pins: Mapping[int, int], *, posterior: bool = False
) -> Scene:
    """Each cell holds its emission, which is the factor that a path takes from it; or else its posterior."""
    contrast, solution = comparison.contrast, comparison.contrast.solution
    terms = Terms(solution, notation)
    caption = terms.write.logged(terms.symbol("P($i | O)")) if posterior else terms.quantity(terms.book.emission)
    logs = solution.smoothed if posterior else lambda time: solution.only_emitting(solution.log_emissions(time), np.nan)
    layer, best = Layer("why", caption, logs, solution.length, notation, summed=solution.model.emits), contrast.paths[0]
    board = Board(solution, layer, lit=lambda time, state: any(best.states[k] == state for k in best.places_at(time)))
    paths = [PathLine(contrast.best, palette.accent)]
    if comparison.focus:
        paths.append(PathLine(contrast.rival, palette.ink, 2, dashed=True))
    rings = {Place(time, state): palette.ink for time, state in pins.items()}
    return Scene(board, Marks(comparison.focus and comparison.focus[0]), Overlay(paths, rings))


def strip_shapes(comparison: Comparison, layout: Layout, palette: Palette, top: float = 0) -> list[Shape]:
    """In the trellis's own columns: each path's factors where they can be read, else their ratio as a curve."""
    return list((_factors if layout.mode == "numbers" else _curve)(comparison, layout, palette, top))


def why_drawing(comparison: Comparison, scene: Scene, layout: Layout, palette: Palette) -> Drawing:
    shapes = [*draw(scene, layout, palette).shapes, *strip_shapes(comparison, layout, palette, layout.height)]
    return Drawing(layout.width, layout.height + STRIP_HEIGHT * layout.scale, palette.paper, shapes)


def _factors(comparison: Comparison, layout: Layout, palette: Palette, top: float) -> Iterator[Shape]:
    contrast, notation, size = comparison.contrast, layout.board.layer.notation, 12.5 * layout.scale
    terms, last = Terms(contrast.solution, notation), contrast.solution.length - 1
    ys = [top + (row + 0.5) * STRIP_HEIGHT / 3 * layout.scale for row in range(3)]
    rows = [(_("best path"), palette.accent), (comparison.name, palette.ink), (_ratio_label(notation), palette.muted)]
    rows = rows if comparison.focus else rows[:1]
    for (name, colour), y in zip(rows, ys, strict=False):
        yield Text(2, y, name, colour, _fitted(name, layout.left - 4, size), "start")
    for time in range(max(layout.times.start, 0), layout.times.stop):
        x, paths = layout.x(time), contrast.paths
        texts = [formula_text(terms.write.product(*step_factors(terms, path, time))) for path in paths]
        after, before = contrast.running(np.array([time + (time == last), time - 1]))
        for text, (_name, colour), y in zip(texts, rows, ys, strict=False):
            same = bool(comparison.focus) and texts[0] == texts[1]
            tip = _("The move into this step, times the observation there")
            yield Text(x, y, text, palette.muted if same else colour, _fitted(text, layout.pitch - 8, size), tip=tip)
        if comparison.focus:
            colour = palette.bad if after > before + contrast.rounding else palette.good
            changed = bool(after != before and abs(after - before) > contrast.rounding)
            text = notation.text(-after if abs(after) > contrast.rounding else 0)
            yield Text(x, ys[2], text, colour if changed else palette.muted, size, bold=changed)


def _curve(comparison: Comparison, layout: Layout, palette: Palette, top: float) -> Iterator[Shape]:
    if not comparison.focus:
        return
    contrast, size, times = (
        comparison.contrast,
        11 * layout.scale,
        range(max(layout.times.start, 0), max(layout.times.stop, 1)),
    )
    shown = np.unique(np.linspace(times[0], times[-1], min(len(times), int(layout.across))).round().astype(np.intp))
    ratios = -contrast.running(shown + (shown == contrast.solution.length - 1))
    finite = ratios[np.isfinite(ratios)]
    high, low = finite.max(initial=0), finite.min(initial=0)
    low = low if low < high else -1
    ceiling, floor = top + 0.7 * size, top + STRIP_HEIGHT * layout.scale - 0.7 * size

    def y(ratio: float) -> float:
        return float(ceiling + (floor - ceiling) * (high - max(ratio, low)) / (high - low))

    tip = _("This path's probability over the best path's, so far. Above the line it is ahead; below, behind.")
    yield Box(layout.left, ceiling, layout.across, floor - ceiling, tip=tip)
    label = _ratio_label(layout.board.layer.notation)
    yield Text(2, (ceiling + floor) / 2, label, palette.muted, _fitted(label, layout.left - 4, size), "start", tip=tip)
    points = [(layout.x(time), y(ratio)) for time, ratio in zip(shown.tolist(), ratios.tolist(), strict=True)]
    for colour, side in ((palette.good, min), (palette.bad, max)):
        edge = [(x, side(height, y(0))) for x, height in _with_crossings(points, y(0))]
        yield Polyline([(points[0][0], y(0)), *edge, (points[-1][0], y(0))], None, fill=palette.tint(colour, 0.22))
    yield Curve([(layout.left, y(0)), (layout.left + layout.across, y(0))], palette.accent, 1.5)
    yield Polyline(points, palette.ink, 1.5)
    marked = {len(ratios) - 1} | ({int(ratios.argmax())} if high > 0 and ratios.argmax() < 0.9 * len(ratios) else set())
    for index in marked:
        text = layout.board.layer.notation.text(ratios[index], 3)
        x = min(max(points[index][0], layout.left + 30), layout.width - text_width(text, size) / 2 - 4)
        yield Text(x, points[index][1], text, palette.ink, size, backing=palette.paper)


def _with_crossings(points: list[tuple[float, float]], level: float) -> Iterator[tuple[float, float]]:
    """With a further point wherever the line crosses the level."""
    yield points[0]
    for (x0, y0), (x1, y1) in pairwise(points):
        if (y0 - level) * (y1 - level) < 0:
            yield x0 + (x1 - x0) * (level - y0) / (y1 - y0), level
        yield x1, y1


def _fitted(text: str, width: float, size: float) -> float:
    return size * min(1.0, width / text_width(text, size))


def _ratio_label(notation: Notation) -> str:
    return f"{notation.base} {_('ratio')}" if notation.logarithmic else _("ratio so far")
