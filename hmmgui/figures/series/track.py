"""A track as a map, with each step in the colour of its state."""

from dataclasses import replace

import numpy as np

from hmmgui.core.arrays import Array
from hmmgui.data.segments import Decoded, coordinate_names
from hmmgui.data.transforms import GEOGRAPHIC
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Item, Line, Plot
from hmmgui.figures.series.keys import Keys, axis_name, data_title, distributed, value_range
from hmmgui.i18n import _
from hmmgui.scenario import Scenario

_MOST_POINTS = 20_000
_MOST_DOTS = 1500


def step_and_turn(scenario: Scenario) -> tuple[int, int] | None:
    """The first variable of lengths and the first of angles."""
    supports = distributed(scenario).items()
    lengths = [index for index, support in supports if support.least == 0 and not support.whole]
    angles = [index for index, support in supports if support.circular]
    return (lengths[0], angles[0]) if lengths and angles else None


def has_track(scenario: Scenario, index: int) -> bool:
    return scenario.sequences[index].coordinates is not None or step_and_turn(scenario) is not None


def rebuilt(steps: Array, turns: Array) -> Array:
    """The positions from (0, 0), one more than the steps, as complex numbers. What is missing counts as 0."""
    return np.append(0, np.cumsum(np.nan_to_num(steps) * np.exp(1j * np.cumsum(np.nan_to_num(turns)))))


class Track:
    """The step from t to t + 1 has the state at t."""

    def __init__(self, decoded: Decoded) -> None:
        scenario, series = decoded.scenario, decoded.series
        self.keys, self.title = Keys.of([decoded]), data_title(scenario, [decoded.index])
        self.decoded, self._names, self._x_unit = decoded, ["x", "y"], 1.0
        if series.coordinates is not None:
            points, self.caption = series.coordinates @ np.array([1, 1j]), _("The recorded positions.")
            self._names = coordinate_names(scenario)
            if scenario.transform and scenario.transform.name == GEOGRAPHIC and (known := ~np.isnan(points)).any():
                points.real[known] = np.unwrap(points.real[known], period=360)  # Across the date line.
                latitudes = points.imag[known]
                self._x_unit = max(float(np.cos(np.radians(latitudes.min() + latitudes.max()) / 2)), 1e-3)
        else:
            columns = step_and_turn(scenario)
            assert columns is not None
            points = rebuilt(*series.observations[:, columns].T)
            text = _("Rebuilt from “{step}” and “{turn}”, with an arbitrary start and direction.")
            self.caption = text.format(
                step=axis_name(scenario, columns[0], 14), turn=axis_name(scenario, columns[1], 14)
            )
            if np.isnan(series.observations[1:-1, columns]).any():
                self.caption += " " + _("Missing values count as 0.")
        if (stride := -(-len(points) // _MOST_POINTS)) > 1:
            self.caption += " " + _("One position in {count:,} is drawn.").format(count=stride)
        self._points = np.where(np.isnan(points[::stride]), complex(np.nan, np.nan), points[::stride])
        self._places = self.keys.places(decoded.path[np.arange(0, len(points), stride).clip(max=len(series) - 1)])

    def plot(self, palette: Palette) -> Plot:
        points = self._points
        items: list[Item] = []
        for place, colour in enumerate(self.keys.colours(palette)):
            if len(here := np.flatnonzero(self._places == place)):
                ends = points[(here + 1).clip(max=len(points) - 1)]
                steps = np.column_stack((points[here], ends, np.full(len(here), complex(np.nan, np.nan)))).ravel()
                items.append(Line(steps.real, steps.imag, colour, weight=1.5))
                if len(points) <= _MOST_DOTS:
                    items.append(Line(points[here].real, points[here].imag, colour, weight=0, dots=4))
        first = points[~np.isnan(points)][:1]
        items.append(Line(first.real, first.imag, palette.ink, _("first position"), weight=0, dots=10))
        ranges = value_range(points.real), value_range(points.imag)
        return Plot("", self._names[0], self._names[1], items, *ranges, equal=True, x_unit=self._x_unit)

    def picture(self, palette: Palette) -> Plot:
        """With its title and legend."""
        plot = self.plot(palette)
        return replace(plot, title=self.title, note=self.caption, items=[*self.keys.legend(palette), *plot.items])
