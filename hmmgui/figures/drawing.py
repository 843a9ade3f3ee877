"""Shapes placed in pixels, y downwards. The screen, SVG, PDF and TikZ only draw them."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgui.steps.formula.tree import with_exponents

Point = tuple[float, float]
SANS = ["Segoe UI", "Helvetica Neue", "Noto Sans", "Noto Sans CJK SC", "Microsoft YaHei UI", "PingFang SC"]
SERIF = ["Cambria", "STIX Two Text", "DejaVu Serif", "Noto Serif", "Noto Sans CJK SC", "Microsoft YaHei UI"]
SCRIPT_DROP = {"": 0.0, "sub": 0.22, "sup": -0.36}
SCRIPT_SCALE = 0.72
SMALLEST_TEXT = 11


@dataclass(frozen=True, slots=True, kw_only=True)
class Pointable:
    target: object = None  # What a click here means to the view.
    tip: str = ""  # Plain text, shown on hover.


@dataclass(frozen=True, slots=True)
class Box(Pointable):
    """A rectangle; a radius of half its height makes a pill or a circle."""

    left: float
    top: float
    width: float
    height: float
    radius: float = 0
    fill: str | None = None
    stroke: str | None = None
    weight: float = 1
    dashed: bool = False

    def contains(self, point: Point) -> bool:
        x = max(abs(point[0] - self.left - self.width / 2) - (self.width / 2 - self.radius), 0)
        y = max(abs(point[1] - self.top - self.height / 2) - (self.height / 2 - self.radius), 0)
        return math.hypot(x, y) <= self.radius


@dataclass(frozen=True, slots=True)
class Curve(Pointable):
    """A straight line (two points) or a cubic Bézier (four). An arrow's tip is at the last point."""

    points: Sequence[Point]
    stroke: str
    weight: float = 1
    arrow: bool = False
    dashed: bool = False

    def at(self, share: float) -> Point:
        points = list(self.points)
        while len(points) > 1:
            points = [(a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share) for a, b in pairwise(points)]
        return points[0]

    def shaft_and_head(self) -> tuple[Sequence[Point], Sequence[Point]]:
        """The shaft stops inside the head, so that a thick one does not blunt the tip."""
        (x0, y0), (x, y) = self.points[-2:]
        reach = math.hypot(x - x0, y - y0)
        if not self.arrow or not reach:
            return self.points, ()
        size = 5.5 + 1.7 * self.weight
        dx, dy = (x - x0) / reach * size, (y - y0) / reach * size
        head = ((x, y), (x - dx + 0.45 * dy, y - dy - 0.45 * dx), (x - dx - 0.45 * dy, y - dy + 0.45 * dx))
        return (*self.points[:-1], (x - 0.8 * dx, y - 0.8 * dy)), head

    def contains(self, point: Point) -> bool:
        xs, ys = zip(*self.points, strict=True)
        if not (min(xs) - 5 <= point[0] <= max(xs) + 5 and min(ys) - 5 <= point[1] <= max(ys) + 5):
            return False
        count = int(max(xs) - min(xs) + max(ys) - min(ys)) // 5 + 2
        return any(math.dist(self.at(step / count), point) <= 5 for step in range(count + 1))


@dataclass(frozen=True, slots=True)
class Polyline(Pointable):
    points: Sequence[Point]
    stroke: str | None
    weight: float = 1
    dashed: bool = False
    fill: str | None = None  # Closes it into a polygon.


class Run(NamedTuple):
    text: str
    script: Literal["", "sub", "sup"] = ""


@dataclass(frozen=True, slots=True)
class Text(Pointable):
    """One line of plain text, centred vertically on y."""

    x: float
    y: float
    content: str | tuple[Run, ...]
    colour: str
    size: float = 13
    anchor: Literal["start", "middle", "end"] = "middle"
    bold: bool = False
    serif: bool = False
    backing: str | None = None  # A background colour, for text that lies on a line.

    @property
    def runs(self) -> tuple[Run, ...]:
        return _runs(self.content) if isinstance(self.content, str) else self.content

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size

    @property
    def bounds(self) -> Box:
        width = sum(
            text_width(run.text, self.size * (SCRIPT_SCALE if run.script else 1), self.bold) for run in self.runs
        )
        left = self.x - width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return Box(left - 2, self.y - 0.65 * self.size, width + 4, 1.3 * self.size)

    def contains(self, point: Point) -> bool:
        return self.bounds.contains(point)


@dataclass(frozen=True, slots=True, eq=False)
class Raster(Pointable):
    """Rows × columns × RGB, stretched over a rectangle without smoothing."""

    left: float
    top: float
    width: float
    height: float
    pixels: NDArray[np.uint8]

    def contains(self, point: Point) -> bool:
        return Box(self.left, self.top, self.width, self.height).contains(point)


Shape = Box | Curve | Polyline | Text | Raster


@dataclass
class Drawing:
    width: float
    height: float
    background: str
    shapes: list[Shape] = field(default_factory=list)  # Back to front.

    def hit(self, point: Point) -> Shape | None:
        """The front shape here that has a target or a tip."""
        for shape in reversed(self.shapes):
            if (shape.target is not None or shape.tip) and not isinstance(shape, Polyline) and shape.contains(point):
                return shape
        return None


def text_width(text: str, size: float, bold: bool = False) -> float:
    """An estimate for a common sans-serif face, since no font is known here."""
    return _ems(text) * size * (1.07 if bold else 1)


def elide(text: str, width: float, size: float, bold: bool = False) -> str:
    text = text[:400]
    if text_width(text, size, bold) <= width:
        return text
    used = text_width("…", size, bold)
    for count, character in enumerate(text):
        used += text_width(character, size, bold)
        if used > width:
            return text[: max(1, count)].rstrip() + "…"
    return text


@lru_cache(4096)
def _runs(text: str) -> tuple[Run, ...]:
    return tuple(map(Run._make, with_exponents(text)))


@lru_cache(8192)
def _ems(text: str) -> float:
    return sum(map(_character_ems, text))


def _character_ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "…→←▲▼mwMW%":
        return 1.0 if ord(character) > 127 else 0.88
    if character in " .,:;'|!iljI()[]":
        return 0.29
    if character in "frt/-⁻⁰¹²³⁴⁵⁶⁷⁸⁹":
        return 0.39
    return 0.67 if character.isupper() else 0.57
