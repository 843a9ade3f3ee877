"""The curves of arrows, as the four points of a cubic Bézier, and the places of their labels."""

import cmath
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hmmgui.figures.graph.camera import loop_length
from hmmgui.figures.graph.layout import Places

Route = tuple[complex, complex, complex, complex]

_SHARES = np.array([0.5, 0.43, 0.57, 0.36, 0.64, 0.29, 0.71, 0.22, 0.78, 0.15, 0.85, 0.09])
_TURNS = np.exp(1j * np.array([0, 0.35, -0.35, 0.7, -0.7, 1.1, -1.1, 1.5, -1.5, 1.9, -1.9]))
_SAMPLES = np.linspace(0.02, 0.98, 25)
_MOST_CHECKED_FOR_CROSSINGS = 60


def along(routes: Sequence[Route], shares: NDArray[np.float64]) -> Places:
    """Routes × shares."""
    rest = 1 - shares
    return np.asarray(np.array(routes) @ np.array([rest**3, 3 * rest**2 * shares, 3 * rest * shares**2, shares**3]))


def loop(centre: complex, radius: float, direction: complex) -> Route:
    first, last = direction * cmath.rect(radius, -0.45), direction * cmath.rect(radius + 1, 0.45)
    out = 1.45 * loop_length(radius) * direction
    return centre + first, centre + first + out * (1 - 0.5j), centre + last + out * (1 + 0.5j), centre + last


def arc(source: complex, target: complex, leave: float, arrive: float, bend: float) -> Route:
    """From the rim of one circle to the rim of another. A positive bend curves to the left."""
    if abs(target - source) < 1:
        target += 1
    pull = (source + target) / 2 - 1j * (target - source) * bend
    first = source + (pull - source) / abs(pull - source) * leave
    last = target + (pull - target) / abs(pull - target) * (arrive + 1.5)
    return first, first + (pull - first) * 2 / 3, last + (pull - last) * 2 / 3, last


def arc_around(
    source: complex, target: complex, leave: float, arrive: float, bend: float, others: Places, clearance: float
) -> Route:
    """Bent further where that keeps it clear of the other states. Only a straight arrow may be bent to the right."""
    plain = arc(source, target, leave, arrive, bend)
    if not len(others) or np.abs(along([plain], _SAMPLES)[0][:, None] - others).min() >= clearance:
        return plain
    bends = [sign * size for size in (0.1, 0.2, 0.3, 0.42, 0.55) for sign in ((1,) if bend else (-1, 1))]
    routes = [arc(source, target, leave, arrive, size) for size in bends]
    room = np.abs(along(routes, _SAMPLES)[:, :, None] - others).min(axis=(1, 2))
    return routes[int(np.minimum(room, clearance).argmax())]


def spots_along(route: Route, size: complex, best: float) -> Places:
    """For a label, best first: on the arrow, or beside one so short that the label would hide it."""
    spots = along([route], _SHARES[np.argsort(np.abs(_SHARES - best), kind="stable")])[0]
    direction = route[3] - route[0]
    if direction and abs(direction) < 2 * _distance_to_edge(direction / abs(direction), size) + 22:
        left = -1j * direction / abs(direction)
        return np.asarray(
            np.concatenate([spots[:4] + side * left * (_distance_to_edge(left, size) + 1) for side in (1, -1, 0)])
        )
    return np.asarray(spots)


def spots_around(route: Route, size: complex) -> Places:
    """For a loop's label, best first."""
    tip, base = along([route], _SHARES[:1])[0, 0], (route[0] + route[3]) / 2
    directions = (tip - base) / abs(tip - base) * _TURNS
    ring = base + 0.58 * (tip - base) + directions * (abs(tip - base) / 2 + 1)
    return np.array([*(ring + directions * [_distance_to_edge(direction, size) for direction in directions]), tip])


def _distance_to_edge(direction: complex, size: complex) -> float:
    """From the middle of a label to its edge."""
    return min(size.real / (abs(direction.real) + 1e-9), size.imag / (abs(direction.imag) + 1e-9)) / 2


def place_labels(
    spots: Places, routes: Sequence[Route], sizes: Places, centres: Places, radius: float, within: complex, urgent: int
) -> list[complex | None]:
    """One of each label's spots, so that none touches another, a state or the edge. None where there is no room.

    The first `urgent` labels choose first. Then comes whichever has the fewest free spots.
    """
    half = sizes[:, None, None] / 2
    free = overlap(spots - within / 2, within / 2 - half[:, 0] + 2)
    apart = spots[:, :, None] - centres
    across, down = np.abs(apart.real) - half.real + 2, np.abs(apart.imag) - half.imag + 1
    free &= (np.hypot(np.maximum(across, 0), np.maximum(down, 0)) > radius).all(axis=2)
    cost = np.tile(np.arange(spots.shape[1]) * 0.25, (len(spots), 1))
    if len(spots) <= _MOST_CHECKED_FOR_CROSSINGS:
        # A label that lies on another arrow as well could be read as that arrow's.
        lines = along(routes, _SAMPLES)
        off_line = spots.astype(np.complex64)[:, :, None, None] - lines.astype(np.complex64)
        crossed = overlap(off_line, 0.8 * half[..., None].astype(np.complex64)).max(axis=3)
        crossed[np.arange(len(spots)), :, np.arange(len(spots))] = False
        cost += crossed.sum(axis=2) + 2 * overlap(spots[:, :, None] - lines[:, -2], half).sum(axis=2)
    chosen: list[complex | None] = [None] * len(spots)
    for turn in range(len(spots)):
        choice = free.sum(axis=1)
        label = turn if turn < urgent else int(np.where(choice, choice, 99).argmin())
        if not choice[label]:
            continue
        options = np.flatnonzero(free[label])
        free[label] = False
        taken = overlap(spots - spots[label, options, None, None], half[:, 0] + half[label]) & free
        blocked_share = (taken.sum(axis=2) / np.maximum(choice, 1)) ** 2
        best = int(
            (cost[label, options] + 6 * blocked_share.sum(axis=1) + 50 * (blocked_share == 1).sum(axis=1)).argmin()
        )
        chosen[label] = complex(spots[label, options[best]])
        free &= ~taken[best]
    return chosen


def overlap(apart: NDArray[np.complexfloating], reach: NDArray[np.complexfloating]) -> NDArray[np.bool_]:
    return np.asarray((np.abs(apart.real) < reach.real) & (np.abs(apart.imag) < reach.imag))
