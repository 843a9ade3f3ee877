"""From the document's units to pixels, and how large the states are drawn there."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hmmgui.figures.graph.layout import Places, nearest

WIDEST_GAP = 215
MARGIN = 5
_DIRECTIONS = np.exp(2j * math.pi * np.arange(24) / 24)
_MOST_WITH_TURNED_LOOPS = 150  # In larger graphs every loop points up.


@dataclass(frozen=True)
class Camera:
    across: float = 1
    down: float = 1
    origin: complex = 0
    zoom: float = 1  # Relative to the fit.

    def to_screen(self, places: Places) -> Places:
        return np.asarray(places.real * self.across + 1j * places.imag * self.down + self.origin)

    def to_document(self, point: complex) -> complex:
        return complex((point - self.origin).real / self.across, (point - self.origin).imag / self.down)

    def zoomed(self, factor: float, about: complex) -> "Camera":
        factor = min(60.0, max(0.25, self.zoom * factor)) / self.zoom
        origin = about + (self.origin - about) * factor
        return Camera(self.across * factor, self.down * factor, origin, self.zoom * factor)

    def panned(self, shift: complex) -> "Camera":
        return replace(self, origin=self.origin + shift)


@dataclass(frozen=True)
class StateSize:
    """The radius of states: enough for their names, unless that leaves too little room for arrows and labels."""

    largest: float
    dense: bool
    named: float  # The radius that holds the longest word of a name, in the smallest type.

    def radius(self, centres: Places) -> float:
        if len(centres) < 2:
            return self.largest
        gaps = nearest(centres)
        share = 0.3 if len(centres) > 12 else 0.21 if self.dense else 0.27
        gap = float(np.median(gaps))
        wanted = max(share * gap, min(self.named, 0.29 * gap) if len(centres) <= 3 else 0)
        return max(2.0, min(self.largest, wanted, max(15.0, 0.4 * float(gaps.min()))))


def fitted(places: Places, n: int, size: complex, state_size: StateSize, unit: float, *, above_symbols: bool) -> Camera:
    """The largest view with room for every place, and a loop on the first n. It may stretch a little."""
    if len(places) < 2:
        return Camera(unit, unit, size / 2 - places.sum() * unit)
    most = WIDEST_GAP * unit / (float(np.median(nearest(places))) or WIDEST_GAP)
    stretch = 2.2 if above_symbols else 1.3
    directions = loop_directions(places, above_symbols=above_symbols)
    directions[n:] = 0
    radius = state_size.largest
    reach_out = 1.5 if size.real >= 280 * unit else 1.0  # In a narrow picture a label stands over or under its loop.
    for _round in range(4):
        tips = directions * (radius + loop_length(radius))
        label = 20 * unit if radius >= 11 else 0
        beside = np.abs(tips.real) + np.maximum(reach_out * label * np.abs(directions.real), 0.3 * radius)
        over = np.abs(tips.imag) + np.maximum(label * np.abs(directions.imag), 0.45 * radius)
        left, right, top, bottom = (
            np.maximum(radius, np.where(side, reach, 0)) + MARGIN
            for side, reach in (
                (tips.real < 0, beside),
                (tips.real > 0, beside),
                (tips.imag < 0, over),
                (tips.imag > 0, over),
            )
        )
        across = _largest_scale(places.real, left, right, size.real, most)
        down = _largest_scale(places.imag, top, bottom, size.imag, most)
        across, down = min(across, down * stretch), min(down, across * stretch)
        x, y = places.real * across, places.imag * down
        middle = complex((x + right).max() + (x - left).min(), (y + bottom).max() + (y - top).min()) / 2
        camera = Camera(across, down, size / 2 - middle)
        radius = (radius + 2 * state_size.radius(camera.to_screen(places))) / 3
    return camera


def loop_length(radius: float) -> float:
    return min(0.8 * radius + 4, 1.1 * radius)


def loop_directions(
    centres: Places, *, above_symbols: bool, screen: Places | None = None, within: complex = 0, reach: float = 0
) -> Places:
    """The direction of each state's loop: clear of its neighbours, outwards, and on the screen `within` that size."""
    if not 0 < len(centres) <= _MOST_WITH_TURNED_LOOPS:
        return np.full(len(centres), -1j)
    offsets = centres - centres[:, None]
    offsets = np.take_along_axis(offsets, np.argsort(np.abs(offsets), axis=1)[:, 1:7], axis=1)
    if above_symbols:
        offsets = np.column_stack([offsets, np.full(len(centres), 1j)])
    clearance = np.abs(np.angle(offsets[:, None, :] / _DIRECTIONS[:, None])).min(axis=2, initial=math.pi / 2)
    outwards = np.exp(1j * np.angle(centres - centres.mean()))
    in_a_row = np.ptp(centres.imag) <= 0.2 * np.ptp(centres.real)
    score = clearance - 0.02 * _DIRECTIONS.imag + (0 if in_a_row else 0.2) * (_DIRECTIONS / outwards[:, None]).real
    if within and screen is not None:
        tips = screen[:, None] + _DIRECTIONS * reach - within / 2
        score -= np.maximum(np.maximum(np.abs(tips.real) - within.real / 2, np.abs(tips.imag) - within.imag / 2), 0) / 8
    return np.asarray(_DIRECTIONS[score.argmax(axis=1)])


def _largest_scale(
    at: NDArray[np.float64], before: NDArray[np.float64], after: NDArray[np.float64], room: float, most: float
) -> float:
    """Shrinks until the two states that stick out furthest fit."""
    scale = most
    for _round in range(4):
        first, last = (at * scale - before).argmin(), (at * scale + after).argmax()
        if at[last] > at[first]:
            scale = min(scale, max(room - before[first] - after[last], room / 5) / (at[last] - at[first]))
    return float(scale)
