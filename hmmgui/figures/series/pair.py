"""Two variables against each other, with each state's ellipse."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from hmmgui.core import Emission
from hmmgui.core.arrays import Array, Floats
from hmmgui.data.segments import Decoded
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Item, Line, Plot
from hmmgui.figures.series.keys import Keys, axis_name, data_title, distributed, value_range
from hmmgui.i18n import _
from hmmgui.scenario import Scenario

RADIUS = 2  # In standard deviations.
_MOST_POINTS = 3000
_MOST_ELLIPSES = 40


def paired_variables(scenario: Scenario) -> list[int]:
    """Those that can be plotted against each other: the numbers, if there are two or more."""
    numbers = [index for index, support in distributed(scenario).items() if not support.symbolic]
    return numbers if len(numbers) > 1 else []


def ellipses(emission: Emission, first: int, second: int) -> Floats:
    """By state, point and variable: the points at a Mahalanobis distance of RADIUS from the state's mean."""
    pair = [first, second]
    (means, variances), (locations, scales) = emission.moments(), emission.location_scale()
    circular = np.array([support.circular for support in emission.form.supports])
    usable = np.isfinite(means) & np.isfinite(variances) & ~circular
    centres, spreads = (
        np.where(usable, means, locations)[:, pair],
        np.where(usable, np.sqrt(variances), scales)[:, pair],
    )
    correlations = np.ones(len(centres)) if first == second else emission.correlations(first, second)
    turn, lag = np.linspace(0, 2 * math.pi, 121), np.arccos(correlations.clip(-1, 1))[:, None]
    unit = np.stack(np.broadcast_arrays(np.cos(turn), np.cos(turn - lag)), axis=2)
    points: Floats = centres[:, None] + RADIUS * spreads[:, None] * unit
    return points


class Scatter:
    """The steps of some sequences, or an even sample of them, in the colours of their Viterbi paths."""

    def __init__(self, scenario: Scenario, indices: Sequence[int], paths: Sequence[Array]) -> None:
        self.scenario, self.title = scenario, data_title(scenario, indices)
        states, self._emission = np.concatenate(paths), scenario.model.emitter
        self.keys = Keys(scenario, np.bincount(states, minlength=len(scenario.states)).astype(float))
        self._total, ends = len(states), np.cumsum([len(path) for path in paths])
        # Not every k-th step, which could follow a cycle in the data.
        steps = np.sort(np.random.default_rng(0).choice(len(states), min(len(states), _MOST_POINTS), replace=False))
        owners = np.searchsorted(ends, steps, "right")
        rows = (
            scenario.sequences[indices[k]].observations[t] for k, t in zip(owners, steps - ends[owners], strict=True)
        )
        self._values, self._places = np.array(list(rows)), self.keys.places(scenario.grouping.of_state[states[steps]])

    @classmethod
    def of(cls, decoded: Sequence[Decoded]) -> "Scatter":
        return cls(decoded[0].scenario, [each.index for each in decoded], [each.states for each in decoded])

    @property
    def caption(self) -> str:
        text = _("Ellipses at 2 standard deviations.")
        if len(self._values) < self._total:
            text += " " + _("A sample of {count:,} of {total:,} steps.").format(
                count=len(self._values), total=self._total
            )
        return text

    def plot(self, palette: Palette, first: int, second: int) -> Plot:
        scenario, keys = self.scenario, self.keys
        circular = [scenario.form.supports[index].circular for index in (first, second)]
        x, y = (
            _wrapped(v) if turns else v for v, turns in zip(self._values[:, [first, second]].T, circular, strict=True)
        )
        known, dots = ~np.isnan(x + y), 6 if len(x) <= 400 else 4
        items: list[Item] = [
            Line(x[here], y[here], palette.tint(colour, 0.55), weight=0, dots=dots)
            for place, colour in enumerate(keys.colours(palette))
            if (here := known & (self._places == place)).any()
        ]
        states = np.sort(scenario.model.emitting(np.argsort(-keys.state_weights, kind="stable"))[:_MOST_ELLIPSES])
        # An ellipse that passes ±π comes in again at the other side.
        shifts = list(product(*((0, -2 * math.pi, 2 * math.pi) if turns else (0,) for turns in circular)))
        for state, points in zip(states, ellipses(self._emission, first, second)[states], strict=True):
            copies = np.vstack([np.vstack((points + shift, [np.nan, np.nan])) for shift in shifts])
            copies[((abs(copies) > math.pi) & circular).any(axis=1)] = np.nan
            colour, (middle_x, middle_y) = keys.colour(keys.grouping.of_state[state], palette), points[:-1].mean(axis=0)
            centre = [_wrapped(v) if turns else v for v, turns in zip((middle_x, middle_y), circular, strict=True)]
            items += [
                Line(copies[:, 0], copies[:, 1], colour),
                Line([centre[0]], [centre[1]], colour, weight=0, dots=9),
            ]
        x_range, y_range = (
            (-math.pi, math.pi) if turns else _padded(v) for v, turns in zip((x, y), circular, strict=True)
        )
        return Plot("", axis_name(scenario, first), axis_name(scenario, second), items, x_range, y_range)

    def picture(self, palette: Palette, first: int, second: int) -> Plot:
        """With its title and legend."""
        plot = self.plot(palette, first, second)
        items = [*plot.items, *self.keys.legend(palette)]
        return replace(plot, title=self.title, note=self.caption, items=items)


def _wrapped(angles: Array) -> Array:
    return np.angle(np.exp(1j * angles))


def _padded(values: Array) -> tuple[float, float]:
    """It depends on the data alone, so the axes stand still while the ellipses move."""
    low, high = value_range(values)
    return low - 0.05 * (high - low), high + 0.05 * (high - low)
