"""How a family declares its parameters, and where each stands in the table that has a row a state."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import TINY, Floats, Mask, Values, normalised
from hmmgui.core.emissions.support import FLOOR_SHARE
from hmmgui.i18n import N_, _

Map = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Constraint:
    """The values that a parameter can take, and coordinates in which a search can move it along straight lines.

    Coordinates do not depend on the data's unit, and every point maps back to valid values.
    """

    least: float
    most: float
    refusal: str  # With {place} and {value}.
    to_point: Map  # Of the values and the data's spreads.
    from_point: Map
    reach: Map  # Of points and the states' spreads, in the data's: how far a move makes a state clearly another.
    neutral: float = 1.0  # A valid value that says nothing.

    @property
    def may_vanish(self) -> bool:
        """Whether it can be 0, which makes some observation impossible and which EM never leaves."""
        return self.least == 0

    def admits(self, values: Floats) -> Mask:
        valid: Mask = (values >= self.least) & (values <= self.most)
        return valid


def wrapped(angles: Floats) -> Floats:
    """In (−π, π]."""
    return math.pi - (math.pi - angles) % math.tau


_ABOVE_ZERO = math.ulp(0.0)
_HIGHEST_RATE = 1e15
_NOT_A_PROBABILITY = N_("{place} is {value}, but a probability lies between 0 and 1.")

REAL = Constraint(
    -math.inf,
    math.inf,
    N_("{place} is {value}, which is not a finite number."),
    lambda values, spreads: values / spreads,
    lambda points, spreads: points * spreads,
    lambda _points, widths: 1.5 * widths,
)
ANGLE = replace(
    REAL,
    to_point=lambda values, _spreads: values,
    from_point=lambda points, _spreads: wrapped(points),
    reach=lambda points, _widths: np.ones_like(points),
    neutral=0.0,
)
VARIANCE = Constraint(
    _ABOVE_ZERO,
    math.inf,
    N_("{place} is {value}, but a variance is above 0."),
    lambda values, spreads: np.sqrt(values) / spreads,
    lambda points, spreads: np.maximum(points**2, FLOOR_SHARE) * spreads**2,
    lambda points, _widths: 0.5 * points,
)
POSITIVE = Constraint(
    _ABOVE_ZERO,
    math.inf,
    N_("{place} is {value}, but it must be above 0."),
    lambda values, _spreads: np.log(values),
    lambda points, _spreads: np.exp(points.clip(-700, 700)),
    lambda points, _widths: np.full_like(points, 0.7),
)
RATE = Constraint(
    0,
    _HIGHEST_RATE,
    N_("{place} is {value}, but a rate lies between 0 and 1e15."),
    lambda values, _spreads: np.sqrt(values),
    lambda points, _spreads: np.minimum(points**2 + TINY, _HIGHEST_RATE),
    POSITIVE.reach,
)
PROBABILITY = Constraint(
    0,
    1,
    _NOT_A_PROBABILITY,
    lambda values, _spreads: np.arcsin(np.sqrt(values)),
    lambda points, _spreads: np.sin(points) ** 2 + TINY,
    lambda points, _widths: 0.5 * points,
    neutral=0.1,
)
DISTRIBUTION = Constraint(
    0,
    1 + checks.SUM_TOLERANCE,
    _NOT_A_PROBABILITY,
    RATE.to_point,
    lambda points, _spreads: normalised(points**2),
    lambda points, _widths: points,
)


@dataclass(frozen=True, eq=False)
class Parameter:
    """For each state it is one number, a distribution, a vector with an entry a variable, or a symmetric matrix."""

    key: str  # In the file, and as an attribute.
    label: str
    symbol: str
    constraint: Constraint
    shape: Literal["number", "distribution", "vector", "symmetric"] = "number"
    location: bool = False  # Whether it lies among the observations, as a mean does.
    optional: bool = False
    poolable: bool = False  # States can share it, at the mean of their own, weighted by their first statistic.
    as_infinite: float = math.inf  # From here on it is shown as ∞, since no data could tell the difference.

    @property
    def is_probability(self) -> bool:
        return self.constraint in (PROBABILITY, DISTRIBUTION)

    def checked(self, values: Values) -> Floats:
        array = checks.parameter(values, self.key, {"number": 1, "symmetric": 3}.get(self.shape, 2))
        checks.require(self.constraint.admits(array), array, self.key, _(self.constraint.refusal))
        return array


@dataclass(frozen=True)
class Block:
    """The columns of one parameter. Those of a symmetric matrix hold its upper triangle, row by row."""

    parameter: Parameter
    columns: range
    variables: range  # The columns of the observations that it describes.
    component: int | None = None  # In a mixture.

    @property
    def slice(self) -> slice:
        return slice(self.columns.start, self.columns.stop)

    def shifted(self, columns: int, variables: int, component: int | None) -> "Block":
        return Block(
            self.parameter,
            range(self.columns.start + columns, self.columns.stop + columns),
            range(self.variables.start + variables, self.variables.stop + variables),
            self.component if component is None else component,
        )

    def variables_of(self, column: int) -> tuple[int, ...]:
        """Those that one column is about: two for a covariance."""
        index = column - self.columns.start
        if self.parameter.shape == "symmetric":
            return tuple(self.variables[axis[index]] for axis in np.triu_indices(len(self.variables)))
        return (self.variables[index],) if self.parameter.shape == "vector" else tuple(self.variables)

    def packed(self, values: Floats) -> Floats:
        """The parameter's own array as its columns."""
        if self.parameter.shape == "symmetric":
            return values[:, *np.triu_indices(len(self.variables))]
        return values[:, None] if self.parameter.shape == "number" else values

    def unpacked(self, columns: Floats) -> Floats:
        if self.parameter.shape != "symmetric":
            return columns[:, 0] if self.parameter.shape == "number" else columns
        size = len(self.variables)
        matrices, (rows, across) = np.empty((len(columns), size, size), columns.dtype), np.triu_indices(size)
        matrices[:, rows, across] = matrices[:, across, rows] = columns
        return matrices

    def neutral(self) -> Floats:
        """One valid row."""
        if self.parameter.shape == "symmetric":
            return self.packed(np.eye(len(self.variables))[None])
        even = 1 / max(len(self.columns), 1)
        value = even if self.parameter.shape == "distribution" else self.parameter.constraint.neutral
        return np.full((1, len(self.columns)), value)
