"""Observations that are real numbers with heavy tails, so that an outlier does not drag its state."""

import math
from typing import Self

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.emissions.base import Emission, Form, kept
from hmmgui.core.emissions.line_search import NODES, best_of, trials
from hmmgui.core.emissions.parameters import POSITIVE, REAL, VARIANCE, Constraint, Parameter
from hmmgui.core.emissions.special import log_gamma_excess
from hmmgui.core.emissions.support import FLOOR_SHARE, REALS
from hmmgui.core.emissions.working import WEIGHT, Sum, Update, Working
from hmmgui.i18n import N_

_LEAST_DEGREES = 0.1
_GAUSSIAN_LIMIT = 1e8  # So many degrees are as good as infinitely many.
_FIRST_DEGREES = 5.0
_FURTHEST = 1e140  # Scales from the location. The square of more could overflow.
_SCALE = Constraint(
    POSITIVE.least,
    1e150,
    N_("{place} is {value}, but a scale is above 0 and no larger than 1e150."),
    REAL.to_point,
    lambda points, spreads: np.maximum(np.abs(points), math.sqrt(FLOOR_SHARE)) * spreads,
    VARIANCE.reach,
)


class StudentT(Emission):
    """z = (x − μ) / σ has Student's distribution with ν degrees of freedom.

    EM gives each observation a second weight, u = (ν + 1) / (ν + z²). The statistics are the weight and then, at each
    trial ν, Σ u, Σ u z, Σ u z² and Σ (ν + 1) ln(1 + z² / ν).
    """

    family = "student-t"
    title = N_("Student t")
    suits = N_("measurements with outliers")
    law = "Student"
    support = REALS
    parameters = (
        Parameter("locations", N_("location"), "μ", REAL, location=True),
        Parameter("scales", N_("scale"), "σ", _SCALE),
        Parameter("degrees", N_("degrees of freedom"), "ν", POSITIVE, as_infinite=1e6),
    )
    exact = False
    locations: Floats
    scales: Floats
    degrees: Floats

    def __init__(self, locations: Values, scales: Values, degrees: Values) -> None:
        self._set(locations, scales, degrees)

    def log_density(self, values: Floats) -> Floats:
        degrees, scales = self.degrees[:, None], self.scales[:, None]
        gaps = values - self.locations[:, None]
        logs = np.log1p((gaps / scales) ** 2 / degrees)
        if logs.max(initial=0) == np.inf:
            logs = np.where(logs < np.inf, logs, 2 * (np.log(np.abs(gaps)) - np.log(scales)) - np.log(degrees))
        return (_log_peak(degrees) - np.log(scales) - (degrees + 1) / 2 * logs).T

    @quiet
    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        from scipy.special import stdtr

        z = (values[:, None] - self.locations) / self.scales
        return np.asarray(stdtr(self.degrees, -z if above else z))

    @quiet
    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        values = self.locations[states] + self.scales[states] * random.standard_t(self.degrees[states])
        return values.clip(REALS.least, REALS.most)

    @quiet
    def moments(self) -> tuple[Floats, Floats]:
        variances = np.where(self.degrees > 2, self.scales**2 * (self.degrees / (self.degrees - 2)), np.nan)
        return np.where(self.degrees > 1, self.locations, np.nan)[:, None], variances[:, None]

    def location_scale(self) -> tuple[Floats, Floats]:
        return self.locations[:, None], self.scales[:, None]

    def placed(self, locations: Floats, scales: Floats) -> Self:
        return self._with(locations[:, 0].copy(), np.minimum(scales[:, 0], _SCALE.most), self.degrees)

    @classmethod
    def neutral_row(cls, form: Form) -> Floats:
        return np.array([[0, 1, _FIRST_DEGREES]])

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 1 + 4 * NODES))

    @quiet
    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        x, shares = self._seen(values, weights)
        z = ((x - self.locations[:, None]) / self.scales[:, None]).clip(-_FURTHEST, _FURTHEST)
        squares, terms = z * z, np.empty_like(z)
        powers = np.stack([shares, shares * z, shares * squares], axis=1)
        sums = np.empty((self.n_states, 4, NODES))
        for node, degrees in enumerate(trials(self.degrees).T[:, :, None]):
            np.divide(degrees + 1, np.add(squares, degrees, out=terms), out=terms)
            sums[:, :3, node] = (powers @ terms[:, :, None])[:, :, 0]
            np.log1p(np.divide(squares, degrees, out=terms), out=terms)
            sums[:, 3, node] = (degrees[:, 0] + 1) * np.vecdot(shares, terms)
        statistics[:, 0] += shares.sum(axis=1)
        statistics[:, 1:] += sums.reshape(self.n_states, -1)

    @quiet
    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        weight = statistics[:, 0]
        keep_location, keep_scale, keep_degrees = kept(weight, locked, 3)
        u, uz, uzz, logs = (statistics[:, 1:] / weight[:, None]).reshape(-1, 4, NODES).swapaxes(0, 1)
        shift = np.where(keep_location, 0, uz[:, NODES // 2] / u[:, NODES // 2])
        squares = np.maximum(uzz - shift[:, None] * (2 * uz - shift[:, None] * u), 0)
        scales = np.maximum(self.scales * np.sqrt(squares[:, NODES // 2]), np.minimum(np.sqrt(floors), self.scales))
        scales = np.where(keep_scale, self.scales, np.minimum(scales, _SCALE.most))
        # At each trial ν, EM's lower bound on the log-likelihood of the new location and scale. EM's own update of ν
        # would take thousands of iterations to reach a Gaussian.
        bounds = _log_peak(trials(self.degrees)) - (logs + squares * (self.scales / scales)[:, None] ** 2 - uzz) / 2
        degrees = best_of(self.degrees, bounds, _LEAST_DEGREES, _GAUSSIAN_LIMIT)
        return self._with(self.locations + shift * self.scales, scales, np.where(keep_degrees, self.degrees, degrees))

    def fitted(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> Self:
        """From medians, which no outlier moves."""
        seen = ~np.isnan(values)
        values, states = values[seen], states[seen]
        locations = _quantiles(values, states, self.locations, 0.5)
        gaps = np.abs(values - locations[states])
        scales = _quantiles(gaps, states, self.scales, 0.64)  # The share within one scale, at 5 degrees.
        scales = np.where(scales > 0, scales, _quantiles(gaps, states, self.scales, 1))
        return self._with(locations, scales.clip(np.sqrt(floors), _SCALE.most), np.full(self.n_states, _FIRST_DEGREES))

    def working(self, new: Self) -> Working:
        def u(values: Floats, state: int) -> Floats:
            z = ((values - self.locations[state]) / self.scales[state]).clip(-_FURTHEST, _FURTHEST)
            return np.asarray((self.degrees[state] + 1) / (self.degrees[state] + z * z))

        def given(values: Floats, state: int) -> dict[str, float]:
            return {"u": float(u(values, state)[0])}

        trust = Sum(
            "U",
            N_("The discounted observations from {state}"),
            N_("An observation z scales from the old location is discounted by u = (ν + 1) / (ν + z²)."),
            "u_{$t}",
            u,
        )
        total = Sum(
            "S",
            N_("The discounted sum of the observations from {state}"),
            N_("Each observation counts as far as {state} is likely to have given it, times its discount u."),
            "u_{$t} · $o",
            lambda values, state: u(values, state) * values,
            "$u × $o",
            given,
        )
        squares = Sum(
            "Q",
            N_("The discounted squares about the new location of {state}"),
            N_("Each squared distance from the new location μ′ counts as far as {state} is likely, times u."),
            "u_{$t} · ($o − μ′)^{2}",
            lambda values, state: u(values, state) * (values - new.locations[state]) ** 2,
            "$u × ($o − $locations)^{2}",
            given,
        )
        location = Update(N_("The average observation, in which an outlier has little say."), "S", "U")
        scale = Update(N_("The root of the average discounted square."), "Q", "C", "√($Q / $C)", power=0.5)
        degrees = Update(
            N_(
                "No formula gives the degrees, so they are moved numerically towards this maximum, by a factor of e "
                "at most. They keep growing if the tails are no heavier than a Gaussian’s."
            ),
            formula="ν′ ≈ arg max_{ν} Σ_{$t} [ $gamma · ln Student($o; μ′, σ′, ν) ]",
            numerical=True,
        )
        return Working((WEIGHT, trust, total, squares), (location, scale, degrees))


def _log_peak(degrees: Floats) -> Floats:
    """The log density at z = 0: ln Γ((ν + 1) / 2) − ln Γ(ν / 2) − ½ ln νπ, which cancels for large ν if written so."""
    half = degrees / 2
    excess = log_gamma_excess(half) - log_gamma_excess(half + 0.5)
    return (half + 0.5) * np.log1p(1 / degrees) + excess - (1 + math.log(math.tau)) / 2


def _quantiles(values: Array, groups: Indices, otherwise: Floats, share: float) -> Floats:
    """One for each group; `otherwise` for one that is empty."""
    sizes = np.bincount(groups, minlength=len(otherwise))
    places = np.cumsum(sizes) - sizes + np.round((sizes - 1) * share).astype(np.intp)
    return np.where(sizes > 0, np.append(values[np.lexsort((values, groups))], 0.0)[places], otherwise)
