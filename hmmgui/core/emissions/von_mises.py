"""Observations that are angles in radians, such as an animal's turns or the wind's direction."""

import math
from typing import Self

import numpy as np

from hmmgui.core.arrays import Array, Floats, Indices, Mask, Values, quiet
from hmmgui.core.emissions.base import Emission, kept
from hmmgui.core.emissions.parameters import ANGLE, POSITIVE, Constraint, Parameter, wrapped
from hmmgui.core.emissions.support import ANGLES
from hmmgui.core.emissions.working import WEIGHT, Sum, Update, Working
from hmmgui.i18n import N_

_NEWTON_STEPS = 4
_EVEN = 3 / math.pi**2  # One over the variance of angles that are spread evenly.
_CONCENTRATION = Constraint(
    0,
    1e305,
    N_("{place} is {value}, but a concentration is 0 or more."),
    lambda values, _spreads: np.arcsinh(values),
    lambda points, _spreads: np.sinh(np.abs(points).clip(0, 700)),
    POSITIVE.reach,
)


class VonMises(Emission):
    """The density is exp(κ cos(x − μ)) / (2π I₀(κ)).

    The statistics are the weight, Σ sin(x − μ) and Σ (1 − cos(x − μ)), which keep their digits in a narrow state.
    """

    family = "von-mises"
    title = N_("Von Mises")
    suits = N_("angles")
    law = "VonMises"
    support = ANGLES
    parameters = (
        Parameter("means", N_("mean direction"), "μ", ANGLE, location=True),
        Parameter("concentrations", N_("concentration"), "κ", _CONCENTRATION),
    )
    means: Floats
    concentrations: Floats

    def __init__(self, means: Values, concentrations: Values) -> None:
        self._set(means, concentrations)

    def _half_angles(self, values: Floats) -> tuple[Floats, Floats]:
        """N × T: the sine and cosine of (x − μ) / 2, by the addition formulas, which need no sine for each pair."""
        sines, cosines = np.sin(self.means / 2), np.cos(self.means / 2)
        halves = np.array([np.sin(values / 2), np.cos(values / 2)])
        return np.column_stack([cosines, -sines]) @ halves, np.column_stack([sines, cosines]) @ halves

    def log_density(self, values: Floats) -> Floats:
        peaks = -_log_scaled_bessel(self.concentrations) - math.log(math.tau)
        return (peaks[:, None] - 2 * self.concentrations[:, None] * self._half_angles(values)[0] ** 2).T

    def cdf(self, values: Floats, variable: int = 0, *, above: bool = False) -> Floats:
        """Counted from −π."""
        from scipy.stats import vonmises

        def turned(angles: Floats | float) -> Floats:
            return np.asarray(vonmises.cdf(angles - self.means, self.concentrations))

        x = np.where(np.abs(values) <= math.pi, values, wrapped(values))[:, None]
        return (turned(math.pi) - turned(x) if above else turned(x) - turned(-math.pi)).clip(0, 1)

    def draw(self, states: Indices, random: np.random.Generator) -> Array:
        return wrapped(random.vonmises(self.means[states], self.concentrations[states]))

    def moments(self) -> tuple[Floats, Floats]:
        none = np.full((self.n_states, 1), np.nan)  # Directions cannot be averaged as numbers.
        return none, none

    def location_scale(self) -> tuple[Floats, Floats]:
        return self.means[:, None], (self.concentrations[:, None] + _EVEN) ** -0.5

    def placed(self, locations: Floats, scales: Floats) -> Self:
        return self._with(wrapped(locations[:, 0]), np.maximum(scales[:, 0].clip(1e-150) ** -2.0 - _EVEN, 0))

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 3))

    @quiet
    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        x, shares = self._seen(values, weights)
        sines, cosines = self._half_angles(x)
        statistics[:, 0] += shares.sum(axis=1)
        statistics[:, 1] += 2 * np.einsum("nt,nt,nt->n", shares, sines, cosines)
        statistics[:, 2] += 2 * np.einsum("nt,nt,nt->n", shares, sines, sines)

    @quiet
    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        weight = statistics[:, 0]
        sine, versine = statistics[:, 1:].T / weight
        keep_mean, keep_concentration = kept(weight, locked, 2)
        turn = np.where(keep_mean, 0, np.arctan2(sine, 1 - versine))
        gap = 2 * np.sin(turn / 2) ** 2 + versine * np.cos(turn) - sine * np.sin(turn)
        concentrations = np.minimum(_likeliest_concentration(gap), np.maximum(1 / floors, self.concentrations))
        return self._with(
            np.where(keep_mean, self.means, wrapped(self.means + turn)),
            np.where(keep_concentration, self.concentrations, concentrations),
        )

    def working(self, new: Self) -> Working:
        sentence = N_("Each angle is a point on a circle, and counts as far as {state} is likely to have given it.")
        across, up = (
            Sum("X", N_("The weighted cosines from {state}"), sentence, "cos($o)", lambda x, _: np.cos(x), "cos($o)"),
            Sum("Y", N_("The weighted sines from {state}"), sentence, "sin($o)", lambda x, _: np.sin(x), "sin($o)"),
        )
        along = Sum(
            "R",
            N_("The weighted agreement with the new direction of {state}"),
            N_("An angle counts 1 if it points along the new mean direction μ′, and −1 if it points against it."),
            "cos($o − μ′)",
            lambda values, state: np.cos(values - new.means[state]),
            "cos($o − $means)",
        )
        mean = Update(N_("The direction of the point (X, Y), the weighted sum of the points."), formula="atan2($Y, $X)")
        concentration = Update(
            N_("No formula gives the concentration, so this equation in Bessel’s functions is solved numerically."),
            formula="I_{1}(κ′) / I_{0}(κ′) = $R / $C",
            numerical=True,
        )
        return Working((WEIGHT, across, up, along), (mean, concentration))


def _log_scaled_bessel(concentrations: Floats) -> Floats:
    """ln I₀(κ) − κ."""
    from scipy.special import i0e

    return np.asarray(np.log(i0e(concentrations)))


def _likeliest_concentration(gaps: Floats) -> Floats:
    """The κ for which 1 − I₁(κ) / I₀(κ) is the gap: Banerjee's approximation (2005), then Newton's method."""
    from scipy.special import i0e, i1e

    gaps = np.maximum(gaps, 1e-305)
    length = 1 - gaps
    found = length * (2 - length**2) / (gaps * (1 + length))
    for _step in range(_NEWTON_STEPS):
        ratio = i1e(found) / i0e(found)
        found = found - (ratio - length) / (1 - ratio / found - ratio**2)
    return np.where(gaps < 1e-4, 0.5 / gaps + 0.25 + 0.375 * gaps, np.where(length > 0, found, 0))
