"""The pictures of a check, for one variable."""

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.data.transforms import quantity_name
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Bars, Line, Plot, PlotGrid, Rule
from hmmgui.figures.series.timeline import Ticks
from hmmgui.i18n import _
from hmmgui.learning.checking.dependence import LAGS, autocorrelation
from hmmgui.learning.checking.marginal import Marginal
from hmmgui.learning.checking.verdict import Check
from hmmgui.text.names import visible

_MOST_POINTS = 600
_MOST_DOTS = 4000  # More residuals are summarised in stretches.
_STRETCHES = 80
_MOST_STATES = 6
_FEWEST_STAYS = 3


def _levels(residuals: Floats, stretch: int) -> Floats:
    """Five rows: each stretch's least value, 2.5%, 50% and 97.5% quantiles, and greatest. NaN if it has none."""
    rows = np.sort(np.append(residuals, np.full(-len(residuals) % stretch, np.nan)).reshape(-1, stretch))
    last = (np.count_nonzero(~np.isnan(rows), axis=1) - 1).clip(0)
    ranks = np.rint(np.outer(last, [0, 0.025, 0.5, 0.975, 1])).astype(np.intp)
    return np.take_along_axis(rows, ranks, axis=1).T


class CheckFigures:
    """Making it takes time in proportion to the data; drawing it does not."""

    def __init__(self, check: Check, variable: int) -> None:
        from scipy.special import ndtri

        self.check, self.variable = check, variable
        self._correlation = autocorrelation(check.joined, variable)
        self._marginal = Marginal.of(check.joined, variable)
        residuals = check.joined.midpoints(variable)
        series = check.scenario.sequences[0]
        times = series.times if len(series) == len(residuals) else None
        self._timed = times is not None and times.dtype.kind in "fiu" and bool((np.diff(times) > 0).all())
        self._ticks = None if times is None or self._timed else Ticks(series.time_text, 1, len(series))
        self._stretch = 1 if len(residuals) <= _MOST_DOTS else -(-len(residuals) // _STRETCHES)
        steps = np.arange(0, len(residuals), self._stretch)
        self._steps = times[steps] if self._timed and times is not None else steps + 1
        self._levels = _levels(residuals, self._stretch)
        ordered = np.sort(check.joined.scores(variable)[~np.isnan(residuals)])
        normal = ndtri((np.arange(len(ordered)) + 0.5) / max(len(ordered), 1))
        kept = np.unique(normal.searchsorted(np.linspace(-6, 6, _MOST_POINTS)).clip(0, len(ordered) - 1))[
            : len(ordered)
        ]
        self._quantiles = normal[kept], ordered[kept]
        commonest = sorted(check.stays, key=lambda stays: -len(stays.lengths))[:_MOST_STATES]
        self._stays = [
            (stays, stays.survival())
            for stays in check.stays
            if stays in commonest and stays.ended.sum() >= _FEWEST_STAYS
        ]

    def chart(self, palette: Palette) -> PlotGrid:
        plots = [self._distribution(palette), self._autocorrelation(palette)]
        if len(self._quantiles[0]):
            plots = [self._residuals(palette), self._quantile_plot(palette), *plots]
        plots += [self._lengths(palette)] if self._stays else []
        return PlotGrid(_("Check"), plots, columns=3)

    def _residuals(self, palette: Palette) -> Plot:
        limits = [Rule(at, palette.line, vertical=False) for at in (-1.96, 1.96)]
        steps, (least, low, median, high, greatest) = self._steps, self._levels
        items, note = [Line(steps, median, palette.ink, weight=0, dots=3)], ""
        if self._stretch > 1:
            seen, tint = ~np.isnan(median), palette.tint(palette.muted, 0.3)
            outline = np.append(steps[seen], steps[seen][::-1]), np.append(low[seen], high[seen][::-1])
            items = [Line(*outline, tint, weight=1, fill=tint), Line(steps, median, palette.ink, weight=1)]
            items += [Line(steps, each, palette.ink, weight=0, dots=3) for each in (least, greatest)]
            note = _("median, middle 95%, extremes")
        counted = "t" if len(self.check.joined.data) == 1 else _("step, through all sequences")
        across = _("time") if self._timed or self._ticks else counted
        return Plot(
            _("Pseudo-residuals"),
            across,
            "",
            [*items, *limits],
            whole_x=not self._timed,
            x_names=self._ticks,
            note=note,
        )

    def _quantile_plot(self, palette: Palette) -> Plot:
        normal, ordered = self._quantiles
        line = Line(normal[[0, -1]], normal[[0, -1]], palette.line, weight=1, dashed=True)
        return Plot(
            _("Their quantiles"), _("normal quantile"), "", [line, Line(normal, ordered, palette.ink, weight=0, dots=3)]
        )

    def _autocorrelation(self, palette: Palette) -> Plot:
        lags, found = np.arange(1, LAGS + 1), self._correlation
        band = 1.96 / np.sqrt(np.where(found.pairs > 0, found.pairs, np.nan))
        items: list[Bars | Line] = [Bars(lags, np.nan_to_num(found.values), 0.5, palette.muted)]
        items += [Line(lags, sign * band, palette.line, weight=1, dashed=True) for sign in (-1, 1)]
        reach = min(1.0, 1.2 * float(np.nanmax([0.1, *np.abs(found.values), band[0]])))
        return Plot(_("Autocorrelation"), _("lag"), "", items, (0, LAGS + 1), (-reach, reach), whole_x=True)

    def _distribution(self, palette: Palette) -> Plot:
        scenario, (centres, width, seen, expected) = self.check.scenario, self._marginal
        names = None
        if alphabet := scenario.alphabets[self.variable]:
            names, centres = [visible(alphabet.names[int(each)], 8) for each in centres], np.arange(len(centres))
        bars = Bars(centres, seen, 0.9 * width, palette.tint(palette.line, 0.7))
        line = Line(centres, expected, palette.ink, _("model"), 0 if names else 2, dots=6 if names else 0)
        items: list[Bars | Line] = [bars, Line([], [], palette.tint(palette.line, 0.7), _("data"), weight=8), line]
        name = quantity_name(scenario, self.variable, 30)
        return Plot(
            _("Distribution"), name, "", items, whole_x=self.check.joined.supports[self.variable].whole, x_names=names
        )

    def _lengths(self, palette: Palette) -> Plot:
        longest = max(int(np.count_nonzero(survival > 0.02)) for _stays, survival in self._stays) + 1
        lengths = np.unique(np.linspace(1, max(longest, 3), 150).astype(np.intp))
        items = []
        for stays, survival in self._stays:
            colour, known = palette.state(stays.state), lengths[lengths <= len(survival)]
            items.append(Line(known, survival[known - 1], colour))
            items.append(Line(lengths, stays.staying ** (lengths - 1.0), colour, weight=1, dashed=True))
        items += [Line([], [], palette.muted, _("data")), Line([], [], palette.muted, _("model"), 1, dashed=True)]
        return Plot(_("Lengths of stays"), _("steps"), _("share that lasts"), items, y_range=(0, 1), whole_x=True)
