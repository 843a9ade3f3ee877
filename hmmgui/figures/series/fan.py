"""A forecast as a fan, after the end of the sequence."""

import numpy as np

from hmmgui.data.outlook import Outlook
from hmmgui.data.transforms import quantity_name
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Line, Plot, PlotGrid
from hmmgui.figures.series.keys import data_title
from hmmgui.i18n import _
from hmmgui.text.names import visible

_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
_PAST = 40  # Steps, or three for each that is forecast.


class Fan:
    def __init__(self, outlook: Outlook) -> None:
        self.outlook, forecast = outlook, outlook.forecast
        series, steps = outlook.scenario.sequences[outlook.index], len(forecast.states)
        means, quantiles = forecast.means, forecast.at_levels(_LEVELS)
        assert means is not None
        assert quantiles is not None
        self._means, self._quantiles = means.reshape(steps, -1), quantiles.reshape(steps, -1, len(_LEVELS))
        first = max(len(series) - max(_PAST, 3 * steps), 0)
        self._past = series.observations[first:].reshape(len(series) - first, -1)
        known = range(first + outlook.first_time, len(series) + outlook.first_time)
        times = [*(known if series.times is None else series.times[first:].tolist()), *outlook.times]
        self._names = None
        if not all(isinstance(time, int | float) for time in times) or not (np.diff(times) > 0).all():
            self._names = ["" if time is None else visible(str(time), 20) for time in times]
        self._x = np.arange(len(times)) if self._names else np.array(times)
        self._titles = {variable: outlook.sentence(0, variable) for variable in outlook.variables}
        self._time = "t" if series.times is None else ""

    def chart(self, palette: Palette) -> PlotGrid:
        plots = [self._plot(variable, palette) for variable in self.outlook.variables]
        return PlotGrid(data_title(self.outlook.scenario, [self.outlook.index]), plots)

    def _plot(self, variable: int, palette: Palette) -> Plot:
        known, colour = len(self._past), palette.state(0)
        x, means, quantiles = self._x[known:], self._means[:, variable], self._quantiles[:, variable]
        half = (self._x[-1] - self._x[-2]) / 2
        # Each step has its width, so that a single one shows too.
        across, bounds = np.concatenate([[x[0] - half], x, [x[-1] + half]]), quantiles[[0, *range(len(x)), -1]]
        items, keys = [], []
        for low, high, strength, label in ((0, 4, 0.18, "5–95%"), (1, 3, 0.38, "25–75%")):
            tint = palette.tint(colour, strength)
            outline = np.append(across, across[::-1]), np.append(bounds[:, low], bounds[::-1, high])
            items.append(Line(*outline, tint, weight=1, fill=tint))
            keys.append(Line([], [], tint, label, weight=8))
        dots = 4 * (len(self._x) <= 200)
        items += [
            Line(self._x[:known], self._past[:, variable], palette.muted, _("observed"), weight=1, dots=dots),
            Line(x, means, colour, _("mean"), dots=dots),
            Line(across, bounds[:, 2], palette.ink, _("median"), weight=1, dashed=True),
        ]
        name = quantity_name(self.outlook.scenario, variable, 40)
        return Plot(
            self._titles[variable],
            self._time,
            name,
            [*items, *keys],
            whole_x=not (self._x % 1).any(),
            x_names=self._names,
        )
