"""The lab's figures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from hmmgui.figures.drawing import Box, Drawing, Shape, Text, elide, text_width
from hmmgui.figures.learning.training import padded_range
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Line, Plot
from hmmgui.i18n import _
from hmmgui.learning.lab import LabResult

_NARROWEST_STEP = 3


def lab_figures(
    result: LabResult, sequence: int = 0, first_time: int = 1
) -> dict[str, Callable[[Palette], Drawing | Plot]]:
    """By translated name."""
    return {
        _("Log-likelihood by iteration"): partial(curves_plot, result),
        _("True and decoded states"): partial(decoding_drawing, result, sequence, first_time),
    }


def curves_plot(result: LabResult, palette: Palette) -> Plot:
    x, last = np.arange(len(result.training_curve)), max(len(result.training_curve) - 1, 1)
    training, held_out = (np.where(np.isfinite(c), c, np.nan) for c in (result.training_curve, result.held_out_curve))
    items = [
        Line(x, training, palette.ink, _("training")),
        Line(x, held_out, palette.good, _("held-out")),
        Line([0, last], [result.true_training] * 2, palette.ink, _("true model"), weight=1, dashed=True),
        Line([0, last], [result.true_held_out] * 2, palette.good, weight=1, dashed=True),
    ]
    # The initial likelihood is left off the axis: it is so low that the rest would look flat.
    heights = np.concatenate([training[1:], held_out[1:], [result.true_training, result.true_held_out]])
    low, high = np.nanmin(heights), np.nanmax(heights)
    title = _("Log-likelihood per observation") + " (ln)"
    return Plot(
        title, _("iteration"), "", items, (0, last), padded_range(low - 0.15 * (high - low), high), whole_x=True
    )


def decoding_drawing(
    result: LabResult,
    sequence: int,
    first_time: int,
    palette: Palette,
    width: float = 720,
    height: float = 130,
    scale: float = 1,
) -> Drawing:
    """As much of one test sequence as fits: a ribbon of its true states, one of the decoded, and the mistakes."""
    size, names = 12 * scale, result.truth.states
    captions = _("true"), _("decoded"), _("wrong")
    left = max(text_width(caption, size) for caption in captions) + 10
    count = max(min(len(result.decoded[sequence]), int((width - left) / _NARROWEST_STEP)), 1)
    true, decoded = np.asarray(result.test_sequences[sequence].states)[:count], result.decoded[sequence][:count]
    step, band = (width - left - 2) / count, min((height - 4 * size) / 3, 28)
    shapes = list(_legend(names, left, width, size, palette))
    top = 2 * size
    for caption, path in zip(captions, (true, decoded, true != decoded), strict=True):
        marks = path.dtype == np.bool_
        thickness = max(0.4 * band, size) if marks else band
        shapes.append(Text(left - 6, top + thickness / 2, caption, palette.muted, size, "end"))
        edges = [0, *(np.flatnonzero(path[1:] != path[:-1]) + 1).tolist(), count]
        for first, last in pairwise(edges):
            x, span, state = left + first * step, (last - first) * step, int(path[first])
            if not marks:
                tip = f"{names[state]}, t = {first + first_time}…{last - 1 + first_time}"
                shapes.append(Box(x, top, span, thickness, fill=_colour(state, palette), tip=tip))
            elif state:
                shapes.append(Box(x, top + thickness / 4, span, thickness / 2, fill=palette.bad))
        top += thickness + 4
    shapes.append(Text(left, top + size / 2, f"t = {first_time}", palette.muted, size, "start"))
    shapes.append(Text(width - 2, top + size / 2, f"t = {count - 1 + first_time}", palette.muted, size, "end"))
    return Drawing(width, height, palette.paper, shapes)


def _colour(state: int, palette: Palette) -> str:
    """Neighbours differ in lightness, since a narrow stripe shows little of its hue."""
    return palette.tint(palette.state(state), 0.35 if state % 2 else 1)


def _legend(names: Sequence[str], x: float, width: float, size: float, palette: Palette) -> Iterator[Shape]:
    for state, name in enumerate(names):
        text = elide(name, 10 * size, size)
        room = text_width(text, size) + 2.4 * size
        if x + room > width:
            yield Text(x, size, "…", palette.muted, size, "start")
            return
        yield Box(x, 0.6 * size, 0.8 * size, 0.8 * size, fill=_colour(state, palette))
        yield Text(x + 1.2 * size, size, text, palette.ink, size, "start")
        x += room
