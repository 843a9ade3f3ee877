"""Free places beside a state, for a note or a name that does not fit inside it."""

from collections.abc import Sequence

import numpy as np

from hmmgui.figures.graph import routes
from hmmgui.figures.graph.geometry import Geometry

_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)
_SAMPLES = np.linspace(0, 1, 24)
_GAP = 3


class FreeSpace:
    """Finds a free place for each note, and remembers the places taken."""

    def __init__(self, geometry: Geometry, arrows: Sequence[routes.Route] = ()) -> None:
        self._geometry = geometry
        self._lines = routes.along(arrows, _SAMPLES).ravel() if arrows else np.empty(0, complex)
        self._spots = [*geometry.outputs.values()]
        self._sizes = [complex(geometry.output_width, geometry.output_height)] * len(self._spots)

    def take(self, spot: complex, size: complex) -> None:
        self._spots.append(spot)
        self._sizes.append(size)

    def is_taken(self, spot: complex, size: complex) -> bool:
        """By an arrow, or by something that has been placed."""
        crossed = routes.overlap(self._lines - spot, np.array(size / 2 + 1 + 1j)).any()
        return bool(crossed or routes.overlap(np.array(self._spots) - spot, (np.array(self._sizes) + size) / 2).any())

    def beside(self, state: int, size: complex, *, needed: bool = False) -> complex | None:
        """On the outer side if it can be. What is `needed` goes where it covers least; the rest must cover nothing."""
        geometry, half = self._geometry, size / 2
        centre, frame = geometry.centres[state], geometry.frame.size - 1j * geometry.foot
        # A pill is a line with a radius, so these all just touch the state.
        straight = (size.real - size.imag) / 2 * np.clip(2 * _DIRECTIONS.real, -1, 1)
        spots = centre + _DIRECTIONS * (geometry.radius + half.imag + _GAP) + straight
        spots = np.clip(spots.real, half.real, frame.real - half.real) + 1j * np.clip(
            spots.imag, half.imag, frame.imag - half.imag
        )
        apart = spots[:, None] - geometry.centres[geometry.visible]
        across = np.maximum(np.abs(apart.real) - (half.real - half.imag), 0)
        covered = 20 * (np.hypot(across, apart.imag) < geometry.radius + half.imag).sum(axis=1)
        covered += 20 * routes.overlap(spots[:, None] - self._spots, np.array(self._sizes) / 2 + half).sum(axis=1)
        near = self._lines[np.abs(self._lines - centre) < geometry.radius + size.real + 4 * _GAP]
        covered += routes.overlap(spots[:, None] - near, np.array(half + _GAP * (1 + 1j))).sum(axis=1)
        inwards = np.abs(np.angle(_DIRECTIONS * np.conj(centre - geometry.centres.mean())))
        best = int((covered + inwards / 4).argmin())
        if covered[best] and not needed:
            return None
        self.take(complex(spots[best]), size)
        return complex(spots[best])
