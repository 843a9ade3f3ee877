"""Running totals over time, from which any stretch of a sequence is averaged into pixels at a fixed cost."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.core.arrays import Floats
from hmmgui.core.kernels.jit import chunks, is_small
from hmmgui.core.kernels.waiting import without_waiting
from hmmgui.figures.palette import LIGHT, Palette, channels
from hmmgui.figures.profile import states_palette
from hmmgui.steps.solution import Solution

Pixels = NDArray[np.uint8]
_LEVELS = 255
_COLOURS = len(LIGHT.states)


class PrefixSums:
    """Cumulative sums as 32-bit integers. They may overflow, but their differences stay exact."""

    def __init__(self, length: int, width: int, shares: Callable[[slice], NDArray[Any]]) -> None:
        self._sums = np.zeros((length + 1, width), np.uint32)
        for first, last in chunks(0, length, width):
            levels = (shares(slice(first, last)) * _LEVELS + 0.5).astype(np.uint32)
            self._sums[first + 1 : last + 1] = levels.cumsum(axis=0, dtype=np.uint32) + self._sums[first]

    def means(self, times: range, most: int) -> Floats:
        """At most so many rows, which cover the times evenly. Times past the end count as 0."""
        bins = max(1, min(len(times), most))
        edges = times.start + np.arange(bins + 1) * len(times) // bins
        sums = self._sums[np.minimum(edges, len(self._sums) - 1)]
        means: Floats = (sums[1:] - sums[:-1]) / (np.diff(edges)[:, None] * _LEVELS)
        return means


class Summary:
    """Get it by `solution.cached(Summary)`; for a long sequence, first on a worker."""

    def __init__(self, solution: Solution) -> None:
        # A short one is made while painting, which must never wait for a compilation.
        with without_waiting() if is_small(solution.n_states, solution.observations.size) else nullcontext():
            beliefs, truth = solution.beliefs(), solution.series.states
            self.best = solution.best_path.emitting if solution.impossible_at is None else None
        self._beliefs = PrefixSums(len(beliefs), solution.n_states, beliefs.__getitem__)
        colours = min(solution.n_states, len(states_palette(solution.scenario, LIGHT).states))
        self.best_shares = None if self.best is None else _colour_shares(self.best, colours)
        self.true_shares = None if truth is None else _colour_shares(truth, colours)

    def heat(self, times: range, width: int, height: int, palette: Palette) -> Pixels:
        """One row a state, or as many as there is height for. Rows that merge states have no state's colour."""
        shares = self._beliefs.means(times, width).T
        states = np.arange(len(shares))
        if len(shares) > height:
            states, palette = np.arange(height) * len(shares) // height, replace(palette, states=(palette.ink,))
            shares = np.minimum(np.add.reduceat(shares, states), 1)
        if len(states) > _COLOURS:
            shares = shares / max(shares.max(), 1e-9)  # Spread over many states, the largest share is still small.
        paper = np.array(channels(palette.paper), np.float32)
        contrast = 0.8 * (_state_colours(palette)[states % len(palette.states)] - paper)
        pixels: Pixels = (paper + shares.astype(np.float32)[:, :, None] * contrast[:, None, :]).astype(np.uint8)
        return pixels


def ribbon(totals: PrefixSums, times: range, width: int, palette: Palette) -> Pixels:
    """A path as one row of its states' colours, blended where a pixel covers several."""
    shares, paper = totals.means(times, width), np.array(channels(palette.paper))
    pixels: Pixels = (paper + shares @ (_state_colours(palette)[: shares.shape[1]] - paper)).astype(np.uint8)
    return pixels[None]


def _state_colours(palette: Palette) -> NDArray[np.float32]:
    return np.array([channels(colour) for colour in palette.states], np.float32)


def _colour_shares(path: NDArray[Any], count: int) -> PrefixSums:
    colours = np.arange(count)
    return PrefixSums(
        len(path), len(colours), lambda part: (path[part, None] % count == colours) & (path[part, None] >= 0)
    )
