"""The likelihood as one parameter moves, with a rule at each value where the best path changes."""

import numpy as np

from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Line, Plot, Rule
from hmmgui.i18n import _
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.why.sensitivity import Sensitivity
from hmmgui.text.numerals import format_number

_LOG_AXIS_BELOW = -12.0  # A smaller likelihood is plotted as its log, whatever the number mode.
_LETTER_WIDTH = 0.016  # Of the axis, in a small window. A change with no room for its label is in the table only.
_HEADROOM = 0.2  # For the labels, above the curves.


def sensitivity_plot(result: Sensitivity, notation: Notation, palette: Palette, chosen: int | None = None) -> Plot:
    """The best path's curve is drawn heavier over the `chosen` span."""
    x, logs = result.values, np.array([result.log_likelihoods, result.best_logs])
    if notation.logarithmic or not _LOG_AXIS_BELOW < logs.max() < -_LOG_AXIS_BELOW:
        curves, prefix = logs * notation.logs.logarithm(1), notation.base + " "
        # The logs tend to −∞ at the ends of the range, so the axis leaves those out.
        y_range = (float(curves[1, 1:-1].min()), float(curves.max()))
    else:
        curves, prefix = np.exp(logs), ""
        y_range = (0.0, float(curves.max()))
    items: list[Line | Rule] = []
    gaps = np.diff([-np.inf, *result.changes, np.inf]) / (x[-1] - x[0])
    # Labels face the middle of the axis, so the two on either side of it share their gap.
    middle = int(np.searchsorted(result.changes, (x[0] + x[-1]) / 2))
    gaps[middle] /= 2
    for place, value in enumerate(result.changes):
        label = format_number(value, notation.digits)
        roomy = gaps[place + (place < middle)] > _LETTER_WIDTH * (len(label) + 1)
        items.append(Rule(value, palette.muted, label) if roomy else Rule(value, palette.line))
    if any(rule.label for rule in items):
        y_range = y_range[0], y_range[1] + _HEADROOM * (y_range[1] - y_range[0])
    items.append(Line(x, curves[0], palette.ink, _("all paths")))
    items.append(Line(x, curves[1], palette.state(0), _("the best path"), 1.5))
    if chosen is not None:
        span = result.spans[chosen]
        within = np.concatenate([[span.low], x[(x > span.low) & (x < span.high)], [span.high]])
        items.append(Line(within, np.interp(within, x, curves[1]), palette.state(0), weight=5))
    now = [np.interp(result.now, x, curve) for curve in curves]
    items.append(Line([result.now] * 2, now, palette.accent, _("now"), weight=0, dots=9))
    y_label = prefix + _("likelihood")
    return Plot("", result.name, y_label, items, (x[0], x[-1]), y_range if y_range[0] < y_range[1] else None)
