"""A plot as data: what is on it, in the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Line:
    """NaN leaves a gap. A long line is downsampled if its x never falls."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    label: str = ""  # For the legend.
    weight: float = 2  # 0 leaves only the dots.
    dashed: bool = False
    dots: float = 0  # Their diameter.
    target: object = None  # What a click on it means to the view.
    fill: str = ""  # The colour inside a closed line.


@dataclass(frozen=True, eq=False)
class Bars:
    x: ArrayLike
    heights: ArrayLike
    width: ArrayLike
    colour: str


@dataclass(frozen=True)
class Rule:
    """A dashed line across the whole plot."""

    at: float
    colour: str
    label: str = ""
    vertical: bool = True


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    text: str
    colour: str
    anchor: tuple[float, float] = (0.5, 0.5)  # Its point that stands at (x, y), from the top left.


@dataclass(frozen=True, eq=False)
class Image:
    """Rectangles of equal size. The first row is the lowest."""

    cells: NDArray[np.uint8]  # Indices of colours.
    colours: Sequence[str]
    x_range: tuple[float, float]
    y_range: tuple[float, float]


Item = Line | Bars | Rule | Text | Image


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    y_label: str
    items: Sequence[Item]
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    whole_x: bool = False  # Ticks at whole numbers only.
    x_names: Sequence[str] | None = None  # Tick texts for x = 0, 1, 2…
    y_names: Sequence[str] | None = None
    equal: bool = False  # A unit is as long on one axis as on the other.
    x_unit: float = 1  # With `equal`, the length of a unit of x in units of y, as for degrees of longitude.
    axes: bool = True  # Without them, only the x label is shown.
    note: str = ""  # A line under the title.


@dataclass(frozen=True, eq=False)
class PlotGrid:
    """Plots in rows, under one title and one legend."""

    title: str
    plots: Sequence[Plot]
    keys: Sequence[Line] = ()
    columns: int = 1
    stacked: bool = False  # One column, in which only the lowest plot shows the x axis.
    row_names: Sequence[str] = ()
    heights: Sequence[int] = ()  # Relative; equal unless given.

    @property
    def rows(self) -> int:
        return -(-len(self.plots) // self.columns)


Chart = Plot | PlotGrid
