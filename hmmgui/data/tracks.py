"""Steps and turns from positions, on a plane or on the Earth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmgui.core.arrays import Array
from hmmgui.data import headings
from hmmgui.data.dataset import Dataset
from hmmgui.data.families import place_of
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.text.numerals import exact_text

_EARTH_RADIUS = 6371.0088  # The mean, in km.


def plane_track(points: Array) -> Array:
    moves = np.diff(points[:, 0] + 1j * points[:, 1])
    return _steps_and_turns(len(points), abs(moves), moves, moves)


def geographic_track(points: Array) -> Array:
    """From degrees of longitude and latitude. A great circle arrives on another bearing than it leaves on."""
    leaving, cosines = _bearings(points[:-1], points[1:])
    steps = _EARTH_RADIUS * np.arctan2(abs(leaving), cosines)
    return _steps_and_turns(len(points), steps, leaving, -_bearings(points[1:], points[:-1])[0])


def _bearings(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Each arc's direction at its start, as east + i north with the arc's sine as length; and its cosine."""
    gaps = ends - starts
    across, up = np.radians(gaps[:, 0] - 360 * np.round(gaps[:, 0] / 360)), np.radians(gaps[:, 1])
    first, last = np.radians(starts[:, 1]), np.radians(ends[:, 1])
    bend = 2 * np.cos(last) * np.sin(across / 2) ** 2  # In this form a short step keeps its digits.
    directions = np.cos(last) * np.sin(across) + 1j * (np.sin(up) + np.sin(first) * bend)
    return directions, np.cos(up) - np.cos(first) * bend


def _steps_and_turns(length: int, steps: Array, leaving: Array, arriving: Array) -> Array:
    """The step from t to t + 1, and the turn at t, anticlockwise. A step of 0 has no direction."""
    turned = leaving[1:] * arriving[:-1].conj()
    turns = np.angle(np.where(turned == 0, np.nan, turned))
    track = np.full((length, 2), np.nan)
    track[:-1, 0], track[1:-1, 1] = steps, np.where(turns == -np.pi, np.pi, turns)
    return track


def geographic_pair(names: Sequence[str]) -> list[str]:
    """The headings of longitude and latitude, in that order, if there is one of each."""
    found = [[name for name in names if headings.geographic_axis(name) == axis] for axis in (0, 1)]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


def is_projected(scenario: Scenario) -> bool:
    """Whether it has positions that cannot be degrees."""
    return any((abs(each.coordinates) > 360).any() for each in scenario.sequences if each.coordinates is not None)


def in_degrees(dataset: Dataset) -> Dataset:
    """With the longitude first, as it is taken to be unless a heading says otherwise."""
    first, second = (headings.geographic_axis(variable.name) for variable in dataset.variables)
    if first == 1 or second == 0:
        sequences = tuple(replace(each, observations=each.observations[:, ::-1]) for each in dataset.sequences)
        dataset = replace(dataset, sequences=sequences, variables=dataset.variables[::-1])
    pooled = dataset.pooled()
    if len(beyond := np.argwhere(abs(pooled) > (360, 90))):
        row, axis = map(int, beyond[0])
        problem = (_("{value} is no longitude in degrees."), _("{value} is no latitude in degrees."))[axis]
        advice = _("Plane coordinates need other headings, such as x and y, and a model that was fitted to them.")
        with naming(place_of(dataset, row)):
            raise InputError(f"{problem.format(value=exact_text(pooled[row, axis]))} {advice}")
    return dataset
