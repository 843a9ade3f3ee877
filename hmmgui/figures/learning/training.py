"""Plots of training and of a search."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Line, Plot, Rule
from hmmgui.i18n import _, ngettext
from hmmgui.learning.search.restarts import Restart
from hmmgui.learning.search.selection import Candidate
from hmmgui.learning.training import History
from hmmgui.scenario.labels import data_name
from hmmgui.steps.formula.notation import Notation

_MOST_DOTS = 120
_PASSES_SHOWN = 100  # Beyond these every curve is all but flat.
_POINTS_A_LINE = 1800  # A longer line would be downsampled, which assumes increasing x.


def training_curve(history: History, notation: Notation) -> tuple[str, list[float]]:
    """The log-likelihood's name, with its base and its data, and its value after each iteration."""
    return f"{notation.base} P({data_name(history.scenario)})", [*map(notation.logs.logarithm, history.log_likelihoods)]


def training_plot(log_likelihoods: Sequence[float], iteration: int, palette: Palette, name: str = "ln P(O)") -> Plot:
    """The whole curve, faint after the current iteration."""
    x, y = np.arange(len(log_likelihoods)), np.asarray(log_likelihoods)
    dots, done = 5 * (len(x) <= _MOST_DOTS), slice(iteration + 1)
    items = [
        Line(x, y, palette.line, weight=1, dots=dots),
        Line(x[done], y[done], palette.ink, dots=dots),
        Line([iteration], [y[iteration]], palette.accent, weight=0, dots=12),
    ]
    y_range = padded_range(y.min(), y.max())
    return Plot("", _("iteration"), name, items, (0, max(len(x) - 1, 1)), y_range, whole_x=True)


def restarts_plot(restarts: Sequence[Restart], shown: int | None, palette: Palette) -> Plot:
    sound = [restart for restart in restarts if not restart.collapsed]
    spikes = [restart for restart in restarts if restart.collapsed]
    items = [*_joined_lines(sound, palette.line, _("restarts")), *_joined_lines(spikes, palette.bad, _("collapsed"))]
    ends = [restart.log_likelihood for restart in sound or spikes]
    if shown is not None:
        curve = restarts[shown].curve[: _PASSES_SHOWN + 1]
        items.append(Line(np.arange(len(curve)), curve, palette.accent, _("shown"), weight=3))
        ends.append(restarts[shown].log_likelihood)
    # The range shows where the curves diverge, not the low first passes or a collapsed state's high end.
    early = [restart.curve[min(2, len(restart.curve) - 1)] for restart in sound or spikes]
    low, high = min(*ends, float(np.quantile(early, 0.25))), max(ends)
    n = restarts[0].model.n_states
    return Plot(
        ngettext("Restarts with {count} state", "Restarts with {count} states", n).format(count=n),
        _("passes over the data"),
        "ln P(O)",
        items,
        (0, min(max(len(restart.curve) for restart in restarts), _PASSES_SHOWN)),
        padded_range(low, high + (0.3 * (high - low) if spikes else 0)),
        whole_x=True,
    )


def nearest_restart(restarts: Sequence[Restart], x: float, y: float, pixel: tuple[float, float]) -> int | None:
    """The curve within a few pixels of a point, given the size of a pixel. Of curves that coincide, the best."""
    near = x + pixel[0] * np.linspace(-8, 8, 33)

    def distance(restart: Restart) -> float:
        passes = np.clip(near, 0, len(restart.curve) - 1)
        heights = np.interp(passes, np.arange(len(restart.curve)), restart.curve)
        return float(np.hypot((passes - x) / pixel[0], (heights - y) / pixel[1]).min())

    gap, *_rank, index = min((round(distance(r)), r.collapsed, -r.log_likelihood, i) for i, r in enumerate(restarts))
    return index if gap <= 8 else None


def _joined_lines(restarts: Sequence[Restart], colour: str, label: str) -> Iterator[Line]:
    """Many curves as a few lines with gaps, since hundreds of lines are slow to draw."""
    x: list[float] = []
    y: list[float] = []
    for number, restart in enumerate(restarts, 1):
        curve = restart.curve[: _PASSES_SHOWN + 1]
        passes = [index for index in range(len(curve)) if index < 2 or index % 3 == 0 or index == len(curve) - 1]
        x += [*passes, passes[-1]]
        y += [*(curve[index] for index in passes), math.nan]
        if len(x) > _POINTS_A_LINE or number == len(restarts):
            yield Line(x, y, colour, label, weight=1)
            x, y, label = [], [], ""


def criteria_plot(candidates: Sequence[Candidate], shown: int, palette: Palette) -> Plot:
    """Each criterion as its distance from its own best, the held-out likelihood on the scale of the other two."""
    criteria = {
        "BIC": [candidate.bic for candidate in candidates],
        "AIC": [candidate.aic for candidate in candidates],
        _("held-out"): [-2 * candidate.held_out * candidate.observations for candidate in candidates],
    }
    x = [candidate.n_states for candidate in candidates]
    items: list[Line | Rule] = [Rule(shown, palette.accent)]
    for index, (name, values) in enumerate(criteria.items()):
        if (known := np.isfinite(values)).any():
            above = np.where(known, values, np.nan) - np.min(values, where=known, initial=np.inf)
            items.append(Line(x, above, palette.state(index), name, dashed=index == 1, dots=(9, 5, 7)[index]))
    return Plot(_("How many states?"), _("number of states"), _("worse than the best by"), items, whole_x=True)


def padded_range(low: float, high: float) -> tuple[float, float]:
    """An axis range with a least height, so that rounding errors in a flat curve are not magnified."""
    lacking = max(max(1e-3, 1e-7 * abs(high)) - (high - low), 0) / 2
    return float(low - lacking), float(high + lacking)
