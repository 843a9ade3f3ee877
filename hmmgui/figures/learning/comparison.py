"""One sequence's score under several models, as it builds up."""

from collections.abc import Sequence

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Line, Plot, Rule
from hmmgui.i18n import _
from hmmgui.learning.comparison import Running
from hmmgui.steps.formula.notation import Notation
from hmmgui.text.numerals import format_number, shorten

_MOST_DOTS = 40
_MOST_NAMED = 4


def scores_plot(running: Running, notation: Notation, palette: Palette) -> Plot:
    """The leaders and the true class have a colour and a name. A line stops where the sequence becomes impossible."""
    order = running.ranking
    named = sorted(order[:_MOST_NAMED])
    lines = [
        _line(running.logs[:, model], notation, palette.line, _("the others") * (model == order[-1]), 1)
        for model in order[_MOST_NAMED:]
    ]
    for place, model in enumerate(named):
        lines.append(_line(running.logs[:, model], notation, palette.state(place), shorten(running.names[model], 20)))
    return _plot(_("Log-likelihood so far"), f"{notation.base} P", lines, running, notation)


def odds_plot(running: Running, notation: Notation, palette: Palette) -> Plot:
    first, second = (shorten(running.names[model], 16) for model in running.pair)
    title = _("“{first}” against “{second}”").format(first=first, second=second)
    items: list[Line | Rule] = [Rule(0, palette.muted, vertical=False), _line(running.log_odds, notation, palette.ink)]
    return _plot(title, notation.logs.labelled(_("log-odds")), items, running, notation)


def _line(logs: Floats, notation: Notation, colour: str, label: str = "", weight: int = 2) -> Line:
    values = np.where(np.isfinite(logs), logs * notation.logs.logarithm(1), np.nan)
    dots = 5 * (len(logs) <= _MOST_DOTS and weight > 1)
    return Line(np.arange(len(logs)) + notation.first_time, values, colour, label, weight, dots=dots)


def _plot(title: str, y_label: str, items: Sequence[Line | Rule], running: Running, notation: Notation) -> Plot:
    times = notation.first_time, notation.first_time + max(len(running.logs) - 1, 1)
    return Plot(title, "t", y_label, items, times, whole_x=True)


def odds_sentence(running: Running, notation: Notation) -> str:
    odds = notation.logs.logarithm(running.log_odds[-1])
    if not np.isfinite(odds):
        return _("A line stops where the sequence becomes impossible under its model.")
    first, second = (shorten(running.names[model]) for model in running.pair)
    total, each = (format_number(value, notation.digits) for value in (odds, odds / len(running.logs)))
    if notation.numbers == "log2":
        text = _("Log-odds of “{first}” against “{second}”: {total} bits, or {each} bits a step.")
        return text.format(first=first, second=second, total=total, each=each)
    text = _("Log-odds of “{first}” against “{second}” ({base}): {total}, or {each} a step.")
    return text.format(first=first, second=second, base=notation.base, total=total, each=each)
