"""A plot as data: what is on it, in the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Line:
    """NaN leaves a gap. A long line is downsampled, and must then have increasing x."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    label: str = ""  # For the legend.
    weight: float = 2  # 0 leaves only the dots.
    dashed: bool = False
    dots: float = 0  # Their diameter.
    target: object = None  # What a click on it means to the view.


@dataclass(frozen=True, eq=False)
class Bars:
    x: ArrayLike
    heights: ArrayLike
    width: float
    colour: str


@dataclass(frozen=True)
class Rule:
    """A dashed line across the whole plot."""

    at: float
    colour: str
    label: str = ""
    vertical: bool = True


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    y_label: str
    items: Sequence[Line | Bars | Rule]
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    whole_x: bool = False  # Ticks at whole numbers only.
    x_names: Sequence[str] | None = None  # Tick texts for x = 0, 1, 2…
