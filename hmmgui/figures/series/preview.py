"""A data set as it would be imported: its sequences end to end."""

import numpy as np

from hmmgui.data import Dataset
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Line, Plot, Rule
from hmmgui.i18n import _
from hmmgui.text.names import visible

_MOST_SEQUENCES = 12
_MOST_NUMBERS = 100_000
_MOST_SYMBOLS = 200
_MOST_NAMED = 8


def preview_plot(dataset: Dataset, index: int, palette: Palette) -> Plot:
    """Of one variable. Numbers are coloured by their sequence, and symbols by their name."""
    symbols = dataset.variables[index].symbols
    most = _MOST_NUMBERS if symbols is None else _MOST_SYMBOLS
    parts, length = [], 0
    for series in dataset.sequences[:_MOST_SEQUENCES]:
        if length < most:
            values = series.observations[: most - length].reshape(-1, len(dataset.variables))[:, index]
            parts.append((np.arange(len(values)) + length + 1, values))
            length += len(values)
    items: list[Line | Rule] = [Rule(steps[0] - 0.5, palette.line) for steps, _values in parts[1:]]
    steps, values = (np.concatenate(each) for each in zip(*parts, strict=True))
    if symbols is None:
        dots = 4 if length <= 100 else 0
        items += [Line(x, y, palette.state(number), weight=1, dots=dots) for number, (x, y) in enumerate(parts)]
    elif len(symbols) > _MOST_NAMED:
        items.append(Line(steps[values >= 0], values[values >= 0], palette.state(0), weight=0, dots=4))
    else:
        for code, name in enumerate(symbols):
            here = values == code
            items.append(Line(steps[here], values[here], palette.state(code), visible(name, 14), weight=0, dots=5))
    x_label = "t" if length == dataset.length else _("the first {count:,} steps").format(count=length)
    return Plot("", x_label, visible(dataset.variables[index].name, 16), items, whole_x=True)
