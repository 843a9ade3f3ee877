"""The trellis zoomed out: the posterior as a heat map, with the best path and the true states; and its overview."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.figures.drawing import Box, Drawing, Polyline, Raster, Shape, Text, elide, text_width
from hmmgui.figures.palette import Palette
from hmmgui.figures.profile import states_palette
from hmmgui.figures.trellis.cells import state_names
from hmmgui.figures.trellis.layout import Layout
from hmmgui.figures.trellis.profile import alignment_strip
from hmmgui.figures.trellis.scene import Scene
from hmmgui.figures.trellis.summary import Pixels, Summary, ribbon
from hmmgui.i18n import _

_MOST_SWITCHES = 90  # More would hide the map beneath them; the ribbon still shows the path.
_MOST_PIXELS = 60_000
_LEAST_LABELLED_WIDTH = 30  # Columns this wide are headed by their observations, even if those must be cut.


def heat_shapes(scene: Scene, layout: Layout, palette: Palette) -> list[Shape]:
    solution = scene.board.solution
    summary, height = solution.cached(Summary), layout.body_bottom - layout.body_top
    columns = min(int(layout.across), max(60, _MOST_PIXELS // solution.n_states))
    pixels = summary.heat(layout.times, columns, max(1, int(height)), states_palette(solution.scenario, palette))
    tip = _("The stronger the colour, the likelier the state, given all the observations. The line is the best path.")
    if solution.impossible_at is not None:
        tip = _("The stronger the colour, the likelier the state, until every path has died.")
    area = layout.left, layout.body_top, layout.across, height
    shapes: list[Shape] = [Raster(*area, pixels, tip=tip), Box(*area, stroke=palette.faint)]
    shapes += [*state_names(layout, palette), *_ticks(layout, palette), *_ribbons(summary, layout, palette)]
    if summary.best is not None and not scene.overlay.paths:
        shapes += _path(summary.best, layout, palette.ink, 1.5, False, 0)
    if scene.board.path is not None and scene.board.path_times is None:
        shapes += _path(scene.board.path, layout, palette.accent, 2, False, 3)
    for number, path in enumerate(scene.overlay.paths):
        lift = 3 * (number - (len(scene.overlay.paths) - 1) / 2)
        shapes += _path(np.asarray(path.states), layout, path.colour, 2, path.dashed, lift)
    for place, colour in scene.overlay.cells.items():
        if layout.shows(place):
            shapes.append(Box(layout.x(place.time) - 4, layout.y(place.state) - 4, 8, 8, 4, palette.paper, colour, 2))
    pointed = scene.pointed.time if scene.pointed else None
    impossible = None if solution.impossible_at is None else min(solution.impossible_at, solution.length - 1)
    for time, colour in ((scene.marks.time, palette.accent), (impossible, palette.bad), (pointed, palette.ink)):
        if time is not None and time in layout.times:
            width = max(layout.pitch, 1.0)
            shapes.append(Box(layout.x(time) - width / 2, layout.body_top, width, height, stroke=colour, weight=2))
    return [*shapes, *alignment_strip(scene, layout, palette)]


def overview_pixels(scene: Scene, width: int, palette: Palette) -> Pixels:
    """The whole sequence. It is the same at every step, so the caller may keep it."""
    solution = scene.board.solution
    return solution.cached(Summary).heat(range(solution.length), width, 8, states_palette(solution.scenario, palette))


def overview_drawing(scene: Scene, times: range, pixels: Pixels, width: int, height: int, palette: Palette) -> Drawing:
    """With a frame round the times in view."""
    pitch = (width - 4) / scene.board.solution.length
    area = 2, 4, width - 4, height - 8
    frame = max(5.0, len(times) * pitch)
    left = min(max(1.0, 2 + (times.start + len(times) / 2) * pitch - frame / 2), width - 1 - frame)
    shapes: list[Shape] = [Raster(*area, pixels), Box(*area, stroke=palette.faint)]
    if scene.marks.time is not None:
        shapes.append(Box(1 + (scene.marks.time + 0.5) * pitch, 2, 2, height - 4, fill=palette.accent))
    shapes.append(Box(left, 1, frame, height - 2, 2, stroke=palette.ink, weight=1.5))
    return Drawing(width, height, palette.paper, shapes)


def _ticks(layout: Layout, palette: Palette) -> Iterator[Shape]:
    size, offset = 11 * layout.scale, layout.board.layer.notation.first_time
    widths = (text_width(layout.board.observation(time), size) for time in layout.times)
    if layout.pitch >= _LEAST_LABELLED_WIDTH * layout.scale or all(max(size, w) <= layout.pitch - 3 for w in widths):
        for time in layout.times:
            seen = layout.board.observation(time)
            yield Text(
                layout.x(time), 7 * layout.scale, elide(seen, layout.pitch - 3, size), palette.ink, size, tip=seen
            )
        return
    least = max(1.0, (text_width(f"{layout.times.stop:,}", size) + 40) / layout.pitch)
    power = 10 ** int(math.log10(least))
    every = next(power * n for n in (1, 2, 5, 10) if power * n >= least)
    yield Text(2, 7 * layout.scale, layout.board.layer.notation.symbols.t, palette.muted, size, "start")
    for number in range(-(-(layout.times.start + offset) // every) * every, layout.times.stop + offset, every):
        text = f"{number:,}"
        x = min(layout.x(number - offset), layout.width - text_width(text, size) / 2 - 1)
        yield Text(x, 7 * layout.scale, text, palette.muted, size)


def _ribbons(summary: Summary, layout: Layout, palette: Palette) -> Iterator[Shape]:
    scale, top, colours = layout.scale, layout.body_top, states_palette(layout.board.solution.scenario, palette)
    for name, totals in ((_("best path"), summary.best_shares), (_("true state"), summary.true_shares)):
        if totals is not None:
            top -= 14 * scale
            pixels = ribbon(totals, layout.times, int(layout.across), colours)
            yield Raster(layout.left, top, layout.across, 10 * scale, pixels, tip=name)
            yield Text(2, top + 5 * scale, elide(name, layout.left - 4, 11 * scale), palette.muted, 11 * scale, "start")


def _path(
    states: NDArray[Any], layout: Layout, colour: str, weight: float, dashed: bool, lift: float
) -> Iterator[Shape]:
    """The path, sampled at one time step for each pixel."""
    states = layout.board.solution.model.emitting(states)
    times = range(layout.times.start, min(layout.times.stop, len(states)))
    if not times:
        return
    bins = min(len(times), int(layout.across))
    edges = times.start + np.arange(bins + 1) * len(times) // bins
    seen = states[(edges[:-1] + edges[1:]) // 2]
    starts = np.append(0, np.flatnonzero(np.diff(seen)) + 1)
    if len(starts) > _MOST_SWITCHES:
        return
    points: list[tuple[float, float]] = []
    for first, last in zip(starts.tolist(), [*starts[1:].tolist(), bins], strict=True):
        if seen[first] >= 0:
            y = layout.y(int(seen[first])) + lift
            points += [(layout.x(int(edges[first]) - 0.5), y), (layout.x(int(edges[last]) - 0.5), y)]
    yield Polyline(points, colour, weight * layout.scale, dashed)
